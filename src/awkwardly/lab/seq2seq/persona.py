"""Whether a model gives one answer to the rewordings of a personal question."""

import tomllib
from dataclasses import dataclass
from itertools import combinations, takewhile
from pathlib import Path
from statistics import fmean

from awkwardly.replies.phrasings import load_phrasings, plain_words
from awkwardly.research.folder import load_model
from awkwardly.research.generated.search import Found
from awkwardly.research.generated.text import STOPS
from awkwardly.research.generated.writer import Writer

SPEAKERS = 20  # those that the model heard most
_QUESTIONS = Path(__file__).with_name("questions.toml")


@dataclass(frozen=True, slots=True)
class Consistency:
    model: str
    speakers: int
    pairs: int  # of rewordings
    same_answer: float
    distinct_answers: float  # of the speakers' answers to one wording: one stock answer for all is no persona


def consistency(name: str) -> Consistency:
    writer = Writer(load_model(name, "seq2seq"))
    writer.guidance = 0  # as a persona model decodes, so that only the persona differs
    speakers = range(1, min(len(writer.speakers), SPEAKERS) + 1)
    same, distinct = [], []
    for wordings in tomllib.loads(_QUESTIONS.read_text("utf-8")).values():
        asked = {word for wording in wordings for word in plain_words(wording)}
        answers = []
        for speaker in speakers or [0]:
            writer.speaker = speaker
            found = writer.write([writer.read(wording) for wording in wordings])
            answers.append([_answer(writer, replies, asked) for replies in found])
        same += [bool(one) and one == other for own in answers for one, other in combinations(own, 2)]
        distinct += [len(set(each)) / len(each) for each in zip(*answers, strict=True)]
    return Consistency(name, len(speakers), len(same), fmean(same), fmean(distinct))


def _answer(writer: Writer, replies: list[Found], asked: set[str]) -> frozenset[str]:
    """What the best reply's first sentence adds to the question: "I live in Ohio." and "Ohio." agree."""
    words = writer.vocabulary.words
    sentence = takewhile(lambda token: words[token] not in STOPS, replies[0].tokens if replies else ())
    return frozenset(plain_words(writer.text(list(sentence)))) - asked - load_phrasings().function_words
