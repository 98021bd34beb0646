"""The language and the form of address of a reply, and what its letters.toml has for them."""

import re
import tomllib
from functools import cache
from typing import Any, NamedTuple

from awkwardly.encoder.language import ENGLISH, LANGUAGES

FORMS = POLITE, FAMILIAR = "polite", "familiar"
_LOOKED_AT = 1500  # characters
QUOTATION = re.compile(r"[“„«「]\s?([^\n]{1,300}?)\s?[”“»」]")


class Manner(NamedTuple):
    language: str = ENGLISH
    form: str = POLITE

    def phrase(self, key: str) -> str:
        """A text of letters.toml, such as "nudge" or "greeting". It is "" where the language has none."""
        letters = _letters(self.language)
        return str((letters.get(self.form) or letters.get(POLITE, {})).get(key) or letters.get(key, ""))


def joined(first: str, second: str) -> str:
    """Two sentences as one text. Chinese and Japanese have no space between them."""
    return first + ("" if first.rstrip("”」").endswith(("。", "！", "？")) else " ") + second


def with_attachment_note(reply: str, manner: Manner) -> str:
    """No draft has an attachment, so one that speaks of it says so, until the owner deletes the line."""
    own = "\n".join(QUOTATION.sub("", line) for line in reply.splitlines() if not line.startswith(">"))
    note = manner.phrase("nothing_attached")
    claims = note and note not in reply and re.search(manner.phrase("attaching"), own, re.I)
    return f"{reply}\n{note}" if claims else reply


def manner_for(text: str, language: str, usual: Manner | None = None, formal: float = 0.5) -> Manner:
    """The form that the owner `usual`ly gives this writer, or else the one that the writer's `text` shows.

    Failing both, `formal` decides: the encoder's chance that the writer uses the polite form.
    """
    if language == ENGLISH:
        return Manner()
    if usual and usual.language == language and usual.form:
        return usual
    return Manner(language, form_shown(text, language) or (POLITE if formal >= 0.5 else FAMILIAR))


def form_shown(text: str, language: str) -> str:
    """The form of address that has more signs in a text, or "" if neither has."""
    polite, familiar = (
        len(_signs(language, form).findall(text[:_LOOKED_AT].replace("’", "'"))) for form in FORMS
    )
    return "" if polite == familiar else POLITE if polite > familiar else FAMILIAR


@cache
def _signs(language: str, form: str) -> re.Pattern[str]:
    return re.compile(_letters(language).get(form, {}).get("signs", "(?!)"), re.I)


@cache
def _letters(language: str) -> dict[str, Any]:
    path = LANGUAGES / language / "letters.toml"
    return tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
