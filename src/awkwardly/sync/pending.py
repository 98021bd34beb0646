"""A source's changes on their way to the store, in the order in which the source gave them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from awkwardly import pool
from awkwardly.errors import MessageError
from awkwardly.mail.parse import parse_message
from awkwardly.mailboxes.source import Arrived, Cursor, Gone, Refiled, Role
from awkwardly.store.envelope import origin_of
from awkwardly.store.intake import Packed, pack

BATCH_MESSAGES, BATCH_BYTES = 100, 700_000
OFFERED_BATCHES = 25  # enough for the helpers to go on with while the store is written
BULKY_BYTES = 200_000  # mostly attachments, which are quicker to pass over than to hand over
_UNREAD = {Role.SPAM: "spam", Role.DRAFTS: "drafts"}


class Parcel(NamedTuple):
    arrived: Arrived  # without its bytes
    packed: Packed | str  # or the reason not to learn from it


@dataclass(slots=True)
class _Batch:
    changes: list[Arrived | Parcel | Refiled | Gone | Cursor] = field(default_factory=list)
    raw: list[tuple[bytes, Role, int | None]] = field(default_factory=list)  # one for each Arrived
    size: int = 0


class Pending:
    """Changes that wait for the store. The messages among them are parsed in batches, on any spare cores."""

    def __init__(self) -> None:
        self._open = _Batch()
        self._closed: deque[tuple[_Batch, pool.Task[list[Packed | str]]]] = deque()
        self.size = 0  # the bytes of mail that it stands for

    def __bool__(self) -> bool:
        return bool(self._closed or self._open.changes)

    def add(self, change: Arrived | Refiled | Gone | Cursor) -> None:
        batch = self._open
        if isinstance(change, Arrived):
            folder, key, filing, raw, received = change
            bare = Arrived(folder, key, filing, b"")
            batch.size += len(raw)
            if len(raw) > BULKY_BYTES:
                batch.changes.append(Parcel(bare, *pack_arrivals([(raw, filing.role, received)])))
            else:
                batch.changes.append(bare)
                batch.raw.append((raw, filing.role, received))
        else:
            batch.changes.append(change)
        if len(batch.changes) >= BATCH_MESSAGES or batch.size > BATCH_BYTES:
            if len(batch.raw) > 1:
                pool.start(__name__)
            self._close()

    def take(self, *, everything: bool) -> Iterator[Parcel | Refiled | Gone | Cursor]:
        """The oldest changes: all, or those that are ready, while helpers go on with the rest."""
        self._close()
        while self._closed and (everything or self._closed[0][1].ended):
            batch, task = self._closed.popleft()
            self.size -= batch.size
            results = iter(task.result())
            for change in batch.changes:
                yield Parcel(change, next(results)) if isinstance(change, Arrived) else change

    def _close(self) -> None:
        batch, self._open = self._open, _Batch()
        if not batch.changes:
            return
        self._closed.append((batch, pool.offer(partial(pack_arrivals, batch.raw))))
        self.size += batch.size
        batch.raw = []
        if len(self._closed) > OFFERED_BATCHES:  # The helpers have fallen behind, so this process parses too.
            self._closed[-OFFERED_BATCHES - 1][1].result()


def pack_arrivals(arrivals: list[tuple[bytes, Role, int | None]]) -> list[Packed | str]:
    return [_UNREAD.get(role) or _packed(raw, role, received) for raw, role, received in arrivals]


def _packed(raw: bytes, role: Role, received: int | None) -> Packed | str:
    try:
        return pack(parse_message(raw), role is Role.SENT, received, origin_of(raw))
    except MessageError as error:
        return str(error)
