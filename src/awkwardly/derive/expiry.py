"""Which stored suggestions a change has outdated. Making one again takes the encoder, so the others stay."""

import sqlite3
from collections.abc import Callable
from typing import Any

from awkwardly.replies.answered import resembling
from awkwardly.replies.reply_set import ReplySet
from awkwardly.replies.voice import Voice
from awkwardly.store import contents, derived

MOST_CHECKED = 2000  # the newest; older ones have mostly left the inbox
MOST_ANSWERS = 50  # more come from an import, which outdates too much to be worth checking


def after_choice(sql: sqlite3.Connection, account: int, chosen_for: int, act: str) -> None:
    """The message's own suggestions stay, so that their numbers do."""
    _expire(
        sql, account, lambda row, offers: row != chosen_for and any(each["act"] == act for each in offers)
    )


def after_new_voice(sql: sqlite3.Connection, account: int, old: Voice, new: Voice, replies: ReplySet) -> None:
    # An act's reply is left out where it would repeat another's, so the old words count as well as the intent.
    was = {each.name: old.wording(each.name) for each in replies}
    if changed := {intent: text for intent, text in was.items() if text != new.wording(intent)}:
        texts = set(changed.values())
        _expire(
            sql,
            account,
            lambda _, offers: any(each["intent"] in changed or each["text"] in texts for each in offers),
        )


def after_new_answers(sql: sqlite3.Connection, account: int, answered: list[int]) -> None:
    """What the owner said to these may be shown as "answered before" beside like messages."""
    if len(answered) > MOST_ANSWERS:
        derived.expire_suggestions(sql, derived.suggested(sql, account))
    elif answered:
        is_alike = resembling([contents.load(sql, row) for row in answered])
        rows = list(derived.suggested(sql, account))
        alike = [row for row in rows[:MOST_CHECKED] if is_alike(contents.load(sql, row))]
        derived.expire_suggestions(sql, alike + rows[MOST_CHECKED:])


def _expire(sql: sqlite3.Connection, account: int, is_old: Callable[[int, list[Any]], bool]) -> None:
    stored = derived.suggested(sql, account).items()
    derived.expire_suggestions(sql, [row for row, plain in stored if is_old(row, plain["suggestions"])])
