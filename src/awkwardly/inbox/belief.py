"""Which mail is believed. What may be forged closes, puts off and withdraws nothing, and is not chased."""

from collections.abc import Sequence

from awkwardly.derive.results import Results
from awkwardly.mail.addresses import canonical
from awkwardly.ranking.warnings import has_doubtful_sender
from awkwardly.store.conversations import Member, conversations, members

MOST_BEHIND = 3  # After so many honest messages, a false alarm no longer marks what is owed.
MOST_JUDGED = 30  # Of many messages shown, the encoder reads so many of the latest for their warnings.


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
    warned = (results.screened(each.row).warnings for each in _behind(results, head, conversation))
    return next(filter(None, warned), ())


def warnings_of(results: Results, rows: Sequence[int]) -> dict[int, tuple[str, ...]]:
    """As a list would show them: for the owner's own messages, those behind them."""
    account, sources = results.account, {row: [row] for row in rows}
    found = members(account.sql, rows)
    sent = [row for row in rows if found[row].sent]
    for conversation in conversations(account.sql, account.row.id, account.row.addresses, sent):
        for head in (each for each in conversation if each.sent and each.row in sources):
            sources[head.row] = [each.row for each in _behind(results, head, conversation)]
    wanted = sorted({each for row in rows for each in sources[row]})
    warned = results.warnings_at_hand(wanted[:-MOST_JUDGED])
    warned |= {row: results.screened(row).warnings for row in wanted[-MOST_JUDGED:]}
    return {row: next(filter(None, map(warned.get, sources[row])), ()) for row in rows}


def _behind(results: Results, head: Member, conversation: Sequence[Member]) -> list[Member]:
    """The latest first."""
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
    return theirs[::-1][:MOST_BEHIND]


def poses_as_owner(results: Results, sent: Member) -> bool:
    """The store takes any list's word that a post is the owner's. Only the account knows which lists are real."""
    message, account = results.message(sent.row), results.account
    return bool(message.list_address) and sent.sender in account.row.addresses and not account.wrote(message)
