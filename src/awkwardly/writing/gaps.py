"""A number, date, address or link that the model was not given becomes a marked gap, such as [date?]."""

import re
import tomllib
import unicodedata
from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from awkwardly.encoder.due import days_named, months_named
from awkwardly.records import GapKind

_FACTS = tomllib.loads(Path(__file__).with_name("facts.toml").read_text("utf-8"))
_NUMBER_WORDS: dict[str, str] = _FACTS["numbers"]

_EMAIL = re.compile(r"(?:mailto:)?[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_LINK = re.compile(
    r"(?:\b[A-Za-z]{2,10}://[^\s<>\"\])]+"
    r"|(?<![A-Za-zÀ-ӿ0-9.-])(?:[A-Za-zÀ-ӿ0-9-]{1,63}\.){1,5}"
    r"(?:[a-z]{2,12}|(?i:com|org|net)|[^\W\d]{2,12}(?=/))(?![A-Za-zÀ-ӿ0-9])(?:[/?:][^\s<>\"\])]+)?)"
    r"(?<![.,;:!?'*])"
)
_STREET = re.compile(
    "|".join(_FACTS["streets"])
    .replace("{name}", r"[A-ZÀ-ÝА-Я][\w'-]*(?: [A-ZÀ-ÝА-Я][\w'-]*){0,3}")
    .replace("{number}", r"\b\d{1,5}[a-z]?\b")
)
_VAGUE_DAY = re.compile(_FACTS["vague_days"], re.I)
_PHONE = re.compile(r"(?<!\d)(?=(?:[ ().+-]{0,2}\d){7})\+?\(?\d+(?:\)? ?[ .-]?\(?\d{2,})+(?![\d,:]\d)")
_CODE = re.compile(r"(?<![A-Za-z])[A-Z]{1,6}-?\d[A-Z\d]*(?:-[A-Z\d]+)*")  # such as INV-2041 or B12
_TIME = re.compile(
    r"(?<![\d.,:])(\d\d?)(?:(?:[:.](\d\d))? ?([ap])(?:m\b|\.m\b)|[:h](\d\d)(?![\d:]))", re.I | re.ASCII
)
_NUMBER = re.compile(rf"(\d+(?:[.,'/:]\d+)*)(?:st|nd|rd|th)?|\b({'|'.join(_NUMBER_WORDS)})\b", re.I)
_LIST_NUMBER = re.compile(r"^\s*\d[.)] ")


class _Fact(NamedTuple):
    start: int
    end: int
    kind: GapKind
    value: Hashable  # equal for two ways of writing the same thing
    implies: tuple[Hashable, ...] = ()  # Who was told "Friday 8 March" may write "8 March" or "Friday".


class Known:
    """The facts of the instruction and the given mail, read in each of some languages."""

    def __init__(self, texts: Iterable[str], languages: Iterable[str]) -> None:
        self._languages = list(dict.fromkeys(languages))
        facts = (fact for text in texts for fact in _facts(text, self._languages))
        self._values = {value for fact in facts for value in (fact.value, *fact.implies)}

    def with_gaps(self, text: str) -> tuple[str, list[GapKind]]:
        """Of facts that overlap, such as a link and a number in it, the longest decides."""
        numbering = _LIST_NUMBER.match(text)
        taken = set(range(numbering.end() if numbering else 0))
        invented = []
        for fact in sorted(_facts(text, self._languages), key=lambda each: each.start - each.end):
            span = range(fact.start, fact.end)
            if free := [at for at in span if at not in taken]:
                taken.update(span)
                if fact.value not in self._values:
                    invented.append(fact._replace(start=free[0], end=free[-1] + 1))
        for fact in sorted(invented, key=lambda each: -each.start):
            text = f"{text[: fact.start]}[{fact.kind}?]{text[fact.end :]}"
        return text, [fact.kind for fact in sorted(invented, key=lambda each: each.start)]


def _facts(text: str, languages: list[str]) -> Iterator[_Fact]:
    for found in _EMAIL.finditer(text):
        yield _Fact(*found.span(), "address", found[0].lower().removeprefix("mailto:"))
    for found in _LINK.finditer(text):
        host, _, path = re.sub(r"^(?:\w+://)?(?:www\.)?", "", found[0]).partition("/")
        yield _Fact(*found.span(), "link", (host.lower(), path.rstrip("/")), ((host.lower(), ""),))
    for found in _STREET.finditer(text):
        words = tuple(re.findall(r"\w+", found[0].lower()))
        yield _Fact(*found.span(), "address", words, (words[-2:],))
    yield from _days(text, languages)
    yield from _numbers(text)


def _days(text: str, languages: list[str]) -> Iterator[_Fact]:
    for language in languages:
        for span, meaning, numbers in days_named(text, language):
            if "month_number" in numbers:
                numbers["month"] = numbers.pop("month_number")
            parts = sorted(numbers.items())
            fewer = [("day", *some) for size in (1, 2, 3) for some in combinations(parts, size)]
            is_plain = meaning in ("date", "weekday", "numbers_either_way")
            yield _Fact(*span, "date", ("day" if is_plain else meaning, *parts), tuple(fewer))
        for span, month in months_named(text, language):
            yield _Fact(*span, "date", ("day", ("month", month)))
    for found in _VAGUE_DAY.finditer(text):
        yield _Fact(*found.span(), "date", found[0].lower())


def _numbers(text: str) -> Iterator[_Fact]:
    for found in _TIME.finditer(text):
        hour, minutes = int(found[1]) % 12, int(found[2] or found[4] or 0)
        # "At 3" is enough to write "3 pm" or "15:00".
        value = f"{hour or 12}:{minutes:02}" if minutes else str(hour or 12)
        yield _Fact(*found.span(), "number", value)
    for found in _PHONE.finditer(text):
        yield _Fact(*found.span(), "number", _digits(found[0]))
    for found in _CODE.finditer(text):
        yield _Fact(*found.span(), "number", found[0].replace("-", ""))
    for found in _NUMBER.finditer(text):
        value = _amount(found[1]) if found[1] else _NUMBER_WORDS.get(found[2].lower(), found[2])
        yield _Fact(*found.span(), "number", value, tuple(re.split("[/:]", value)))


def _digits(written: str) -> str:
    return "".join(str(unicodedata.digit(each)) for each in written if each.isdecimal())


def _amount(written: str) -> str:
    """The same for 1,200.00 and 1.200 and 1200, but not for 12.00."""
    plain = re.sub(r"\d", lambda digit: _digits(digit[0]), written)
    plain = re.sub(r"(?<!^0)[.,'](?=\d{3}(?!\d))", "", plain)
    return re.sub(r"\.00?$", "", plain.replace(",", "."))
