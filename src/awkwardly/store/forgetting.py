"""Erasing a sender, a source or everything, and recognising erased mail, whole or quoted, from digests alone."""

import re
import sqlite3
from array import array
from bisect import bisect_right
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import filterfalse, pairwise
from typing import Any, NamedTuple

from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import NOBODY, Address, Message, Quote
from awkwardly.mail.subjects import split_subject
from awkwardly.mail.words import any_of
from awkwardly.store import accounts, answers, contents, derived, timeline
from awkwardly.store.envelope import Envelope, digest, envelope, letters

TELLING = 16  # A clause needs this many letters to be recognised. Anybody might write a shorter one.
AT_ONCE = 2500  # messages that are looked through in one go
_RECENT_MARKS = 20_000  # whose answers are kept, since the same people and lines come again and again
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
# A clause is found again after re-wrapping. Whole lines are marked too, since a heading can run into a clause.
_CLAUSE = re.compile(r"(?:[^.,:;?!\n]++|\n(?![> ]{0,20}\n))++[.,:;?!]*")
_LINE = re.compile(r"[^\n]+")
_WORD = re.compile(r"[^\W\d_]{2,}")
_LABEL_END = re.compile(r"[:：]\s*$", re.MULTILINE)
_HEADERS = ("to", "cc", "bcc", "reply_to", "followup_to")
_WROTE = re.compile(rf"(?<![a-zа-я]){any_of('wrote')}(?![a-zа-я]).{{0,100}}[:：]\s*$", re.IGNORECASE)
_FORMER_SUBJECT = re.compile(r"[(\[]was:?(.*)", re.IGNORECASE)


class Rewrite(NamedTuple):
    """What stays of a message that had traces of erased mail."""

    row: int
    head: Envelope
    content: contents.Row


class Traces(NamedTuple):
    """The rewrites that the messages up to a row need."""

    rewrites: Sequence[Rewrite] = ()
    last_row: int = 0


def forget_sender(sql: sqlite3.Connection, address: str, found: Traces) -> int:
    """Erase their messages from every account, and say how many there were. Traces beyond `found` are looked for."""
    sender = canonical(address)
    _remember_digests(sql, digests_of_sender(sql, sender), digest(sender))
    sql.execute("DELETE FROM standings WHERE who = ?", (sender,))
    return _erase(sql, rows_of_sender(sql, sender), found)


def rows_of_sender(sql: sqlite3.Connection, address: str) -> list[int]:
    return [row for (row,) in sql.execute("SELECT id FROM messages WHERE sender = ?", (canonical(address),))]


def digests_of_sender(sql: sqlite3.Connection, address: str) -> set[int]:
    """What is remembered of them and of their messages."""
    marks, origins = {person_mark(address)}, set()
    for row in rows_of_sender(sql, address):
        message = contents.load(sql, row)
        name = message.sender.name
        marks.update(
            marks_of(message), [_name_mark(name)], (f"called {word}" for word in _WORD.findall(name.lower()))
        )
        # By their origins, further copies are known even if a later parser finds another sender in them.
        origins.update(sql.execute("SELECT origin FROM messages WHERE id = ?", (row,)).fetchone())
    return {*map(digest, marks - {""}), *origins - {None}}


def forget_source(sql: sqlite3.Connection, location: str) -> int:
    """Erase the messages that no other source holds."""
    rows = sql.execute(
        "SELECT message FROM copies LEFT JOIN folders ON folders.id = folder LEFT JOIN sources ON sources.id = source"
        " WHERE message IS NOT NULL GROUP BY message"
        " HAVING max(location IS :location) AND min(location IS :location OR key IS NULL)",
        {"location": location},
    ).fetchall()
    _remember(sql, [f"source {location}"], digest(location))
    sql.execute("DELETE FROM sources WHERE location = ?", (location,))
    for (row,) in rows:
        _remember(sql, marks_of(contents.load(sql, row)), digest(location))
    return _erase(sql, [row for (row,) in rows], Traces())


