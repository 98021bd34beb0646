"""A writer's other messages in a reply chain: those that a message follows up, and those that follow it up."""

from collections.abc import Collection, Iterable

from awkwardly.derive.account import Account
from awkwardly.mail.message import Message
from awkwardly.store import conversations, links, timeline
from awkwardly.store.conversations import Member
from awkwardly.store.envelope import arriving

MOST_PARENTS = 8
MOST_BELOW = 40  # replies, by anybody, among which a message's follow-ups are looked for


def unanswered_before(account: Account, message: Message, stored_as: int | None = None) -> list[int]:
    """Their rows, the latest first. A second reply to one parent counts as following the first."""
    sql = account.sql
    if stored_as is None:
        head = arriving(message)
        parent, _ = links.find_parent(sql, account.row.id, head) or (None, "")
    else:
        parent = conversations.parent_of(sql, stored_as)
    if parent is None:
        return []
    if stored_as is not None:
        head = timeline.head_of(sql, stored_as)
    parents = conversations.ancestors(sql, parent, MOST_PARENTS)
    beside = conversations.replies_by(sql, parents, head.sender, before=head.date)
    near = conversations.members(sql, {*parents, *beside} - {stored_as or 0})
    return _since(last_answer(near.values(), head.sender), near.values(), head.sender)


def unanswered_after(account: Account, row: int) -> list[int]:
    """The rows of a newcomer's follow-ups, the latest first. A known person's mail stands by itself."""
    if not (later := conversations.followed_by(account.sql, row, MOST_BELOW)):
        return []
    near = conversations.members(account.sql, [row, *later])
    first, answered = near[row], last_answer(near.values(), near[row].sender)
    contact = account.known.contact(first.sender)
    if contact and contact.written and contact.since < first.date:
        return []
    return _since(max(answered, first.date), near.values(), first.sender)


def last_answer(members: Collection[Member], sender: str) -> int:
    """The date on which the owner last answered that address among these messages, or 0."""
    theirs = {each.row: each for each in members if each.sender == sender and not each.sent}
    answers = [each.date for each in theirs.values() if each.flagged_answered] + [
        each.date
        for each in members
        if each.is_owners_answer and (each.parent in theirs or sender in each.readers)
    ]
    return max(answers, default=0)


def _since(date: int, members: Iterable[Member], sender: str) -> list[int]:
    theirs = (each for each in members if each.sender == sender and not (each.sent or each.erased))
    return [each.row for each in sorted(theirs, reverse=True) if each.date > date][:MOST_PARENTS]
