"""How messages, replies and accounts look in a terminal."""

from collections.abc import Iterable
from datetime import datetime

from rich.text import Text

from awkwardly.cli.show import PAST_ANSWER_KEYS, UNFINISHED, counted, duration, out, percent
from awkwardly.mail.text import one_line
from awkwardly.records import AccountStatus, Hits, InboxItem, Listing, Span, Suggestions, WaitingItem

MARGIN, FACT_MARGIN = 6, 11
PAST_ANSWER_CHARACTERS = 200


def day(date: datetime) -> str:
    local = date.astimezone()
    return f"{local.day} {local:%b %Y}"


def show_inbox(items: Listing[InboxItem], everything: bool) -> None:
    needed = sum(item.needs_reply for item in items)
    verb = "needs" if needed == 1 else "need"
    _heading(f"{counted(needed, 'message')} {verb} an answer" if needed else "Nothing needs an answer", items)
    several = len({item.account for item in items}) > 1
    for place, item in enumerate(items):
        if place == needed:
            out().print(f"\n{len(items) - needed:,} more, which can do without", style="bold")
        out().print()
        age = duration((items.as_of - item.date).total_seconds())
        chance = Text(percent(item.reply), "bold green" if item.needs_reply else "dim")
        _headline(chance, item.sender_name or item.sender, item.subject, age, item.id)
        _indented(Text(_fitting(list(item.reasons)) + f" · in {item.account}" * several, "dim"))
        show_warnings(item.warnings)
        if item.overdue and item.usual_delay is not None:
            _indented(Text(f"You usually answer them in about {duration(item.usual_delay)}.", "yellow"))
        if item.needs_reply:
            show_suggestions(item.suggestions)
    if needed:
        out().print(
            "\nawkwardly reply ID N writes a draft; awkwardly dismiss ID hides a message.", style="dim"
        )
    elif not everything:
        out().print("awkwardly inbox --all lists all unanswered mail.", style="dim")


def show_waiting(items: Listing[WaitingItem]) -> None:
    _heading(f"Waiting on {counted(len(items), 'answer')}" if items else "You are waiting on nobody", items)
    for item in items:
        out().print()
        age = duration((items.as_of - item.date).total_seconds())
        _headline(
            Text("late" * item.overdue, "bold yellow"), item.to_name or item.to, item.subject, age, item.id
        )
        if item.usual_delay is not None:
            _indented(Text(f"usually answers in about {duration(item.usual_delay)}", "dim"))
        if item.overdue and item.nudge:
            _choice("1", Text(item.nudge))
    if any(item.overdue for item in items):
        out().print(
            "\nawkwardly reply ID 1 writes the nudge; awkwardly dismiss ID stops waiting.", style="dim"
        )


def show_hits(hits: Hits, limit: int) -> None:
    count = counted(len(hits), "message") if hits else "No message matches"
    out().print(f"The first {count}; --limit shows more" if len(hits) == limit else count, style="bold")
    for hit in hits:
        who = f"to {hit.to[0]}" if hit.sent and hit.to else hit.sender_name or hit.sender
        out().print()
        _headline(
            Text("sent" * hit.sent, "dim"),
            who,
            _with_matches(hit.subject, hit.subject_matches),
            day(hit.date),
            hit.id,
        )
        if hit.snippet:
            _indented(_with_matches(hit.snippet, hit.snippet_matches))


def _with_matches(text: str, matches: Iterable[Span]) -> Text:
    shown = Text(text)
    for each in matches:
        shown.stylize("bold yellow", each.start, each.end)
    return shown


def show_warnings(warnings: Iterable[str], margin: int = MARGIN) -> None:
    for warning in warnings:
        _indented(Text(f"Warning: {one_line(warning)}", "bold red"), margin)


def show_suggestions(suggestions: Suggestions, margin: int = MARGIN) -> None:
    for number, suggestion in enumerate(suggestions, 1):
        _choice(str(number), Text(one_line(suggestion.text)), margin)
    if not suggestions:
        _indented(Text(f"No suggestions: {suggestions.silent_because}", "dim"), margin)
    for key, before in zip(PAST_ANSWER_KEYS, suggestions.past_answers, strict=False):
        text = one_line(before.text)
        shown = text if len(text) <= PAST_ANSWER_CHARACTERS else f"{text[:PAST_ANSWER_CHARACTERS]}…"
        when = f"Answered before, to {before.to} on {day(before.date)}:"
        _choice(key, Text.assemble((when, "dim"), f"\n{shown}"), margin)


def show_facts(facts: Iterable[tuple[str, str]]) -> None:
    for name, value in facts:
        _indented(Text(one_line(value)), FACT_MARGIN, Text(name, "dim"))


def account_facts(account: AccountStatus) -> list[tuple[str, str]]:
    facts = [
        ("Account", account.account),
        ("Owner", ", ".join(account.owner) or "unknown; name yourself with `learn --me ADDRESS`"),
        (
            "Received",
            f"{account.received:,}, of which you answered {account.replied:,} and forwarded {account.forwarded:,}",
        ),
        (
            "Sent",
            f"{account.sent:,}"
            if account.sent
            else "none, so your habits are unknown; learn your Sent folder too",
        ),
    ]
    if account.unfinished:
        facts.append(("Note", UNFINISHED))
    if account.dismissed:
        facts.append(("Dismissed", f"{account.dismissed:,}"))
    if account.first and account.last:
        facts.append(("Dates", f"{day(account.first)} to {day(account.last)}"))
    return facts


def _heading(title: str, items: Listing[InboxItem] | Listing[WaitingItem]) -> None:
    out().print(title, style="bold")
    if items.mail_ended:
        out().print(f"This mail ends on {day(items.as_of)}, so the list looks back from then.", style="dim")


def _headline(mark: Text, who: str, subject: str | Text, age: str, id: str) -> None:
    """One line at any width. The subject is shortened to fit."""
    mark.align("right", MARGIN - 2)
    tail = Text(f"  {age}  {id}", "dim")
    name = Text(who or "(no sender)", "bold")
    name.truncate(24, overflow="ellipsis")
    line = Text.assemble(mark, "  ", name, "  ", subject or "(no subject)")
    line.truncate(out().width - tail.cell_len, overflow="ellipsis", pad=True)
    out().print(line + tail)


def _indented(text: Text, margin: int = MARGIN, label: Text | None = None) -> None:
    """Wrapped beside a margin, at whose start the label stands."""
    lead = label or Text()
    for line in text.wrap(out(), max(out().width - margin, 20)):
        whole = Text.assemble(lead, " " * (margin - len(lead)), line)
        whole.rstrip()
        out().print(whole)
        lead = Text()


def _choice(key: str, text: Text, margin: int = MARGIN) -> None:
    _indented(text, margin + 2, Text(" " * margin + key, "cyan"))


def _fitting(reasons: list[str]) -> str:
    """The third reason is left out if it would need a line of its own."""
    whole = " · ".join(reasons)
    return whole if len(whole) <= out().width - MARGIN else " · ".join(reasons[:2])
