"""The encoder's readings of stored messages: beginning them on spare cores, and storing them whole."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from datetime import date
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from awkwardly import pool
from awkwardly.derive.account import Account
from awkwardly.encoder.reading import Reading, read, starter_encoder
from awkwardly.mail.message import Address
from awkwardly.ranking.starter import shipped_starter
from awkwardly.records import Sentence, as_json
from awkwardly.store import contents

AT_ONCE = 6
WORTH_HELP = 100  # messages; reading fewer takes less time than loading the encoder elsewhere
_TABLES = ("likely", "sensible", "intents")


class Readings:
    def __init__(self) -> None:
        self._begun: dict[int, tuple[contents.Row, pool.Task[list[Reading]], int]] = {}

    def expect(self, account: Account, rows: Sequence[int]) -> None:
        """Begin reading these messages, in this order. Readings that were begun for others are dropped."""
        self._begun = {row: self._begun[row] for row in rows if row in self._begun}
        new = [row for row in rows if row not in self._begun]
        if len(new) >= WORTH_HELP:
            pool.start(__name__)
        if not pool.is_started():
            return
        for start in range(0, len(new), AT_ONCE):
            batch = {
                row: contents.fetch(account.sql, row, whole=False) for row in new[start : start + AT_ONCE]
            }
            task = pool.offer(partial(_read_all, list(batch.values()), account.row.owner))
            for place, (row, content) in enumerate(batch.items()):
                self._begun[row] = content, task, place

    def of(self, account: Account, row: int) -> Reading:
        content = contents.fetch(account.sql, row, whole=False)
        given, task, place = self._begun.get(row, (None, None, 0))
        if task and given == content:  # `forget` may have changed the message meanwhile.
            return task.result()[place]
        return read(contents.from_row(content), account.row.owner)


def _read_all(batch: list[contents.Row], owner: Sequence[Address]) -> list[Reading]:
    return [read(contents.from_row(content), owner) for content in batch]


def load_models() -> None:
    starter_encoder()
    shipped_starter().trees  # noqa: B018 - loaded on first use


def reading_to_bytes(reading: Reading) -> bytes:
    """A line of JSON, and then the numbers of the tables of chances and of the embedding."""
    plain = {each.name: getattr(reading, each.name) for each in fields(reading)}
    numbers = [*(list(plain[name].values()) for name in _TABLES), plain.pop("embedding")]
    plain |= {name: " ".join(plain[name]) for name in _TABLES}
    return json.dumps(as_json(plain)).encode() + b"\n" + np.concatenate(numbers, dtype=np.float32).tobytes()


def reading_from_bytes(stored: bytes) -> Reading:
    line, _, rest = stored.partition(b"\n")
    plain, numbers = json.loads(line.decode()), np.frombuffer(rest, np.float32)
    for name in _TABLES:
        places = _places(plain[name])
        plain[name], numbers = _Table(places, numbers), numbers[len(places) :]
    for name in ("asks", "asks_of_others", "promises"):
        plain[name] = sentences_from_json(plain[name])
    return Reading(**plain | {"options": tuple(map(tuple, plain["options"])), "embedding": numbers})


@cache
def _places(names: str) -> dict[str, int]:
    return {name: place for place, name in enumerate(names.split())}


class _Table(Mapping[str, float]):
    """Stored chances by name. A list loads thousands of these and looks into few, so no dict is built for each."""

    def __init__(self, places: dict[str, int], numbers: NDArray[np.float32]) -> None:
        self._places, self._numbers = places, numbers

    def __getitem__(self, name: str) -> float:
        return float(self._numbers[self._places[name]])

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def sentences_from_json(plain: list[dict[str, Any]]) -> tuple[Sentence, ...]:
    return tuple(Sentence(each["text"], each["due"] and date.fromisoformat(each["due"])) for each in plain)
