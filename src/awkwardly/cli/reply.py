"""`reply`: a draft, which is never sent."""

import os
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import TYPE_CHECKING, Annotated

import typer

from awkwardly.cli.options import Account, Home, Me, open_assistant, terminal_login
from awkwardly.cli.show import PAST_ANSWER_KEYS, err
from awkwardly.errors import AwkwardlyError, InputError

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
    me: Me = None,
    home: Home = None,
    account: Account = None,
) -> None:
    """Write a threaded draft from a suggestion. Nothing is sent."""
    if save and (out or id == "-"):
        raise InputError("--save needs a stored message's ID, and no --out")
    message = sys.stdin.buffer.read() if id == "-" else id
    with open_assistant(home, account, me) as assistant:
        for warning in assistant.triage(message).warnings if id == "-" else assistant.item(id).warnings:
            err().print(f"Warning: {warning}", style="bold red")
        text = assistant.letter(message, _reply(assistant, message, choice))
        if edit:
            text = _edited(text)
        draft = assistant.draft(message, text, reply_all=reply_all, as_written=True)
        try:
            _deliver(assistant, id, draft, out, save=save, typed=edit)
        except (AwkwardlyError, OSError) as error:
            if not edit:
                raise
            kept = _write_new(Path(mkdtemp()), draft)
            raise InputError(f"{error}; what you wrote is kept in {kept}") from error
        if id != "-" and choice is not None and choice.isdecimal():
            assistant.choose(id, int(choice))


def _deliver(
    assistant: "Assistant", id: str, draft: bytes, out: Path | None, *, save: bool, typed: bool
) -> None:
    if save:
        print(f"Saved the draft in {assistant.save_draft(id, draft, login=terminal_login())}")
    elif str(out) == "-" or (out is None and id == "-"):
        sys.stdout.buffer.write(draft)
    elif out is not None and (out / "cur").is_dir():
        from awkwardly.mailboxes.drafts import save_draft_in_maildir

        print(f"Saved the draft in {save_draft_in_maildir(draft, out, suggested=not typed)}")
    else:
        print(f"Wrote the draft to {_write_new(out or Path(), draft)}")


def _reply(assistant: "Assistant", message: str | bytes, choice: str | None) -> int | str | None:
    if choice is None or choice.isdecimal():
        return None if choice is None else int(choice)
    if choice == "q":
        if not (text := assistant.questions(message).text):
            raise InputError("this message has no list of questions to answer; give a suggestion's number")
        return text
    if choice not in PAST_ANSWER_KEYS:
        raise InputError(
            f"{choice!r} is no suggestion; give its number, a for the past answer, or q for each question"
        )
    before = dict(zip(PAST_ANSWER_KEYS, assistant.offers(message).past_answers, strict=False))
    if not before:
        raise InputError("you have answered nothing like this before; give a suggestion's number")
    if choice not in before:
        raise InputError(f"there is no past answer {choice}; give {' or '.join(before)}")
    return before[choice].text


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
        if subprocess.run([*command, path], stdin=terminal, stdout=terminal).returncode:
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
