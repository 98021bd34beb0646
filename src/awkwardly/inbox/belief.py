"""Which later mail is believed. Mail that may be forged closes, puts off and withdraws nothing."""

from awkwardly.derive.results import Results
from awkwardly.encoder.reading import UNREAD
from awkwardly.ranking.warnings import is_doubtful
from awkwardly.store.conversations import Member


def is_believed(results: Results, later: Member, opener: Member) -> bool:
    if later.sent:
        return not poses_as_owner(results, later)
    message, known = results.message(later.row), results.account.known
    if message.dmarc_failed:  # Honest posts do fail, so they count for what was asked on their own list.
        home = (results.message(opener.row).list_address, *opener.readers)
        if known.is_forged(message) or message.list_address not in home:
            return False
    return not is_doubtful(known, message, UNREAD if later.erased else results.reading(later.row))


def poses_as_owner(results: Results, sent: Member) -> bool:
    """The store takes any list's word that a post is the owner's. Only the account knows which lists are real."""
    message, account = results.message(sent.row), results.account
    return bool(message.list_address) and sent.sender in account.row.addresses and not account.wrote(message)
