"""The few replies that can be sent to a sensitive message."""

from dataclasses import replace

from awkwardly import traits
from awkwardly.records import Suggestion
from awkwardly.replies.letters import joined
from awkwardly.replies.wording import Wording

_REQUESTS = ("will_do", "attend", "approve", "agree")
_CALL = 0.3  # the chance of `will_call`, among the ways to say "will do"
_SURE = 0.7  # the chance that an act fits, for it to be offered here
_DEATH = 0.85  # the chance of `condolences`, among the ways to sympathise, for them to come first
_OTHER_SYMPATHY = 0.4


def to_grave_news(wording: Wording) -> list[Suggestion]:
    """Sympathy for the writer's own loss, and an answer to what the owner's own family asks. Otherwise nothing."""
    reading = wording.reading
    if traits.is_relief(reading):
        return _said(wording, "glad_to_hear")
    answer = _to_request(wording)
    if not traits.is_sure_grief(reading):
        return [answer] if answer and traits.is_shared_sorrow(reading) else []
    # "Sorry to hear that" suits any sorrow, but condolences suit only a death, and "Get well" only what will heal.
    leading = "condolences" if reading.intents["condolences"] >= _DEATH else "sorry_to_hear"
    others = [name for name in ("condolences", "get_well") if reading.intents[name] >= _OTHER_SYMPATHY]
    if not (sympathy := _said(wording, *dict.fromkeys([leading, *others]))):
        return []
    if answer:
        return [replace(answer, text=joined(sympathy[0].text, answer.text)), sympathy[0]]
    if any(each.text.endswith(("?", "？")) for each in reading.asks):
        return []  # Sympathy that passes over a question reads as a brush-off.
    # One sentence alone is curt.
    warmer = (
        replace(sympathy[0], text=joined(sympathy[0].text, each.text))
        for each in _said(wording, "thinking_of_you")
    )
    return [*warmer, *sympathy]


def _to_request(wording: Wording) -> Suggestion | None:
    reading = wording.reading
    act = max(_REQUESTS, key=reading.sensible.__getitem__)
    if not reading.asks or traits.has_stakes(reading) or min(reading.needs, reading.fits) < _SURE:
        return None
    wants_call = reading.sensible["will_do"] + reading.sensible["call"] >= _SURE
    if (
        act == "will_do"
        and wants_call
        and reading.intents["will_call"] >= _CALL
        and wording.is_founded("will_call")
    ):
        hidden = wording.reply_set["will_call"].hidden
        return None if hidden else Suggestion(wording.manner.phrase("call_now"), "call", "quick_call")
    if reading.sensible[act] < _SURE:
        return None
    if act == "attend":  # "Count me in!" and "Will do!" are too bright.
        return wording.say(wording.reply_set["will_be_there"])
    hidden = wording.reply_set["of_course"].hidden
    plainest = wording.reply_set.acts[act][0].name
    return None if hidden else Suggestion(wording.manner.phrase("of_course"), act, plainest)


def _said(wording: Wording, *names: str) -> list[Suggestion]:
    return [*filter(None, (wording.say(wording.reply_set[name]) for name in names))]
