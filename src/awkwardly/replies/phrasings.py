"""The known ways to put each intent, and whether a new wording is only another of them."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from awkwardly.encoder.language import ENGLISH, LANGUAGES
from awkwardly.replies.reply_set import Intent, ReplySet

Words = tuple[str, ...]

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_FILE = LANGUAGES / ENGLISH / "phrasings.toml"


@dataclass(frozen=True, slots=True)
class Frame:
    """Words that a reply of some act may start or end with, at no change to what it does."""

    openers: frozenset[str] = frozenset()
    closers: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Phrasings:
    by_intent: Mapping[str, tuple[str, ...]]
    spelling: Mapping[str, Words]
    padding: frozenset[str]
    facts: frozenset[str]
    passing: frozenset[str]
    bare_greetings: frozenset[str]
    function_words: frozenset[str]
    decisive: frozenset[str]
    question_words: frozenset[str]
    ways_of_asking: frozenset[str]
    synonyms: Mapping[str, str]
    frames: Mapping[str, Frame]  # by act
    stands_in: Mapping[str, Words]
    says_more: tuple[str, ...]


@cache
def load_phrasings() -> Phrasings:
    tables = tomllib.loads(_FILE.read_text("utf-8"))
    frames: dict[str, Frame] = {}
    for table in tables["frames"]:
        for act in table["acts"].split():
            old = frames.get(act, Frame())
            frames[act] = Frame(
                old.openers.union(table["openers"].split()), old.closers.union(table["closers"].split())
            )
    return Phrasings(
        by_intent={intent: tuple(texts.split("|")) for intent, texts in tables["phrasings"].items()},
        spelling={
            form: tuple(full.split()) for full, forms in tables["spelling"].items() for form in forms.split()
        },
        synonyms={word: one for one, words in tables["synonyms"].items() for word in words.split()},
        frames=frames,
        says_more=tuple(tables["says_more"]),
        stands_in={intent: tuple(others.split()) for intent, others in tables["stands_in"].items()},
        **{name: frozenset(words.split()) for name, words in tables.items() if isinstance(words, str)},
    )


def written_words(text: str) -> list[str]:
    return _WORD.findall(text.replace("’", "'"))


def plain_words(text: str) -> Words:
    """The words that carry a text's meaning: lower case, spelled out in full, without padding."""
    known = load_phrasings()
    words = (full for word in written_words(text.lower()) for full in known.spelling.get(word, (word,)))
    return tuple(word for word in words if word not in known.padding)


def seeds_of(intent: Intent) -> tuple[Words, ...]:
    return _seeds(intent.name, intent.texts)


@cache
def _seeds(name: str, texts: tuple[str, ...]) -> tuple[Words, ...]:
    every = (*texts, *load_phrasings().by_intent.get(name, ()))
    return tuple(words for words in dict.fromkeys(map(plain_words, every)) if words)


def labelled_seeds(reply_set: ReplySet) -> list[tuple[Words, str]]:
    """EXPANDER's seeds. One that several intents list goes to the first, which is the broadest."""
    labels: dict[Words, str] = {}
    for intent in reply_set:
        for words in seeds_of(intent):
            labels.setdefault(words, intent.name)
    return list(labels.items())


def known_wordings(language: str, reply_set: ReplySet) -> dict[Words, str]:
    """For a language other than English: the words of each known wording, and the broadest intent that has it."""
    path = LANGUAGES / language / _FILE.name
    listed = tomllib.loads(path.read_text("utf-8"))["phrasings"] if path.exists() else {}
    known = [(name, text) for name, texts in listed.items() for text in texts.split("|")]
    known += [(intent.name, text) for intent in reply_set.in_language(language) for text in intent.texts]
    return {tuple(written_words(text.lower())): name for name, text in reversed(known)}


def says_more(text: str) -> bool:
    """Whether a wording claims or binds more than its intent, which is all that the checks on a first reply see."""
    words = f" {' '.join(plain_words(text))} "
    return any(f" {each} " in words for each in load_phrasings().says_more)


def rewords(text: str, intent: Intent) -> bool:
    """Whether `text` says what the intent's seeds say, and no more.

    Shared features make "No problem" a neighbour of "No", and "Thanks for the forecast" one of "Thanks".
    So here each word must follow the two before it, from the start to the end, as it does in some seed.
    """
    if "?" in text and not any("?" in known for known in intent.texts):
        return False
    steps = _known_steps(intent.name, intent.texts)
    frame = load_phrasings().frames.get(intent.act, Frame())
    words = plain_words(text)
    for start in range(len(words)):
        rest = words[start:]
        cores = (rest, rest[:-1]) if rest[-1] in frame.closers else (rest,)
        if any(core and steps.issuperset(_steps(core)) for core in cores):
            return True
        if words[start] not in frame.openers:
            break
    return False


@cache
def _known_steps(name: str, texts: tuple[str, ...]) -> frozenset[tuple[Words, Words]]:
    return frozenset(step for seed in _seeds(name, texts) for step in _steps(seed))


def _steps(words: Words) -> Iterable[tuple[Words, Words]]:
    return pairwise(pairwise(("^", *words, "$")))
