"""An item: one ask, promise or notice, and how it stands."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from awkwardly.records import Sentence
from awkwardly.replies.letters import QUOTATION
from awkwardly.store.conversations import Member

State = tuple[object, ...]
_CHANGING = ("closed", "paused", "chased", "put_off_in", "sentence", "answered_by")


class Kind(Enum):
    ASK = auto()
    PROMISE = auto()
    NOTICE = auto()


@dataclass(eq=False, slots=True)
class Item:
    kind: Kind
    member: Member  # the message that opened it
    sentence: Sentence  # empty where a message wants an answer, but no one sentence says so
    repeats: "Item | None" = None  # a chaser's ask ends with the ask that it chases
    chased: int = 0
    closed: bool = False
    followed_to: int = 0  # the date of the last message that it was read against
    paused: bool = False  # whoever owes it has asked back, so it is the other side's turn
    put_off_in: Member | None = None  # the owner's holding reply, if that promised nothing in so many words
    others: tuple[str, ...] = ()  # the other sentences of its kind in its message
    answered_by: frozenset[str] = frozenset()  # where each of several people must answer

    @property
    def is_owners(self) -> bool:
        """Whether the owner owes it."""
        return bool(self.member.sent) == (self.kind is Kind.PROMISE)

    @property
    def is_open(self) -> bool:
        return not (self.closed or self.paused or (self.repeats and not self.repeats.is_open))

    @property
    def state(self) -> State:
        """All that a later message can change."""
        return tuple([getattr(self, name) for name in _CHANGING])

    def restore(self, state: State) -> None:
        for name, value in zip(_CHANGING, state, strict=True):
            setattr(self, name, value)


def sentences_of(items: Iterable[Item]) -> tuple[Sentence, ...]:
    """Each once, with the day that was named for it last. A nudge that quotes one is no further ask."""
    found = {item.sentence.text: item.sentence for item in items if item.sentence.text}
    return tuple(each for text, each in found.items() if found.keys().isdisjoint(QUOTATION.findall(text)))
