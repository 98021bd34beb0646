"""The reply set: every intent, its act and its wordings, from the starter and the owner's replies.toml."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, get_args
from zlib import crc32

import webencodings

from awkwardly.encoder.language import ENGLISH, LANGUAGES
from awkwardly.errors import InputError

Polarity = Literal["yes", "no", "neither"]
Register = Literal["casual", "neutral", "formal"]

REGISTERS: tuple[Register, ...] = get_args(Register)
SLOT = re.compile(r"\{(\w*)\}")
SLOTS = ("option", "action", "neither", "when", "holiday", "thing", "it", "echo", "echo_no")
FILE_NAME = "replies.toml"
_STARTER = LANGUAGES / ENGLISH / FILE_NAME
_KEYS = ("act", "polarity", *REGISTERS, "answers", "hidden")
# Other languages have two forms of address where English has three registers.
REGISTER_OF_FORM: Mapping[str, Register] = {"familiar": "casual", "polite": "formal"}
_LANGUAGE_CODE = re.compile("[a-z]{2}")


@dataclass(frozen=True, slots=True)
class Intent:
    name: str
    act: str
    polarity: Polarity
    wordings: Mapping[Register, tuple[str, ...]]  # the first whose slots can be filled is shown
    answers: tuple[str, ...] = ()  # examples of messages that call for it, in an owner's file
    hidden: bool = False
    customised: bool = False  # the owner's file words it, which outranks wording learned from their mail

    @property
    def texts(self) -> tuple[str, ...]:
        """The distinct wordings that need nothing from a message, neutral first."""
        texts = (
            text.replace("{it}", "it")
            for register in ("neutral", "casual", "formal")
            for text in self.wordings[register]
        )
        return tuple(dict.fromkeys(text for text in texts if not SLOT.search(text)))


@dataclass(frozen=True)
class ReplySet:
    intents: Mapping[str, Intent]
    checksum: int = 0  # of the files that it was read from
    own: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by language, the owner's tables
    _languages: dict[str, "ReplySet"] = field(default_factory=dict, compare=False)

    def in_language(self, language: str) -> "ReplySet":
        """The same intents, with no wording where the language has none. One hidden in English is hidden in all."""
        if language == ENGLISH:
            return self
        if language not in self._languages:
            path = LANGUAGES / language / FILE_NAME
            tables = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
            intents = {
                each.name: replace(
                    each, wordings=_by_form(tables.get(each.name, {})), answers=(), customised=False
                )
                for each in self
                if each.name in _starter()
            }
            self._languages[language] = ReplySet(
                _changed(ReplySet(intents), self.own.get(language, {}), language)
            )
        return self._languages[language]

    @cached_property
    def is_worded(self) -> bool:
        return any(any(intent.wordings.values()) for intent in self)

    def __iter__(self) -> Iterator[Intent]:
        return iter(self.intents.values())

    def __len__(self) -> int:
        return len(self.intents)

    def __contains__(self, name: object) -> bool:
        return name in self.intents

    def __getitem__(self, name: str) -> Intent:
        return self.intents[name]

    @cached_property
    def acts(self) -> Mapping[str, tuple[Intent, ...]]:
        """Each act's intents, the all-purpose one first."""
        acts: dict[str, tuple[Intent, ...]] = {}
        for intent in self:
            acts[intent.act] = (*acts.get(intent.act, ()), intent)
        return acts

    @cached_property
    def with_examples(self) -> tuple[Intent, ...]:
        return tuple(intent for intent in self if intent.answers)


def load_reply_set(home: Path | None = None) -> ReplySet:
    """The starter's replies, with the additions and changes of replies.toml in `home`, if there is one."""
    if home is None or not (path := home / FILE_NAME).exists():
        return _starter()
    return _extended(_starter(), path)


@cache
def _starter() -> ReplySet:
    return _extended(ReplySet({}), _STARTER)


def _extended(base: ReplySet, path: Path) -> ReplySet:
    try:
        content = path.read_bytes()
        text, _ = webencodings.decode(content, "utf-8", errors="strict")  # or as its BOM says
        tables = tomllib.loads(text)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; mend or remove it") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}; mend that line") from error
    own = {name: tables.pop(name) for name in list(tables) if _is_language(name, tables[name])}
    try:
        extended = ReplySet(_changed(base, tables | own.pop(ENGLISH, {})), crc32(content, base.checksum), own)
        for language in own:  # so that a mistake shows now
            extended.in_language(language)
    except ValueError as error:
        raise InputError(f"{path}, {error}") from error
    return extended


