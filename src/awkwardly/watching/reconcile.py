"""Bringing one source's marks and drafts in line with the inbox. A crash at any line is safe."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from awkwardly.assistant import Assistant
from awkwardly.errors import InputError, NotFoundError
from awkwardly.mail.parse import parse_message
from awkwardly.mailboxes.copies import digest
from awkwardly.mailboxes.drafts import (
    Draft,
    Receipts,
    add_sealed,
    drafts_in,
    fingerprint,
    same_thread,
)
from awkwardly.mailboxes.opening import is_remote
from awkwardly.mailboxes.source import DraftFolder, Mark, Place, Role, Writer
from awkwardly.records import InboxItem
from awkwardly.store.lookup import Copy
from awkwardly.store.watch_state import DRAFT_RECEIPTS
from awkwardly.watching.events import Event, Kind, removal
from awkwardly.watching.written import DRAFT, Entry, Record, State, record_of

_LISTED = (Role.INBOX, Role.OTHER)


class Do(Enum):
    NOTHING = auto()
    WRITE = auto()
    NOTE = auto()  # only the record of what was written changes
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
    starred = marked
    if mark is Mark.FLAG:
        marked = our_flag(entry, marked, copies.keys())
    astray = Step(Do.NOTHING if entry.state is State.ASTRAY else Do.NOTE, (entry.place,), State.ASTRAY)
    if not is_open:
        return Step(Do.CLEAR, marked) if copies.keys() - set(entry.others) else astray
    # Only at the very place where it was written: a move or a server's rebuild can lose a mark too.
    if entry.state is State.WRITTEN and entry.place in copies:
        return Step(Do.NOTHING if copies[entry.place] else Do.DISMISS)
    if marked:
        return Step(Do.NOTE, marked[:1])
    if starred:  # by the owner, so it needs no second flag
        return astray
    return Step(Do.WRITE, (target,)) if target else Step(Do.NOTHING)


def our_flag(entry: Entry, flagged: Collection[Place], present: Collection[Place]) -> tuple[Place, ...]:
    """Which of a message's flagged copies has the flag that we set. In doubt none has: it may be the owner's."""
    if entry.place in present:
        return (entry.place,) if entry.place in flagged else ()
    moved = tuple(place for place in flagged if place not in entry.others)
    return moved if len(moved) == 1 and all(place in present for place in entry.others) else ()


def decide_draft(entry: Entry | None, in_thread: Sequence[Draft], ours: Collection[str]) -> Step:
    """For a message that has had no draft yet. `ours` has the fingerprints of those that `watch` wrote."""
    if entry and any(draft.untouched and draft.seal == entry.digest for draft in in_thread):
        return Step(Do.NOTE)
    if all(draft.untouched and draft.seal in ours for draft in in_thread):
        return Step(Do.WRITE)
    return Step(Do.NOTE, state=State.THEIRS)


@dataclass(frozen=True)
class Reconciler:
    assistant: Assistant  # confined to the source's account
    location: str
    writer: Writer
    dry_run: bool

    def keep_marks(self, mark: Mark, needed: Mapping[str, InboxItem]) -> Iterator[Event]:
        record = record_of(self.assistant, mark, self.location)
        entries = record.entries()
        copies = {id: self._copies(id, [self.location]) for id in [*needed, *entries]}
        marks = self.writer.marks(mark, [_place(copy) for each in copies.values() for copy in each])
        for id, here in copies.items():
            entry, item = entries.get(id), needed.get(id)
            present = {_place(copy): marks[_place(copy)] for copy in here if _place(copy) in marks}
            target = next(
                (_place(copy) for copy in here if copy.role in _LISTED and _place(copy) in marks), None
            )
            step = decide_mark(
                mark, entry, is_open=id in needed or self._is_open(id), copies=present, target=target
            )
            name = entry.digest if entry else digest(needed[id].message_id.encode())
            others = tuple(place for place in present if place not in step.places and mark is Mark.FLAG)
            if entry and step.state is State.ASTRAY:
                others = entry.others
            if self.dry_run:
                pass
            elif step.do is Do.WRITE:
                record.put(id, Entry(State.INTENDED, step.places[0], name, others))
                self.writer.set_mark(mark, step.places[0], on=True)
                # A server may say OK and keep nothing, which must not be taken for a dismissal.
                if not self.writer.marks(mark, step.places).get(step.places[0]):
                    continue
                record.put(id, Entry(State.WRITTEN, step.places[0], name, others))
            elif step.do is Do.NOTE:
                record.put(id, Entry(step.state, step.places[0], name, others))
            elif step.do is Do.DISMISS:
                self.assistant.dismiss(id)
                record.remove(id)
            elif step.do is Do.CLEAR:
                for place in step.places:
                    self.writer.set_mark(mark, place, on=False)
                record.remove(id)
            if step.do is Do.WRITE:
                yield self._event("tag" if mark is Mark.TAG else "flag", id, item)
            elif step.do is Do.DISMISS:
                yield self._event("dismiss", id)
            elif step.do is Do.CLEAR and step.places:
                yield self._event(removal(mark), id)

    def keep_drafts(self, needed: Mapping[str, InboxItem], writable: Collection[str]) -> Iterator[Event]:
        """`writable` names the sources that get drafts. Of those that hold a message, only one does."""
        record = record_of(self.assistant, DRAFT, self.location)
        entries = record.entries()
        ours = {entry.digest: id for id, entry in entries.items()}
        needed = {id: item for id, item in needed.items() if not item.warnings}
        folder_for = cache(lambda near: self.writer.draft_folders(near)[0])
        drafts = cache(lambda near: list(drafts_in(folder_for(near), self._receipts)))
        for id, entry in entries.items():
            if entry.state is State.DISCARDED or id in needed or self._is_open(id):
                continue
            candidates = drafts(entry.place.folder) if entry.state is not State.THEIRS else []
            left = [draft for draft in candidates if draft.untouched and draft.seal == entry.digest]
            for draft in left:
                if not self.dry_run:
                    _take_back(record, id, entry, folder_for(entry.place.folder), draft)
                candidates.remove(draft)
                yield self._event("undraft", id)
            if self.dry_run:
                pass
            elif entry.state is State.WRITTEN and not left:  # the message may yet return to the inbox
                record.put(id, entry._replace(state=State.DISCARDED))
            else:
                record.remove(id)
        for id, item in needed.items():
            begun = entries.get(id)
            # A draft that was written and is gone has been sent or thrown away: it does not come back.
            if not item.suggestions or (begun and begun.state is not State.INTENDED):
                continue
            copies = self._copies(id, writable)
            if not copies or copies[0].source != self.location:
                continue
            try:
                raw = self.assistant.draft(id)
            except InputError:  # only a list could be answered, and that is for the owner to choose
                continue
            place, message = _place(copies[0]), parse_message(raw)
            in_thread = [draft for draft in drafts(place.folder) if same_thread(draft.message, message)]
            step = decide_draft(begun, in_thread, ours)
            written = begun.digest if begun and step.do is Do.NOTE else fingerprint(message)
            if not self.dry_run:
                if step.do is Do.WRITE:
                    for draft in in_thread:  # One thread can have several rows, and each keeps its draft.
                        if (earlier := ours[draft.seal]) not in needed:
                            _take_back(record, earlier, entries[earlier], folder_for(place.folder), draft)
                    record.put(id, Entry(State.INTENDED, place, written))
                    add_sealed(folder_for(place.folder), raw, self._receipts)
                record.put(id, Entry(step.state, place, written if step.state is State.WRITTEN else ""))
            if step.do is Do.WRITE:
                yield self._event("draft", id, item)

    def undo(self) -> Iterator[Event]:
        for mark in Mark:
            yield from self._undo_marks(mark)
        for folder in self.writer.draft_folders():
            for draft in list(drafts_in(folder, self._receipts)):
                if draft.untouched:
                    if not self.dry_run:
                        folder.remove(draft.key)
                    yield Event("undraft", self.location, text=draft.message.subject, dry_run=self.dry_run)
        record = record_of(self.assistant, DRAFT, self.location)
        for id in () if self.dry_run else record.entries():
            record.remove(id)

    def _undo_marks(self, mark: Mark) -> Iterator[Event]:
        """Marks travel with their messages, so all folders are searched, Junk too."""
        record = record_of(self.assistant, mark, self.location)
        entries = record.entries()
        marked = self.writer.marked(mark) if entries else {}
        names = {place: digest(name.encode()) for place, name in marked.items() if name}
        noted = [place for entry in entries.values() for place in (entry.place, *entry.others)]
        unmoved = self.writer.marks(mark, noted) if entries else {}
        for id, entry in entries.items():
            places = {entry.place} & marked.keys()
            places |= {place for place, name in names.items() if name == entry.digest}
            if mark is Mark.FLAG:
                places = set(our_flag(entry, places, unmoved.keys()))
            if entry.state is State.THEIRS:
                places = set()
            if not self.dry_run:
                for place in places:
                    record.put(
                        id, entry._replace(state=State.INTENDED)
                    )  # or a crash would read as a dismissal
                    self.writer.set_mark(mark, place, on=False)
                record.remove(id)
            if places:
                yield self._event(removal(mark), id)

    @property
    def _receipts(self) -> Receipts:
        return self.assistant.watch_state(DRAFT_RECEIPTS)

    def _copies(self, id: str, sources: Collection[str]) -> list[Copy]:
        """An account's come before those of a Maildir, which may be its mirror; the inbox's come first."""
        try:
            copies = [copy for copy in self.assistant.copies(id) if copy.source in sources]
        except NotFoundError:
            return []
        return sorted(
            copies, key=lambda copy: (not is_remote(copy.source), copy.source, copy.role != Role.INBOX, copy)
        )

    def _is_open(self, id: str) -> bool:
        try:
            return self.assistant.is_open(id) and not self.assistant.item(id).warnings
        except NotFoundError:  # forgotten
            return False

    def _event(self, kind: Kind, id: str, item: InboxItem | None = None) -> Event:
        try:
            subject = self.assistant.message(id).subject
        except NotFoundError:
            subject = ""
        return Event(kind, self.location, id, subject, item, self.dry_run)


def _take_back(record: Record, id: str, entry: Entry, folder: DraftFolder, draft: Draft) -> None:
    """Remove a draft of ours. The record changes first, or it would seem that the owner had thrown it away."""
    record.put(id, entry._replace(state=State.INTENDED))
    folder.remove(draft.key)


def _place(copy: Copy) -> Place:
    return Place(copy.folder, copy.key)
