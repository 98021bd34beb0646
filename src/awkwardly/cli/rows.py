"""How messages, replies and accounts look in a terminal."""

import textwrap
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from awkwardly.cli.lines import NARROWEST, Line, Lines, indented, print_lines, shortened, styled, width_of
from awkwardly.cli.show import PAST_ANSWER_KEYS, UNFINISHED, counted, duration, out, percent
from awkwardly.mail.text import one_line
from awkwardly.records import (
    AccountStatus,
    HiddenItem,
    Hit,
    Hits,
    InboxItem,
    LeftOut,
    Listing,
    Sentence,
    Span,
    Standing,
    Suggestions,
    TodoItem,
    WaitingItem,
)

MARGIN, FACT_MARGIN = 6, 11
PAST_ANSWER_CHARACTERS, ASK_CHARACTERS = 200, 210
LONGEST_NAME, LEAST_SUBJECT = 24, 22


def day(moment: datetime) -> str:
    local = moment.astimezone()
    return f"{local.day} {local:%b %Y}"


def show_inbox(items: Listing[InboxItem], everything: bool) -> None:
    needed = sum(item.needs_reply for item in items)
    verb = "needs" if needed == 1 else "need"
    _heading(f"{counted(needed, 'message')} {verb} an answer" if needed else "Nothing needs an answer", items)
    several = len({item.account for item in items}) > 1
    print_lines(line for item in items[:needed] for line in _inbox_lines(item, items, several))
    if rest := items[needed:]:
        out().print(f"\n{len(rest):,} more, with no need of an answer", style="bold")
        print_lines(line for item in rest for line in _inbox_lines(item, items, several))
    hint = "awkwardly reply ID N writes a draft; done, snooze or dismiss ID hides a row." if needed else ""
    _footer(hint or "awkwardly inbox --all lists all unanswered mail." * (not everything), items.left_out)


def _inbox_lines(item: InboxItem, items: Listing[InboxItem], with_account: bool) -> Lines:
    chance = styled(percent(item.reply), "bold green" if item.needs_reply else "dim")
    yield from _row(
        chance, _named(item.sender_name, item.sender, item.stranger or bool(item.warnings)), item, items
    )
    yield from _quoted(item.asks)
    if item.needs_reply and item.preview and not item.asks:  # or its suggestions would answer unseen words
        preview = styled(one_line(item.preview), "dim")
        yield from indented(shortened(preview, max(out().width - MARGIN, NARROWEST)), MARGIN)
    marks = ["urgent"] * item.urgent + ["VIP"] * item.vip + _pressure(item.due, item.times_asked, items)
    yield from _marks(marks, [f"in {item.account}"] * with_account + list(item.reasons))
    yield from _warning_lines(item.warnings)
    yield from _warning_lines(
        f"this thread also has mail from {each} that may be a scam" for each in item.warned_senders
    )
    if item.overdue and item.usual_delay is not None:
        usual = f"You usually answer them in about {duration(item.usual_delay)}."
        yield from indented(styled(usual, "yellow"), MARGIN)
    if item.needs_reply:
        yield from _suggestion_lines(item.suggestions, MARGIN)


def _warning_lines(warnings: Iterable[str], margin: int = MARGIN) -> Lines:
    for each in warnings:
        yield from indented(styled(f"Warning: {one_line(each)}", "bold red"), margin)


def show_waiting(items: Listing[WaitingItem]) -> None:
    _heading(f"Waiting on {counted(len(items), 'answer')}" if items else "You are waiting on nobody", items)
    print_lines(line for item in items for line in _waiting_lines(item, items))
    hint = "awkwardly reply ID 1 writes the nudge; awkwardly done ID stops waiting."
    _footer(hint * bool(items), items.left_out)


def _waiting_lines(item: WaitingItem, items: Listing[WaitingItem]) -> Lines:
    who = _named(item.to_name, item.to, with_address=bool(item.warnings))
    yield from _row(styled("late" * item.overdue, "bold yellow"), who, item, items)
    yield from _quoted(item.asks)
    yield from _quoted(item.promises, "They wrote ")
    if others := [each.name or each.address for each in item.people[1:]]:
        yield from indented(styled(one_line(f"also asked: {', '.join(others)}"), "dim"), MARGIN)
    marks = [f"bounced for {each}" for each in item.bounced] + _pressure(item.due, item.times_asked, items)
    usual = [f"usually answers in about {duration(item.usual_delay)}"] if item.usual_delay else []
    yield from _marks(marks, usual)
    yield from _warning_lines(item.warnings)
    if item.overdue and item.nudge:
        yield from _choice("1", styled(item.nudge))


