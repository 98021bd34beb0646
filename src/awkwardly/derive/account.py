"""One account's models: using them on a message, and the stages that make them from its mail."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from awkwardly.derive.counting import Ranker
from awkwardly.encoder.language import ENGLISH, language_of, language_of_message
from awkwardly.encoder.reading import Reading, read
from awkwardly.encoder.second_reading import reread
from awkwardly.mail.addresses import canonical, first_name
from awkwardly.mail.message import Message
from awkwardly.ranking.known import Known
from awkwardly.ranking.personal import REFIT_SHARE
from awkwardly.ranking.verdict import Priors, judge, judge_at_most, judge_own_mail, overruled, priors_of
from awkwardly.ranking.warnings import is_diverted, warnings
from awkwardly.records import PastAnswer, Questions, Suggestion, Suggestions, Verdict
from awkwardly.replies.letters import Manner, manner_for
from awkwardly.replies.reply_set import ReplySet
from awkwardly.store import (
    accounts,
    answers,
    contacts,
    contents,
    controls,
    corrections,
    derived,
    endings,
    links,
    timeline,
)
from awkwardly.store.accounts import BEGINNING, AccountRow
from awkwardly.store.envelope import arriving
from awkwardly.traits import is_automated, is_sensitive

# A list shows stored replies, so the modules that make them are imported by the methods that use them.
if TYPE_CHECKING:
    from awkwardly.replies.questions import Asking
    from awkwardly.replies.voice import Voice

VOICE_REPLIES = 2000
VOICE_SHARE = 0.1  # `add` learns the voice again once this share of its replies is new
LIKE_ANSWERS = 6


class Account:
    """Use it inside a transaction, and only while `row` is the store's latest revision."""

    def __init__(self, sql: sqlite3.Connection, row: AccountRow, reply_set: ReplySet) -> None:
        self.sql, self.row, self.reply_set = sql, row, reply_set
        self.ranker = Ranker(sql, row)

    def reload(self) -> None:
        """Take in this transaction's own changes to the account's row and its contacts."""
        self.row = self.ranker.account = accounts.get(self.sql, self.row.name)
        vars(self).pop("known", None)

    @cached_property
    def voice(self) -> "Voice":
        return self._learned_voice().choosing(self._choices.values())

    @cached_property
    def known(self) -> Known:
        return Known(self.sql, self.row, lambda: self.ranker.habits)

    def wrote(self, message: Message) -> bool:
        return self.known.is_owners(message)

    def own_warnings(self, message: Message, reading: Reading) -> tuple[str, ...]:
        """Without those of the mail that it follows up, which `Warner` adds."""
        return () if self.wrote(message) else warnings(self.known, message, reading)

    @cached_property
    def standings(self) -> dict[str, str]:
        return {each.who: each.kind for each in controls.standings(self.sql)}

    def standing(self, message: Message) -> str | None:
        """Either "vip" or "muted". The word on an address beats that on its list, and that the one on its domain."""
        labels = message.sender.email.rpartition("@")[2].split(".")
        domains = (".".join(labels[start:]) for start in range(len(labels)))
        names = (canonical(message.sender.email), canonical(message.list_address), *domains)
        return next(filter(None, map(self.standings.get, names)), None)

    def triage(
        self,
        message: Message,
        reading: Reading,
        warned: tuple[str, ...],
        stored_as: int | None = None,
        known: Priors | None = None,
    ) -> tuple[Verdict, Priors | None]:
        """`warned` has its warnings."""
        if self.wrote(message):
            return judge_own_mail(reading), None
        ranker = self.ranker
        seen = ranker.observe(message, stored_as)
        priors = priors_of(ranker.starter, seen, known)
        verdict = judge(ranker.starter, ranker.personal, seen, message, reading, self.row.owner, priors)
        return overruled(verdict, message, reading, warned, self.standing(message)), priors

    def triage_at_most(
        self, message: Message, reading: Reading, warned: tuple[str, ...], stored_as: int
    ) -> Verdict:
        """The verdict if the owner were sure to answer. It takes no model, so a dismissal does not change it."""
        if self.wrote(message):
            return judge_own_mail(reading)
        verdict = judge_at_most(self.ranker.observe(message, stored_as), message, reading, self.row.owner)
        return overruled(verdict, message, reading, warned, self.standing(message))

    def replies(self, message: Message, reading: Reading, stored_as: int | None = None) -> Suggestions:
        """A choice has no effect on the message that it was made for, so that its suggestions keep their numbers."""
        from awkwardly.replies.suggest import suggest

        voice, manner = self.voice, self.manner(message)
        if manner.language != reading.language:  # Earlier mail has settled the language of a few words.
            reading = read(message, self.row.owner, manner.language)
        if stored_as in self._choices:
            others = [choice for row, choice in self._choices.items() if row != stored_as]
            voice = self._learned_voice().choosing(others)
        return suggest(
            message,
            self._reread(message, reading),
            self.reply_set,
            voice=voice.heard_by(message),
            own=self.wrote(message),
            manner=manner,
            bystander=self._is_bystander(message),
        )

    def _is_bystander(self, message: Message) -> bool:
        """Whether it is a list's mail that neither answers the owner nor is addressed to them."""
        if not message.list_address or any(
            canonical(each.email) in self.row.addresses for each in message.to
        ):
            return False
        head = arriving(message)
        if head.named and head.named in (first_name(each).lower() for each in self.row.owner):
            return False
        parent = links.find_parent(self.sql, self.row.id, head)
        return not (parent and timeline.head_of(self.sql, parent[0]).sent)

    def manner(self, message: Message) -> Manner:
        """The language and the form of address in which to answer a message, or to follow up the owner's own."""
        own = self.wrote(message)
        other = canonical((message.to[0] if own and message.to else message.sender).email)
        usual = self.voice.manners.get(other)

        def earlier() -> str:
            return (
                usual.language if usual else language_of(answers.latest_words(self.sql, self.row.id, other))
            )

        if (language := language_of_message(message, earlier)) == ENGLISH:
            return Manner()
        return manner_for(message.text, language, usual, read(message, self.row.owner, language).formal)

    def questions(self, message: Message, reading: Reading, asking: Sequence["Asking"]) -> Questions:
        from awkwardly.replies.questions import answer_each

        if self.wrote(message) or is_automated(message, reading):
            return Questions()
        asking = [(each, self._reread(each, its_reading), asks) for each, its_reading, asks in asking]
        voice, grave = self.voice.heard_by(message), self.is_sensitive(message, reading)
        return answer_each(asking, self.reply_set, voice, self.manner(message), grave)

    def past_answers(self, message: Message, reading: Reading) -> tuple[PastAnswer, ...]:
        from awkwardly.replies.answered import answered_before

        if self.wrote(message) or is_automated(message, reading):
            return ()
        alike = answers.like(self.sql, self.row.id, message, LIKE_ANSWERS)
        found = answered_before(message, reading, alike, self.row.addresses)
        return () if found and self.is_sensitive(message, reading) else found

    def is_sensitive(self, message: Message, reading: Reading) -> bool:
        return is_sensitive(self._reread(message, reading))

    def _reread(self, message: Message, reading: Reading) -> Reading:
        return reread(message, reading, self.row.owner)

    # The stages. Each takes the date from which its inputs have changed, and gives the date from which its output has.

    def trim(self, since: int) -> int | None:
        return endings.trim_stored(self.sql, self.row.id, since)

    def link(self, since: int) -> int:
        since = links.relink(self.sql, self.row.id, since)
        answers.index(self.sql, self.row.id, since - links.CLOCK_ERROR)
        contacts.index(self.sql, self.row.id, since)
        self.reload()
        return since

    def count(self, since: int) -> int:
        derived.set_diverted(self.sql, self.row.id, since, self._diverted(since))
        self.ranker.catch_up(since)
        return since

    def _diverted(self, since: int) -> Iterator[int]:
        """The warned mail that sends replies away from a known sender. Few messages get as far as the encoder."""
        for row, message in contents.with_reply_to(self.sql, self.row.id, since):
            if is_diverted(self.known, message) and self.own_warnings(message, read(message, self.row.owner)):
                yield row

    def fit(self, since: int) -> int:
        self.ranker.refit()
        return BEGINNING

    def learn_voice(self, since: int) -> int | None:
        """Its output counts as changed only if some reply is now worded differently."""
        from awkwardly.replies.snippets import learn_snippets
        from awkwardly.replies.voice import learn_voice

        replies = answers.latest(self.sql, self.row.id, VOICE_REPLIES)
        voice = learn_voice(map(contents.from_row, replies), self.reply_set)
        voice = replace(
            voice, snippets=learn_snippets(answers.with_figures(self.sql, self.row.id, VOICE_REPLIES))
        )
        old = self.voice if since > BEGINNING else None  # What an older version stored may be unreadable.
        derived.save_model(self.sql, self.row.id, "voice", voice.to_json().encode())
        derived.save_model(self.sql, self.row.id, "voice replies", b"%d" % len(replies))
        self.voice = voice.choosing(self._choices.values())
        same = old and all(old.wording(each.name) == self.voice.wording(each.name) for each in self.reply_set)
        same = (
            same
            and old
            and (old.others, old.manners, old.snippets) == (voice.others, voice.manners, voice.snippets)
        )
        return None if same else BEGINNING

    def fit_slack(self) -> float:
        return REFIT_SHARE * self.ranker.personal.lessons

    def voice_slack(self) -> float:
        return VOICE_SHARE * int(derived.model(self.sql, self.row.id, "voice replies") or 0)

    @cached_property
    def _choices(self) -> dict[int, Suggestion]:
        return corrections.chosen(self.sql, self.row.id)

    def _learned_voice(self) -> "Voice":
        from awkwardly.replies.voice import Voice

        stored = derived.model(self.sql, self.row.id, "voice")
        return Voice.from_json(stored.decode()) if stored else Voice()
