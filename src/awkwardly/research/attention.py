"""Show where a classifier looked: the darker a word, the more attention it had."""

from html import escape

from rich.text import Text

from awkwardly.mail.text import one_line
from awkwardly.research.classifier import Prediction

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Attention</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<body style="font: 17px/1.9 system-ui, sans-serif; max-width: 44em; margin: 2em auto; padding: 0 1em">
<h1 style="font-size: 1.1em">{chances}</h1>
<p>{words}</p>
"""


def _shades(prediction: Prediction) -> list[tuple[str, float, float]]:
    top = max((share for _, share in prediction.attention), default=1)
    return [(one_line(word), share, share / top) for word, share in prediction.attention]


def chances_line(prediction: Prediction) -> str:
    ranked = sorted(prediction.chances.items(), key=lambda pair: -pair[1])
    return ", ".join(f"{one_line(label)} {chance:.0%}" for label, chance in ranked)


def attention_text(prediction: Prediction) -> Text:
    """For a terminal. Faint words keep the terminal's own colours."""
    words = (
        Text(
            word, f"black on rgb(255,{255 - round(105 * shade)},{255 - round(255 * shade)})" * (shade > 0.15)
        )
        for word, _, shade in _shades(prediction)
    )
    return Text(" ").join(words)


def attention_page(prediction: Prediction) -> str:
    words = (
        f'<span title="{share:.1%}" style="background: rgb(255 150 0 / {shade:.2f})">{escape(word)}</span>'
        for word, share, shade in _shades(prediction)
    )
    return _PAGE.format(chances=escape(chances_line(prediction)), words="\n".join(words))
