"""Keeping one account's models up with its mail, and using them on a message."""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from zlib import crc32

from awkwardly import pool
from awkwardly.derive import expiry
from awkwardly.derive.counting import Ranker
from awkwardly.derive.stages import settle
from awkwardly.encoder.reading import Reading, starter_encoder
from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Message
from awkwardly.ranking.personal import REFIT_SHARE
from awkwardly.ranking.starter import Cues, shipped_starter
from awkwardly.ranking.verdict import OWN_MAIL, Priors, judge, priors_of
from awkwardly.records import Suggestions, Verdict
from awkwardly.replies.answered import answered_before
from awkwardly.replies.reply_set import ReplySet
from awkwardly.replies.silence import MACHINE, SENSITIVE
from awkwardly.replies.suggest import suggest
from awkwardly.replies.voice import Voice, learn_voice
from awkwardly.store import accounts, answers, contents, corrections, derived
from awkwardly.store.accounts import BEGINNING, AccountRow

_DERIVING = (
    *(f"{package}/*.*" for package in ("derive", "ranking", "replies", "encoder")),
    *("store/links.py", "store/timeline.py", "starter/replies.toml", "starter/encoder/*.json"),
)
VOICE_REPLIES = 2000
LIKE_ANSWERS = 6
VOICE_SHARE = 0.1  # the voice is learned again once this share of its replies is new


@cache
def derivation() -> str:
    """A digest of the code and the models that derive data. What was made under another one is made again."""
    package, state = Path(__file__).parents[1], 0
    for path in sorted(path for pattern in _DERIVING for path in package.glob(pattern)):
        state = crc32(path.read_bytes(), state)
    return f"{shipped_starter().version} {state:08x}"


def load_models() -> None:
    starter_encoder()
    shipped_starter().trees  # noqa: B018 - loaded on first use


class Account:
    """Use it inside a transaction, and only while `row` is the store's latest revision."""

    def __init__(self, sql: sqlite3.Connection, row: AccountRow, reply_set: ReplySet) -> None:
        self.sql, self.row, self.reply_set = sql, row, reply_set
        self.ranker = Ranker(sql, row)

    @cached_property
    def voice(self) -> Voice:
        stored = derived.model(self.sql, self.row.id, "voice")
        voice = Voice.from_json(stored.decode()) if stored else Voice()
        return voice.choosing(corrections.chosen(self.sql, self.row.id))

    def wrote(self, message: Message) -> bool:
        return canonical(message.sender.email) in self.row.addresses

    def triage(
        self, message: Message, cues: Cues, stored_as: int | None = None, known: Priors | None = None
    ) -> tuple[Verdict, Priors | None]:
        if self.wrote(message):
            return OWN_MAIL, None
        ranker = self.ranker
        seen = ranker.observe(message, stored_as)
        priors = priors_of(ranker.starter, seen, known)
        return judge(ranker.starter, ranker.personal, seen, cues, message.sender, priors), priors

    def suggest(self, message: Message, reading: Reading) -> Suggestions:
        own = self.wrote(message)
        suggestions = suggest(message, reading, self.reply_set, voice=self.voice, own=own)
        if own or message.machine or reading.machine >= MACHINE or reading.sensitive >= SENSITIVE:
            return suggestions
        alike = answers.like(self.sql, self.row.id, message, LIKE_ANSWERS)
        return replace(suggestions, answered_before=answered_before(message, reading, alike))

    def learn_all(self, linked: Callable[[], None] = lambda: None) -> None:
        """Bring everything derived up to date with the stored mail. `linked` is called before the long part."""
        if self.row.derived_by != derivation():
            accounts.mark_changed(self.sql, self.row.id, BEGINNING)
            derived.clear_account(self.sql, self.row.id)
        since = self._settle(find_owner=self._is_behind())
        if since is not None or any(self._backlog()[:2]):
            voice = pool.offer(self._voice_to_learn(), can_wait=True)
            linked()
            if since is not None:
                self._catch_up(since)
            self.ranker.refit()
            self._save_backlog(0, 0, self._keep_voice(*voice.result()))
        self._finish()

    def learn_one(self, message: Message, sent: bool) -> None:
        """The same after one more message, at a cost that does not grow with the mailbox."""
        if self.row.derived_by != derivation():
            self.learn_all()
            return
        arrivals, replies, known_replies = self._backlog()
        # A guess from the first few messages may be wrong, so mail for somebody else prompts another.
        doubt = not arrivals and self.row.addresses.isdisjoint(canonical(each.email) for each in message.to)
        since = self._settle(find_owner=not self.wrote(message) if sent else doubt)
        if since is not None:
            self._catch_up(since)
            arrivals, replies = arrivals + 1, replies + (sent or self.wrote(message))
            if arrivals > REFIT_SHARE * self.ranker.personal.lessons:
                self.ranker.refit()
                arrivals = 0
            if replies > VOICE_SHARE * known_replies:
                replies, known_replies = 0, self._keep_voice(*self._voice_to_learn()())
            self._save_backlog(arrivals, replies, known_replies)
        self._finish()

    def _is_behind(self) -> bool:
        return accounts.get(self.sql, self.row.name).changed_from is not None

    def _settle(self, find_owner: bool) -> int | None:
        self.row, since, answered = settle(self.sql, self.row.name, find_owner=find_owner)
        expiry.after_new_answers(self.sql, self.row.id, answered)
        return since

    def _catch_up(self, since: int) -> None:
        self.ranker.catch_up(self.row, since)
        derived.expire_verdicts(self.sql, self.row.id, since)
        accounts.mark_derived(self.sql, self.row.id, derivation())

    def _finish(self) -> None:
        self.row = self.ranker.account = accounts.get(self.sql, self.row.name)

    def _voice_to_learn(self) -> Callable[[], tuple[bytes, int]]:
        return partial(_learned_voice, answers.latest(self.sql, self.row.id, VOICE_REPLIES), self.reply_set)

    def _keep_voice(self, voice: bytes, replies: int) -> int:
        if voice != derived.model(self.sql, self.row.id, "voice"):
            old = self.voice
            derived.save_model(self.sql, self.row.id, "voice", voice)
            del self.voice
            expiry.after_new_voice(self.sql, self.row.id, old, self.voice, self.reply_set)
        return replies

    def _backlog(self) -> list[int]:
        """Messages since the personal layer was fitted, sent ones since the voice was, and the voice's replies."""
        counts: list[int] = json.loads(derived.model(self.sql, self.row.id, "backlog") or "[0, 0, 0]")
        return counts

    def _save_backlog(self, *counts: int) -> None:
        derived.save_model(self.sql, self.row.id, "backlog", json.dumps(counts).encode())
        accounts.touch(self.sql, self.row.id)


def _learned_voice(replies: list[contents.Row], reply_set: ReplySet) -> tuple[bytes, int]:
    return learn_voice(map(contents.from_row, replies), reply_set).to_json().encode(), len(replies)
