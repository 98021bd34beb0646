"""The owner's replies, each with the message that it answers, as dialogues."""

import sys
from pathlib import Path

from awkwardly.encoder.reading import read
from awkwardly.lab.outcomes import linked
from awkwardly.lab.seq2seq.dialogues import Dialogue
from awkwardly.mail.message import Message
from awkwardly.mail.signoff import split_courtesies
from awkwardly.store import answers, contents, timeline

OWNER = "me"


def mail_dialogues(mailbox: Path) -> list[Dialogue]:
    with linked(mailbox) as (sql, account):
        replies = list(map(contents.from_row, answers.latest(sql, account.id, sys.maxsize)))
        answered = (
            contents.load(sql, fate.row) for fate in timeline.fates(sql, account.id) if fate.action == "reply"
        )
        parents = {parent.message_id: parent.text for parent in answered if parent.message_id}
    return [
        Dialogue((read(Message(text=text)).text, _said(reply)), ("", OWNER))
        for reply in replies
        if (text := parents.get(reply.in_reply_to) or (reply.quote.text if reply.quote else ""))
    ]


def _said(reply: Message) -> str:
    """In chat a line break ends a sentence, but in mail it may only wrap one."""
    paragraphs = split_courtesies(reply.text)[1].split("\n\n")
    return "\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
