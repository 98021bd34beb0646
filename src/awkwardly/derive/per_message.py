"""The stages that work on one stored message, and how their values are stored."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from awkwardly import traits
from awkwardly.derive.readings import sentences_from_json
from awkwardly.encoder.reading import Reading
from awkwardly.ranking.verdict import Priors
from awkwardly.ranking.warnings import has_doubtful_sender
from awkwardly.records import KeptOut, PastAnswer, Sentence, Suggestion, Suggestions, Verdict, as_json
from awkwardly.replies.letters import Manner
from awkwardly.store import answers, contents

if TYPE_CHECKING:
    from awkwardly.derive.results import Results


MOST_NEW_ANSWERS = 50  # With more, as after an import, searching again is quicker than comparing with each.


class Outline(NamedTuple):
    """The little of a reading that the lists go by."""

    asks: tuple[Sentence, ...]
    promises: tuple[Sentence, ...]
    is_request: bool
    may_be_notice: bool  # An invitation always is, so that it is on one list or the other.
    from_calendar: bool
    automated: bool
    sensitive: bool
    urgent: bool
    chaser: bool


_FLAGS = len(Outline._fields) - 2


class Screened(NamedTuple):
    """What holds of a verdict, whatever the owner's chance to answer is."""

    may_need_reply: bool
    kept_out: KeptOut | None
    warnings: tuple[str, ...]
    doubtful: bool  # it is warned of, or would be if it asked for anything


class Judged(NamedTuple):
    verdict: Verdict
    priors: (
        bytes  # JSON, which is parsed only after a refit: the priors outlive that, and spare the trees then.
    )


class Recalled(NamedTuple):
    answers: tuple[PastAnswer, ...]
    searched_to: int  # the newest row in the store when the answer was looked for


def encode(results: "Results", row: int, stale: Reading | None) -> Reading:
    return results.readings.of(results.account, row)


def outline(results: "Results", row: int, stale: Outline | None) -> Outline:
    message, reading = results.message(row), results.reading(row)
    is_notice = traits.is_notice(message, reading)
    return Outline(
        reading.asks,
        reading.promises,
        is_request=traits.asks(message, reading) and not is_notice,
        may_be_notice=message.invites or is_notice,
        from_calendar=bool(message.event or message.invites_on),
        automated=traits.is_automated(message, reading),
        sensitive=traits.is_sensitive(reading),
        urgent=traits.is_urgent(reading),
        chaser=traits.is_chaser(reading),
    )


def screen(results: "Results", row: int, stale: Screened | None) -> Screened:
    warned = results.warner.of_stored(row)
    message, reading = results.message(row), results.reading(row)
    most = results.account.triage_at_most(message, reading, warned, row)
    doubtful = bool(most.warnings) or has_doubtful_sender(results.account.known, message)
    return Screened(most.needs_reply, most.kept_out, most.warnings, doubtful)


def verdict(results: "Results", row: int, stale: Judged | None) -> Judged:
    plain = json.loads(stale.priors.decode()) if stale else None
    known, warned = plain and Priors(*plain), results.screened(row).warnings
    judged, priors = results.account.triage(results.message(row), results.reading(row), warned, row, known)
    return Judged(judged, stale.priors if stale and priors is known else json.dumps(priors).encode())


def no_notes(results: "Results", row: int, stale: dict[str, Any] | None) -> dict[str, Any]:
    return {}


def word(results: "Results", row: int, stale: Suggestions | None) -> Suggestions:
    return results.replies(results.message(row), results.reading(row), row)


def manner(results: "Results", row: int, stale: Manner | None) -> Manner:
    return results.account.manner(results.message(row))


def recall(results: "Results", row: int, stale: Recalled | None) -> Recalled:
    """The search is slow, so it is repeated only if something like this message has been answered since."""
    account = results.account
    # While some mail is not linked yet, a search misses its answers, and so must not count as having seen it.
    newest = answers.newest_row(account.sql) if account.row.changed_from is None else 0
    if stale and not results.once(_resembling_new_answers, stale.searched_to)(row):
        return Recalled(stale.answers, newest)
    return Recalled(account.past_answers(results.message(row), results.reading(row)), newest)


def _resembling_new_answers(results: "Results", after_row: int) -> Callable[[int], bool]:
    sql = results.account.sql
    rows = answers.answered_after(sql, results.account.row.id, after_row, MOST_NEW_ANSWERS)
    if not 0 < len(rows) < MOST_NEW_ANSWERS:
        return lambda _: bool(rows)
    from awkwardly.replies.answered import resembling

    resembles = resembling([contents.load(sql, row) for row in rows])
    return lambda row: resembles(results.message(row))


def to_json(value: object) -> bytes:
    return json.dumps(as_json(value)).encode()


def outline_to_bytes(outline: Outline) -> bytes:
    """A byte for each flag, and then any sentences as JSON. Most mail has none."""
    return bytes(outline[2:]) + (to_json(outline[:2]) if outline.asks or outline.promises else b"")


def outline_from_bytes(stored: bytes) -> Outline:
    flags, rest = stored[:_FLAGS], stored[_FLAGS:]
    asks, promises = map(sentences_from_json, json.loads(rest.decode())) if rest else ((), ())
    return Outline(asks, promises, *map(bool, flags))


def screened_from_json(stored: bytes) -> Screened:
    may_need_reply, kept_out, warnings, doubtful = json.loads(stored.decode())
    return Screened(may_need_reply, kept_out, tuple(warnings), doubtful)


def verdict_to_bytes(judged: Judged) -> bytes:
    return to_json(judged.verdict) + b"\n" + judged.priors


def verdict_from_bytes(stored: bytes) -> Judged:
    line, _, priors = stored.partition(b"\n")
    plain = json.loads(line.decode())
    plain |= {name: sentences_from_json(plain[name]) for name in ("asks", "promises")}
    plain |= {name: tuple(plain[name]) for name in ("reasons", "warnings")}
    return Judged(Verdict(**plain), priors)


def replies_from_json(stored: bytes) -> Suggestions:
    plain = json.loads(stored.decode())
    replies = tuple(Suggestion(**each) for each in plain["suggestions"])
    return Suggestions(replies, plain["silent_because"], language=plain["language"])


def manner_from_json(stored: bytes) -> Manner:
    return Manner(*json.loads(stored))


def recalled_from_json(stored: bytes) -> Recalled:
    plain, searched_to = json.loads(stored.decode())
    found = (PastAnswer(**each | {"date": datetime.fromisoformat(each["date"])}) for each in plain)
    return Recalled(tuple(found), searched_to)
