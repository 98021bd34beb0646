"""`search`: the stored messages that match a query, best first."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from awkwardly.derive.results import Results
from awkwardly.errors import InputError, LockedError, StoreError
from awkwardly.home import Home
from awkwardly.inbox.rows import moment
from awkwardly.records import Hit, Hits
from awkwardly.store import timeline
from awkwardly.store.envelope import short_id
from awkwardly.store.search import excerpts, index
from awkwardly.store.search.query import parse

MOST_HITS = 1_000_000


def search(home: Home, typed: str, limit: int, progress: Callable[[int], None]) -> Hits:
    if not 0 < limit <= MOST_HITS:
        raise InputError(f"cannot show {limit} messages; give a limit from 1 to {MOST_HITS:,}")
    query = parse(typed)
    is_unwritable = False
    try:
        _complete_index(home, progress)
    except StoreError:
        is_unwritable = True
    with home.reading() as sql:
        results = {account.row.id: Results(account) for account in home.in_view()}
        best = partial(
            index.best, query=query, account=next(iter(results)) if home.only else None, limit=limit
        )
        found, unfinished = best(sql), not index.is_complete(sql)
        if is_unwritable:
            with index.in_memory(sql) as (spare, is_whole):
                found, unfinished = (best(spare) + found)[:limit], not is_whole
        messages = [results[account].message(row) for row, account in found]
        warned: dict[int, tuple[str, ...]] = {}
        for account, each in results.items():
            warned |= each.warnings_at_hand([row for row, its_account in found if its_account == account])
        heads = [timeline.head_of(sql, row) for row, _ in found]
    shown = zip(excerpts.subjects(query, messages), excerpts.snippets(query, messages), strict=True)
    hits = (
        Hit(
            id=short_id(head.key),
            account=results[account].account.row.name,
            message_id=message.message_id,
            sender=message.sender.email,
            sender_name=message.sender.name,
            to=tuple(each.email or each.name for each in message.to),
            subject=subject.text,
            date=moment(head.date),
            sent=bool(head.sent),
            attachments=message.attachments,
            snippet=snippet.text,
            subject_matches=subject.matches,
            snippet_matches=snippet.matches,
            warnings=warned[row],
        )
        for (row, account), message, head, (subject, snippet) in zip(
            found, messages, heads, shown, strict=True
        )
    )
    return Hits(hits, unfinished)


def _complete_index(home: Home, progress: Callable[[int], None]) -> None:
    """`learn` indexes only one step's worth, so that a large import is not slowed. The rest is done here."""
    done = 0
    with suppress(LockedError):
        while True:
            with home.reading() as sql:
                if index.is_complete(sql):
                    return
            if done:
                progress(done)
            with home.writing() as sql:
                done += index.extend(sql)
