"""A reply that quotes each thing that is asked, with a short answer or a marked gap below it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from awkwardly.encoder.reading import Reading, read
from awkwardly.mail.message import Message
from awkwardly.records import Question, Questions
from awkwardly.replies.letters import Manner
from awkwardly.replies.reply_set import ReplySet
from awkwardly.replies.suggest import suggest
from awkwardly.replies.voice import Voice
from awkwardly.traits import is_sensitive, is_worth_holding

# The acts that answer a request. A fact, an opinion or a choice is for the owner to fill in.
_ANSWERING = frozenset({"will_do", "attend", "agree", "approve", "interested", "doing_well", "other"})
_PICKING = ("pick_time", "pick_option")

Asking: TypeAlias = tuple[Message, Reading, Sequence[str]]  # a message, and those of its asks to answer


def answer_each(
    asking: Sequence[Asking], reply_set: ReplySet, voice: Voice, manner: Manner, sensitive: bool
) -> Questions:
    """`sensitive` says so of the message that the reply goes to, which need not ask anything itself."""
    asked = {ask: message for message, _, asks in asking for ask in _as_written(message, asks)}
    if len(asked) < 2:
        return Questions()
    sensitive = sensitive or any(is_sensitive(reading) for _, reading, _ in asking)
    # What a yes would cost may be said in another sentence, or in another message.
    costly = any(is_worth_holding(reading) for _, reading, _ in asking)
    questions = []
    for ask, message in asked.items():
        if sensitive:
            questions.append(Question(ask, None, ()))
            continue
        alone = replace(message, body=ask, text=ask, quote=None, subject="", to=(), cc=())
        its_reading = read(alone, language=manner.language)
        replies = suggest(alone, its_reading, reply_set, voice=voice, manner=manner).replies
        answers = replies and replies[0].act in _ANSWERING and replies[0].intent not in _PICKING
        safe = answers and (replies[0].act == "other" or not costly)
        questions.append(Question(ask, replies[0].text if safe else None, replies))
    gap = manner.phrase("gap") or Manner().phrase("gap")
    return Questions(
        tuple(questions), "\n\n".join(f"> {each.text}\n\n{each.answer or gap}" for each in questions)
    )


def _as_written(message: Message, asks: Sequence[str]) -> list[str]:
    """Each on one line, in the order of the text."""
    return sorted((" ".join(ask.split()) for ask in asks), key=" ".join(message.text.split()).find)