def _is_language(name: str, table: Any) -> bool:
    """[de.thanks] is an intent in German, but [it] with settings of its own is an intent called "it"."""
    nested = isinstance(table, dict) and any(isinstance(each, dict) for each in table.values())
    return nested and _LANGUAGE_CODE.fullmatch(name) is not None


def _changed(base: ReplySet, tables: Mapping[str, Any], language: str = "") -> dict[str, Intent]:
    intents = dict(base.intents)
    for name, table in tables.items():
        if language and isinstance(table, dict):
            table = {REGISTER_OF_FORM.get(key, key): value for key, value in table.items()}
        try:
            intents[name] = _intent(name, table, base)
        except ValueError as error:
            raise ValueError(f"[{language + '.' if language else ''}{name}]: {error}") from error
        if language and name in base and "neutral" not in table:
            # A form that the owner leaves out keeps its wording, since the other form would be rude or stiff.
            given = {each: intents[name].wordings[each] for each in REGISTERS if each in table}
            intents[name] = replace(intents[name], wordings={**base[name].wordings, **given})
    return intents


def _by_form(table: dict[str, Any]) -> dict[Register, tuple[str, ...]]:
    given = {register: _texts(table, form) for form, register in REGISTER_OF_FORM.items() if form in table}
    return {register: given.get(register, ()) for register in REGISTERS}


def _intent(name: str, table: Any, base: ReplySet) -> Intent:
    if not isinstance(table, dict):
        raise ValueError(f"this must be a table: write [{name}] on a line, and its settings below")
    if unknown := [key for key in table if key not in _KEYS]:
        raise ValueError(f"unknown setting {unknown[0]!r}: use {', '.join(_KEYS)}, familiar or polite")
    given = {register: _wordings(table, register) for register in REGISTERS if register in table}
    # A register that the file leaves out takes the file's neutral wording, or else its first.
    usual = given.get("neutral") or next(iter(given.values()), ())
    wordings = {register: given.get(register, usual) for register in REGISTERS}
    answers = _texts(table, "answers") if "answers" in table else ()
    old = base.intents.get(name)
    act = table.get("act", old.act if old else None)
    polarity = table.get("polarity", old.polarity if old else "neither")
    hidden = table.get("hidden", False)
    if polarity not in get_args(Polarity):
        raise ValueError(f'polarity is {polarity!r}: use "yes", "no" or "neither"')
    if not isinstance(hidden, bool):
        raise ValueError(f"hidden is {hidden!r}: use true or false")
    if old:
        if act != old.act:
            raise ValueError(f"its act is {old.act!r} and cannot change: give your reply a name of its own")
        changed = replace(old, polarity=polarity, answers=answers, hidden=hidden)
        return replace(changed, wordings=wordings, customised=True) if given else changed
    if base and act not in (*base.acts, "other"):
        raise ValueError(f"a new reply needs an act, and has {act!r}: use {', '.join(base.acts)} or other")
    if not given:
        raise ValueError('a new reply needs a wording: add neutral = "..."')
    if base and not answers:
        raise ValueError('a new reply needs examples of what it answers: add answers = ["..."]')
    return Intent(name, str(act), polarity, wordings, answers, hidden, customised=bool(base))


def _wordings(table: dict[str, Any], register: Register) -> tuple[str, ...]:
    texts = _texts(table, register)
    if unknown := [slot for text in texts for slot in SLOT.findall(text) if slot not in SLOTS]:
        raise ValueError(f"unknown slot {{{unknown[0]}}} in {register}: use {', '.join(SLOTS)}")
    return texts


def _texts(table: dict[str, Any], key: str) -> tuple[str, ...]:
    texts = table[key] if isinstance(table[key], list) else [table[key]]
    if not texts or not all(isinstance(text, str) and text.strip() for text in texts):
        raise ValueError(f"{key} is {table[key]!r}: give a text in quotes, or a list of them")
    return tuple(text.strip() for text in texts)
