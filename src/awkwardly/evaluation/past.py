"""The latest mail as it looked on arrival, what became of it, and the verdict that it would have had then."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from awkwardly import pool
from awkwardly.derive import counting
from awkwardly.derive.account import VOICE_REPLIES, Account
from awkwardly.derive.readings import WORTH_HELP
from awkwardly.derive.results import Results
from awkwardly.derive.stages import ENCODE
from awkwardly.encoder.reading import UNREAD, Reading, read
from awkwardly.mail.message import Address, Message
from awkwardly.ranking.features import NAMES, Observation
from awkwardly.ranking.personal import REFIT_SHARE, WEEK, WINDOW, Lesson, personal_layers, settled
from awkwardly.ranking.starter import Starter
from awkwardly.ranking.verdict import judge
from awkwardly.records import Verdict
from awkwardly.store import answers, contents, lookup, timeline
from awkwardly.store.accounts import BEGINNING
from awkwardly.store.envelope import Envelope
from awkwardly.store.timeline import Fate

MOST_JUDGED = 5000  # of the latest received messages; it bounds the time on any mailbox
# Beyond so many judged messages, the personal layer is fitted again less often, in proportion.
FULLY_REFITTED = 1800
LATE_ANSWER = 4 * WEEK  # how far past the last judged message the text of an answer is looked for

AT_ONCE = 500  # messages whose personal layers are in memory together
READ_TOGETHER = 20  # messages in one task for a helper process
_SENDER_ANSWERED = NAMES.index("sender.answered")
Begun: TypeAlias = dict[
    int, tuple[pool.Task[list[Reading]], int]
]  # by row, a task and the place in its result


class Case(NamedTuple):
    """A received message whose outcome is known."""

    place: int  # in Past.arrivals
    fate: Fate
    head: Envelope
    message: Message
    answer: Message | None

    @property
    def answered(self) -> bool:
        return self.fate.replied_at is not None


@dataclass(frozen=True)
class Past:
    account: str
    received: int = 0
    sent_dates: list[int] = field(default_factory=list)
    skipped: int = 0  # messages received before `arrivals`
    arrivals: list[tuple[Fate, Observation]] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    later: int = 0  # the first case in the later half of the history
    earlier_replies: list[Message] = field(default_factory=list)  # sent before that case, newest first
    owner: tuple[Address, ...] = ()
    readings: dict[int, Reading] = field(default_factory=dict)  # by row; `reading` adds the missing
    begun: Begun = field(default_factory=dict)

    def reading(self, case: Case) -> Reading:
        row = case.fate.row
        if row not in self.readings:
            if row in self.begun:
                task, place = self.begun[row]
                self.readings[row] = task.result()[place]
            else:
                self.readings[row] = read(case.message, self.owner)
        return self.readings[row]

    @property
    def scored(self) -> list[Case]:
        return self.cases[self.later :]


def read_past(account: Account) -> Past:
    sql, row = account.sql, account.row
    # A dismissal bears no date, so a replay that learned from one might know it too early.
    fates = [
        fate._replace(dismissed=False) if fate.dismissed else fate for fate in timeline.fates(sql, row.id)
    ]
    sent_dates = timeline.sent_dates(sql, row.id, BEGINNING)
    _, end = timeline.span(sql, row.id) or (0, 0)
    # Deleted mail has lost its text, and that loss, which came later, would give away that it went unanswered.
    erased = lookup.erased_rows(sql)
    has_text = np.array([fate.row not in erased for fate in fates], bool)
    known = np.flatnonzero(settled([fate.date for fate in fates], sent_dates, end) & has_text)
    if not len(known):
        return Past(row.name, len(fates), sent_dates)
    judged: list[int] = known[known > known[-1] - MOST_JUDGED].tolist()
    skipped = max(judged[0] - WINDOW, 0)
    replayed = fates[skipped : judged[-1] + 1]
    messages = {fates[place].row: contents.load(sql, fates[place].row) for place in judged}
    readings = Results(account).current(ENCODE, messages)
    # Answered mail is read first, so that suggestions can be matched while spare cores read the rest.
    in_turn = sorted((fates[place] for place in judged), key=lambda fate: fate.replied_at is None)
    by_people = {fate.row: messages[fate.row] for fate in in_turn if not messages[fate.row].machine}
    begun = _begin_reading(by_people, readings, row.owner)
    seen, answer_rows = _walk(account, replayed[0].date, replayed[-1].date)

    cases = []
    for place in judged:
        head, _ = seen[fates[place].row]
        answer = contents.load(sql, answer_rows[head.key]) if head.key in answer_rows else None
        cases.append(Case(place - skipped, fates[place], head, messages[fates[place].row], answer))
    later = max(len(known) // 2 - (len(known) - len(judged)), 0)
    middle = cases[later].fate.date
    most = VOICE_REPLIES + sum(date >= middle for date in sent_dates)
    replies = map(contents.from_row, answers.latest(sql, row.id, most))
    earlier = islice((reply for reply in replies if reply.date and reply.date < middle), VOICE_REPLIES)
    arrivals = [(fate, seen[fate.row][1]) for fate in replayed]
    # Most mail is automated. If its sender has never had an answer, it needs none, whatever the encoder reads in it.
    readings |= {
        case.fate.row: UNREAD
        for case in cases
        if case.message.machine and not arrivals[case.place][1].features[_SENDER_ANSWERED]
    }
    automated = {each: message for each, message in messages.items() if message.machine}
    begun |= _begin_reading(automated, readings, row.owner)
    return Past(
        row.name,
        len(fates),
        sent_dates,
        skipped,
        arrivals,
        cases,
        later,
        list(earlier),
        row.owner,
        readings,
        begun,
    )


def _walk(
    account: Account, first: int, last: int
) -> tuple[dict[int, tuple[Envelope, Observation]], dict[int, int]]:
    """By row, what was seen of each arrival; and by its key, the row of the owner's first answer."""
    habits = counting.habits_before(account.sql, account.row, first)
    seen, answer_rows = {}, {}
    date = first
    while date <= last + LATE_ANSWER and (
        walked := counting.stride(account.sql, account.row, habits, first if date <= last else None)
    ):
        for entry, sighting in walked:
            date = entry.head.date
            if sighting is not None:
                seen[entry.row] = (entry.head, sighting.observation())
            elif entry.head.sent and entry.link == "reply" and entry.parent:
                answer_rows[entry.parent.key] = entry.row
    return seen, answer_rows


