"""The owner's short replies and opening sentences, in clusters by intent."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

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
    written_words,
)
from awkwardly.replies.readability import is_readable
from awkwardly.replies.reply_set import ReplySet

MOST_WORDS = 10
RECURS = 3
MOST_WORDINGS = 400  # the commonest; it bounds the graph
_SHOWN = 8  # wordings kept for each intent
_TRIED = 3  # of a wording's top intents
_NEAR = 0.25  # the share of a discovered intent's score that one act must have, to be its act

# A sentence runs over a line break only where the line was wrapped: the next starts in lower case.
_SENTENCE = re.compile(r"(?:[^.!?\n]|[.!?](?=\w)|\n(?=[a-z]))++[.!?]*+(?: ?[:;]-?[)D](?!\w))?")
_NOT_A_PHRASE = re.compile(r"[\d@/\\<>\[\]{}=_|#$€£%*\"“”]|\w\.\w|\.\.|…")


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


def mine_clusters(sent: Sequence[Sent], reply_set: ReplySet) -> tuple[Cluster, ...]:
    """The most used first."""
    seeds = labelled_seeds(reply_set)
    counts = _wordings(sent, seeds)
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
            members[fitting[0]].append(Wording(text, counts[text], reusable=True))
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


def _wordings(sent: Sequence[Sent], seeds: list[tuple[Words, str]]) -> dict[str, int]:
    """Each opening in its commonest spelling, with its uses, the most used first."""
    spellings: dict[Words, Counter[str]] = defaultdict(Counter)
    for text, count in Counter(filter(None, map(_opening, sent))).items():
        spellings[tuple(written_words(text.lower()))][text] += count
    stock = {word for words, _ in seeds for word in words}
    for frame in load_phrasings().frames.values():
        stock |= frame.openers
    names = {first_name(reply.to).lower() for reply in sent} - stock
    prose = " ".join(reply.core[:200] for reply in sent)
    found: dict[str, int] = {}
    for forms in sorted(spellings.values(), key=lambda forms: -forms.total()):
        text = forms.most_common(1)[0][0]
        words = plain_words(text)
        # Unless it recurs, a word from outside the stock replies is that occasion's fact.
        lasting = forms.total() >= RECURS or stock.issuperset(words)
        if words and lasting and not _names_something(text, stock, names, prose) and is_readable(text):
            found[text] = forms.total()
            if len(found) == MOST_WORDINGS:
                break
    return found


def _opening(reply: Sent) -> str:
    """A reply's first sentence without the correspondent's name, if it is short."""
    name = first_name(reply.to).lower()
    text = (reply.core or reply.sign_off)[:200]
    first_line, _, rest = text.partition("\n")
    found = _SENTENCE.match(rest.lstrip() if first_line.strip(" ,:-").lower() == name else text)
    if not found or _NOT_A_PHRASE.search(found[0]) or len(words := found[0].split()) > MOST_WORDS:
        return ""
    if len(words) > 1 and name and words[-1].rstrip(".!?,").lower() == name:
        words[-2:] = [words[-2].rstrip(",") + words[-1][len(name) :]]
    elif len(words) > 1 and name and words[0].lower() == f"{name},":
        words = [words[1].capitalize(), *words[2:]]
    text = " ".join(words).strip(" ,;:-–—")
    return text + "." if text[:1].isupper() and text[-1].isalpha() and not text.endswith(":D") else text


def _names_something(text: str, stock: set[str], names: set[str], prose: str) -> bool:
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
