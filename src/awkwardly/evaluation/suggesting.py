"""How often a suggestion did what the owner's real reply did."""

from collections import Counter
from collections.abc import Sequence

from awkwardly.encoder.second_reading import reread
from awkwardly.evaluation.past import Past
from awkwardly.evaluation.records import ActMatch, Matching
from awkwardly.mail.message import Message
from awkwardly.replies.courtesies import Sent
from awkwardly.replies.expander import DEFAULTS, expand
from awkwardly.replies.mining import MOST_WORDS, opening
from awkwardly.replies.phrasings import labelled_seeds, plain_words, rewords
from awkwardly.replies.reply_set import ReplySet
from awkwardly.replies.selection import MOST
from awkwardly.replies.suggest import suggest
from awkwardly.replies.voice import learn_voice

LEAST_REPLIES = 20


def match(past: Past, reply_set: ReplySet) -> Matching | None:
    """None where too few replies open with a known act. Offering nothing counts as a miss."""
    pairs = [(case, case.answer) for case in past.scored if case.answer]
    acts = acts_of([answer for _, answer in pairs], reply_set)
    labelled = [(case, act) for (case, _), act in zip(pairs, acts, strict=True) if act]
    if len(labelled) < LEAST_REPLIES:
        return None
    voice = learn_voice(past.earlier_replies, reply_set)
    real = Counter(act for _, act in labelled)
    matched = Counter(
        act
        for case, act in labelled
        if any(
            offer.act == act
            for offer in suggest(
                case.message, reread(case.message, past.reading(case)), reply_set, voice=voice
            )
        )
    )
    usual = Counter(filter(None, acts_of(past.earlier_replies, reply_set))).most_common(MOST)
    return Matching(
        replies=len(labelled),
        match=matched.total() / len(labelled),
        fixed_three=sum(real[act] for act, _ in usual) / len(labelled),
        acts=tuple(ActMatch(act, count, matched[act]) for act, count in real.most_common()),
    )


def acts_of(replies: Sequence[Message], reply_set: ReplySet) -> list[str | None]:
    """The act of each reply's opening, by the labelling that finds the owner's wordings; None if it is unsure."""
    seeds = labelled_seeds(reply_set)
    known = dict(seeds)
    stock = frozenset(word for words in known for word in words)
    openings = [opening(Sent.of(reply), known, stock) for reply in replies]
    short = sorted({text for text in openings if plain_words(text) and text.count(" ") < MOST_WORDS})
    labelling = expand([plain_words(text) for text in short], seeds)
    acts = {}
    for text, scores in zip(short, labelling.scores, strict=True):
        intent = reply_set[labelling.labels[scores.argmax()]]
        if intent.act != "other" and (scores.max() >= DEFAULTS.labelled or rewords(text, intent)):
            acts[text] = intent.act
    return [acts.get(text) for text in openings]