def replay(starter: Starter, past: Past, progress: Callable[[int, int], None]) -> list[Verdict]:
    """A verdict for each case, from a personal layer that knew only the mail before it."""
    fates, seen = zip(*past.arrivals, strict=True)
    wording = starter.wording([each.terms for each in seen])
    lessons = list(
        map(Lesson, fates, seen, starter.prior(np.stack([each.features for each in seen]), wording))
    )
    verdicts = []
    share = REFIT_SHARE * max(len(past.cases) / FULLY_REFITTED, 1)
    for start in range(0, len(past.cases), AT_ONCE):
        cases = {case.place: case for case in past.cases[start : start + AT_ONCE]}
        layers = personal_layers(starter, lessons[: max(cases) + 1], past.sent_dates, min(cases), share)
        for run, personal in layers:
            for case in filter(None, map(cases.get, range(run.start, run.stop))):
                verdicts.append(
                    judge(starter, personal, seen[case.place], case.message, past.reading(case), past.owner)
                )
            progress(len(verdicts), len(past.cases))
    return verdicts


def _begin_reading(messages: dict[int, Message], known: Container[int], owner: tuple[Address, ...]) -> Begun:
    """The encoder takes most of an evaluation's time, so spare cores begin as soon as a message is chosen."""
    rows = [row for row in messages if row not in known]
    if len(rows) >= WORTH_HELP:
        pool.start(__name__)
    begun: Begun = {}
    for start in range(0, len(rows), READ_TOGETHER):
        batch = rows[start : start + READ_TOGETHER]
        task = pool.offer(partial(_read_all, [messages[row] for row in batch], owner))
        begun |= {row: (task, place) for place, row in enumerate(batch)}
    return begun


def _read_all(messages: list[Message], owner: tuple[Address, ...]) -> list[Reading]:
    return [read(message, owner) for message in messages]
