"""`reply`: a draft, which is never sent."""

import os
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import TYPE_CHECKING, Annotated

import typer

from awkwardly.cli.options import Account, Home, Json, Me, open_assistant, terminal_login
from awkwardly.cli.show import PAST_ANSWER_KEYS, counted, err, print_json
from awkwardly.errors import AwkwardlyError, InputError
from awkwardly.records import Written, as_json

if TYPE_CHECKING:
    from awkwardly.assistant import Assistant


def reply(
    id: Annotated[
        str, typer.Argument(metavar="ID", help="As `inbox` shows it; - reads a message from standard input.")
    ],
    choice: Annotated[
        str | None,
        typer.Argument(
            metavar="[N]",
            help="A suggestion's number; a, b or c for a past answer; q to answer each question in turn."
            " Without: all suggestions, one a line.",
        ),
    ] = None,
    write: Annotated[
        str | None,
        typer.Option(
            metavar="INSTRUCTION", help="Have your own language model write it, from a few words of yours."
        ),
    ] = None,
    reply_all: Annotated[bool, typer.Option("--all", help="Answer everyone.")] = False,
    edit: Annotated[bool, typer.Option("--edit", help="Open the text in your editor first.")] = False,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "-o", metavar="PATH", help="An .eml file, a Maildir, or - for standard output."
        ),
    ] = None,
    save: Annotated[
        bool, typer.Option("--save", help="Put it in the Drafts of the message's account.")
    ] = False,
    json: Json = False,
    me: Me = None,
    home: Home = None,
    account: Account = None,
) -> None:
    """Write a threaded draft from a suggestion, or with your language model. Nothing is sent."""
    if save and (out or id == "-"):
        raise InputError("--save needs a stored message's ID, and no --out")
    if write is not None and choice is not None:
        raise InputError(
            f"give either {choice!r} or --write, and put an instruction of several words in quotes"
        )
    if json and str(out) == "-":
        raise InputError("--json and --out - both need standard output; drop one")
    message = sys.stdin.buffer.read() if id == "-" else id
    with open_assistant(home, account, me) as assistant:
        # If there is nobody to write to, that is said before the owner or the model has written anything.
        assistant.draft(message, "", reply_all=reply_all, as_written=True)
        if write is None:
            for warning in assistant.triage(message).warnings if id == "-" else assistant.item(id).warnings:
                err().print(f"Warning: {warning}", style="bold red")
            record = {"text": assistant.letter(message, _reply(assistant, message, choice))}
        else:
            record = as_json(_written(assistant, message, write, json=json))
        if edit:
            record["text"] = _edited(record["text"])
        draft = assistant.draft(message, record["text"], reply_all=reply_all, as_written=True)
        place = None
        try:
            if save or out or not json:
                place = _deliver(assistant, id, draft, out, save=save, typed=edit or write is not None)
        except (AwkwardlyError, OSError) as error:
            if not edit and write is None:
                raise
            kept = _write_new(Path(mkdtemp()), draft)
            raise InputError(f"{error}; what you wrote is kept in {kept}") from error
        if json:
            print_json([record | {"saved_in": place and str(place)}])
        elif place:
            print(f"Wrote the draft to {place}" if isinstance(place, Path) else f"Saved the draft in {place}")
        if id != "-" and choice is not None and choice.isdecimal():
            assistant.choose(id, int(choice))


def _written(assistant: "Assistant", message: str | bytes, instruction: str, *, json: bool) -> Written:
    """The letter shows as it comes: on standard error, since standard output may be taking the draft."""
    writing = assistant.write(message, instruction)
    try:
        for piece in writing:
            if json:
                print_json([{"piece": piece}])
                sys.stdout.flush()
            else:
                print(piece, end="", file=sys.stderr, flush=True)
    finally:
        if not json and writing.written().text:
            print("\n", file=sys.stderr)
    written = writing.written()
    if written.gaps and not json:
        err().print(f"{counted(len(written.gaps), 'gap')} to fill, where the model made something up.")
    if not written.finished and not json:
        err().print("The draft is cut short; for a longer one, raise max_tokens in config.toml.")
    return written


