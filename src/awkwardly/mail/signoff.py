"""The greeting and the sign-off around what a message says."""

import re

from awkwardly.mail.words import any_of, words

POSTSCRIPT = re.compile(r"\s*+\(?(?:[Pp]\.? ?){1,2}[Ss](?:[.:,;)-]|\s)")

_CLOSINGS = words("closings") | words("thanks")
_NOT_NAMES = words("not_courtesy_names")
_PARTICLES = frozenset(("and", "&", "de", "der", "van", "von", "da", "di", "la", "al"))
_AUDIENCES = frozenset(("all", "team", "everyone", "everybody", "folks", "guys", "there", "both", "again"))
_HELLO = re.compile(rf"{any_of('greetings')}\b[ ,]*+")
_ADDRESSEE = re.compile(
    r"([^\n]{0,50}?)[ \t]*+(?:[,!:;]++|[ \t][-–—]++|[-–—]++(?=\s)|(?<!\b[MD][rs])(?<!Mrs)\.++|(?=\n))"
)
_PAUSE = re.compile(r"[,!]| - |\.  ")
_NAME_WORD = re.compile(r"[^\W\d_]++(?:[.'’/-][^\W\d_]++)*+\.?")
_BETWEEN_TRIMMINGS = re.compile(r"\w.*\w")


def is_closing(line: str) -> bool:
    """Whether a line is only "Best regards,", "Thanks!" or the like."""
    found = _BETWEEN_TRIMMINGS.search(line) if len(line) < 50 else None
    return found is not None and found[0].lower() in _CLOSINGS


def is_name(text: str) -> bool:
    """Whether a few words look like someone's name."""
    parts = text[:80].strip().lstrip("-–—~/* ").rstrip("*").split()
    return 0 < len(parts) <= 4 and all(
        part in _PARTICLES
        or (
            not part[0].islower()
            and _NAME_WORD.fullmatch(part)
            and part.lower().rstrip(".") not in _NOT_NAMES
        )
        for part in parts
    )


def split_courtesies(text: str, name: str = "") -> tuple[str, str, str]:
    """Splits own text into greeting, core and sign-off. The core is empty only if the text is.

    A postscript is part of the core. The sender's first `name`, if known, is also recognised in lower case
    and at the end of the last sentence.
    """
    text = text.strip()
    start = _greeting_end(text)
    lines = text[start:].strip().rsplit("\n", 30)
    postscript = next((at for at in range(1, len(lines)) if POSTSCRIPT.match(lines[at])), len(lines))
    core, sign_off = _split_sign_off(lines[:postscript], name)
    if postscript < len(lines):
        core += "\n\n" + "\n".join(lines[postscript:]).strip()
    return text[:start].strip(), core, sign_off


def _greeting_end(text: str) -> int:
    hello = _HELLO.match(text[:40].replace("İ", "I").lower())
    start = hello.end() if hello else 0
    found = _ADDRESSEE.match(text, start)
    if found and found.end() < len(text):
        who = found[1]
        alone = not text[found.end() : found.end() + 200].partition("\n")[0].strip()
        if who.lower() in _AUDIENCES or is_name(who):
            marked = found[0].rstrip().endswith((",", ":", ";", "-", "–", "—"))
            if hello or (marked and (alone or found[0].endswith("-")) and not is_closing(who)):
                return found.end()
        elif hello and (not who or (alone and len(who.split()) == 1 and "," not in hello[0])):
            return found.end()
    return start if hello and "," in hello[0] and start < len(text) else 0


def _split_sign_off(lines: list[str], name: str) -> tuple[str, str]:
    filled = [at for at, line in enumerate(lines) if line.strip()]
    end = len(lines)
    if len(filled) > 1 and _is_signed(lines, filled[-1], filled[-2], name):
        end = filled.pop()
    for _ in range(2):  # "Thanks!" above "Best,"
        if len(filled) > 1 and is_closing(lines[filled[-1]]):
            end = filled.pop()
    core, sign_off = "\n".join(lines[:end]).strip(), "\n".join(lines[end:]).strip()
    if name and not sign_off and core[-len(name) :].lower() == name.lower():
        said = core[: -len(name)].rstrip(" -")
        if said.endswith((".", "!", "?")) and len(said) < len(core) - len(name):
            return said, core[len(said) :].strip()
    return core, sign_off


def _is_signed(lines: list[str], last: int, previous: int, name: str) -> bool:
    line, above = lines[last].strip(), lines[previous].strip()
    if len(line) > 60 or is_closing(line):
        return False
    closing, who, *_ = (*_PAUSE.split(line, maxsplit=1), "")
    if line.strip("-–—~ .").lower() == name.lower() != "" or (is_closing(closing) and is_name(who)):
        return True
    if is_closing(above) and (is_name(closing) or (line.isalpha() and line.lower() not in _NOT_NAMES)):
        return True
    finished = above.endswith((".", "!", "?", ")")) or (last - previous > 1 and not above.endswith(":"))
    initials = len(line) <= 3 and line.isalpha() and line.lower() not in _NOT_NAMES
    return finished and (initials or (is_name(line) and not line.endswith(".")))
