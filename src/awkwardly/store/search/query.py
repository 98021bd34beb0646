"""From what the owner types to an FTS5 expression. Whatever is no operator is taken as words, so any text is valid."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from awkwardly.store.search.folding import fold

HAS_ATTACHMENT = "\ue000"  # a word that the index adds to the names of attachments
MOST_TERMS, MOST_WORDS = 40, 200  # A pasted page is found by its start.
_PIECE = re.compile(r'(?:(from|to|subject|before|after|has): ?)?(?:"([^"]*)"?|([^\s"]+))', re.IGNORECASE)
_QUOTATION_MARKS = str.maketrans(dict.fromkeys("“”„«»「」", '"'))
_WORD = re.compile(r"[^\W_]+")
_DAY = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")
_COLUMNS = {"from": "sender", "to": "recipients", "subject": "subject"}


class Term(NamedTuple):
    """Folded words that must stand together."""

    words: tuple[str, ...]
    is_prefix: bool = False
    column: str = ""

    @property
    def phrase(self) -> str:
        return f'"{" ".join(self.words)}"{"*" * self.is_prefix}'


@dataclass(slots=True)
class Query:
    terms: list[Term] = field(default_factory=list)
    after: int | None = None  # from this time on
    before: int | None = None

    @property
    def expression(self) -> str:
        return " AND ".join(f"{term.column}{':' * bool(term.column)}{term.phrase}" for term in self.terms)


def parse(typed: str) -> Query:
    query = Query()
    for piece in _PIECE.finditer(typed.translate(_QUOTATION_MARKS)):
        operator, value = (piece[1] or "").lower(), piece[2] or piece[3] or ""
        day = _start_of(value)
        if operator == "after" and day is not None:
            query.after = day
        elif operator == "before" and day is not None:
            query.before = day
        elif operator == "has" and value.lower() in ("attachment", "attachments"):
            query.terms.append(Term((HAS_ATTACHMENT,), column="files"))
        else:
            if operator and operator not in _COLUMNS:
                query.terms.append(Term((operator,)))
            if words := tuple(_WORD.findall(fold(value).lower())[:MOST_WORDS]):
                query.terms.append(Term(words, value.endswith("*"), _COLUMNS.get(operator, "")))
    query.terms = list(dict.fromkeys(query.terms))[:MOST_TERMS]
    return query


def _start_of(typed: str) -> int | None:
    """The local midnight at which a year, a month or a day begins."""
    if not (found := _DAY.fullmatch(typed)):
        return None
    year, month, day = (int(part or 1) for part in found.groups())
    try:
        return int(datetime(year, month, day).astimezone().timestamp())
    except (ValueError, OverflowError, OSError):
        return None
