"""All that is derived from stored mail, as one table of stages, and the renewal of what is stale.

A stage is stale when one of its inputs has changed, or when its version has. Raise a stage's `version` with any change
to code that alters its output. Its `files` count by their content, so a change to one of them needs nothing more.

An account stage is renewed by `renew`, after mail is stored. A message stage is renewed by `Results`, for one message
at a time, when a list needs it. To add a stage, write its function and give it a row here.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, Generic, TypeVar
from zlib import crc32

from awkwardly.derive import per_message
from awkwardly.derive.account import Account
from awkwardly.derive.readings import reading_from_bytes, reading_to_bytes
from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Message
from awkwardly.store import accounts, derived, owner
from awkwardly.store.accounts import BEGINNING
from awkwardly.store.derived import Progress
from awkwardly.store.envelope import digest

if TYPE_CHECKING:
    from awkwardly.derive.results import Results

Value = TypeVar("Value")
_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True, eq=False, kw_only=True)
class Stage:
    name: str
    version: int
    inputs: tuple["Stage", ...] = ()
    files: tuple[str, ...] = ()  # patterns of data files in the package


@dataclass(frozen=True, eq=False, kw_only=True)
class AccountStage(Stage):
    run: Callable[[Account, int], int | None]
    slack: Callable[[Account], float] = lambda _: 0  # how many messages from `add` may wait for its next run
    only_sent: bool = False  # received mail from `add` does not concern it


@dataclass(frozen=True, eq=False, kw_only=True)
class MessageStage(Stage, Generic[Value]):
    # It gets a message's row, and the stale value if only an input has changed, in case a part of that still holds.
    make: Callable[["Results", int, Value | None], Value]
    to_bytes: Callable[[Value], bytes]
    from_bytes: Callable[[bytes], Value]
    uses_reply_set: bool = False


_WORDINGS = ("starter/languages/**/*.*", "mail/words.toml", "replies/*.toml", "traits.toml")

# `sync` runs this one as it stores mail. Each message records its own version of it, mail.parse.VERSION.
PARSE = Stage(name=derived.PARSE, version=0)
STANDINGS = Stage(name="standings", version=0)  # It changes with each `vip` and `mute`.
TRIM = AccountStage(name="trim", version=1, inputs=(PARSE,), run=Account.trim)
LINK = AccountStage(name="link", version=2, inputs=(PARSE, TRIM), run=Account.link)
COUNT = AccountStage(
    name="count", version=4, inputs=(LINK,), files=("starter/triage/model.json",), run=Account.count
)
FIT = AccountStage(name="fit", version=1, inputs=(COUNT,), run=Account.fit, slack=Account.fit_slack)
VOICE = AccountStage(
    name="voice",
    version=4,
    inputs=(LINK,),
    files=(*_WORDINGS, "starter/syllables/*.txt"),
    run=Account.learn_voice,
    slack=Account.voice_slack,
    only_sent=True,
)
ENCODE = MessageStage(
    name="encode",
    version=3,
    inputs=(PARSE,),
    files=(
        "starter/**/encoder.json",
        "encoder/*.toml",
        "starter/languages/*/dates.toml",
        "starter/languages/*/words.txt",
        "mail/words.toml",
    ),
    make=per_message.encode,
    to_bytes=reading_to_bytes,
    from_bytes=reading_from_bytes,
)
OUTLINE = MessageStage(  # The lists look at this for all recent mail, and so load few whole readings.
    name="outline",
    version=1,
    inputs=(ENCODE,),
    files=("traits.toml",),
    make=per_message.outline,
    to_bytes=per_message.outline_to_bytes,
    from_bytes=per_message.outline_from_bytes,
)
SCREEN = MessageStage(  # It shows that most mail needs no verdict, and it outlives a refit.
    name="screen",
    version=4,
    inputs=(ENCODE, COUNT, STANDINGS),
    files=("ranking/warnings.toml",),
    make=per_message.screen,
    to_bytes=per_message.to_json,
    from_bytes=per_message.screened_from_json,
)
VERDICT = MessageStage(
    name="verdict",
    version=5,
    inputs=(SCREEN, FIT),
    make=per_message.verdict,
    to_bytes=per_message.verdict_to_bytes,
    from_bytes=per_message.verdict_from_bytes,
)
# These two start empty, and `Results.noted` adds to them for one open item at a time.
EFFECTS = MessageStage(  # what this message does to earlier asks and promises
    name="effects",
    version=1,
    inputs=(ENCODE,),
    files=("inbox/words.toml",),
    make=per_message.no_notes,
    to_bytes=per_message.to_json,
    from_bytes=json.loads,
)
RELATED = MessageStage(  # the mail outside its conversation that bears on this message's own
    name="related",
    version=1,
    inputs=(LINK,),
    files=("inbox/words.toml",),
    make=per_message.no_notes,
    to_bytes=per_message.to_json,
    from_bytes=json.loads,
)
WORD = MessageStage(
    name="word",
    version=8,
    inputs=(ENCODE, VOICE),
    make=per_message.word,
    to_bytes=per_message.to_json,
    from_bytes=per_message.replies_from_json,
    uses_reply_set=True,
)
MANNER = MessageStage(  # the language and the form of address of a nudge, which take the encoder to tell
    name="manner",
    version=1,
    inputs=(ENCODE, VOICE),
    make=per_message.manner,
    to_bytes=per_message.to_json,
    from_bytes=per_message.manner_from_json,
)
RECALL = MessageStage(
    name="recall",
    version=3,
    inputs=(ENCODE, LINK),
    files=_WORDINGS,
    make=per_message.recall,
    to_bytes=per_message.to_json,
    from_bytes=per_message.recalled_from_json,
)
ACCOUNT_STAGES = (TRIM, LINK, COUNT, FIT, VOICE)  # in the order in which they run


@cache
def version_of(stage: Stage) -> int:
    """A digest of a stage's version and files, and of those of all the stages before it."""
    files = [crc32(path.read_bytes()) for pattern in stage.files for path in sorted(_PACKAGE.glob(pattern))]
    return digest(repr([stage.version, files, *map(version_of, stage.inputs)]))


