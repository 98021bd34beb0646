"""Whom the owner knows: the addresses that they wrote to or heard from, under which names, and since when."""

import json
import re
import sqlite3
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from awkwardly.mail.addresses import canonical, domain_of, without_via
from awkwardly.store.envelope import digest
from awkwardly.store.search.folding import fold
from awkwardly.store.timeline import FORGED

_ASIDE = re.compile(r"\([^()]*+\)|\[[^\[\]]*+\]| [-|] .*")
_WORD = re.compile(r"[^\W\d_]{2,}")
_MOST_NAMESAKES = 50


class Contact(NamedTuple):
    address: str
    written: bool  # the owner has written to it
    since: int


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """A name in a form that is the same for "Dana Reyes" and "REYES, Dana M. (Sales)"."""
    return tuple(sorted(_WORD.findall(fold(_ASIDE.sub("", without_via(name[:200]))).lower())))


def index(sql: sqlite3.Connection, account: int, since: int) -> None:
    """Take in the mail from this date on."""
    sql.execute("DELETE FROM contacts WHERE account = ? AND date >= ?", (account, since))
    rows = sql.execute(
        "SELECT min(date) AS first, sent, iif(sent, json_extract(details, '$.to', '$.cc'),"
        " json_array(json_array(json_extract(details, '$.sender')))) AS people"
        f" FROM messages JOIN contents ON message = id WHERE account = ? AND date >= ? AND NOT {FORGED}"
        " AND NOT (sent AND machine != '') GROUP BY sent, people ORDER BY first",
        (account, since),
    )
    sql.executemany(
        "INSERT OR IGNORE INTO contacts VALUES (?, ?, ?, ?, ?, ?)",
        [
            (account, canonical(email), _name_key(name), sent, domain_of(email), date)
            for date, sent, people in rows
            for email, name in _people(people)
        ],
    )


def contact(sql: sqlite3.Connection, account: int, email: str) -> Contact | None:
    found = sql.execute(
        "SELECT address, max(written), min(date) FROM contacts WHERE account = ? AND address = ? GROUP BY address",
        (account, canonical(email)),
    ).fetchone()
    return Contact._make(found) if found else None


def named(sql: sqlite3.Connection, account: int, name: str) -> list[Contact]:
    if not name_words(name):
        return []
    rows = sql.execute(
        "SELECT address, max(written), min(date) FROM contacts WHERE account = :account AND address IN"
        " (SELECT address FROM contacts WHERE account = :account AND name = :name LIMIT :most) GROUP BY address",
        {"account": account, "name": _name_key(name), "most": _MOST_NAMESAKES},
    )
    return list(map(Contact._make, rows))


def domains_written_to(sql: sqlite3.Connection, account: int) -> list[str]:
    rows = sql.execute("SELECT DISTINCT domain FROM contacts WHERE account = ? AND written = 1", (account,))
    return [domain for (domain,) in rows]


def _people(headers: str) -> Iterator[list[str]]:
    return (each for header in json.loads(headers) for each in header or () if each and each[0])


def _name_key(name: str) -> int:
    return digest(" ".join(name_words(name))) if name_words(name) else 0
