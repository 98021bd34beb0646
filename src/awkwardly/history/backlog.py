"""A source's changes on their way to the store, in their order, while spare cores pack the messages among them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from awkwardly import crew
from awkwardly.history.packing import Packed, pack_arrival, pack_arrivals
from awkwardly.mailboxes.source import Arrived, Cursor, Gone, Refiled, Role

BATCH_MESSAGES, BATCH_BYTES = 100, 700_000
OFFERED_BATCHES = 25  # enough for the helpers to go on with while the store is written
BULKY_BYTES = 200_000  # mostly attachments, which are quicker to pass over than to hand over

Stored = Arrived | Refiled | Gone | Cursor


@dataclass(slots=True)
class _Batch:
    changes: list[tuple[Stored, Packed | str | None]] = field(default_factory=list)
    raw: list[tuple[bytes, Role, int | None]] = field(default_factory=list)  # of the unpacked arrivals
    size: int = 0


class Backlog:
    def __init__(self) -> None:
        self._open = _Batch()
        self._closed: deque[tuple[_Batch, crew.Task[list[Packed | str]]]] = deque()
        self.size = 0  # the bytes of mail that it stands for

    def add(self, change: Stored) -> None:
        batch, packed = self._open, None
        if isinstance(change, Arrived):
            folder, key, filing, raw, received = change
            change = Arrived(folder, key, filing, b"")
            batch.size += len(raw)
            if len(raw) > BULKY_BYTES:
                packed = pack_arrival(raw, filing.role, received)
            else:
                batch.raw.append((raw, filing.role, received))
        batch.changes.append((change, packed))
        if len(batch.changes) >= BATCH_MESSAGES or batch.size > BATCH_BYTES:
            if len(batch.raw) > 1:
                crew.hire(pack_arrivals.__module__)
            self._close()
            if len(self._closed) > OFFERED_BATCHES:
                self._closed[-OFFERED_BATCHES][1].result()

    def __bool__(self) -> bool:
        return bool(self._closed or self._open.changes)

    def take(self, *, everything: bool) -> Iterator[tuple[Stored, Packed | str | None]]:
        """The oldest changes: all, or those that are ready. An arrival comes packed, or with why it is not."""
        self._close()
        while self._closed and (everything or self._closed[0][1].done or not crew.at_work()):
            batch, task = self._closed.popleft()
            self.size -= batch.size
            results = iter(task.result())
            for change, packed in batch.changes:
                yield change, next(results) if isinstance(change, Arrived) and packed is None else packed

    def _close(self) -> None:
        batch, self._open = self._open, _Batch()
        if batch.changes:
            self._closed.append((batch, crew.offer(partial(pack_arrivals, batch.raw))))
            self.size += batch.size
            batch.raw = []
