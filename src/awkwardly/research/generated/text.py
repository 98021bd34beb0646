"""A turn of dialogue as the tokens that a seq2seq model reads and writes, and those as text again."""

import html
import re
from collections.abc import Iterable, Sequence
from functools import cache

from awkwardly.replies.phrasings import load_phrasings
from awkwardly.research.tokens import detokenize, tokenize

START, END = "<start>", "<end>"
START_ID, END_ID = 3, 4  # after the vocabulary's own NIL, UNK and NUM
MOST_READ, MOST_WRITTEN = 24, 16  # tokens of a message, and of a reply

STOPS = frozenset(".!?")
_KEPT_MARKS = STOPS | frozenset(",$%&")
_LOOKED_AT = 600  # characters
_SPACED_APOSTROPHE = re.compile(r" ?[’'] (?=(?:s|m|d|t|re|ve|ll)\b)")


def message_tokens(text: str) -> list[str]:
    """The end of a message, which is what a reply takes up."""
    return [token for sentence in _sentences(text[-_LOOKED_AT:]) for token in sentence][-MOST_READ:]


def reply_tokens(text: str) -> list[str]:
    """As many whole sentences as fit, so that a model never learns to break off."""
    tokens: list[str] = []
    for sentence in _sentences(text[:_LOOKED_AT]):
        if len(tokens) + len(sentence) > MOST_WRITTEN:
            break
        tokens += sentence
    return tokens


def as_text(tokens: Sequence[str]) -> str:
    starts = [True, *(token in STOPS for token in tokens)]
    return detokenize(
        token[0].upper() + token[1:] if start or token == "i" else token
        for token, start in zip(tokens, starts, strict=False)
    )


def _sentences(text: str) -> Iterable[list[str]]:
    """Words and plain punctuation, each sentence with one stop."""
    apostrophes = _apostrophes()
    for line in _SPACED_APOSTROPHE.sub("'", html.unescape(text)).splitlines():
        sentence: list[str] = []
        for token in (*tokenize(line), "."):
            if token[0] in STOPS:
                while sentence and sentence[-1] == ",":
                    sentence.pop()
                if sentence:
                    yield [*sentence, token[0]]
                sentence = []
            elif token[-1].isalnum() or (sentence and token in _KEPT_MARKS):
                sentence += apostrophes.get(token.lower(), (token,))
            elif token.startswith("--") and sentence and sentence[-1] != ",":
                sentence.append(",")


@cache
def _apostrophes() -> dict[str, list[str]]:
    """Chat's "im" and "dont", as the tokens of "i'm" and "don't"."""
    forms = load_phrasings().spelling
    return {
        bare: tokenize(form) for form in forms if form != (bare := form.replace("'", "")) and bare in forms
    }
