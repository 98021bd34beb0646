"""Whether an English message bears out what a reply takes for granted. premises.toml has the rules."""

import re
import tomllib
from functools import cache
from typing import Any

from awkwardly.encoder.language import ENGLISH, LANGUAGES

_LOOKED_AT = 6000  # characters


def bears_out(text: str, intent: str) -> bool:
    if not (rule := _rules().get(intent)):
        return True
    text = text[:_LOOKED_AT].lower().replace("’", "'")
    return bool(re.search(rule.get("needs", ""), text)) and not re.search(rule.get("unless", r"\A(?!)"), text)


@cache
def _rules() -> dict[str, dict[str, Any]]:
    rules = tomllib.loads((LANGUAGES / ENGLISH / "premises.toml").read_text("utf-8"))["rules"]
    return {intent: rule for rule in rules for intent in rule["intents"]}
