"""The requests that the owner let slip, and whether the inbox would have listed them."""

from collections.abc import Sequence

from awkwardly import traits
from awkwardly.encoder.reading import day_of
from awkwardly.evaluation.past import Case, Past
from awkwardly.records import Verdict
from awkwardly.store.timeline import DAY

CHASED_WITHIN = 28 * DAY


def chased(past: Past, judged: Sequence[tuple[Case, Verdict]]) -> list[tuple[Case, Verdict]]:
    """The messages whose sender had to ask again before the owner answered."""
    unanswered: dict[tuple[str, int], list[tuple[Case, Verdict]]] = {}
    found = {}
    for case, verdict in judged:
        if case.message.machine or not case.head.topic or verdict.kept_out:
            continue
        now, matter = case.fate.date, (case.head.sender, case.head.topic)
        earlier = unanswered.get(matter, [])
        if any(each.fate.replied_at is not None and each.fate.replied_at <= now for each, _ in earlier):
            earlier = []
        earlier = [pair for pair in earlier if now - pair[0].fate.date <= CHASED_WITHIN]
        if earlier and verdict.asks and traits.is_chaser(past.reading(case)):
            first = next((pair for pair in earlier if pair[1].needs_reply), earlier[0])
            found[first[0].place] = first
        unanswered[matter] = [*earlier, (case, verdict)]
    return list(found.values())


def past_due(judged: Sequence[tuple[Case, Verdict]]) -> list[tuple[Case, Verdict]]:
    """The listed requests that named a day, and had no answer by its end."""
    end = max(case.fate.date for case, _ in judged)
    found = []
    for case, verdict in judged:
        due = min((ask.due for ask in verdict.asks if ask.due), default=None)
        if verdict.needs_reply and due:
            deadline = case.fate.date + ((due - day_of(case.message)).days + 1) * DAY
            found += [(case, verdict)] * (deadline < (case.fate.replied_at or end))
    return found
