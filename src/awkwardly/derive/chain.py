"""What a follow-up follows: its writer's earlier messages in the reply chain, which the owner has not answered."""

from awkwardly.derive.account import Account
from awkwardly.mail.message import Message
from awkwardly.store import conversations, links, timeline
from awkwardly.store.envelope import arriving

MOST_PARENTS = 8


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
    theirs = {row: each for row, each in near.items() if each.sender == head.sender and not each.sent}
    answers = [each.date for each in theirs.values() if each.flagged_answered] + [
        each.date
        for each in near.values()
        if each.is_owners_answer and (each.parent in theirs or head.sender in each.readers)
    ]
    answered = max(answers, default=0)
    latest_first = sorted(theirs.values(), reverse=True)
    return [each.row for each in latest_first if each.date > answered and not each.erased][:MOST_PARENTS]
