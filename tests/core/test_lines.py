"""Lines are cut and wrapped as Rich's own `Text` would."""

import pytest
from rich.text import Text

from awkwardly.cli.lines import shortened, styled, wrapped
from awkwardly.cli.show import out

TEXTS = [
    "Short.",
    "“Could you send me the signed lease, and the keys, by Friday at the latest?”",
    "See https://example.org/a/link/that/is/longer/than/any/line for it",
    "Two  spaces   stand between some of these words here",
    "契約書を金曜日までに送っていただけますか。 Thanks, and see you then",
    "A first line\nand a second one, which is a little longer",
    "A bell\x07 and a return\r are left out of this line",
]


def plain(line):
    return "".join(part.text for part in line)


@pytest.mark.parametrize("text", TEXTS)
def test_wrapping(text):
    for width in range(20, 80):
        expected = [line.plain.rstrip() for line in Text(text).wrap(out(), width)]
        assert list(map(plain, wrapped(styled(text, "dim"), width))) == expected


@pytest.mark.parametrize("text", [each for each in TEXTS if "\n" not in each])
def test_shortening(text):
    for width in range(4, 80):
        expected = Text(text)
        expected.truncate(width, overflow="ellipsis")
        assert plain(shortened(styled(text[:3], "bold") + styled(text[3:]), width)) == expected.plain
