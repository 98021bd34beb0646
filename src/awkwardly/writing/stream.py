"""A draft as it is being written. It comes a sentence at a time, since each is checked before anybody sees it."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial

from awkwardly.encoder.language import ENGLISH, language_of
from awkwardly.errors import InputError, LanguageModelError
from awkwardly.inbox.drafts import Drafter, IdOrMessage
from awkwardly.mail.signoff import is_closing, split_courtesies
from awkwardly.mail.text import printable
from awkwardly.records import GapKind, Written
from awkwardly.replies.letters import with_attachment_note
from awkwardly.settings import LanguageModel, load_settings
from awkwardly.writing.brief import Brief, brief_for
from awkwardly.writing.gaps import Known
from awkwardly.writing.prompt import chat_for
from awkwardly.writing.server import Completion

LONGEST_INSTRUCTION = 2000  # characters
# A sentence is known to have ended once the next has begun. No date or number goes on across such a place.
_END = re.compile(r"(?<=\S)(?=\s*\n)|(?<=[^\W\d]{2}[.?!])(?= +[^\W\da-z])|(?<=[。？！])(?=.)")
_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.S)
# What a model puts around a letter: a header or a word to its user above it, and rules, fences or the prompt's tags.
_ABOVE = re.compile(
    r"\**(?:subject|re|to|cc|bcc|from|reply-to)\**:|(?:\w+\W+)?here(?:'s| is) .*\b(?:reply|draft|email)\b.*:$",
    re.I,
)
_FRAME = re.compile(r"-{3,}|`{3}\w*|</?mail>")
_PLACE_FOR_A_NAME = re.compile(r"\[[^]]*\bname\]", re.I)


def start_writing(drafter: Drafter, message: IdOrMessage, instruction: str) -> "Writing":
    """The settings are read anew, so that a running server or add-on obeys a change at once."""
    home = drafter.home
    if not (settings := load_settings(home.folder).language_model):
        raise InputError(
            f"no language model is set up; add [language_model] with its url and model to {home.folder / 'config.toml'}"
        )
    with home.reading():
        row = home.find(message)[1] if isinstance(message, str) else None
        brief = brief_for(*drafter.placed(message), row, drafter.days)
    return Writing(settings, brief, instruction, partial(drafter.letter, message))


class Writing:
    """Iterate over it, once, for the pieces of the letter. Joined, they are `written().text`.

    `letter` puts a text between the owner's greeting and sign-off, which take the place of the model's own.
    """

    def __init__(
        self, settings: LanguageModel, brief: Brief, instruction: str, letter: Callable[[str], str]
    ) -> None:
        if len(instruction := printable(instruction).strip()) > LONGEST_INSTRUCTION:
            raise InputError(f"the instruction is too long; say it in {LONGEST_INSTRUCTION} characters")
        self._completion = Completion(settings, chat_for(brief, instruction))
        languages = (brief.manner.language, language_of(instruction), ENGLISH)
        self._known = Known([instruction, *brief.mail()], languages)
        self._model, self._brief, self._letter = settings.model, brief, letter
        self._text, self._finished = "", False
        self._gaps: list[GapKind] = []
        self._pieces = self._write()

    def __iter__(self) -> Iterator[str]:
        for piece in self._pieces:
            self._text += piece
            yield piece

    def stop(self) -> None:
        """From any thread. The iteration then ends at once, and without an error."""
        self._completion.stop()

    def written(self) -> Written:
        """What has come so far."""
        return Written(self._text, tuple(self._gaps), self._finished, self._model)

    def finish(self) -> Written:
        """Wait for the rest."""
        for _ in self:
            pass
        return self.written()

    def _write(self) -> Iterator[str]:
        body, note = "", self._brief.manner.phrase("nothing_attached")
        with closing(self._completion.pieces()) as pieces:
            for sentence in _body(_sentences(pieces), self._brief):
                if self._completion.stopped:
                    return
                checked, gaps = self._known.with_gaps(sentence)
                self._gaps += gaps
                if note and body.endswith(note):
                    checked = re.sub(r"^ +", "\n", checked)
                # The note comes at once, since the letter may be stopped before its end.
                if note not in body:
                    checked = with_attachment_note(checked, self._brief.manner)
                yield checked if body else self._around(checked)[0] + checked
                body += checked
        if self._completion.stopped:
            return
        if not body:
            remedy = "raise max_tokens in config.toml" if self._completion.cut_short else "try again"
            raise LanguageModelError(f"{self._model} wrote no draft; {remedy}, or choose another model")
        self._finished = not self._completion.cut_short
        if ending := self._around(body)[1]:
            yield ending

    def _around(self, body: str) -> tuple[str, str]:
        before, _, after = f"\n\n{self._letter(body)}".partition(f"\n\n{body}")
        return f"{before}\n\n".lstrip(), after


def _sentences(pieces: Iterable[str]) -> Iterator[str]:
    """Sentences and lines, each with the space before it. They are the same however the pieces were cut."""
    heard, given = "", 0
    for piece in pieces:
        heard += piece
        *whole, _ = _END.split(_THOUGHTS.sub("", heard)[given:])
        for sentence in whole:
            given += len(sentence)
            yield printable(sentence)
    yield printable(_THOUGHTS.sub("", heard)[given:])


def _body(sentences: Iterable[str], brief: Brief) -> Iterator[str]:
    """Without what stands before the first thing that is said, and up to the model's sign-off."""
    begun = above = False
    for sentence in sentences:
        line = sentence.strip()
        starts_line = "\n" in sentence
        above = not begun and (_ABOVE.match(line) is not None or (above and not starts_line))
        if not line or above or _FRAME.fullmatch(line):
            continue
        if not begun:
            if first := _without_greeting(line):
                begun = True
                yield first
        elif starts_line and _is_sign_off(line, brief.owner):
            return
        else:
            yield re.sub(r"[ \t]*\n\s*\n", "\n\n", sentence.rstrip())


def _without_greeting(line: str) -> str:
    greeting = split_courtesies(f"{line}\n\nand so on")[0]
    rest = line[len(greeting) :].strip()
    return rest[:1].upper() + rest[1:] if greeting else line


def _is_sign_off(line: str, owner: str) -> bool:
    """A "Thanks!" may be all that there is to say, but "Thanks," and a name end a letter."""
    closing, _, name = (part.strip() for part in line.partition(","))
    if not is_closing(closing):
        name = line.lstrip("-– ")
    elif not name:
        return not line.endswith((".", "!"))
    is_owner = name.split()[:1] == [owner] and len(name.split()) <= 3 and not name.endswith((".", "?", "!"))
    return is_owner or _PLACE_FOR_A_NAME.fullmatch(name) is not None
