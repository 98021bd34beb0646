"""What to do about each message. Nothing here reads or changes a mailbox."""

from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from awkwardly.mailboxes.drafts import Draft, fingerprint
from awkwardly.mailboxes.writing import Mark, Place
from awkwardly.watching.ledger import Entry, State


class Do(Enum):
    NOTHING = auto()
    WRITE = auto()
    NOTE = auto()  # only the ledger changes
    CLEAR = auto()  # and the entry goes
    DISMISS = auto()


class Step(NamedTuple):
    do: Do
    places: tuple[Place, ...] = ()
    state: State = State.WRITTEN


def decide_mark(
    mark: Mark, entry: Entry | None, *, is_open: bool, copies: Mapping[Place, bool], target: Place | None
) -> Step:
    """For a message that needs an answer or has an entry. `copies` says which of them have the mark now."""
    marked = tuple(place for place, has in copies.items() if has)
    if entry is None:
        if marked:  # a tag has our name, but a flag may be anyone's
            return Step(Do.NOTE, marked[:1], State.WRITTEN if mark is Mark.TAG else State.THEIRS)
        return Step(Do.WRITE, (target,)) if target else Step(Do.NOTHING)
    if entry.state is State.THEIRS:
        return Step(Do.NOTHING if is_open else Do.CLEAR)
    if entry.place in copies and mark is Mark.FLAG:
        marked = (entry.place,) if copies[entry.place] else ()
    if not is_open:
        if copies:
            return Step(Do.CLEAR, marked)
        return Step(Do.NOTHING if entry.state is State.ASTRAY else Do.NOTE, (entry.place,), State.ASTRAY)
    # Only at the very place where it was written: a move or a server's rebuild can lose a mark too.
    if entry.state is State.WRITTEN and entry.place in copies:
        return Step(Do.NOTHING if copies[entry.place] else Do.DISMISS)
    if marked:
        return Step(Do.NOTE, marked[:1])
    return Step(Do.WRITE, (target,)) if target else Step(Do.NOTHING)


def decide_draft(entry: Entry | None, in_thread: Sequence[Draft], ours: Collection[str]) -> Step:
    """For a message that has had no draft yet. `ours` has the fingerprints of those that `watch` wrote."""
    if entry and any(draft.untouched and fingerprint(draft.message) == entry.digest for draft in in_thread):
        return Step(Do.NOTE)
    if all(draft.untouched and fingerprint(draft.message) in ours for draft in in_thread):
        return Step(Do.WRITE)
    return Step(Do.NOTE, state=State.THEIRS)
