"""Lines of styled text that fit the terminal. They are Rich's segments, since its `Text` takes five times as long."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from rich.cells import cell_len
from rich.control import strip_control_codes
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from awkwardly.cli.show import out

Line: TypeAlias = list[Segment]
Lines: TypeAlias = Iterator[Line]
NARROWEST = 20
_END = Segment.line()
# Each of these characters takes one column, so Rich need not measure.
_is_narrow = re.compile("[ -~¡-¬®-ÿ‘-”…]*").fullmatch


def styled(text: str, style: str = "") -> Line:
    shown = text if text.isprintable() else strip_control_codes(text)
    return [Segment(shown, Style.parse(style) if style else None)] if shown else []


def width_of(line: Line) -> int:
    plain = "".join([part.text for part in line])
    return len(plain) if _is_narrow(plain) else cell_len(plain)


def shortened(line: Line, width: int) -> Line:
    if width_of(line) <= width:
        return line
    kept = Segment.adjust_line_length(line, max(width - 1, 0))
    return [*kept, Segment("…", kept[-1].style if kept else None)]


def wrapped(line: Line, width: int) -> list[Line]:
    plain = "".join([part.text for part in line])
    if plain.isprintable() and width_of(line) <= width:
        return [line]
    if len(line) == 1 and _is_narrow(plain):
        filled = re.findall(rf"\S.{{0,{width - 1}}}(?<! )(?= |$)", plain)
        if " ".join(filled) == plain:  # Otherwise a word is longer than a line.
            return [[Segment(each, line[0].style)] for each in filled]
    pieces = Text.assemble(*((part.text, part.style or "") for part in line)).wrap(out(), width)
    for piece in pieces:
        piece.rstrip()
    return [list(piece.render(out())) for piece in pieces]


def indented(line: Line, margin: int, label: Line | None = None) -> Lines:
    """Wrapped beside a margin, at whose start the label stands."""
    lead = label or []
    for piece in wrapped(line, max(out().width - margin, NARROWEST)):
        space = margin - sum([len(part.text) for part in lead])
        yield [*lead, Segment(" " * space), *piece] if any(part.text for part in piece) else lead
        lead = []


def print_lines(lines: Iterable[Line]) -> None:
    out().print(Segments([part for line in lines for part in (*line, _END)]), crop=False)