def is_outdated(sql: Connection, account: int) -> bool:
    """Whether another version made this account's derived data. Before its first `learn` ends, it has none."""
    progress = derived.progress(sql, account)
    return LINK.name in progress and not _is_this_version(progress)


def renew(
    account: Account,
    *,
    added: Message | None = None,
    sent: bool = False,
    after: Callable[[Stage], None] = lambda _: None,
) -> None:
    """Run each stale account stage, and call `after` with it.

    If the only news is one `added` message, the slow stages wait until enough such messages have come.
    """
    sql, account_id = account.sql, account.row.id
    progress = derived.progress(sql, account_id)
    if not _is_this_version(progress):
        added = None
    account.reload()
    if _may_show_another_owner(account, added, sent, progress):
        owner.refresh(sql, account.row)
        account.reload()
    changed: dict[Stage, int | None] = {PARSE: account.row.changed_from}
    for stage in ACCOUNT_STAGES:
        version, _, waiting = progress.get(stage.name, Progress())
        since = min((date for each in stage.inputs if (date := changed.get(each)) is not None), default=None)
        if added is not None:
            if since is None or (stage.only_sent and not (sent or account.wrote(added))):
                continue
            if waiting + 1 <= stage.slack(account):
                derived.save_progress(sql, account_id, stage.name, version, waiting + 1)
                continue
        if waiting or version != version_of(stage):
            since = BEGINNING
        if since is not None:
            changed[stage] = run(account, stage, since)
            after(stage)
    if changed[PARSE] is not None:
        accounts.mark_current(sql, account_id)
    account.reload()


def run(account: Account, stage: AccountStage, since: int = BEGINNING) -> int | None:
    """Run one account stage now, as when the owner has corrected one of its inputs."""
    changed = stage.run(account, since)
    derived.save_progress(account.sql, account.row.id, stage.name, version_of(stage))
    accounts.touch(account.sql, account.row.id)
    if changed is not None:
        derived.mark_changed(account.sql, account.row.id, stage.name)
    return changed


def _is_this_version(progress: dict[str, Progress]) -> bool:
    return all(progress.get(stage.name, Progress()).version == version_of(stage) for stage in ACCOUNT_STAGES)


def _may_show_another_owner(
    account: Account, added: Message | None, sent: bool, progress: dict[str, Progress]
) -> bool:
    """Working out the owner reads the whole account, so one more message prompts it only if it casts doubt."""
    if added is None:
        return account.row.changed_from is not None
    if sent:
        return not account.wrote(added)
    # A guess from the first few messages may be wrong. Mail for somebody else prompts another, once for each fit.
    for_others = account.row.addresses.isdisjoint(canonical(each.email) for each in added.to)
    return for_others and not progress[FIT.name].waiting
