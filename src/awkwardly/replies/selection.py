"""Which acts to show: the three most likely to hold the owner's answer, among those that would make sense."""

from collections.abc import Mapping
from dataclasses import dataclass

from awkwardly.encoder.reading import Reading

MOST = 3
_AS_SAFE = 0.05  # the first reply is within this of the most sensible one
# The refusals that answer the same question as each acceptance, the most usual first.
REFUSALS = {
    "yes": ("no",),
    "agree": ("disagree", "cannot_attend", "no"),
    "approve": ("disagree", "cannot_do", "no"),
    "looks_good": ("disagree",),
    "will_do": ("cannot_do", "no"),
    "done": ("no", "cannot_do"),
    "attend": ("cannot_attend",),
    "interested": ("not_interested",),
}


@dataclass(frozen=True, slots=True)
class Thresholds:
    """On an act's chance of being sensible. `awkwardly lab encoder evaluate` shows their effect."""

    least: float = 0.25  # of any reply
    others: float = 0.76  # of the second and third, where the answer is plain
    openness: float = 1.1  # how far that falls where a message could be answered in many ways
    refusal: float = 0.5  # of the no beside a yes, without which the owner can only agree
    caution: float = 0.15  # the worth of being sensible, against that of being the real answer


def choose_acts(reading: Reading, lifts: Mapping[str, float], limits: Thresholds) -> list[str]:
    """Best first. `lifts` has the acts that can be worded, with factors for the owner's past choices."""
    sensible = reading.sensible
    worth = {act: lift * reading.likely[act] + limits.caution * sensible[act] for act, lift in lifts.items()}
    safest = max(worth, key=sensible.__getitem__, default=None)
    if safest is None or sensible[safest] < limits.least:
        return []
    # A reply performs one act, so the chances add up and the best three are the three best.
    bar = limits.others - limits.openness * sum(sorted(reading.likely.values())[:-MOST])
    fitting = [act for act in worth if sensible[act] >= bar]
    chosen = sorted(fitting, key=lambda act: -worth[act])[:MOST]
    if not any(sensible[act] >= sensible[safest] - _AS_SAFE for act in chosen):
        chosen = [safest, *chosen][:MOST]
    chosen.sort(key=lambda act: -(sensible[act] ** 20) * worth[act])  # worth only breaks near ties
    return _balanced(chosen, {act: sensible[act] for act in worth if sensible[act] >= limits.refusal})


def _balanced(chosen: list[str], possible: Mapping[str, float]) -> list[str]:
    """A no beside a yes, and a yes beside a no (Kannan et al. 2016, section 4.2)."""
    refusals = {act for acts in REFUSALS.values() for act in acts}
    yeses = [act for act in chosen[:2] if act in REFUSALS]
    noes = [act for act in chosen if act in refusals]
    if yeses and not noes:
        missing = [act for yes in yeses for act in REFUSALS[yes]]
    elif noes and REFUSALS.keys().isdisjoint(chosen):
        missing = [yes for yes, acts in REFUSALS.items() if noes[0] in acts]
    else:
        missing = []
    if other := max((act for act in missing if act in possible), key=possible.__getitem__, default=None):
        spare = [act for act in chosen if act not in (yeses or noes)[:1]][-1:] if len(chosen) == MOST else []
        chosen = [*(act for act in chosen if act not in spare), other]
    if len(chosen) > 1 and chosen[0] in refusals:  # a no is never the reply that one key sends
        lead = next((act for act in chosen if act in REFUSALS), chosen[1])
        chosen = [lead, *(act for act in chosen if act != lead)]
    return chosen
