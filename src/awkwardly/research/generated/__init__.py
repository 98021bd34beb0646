"""Replies written word by word by a seq2seq model from the lab, without PyTorch."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from awkwardly.encoder.language import ENGLISH
from awkwardly.encoder.reading import Reading, read
from awkwardly.mail.message import Message
from awkwardly.records import Suggestions
from awkwardly.replies.reply_set import ReplySet, load_reply_set
from awkwardly.replies.silence import NOTHING_FITS, reason_for_silence
from awkwardly.replies.suggest import suggest
from awkwardly.research.folder import MANIFEST, damaged, find_model, load_model
from awkwardly.research.generated.pipeline import Steps, run_pipeline
from awkwardly.research.generated.writer import Writer
from awkwardly.traits import is_no_joke


@dataclass(frozen=True, slots=True)
class Generator:
    writer: Writer

    def suggest(
        self, message: Message, reading: Reading, reply_set: ReplySet, *, own: bool = False
    ) -> Suggestions:
        """`own` says that the owner wrote the message. Mail that may be sensitive is never left to the model."""
        if reason_for_silence(message, reading, own, reading.language == ENGLISH) or is_no_joke(reading):
            return suggest(message, reading, reply_set, own=own)
        shown = run_pipeline(self.writer, reading.text, reply_set, sensible=reading.sensible).shown
        return Suggestions(shown, None if shown else NOTHING_FITS)

    def explain(self, message: Message) -> Steps:
        """What each step of the pipeline gives, before the silence rules."""
        reading = read(message)
        return run_pipeline(self.writer, reading.text, load_reply_set(), sensible=reading.sensible)


def load_generator(name_or_dir: str | Path, speaker: str | None = None) -> Generator:
    """A folder made by `lab train`, or "seq2seq" for the shipped model. It is read once until it changes."""
    folder = find_model(name_or_dir).resolve()
    return _loaded(folder, (folder / MANIFEST).stat().st_mtime_ns, speaker)


@lru_cache(maxsize=4)
def _loaded(folder: Path, changed: int, speaker: str | None) -> Generator:
    try:
        return Generator(Writer(load_model(folder, "seq2seq"), speaker))
    except (KeyError, TypeError) as error:
        raise damaged(folder / MANIFEST) from error
