"""HTML as the text that a reader sees, with quoted blocks marked by ">" as in plain mail."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from awkwardly.errors import MessageError
from awkwardly.mail import limits

_UNSEEN = frozenset(("script", "style", "title", "head", "template", "svg", "select", "iframe", "-comment"))
_PARAGRAPHS = frozenset(("p", "h1", "h2", "h3", "h4", "h5", "h6"))
_BLOCKS = _PARAGRAPHS | {
    *("div", "table", "tr", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "pre", "center", "address"),
    *("section", "article", "header", "footer", "main", "aside", "nav", "figure", "form", "fieldset"),
}
_HIDDEN = re.compile(r"display:none|visibility:hidden|(?<![\w-])opacity:0(?![.\d]*[1-9])")
_CLIPPED = re.compile(r"(?<!line-)(?<!min-)height:0(?![.\d]*[1-9])")
_FONT_SIZE = re.compile(r"font-size:([\d.]*+)(px|pt)?")
# HTML parsers reopen each unclosed formatting tag in every later block, so a few kilobytes can fill memory.
_FORMATTING = r"(?i:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])"
_OPENING, _CLOSING = re.compile(f"<{_FORMATTING}"), re.compile(f"</{_FORMATTING}")
_CROWDED_TAG = re.compile(
    rf"""<[a-zA-Z](?:[\s/]*+[^\s/<>"']++(?:"[^"<]*+"|'[^'<]*+')?+){{{limits.HTML_ATTRIBUTES}}}"""
)
_LEADS = {"li": "- ", "td": " ", "th": " "}
_PADDING = " \u200c\u034f\u00ad"  # what newsletters fill out their preview line with
_DEEPEST_MARK = 20


class _Context(NamedTuple):
    quoted: int = 0
    preformatted: bool = False
    tiny: bool = False  # layouts set a zero font size on a cell and a real one inside it


class _Page:
    """Lines of text, built piece by piece."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.pieces: list[str] = []

    def end_line(self, context: _Context, *, even_empty: bool = False) -> None:
        if not self.pieces and not even_empty:
            return
        text = "".join(self.pieces)
        self.pieces.clear()
        if context.preformatted:
            lines = text.split("\n")
        elif (line := " ".join(text.split())) or even_empty or "\xa0" in text:
            lines = [line if line.strip(_PADDING) else ""]
        else:
            return
        mark = "> " * min(context.quoted, _DEEPEST_MARK)
        for line in lines:
            if line or (self.lines and self.lines[-1].strip("> ")):
                self.lines.append(mark + ("-- " if line == "--" and text.endswith(("- ", "-\xa0")) else line))


def html_to_text(html: str, tags: int = limits.HTML_TAGS) -> str:
    """The visible text, up to so many tags. Raises MessageError past a limit."""
    if html.count("<") > tags:
        html = html[: next(islice(re.finditer("<", html), tags, None)).start()]
    if len(html) > 50_000 and _CROWDED_TAG.search(html):  # the parser's time is quadratic in their number
        raise MessageError(f"an HTML tag in it has more than {limits.HTML_ATTRIBUTES} attributes")
    body = LexborHTMLParser(_CLOSING.sub("</span", _OPENING.sub("<span", html))).body
    page, context = _Page(), _Context()
    # Each open element, with the context outside it, and whether it ends a line and leaves an empty one.
    opened: list[tuple[LexborNode, _Context, bool, bool]] = []
    node = body.first_child if body else None
    while node is not None or opened:
        if node is None:
            node, outer, block, spaced = opened.pop()
            if block:
                page.end_line(context)
            if spaced:
                page.end_line(context, even_empty=True)
            context = outer
        elif (tag := node.tag) == "-text":
            if not context.tiny:
                page.pieces.append(node.text_content or "")
        elif tag == "br":
            page.end_line(context, even_empty=True)
        elif tag == "hr":
            page.end_line(context)
            page.pieces.append("_" * 32)  # as Outlook writes it in plain text
            page.end_line(context)
        elif tag and tag not in _UNSEEN and "hidden" not in (attributes := node.attributes):
            if len(opened) >= limits.HTML_DEPTH:
                raise MessageError(f"its HTML is nested more than {limits.HTML_DEPTH} deep")
            if inner := _enter(tag, (attributes.get("style") or "")[:2000], context):
                if block := tag in _BLOCKS:
                    page.end_line(context)
                if tag in _LEADS:
                    page.pieces.append(_LEADS[tag])
                # Word makes each line a paragraph, and leaves no space between them.
                spaced = tag in _PARAGRAPHS and "MsoNormal" not in (attributes.get("class") or "")
                opened.append((node, context, block, spaced))
                node, context = node.first_child, inner
                continue
        node = node.next
    page.end_line(context)
    return "\n".join(page.lines).rstrip()


@lru_cache(maxsize=1024)
def _enter(tag: str, style: str, context: _Context) -> _Context | None:
    """The context inside an element, or None if it is hidden."""
    style = "".join(style.lower().split())
    if _HIDDEN.search(style) or ("overflow:hidden" in style and _CLIPPED.search(style)):
        return None
    quoted, preformatted, tiny = context
    if size := _FONT_SIZE.search(style):
        tiny = bool(size[1]) and (not size[1].strip("0.") or (size[1] == "1" and bool(size[2])))
    indent = "border:none" in style and "border-left" not in style  # Gmail's indent button makes one
    return _Context(
        quoted + (tag == "blockquote" and not indent),
        preformatted or tag == "pre" or "white-space:pre" in style,
        tiny,
    )
