"""A reply that quotes each thing that a message asks, with a short answer or a marked gap below it."""

from dataclasses import replace

from awkwardly.encoder.reading import Reading, read
from awkwardly.mail.message import Message
from awkwardly.records import Question, Questions
from awkwardly.replies.letters import Manner
from awkwardly.replies.reply_set import ReplySet
from awkwardly.replies.suggest import suggest
from awkwardly.replies.voice import Voice
from awkwardly.traits import has_stakes, is_automated, is_sensitive

# The acts that answer a request. A fact, an opinion or a choice is for the owner to fill in.
_ANSWERING = frozenset({"will_do", "attend", "agree", "approve", "interested", "doing_well", "other"})
_PICKING = ("pick_time", "pick_option")


def answer_each(
    message: Message, reading: Reading, reply_set: ReplySet, voice: Voice, manner: Manner
) -> Questions:
    if len(reading.asks) < 2 or is_automated(message, reading):
        return Questions()
    written, questions = " ".join(message.text.split()), []
    for ask in sorted((" ".join(each.text.split()) for each in reading.asks), key=written.find):
        if is_sensitive(reading):
            questions.append(Question(ask, None, ()))
            continue
        alone = replace(message, body=ask, text=ask, quote=None, subject="")
        its_reading = read(alone, language=manner.language)
        replies = suggest(alone, its_reading, reply_set, voice=voice, manner=manner).replies
        # What a yes would cost may be said in another sentence.
        answers = replies and replies[0].act in _ANSWERING and replies[0].intent not in _PICKING
        safe = answers and (replies[0].act == "other" or not has_stakes(reading))
        questions.append(Question(ask, replies[0].text if safe else None, replies))
    text = "\n\n".join(f"> {each.text}\n\n{each.answer or manner.phrase('gap')}" for each in questions)
    return Questions(tuple(questions), text)
