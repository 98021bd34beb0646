"""The verdict that each message would have had on the day it came."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from awkwardly.encoder.reading import read
from awkwardly.evaluation.past import Past
from awkwardly.ranking.judge import judge
from awkwardly.ranking.personal import Lesson
from awkwardly.ranking.replay import personal_layers
from awkwardly.ranking.starter import Cues, Starter
from awkwardly.records import Verdict

AT_ONCE = 500  # messages whose personal layers are in memory together
READERS = 3  # threads; the encoder, which takes half of the time, runs without the interpreter's lock


def replay(starter: Starter, past: Past, progress: Callable[[int, int], None]) -> list[Verdict]:
    """A verdict for each case, from a personal layer that knew only the mail before it."""
    fates, seen = zip(*past.arrivals, strict=True)
    wording = starter.wording([each.terms for each in seen])
    lessons = list(
        map(Lesson, fates, seen, starter.prior(np.stack([each.features for each in seen]), wording))
    )
    verdicts = []
    with ThreadPoolExecutor(READERS) as readers:
        for start in range(0, len(past.cases), AT_ONCE):
            cases = {case.place: case for case in past.cases[start : start + AT_ONCE]}
            readings = readers.map(read, [case.message for case in cases.values()])
            layers = personal_layers(starter, lessons[: max(cases) + 1], past.sent_dates, min(cases))
            for run, personal in layers:
                for case in filter(None, map(cases.get, range(run.start, run.stop))):
                    cues = Cues.of(next(readings))
                    verdicts.append(judge(starter, personal, seen[case.place], cues, case.message.sender))
                progress(len(verdicts), len(past.cases))
    return verdicts