def _deliver(
    assistant: "Assistant", id: str, draft: bytes, out: Path | None, *, save: bool, typed: bool
) -> str | Path | None:
    """Where the draft went: a mailbox's folder, a file, or None for standard output."""
    if save:
        return assistant.save_draft(id, draft, login=terminal_login())
    if str(out) == "-" or (out is None and id == "-"):
        sys.stdout.buffer.write(draft)
        return None
    if out is not None and (out / "cur").is_dir():
        from awkwardly.mailboxes.drafts import save_draft_in_maildir

        return str(save_draft_in_maildir(draft, out, suggested=not typed))
    return _write_new(out or Path(), draft)


def _reply(assistant: "Assistant", message: str | bytes, choice: str | None) -> int | str | None:
    if choice is None or choice.isdecimal():
        return None if choice is None else int(choice)
    if choice == "q":
        if not (text := assistant.questions(message).text):
            raise _nothing_to_offer(assistant, message, "this message has no list of questions to answer")
        return text
    if choice not in PAST_ANSWER_KEYS:
        raise InputError(
            f"{choice!r} is no suggestion; give its number, a for the past answer, or q for each question"
        )
    before = dict(zip(PAST_ANSWER_KEYS, assistant.offers(message).past_answers, strict=False))
    if not before:
        raise _nothing_to_offer(assistant, message, "you have answered nothing like this before")
    if choice not in before:
        raise InputError(f"there is no past answer {choice}; give {' or '.join(before)}")
    return before[choice].text


def _nothing_to_offer(assistant: "Assistant", message: str | bytes, usual_cause: str) -> InputError:
    from awkwardly.derive.warned import FORWARDS_SCAM
    from awkwardly.replies.silence import OWN_WORDS, WARNED

    if (cause := assistant.offers(message).silent_because) in (WARNED, OWN_WORDS, FORWARDS_SCAM):
        return InputError(f"there is no suggestion for this message: {cause}")
    return InputError(f"{usual_cause}; give a suggestion's number")


def _edited(text: str) -> str:
    import subprocess

    from awkwardly.mail.text import decode

    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        command = editor_command(editor, windows=os.name == "nt")
    except ValueError as error:
        raise InputError(f"cannot run the editor {editor!r}: {error}; mend VISUAL or EDITOR") from error
    with TemporaryDirectory() as folder:
        path = Path(folder, "reply.txt")
        path.write_text(f"{text}\n", "utf-8")
        # After a pipe, standard input is spent; standard error still leads to the terminal.
        terminal = sys.stderr if sys.stderr.isatty() else None
        try:
            edited = subprocess.run([*command, path], stdin=terminal, stdout=terminal)
        except OSError as error:
            raise InputError(
                f"cannot run the editor {editor!r}: {error.strerror}; mend VISUAL or EDITOR"
            ) from error
        if edited.returncode:
            raise InputError(f"the editor {editor} failed, so no draft was written")
        return decode(path.read_bytes()).strip()


def editor_command(editor: str, *, windows: bool) -> list[str]:
    """The words of an editor's command. On Windows a backslash is part of a path, and escapes nothing."""
    import shlex
    import shutil

    if program := shutil.which(editor):  # a path with spaces needs no quotes
        return [program]
    words = [word.strip('"') for word in shlex.split(editor, posix=False)] if windows else shlex.split(editor)
    return [shutil.which(word) or word for word in words[:1]] + words[1:]  # `code` is code.cmd on Windows


def _write_new(place: Path, draft: bytes) -> Path:
    """Never over a file that is there: it may be a draft that the owner has worked on."""
    path = place
    if place.is_dir():
        names = (f"reply{f'-{number}' * (number > 1)}.eml" for number in count(1))
        path = next(place / name for name in names if not (place / name).exists())
    try:
        path.touch(mode=0o600, exist_ok=False)
    except FileExistsError:
        raise InputError(f"{path} exists already; remove it, or choose another name with --out") from None
    path.write_bytes(draft)
    return path
