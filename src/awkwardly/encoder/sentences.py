"""A message's own words as sentences, which are what the encoder judges and what the lists show."""

import re

LONGEST = 380  # characters; a longer stretch with no full stop is cut between words

_ABBREVIATIONS = (
    "Mr", "Ms", "Dr", "Mrs", "Prof", "St", "Sr", "Sra", "Jr", "Hr", "Fr", "Mme", "Dott", "Sig", "No", "Nr", "vs",
    "ca", "bzw", "ggf", "approx", "e.g", "i.e", "z.B", "Jan", "Feb", "Aug", "Sep", "Sept", "Oct", "Nov", "Dec",
    "Mon", "Tue", "Tues", "Wed", "Thu", "Thurs", "Fri", "P.S", "PS",
)  # fmt: skip
_NOT_AFTER_ABBREVIATION = "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS)
_END = re.compile(
    rf"""
    (?<=[.?!…])(?:
        (?<=[?!])["')\]]?+\s++
      | (?<!\b[A-Z]\.)(?<!^\d\.)(?<!^\d\d\.)(?<!\s\d\.)(?<!\s\d\d\.){_NOT_AFTER_ABBREVIATION}
        (?!(?<=[ap]\.m\.)\s++[a-z(])["')\]]?+\s++
      | (?<=\d\.)(?<!^\d\.)(?<!^\d\d\.)\s++(?=[A-Z])(?!Jan|Feb|M[äa]r|Apr|Mai|Ju[nl]|Aug|Sep|Okt|Nov|Dez)
    )
    | (?<=[。？！])(?![。？！」』）])
    """,
    re.VERBOSE,
)
LIST_ITEM = re.compile(r"[-*•・]\s|\(?\d{1,2}[.)]\s|\(?[a-z]\)\s")
_SHORT_LINE = 45  # characters; no mail program wraps a paragraph this early
_WORD = re.compile(r"[^\W_]")


def sentences(text: str) -> list[str]:
    """In order, each on one line with single spaces. Lines of mere punctuation are left out."""
    found = []
    for paragraph in _paragraphs(text):
        start = 0
        for end in (*(match.end() for match in _END.finditer(paragraph)), len(paragraph)):
            found += _in_parts(paragraph[start:end].strip())
            start = end
    return list(filter(_WORD.search, found))


def _paragraphs(text: str) -> list[str]:
    """Joins the lines that were only wrapped."""
    paragraphs: list[list[str]] = []
    above = ""
    for line in (" ".join(line.split()) for line in text.split("\n")):
        if line and above and not _starts_anew(line, above):
            paragraphs[-1].append(line)
        elif line:
            paragraphs.append([line])
        above = line
    return [" ".join(lines) for lines in paragraphs]


def _starts_anew(line: str, above: str) -> bool:
    if LIST_ITEM.match(line) or above.endswith(":"):
        return True
    return not line[0].islower() and (len(above) < _SHORT_LINE or len(above) > 2.5 * _SHORT_LINE)


def _in_parts(sentence: str) -> list[str]:
    parts, start = [], 0
    while len(sentence) - start > LONGEST:
        earliest, latest = start + LONGEST // 2, start + LONGEST
        pause = max(sentence.rfind(mark, earliest, latest) for mark in (", ", "; ", "，", "、"))
        end = (pause + 1) or (sentence.rfind(" ", earliest, latest) + 1) or latest
        parts.append(sentence[start:end].strip())
        start = end
    return [*parts, sentence[start:].strip()]
