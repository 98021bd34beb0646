"""What the owner wrote when they were asked the same thing before."""

import math
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache, partial

from awkwardly.encoder.language import ENGLISH
from awkwardly.encoder.reading import Reading, read
from awkwardly.encoder.sentences import sentences
from awkwardly.mail.exchange import Exchange
from awkwardly.mail.message import Message
from awkwardly.mail.signoff import split_courtesies
from awkwardly.mail.subjects import split_subject
from awkwardly.mail.unspaced import in_pairs
from awkwardly.records import PastAnswer
from awkwardly.replies.audience import may_repeat
from awkwardly.replies.phrasings import load_phrasings, plain_words, rewords, written_words
from awkwardly.replies.reply_set import load_reply_set
from awkwardly.replies.standing import tells_of_change
from awkwardly.traits import may_ask

SAME_WORDS = 0.85  # With this much overlap, two questions are the same without asking the encoder.
SOME_WORDS = 0.4  # overlap below which the encoder is not asked
WITH_WORDS_ADDED, WITH_WORDS_CHANGED = 0.6, 0.82  # the least cosine of two embeddings
SAME_PROBLEM = 0.35  # the least likeness
MOST_ON_A_LIST = 3
_PROBLEM_CHARACTERS = 600
_MOST_READ = 2  # candidates that the encoder may read
_LOOKED_AT = 1500  # characters

_POINTS_ELSEWHERE = frozenset({"this", "that", "these", "those", "it", "attached", "below"})


@dataclass(frozen=True, slots=True)
class Asked:
    text: str
    topic: frozenset[str]
    decisive: frozenset[str]  # "email" of "email address", and "Dana's": both questions must have them
    details: tuple[frozenset[str], ...]  # names and numbers; question words; whose. One may leave them out

    def overlap(self, other: "Asked") -> float:
        """Dice's coefficient, or 0 where they are about different people or things."""
        pairs = zip(self.details, other.details, strict=True)
        if any(own - theirs and theirs - own for own, theirs in pairs) or self.is_about_another(other):
            return 0
        return 2 * len(self.topic & other.topic) / (len(self.topic) + len(other.topic))

    def is_about_another(self, other: "Asked") -> bool:
        """Whether it asks for another kind of thing, or for somebody else's."""
        mine, theirs = self.details[-1], other.details[-1]
        return not self.topic or self.decisive != other.decisive or bool(mine and theirs and mine != theirs)

    def least_cosine(self, other: "Asked") -> float:
        """An added word mostly leaves the question the same, but a replaced word often makes it another."""
        return (
            WITH_WORDS_ADDED if self.topic <= other.topic or other.topic <= self.topic else WITH_WORDS_CHANGED
        )


@dataclass(frozen=True, slots=True)
class _Problem:
    subject: frozenset[str]
    words: frozenset[str]

    def likeness(self, other: "_Problem") -> float:
        """All mail of one list shares its jargon, so the subjects count as much as the texts."""
        return (_cosine(self.subject, other.subject, 4) + _cosine(self.words, other.words, 12)) / 2


def answered_before(
    message: Message, reading: Reading, candidates: Iterable[Exchange], own: Set[str] = frozenset()
) -> tuple[PastAnswer, ...]:
    """The newest answer to the same question, or on a list those to the same problem."""
    if not may_ask(message, reading):
        return ()  # `candidates` is lazy, so this spares the search.
    others = [each for each in candidates if not _same_message(message, each.received)]
    if not others:
        return ()
    allowed = partial(may_repeat, message=message, own=own)  # slow, so asked only of what matches
    if message.list_address and (found := _to_same_problem(message, others, allowed)):
        return found
    return tuple(filter(None, [_to_same_question(message, reading, others, allowed)]))


def _to_same_problem(
    message: Message, exchanges: list[Exchange], allowed: Callable[[Exchange], bool]
) -> tuple[PastAnswer, ...]:
    """The closest first, one a thread. A problem is told at length, so all of its words count."""
    problem = _problem(message)
    by_subject: dict[str, PastAnswer] = {}
    alike = ((problem.likeness(_problem(each.received)), each) for each in exchanges)
    for likeness, exchange in sorted(alike, key=lambda found: -found[0]):
        if likeness < SAME_PROBLEM or not allowed(exchange):
            continue
        received, reply, _ = exchange
        subject, answer = split_subject(received.subject)[1], _answer(received, reply)
        in_thread = received.message_id in (message.in_reply_to, *message.references)
        if answer and not in_thread and not answer.text.endswith("?"):
            by_subject.setdefault(subject, answer)
    return tuple(by_subject.values())[:MOST_ON_A_LIST]


