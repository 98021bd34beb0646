"""The items that one message of a conversation opens."""

from collections.abc import Collection, Sequence

from awkwardly.derive.results import Results
from awkwardly.inbox.belief import poses_as_owner
from awkwardly.inbox.items import Item, Kind
from awkwardly.mail.machine import is_no_reply
from awkwardly.records import KeptOut, Sentence
from awkwardly.store.conversations import Member

_NO_SENTENCE = Sentence("")


class Opening:
    """`shown` has the messages that the inbox has listed. They need an answer whatever a later verdict says."""

    def __init__(self, results: Results, conversation: Sequence[Member], shown: Collection[int] = ()) -> None:
        self._results, self._conversation, self._shown = results, conversation, shown

    def asks_of_owner(self, member: Member) -> list[Item]:
        if member.sent:
            return []
        if not (member.row in self._shown or self._results.needs_reply(member.row)) or self.kept_out(member):
            return []
        asks = self._results.outline(member.row).asks
        return [Item(Kind.ASK, member, each) for each in asks or [_NO_SENTENCE]]

    def owed_to_owner(self, member: Member) -> list[Item]:
        if not may_owe_owner(member, self._results.account.row.addresses):
            return []
        outline = self._results.outline(member.row)
        if member.sent:
            return self._owners(Kind.ASK, member, outline.asks)
        if not outline.promises or outline.automated:
            return []
        # What somebody promises along with a first request usually depends on the owner's answer.
        is_offer = member is self._conversation[0] and self._results.needs_reply(member.row)
        if is_offer or self.kept_out(member):
            return []
        is_known = self._results.account.ranker.habits.has_written_to(member.sender)
        return [Item(Kind.PROMISE, member, each) for each in outline.promises if is_known or each.due]

    def owners_promises(self, member: Member) -> list[Item]:
        promises = self._results.outline(member.row).promises if member.sent else ()
        return self._owners(Kind.PROMISE, member, promises)

    def _owners(self, kind: Kind, sent: Member, sentences: Sequence[Sentence]) -> list[Item]:
        if sentences and poses_as_owner(self._results, sent):
            return []
        return [Item(kind, sent, each) for each in sentences]

    def notices(self, member: Member) -> list[Item]:
        if not self.is_notice(member) or self.kept_out(member):
            return []
        message = self._results.message(member.row)
        if message.invites:
            return [Item(Kind.NOTICE, member, Sentence(message.subject))]
        wanted = self._results.outline(member.row).asks or [Sentence(message.subject)]
        return [Item(Kind.NOTICE, member, each) for each in wanted]

    def is_notice(self, member: Member) -> bool:
        if member.sent or not member.listed:
            return False
        return self._results.outline(member.row).may_be_notice and not self._results.needs_reply(member.row)

    def kept_out(self, member: Member) -> KeptOut | None:
        """The follow-up to a pitch that the owner never answered is a pitch too, however personal it sounds."""
        first, screened = self._conversation[0], self._results.screened
        follows = first is not member and first.sender == member.sender and not first.erased
        if (
            follows
            and not any(each.sent for each in self._conversation)
            and screened(first.row).kept_out == "cold"
        ):
            return "cold"
        return screened(member.row).kept_out


def may_owe_owner(member: Member, owner: frozenset[str]) -> bool:
    """Whether it passes between the owner and a person, so that `waiting` has to read it."""
    if member.sent:
        return bool(asked_in(member, owner))
    return not member.machine and not owner.isdisjoint(member.recipients.split())


def asked_in(sent: Member, owner: Collection[str]) -> list[str]:
    """Those of its recipients who could answer."""
    return [each for each in sent.recipients.split() if each not in owner and not is_no_reply(each)]
