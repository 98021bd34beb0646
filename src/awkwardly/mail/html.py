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
# So each becomes a span, with its name as an attribute.
_FORMATTING = r"((?i:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u))(?=[\s/>])"
_OPENING, _CLOSING = re.compile(f"<{_FORMATTING}"), re.compile(f"</{_FORMATTING}")
_CROWDED_TAG = re.compile(
    rf"""<[a-zA-Z](?:[\s/]*+[^\s/<>"']++(?:"[^"<]*+"|'[^'<]*+')?+){{{limits.HTML_ATTRIBUTES}}}"""
)
_CELLS = ("td", "th")
_STRUCK = frozenset(("s", "strike", "del"))
_WORDS = re.compile(r"\S(?:.*\S)?", re.DOTALL)
_LINK = re.compile(r"(?i:(https?://(?:www\.)?)|mailto:)([^\s<>]{1,2000})")
_EMPTY_CELL = "–"
_PADDING = " \u200c\u034f\u00ad"  # what newsletters fill out their preview line with
_DEEPEST_MARK = 20


class _Context(NamedTuple):
    quoted: int = 0
    preformatted: bool = False
    tiny: bool = False  # layouts set a zero font size on a cell and a real one inside it
    struck: bool = False
    columns: int = 0  # how many the enclosing table of data has; 0 in a layout table or outside tables


class _Open(NamedTuple):
    """An element whose end is still to come."""

    node: LexborNode
    outer: _Context
    ends_line: bool
    leaves_gap: bool
    said_before: int  # the length of the page's `said` when it began
    link: str


class _Page:
    """Lines of text, built piece by piece."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.pieces: list[str] = []
        self.said: list[str] = []  # every piece that is not blank
        self.bullet = ""  # held back until the list item's first words, which may be in a nested paragraph

    def write(self, text: str, context: _Context) -> None:
        if text and not text.isspace():
            self.said.append(text)
            text = self.bullet + (_WORDS.sub(r"~~\g<0>~~", text) if context.struck else text)
            self.bullet = ""
        self.pieces.append(text)

    def close(self, element: _Open, context: _Context) -> None:
        label = self.said[element.said_before : element.said_before + 20]
        if label and element.link:
            self.pieces.append(_address_after("".join(label), element.link))
        elif not label and context.columns and element.node.tag in _CELLS:
            self.pieces.append(_EMPTY_CELL)
        elif not label and element.node.tag == "li":
            self.bullet = ""
        if element.ends_line:
            self.end_line(context)
        if element.leaves_gap:
            self.end_line(context, even_empty=True)

    def end_line(self, context: _Context, *, even_empty: bool = False) -> None:
        if not self.pieces and not even_empty:
            return
        text = "".join(self.pieces)
        self.pieces.clear()
        if context.columns and not text.replace(_EMPTY_CELL, "").replace("|", "").strip():
            return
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
    """The visible text within the first `tags` tags. Raises MessageError if the HTML exceeds a limit."""
    if html.count("<") > tags:
        html = html[: next(islice(re.finditer("<", html), tags, None)).start()]
    if len(html) > 50_000 and _CROWDED_TAG.search(html):  # the parser's time is quadratic in their number
        raise MessageError(f"an HTML tag in it has more than {limits.HTML_ATTRIBUTES} attributes")
    body = LexborHTMLParser(_CLOSING.sub("</span", _OPENING.sub(r"<span \1", html))).body
    page, context = _Page(), _Context()
    opened: list[_Open] = []
    numbers: dict[int, int] = {}  # by the depth of a numbered list's items: the next one's number
    node = body.first_child if body else None
    while node is not None or opened:
        if node is None:
            element = opened.pop()
            page.close(element, context)
            node, context = element.node, element.outer
        elif (tag := node.tag) == "-text":
            if not context.tiny:
                page.write(node.text_content or "", context)
        elif tag == "br" and context.columns > 2:
            page.pieces.append(" ")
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
                # In a wide table of data each row stays on one line, whatever its cells hold.
                if block := tag in _BLOCKS and (context.columns <= 2 or tag == "tr"):
                    page.end_line(context)
                elif tag in _BLOCKS:
                    page.pieces.append(" ")
                if tag == "table":
                    inner = inner._replace(columns=_columns_of_data(node))
                elif tag in _CELLS:
                    page.pieces.append(" | " if context.columns > 2 and "".join(page.pieces).strip() else " ")
                elif tag == "ol":
                    numbers[len(opened) + 1] = _number(attributes.get("start"), 1)
                elif tag == "li" and opened and opened[-1].node.tag == "ol":
                    number = _number(attributes.get("value"), numbers[len(opened)])
                    page.bullet, numbers[len(opened)] = f"{number}. ", number + 1
                elif tag == "li":
                    page.bullet = "- "
                elif tag == "img" and (alt := (attributes.get("alt") or "").strip()):
                    page.write(f"[{alt}]", context)
                elif tag in _STRUCK or not _STRUCK.isdisjoint(attributes):
                    inner = inner._replace(struck=True)
                # Word makes each line a paragraph, and leaves no space between them.
                spaced = block and tag in _PARAGRAPHS and "MsoNormal" not in (attributes.get("class") or "")
                link = "a" in attributes and attributes.get("href")
                opened.append(_Open(node, context, block, spaced, len(page.said), link or ""))
                node, context = node.first_child, inner
                continue
        node = node.next
    page.end_line(context)
    return "\n".join(page.lines).rstrip()


def _number(written: str | None, otherwise: int) -> int:
    return int(written) if written and written.isdecimal() and len(written) < 10 else otherwise


def _address_after(label: str, link: str) -> str:
    """A link's address as mail programs write it in plain text, unless its label already says it."""
    if not (found := _LINK.fullmatch(link.strip())):
        return ""
    if not found[1]:
        return "" if "@" in label else f" <{found[2].partition('?')[0]}>"
    shown = re.sub(r"^(?:https?://)?(?:www\.)?", "", label.strip().lower())
    return "" if shown.rstrip("/") == found[2].lower().rstrip("/") else f" <{found[0]}>"


def _columns_of_data(table: LexborNode) -> int:
    """How many columns it has, or 0 if it only lays a page out: it is ragged, holds tables or has a blank column."""
    if table.attributes.get("role") == "presentation":
        return 0
    rows = [
        [cell for cell in row.iter() if cell.tag in _CELLS] for part in table.iter() for row in part.iter()
    ]
    # A heading or a total may span several columns, so the widest rows decide.
    width = max(map(len, rows), default=0)
    full = [row for row in rows if len(row) == width]
    if width < 2 or len(full) < 2:
        return 0
    has_text = all(any(cell.text().strip() for cell in column) for column in zip(*full, strict=True))
    return width if has_text and not any(cell.css_first("table") for row in rows for cell in row) else 0


@lru_cache(maxsize=1024)
def _enter(tag: str, style: str, context: _Context) -> _Context | None:
    """The context inside an element, or None if it is hidden."""
    style = "".join(style.lower().split())
    if _HIDDEN.search(style) or ("overflow:hidden" in style and _CLIPPED.search(style)):
        return None
    quoted, preformatted, tiny, struck, columns = context
    if size := _FONT_SIZE.search(style):
        tiny = bool(size[1]) and (not size[1].strip("0.") or (size[1] == "1" and bool(size[2])))
    indent = "border:none" in style and "border-left" not in style  # Gmail indents with a blockquote
    return _Context(
        quoted + (tag == "blockquote" and not indent),
        preformatted or tag == "pre" or "white-space:pre" in style,
        tiny,
        struck or "line-through" in style,
        columns,
    )
