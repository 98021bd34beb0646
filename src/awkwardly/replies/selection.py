"""Which acts to show: the safest, then those whose chance of being the answer outweighs their risk."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from awkwardly.encoder.reading import Reading

MOST = 3
_NEAR_TIE = 0.1  # the weight of being likely in the choice of the first reply
COURTESIES = frozenset({"thanks", "praise", "welcome", "well_wishes", "amused"})
_EVASION = 0.5  # what a courtesy loses where the message asks for something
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
_NOES = frozenset(act for acts in REFUSALS.values() for act in acts)


@dataclass(frozen=True, slots=True)
class Thresholds:
    """Thresholds on an act's chance of being sensible. `awkwardly lab encoder evaluate` shows their effect."""

    least: float = 0.5  # of any reply, however likely
    least_on_a_list: float = 0.4  # in its place, where a message's fitting replies are fewer and less sure
    laugh: float = 0.65  # of a laugh, which hurts where it is out of place
    fits: float = 0.3  # on the chance that any stock reply fits
    instead: float = 0.3  # of a reply that goes first in place of one that claims a fact or a deed
    par: float = 1.0  # of a second or third reply that is never the answer; a likely one needs less
    openness: float = 0.8  # how far that falls where a message could be answered in many ways
    refusal: float = 0.6  # of the no beside a yes, without which the owner can only agree
    lone_refusal: float = 0.85  # of a no that would lead, since nothing else makes sense
    caution: float = 0.7  # the worth of being sensible, against that of being the real answer


def choose_acts(
    reading: Reading, lifts: Mapping[str, float], limits: Thresholds, noes: Collection[str] = _NOES
) -> list[str]:
    """Best first. `lifts` has the acts that can be worded, with factors for the owner's past choices.

    `noes` are the acts whose wording has the polarity "no".
    """
    sensible = {act: reading.sensible[act] for act in lifts if reading.sensible[act] >= limits.least}
    if not sensible:
        return []
    likely = {act: lifts[act] * reading.likely[act] for act in sensible}
    # One key takes the first reply, so that is never a no unless nothing else makes sense.
    evasive = COURTESIES if reading.asks else frozenset()
    safety = {act: sensible[act] + _NEAR_TIE * likely[act] - _EVASION * (act in evasive) for act in sensible}
    first = max(sensible, key=lambda act: (act not in noes, safety[act]))
    if first in noes and sensible[first] < limits.lone_refusal:
        return []
    # A reply performs one act, so the chances add up. This is the Lagrangian of "hold the real answer
    # as often as possible, with a given share of sensible replies", and each act is judged alone.
    par = limits.par - limits.openness * sum(sorted(reading.likely.values())[:-MOST])
    worth = {act: likely[act] + limits.caution * (sensible[act] - par) for act in sensible if act != first}
    others = sorted((act for act in worth if worth[act] > 0), key=lambda act: -worth[act])
    possible = {act: chance for act, chance in sensible.items() if chance >= limits.refusal}
    return _balanced([first, *others][:MOST], possible)


def _balanced(chosen: list[str], possible: Mapping[str, float]) -> list[str]:
    """A no beside a leading yes, and a yes beside any no (Kannan et al. 2016, section 4.2)."""
    no = next((act for act in chosen if act in _NOES), None)
    if no is None:
        missing = REFUSALS.get(chosen[0], ())
    elif REFUSALS.keys().isdisjoint(chosen):
        missing = tuple(yes for yes, noes in REFUSALS.items() if no in noes)
    else:
        return chosen
    other = max((act for act in missing if act in possible), key=possible.__getitem__, default=None)
    if other is None:
        return chosen
    return [chosen[0], other, no] if no else [*chosen[: MOST - 1], other]
