"""The short answer to a yes-or-no question: "Did you...?" gives "I did" and "I didn't"."""

import re

from awkwardly.encoder.language import ENGLISH, LANGUAGES
from awkwardly.encoder.wordlists import word_lists

DETAILS = LANGUAGES / ENGLISH / "details.toml"
_NEGATIVES = {
    "am": "am not", "is": "isn't", "are": "aren't", "was": "wasn't", "were": "weren't",
    "do": "don't", "does": "doesn't", "did": "didn't", "have": "haven't", "has": "hasn't", "had": "hadn't",
    "can": "can't", "could": "couldn't", "will": "won't", "would": "wouldn't", "should": "shouldn't",
}  # fmt: skip
_AUXILIARIES = {form: plain for plain, negative in _NEGATIVES.items() for form in (plain, negative)}
_ANSWERERS = {
    "you": "I", "u": "I", "i": "you", "we": "we", "he": "he", "she": "she", "it": "it", "they": "they",
    "there": "there", "that": "it", "this": "it", "these": "they", "those": "they", "everything": "it",
}  # fmt: skip
_AGREEING = {("I", "are"): "am", ("I", "were"): "was", ("you", "am"): "are", ("you", "was"): "were"}
_DETERMINERS = ("the", "your", "my", "our", "their", "his", "her", "this", "that")
_CLAUSE_END = re.compile(r"[,:;–—]| - ")
_TOKEN = re.compile(r"[\w']+")
# "Do you mind" turns yes into no, and "Do you know where" and "Can you confirm" ask about another clause.
_NO_ECHO = re.compile(
    r"\b(?:mind|or|I ask|confirm|I right)\b|\b(?:know|remember|recall|idea|me) (?:wh|how|if)", re.I
)
_DOER = re.compile(r"\w{3,}(?:er|or|ist|ant|ian|ee)")


def echo(question: str, formal: bool = False) -> tuple[str, str] | None:
    """The affirming and the denying clause, or None where they might come out wrong."""
    if _NO_ECHO.search(question):
        return None
    lead_ins = word_lists(DETAILS)["lead_ins"]
    for clause in _CLAUSE_END.split(question):
        words = _TOKEN.findall(clause)
        while words and words[0].lower() in lead_ins:
            del words[0]
        if len(words) > 1 and (auxiliary := _AUXILIARIES.get(words[0].lower())):
            subject = _answerer(auxiliary, words[1:])
            return _clauses(subject, auxiliary, formal) if subject else None
    return None


def _answerer(auxiliary: str, words: list[str]) -> str | None:
    first, *rest = (word.lower() for word in words[:4])
    if first == "you" and rest and rest[0] in ("all", "both", "guys", "two", "and", "lot"):
        return "we"
    lists = word_lists(DETAILS)
    if first in _DETERMINERS:
        names = [word for word in rest if word not in lists["not_people"]]
        if any(word in lists["people"] or _DOER.fullmatch(word) for word in names):
            return None
    if first in _ANSWERERS:
        return _ANSWERERS[first]
    if first not in _DETERMINERS or not rest or words[1][0].isupper():
        return None
    if auxiliary in ("are", "were", "do", "have"):
        return "they"
    singular = auxiliary in ("is", "was", "does", "has") or not any(map(is_plural, rest))
    return "it" if singular else None


def _clauses(subject: str, auxiliary: str, formal: bool) -> tuple[str, str]:
    if auxiliary == "could" and subject in ("I", "you", "we"):  # politeness, not the past
        auxiliary = "can"
    auxiliary = _AGREEING.get((subject, auxiliary), auxiliary)
    if formal:
        denial = f"{subject} {'cannot' if auxiliary == 'can' else f'{auxiliary} not'}"
    else:
        denial = "I'm not" if auxiliary == "am" else f"{subject} {_NEGATIVES[auxiliary]}"
    return f"{subject} {auxiliary}", denial


def is_plural(noun: str) -> bool:
    return len(noun) > 3 and noun.endswith("s") and not noun.endswith(("ss", "us", "is", "'s", "news"))