def recall_source(sql: sqlite3.Connection, location: str) -> None:
    """Let a forgotten source's mail return, because the owner has named it again."""
    sql.execute("DELETE FROM forgotten WHERE cause = ?", (digest(location),))


def forget_everything(sql: sqlite3.Connection) -> int:
    derived.clear(sql)
    count = sql.execute("DELETE FROM messages").rowcount
    for table in ("copies", "sources", "forgotten", "watch_state", "standings", "accounts"):
        sql.execute(f"DELETE FROM {table}")
    return count


def rewrites(sql: sqlite3.Connection, forgotten: "Forgotten", after: int, last: int) -> Iterator[Rewrite]:
    """For a range of rows. Nothing is written."""
    for row, message in contents.between(sql, after, last):
        if (scrubbed := forgotten.scrub(message)) != message:
            head = timeline.head_of(sql, row)
            # Whether it answers or forwards, and what, is no trace of the forgotten mail, so that stays.
            fresh = envelope(scrubbed, head.date, head.sent)
            kept = {name: getattr(head, name) for name in ("prefix", "asks", "answers", "branch")}
            yield Rewrite(row, fresh._replace(**kept), contents.to_row(scrubbed))


def _erase(sql: sqlite3.Connection, rows: list[int], found: Traces) -> int:
    derived.clear(sql)
    for each in found.rewrites:
        contents.rewrite(sql, *each)
    for row in rows:
        contents.delete(sql, row)
    forgotten = Forgotten.in_memory(sql)
    for after in range(found.last_row, answers.newest_row(sql), AT_ONCE):
        for each in list(rewrites(sql, forgotten, after, after + AT_ONCE)):
            contents.rewrite(sql, *each)
    for row, text in sql.execute("SELECT message, text FROM drafts").fetchall():
        if (scrubbed_text := forgotten.without_forgotten(text)) != text.strip():
            sql.execute("UPDATE drafts SET text = ? WHERE message = ?", (scrubbed_text, row))
    for account in accounts.every(sql):
        accounts.mark_changed(sql, account.id, accounts.BEGINNING)
        derived.mark_rewritten(sql, account.id)
    return len(rows)


def _remember(sql: sqlite3.Connection, marks: Iterable[str], cause: int) -> None:
    _remember_digests(sql, map(digest, marks), cause)


def _remember_digests(sql: sqlite3.Connection, digests: Iterable[int], cause: int) -> None:
    sql.executemany("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", [(each, cause) for each in digests])


def person_mark(address: str) -> str:
    return f"person {canonical(address)}"


def marks_of(message: Message) -> Iterator[str]:
    """What to remember of a message that is erased."""
    yield _identity(message)
    if message.message_id:
        yield f"id {message.message_id}"
    prefix, subject = split_subject(message.subject)
    if subject and not prefix:  # the subject of a reply is somebody else's
        yield f"subject {subject}"
        yield f"title {letters(subject)}"
    if opening := letters(message.text):
        yield f"text {opening}"
    yield from filter(None, map(_clause_mark, _pieces(message.text)))
    yield from filter(None, map(_short_line_mark, message.text.split("\n")))