def show_todo(items: Listing[TodoItem]) -> None:
    _heading(f"{counted(len(items), 'thing')} to do" if items else "There is nothing to do", items)
    print_lines(line for item in items for line in _todo_lines(item, items))
    _footer(
        "awkwardly done ID ticks one off; awkwardly snooze ID WHEN puts it off." * bool(items), items.left_out
    )


def _todo_lines(item: TodoItem, items: Listing[TodoItem]) -> Lines:
    who = _named(item.who_name, item.who, with_address=item.kind != "promise" or bool(item.warnings))
    yield from _row(styled("late" * item.overdue, "bold yellow"), who, item, items)
    yield from _quoted([Sentence(item.text), *item.also] if item.text != item.subject else ())
    marks = ["your message bounced"] * (item.kind == "bounce") + _pressure(item.due, 1, items)
    yield from _marks(marks, {"promise": ["you promised this"], "notice": ["a notice"]}.get(item.kind, []))
    yield from _warning_lines(item.warnings)


def show_hidden(items: list[HiddenItem], standings: list[Standing]) -> None:
    out().print(f"{counted(len(items), 'message')} hidden" if items else "Nothing is hidden", style="bold")
    for item in items:
        headline = _headline([], _correspondent(item), styled(item.subject), day(item.date), item.id)
        why = f"snoozed until {snooze_end(item.until)}" if item.why == "snoozed" else item.why
        print_lines([[], headline, *_marks([], [why]), *_warning_lines(item.warnings)])
    if standings:
        out().print()
        show_facts(("VIP" if each.kind == "vip" else "Muted", each.who) for each in standings)
    if items or standings:
        out().print(
            "\nTo take one back, repeat its command with --undo: awkwardly done --undo ID.", style="dim"
        )


def snooze_end(until: datetime | None) -> str:
    return f"{until.astimezone():%a} {day(until)}, {until.astimezone():%H:%M}" if until else "somebody writes"


def show_hits(hits: Hits, limit: int) -> None:
    count = counted(len(hits), "message") if hits else "No message matches"
    out().print(f"{count}; a higher --limit may show more" if len(hits) == limit else count, style="bold")
    for hit in hits:
        subject = _with_matches(hit.subject, hit.subject_matches)
        headline = _headline(
            styled("sent" * hit.sent, "dim"), _correspondent(hit), subject, day(hit.date), hit.id
        )
        snippet = indented(_with_matches(hit.snippet, hit.snippet_matches), MARGIN) if hit.snippet else ()
        print_lines([[], headline, *snippet, *_warning_lines(hit.warnings)])


def _correspondent(item: Hit | HiddenItem) -> Line:
    if item.sent and item.to:
        return _named(f"to {item.to[0]}", "")
    if item.warnings:
        return _named(item.sender_name, item.sender, with_address=True)
    return _named(item.sender_name or item.sender, "")


def _with_matches(text: str, matches: Iterable[Span]) -> Line:
    shown: Line = []
    end = 0
    for each in matches:
        start = max(each.start, end)
        shown += styled(text[end:start]) + styled(text[start : each.end], "bold yellow")
        end = each.end
    return shown + styled(text[end:])


def show_suggestions(suggestions: Suggestions, warnings: Iterable[str] = ()) -> None:
    print_lines(_warning_lines(warnings, 0))
    print_lines(_suggestion_lines(suggestions, 0))


def _suggestion_lines(suggestions: Suggestions, margin: int) -> Lines:
    for number, suggestion in enumerate(suggestions, 1):
        yield from _choice(str(number), styled(one_line(suggestion.text)), margin)
    if not suggestions:
        yield from indented(styled(f"No suggestions: {suggestions.silent_because}", "dim"), margin)
    for key, before in zip(PAST_ANSWER_KEYS, suggestions.past_answers, strict=False):
        text = one_line(before.text)
        shown = text if len(text) <= PAST_ANSWER_CHARACTERS else f"{text[:PAST_ANSWER_CHARACTERS]}…"
        when = f"Answered before, to {before.to} on {day(before.date)}"
        when += f", about “{one_line(before.subject)}”:" if before.subject else ":"
        yield from _choice(key, styled(when, "dim") + styled(f"\n{shown}"), margin)


