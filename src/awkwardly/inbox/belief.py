"""Which mail is believed. What may be forged closes, puts off and withdraws nothing, and is not chased."""

from collections.abc import Sequence

from awkwardly.derive.results import Results
from awkwardly.mail.addresses import canonical
from awkwardly.ranking.warnings import has_doubtful_sender
from awkwardly.store.conversations import Member

MOST_BEHIND = 3  # After so many honest messages, a false alarm no longer marks what is owed.


def is_believed(results: Results, later: Member, opener: Member) -> bool:
    if later.sent:
        return not poses_as_owner(results, later)
    message, known = results.message(later.row), results.account.known
    if message.dmarc_failed:  # Honest posts do fail, so they count for what was asked on their own list.
        home = (results.message(opener.row).list_address, *opener.readers)
        if known.is_forged(message) or message.list_address not in home:
            return False
    if later.erased:
        return not has_doubtful_sender(known, message)
    return not results.screened(later.row).doubtful


def warnings_behind(results: Results, head: Member, conversation: Sequence[Member]) -> tuple[str, ...]:
    """For a promise or a request: the warnings of the other side's latest messages up to this one."""
    others = set(head.recipients.split() if head.sent else [head.sender])

    def is_theirs(member: Member) -> bool:
        if member.sender in others:
            return True
        is_answered = head.sent and member.row == head.parent
        return is_answered and any(
            canonical(each.email) in others for each in results.message(member.row).reply_to
        )

    before = conversation[: conversation.index(head) + 1]
    theirs = [each for each in before if not (each.sent or each.erased) and is_theirs(each)]
    warned = (results.screened(each.row).warnings for each in reversed(theirs[-MOST_BEHIND:]))
    return next(filter(None, warned), ())


def poses_as_owner(results: Results, sent: Member) -> bool:
    """The store takes any list's word that a post is the owner's. Only the account knows which lists are real."""
    message, account = results.message(sent.row), results.account
    return bool(message.list_address) and sent.sender in account.row.addresses and not account.wrote(message)
