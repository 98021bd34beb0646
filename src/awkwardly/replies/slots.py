"""What a reply can take from a message in any language: one of the choices that it offers."""

from collections.abc import Iterable, Mapping, Sequence

from awkwardly.encoder.due import alternative_days
from awkwardly.encoder.reading import Reading
from awkwardly.encoder.sentences import sentences
from awkwardly.replies.letters import form_shown
from awkwardly.replies.reply_set import SLOT

_LONGEST_OPTION = 40  # characters


class Slots:
    """`kind` is the intent that picks one of the options, where the options themselves show which."""

    def __init__(self, options: Sequence[str] = (), kind: str | None = None) -> None:
        self.options, self.kind = options, kind

    def fill(self, wordings: Iterable[str], option: str = "") -> str | None:
        """The first wording whose slots can all be filled."""
        for wording in wordings:
            values = {slot: self._value(slot, option) for slot in SLOT.findall(wording)}
            if all(values.values()):
                return _filled(wording, values)
        return None

    def _value(self, slot: str, option: str) -> str:
        return option if slot == "option" else ""


def choices_in(reading: Reading, language: str) -> Slots:
    """The days of a list with an "or", or else the options that the encoder marked."""
    for sentence in sentences(reading.text):
        if days := alternative_days(sentence, language):
            return Slots(days, "pick_time")
    marked = list(
        dict.fromkeys(reading.text[start:end].strip(" ,.?？、。") for start, end in reading.options)
    )
    # "At your place" cannot be repeated as it stands.
    plain = all(0 < len(each) <= _LONGEST_OPTION and not form_shown(each, language) for each in marked)
    return Slots(marked if plain and len(marked) > 1 else ())


def _filled(wording: str, values: Mapping[str, str]) -> str:
    text = SLOT.sub(lambda slot: values[slot[1]], wording).replace("..", ".")
    start = len(wording) - len(wording.lstrip("¡¿"))
    if wording[start:].startswith("{") and text.split(" ")[0].islower():
        return text[:start] + text[start].upper() + text[start + 1 :]
    return text
