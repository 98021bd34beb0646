"""The owner's controls over the lists, and what they have put away."""

import re
from collections.abc import Iterator
from datetime import datetime

from awkwardly.derive import stages
from awkwardly.derive.account import Account
from awkwardly.derive.results import Results
from awkwardly.errors import InputError, NotFoundError
from awkwardly.home import Home
from awkwardly.inbox.belief import warnings_of
from awkwardly.inbox.owed import Owed
from awkwardly.inbox.rows import moment
from awkwardly.mail.addresses import canonical, parse_addresses
from awkwardly.records import HiddenItem, Standing
from awkwardly.store import accounts, controls, conversations, corrections, derived, lookup, timeline
from awkwardly.store.controls import Aside, Kind, Part
from awkwardly.store.envelope import short_id

_DOMAIN = re.compile(r"[\w-]+(?:\.[\w-]+)+")
_COMMANDS = {"done": "done", "snoozed": "snooze", "dismissed": "dismiss", "muted": "mute"}


def put_aside(home: Home, id: str, kind: Kind, until: datetime | None = None, *, undo: bool) -> None:
    with home.writing() as sql:
        account, row = home.find(id)
        parts: list[Part] = ["promises"]
        if not lookup.names_promises(id):
            # The message's own id also stands for its promises, unless it has asks for it to stand for.
            reading = Results(account).reading(row)
            parts = ["asks", "promises"] if reading.promises and not reading.asks else ["asks"]
        if undo:
            _refuse_wrong_undo(account, row, parts, kind)
        for part in parts:
            if undo:
                controls.bring_back(sql, row, part, kind)
            else:
                controls.put_aside(sql, row, part, kind, int(until.timestamp()) if until else None)
        accounts.touch(sql, account.row.id)


def dismiss(home: Home, id: str, *, undo: bool) -> None:
    """There is nothing to learn from a dismissed promise, so it counts as done."""
    if lookup.names_promises(id):
        put_aside(home, id, "done", undo=undo)
        return
    with home.writing() as sql:
        account, row = home.find(id)
        if undo:
            _refuse_wrong_undo(account, row, ["asks"], "dismissed")
        corrections.set_dismissed(sql, row, not undo)
        account.ranker.keep_example(row)
        stages.run(account, stages.FIT)


def _refuse_wrong_undo(account: Account, row: int, parts: list[Part], kind: Kind) -> None:
    """Undoing one control would seem to bring back a row that another one keeps hidden."""
    asides = controls.asides(account.sql, account.row.id)
    causes: list[str] = [each.kind for each in asides if each.row == row and each.part in parts]
    if account.standing(Results(account).message(row)) == "muted":
        causes.append("muted")
    if causes and kind not in causes:
        used, named = _COMMANDS[causes[0]], _COMMANDS[kind]
        raise InputError(f"this row was put away by `{used}`, not `{named}`; use `awkwardly {used} --undo`")


def set_standing(home: Home, standing: Standing, *, undo: bool) -> Standing:
    standing = Standing(_sender_named(standing.who), standing.kind)
    with home.writing() as sql:
        if not controls.set_standing(sql, standing, undo=undo):
            state = "a VIP" if standing.kind == "vip" else "muted"
            raise NotFoundError(f"{standing.who} is not {state}; `awkwardly hidden` shows who is")
        for account in accounts.every(sql):
            derived.mark_changed(sql, account.id, stages.STANDINGS.name)
    return standing


def hidden(home: Home, days: float) -> list[HiddenItem]:
    with home.reading():
        listers = [Owed(Results(account), "inbox", days) for account in home.in_view()]
        found = {(each.account, each.id): each for owed in listers for each in _hidden_items(owed)}
    return sorted(found.values(), key=lambda each: each.date, reverse=True)


def _hidden_items(owed: Owed) -> list[HiddenItem]:
    found = list(_hidden_in(owed))
    warnings = warnings_of(owed.results, [row for row, _ in found])
    return [_hidden_item(owed.results, row, aside, warnings[row]) for row, aside in found]


def _hidden_in(owed: Owed) -> Iterator[tuple[int, Aside | None]]:
    """Of muted mail, only what is unanswered within the inbox's window."""
    account = owed.results.account
    sql, row = account.sql, account.row
    for member in owed.unanswered() if account.standings else ():
        if account.standing(owed.results.message(member.row)) == "muted":
            yield member.row, None
    whole = {each.row for each in owed.asides.all if each.part == "asks" and each.kind != "dismissed"}
    snoozed = [each.row for each in owed.asides.all if each.kind == "snoozed"]
    sleeping = {
        aside
        for conversation in conversations.conversations(sql, row.id, row.addresses, snoozed)
        for member in conversation
        for aside in owed.asides.holding(member, conversation)
    }
    for aside in owed.asides.all:
        if aside.part == "promises" and aside.row in whole and not owed.results.reading(aside.row).asks:
            continue  # One id put both parts aside.
        if aside.kind != "snoozed" or aside in sleeping:
            yield aside.row, aside


def _hidden_item(results: Results, row: int, aside: Aside | None, warnings: tuple[str, ...]) -> HiddenItem:
    message, head = results.message(row), timeline.head_of(results.account.sql, row)
    return HiddenItem(
        id=short_id(head.key) + lookup.PROMISED * bool(aside and aside.part == "promises"),
        account=results.account.row.name,
        message_id=message.message_id,
        sender=message.sender.email,
        sender_name=message.sender.name,
        subject=message.subject,
        date=moment(head.date),
        why=aside.kind if aside else "muted",
        until=moment(aside.until) if aside and aside.until else None,
        to=tuple(each.email or each.name for each in message.to),
        sent=bool(head.sent),
        warnings=warnings,
    )


def _sender_named(typed: str) -> str:
    """An address or a domain, as `Account.standing` looks it up."""
    if _DOMAIN.fullmatch(domain := typed.strip().lower().removeprefix("*").removeprefix("@")):
        return domain
    found = parse_addresses(typed)
    if len(found) != 1 or not re.fullmatch(r"[^@]+@[^@]+", found[0].email):
        raise InputError(f"{typed!r} is no address or domain; write dana@example.org or example.org")
    return canonical(found[0].email)
