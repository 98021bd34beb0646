"""The owner's short replies and opening sentences, in clusters by intent."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from awkwardly.mail.addresses import first_name
from awkwardly.replies.courtesies import Sent
from awkwardly.replies.expander import DEFAULTS, Scores, expand
from awkwardly.replies.phrasings import (
    Words,
    labelled_seeds,
    load_phrasings,
    plain_words,
    rewords,
    says_more,
    written_words,
)
from awkwardly.replies.readability import is_readable
from awkwardly.replies.reply_set import ReplySet

MOST_WORDS = 10
RECURS = 3
MOST_WORDINGS = 400  # the commonest; it bounds the graph
_SHOWN = 8  # wordings kept for each intent
_TRIED = 3  # of a wording's top intents
_NEAR = 0.5  # the share of a discovered intent's score that one act must have, to be its act

_NOT_A_PHRASE = re.compile(r"[\d@/\\<>\[\]{}=_|#$€£%*\"“”]|\w\.\w|\.\.|…")

# A sentence runs over a line break only where the line was wrapped: the next starts in lower case.
_SENTENCE = re.compile(r"(?:[^.!?\n]|[.!?](?=\w)|\n(?=[a-z]))++[.!?]*+(?: ?[:;]-?[)D](?!\w))?")
_CLAUSE_END = re.compile(r",| - | ?-- ?|[–—]")
_LAST_WORD = re.compile(r"(.*[^, ]),? ([^\W\d_]+)([.!]*)")


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    count: int
    reusable: bool  # it says no more than its intent, so it can be offered wherever the intent is


@dataclass(frozen=True, slots=True)
class Cluster:
    intent: str
    act: str
    wordings: tuple[Wording, ...]  # the most used first
    discovered: bool = False  # the reply set has no such intent


class Mined(NamedTuple):
    clusters: tuple[Cluster, ...]  # the most used first
    specific: dict[str, int]  # by broad intent, how often the owner is more specific
    openings: Counter[str]


def mine(sent: Sequence[Sent], reply_set: ReplySet) -> Mined:
    seeds = labelled_seeds(reply_set)
    openers = (frame.openers for frame in load_phrasings().frames.values())
    stock = frozenset(word for words, _ in seeds for word in words).union(*openers)
    labels = dict(seeds)
    openings = Counter(opening(reply, labels, stock) for reply in sent)
    clusters = _clusters(_wordings(openings, sent, stock), seeds, reply_set)
    return Mined(clusters, _specific(openings, labels), openings)


def _specific(openings: Counter[str], labels: dict[Words, str]) -> dict[str, int]:
    """Counts the openings that start as a narrower intent does: "Thanks for…", "I will…"."""

    def start(words: Words) -> Words:
        return words[: 3 if words[:2] in labels else 2]

    starts: Counter[Words] = Counter()
    for text, count in openings.items():
        if len(words := plain_words(" ".join(text.split()[:5]))) > 2:
            starts[start(words)] += count
    counts = {
        broader: sum(starts[each] for each in {start(words) for words in labels if labels[words] in narrower})
        for broader, narrower in load_phrasings().stands_in.items()
    }
    return {intent: count for intent, count in counts.items() if count}


def _clusters(
    counts: dict[str, int], seeds: list[tuple[Words, str]], reply_set: ReplySet
) -> tuple[Cluster, ...]:
    texts = list(counts)
    labelling = expand(
        [plain_words(text) for text in texts],
        seeds,
        discoveries=2,
        founding=sum(count >= RECURS for count in counts.values()),
    )
    labels = labelling.labels
    known = len(labels) - len(labelling.founders)
    members: dict[int, list[Wording]] = defaultdict(list)
    for text, scores in zip(texts, labelling.scores, strict=True):
        top = np.argsort(-scores, kind="stable")[:_TRIED].tolist()
        fitting = [n for n in top if n < known and rewords(text, reply_set[labels[n]])]
        if fitting:
            members[fitting[0]].append(Wording(text, counts[text], reusable=not says_more(text)))
        elif counts[text] >= RECURS and scores[top[0]] >= DEFAULTS.labelled:
            members[top[0]].append(Wording(text, counts[text], reusable=False))
    acts = [reply_set[name].act for name in labels[:known]]
    acts += [_nearest_act(labelling.scores[founder, :known], acts) for founder in labelling.founders]
    by_use = sorted(members, key=lambda label: -sum(wording.count for wording in members[label]))
    return tuple(Cluster(labels[n], acts[n], _most_used(members[n]), n >= known) for n in by_use)


def _most_used(wordings: list[Wording]) -> tuple[Wording, ...]:
    return tuple(each for place, each in enumerate(wordings) if place < _SHOWN or each.reusable)


def _nearest_act(scores: Scores, acts: list[str]) -> str:
    totals: dict[str, float] = defaultdict(float)
    for act, score in zip(acts, scores.tolist(), strict=True):
        totals[act] += score
    nearest = max(totals, key=totals.__getitem__)
    return nearest if totals[nearest] > _NEAR * sum(totals.values()) else "other"


def _wordings(openings: Counter[str], sent: Sequence[Sent], stock: frozenset[str]) -> dict[str, int]:
    """Each opening in its commonest spelling, with its uses, the most used first."""
    spellings: dict[Words, Counter[str]] = defaultdict(Counter)
    for text, count in openings.items():
        if text.count(" ") < MOST_WORDS and not _NOT_A_PHRASE.search(text):
            spellings[tuple(written_words(text.lower()))][text] += count
    names = {first_name(reply.to).lower() for reply in sent} - stock
    prose = " ".join(reply.core[:200] for reply in sent)
    found: dict[str, int] = {}
    for forms in sorted(spellings.values(), key=lambda forms: -forms.total()):
        text = forms.most_common(1)[0][0]
        words = plain_words(text)
        # A word that no stock reply has is taken as a fact about that one occasion, unless it recurs.
        lasting = forms.total() >= RECURS or stock.issuperset(words)
        if words and lasting and not _names_something(text, stock, names, prose) and is_readable(text):
            found[text] = forms.total()
            if len(found) == MOST_WORDINGS:
                break
    return found


def _names_something(text: str, stock: frozenset[str], names: set[str], prose: str) -> bool:
    """A person, a place, a number or a date."""
    words = plain_words(text)
    if not (load_phrasings().facts.isdisjoint(words) and names.isdisjoint(words)):
        return True
    # A sentence's first word has a capital anyway: it is a name unless the owner also writes it without.
    return any(
        word[0].isupper()
        and not stock.issuperset(plain_words(word))
        and (place or f" {word.lower()}" not in prose)
        for place, word in enumerate(written_words(text))
    )


def opening(reply: Sent, seeds: Container[Words], stock: frozenset[str]) -> str:
    """The first sentence without the correspondent's name; of "Will do, once signed", the stock part."""
    name = first_name(reply.to).lower()
    text = (reply.core or reply.sign_off)[:200]
    if name and text[: len(name) + 1].lower() in (f"{name},", f"{name}\n"):
        text = text[len(name) + 1 :].lstrip()
        text = text[:1].upper() + text[1:]
    if not (found := _SENTENCE.match(text)):
        return ""
    text = " ".join(found[0].split()).strip(" ,;:-–—")
    last = _LAST_WORD.fullmatch(text)
    if last and (
        last[2].lower() == name
        or (last[2].istitle() and last[2].lower() not in stock and plain_words(last[1]) in seeds)
    ):
        text = last[1] + last[3]
    clause = _CLAUSE_END.split(text, maxsplit=1)[0]
    if clause != text and plain_words(clause) in seeds and not stock.issuperset(plain_words(text)):
        text = clause
    return text + "." if text[:1].isupper() and text[-1].isalpha() and not text.endswith(":D") else text
