"""The lasting records of `watch`: what it wrote into each mailbox."""

import json
from dataclasses import dataclass
from typing import Any

from awkwardly.store.database import Database

DRAFT_RECEIPTS = "draft receipts"  # the topic that `reply --save` shares with `watch`


@dataclass(frozen=True, slots=True)
class WatchState:
    """JSON values by key. Each change is committed at once. Keep no mail text here: `forget` can't look inside."""

    database: Database
    topic: str

    def items(self) -> dict[str, Any]:
        with self.database.reading():
            rows = self.database.sql.execute(
                "SELECT key, value FROM watch_state WHERE topic = ?", (self.topic,)
            )
            return {key: json.loads(value) for key, value in rows}

    def put(self, key: str, value: object) -> None:
        with self.database.writing():
            self.database.sql.execute(
                "INSERT OR REPLACE INTO watch_state VALUES (?, ?, ?)", (self.topic, key, json.dumps(value))
            )

    def remove(self, key: str) -> None:
        with self.database.writing():
            self.database.sql.execute(
                "DELETE FROM watch_state WHERE topic = ? AND key = ?", (self.topic, key)
            )
