"""Plain parts that only stand in for the HTML, such as "Please view this message in a browser"."""

import re

from awkwardly.mail.words import words

LONGEST_PLACEHOLDER = 1000  # characters, with a link or two
_SHORTEST_SENTENCE = 10  # letters

_POINTERS = words("placeholder_words")
_LINK = re.compile(r"https?://\S++")
_WORD = re.compile(r"[^\W\d_]++")


def is_placeholder(plain: str, html: str) -> bool:
    """Whether a short plain part speaks of how to view the message, or says other things than its HTML does.

    A wrong True does no harm: the HTML is then read instead, and has the same words. So the words are only looked
    up in the HTML's source, which is not parsed.
    """
    said = _WORD.findall(_LINK.sub("", plain) if "://" in plain else plain)[:40]
    if not _POINTERS.isdisjoint(map(str.lower, said)):
        return True
    missing = sum(word not in html for word in said)
    is_sentence = sum(map(len, said)) >= _SHORTEST_SENTENCE
    return not said or (is_sentence and 2 * missing >= len(said) and len(html) > len(plain))