class Forgotten:
    """The marks of erased mail. `has` tells whether a digest is one of theirs; None: nothing was ever forgotten."""

    def __init__(self, has: Callable[[int], bool] | None) -> None:
        self._has = has
        self._holds = lru_cache(_RECENT_MARKS)(lambda mark: bool(mark and has and has(digest(mark))))

    @classmethod
    def load(cls, sql: sqlite3.Connection) -> "Forgotten":
        """For a few messages. Each mark is looked up in the store, since a forgotten source can leave millions."""

        def has(mark: int) -> bool:
            return bool(sql.execute("SELECT 1 FROM forgotten WHERE mark = ?", (mark,)).fetchone())

        return cls(has if sql.execute("SELECT 1 FROM forgotten").fetchone() else None)

    @classmethod
    def in_memory(cls, sql: sqlite3.Connection, more: Container[int] = ()) -> "Forgotten":
        """For going through the whole store, with the marks that are about to be added. Each takes eight bytes."""
        stored = array("q", (mark for (mark,) in sql.execute("SELECT mark FROM forgotten ORDER BY mark")))

        def has(mark: int) -> bool:
            place = bisect_right(stored, mark)
            return mark in more or (place > 0 and stored[place - 1] == mark)

        return cls(has)

    def __bool__(self) -> bool:
        return self._has is not None

    def includes(self, address: str) -> bool:
        return self._holds(person_mark(address))

    def includes_source(self, location: str) -> bool:
        return self._holds(f"source {location}")

    def bars(self, sender: str, origin: int | None) -> bool:
        """Whether a message that arrives is from a forgotten person, and so must not be stored."""
        return self.includes(sender) or bool(self._has and origin is not None and self._has(origin))

    def scrub(self, message: Message) -> Message:
        """The message without forgotten people, and without what it took from forgotten mail."""
        scrubbed = self._without_traces(message)
        # The erased message itself, when it returns from a new source, stays whole.
        return message if scrubbed is message or self._holds(_identity(message)) else scrubbed

    def _without_traces(self, message: Message) -> Message:
        addressed: dict[str, Any] = {
            header: tuple(filterfalse(self._is_person, people))
            for header in _HEADERS
            if (people := getattr(message, header)) and any(map(self._is_person, people))
        }
        attachments = tuple(filterfalse(self._betrays, message.attachments))
        if addressed or attachments != message.attachments:
            message = replace(message, **addressed, attachments=attachments)
        if message.event and any(map(self.includes, message.event.organisers)):
            message = replace(message, event=None)  # The meeting was theirs.
        prefix, subject = split_subject(message.subject)
        former = _FORMER_SUBJECT.search(message.subject)
        if former and self._holds(f"subject {split_subject(former[1].strip(' )]'))[1]}"):
            message = replace(message, subject=message.subject[: former.start()].strip())
        borrowed = bool(prefix) and self._holds(f"subject {subject}")
        quotes_it = message.quote is not None and (
            self._is_quoted(message.quote)
            or (prefix != "forward" and self._holds(f"id {message.in_reply_to}"))
        )
        follows = (
            quotes_it
            or any(self._holds(f"id {name}") for name in (message.in_reply_to, *message.references))
            or any(map(self.includes, _addresses_in(message.body)))
            or self._quotes_short_line(message.body, borrowed)
        )
        if not (follows or (borrowed and addressed) or self._repeats_forgotten(message)):
            return message
        # Only a message that follows forgotten mail loses words of its own. In others, an equal sentence is chance.
        text = self.without_forgotten(message.text)
        quote = message.quote
        if quote is not None:  # An empty quote is kept, so that the message is not linked to another parent.
            quote = (
                Quote("", quote.forwarded)
                if quotes_it
                else replace(quote, text=self.without_forgotten(quote.text, quoted=True))
            )
        if quote is not None and not quote.sender.email and self._is_called(quote.sender.name):
            quote = replace(quote, sender=NOBODY)
        if quote is not None and self._holds(f"subject {split_subject(quote.subject)[1]}"):
            quote = replace(quote, subject="")
        return replace(
            message,
            subject=message.subject.partition(":")[0] + ":" if borrowed else message.subject,
            text=text,
            body=text,
            quote=quote,
            attachments=() if prefix == "forward" or (quote and quote.forwarded) else message.attachments,
        )

    def _is_quoted(self, quote: Quote) -> bool:
        return self._is_person(quote.sender) or self._holds(f"text {letters(quote.text)}")

    def _is_person(self, address: Address) -> bool:
        return self.includes(address.email) if address.email else self._holds(_name_mark(address.name))

    def _is_called(self, text: str) -> bool:
        """Whether a text holds any part of a forgotten person's name. Alone, that proves little."""
        return any(self._holds(f"called {word}") for word in _WORD.findall(text.lower()))

    def _introduces(self, line: str) -> bool:
        """Whether a line is an attribution, such as "Dana wrote:", that may name a forgotten person."""
        is_short_label = len(line) < 300 and line.rstrip().endswith((":", "："))
        return is_short_label and self._is_called(line) and bool(_WROTE.search(line))

    def _betrays(self, file_name: str) -> bool:
        """Whether an attachment is named by a forgotten address or subject, as attached mail usually is."""
        stem = file_name.rpartition(".")[0]
        # An address in a file's name runs into the words around it, so each way to cut it out is tried.
        cuts = (
            [at.start() for at in re.finditer(r"\b|_|(?<=_)|$", file_name[:200])] if "@" in file_name else []
        )
        sign = file_name.find("@")
        spans = (file_name[start:end] for start in cuts for end in cuts if start < sign < end)
        title = letters(split_subject(stem)[1])
        is_telling = len(title) >= TELLING // 2 or file_name.lower().endswith((".eml", ".msg"))
        return any(map(self.includes, spans)) or (is_telling and self._holds(f"title {title}"))

    def _quotes_short_line(self, body: str, borrowed_subject: bool) -> bool:
        """Anybody might write a short line, so it counts only beside the forgotten subject or name."""
        if not (borrowed_subject or _LABEL_END.search(body)):
            return False
        lines = body.split("\n")
        return (borrowed_subject or any(map(self._introduces, lines))) and any(
            self._holds(_short_line_mark(line))
            for before, line in pairwise(["", *filter(str.strip, lines)])
            if line.lstrip().startswith(">") or self._introduces(before)
        )

    def _repeats_forgotten(self, message: Message) -> bool:
        """Whether a forgotten clause stands in it, but not among its own words."""
        if message.body == message.text:
            return False
        own = _pieces(message.text)
        held = set(filter(self._holds, set(map(_clause_mark, _pieces(message.body) - own))))
        return bool(held) and not held.issubset(map(_clause_mark, own))

    def without_forgotten(self, text: str, *, quoted: bool = False) -> str:
        """A short line goes only where it is quoted: in `quoted` text, after ">", or below an attribution."""
        kept = []
        for line in text.split("\n"):
            if self._introduces(line):
                quoted = True
            elif not ((quoted or line.lstrip().startswith(">")) and self._holds(_short_line_mark(line))):
                kept.append(line)
        text = "\n".join(kept)
        for pattern in (_LINE, _CLAUSE):
            text = pattern.sub(lambda piece: "" if self._holds(_clause_mark(piece[0])) else piece[0], text)
        return text.strip()


def _identity(message: Message) -> str:
    return f"message {message.message_id} {message.sender.email} {message.subject} {letters(message.text)}"


def _addresses_in(text: str) -> set[str]:
    lines = (line for line in text.split("\n") if "@" in line) if "@" in text else ()
    return {
        found for line in lines for word in line.split() if "@" in word for found in _ADDRESS.findall(word)
    }


def _pieces(text: str) -> set[str]:
    return {*_CLAUSE.findall(text), *text.split("\n")}


def _clause_mark(piece: str) -> str:
    said = letters(piece)
    return f"clause {said}" if len(said) >= TELLING else ""


def _short_line_mark(line: str) -> str:
    said = letters(line)
    return f"line {said}" if 0 < len(said) < TELLING else ""


def _name_mark(name: str) -> str:
    """Only a name of several words tells one person from another. "Okafor, Dana" is "Dana Okafor"."""
    parts = sorted(_WORD.findall(name.lower()))
    return f"name {' '.join(parts)}" if len(parts) > 1 else ""
