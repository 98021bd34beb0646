"""Whose mailbox it is, and so which mail is sent."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePath

from awkwardly.mail.addresses import canonical, first_name
from awkwardly.mail.message import Address
from awkwardly.mailboxes.roles import role_of_path
from awkwardly.mailboxes.source import Role
from awkwardly.store import accounts, contents, lookup
from awkwardly.store.accounts import AccountRow
from awkwardly.store.envelope import name_in
from awkwardly.store.timeline import FORGED

# An address under another name is an alias once it has sent this many messages, in a small and in a large mailbox.
SOME_SENT, MANY_SENT = 3, 10
SAMPLE = 2000
LEAST_SHARE = 0.3  # of the sample that must involve an address before it is taken for the owner's


def declare(sql: sqlite3.Connection, account: AccountRow, addresses: Sequence[Address]) -> bool:
    """Record the addresses that the owner gave in place of earlier ones, and say whether they differ."""
    if (declared := _distinct(addresses)) == account.declared:
        return False
    sql.execute("UPDATE accounts SET declared = ? WHERE id = ?", (json.dumps(declared), account.id))
    return True


def refresh(sql: sqlite3.Connection, account: AccountRow) -> None:
    """Work out the owner again. If that changes whose mail is whose, all derived data is out of date."""
    found = _senders_of_sent_mail(sql, account.id)
    logins = sql.execute(
        "SELECT owner FROM sources WHERE account = ? AND owner != '' ORDER BY id", (account.id,)
    )
    owner = _distinct(
        [*found, *(Address(login) for (login,) in logins), *account.declared]
        or _most_involved(sql, account.id)
    )
    if owner == account.owner:
        return
    sql.execute("UPDATE accounts SET owner = ? WHERE id = ?", (json.dumps(owner), account.id))
    accounts.touch(sql, account.id)
    if set(owner) == set(account.owner):
        return
    changed = sql.execute(
        "UPDATE messages SET sent = NOT sent WHERE account = ?"
        f" AND sent != (filed_sent OR (sender IN (SELECT value FROM json_each(?)) AND NOT {FORGED}))"
        " RETURNING id, sent",
        (account.id, json.dumps([canonical(address.email) for address in owner])),
    ).fetchall()
    for row, sent in changed:
        name = name_in(contents.load(sql, row).text, sent)
        sql.execute("UPDATE messages SET named = ? WHERE id = ?", (name, row))
    accounts.mark_changed(sql, account.id, accounts.BEGINNING)


def nearest_first(sql: sqlite3.Connection, account: AccountRow, row: int) -> tuple[Address, ...]:
    """The owner's addresses, beginning with the one that is most used in the folders nearest to this message."""
    homes = [_mailbox(copy.source, copy.folder) for copy in lookup.copies_of(sql, row)]
    uses: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for location, folder, addresses, count in sql.execute(
        "SELECT location, folders.name, iif(sent, sender, recipients) AS addresses, count(*)"
        " FROM (SELECT * FROM messages WHERE account = ? ORDER BY date DESC LIMIT ?) AS recent"
        " JOIN copies ON message = recent.id JOIN folders ON folders.id = folder"
        " JOIN sources ON sources.id = source GROUP BY folder, addresses",
        (account.id, SAMPLE),
    ):
        if mine := account.addresses.intersection(addresses.split()):
            nearness = max((_shared(home, _mailbox(location, folder)) for home in homes), default=0)
            for address in mine:
                uses[address][nearness] += count
    return tuple(
        sorted(
            account.owner,
            key=lambda one: max(uses[canonical(one.email)].items(), default=(0, 0)),
            reverse=True,
        )
    )


def _shared(one: list[str], other: list[str]) -> int:
    """How many levels two paths have in common."""
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _mailbox(location: str, folder: str) -> list[str]:
    """A folder's path, without the levels that tell one mailbox's inbox from its sent mail."""
    levels = PurePath(location, folder).parts
    return [level for level in levels if level != "cur" and role_of_path([level]) is Role.OTHER]


def _senders_of_sent_mail(sql: sqlite3.Connection, account: int) -> list[Address]:
    rows = sql.execute(
        "SELECT sender, sum(filed_sent) AS filed, count(*), max(date * filed_sent) FROM messages"
        " WHERE account = ? AND sender != '' GROUP BY sender HAVING filed ORDER BY filed DESC, count(*), sender",
        (account,),
    ).fetchall()
    senders = [(_as_written(sql, account, sender, date), filed, total) for sender, filed, total, date in rows]
    if not senders:
        return []
    (main, most, _), *others = senders

    def is_alias(address: Address, filed: int, total: int) -> bool:
        if first_name(address) == first_name(main) != "":
            return 2 * filed > total
        # This leaves out somebody whose mail strayed into Sent, and a delegate, who also writes to the owner.
        return filed >= min(MANY_SENT, max(SOME_SENT, most / 10)) and filed >= 0.98 * total

    return [main, *(other[0] for other in others if is_alias(*other))]


def _as_written(sql: sqlite3.Connection, account: int, sender: str, date: int) -> Address:
    (row,) = sql.execute(
        "SELECT id FROM messages WHERE account = ? AND date >= ? AND sender = ? ORDER BY date, key LIMIT 1",
        (account, date, sender),
    ).fetchone()
    return Address(sender, contents.load(sql, row).sender.name)


def _most_involved(sql: sqlite3.Connection, account: int) -> list[Address]:
    """The address that appears most in the mail, for a mailbox with no Sent folder. A tie gives none."""
    rows = sql.execute(
        "SELECT id FROM messages WHERE account = ? ORDER BY date DESC, key DESC LIMIT ?", (account, SAMPLE)
    ).fetchall()
    involved: Counter[str] = Counter()
    votes: Counter[str] = Counter()
    names: dict[str, str] = {}
    lists, readers = {""}, set()
    for (row,) in rows:
        message = contents.load(sql, row)
        lists.add(message.list_address)
        roles = (message.cc, (message.sender,), message.to, (Address(message.delivered_to),))  # weakest first
        weights = {canonical(each.email): weight for weight, role in enumerate(roles, 1) for each in role}
        votes.update(weights)
        involved.update(weights.keys())
        readers |= weights.keys() - {canonical(message.sender.email)}
        for each in (message.sender, *message.to):
            names[canonical(each.email)] = names.get(canonical(each.email)) or each.name
    best = sorted(readers - lists, key=votes.__getitem__, reverse=True)[:2]
    if (
        not best
        or involved[best[0]] < LEAST_SHARE * len(rows)
        or len({votes[each] for each in best}) < len(best)
    ):
        return []
    return [Address(best[0], names.get(best[0], ""))]


def _distinct(addresses: Sequence[Address]) -> tuple[Address, ...]:
    names: dict[str, str] = {}
    for email, name in addresses:
        names[email] = name or names.get(email, "")
    return tuple(map(Address._make, names.items()))
