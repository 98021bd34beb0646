"""The business card under a sender's name: title, firm, numbers and addresses."""

import re
from functools import lru_cache

from awkwardly.mail.message import Address
from awkwardly.mail.signoff import is_closing, is_name
from awkwardly.mail.words import words

SIGNATURE_LINES = 14
CONTACT = re.compile(r"\d{3}\)?[ ./-]{0,2}\d{3,4}[ .-]?\d{2}|\+\d[\d ().-]{7}|\w@[\w-]+\.\w|www\.|https?://")
QUESTION = re.compile(r"\?(?!\w)")
LINK = re.compile(r"<?https?://\S*+")

_PROSE, _CARD_WORDS = words("prose"), words("card_announcers")
_WORD = re.compile(r"[^\W\d_]{2,}")
_CONNECTIVES = words("connectives")


def contact_block(lines: list[str], filled: list[int], sender: Address) -> int:
    """The line on which the sender's card begins, or 0 if there is none. `filled` numbers the non-blank lines."""
    top = len(filled)
    while top > max(1, len(filled) - SIGNATURE_LINES) and is_card_line(lines[filled[top - 1]]):
        top -= 1
    for place in range(top, len(filled) - 1):
        line, above = lines[filled[place]], lines[filled[place - 1]]
        name = name_in(line)
        if not is_name(name) or is_closing(line):
            continue
        if is_closing(above):
            return filled[place + 1]
        given = _WORD.findall(name.lower())
        shared = len(_name_words(sender).intersection(given))
        if shared and not announces_card(above):
            if shared > 1:
                return filled[place]
            if is_contact_card([lines[at] for at in filled[place + 1 :]]):
                return filled[place + (len(given) == 1)]
    return 0


def is_contact_card(lines: list[str]) -> bool:
    return all(map(is_card_line, lines)) and any(CONTACT.search(line[:500]) for line in lines)


def is_card_line(line: str) -> bool:
    """Whether a line could stand on a business card: no sentence, and no question."""
    line = LINK.sub("", line) if "://" in line else line
    if len(line) > 120 or ("?" in line and QUESTION.search(line)):
        return False
    parts = line.split()
    if not _PROSE.isdisjoint(map(str.lower, parts)):
        return False
    plain = len(set(filter(str.islower, filter(str.isalpha, parts))) - _CONNECTIVES)
    return plain < 2 or (plain < 5 and CONTACT.search(line) is not None)


def announces_card(line: str) -> bool:
    """Whether a line introduces contact details, as "Here is my address" does. They are then no signature."""
    line = line[-100:].rstrip().lower()
    return line.endswith(":") or not _CARD_WORDS.isdisjoint(_WORD.findall(line)[-4:])


def name_in(line: str) -> str:
    return line[:100].partition(",")[0].partition("|")[0].partition(" - ")[0]


@lru_cache(maxsize=1024)
def _name_words(sender: Address) -> frozenset[str]:
    return frozenset(_WORD.findall(f"{sender.name} {sender.email.partition('@')[0]}".lower()))
