"""Jung and Huang's pipeline: similar inputs, a generated pool, readability, clusters, their top replies."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from awkwardly.records import Suggestion
from awkwardly.replies.expander import expand
from awkwardly.replies.phrasings import Words, labelled_seeds, plain_words, rewords
from awkwardly.replies.readability import is_readable
from awkwardly.replies.reply_set import ReplySet
from awkwardly.replies.selection import MOST
from awkwardly.research.generated.search import Found
from awkwardly.research.generated.writer import Writer

SIMILAR = 3
_POOL = 14  # the best replies, which go on to be clustered
_UNFIT = 0.25  # the chance under which an act is not offered beside the best reply
_MARGIN = 0.9  # a reply that scores this far below the best answers some other message


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    score: float  # as a reply to the message itself


@dataclass(frozen=True, slots=True)
class Group:
    """A cluster of replies."""

    label: str
    replies: tuple[str, ...]  # the one that stands for it comes first


Clusterer = Callable[[Sequence[str], ReplySet], list[Group]]


@dataclass(frozen=True, slots=True)
class Steps:
    """What each step gave."""

    read: str
    similar: tuple[str, ...]
    pool: tuple[Candidate, ...]  # best first
    unreadable: tuple[str, ...]
    clusters: tuple[Group, ...]  # by their best replies
    shown: tuple[Suggestion, ...]


def by_expander(replies: Sequence[str], reply_set: ReplySet) -> list[Group]:
    """A reply joins its top label, and the one with the highest score for it stands for the cluster."""
    labelling = expand([plain_words(reply) for reply in replies], labelled_seeds(reply_set), discoveries=1)
    members: dict[int, list[int]] = defaultdict(list)
    for row, label in enumerate(labelling.scores.argmax(axis=1).tolist()):
        members[label].append(row)
    for label, rows in members.items():
        rows.sort(key=(-labelling.scores[:, label]).tolist().__getitem__)
    return [
        Group(labelling.labels[label], tuple(replies[row] for row in rows)) for label, rows in members.items()
    ]


def run_pipeline(
    writer: Writer,
    text: str,
    reply_set: ReplySet,
    *,
    similar: int = SIMILAR,
    readable: bool = True,
    cluster: Clusterer | None = by_expander,
    sensible: Mapping[str, float] | None = None,
) -> Steps:
    """`sensible` is the encoder's chance that each act fits. The other keywords take steps away."""
    message = writer.read(text)
    neighbours = writer.similar(message, similar)
    own, *others = writer.write([message, *neighbours])
    borrowed = {reply.tokens for replies in others for reply in replies} - {reply.tokens for reply in own}
    pool = _pool(writer, own + (writer.judge(message, sorted(borrowed)) if borrowed else []), text)
    unreadable = tuple(each.text for each in pool if readable and not is_readable(each.text))
    kept = [each.text for each in pool if each.text not in unreadable]
    groups = cluster(kept, reply_set) if cluster and kept else []
    groups.sort(key=lambda group: min(map(kept.index, group.replies)))
    return Steps(
        writer.text(message),
        tuple(map(writer.text, neighbours)),
        pool,
        unreadable,
        tuple(groups),
        _top_replies(groups, reply_set, sensible or {}) if cluster else _unclustered(kept),
    )


def _pool(writer: Writer, found: list[Found], message: str) -> tuple[Candidate, ...]:
    """The best distinct replies. A short echo ("Good night!") is a reply, and a long one is not."""
    distinct: dict[Words, Candidate] = {}
    for reply in sorted(found, key=lambda reply: -reply.score):
        text = writer.text(reply.tokens)
        if len(words := plain_words(text)) <= 2 or words != plain_words(message):
            distinct.setdefault(words, Candidate(text, round(reply.score, 3)))
    best = list(distinct.values())[:_POOL]
    return tuple(each for each in best if each.score >= best[0].score - _MARGIN)


def _unclustered(replies: list[str]) -> tuple[Suggestion, ...]:
    return tuple(Suggestion(reply, "other") for reply in replies[:MOST])


def _top_replies(
    groups: list[Group], reply_set: ReplySet, sensible: Mapping[str, float]
) -> tuple[Suggestion, ...]:
    """One for each act. A label is only a guess, so a reply gets its act only if it rewords that intent."""
    shown: dict[str, Suggestion] = {}
    for group in groups:
        text, intent = group.replies[0], reply_set.intents.get(group.label)
        if any(_says_the_same(text, other.text) for other in shown.values()):
            continue
        if not intent:
            shown[text] = Suggestion(text, "other")
        elif not rewords(text, intent):
            shown.setdefault(intent.act, Suggestion(text, "other"))
        elif not intent.hidden and (not shown or sensible.get(intent.act, 1) >= _UNFIT):
            shown.setdefault(intent.act, Suggestion(text, intent.act, intent.name))
    return tuple(shown.values())[:MOST]


def _says_the_same(one: str, other: str) -> bool:
    """EXPANDER may label "I did." and "Yes, I did." apart. "No, I did not." is truly another answer."""
    fewer, more = sorted((set(plain_words(one)), set(plain_words(other))), key=len)
    return fewer <= more and (more - fewer).isdisjoint(("no", "not", "never"))
