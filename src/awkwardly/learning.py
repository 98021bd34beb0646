"""`learn`: from sources to a store, to models, to an inbox that is ready to show."""

import os
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple, TypeAlias

from awkwardly import pool
from awkwardly.derive.account import load_models
from awkwardly.derive.readings import Readings
from awkwardly.errors import InputError, MailboxError
from awkwardly.home import Home
from awkwardly.inbox.lists import prepare_inbox, status
from awkwardly.inbox.rows import Lister
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.opening import open_source, open_with_options
from awkwardly.mailboxes.source import Source
from awkwardly.records import Learned
from awkwardly.store import accounts
from awkwardly.sync.changes import Sync

Location: TypeAlias = str | os.PathLike[str] | Source


class _Job(NamedTuple):
    account: str
    source: Source
    options: dict[str, Any]


def learn(
    home: Home,
    locations: Sequence[Location],
    since: datetime | None,
    login: Login,
    days: float,
    progress: Callable[[Learned], None],
) -> Learned:
    """One source that fails keeps no other from being learned; its error is raised at the end."""
    report = Learned()
    failures: list[MailboxError] = []
    with home.reading() as sql:
        known = [each for each in accounts.sources(sql) if home.only in (None, each.account)]
        jobs = [_job(home, location, since, login, known) for location in locations]
        if not locations and not known:
            raise InputError("no mail is known yet; give a folder, a file or an IMAP account to learn from")
        for each in () if locations else known:
            try:
                jobs.append(_job(home, each.location, since, login, [each])._replace(account=each.account))
            except MailboxError as error:
                failures.append(error)

    def digest(names: Iterable[str]) -> None:
        with home.reading() as sql:
            names = [name for name in names if accounts.named(sql, name)]
        if not names:
            return
        report.step = "learning"
        progress(report)
        pool.offer(load_models)  # so that a helper is not idle while the replies are linked
        readings = {name: Readings() for name in names}
        for name in names:
            with home.writing():
                account = home.to_write(name)
                account.learn_all(Lister(home, account, days, readings[name]).begin_inbox)
        report.step = "judging"
        progress(report)
        with home.database.checkpointing():
            prepare_inbox(home, days, readings)
        report.step = "reading"

    names = list(dict.fromkeys(job.account for job in jobs))
    with pool.on_call():
        for job in jobs:
            try:
                for _ in Sync(home.database, *job, report).run(progress):
                    digest([job.account])
            except MailboxError as error:
                failures.append(error)
        if report.new or len(failures) < len(jobs):
            digest(names)
    if failures:
        raise failures[0] if len(failures) == 1 else MailboxError("; ".join(map(str, failures)))
    report.step = "done"
    report.accounts = tuple(each for each in status(home).accounts if each.account in names)
    return report


def _job(
    home: Home,
    location: Location,
    since: datetime | None,
    login: Login,
    known: list[accounts.KnownSource],
) -> _Job:
    """Options that are not given again stay as they were."""
    source = open_source(location) if isinstance(location, str | os.PathLike) else location
    options = next((each.options for each in known if each.location == source.location), {}) | login.to_json()
    if since is not None:
        options["since"] = since.isoformat()
    if source is not location:  # opened here, and only now are its options known
        source = open_with_options(source.location, options, login.prompt)
    return _Job(home.name_for_source(source.location, source.owner), source, options)