def _problem(message: Message) -> _Problem:
    core = split_courtesies(message.text[:_LOOKED_AT])[1][:_PROBLEM_CHARACTERS]
    subject = topic_of(split_subject(message.subject)[1])
    return _Problem(subject, subject | topic_of(core))


def _cosine(one: frozenset[str], other: frozenset[str], least: int) -> float:
    """A text counts as having at least `least` words, since two short ones share much by chance."""
    return len(one & other) / math.sqrt(max(len(one), least) * max(len(other), least))


def _to_same_question(
    message: Message, reading: Reading, exchanges: list[Exchange], allowed: Callable[[Exchange], bool]
) -> PastAnswer | None:
    question = question_in(message)
    alike = []
    for each in sorted(exchanges, key=lambda each: -(each.reply.date or 0)):
        earlier = question_in(each.received)
        overlap = question.overlap(earlier)
        if overlap >= SOME_WORDS and allowed(each) and (answer := _answer(each.received, each.reply)):
            alike.append((overlap, earlier, answer))
    if same := next((answer for overlap, _, answer in alike if overlap >= SAME_WORDS), None):
        # "What's your rate these days?" has words added, but "It has gone up" outdates the closer match.
        wider = (answer for _, earlier, answer in alike if question.topic <= earlier.topic)
        return next((each for each in wider if each.date > same.date and tells_of_change(each.text)), same)
    alike.sort(key=lambda found: -found[0])
    if not alike or reading.language != ENGLISH:  # the least cosines are known for English only
        return None
    meaning = (
        reading if reading.text == question.text else read(Message(text=question.text), language=ENGLISH)
    ).embedding
    for _, earlier, answer in alike[:_MOST_READ]:
        if meaning @ read(Message(text=earlier.text), language=ENGLISH).embedding >= question.least_cosine(
            earlier
        ):
            return answer
    return None


def resembling(answered: Sequence[Message]) -> Callable[[Message], bool]:
    """A quick test of whether `answered_before` might match a message with one of these. It may err towards yes."""
    earlier, problems = list(map(question_in, answered)), list(map(_problem, answered))

    def resembles(message: Message) -> bool:
        if message.list_address and max(map(_problem(message).likeness, problems)) >= SAME_PROBLEM:
            return True
        return not message.machine and max(map(question_in(message).overlap, earlier)) >= SOME_WORDS

    return resembles


def _same_message(message: Message, other: Message) -> bool:
    return bool(message.message_id) and message.message_id == other.message_id


def question_in(message: Message) -> Asked:
    """A message's questions where they can stand alone ("Any thoughts on this?" cannot), else all of it."""
    return _question(message.text[: 2 * _LOOKED_AT], message.subject)


@lru_cache(maxsize=256)  # the same few candidates are found for many messages
def _question(text: str, subject: str) -> Asked:
    parts = sentences(split_courtesies(text)[1][:_LOOKED_AT] or subject)
    asked = [sentence for sentence in parts if sentence.endswith(("?", "？"))]
    questions = describe(asked)
    if len(questions.topic) > 1 and _POINTS_ELSEWHERE.isdisjoint(plain_words(questions.text)):
        return questions
    whole = describe(parts)
    return whole if len(whole.topic) > 1 else describe([])


def describe(parts: list[str]) -> Asked:
    known = load_phrasings()
    text = " ".join(parts)
    words = plain_words(in_pairs(text))
    topic = set(words) - known.function_words
    named = {word.lower() for each in parts for word in written_words(each)[1:] if word[0].isupper()} & topic
    facts = named | (topic & known.facts) | {word for word in topic if any(map(str.isdigit, word))}
    whose = [word for word in ("your", "my") if word in words][:1]
    return Asked(
        text,
        frozenset(map(_stem, topic)),
        known.decisive & topic | {word for word in named if word.endswith("'s")},
        (frozenset(facts), known.question_words & topic, frozenset(whose)),
    )


def topic_of(text: str) -> frozenset[str]:
    """The stems of the words that say what a text is about."""
    return frozenset(map(_stem, set(plain_words(text)) - load_phrasings().function_words))


def _stem(word: str) -> str:
    word = load_phrasings().synonyms.get(word, word)
    return word.removesuffix("'s").removesuffix("ing").removesuffix("s") if len(word) > 4 else word


def _answer(received: Message, reply: Message) -> PastAnswer | None:
    text = split_courtesies(reply.text)[1]
    if not text or reply.date is None or _only_puts_off(text):
        return None
    to = reply.to[0] if reply.to else received.sender
    return PastAnswer(text, datetime.fromtimestamp(reply.date, UTC), to.email or to.name, received.subject)


def _only_puts_off(text: str) -> bool:
    """A bare "Let me check." answered nothing, and would stand in front of an older reply that did."""
    return any(rewords(text, intent) for intent in load_reply_set().acts["will_check"])
