"""The values of the message stages: from the store where they are current, and made again where they are stale."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cache, lru_cache, partial
from typing import Any, TypeVar

from awkwardly import traits
from awkwardly.derive.account import Account
from awkwardly.derive.chain import unanswered_before
from awkwardly.derive.per_message import Outline, Screened
from awkwardly.derive.readings import Readings
from awkwardly.derive.stages import (
    EFFECTS,
    ENCODE,
    OUTLINE,
    PARSE,
    RECALL,
    SCREEN,
    VERDICT,
    WORD,
    MessageStage,
    Stage,
    version_of,
)
from awkwardly.derive.warned import FORWARDS_SCAM, Warner
from awkwardly.encoder.language import ENGLISH, language_of
from awkwardly.encoder.reading import UNREAD, Effect, Reading, effect_on
from awkwardly.mail.message import Message
from awkwardly.records import Questions, Suggestions, Verdict
from awkwardly.replies.silence import NOTHING_FITS, OWN_WORDS, WARNED
from awkwardly.store import contents, derived, links
from awkwardly.store.derived import Progress, Result
from awkwardly.store.envelope import arriving, digest

Value = TypeVar("Value")
MOST_FOLLOW_UPS = 3  # messages between a request and the one for which replies are wanted
_NO_PAST_ANSWER = (OWN_WORDS, FORWARDS_SCAM)
_KEPT = 128  # values in memory: more than a list looks at between its first and its last use of one


class Results:
    """For one account in one transaction, which may be a reading one. What it had to make waits for `save`."""

    def __init__(self, account: Account, readings: Readings | None = None) -> None:
        self.account, self.readings = account, readings or Readings()
        self.message = lru_cache(maxsize=_KEPT)(partial(contents.load, account.sql))
        self.reading: Callable[[int], Reading] = lru_cache(maxsize=_KEPT)(partial(self.get, ENCODE))
        self.screened: Callable[[int], Screened] = lru_cache(maxsize=_KEPT)(partial(self.get, SCREEN))
        self.verdict: Callable[[int], Verdict] = lru_cache(maxsize=_KEPT)(
            lambda row: self.get(VERDICT, row).verdict
        )
        self.warner = Warner(account, self.message, self.reading)
        self.unsaved: dict[MessageStage[Any], dict[int, Result]] = defaultdict(dict)
        self._progress = derived.progress(account.sql, account.row.id)
        self._stamp = cache(self._stamp_of)
        self._shared: dict[Hashable, Any] = {}
        self._outlines: dict[int, Outline] = {}  # of one batch of a list

    def get(self, stage: MessageStage[Value], row: int) -> Value:
        basis, state = self._stamp(stage)
        stored = self._stored(stage, row)
        value = stage.from_bytes(stored.value) if stored and stored.basis == basis else None
        if value is None or (stored and stored.state != state):
            value = stage.make(self, row, value)
            self.unsaved[stage][row] = Result(basis, state, stage.to_bytes(value))
        return value

    def current(self, stage: MessageStage[Value], rows: Iterable[int]) -> dict[int, Value]:
        """The values that the store has for these rows. None is made."""
        stored = derived.current(self.account.sql, rows, stage.name, self._stamp(stage))
        return {row: stage.from_bytes(value) for row, value in stored}

    def outline(self, row: int) -> Outline:
        if row not in self._outlines:
            self._outlines[row] = self.get(OUTLINE, row)
        return self._outlines[row]

    def needs_reply(self, row: int) -> bool:
        """The owner's chance to answer decides only for mail that is no plain request."""
        if not self.screened(row).may_need_reply:
            return False
        return self.outline(row).is_request or self.verdict(row).needs_reply

    def warnings_at_hand(self, rows: Collection[int]) -> dict[int, tuple[str, ...]]:
        """Without the encoder: mail that it has not read yet is judged by its sender and by plain words."""
        screened = self.current(SCREEN, rows)
        unread = derived.lacking(self.account.sql, rows, ENCODE.name, self._stamp(ENCODE))

        def reading(row: int) -> Reading:
            return UNREAD if row in unread else self.current(ENCODE, [row]).get(row, UNREAD)

        warner = Warner(self.account, self.message, reading)
        return {row: screened[row].warnings if row in screened else warner.of_stored(row) for row in rows}

    def suggestions(self, row: int) -> Suggestions:
        if self.screened(row).warnings:
            return Suggestions(silent_because=WARNED)
        replies = self.get(WORD, row)
        if replies.silent_because in _NO_PAST_ANSWER:
            return replies
        return replies.with_past(self.get(RECALL, row).answers)

    def suggestions_for(self, message: Message, reading: Reading) -> Suggestions:
        """The same for a message that need not be stored."""
        if self.warner.of(message, reading):
            return Suggestions(silent_because=WARNED)
        replies = self.replies(message, reading)
        if replies.silent_because in _NO_PAST_ANSWER:
            return replies
        return replies.with_past(self.account.past_answers(message, reading))

    def questions(
        self, message: Message, reading: Reading, open_asks: Mapping[int, Sequence[str]]
    ) -> Questions:
        """`open_asks` has those of its row, by their messages. With none, the message's own are answered."""
        if self.warner.of(message, reading):
            return Questions()
        asking = [(self.message(row), self.reading(row), asks) for row, asks in open_asks.items()]
        asking = asking or [(message, reading, [each.text for each in reading.asks])]
        asked = self.account.questions(message, reading, asking)
        is_unfit = asked.questions and (
            self._follows_sensitive(message, None)
            or any(self.warner.forwards_scam(each) for each, _, _ in asking)
        )
        return Questions() if is_unfit else asked

    def replies(self, message: Message, reading: Reading, stored_as: int | None = None) -> Suggestions:
        """Where a "+1" or a postscript follows a request and leaves it open, they answer that request."""
        request = self._request_behind(message, reading, stored_as)
        answered = (message, reading) if request is None else (self.message(request), self.reading(request))
        replies = self.account.replies(*answered, stored_as)
        may_answer = replies.silent_because in (None, NOTHING_FITS)
        if may_answer and self.warner.forwards_scam(answered[0]):
            return Suggestions(silent_because=FORWARDS_SCAM, language=replies.language)
        # The replies to a message that is sensitive itself are already the careful ones.
        if (
            may_answer
            and self._follows_sensitive(message, stored_as)
            and not self.account.is_sensitive(*answered)
        ):
            return Suggestions(silent_because=OWN_WORDS, language=replies.language)
        return replies

    def _follows_sensitive(self, message: Message, stored_as: int | None) -> bool:
        earlier = unanswered_before(self.account, message, stored_as)
        return any(self.account.is_sensitive(self.message(row), self.reading(row)) for row in earlier)

    def _request_behind(self, message: Message, reading: Reading, stored_as: int | None) -> int | None:
        account = self.account
        if reading.asks or message.list_address or account.wrote(message):
            return None
        if traits.is_automated(message, reading) or self.account.is_sensitive(message, reading):
            return None
        since = [(stored_as, message)]
        while len(since) <= MOST_FOLLOW_UPS:
            parent, how = links.find_parent(account.sql, account.row.id, arriving(since[-1][1])) or (0, "")
            if how != "reply" or account.wrote(earlier := self.message(parent)):
                return None
            request = self.reading(parent)
            if request.asks and traits.asks(earlier, request):
                ask = request.asks[0].text
                effects = (
                    self.effect(ask, parent, row) if row else self._effect_of(later, ask, parent)
                    for row, later in since
                )
                is_open = all(effect.leaves >= traits.LEAVES for effect in effects)
                return parent if is_open and not self.warner.of_stored(parent) else None
            since.append((parent, earlier))
        return None

    def effect(self, item: str, earlier: int, later: int) -> Effect:
        """What a later message does to an ask or a promise."""
        about = f"{earlier} {item}"
        return Effect(
            *self.noted(EFFECTS, later, about, lambda: self._effect_of(self.message(later), item, earlier))
        )

    def _effect_of(self, later: Message, item: str, earlier: int) -> Effect:
        foreign = {self.reading(earlier).language, language_of(later.text)} - {ENGLISH}
        return effect_on(item, self.message(earlier), later, min(foreign, default=ENGLISH))

    def noted(
        self, stage: MessageStage[dict[str, Any]], row: int, about: str, find: Callable[[], Any]
    ) -> Any:
        """One entry of a stage's value, which is found on first need. It is stored under a digest, without text."""
        known, name = self.get(stage, row), str(digest(about))
        if name not in known:
            known[name] = find()
            self.unsaved[stage][row] = Result(*self._stamp(stage), stage.to_bytes(known))
        return known[name]

    def once(self, work: Callable[..., Value], *arguments: Hashable) -> Value:
        """`work(self, *arguments)`, for what a stage needs alike for many messages."""
        if (work, arguments) not in self._shared:
            self._shared[work, arguments] = work(self, *arguments)
        value: Value = self._shared[work, arguments]
        return value

    def read_ahead(self, threads: Iterable[list[int]]) -> int:
        """Load the threads' outlines, begin to encode those whose newest message is unread, and count their mail."""
        by_newest = {rows[0]: rows for rows in threads}
        self._outlines = self.current(OUTLINE, (row for rows in by_newest.values() for row in rows))
        without_outline = by_newest.keys() - self._outlines.keys()
        lacking = derived.lacking(self.account.sql, without_outline, ENCODE.name, self._stamp(ENCODE))
        unread = [row for newest, rows in by_newest.items() if newest in lacking for row in rows]
        self.readings.expect(self.account, unread)
        return len(unread)

    def save(self, now: Account) -> None:
        """Store what was made, in a later transaction. What has gone stale since, or been forgotten, is dropped."""
        current = Results(now)
        for stage, made in self.unsaved.items():
            if current._stamp(stage) == self._stamp(stage):
                derived.save_results(now.sql, stage.name, made)
        self.unsaved.clear()

    def _stored(self, stage: MessageStage[Any], row: int) -> Result | None:
        return self.unsaved.get(stage, {}).get(row) or derived.result(self.account.sql, row, stage.name)

    def _stamp_of(self, stage: MessageStage[Any]) -> tuple[int, int]:
        """The basis and the state that a current value has. Under another basis, no part of a value is of use."""
        basis = [version_of(stage), self._revision(PARSE), sorted(self.account.row.owner)]
        state = [
            self._stamp(each) if isinstance(each, MessageStage) else self._revision(each)
            for each in stage.inputs
        ]
        return digest(repr(basis)), digest(
            repr([state, stage.uses_reply_set and self.account.reply_set.checksum])
        )

    def _revision(self, stage: Stage) -> int:
        return self._progress.get(stage.name, Progress()).revision