def show_facts(facts: Iterable[tuple[str, str]]) -> None:
    for name, value in facts:
        print_lines(indented(styled(one_line(value)), FACT_MARGIN, styled(name, "dim")))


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


def _heading(title: str, items: Listing[Any]) -> None:
    out().print(title, style="bold")
    if items.mail_ended:
        out().print(f"This mail ends on {day(items.as_of)}, so the list looks back from then.", style="dim")


def _footer(hint: str, left_out: LeftOut) -> None:
    """The last line counts all that the list does not show."""
    causes = [
        (left_out.older, "older (--days 90)"),
        (left_out.cold, "cold outreach (inbox --all)"),
        (left_out.fraud, "likely fraud (inbox --all)"),
        (left_out.muted, "muted (hidden)"),
        (left_out.snoozed, "snoozed (hidden)"),
        (left_out.bounced, "bounced (todo)"),
    ]
    counts = ", ".join(f"{count:,} {cause}" for count, cause in causes if count)
    if lines := list(filter(None, [hint, counts and f"Not listed: {counts}."])):
        out().print("\n".join(["", *lines]), style="dim")


def _row(mark: Line, who: Line, item: InboxItem | WaitingItem | TodoItem, items: Listing[Any]) -> Lines:
    """The subject gets a line of its own if the name and address leave too little room for it."""
    age = duration((items.as_of - item.date).total_seconds())
    room = out().width - MARGIN - width_of(who) - len(age) - len(item.id) - 6
    is_tight = room < min(len(item.subject), LEAST_SUBJECT)
    yield []
    yield _headline(mark, who, styled(" " if is_tight else item.subject), age, item.id)
    if is_tight:
        yield shortened(styled(" " * MARGIN + one_line(item.subject)), out().width)


def _named(name: str, address: str, with_address: bool = False) -> Line:
    """A name can be chosen freely, so it is shortened to leave room for the address."""
    shown = styled(name or address or "(no sender)", "bold")
    if name:
        shown = shortened(shown, max(min(LONGEST_NAME, 48 - len(address) * with_address), 4))
    return shown + styled(f" <{address}>", "dim") if name and address and with_address else shown


def _quoted(sentences: Iterable[Sentence], lead: str = "") -> Lines:
    for each in sentences:
        text = one_line(each.text)
        if len(text) > ASK_CHARACTERS:
            text = textwrap.shorten(text, ASK_CHARACTERS, placeholder="…")
        yield from indented(styled(f"{lead}“{text}”"), MARGIN)


def _pressure(due: date | None, times_asked: int, items: Listing[Any]) -> list[str]:
    said = [_due(due, items.as_of.astimezone().date())] if due else []
    return said + [f"asked {'twice' if times_asked == 2 else f'{times_asked} times'}"] * (times_asked > 1)


def _due(due: date, today: date) -> str:
    ahead = (due - today).days
    name = f"{due:%A}" if abs(ahead) < 7 else f"{due.day} {due:%b}"
    return f"{'was due' if ahead < 0 else 'due'} { {-1: 'yesterday', 0: 'today', 1: 'tomorrow'}.get(ahead, name) }"


def _marks(marks: list[str], reasons: list[str]) -> Lines:
    """What presses comes first. Reasons are left out where they would need a second line."""
    while len(reasons) > (not marks) and len(" · ".join(marks + reasons)) > out().width - MARGIN:
        reasons = reasons[:-1]
    line = [part for each in marks for part in styled(each, "dim yellow") + styled(" · ", "dim")]
    if line := line + styled(" · ".join(reasons), "dim") if reasons else line[:-1]:
        yield from indented(line, MARGIN)


def _headline(mark: Line, who: Line, subject: Line, age: str, id: str) -> Line:
    """One line at any width. The subject is shortened to fit."""
    tail, gap = f"  {age}  {id}", styled("  ")
    line = styled(" " * (MARGIN - 2 - width_of(mark))) + mark + gap + who + gap
    room = out().width - len(tail)
    line = shortened(line + (subject or styled("(no subject)")), room)
    return line + styled(" " * (room - width_of(line))) + styled(tail, "dim")


def _choice(key: str, text: Line, margin: int = MARGIN) -> Lines:
    return indented(text, margin + 2, styled(" " * margin + key, "cyan"))
