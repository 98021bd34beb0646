"""The language of a writer's own words. Everyday words settle most texts, and a slow identifier the rest."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from threading import Lock

from awkwardly.encoder.wordlists import WORD, word_lists
from awkwardly.mail.message import Message
from awkwardly.mail.signoff import is_closing, is_name
from awkwardly.starter import FOLDER

LANGUAGES = FOLDER / "languages"
ENGLISH = "en"

_SAMPLE = 1000  # characters
_ENOUGH = 8  # words, after which the paragraphs that follow are not read, since they may be a footer
_FEW = 6  # words, up to which a hint counts
_LAST_LATIN = "\u024f"
_VIETNAMESE = range(0x1E00, 0x1F00)
_KANA, _HAN = "[ぁ-ゖァ-ヺ]", "[一-鿿]"
_CHARACTERS_A_WORD = 2.5  # of Chinese or Japanese, that say as much as an English word
_NOT_PROSE = re.compile(r"[!-~]*[@/\\_=\d][!-~]*")
# Half of an attribution in any language: the line with the time and its zone, or "Name <address> wrote:".
_ATTRIBUTION = re.compile(r"\d:\d\d [+-]\d{4}|\.[a-z]{2,20}>(?: \S{1,20}){0,2} ?:$")
_DRAWN_OUT = re.compile(r"([a-z])\1\1+")  # "sooo"
_PARTICLES = frozenset(("de", "del", "della", "der", "di", "du", "el", "la", "le", "von"))  # of surnames
# On a few words the identifier guesses wildly, so these log-odds are added to its own.
_FOR_ENGLISH, _FOR_A_FOLDER, _FOR_THE_HINT, _FOR_A_WORD = 12, 6, 12, 4
_lock = Lock()


def language_of(text: str, hint: str = "") -> str:
    """An ISO 639-1 code. `hint` is the language of the thread or the correspondent, and settles a few words.

    Text with nothing to go by, such as a name or a number, is in the hint's language, or else in English.
    """
    return _language_of(_opening_words(text), hint)


@lru_cache(maxsize=16)  # the verdict, the replies and their manner each ask it of one message
def _language_of(words: tuple[str, ...], hint: str = "") -> str:
    hint = hint if len(words) <= _FEW else ""
    votes, foreign, unknown = _votes(words)
    english = votes.pop(ENGLISH, 0)
    if hint not in ("", ENGLISH) and votes[hint] >= max(english, *votes.values(), 0) and not unknown:
        return hint
    if foreign <= english and english >= 1.5 * (2 * foreign + unknown) and (english or not hint):
        return ENGLISH
    sample = " ".join(words)
    is_jargon = unknown + max(votes.values(), default=0) <= english  # or code
    if not foreign and (unknown < 3 or is_jargon) and sample.isascii():
        return hint if hint and votes[hint] >= english else ENGLISH
    han, kana = len(re.findall(_HAN, sample)), len(re.findall(_KANA, sample))
    if han + kana > _CHARACTERS_A_WORD * english:
        return "ja" if 20 * kana > han or (hint == "ja" and han < 10) else "zh"
    if (han or kana) and english >= max(votes.values(), default=0):
        return ENGLISH  # It only has a name or a quotation in those scripts.
    most, second, *_ = sorted([*votes.values(), 0, 0], reverse=True)
    if foreign > english and most >= max(1.5 * second, second + 1, 0.2 * len(words)):
        return max(votes, key=votes.__getitem__)
    return _identified(sample, votes, hint, maybe_english=foreign <= english)


def language_of_message(message: Message, earlier: Callable[[], str] = lambda: "") -> str:
    """A few words are settled by the message that they quote, or by the language of the writer's `earlier` mail."""
    if len(words := _opening_words(message.text or message.subject)) > _FEW:
        return _language_of(words)
    votes, foreign, _ = _votes(words)
    if not foreign and votes.pop(ENGLISH, 0) > max(votes.values(), default=0):
        return _language_of(words)
    quote = message.quote
    return _language_of(
        words, language_of(quote.text) if quote and quote.text and not quote.forwarded else earlier()
    )


