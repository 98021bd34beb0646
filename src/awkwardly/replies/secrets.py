"""Whether an answer holds a password, a code, an identifier, a private link or a confidence."""

import re
import unicodedata
from pathlib import Path

from awkwardly.encoder.wordlists import word_lists
from awkwardly.replies import facts
from awkwardly.replies.links import LINK, is_public
from awkwardly.replies.word_search import any_of, has

_WORDS = Path(__file__).with_suffix(".toml")
_BARE_WORDS, _BARE_CHARACTERS = 2, 30  # An answer this short to "What is the code?" is the code.

_FIGURES = r"\d(?:[ ./-]?\d){3}"  # four digits, perhaps in groups
_SHORT_CODE = r"\d(?:[ ,./-]{0,2}\d){2}|\d[#*]|[#*]\d|[A-Z]{5}"
_TOKEN = r"[A-Za-z\d][A-Za-z\d!#$%&*@^+=_~-]{3,}[A-Za-z\d]"
_PLAIN_TOKEN = (
    r"[A-Za-z]+(?:[-_][A-Za-z]+)*|[\d-]+|\d{1,3}(?:-[A-Za-z]+)+|\d{1,3}(?:st|nd|rd|th)?-\d{1,3}[a-z]{0,4}"
)
_RANDOM_LETTERS = (
    r"(?:[A-Z]+[a-z]{1,2}){4}|(?i:[b-df-hj-np-tv-xz]{8})|^[A-Z]{3,}(?:-[A-Z]{3,}){2}|_[A-Za-z]{14}"
)
_PAIR = r"(?i:\b(?:user|pass|pwd?|u|p) ?[:=] ?\S|\b(?:admin|guest|demo|root|test|user) ?/ ?\w)"
_HANDED_OVER = r"(?i:\b(?:pin|code|token|key)(?: is|:) \S{0,40}\d{4}|://[^\s/:@]{1,64}:[^\s/@]{1,64}@)"


def holds_secret(question: str, answer: str, earlier: str = "") -> bool:
    """Whatever looks like a code or leads to an unknown page is secret, unless it is plainly an everyday fact.

    `earlier` is the rest of the thread, which can show that a bare word is a password.
    """
    lists, answer = word_lists(_WORDS), unicodedata.normalize("NFKC", answer)
    said = _without_idioms(f"{earlier}\n{question}\n{answer}")
    if has(lists["secrets"], said) or has(lists["access"], said):
        return True
    if has(lists["confidences"], answer) or has(lists["dictation"], answer):
        return True
    if not all(map(is_public, re.findall(LINK, answer))):
        return True
    prose = re.sub(f"{facts.MAIL_ADDRESS}|{LINK}", " ~ ", answer)
    rest = _without_everyday_facts(question, prose)
    if has(lists["locks"], said):
        is_bare = rest == answer and len(rest.split()) <= _BARE_WORDS and len(rest) <= _BARE_CHARACTERS
        if is_bare or re.search(_SHORT_CODE, rest) or has(lists["hiding_places"], rest):
            return True
    return _looks_like_code(_without_quantities(rest))


def gives_secret_to_list(question: str, answer: str, earlier: str = "") -> bool:
    """A list has seen its own hashes, links and advice on passwords. But anybody can write to it and ask for one."""
    lists = word_lists(_WORDS)
    if re.search(_HANDED_OVER, answer) or _names_with_value(answer.lower()):
        return True
    asks_for_one = has(lists["secrets"], _without_idioms(f"{earlier}\n{question}"))
    return asks_for_one and not has(lists["troubles"], question)


def _without_idioms(text: str) -> str:
    text = text.lower().replace("’", "'")
    return re.sub(any_of(word_lists(_WORDS)["idioms"], text), " ", text)


def _without_everyday_facts(question: str, text: str) -> str:
    """Each fact clears only its own characters, so a code beside it still shows."""
    if not re.search(r"\d", text):
        return text
    lists = word_lists(_WORDS)
    shapes = [f"(?:{facts.STREET})(?:{facts.POSTCODE_AND_TOWN})?", facts.POSTCODE, facts.AMOUNT]
    shapes += [facts.INTERNATIONAL_PHONE, facts.DATE]
    for name, shape in (("telephone", facts.PHONE), ("postcodes", r"\b\d{2,6}(?:-\d{3,4})?\b(?![ -]?\d)")):
        text = re.sub(rf"(?i:{any_of(lists[name], text)})[^\d.!?]{{0,25}}?(?:{shape})", " ~ ", text)
        if has(lists[name], question) and not has(lists["payments"], question):
            text = re.sub(shape, " ~ ", text, count=1)
    for shape in (*shapes, facts.TIME, facts.VERSION):
        text = re.sub(shape, " ~ ", text)
    return text


def _looks_like_code(text: str) -> bool:
    if re.search(f"{_FIGURES}|{_PAIR}", text) or _spells_digits(text.lower()):
        return True
    tokens = (each[:80] for each in re.findall(_TOKEN, text))
    return any(not re.fullmatch(_PLAIN_TOKEN, each) or re.search(_RANDOM_LETTERS, each) for each in tokens)


def _without_quantities(text: str) -> str:
    """Standards, years, round numbers, sizes and numbers with a unit. Near a word for a lock, these too are codes."""
    lists = word_lists(_WORDS)
    number = r"\d{1,5}(?:,\d{3}){0,2}"
    shapes = (
        rf"\b(?:ISO|RFC|DIN) ?\d{{3,5}}\b|(?i:{any_of(lists['before_years'], text)},? {facts.YEAR}\b(?![ -]?\d))",
        rf"(?i)(?<![\w-])(?<!\d )(?:{number}(?: ?[-–x×] ?{number}){{0,2}} ?(?:{'|'.join(sorted(lists['units']))})"
        rf"|\d{{2,4}} ?[x×] ?\d{{2,4}}|\d{{1,3}}(?:,\d{{3}}){{1,3}}|[1-9]\d{{1,2}}00)(?!\w|[ -]\d)",
    )
    for shape in shapes if re.search(r"\d", text) else ():
        text = re.sub(shape, " ~ ", text)
    return text


def _spells_digits(text: str) -> bool:
    digit = any_of(word_lists(_WORDS)["digits"], text)
    in_a_row = rf"(?:{digit}[ ,-]{{1,2}}){{3}}{digit}|[〇零一二三四五六七八九]{{4}}|\b\d(?:, ?\d){{3}}"
    return re.search(in_a_row, text) is not None


def _names_with_value(text: str) -> bool:
    """As in "The password is tulips." but not in "The password is stored in the keyring."."""
    named = any_of(word_lists(_WORDS)["secrets"], text)
    with_value = rf"(?m){named}(?: is| ist| est| es| è| é| to| ?[:=：]|是|は) ?\S{{1,80}}(?:$|[.,;!]\s| and )"
    return re.search(with_value, text) is not None
