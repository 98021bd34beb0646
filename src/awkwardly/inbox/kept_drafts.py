"""Drafts in the making, which the store keeps until they are sent or discarded."""

import sqlite3

from awkwardly.derive.results import Results
from awkwardly.errors import InputError
from awkwardly.home import Home
from awkwardly.inbox.belief import warnings_of
from awkwardly.inbox.rows import moment
from awkwardly.mail.message import Address, Message
from awkwardly.records import DraftState, KeptDraft
from awkwardly.store import contents, drafts, timeline
from awkwardly.store.accounts import AccountRow
from awkwardly.store.envelope import short_id


def keep(home: Home, id: str, text: str, reply_all: bool, sender: str, state: DraftState) -> None:
    with home.writing() as sql:
        account, row = home.find(id)
        for each in drafts.every(sql, account.row.id):
            if _was_sent(sql, each, drafts.conversation_of(sql, account.row, each.message)):
                drafts.remove(sql, each.message)
        if before := drafts.for_message(sql, account.row, row):
            drafts.remove(sql, before.message)
        if text.strip():
            drafts.put(sql, row, text, reply_all, sender, state, before.saved_as if before else "")


def conversation(home: Home, id: str) -> list[str]:
    with home.reading() as sql:
        account, row = home.find(id)
        return _ids(sql, drafts.conversation_of(sql, account.row, row))


def _ids(sql: sqlite3.Connection, rows: list[int]) -> list[str]:
    return [short_id(timeline.head_of(sql, row).key) for row in rows]


def listed(home: Home) -> list[KeptDraft]:
    found = []
    with home.reading() as sql:
        for account in home.in_view():
            results = Results(account)
            taken: set[int] = set()
            for draft in drafts.every(sql, account.row.id):
                thread = drafts.conversation_of(sql, account.row, draft.message)
                if draft.message not in taken and not _was_sent(sql, draft, thread):
                    taken.update(thread)
                    found.append(_record(results, draft, thread))
    return sorted(found, key=lambda each: each.date, reverse=True)


def _was_sent(sql: sqlite3.Connection, draft: drafts.Row, thread: list[int]) -> bool:
    """Whether the owner has since answered with its very words, or at all after taking it to a mail program."""
    answers = [row for row in thread if row > draft.newest and timeline.head_of(sql, row).sent]
    if draft.state in ("saved", "downloaded"):
        return bool(answers)
    words = " ".join(draft.text.split())
    return any(" ".join(contents.load(sql, row).body.split()).startswith(words) for row in answers)


def _record(results: Results, draft: drafts.Row, thread: list[int]) -> KeptDraft:
    sql, account = results.account.sql, results.account.row
    parent, head = results.message(draft.message), timeline.head_of(sql, draft.message)
    to = _first_recipient(parent, account, bool(draft.reply_all))
    return KeptDraft(
        id=short_id(head.key),
        account=account.name,
        thread=tuple(_ids(sql, thread)),
        to=to.email,
        to_name=to.name,
        subject=parent.subject,
        date=moment(int(draft.changed)),
        text=draft.text,
        reply_all=bool(draft.reply_all),
        sender=draft.sender,
        state=draft.state,
        warnings=warnings_of(results, [draft.message])[draft.message],
    )


def _first_recipient(parent: Message, account: AccountRow, reply_all: bool) -> Address:
    from awkwardly.mail.drafts import recipients  # It loads `email`, which the lists do without.

    try:
        return recipients(parent, account.owner, reply_all=reply_all)[0][0]
    except InputError:  # As it stands, the draft can go to nobody.
        return parent.sender