def may_be_foreign(text: str) -> bool:
    """A quick test that loads no model, for sifting many texts of which most are English."""
    everyday, english, foreign = _everyday_words(), 0, 0
    for word in WORD.findall(text[:200].lower().replace("’", "'")):
        codes = everyday.get(word, ())
        english += ENGLISH in codes
        foreign += ENGLISH not in codes and (bool(codes) or not word.isascii())
    return 2 * foreign > english


@lru_cache(maxsize=2)
def _opening_words(text: str) -> tuple[str, ...]:
    """The words of the first paragraphs. A sign-off ends them: what follows it is often in another language."""
    words: list[str] = []
    said = False  # anything more than a greeting
    for line in map(str.strip, text[:_SAMPLE].replace("’", "'").split("\n")):
        enough = len(words) >= _ENOUGH
        if (not line and enough) or (said and (line == "--" or is_closing(line) or _is_signed(line))):
            break
        if _ATTRIBUTION.search(line):
            continue
        prose = (part for part in line.split() if part.isalpha() or not _NOT_PROSE.fullmatch(part[:40]))
        found = WORD.findall(" ".join(prose))
        said = said or (bool(found) and (bool(words) or not line.endswith((",", ":"))))
        words += found
    return tuple(words)


def _is_signed(line: str) -> bool:
    return line[:1].isupper() and line[-1].isalpha() and is_name(line)


def _votes(words: Sequence[str]) -> tuple[dict[str, float], float, float]:
    """The weight of each language's words, of all that cannot be English, and of those in no list."""
    votes: dict[str, float] = defaultdict(float)
    foreign = unknown = 0.0
    everyday = _everyday_words()
    for place, word in enumerate(words):
        lower = _DRAWN_OUT.sub(r"\1", word.lower())
        # Capitals within a sentence mark names and acronyms, which belong to no language.
        weight = 0.3 if place and lower != word else 1.0
        if lower in _PARTICLES and not all(map(str.islower, words[place + 1 : place + 3])):
            continue  # "de la Cruz"
        if codes := everyday.get(lower):
            for code in codes:
                votes[code] += weight * (0.5 if len(lower) < 3 and ENGLISH in codes else 1)
            foreign += weight * (ENGLISH not in codes)
        elif lower[0] > _LAST_LATIN and ord(lower[0]) not in _VIETNAMESE:
            foreign += max(len(word) / 3, 1)  # some scripts have no spaces
        elif _is_english_word(lower):
            votes[ENGLISH] += weight * (0.5 if len(lower) < 3 else 1)
        else:
            unknown += weight
    return votes, foreign, unknown


def _is_english_word(word: str) -> bool:
    from awkwardly.encoder.reading import starter_encoder  # which imports this module

    return starter_encoder().knows(word.partition("'")[0].removesuffix("n" * ("n't" in word)))


@cache
def _everyday_words() -> dict[str, list[str]]:
    """Each word with the languages that use it."""
    lists = {path.parent.name: path.read_text("utf-8").split() for path in LANGUAGES.glob("*/words.txt")}
    codes: dict[str, list[str]] = {}
    for code, words in sorted({**word_lists(LANGUAGES / "others.toml"), **lists}.items()):
        for word in words:
            codes.setdefault(word, []).append(code)
    return codes


def _identified(text: str, votes: dict[str, float], hint: str, maybe_english: bool) -> str:
    with _lock:
        import py3langid

        odds = dict(py3langid.rank(text))
    for code in odds:
        odds[code] += _FOR_A_WORD * votes.get(code, 0) + _FOR_THE_HINT * (code == hint)
        odds[code] += _FOR_A_FOLDER * (code in _with_folders())
    odds[ENGLISH] += _FOR_ENGLISH if maybe_english else float("-inf")
    return str(max(odds, key=odds.__getitem__))


@cache
def _with_folders() -> frozenset[str]:
    return frozenset(path.name for path in LANGUAGES.iterdir() if path.is_dir())
