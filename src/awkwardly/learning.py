"""`learn`: from sources to a store, to models, to an inbox that is ready to show."""

import os
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from awkwardly import pool
from awkwardly.derive import stages
from awkwardly.derive.account import Account
from awkwardly.derive.readings import Readings, load_models
from awkwardly.derive.results import Results
from awkwardly.errors import InputError, MailboxError
from awkwardly.home import Home
from awkwardly.inbox.lists import prepare_inbox, status
from awkwardly.inbox.owed import BATCH, Owed
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.opening import open_source, open_with_options
from awkwardly.mailboxes.source import Source
from awkwardly.records import Learned
from awkwardly.store import accounts
from awkwardly.store.search import index
from awkwardly.store.sources import KnownSource, known_sources
from awkwardly.sync.changes import Sync
from awkwardly.sync.departed import erase_departed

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
    only_known: bool,
) -> Learned:
    """One source that fails keeps no other from being learned; its error is raised at the end."""
    report = Learned()
    failures: list[MailboxError] = []
    with home.reading() as sql:
        known = [each for each in known_sources(sql) if home.only in (None, each.account)]
        jobs = [_job(home, location, since, login, known) for location in locations]
        if not locations and not known:
            raise InputError("no mail is known yet; give a folder, a file or an IMAP account to learn from")
        for each in () if locations else known:
            try:
                jobs.append(_job(home, each.location, since, login, [each])._replace(account=each.account))
            except MailboxError as error:
                failures.append(error)

    names = list(dict.fromkeys(job.account for job in jobs))
    read: list[Source] = []
    with pool.allowed():
        for job in jobs:
            try:
                for _ in Sync(home.database, *job, report, known=only_known or not locations).run(progress):
                    _train_and_judge(home, [job.account], days, report, progress)
                read.append(job.source)
            except MailboxError as error:
                failures.append(error)
        erase_departed(home.database, read)
        if report.new or report.read_again or len(failures) < len(jobs):
            _train_and_judge(home, names, days, report, progress)
    home.database.finish_purge(time.time())
    _index_some(home)
    if failures:
        raise failures[0] if len(failures) == 1 else MailboxError("; ".join(map(str, failures)))
    report.step = "done"
    report.accounts = tuple(each for each in status(home).accounts if each.account in names)
    return report


def _index_some(home: Home) -> None:
    """One step keeps the search index up with new mail. A large import leaves the rest to later calls."""
    with home.database.reading() as sql:
        if index.is_complete(sql):
            return
    with home.database.impatient(), home.database.writing() as sql:
        index.extend(sql)


def _train_and_judge(
    home: Home, names: list[str], days: float, report: Learned, progress: Callable[[Learned], None]
) -> None:
    """Renew these accounts' stages, and then store all that their inbox shows."""
    with home.reading() as sql:
        readings = {name: Readings() for name in names if accounts.named(sql, name)}
    if not readings:
        return
    report.step = "learning"
    progress(report)
    pool.offer(load_models)  # A helper would otherwise be idle while the replies are linked.
    for name, begun in readings.items():
        with home.writing():
            account = home.to_write(name)
            stages.renew(account, after=partial(_begin_encoding, account, days, begun))
    report.step = "judging"
    progress(report)
    prepare_inbox(home, days, readings)
    report.step = "reading"


def _begin_encoding(account: Account, days: float, readings: Readings, ended: stages.Stage) -> None:
    """The links show which mail is unanswered, so helpers can encode that while this process counts and fits."""
    if ended is stages.LINK:
        inbox = Owed(Results(account, readings), "inbox", days)
        inbox.read_ahead(inbox.take(list(inbox.pending)[:BATCH]))


def _job(
    home: Home,
    location: Location,
    since: datetime | None,
    login: Login,
    known: list[KnownSource],
) -> _Job:
    """Options that are not given again stay as they were."""
    source = open_source(location) if isinstance(location, str | os.PathLike) else location
    options = next((each.options for each in known if each.location == source.location), {}) | login.to_json()
    if since is not None:
        options["since"] = since.isoformat()
    if source is not location:  # It was opened above without its options, only to learn its location.
        source = open_with_options(source.location, options, login.prompt)
    return _Job(home.name_for_source(source.location, source.owner), source, options)
