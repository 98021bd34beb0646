"""One walk through a conversation opens an item for each ask or promise, and closes it on later mail."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import date

from awkwardly import traits
from awkwardly.derive.results import Results
from awkwardly.derive.stages import EFFECTS
from awkwardly.encoder.reading import Effect
from awkwardly.inbox import matters
from awkwardly.inbox.belief import is_believed
from awkwardly.inbox.elsewhere import Elsewhere
from awkwardly.inbox.invitations import Invitations
from awkwardly.inbox.items import Item, Kind, State
from awkwardly.mail.message import Machine
from awkwardly.store.conversations import Member
from awkwardly.store.links import NO_ANSWER
from awkwardly.store.timeline import head_of

MOST_FOLLOWED = 25  # later messages that one item is read against


class Walker:
    def __init__(self, results: Results, elsewhere: Elsewhere, today: date, done: Collection[int]) -> None:
        """`done` has the messages that the owner has dealt with outside their mail."""
        self._results, self._elsewhere, self._today, self._done = results, elsewhere, today, done
        self._invitations = Invitations(results, today)

    def open_items(
        self,
        conversation: Sequence[Member],
        openers: Sequence[Member],
        opened_by: Callable[[Member], list[Item]],
    ) -> list[Item]:
        """Of the items that `opened_by` finds in the `openers`, those that no later mail has closed."""
        items: list[Item] = []
        for member in openers:
            if not (new := opened_by(member)):
                continue
            chased = next((each for each in items if self._chases(member, each)), None)
            for item in new:
                item.repeats = chased if item.kind is Kind.ASK else None
                item.others = tuple(each.sentence.text for each in new if each is not item)
                self._follow(item, conversation[conversation.index(member) + 1 :])
            items += new
        if not items:
            return []
        inside = {member.row for member in conversation}
        for item in items:
            if item.is_open:
                item.closed = self._has_passed(item) or self._ended_elsewhere(item, inside)
        for item in items:
            if item.is_open and item.kind is not Kind.PROMISE:
                item.sentence = self._invitations.with_day(item.member, item.sentence)
        return [item for item in items if item.is_open]

    def _chases(self, member: Member, item: Item) -> bool:
        """A chaser that comes after the answer shows that it was none, and so is an ask of its own."""
        same = item.kind is Kind.ASK and item.member.sender == member.sender
        same = same and not self._invitations.is_calendar_mail(item.member, member)  # An update replaces it.
        was_open = not item.closed or item.followed_to > member.date
        return same and was_open and self._results.outline(member.row).chaser

    def _follow(self, item: Item, later: Sequence[Member]) -> None:
        if item.kind is not Kind.PROMISE and item.is_owners:
            item.closed = any(each.flagged_answered for each in (item.member, *later))
        if len(later) > MOST_FOLLOWED:
            later = [*later[: MOST_FOLLOWED // 2], *later[-MOST_FOLLOWED // 2 :]]
        for member in later:
            if item.closed:
                return
            before = item.state
            self._take_in(item, member, alone=not item.others)
            self._undo_unless_believed(item, member, before)
            item.followed_to = member.date

    def _undo_unless_believed(self, item: Item, later: Member, before: State) -> None:
        """Few messages change an item, so checking afterwards saves the check for most."""
        if item.state != before and not is_believed(self._results, later, item.member):
            item.restore(before)

    def _take_in(self, item: Item, later: Member, alone: bool) -> None:
        """Who wrote to whom says how sure the encoder must be that a later message ends an item."""
        opener = item.member
        if self._invitations.decides(opener, later):
            return
        by_writer = later.sent if opener.sent else later.sender == opener.sender
        by_reader = later.sender in opener.readers if opener.sent else self._answers(later, opener)
        if later.machine in NO_ANSWER or later.erased:
            tells_nothing = later.machine in (Machine.AUTO_REPLY, Machine.BOUNCE)
            item.closed = item.kind is not Kind.PROMISE and by_reader and not tells_nothing
        elif later.sent and later.aside and set(later.readers).isdisjoint([opener.sender, *opener.readers]):
            pass  # Forwarding it to somebody else is no word to those who wait.
        elif item.kind is Kind.PROMISE:
            self._after_promise(item, later, by_writer)
        elif by_reader and later.sent:
            self._after_owners_answer(item, later, alone)
        elif by_reader and not self._is_automated(later):
            self._after_readers_answer(item, later, alone)
        elif by_writer:
            self._after_askers_word(item, later, alone)
        elif item.is_owners and (self._is_about_event(item) or self._results.reading(opener.row).options):
            pass  # Everybody who is invited, or is given a choice, answers for themselves.
        else:
            item.closed = _ends(self._effect(item, later)) >= traits.ENDS_FROM_OTHERS

    def _after_readers_answer(self, item: Item, later: Member, alone: bool) -> None:
        effect = self._effect(item, later)
        least = traits.ENDS_FROM_ASKED if alone else traits.ENDS_ONE_OF_SEVERAL
        if self._results.reading(later.row).asks_of_others:  # They may only be passing it on.
            least = traits.ENDS_BESIDE_NEW_ASK
        item.closed = _ends(effect) >= max(least, effect.defers)
        item.paused = self._asks_back(later, effect) and later.row not in self._done
        asked = set(item.member.recipients.split()) - self._results.account.row.addresses
        if item.closed and len(asked) > 1 and matters.asks_everyone(item.sentence.text):
            item.answered_by |= {later.sender}
            item.closed = asked <= item.answered_by

    def _after_askers_word(self, item: Item, later: Member, alone: bool) -> None:
        """Whoever asked may give a new day, take the request back, or chase it."""
        reading = self._results.reading(later.row)
        item.paused = False
        if day := self._moved_day(item, later):
            item.sentence = replace(item.sentence, due=day)
        elif not traits.may_still_want(reading):
            item.closed = traits.is_taken_back(self._effect(item, later), alone)
        if traits.is_chaser(reading):
            item.chased, item.put_off_in = item.chased + 1, None

    def _moved_day(self, item: Item, later: Member) -> date | None:
        """It is stored, since the reader of days is slow to load."""
        ask = item.sentence.text

        def find() -> str | None:
            message, language = self._results.message(later.row), self._results.reading(later.row).language
            if matters.is_about_another(ask, item.others, message.text):
                return None
            day = matters.moved_day(ask, message, language)
            return day.isoformat() if day else None

        written = self._results.noted(EFFECTS, later.row, f"moves {item.member.row} {ask}", find)
        return date.fromisoformat(written) if written else None

    def _after_promise(self, item: Item, later: Member, by_writer: bool) -> None:
        if matters.is_about_another(item.sentence.text, item.others, self._results.message(later.row).text):
            return
        effect = self._effect(item, later)
        if not by_writer:
            item.closed = _ends(effect) >= traits.ENDS_FROM_OTHERS
            return
        renewed = effect.defers >= traits.DEFERS and bool(self._results.outline(later.row).promises)
        item.closed = renewed or _ends(effect) >= traits.ENDS_FROM_PROMISER

    def _after_owners_answer(self, item: Item, later: Member, alone: bool) -> None:
        """It closes what was asked. What it puts off lives on as the owner's promise."""
        if item.kind is Kind.NOTICE or not item.sentence.text:
            item.closed = True
            return
        effect = self._effect(item, later)
        item.paused = self._asks_back(later, effect)
        # In real mail, a reply that seems to pass over the only ask has nearly always dealt with it.
        passed_over = not alone and effect.leaves >= traits.LEAVES
        if effect.defers >= traits.DEFERS and not self._results.outline(later.row).promises:
            item.put_off_in = later
        else:
            item.closed = not (item.paused or passed_over)

    def _asks_back(self, later: Member, effect: Effect) -> bool:
        return effect.leaves >= traits.LEAVES and bool(self._results.outline(later.row).asks)

    def _answers(self, later: Member, opener: Member) -> bool:
        """Whether the owner wrote it to the sender of a received message, or to that message's list."""
        if not later.sent:
            return False
        reached = (
            opener.sender in later.readers or self._results.message(opener.row).list_address in later.readers
        )
        return reached or (later.parent == opener.row and not later.aside)

    def _has_passed(self, item: Item) -> bool:
        if item.kind is not Kind.PROMISE and self._invitations.is_calendar_mail(item.member):
            is_notice, chased = item.kind is Kind.NOTICE, bool(item.chased)
            return self._invitations.has_ended(item.member, item.sentence.text, is_notice, chased)
        due = item.sentence.due
        if item.kind is Kind.PROMISE or due is None or due >= self._today:
            return False
        return not item.chased and self._is_about_event(item)

    def _is_about_event(self, item: Item) -> bool:
        """A message may invite the owner and also ask for something, which does not pass with the day."""
        row = item.member.row
        is_event = traits.is_about_event(self._results.message(row), self._results.reading(row))
        return is_event and (
            not item.others or self._invitations.asks_to_come(item.member, item.sentence.text)
        )

    def _ended_elsewhere(self, item: Item, inside: set[int]) -> bool:
        for later, same_subject in self._elsewhere.bearing_on(item.member, item.sentence.text, inside):
            if self._answers_another(item, later, inside) or self._invitations.decides(item.member, later):
                continue
            before = item.state
            if same_subject and item.kind is Kind.NOTICE and self._is_notice(later):
                # A reminder takes its place.
                item.closed = matters.repeats_notice(
                    *map(self._results.message, (item.member.row, later.row))
                )
            elif same_subject:
                # The owner's new mail under a subject such as "Question" need be no answer.
                self._take_in(item, later, alone=not later.sent)
            elif not self._is_automated(later) or item.kind is Kind.NOTICE:
                item.closed = _ends(self._effect(item, later)) >= traits.ENDS_FROM_ELSEWHERE
            self._undo_unless_believed(item, later, before)
            if item.closed:
                return True
        return False

    def _answers_another(self, item: Item, later: Member, inside: set[int]) -> bool:
        """Whether it replies to another request between the same people, which is not just this one again."""
        if item.kind is Kind.PROMISE or later.parent is None or later.parent in inside:
            return False
        is_like_opener = bool(head_of(self._results.account.sql, later.parent).sent) == bool(item.member.sent)
        return is_like_opener and not self._results.outline(later.parent).chaser

    def _is_notice(self, member: Member) -> bool:
        return not member.sent and self._results.outline(member.row).may_be_notice

    def _effect(self, item: Item, later: Member) -> Effect:
        text = item.sentence.text or self._results.reading(item.member.row).text
        return self._results.effect(text, item.member.row, later.row)

    def _is_automated(self, member: Member) -> bool:
        return self._results.outline(member.row).automated


def _ends(effect: Effect) -> float:
    return effect.settles + effect.withdraws
