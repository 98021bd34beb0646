"""What `watch` is asked to do, and what it reports."""

from dataclasses import dataclass
from typing import Literal

from awkwardly.mailboxes.source import Mark
from awkwardly.records import InboxItem

Kind = Literal[
    "watching", "judged", "tag", "flag", "draft", "untag", "unflag", "undraft", "dismiss", "notice", "problem"
]


@dataclass(frozen=True, slots=True)
class Orders:
    """With none, nothing is written."""

    marks: tuple[Mark, ...] = ()
    drafts: bool = False
    dry_run: bool = False

    @classmethod
    def of(cls, tag: bool, flag: bool, drafts: bool, dry_run: bool = False) -> "Orders":
        return cls((Mark.TAG,) * tag + (Mark.FLAG,) * flag, drafts, dry_run)


@dataclass(frozen=True, slots=True)
class Event:
    event: Kind
    source: str
    id: str = ""
    text: str = ""  # a message's subject, or a notice
    item: InboxItem | None = None
    dry_run: bool = False


def removal(mark: Mark) -> Kind:
    return "untag" if mark is Mark.TAG else "unflag"
