"""The project's own labelled chat lines as dialogues, which teach the shipped model everyday replies."""

from pathlib import Path

from awkwardly.lab.encoder.written import read_written
from awkwardly.lab.seq2seq.dialogues import Dialogue
from awkwardly.replies.reply_set import load_reply_set


def written_chat(corpus: Path) -> list[Dialogue]:
    """Each line that stands alone, with two wordings of each of its intents. The likeliest counts twice."""
    return [
        Dialogue((line.body, text))
        for line in read_written(corpus)
        if line.kind == "chat" and not line.previous
        for intent in line.intents[:1] + line.intents
        for text in load_reply_set()[intent].texts[:2]
    ]
