"""The day of a calendar's invitation, and what ends it: an answer, an update, a cancellation, or that day."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

from awkwardly import traits
from awkwardly.derive.results import Results
from awkwardly.derive.stages import EFFECTS
from awkwardly.encoder.reading import read
from awkwardly.encoder.wordlists import WORD, word_lists
from awkwardly.inbox.belief import is_believed
from awkwardly.inbox.matters import WORDS
from awkwardly.mail.machine import is_no_reply
from awkwardly.mail.message import Event, Message, Method
from awkwardly.mail.subjects import split_subject
from awkwardly.records import Sentence
from awkwardly.store import events
from awkwardly.store.conversations import Member


class _Mail(NamedTuple):
    member: Member
    message: Message
    event: Event

    @property
    def version(self) -> tuple[int, ...]:
        """A higher one replaces a lower one, in whatever order they came (RFC 5546, 2.1.5)."""
        return self.event.sequence, self.event.stamp, self.member.date, self.member.row


class Invitations:
    """For one account in one transaction."""

    def __init__(self, results: Results, today: date) -> None:
        self._results, self._today = results, today
        self._about = cache(self._mail_about)

    def is_calendar_mail(self, *members: Member) -> bool:
        """Whether all of them are."""
        return all(self._results.outline(member.row).from_calendar for member in members)

    def decides(self, opener: Member, later: Member) -> bool:
        """Between a calendar's messages the events decide, and not words or subjects. A guest's own note is read."""
        if not self.is_calendar_mail(opener, later):
            return False
        first, second = self._results.message(opener.row), self._results.message(later.row)
        is_answer = second.event is not None and second.event.method is Method.REPLY
        has_note = not second.machine and _squeezed(first.text) not in _squeezed(second.text)
        return not is_answer or (bool(first.event and first.event.uid) and not has_note)

    def with_day(self, member: Member, asked: Sentence) -> Sentence:
        """What an invitation asks is due on the meeting's day. A series that has begun has no one day."""
        message = self._results.message(member.row)
        first, last = _days(message)
        if asked.due or first is None or last is None or first < self._today <= last:
            return asked
        return replace(asked, due=first)

    def has_ended(self, member: Member, asked: str, is_notice: bool, chased: bool) -> bool:
        """Whether an item of a calendar's message has. Any request other than to come outlives the invitation."""
        message = self._results.message(member.row)
        if is_notice and asked == message.subject:  # It stands for the message as a whole.
            if not message.invites:
                return True  # A cancellation or a guest's answer needs no act.
            asked = ""
        last = _days(message)[1]
        is_over = last is not None and last < self._today and not chased
        if message.event and message.event.uid:
            this = _Mail(member, message, message.event)
            others = [each for each in self._about(this.event.uid) if each.member.row != member.row]
            if asked and any(self._stands_instead(each, this, asked) for each in others):
                return True
            is_over = is_over or (this.event.invites and self._is_settled(this, others))
        return is_over and (not asked or self.asks_to_come(member, asked))

    def _mail_about(self, uid: str) -> list[_Mail]:
        account = self._results.account
        found = events.mail_about(account.sql, account.row.id, uid)
        messages = ((member, self._results.message(member.row)) for member in found)
        return [_Mail(member, message, message.event) for member, message in messages if message.event]

    def _stands_instead(self, other: _Mail, this: _Mail, asked: str) -> bool:
        """Calendars copy an invitation's text into all later mail. Its requests count in the latest invitation."""
        if other.event.method is not Method.REQUEST or this.event.method is Method.COUNTER:
            return False
        if _squeezed(asked) not in _squeezed(other.message.subject + other.message.text):
            return False
        if this.event.method is Method.REQUEST:
            return self._replaces(other, this)
        return other.member.date <= this.member.date

    def _is_settled(self, invitation: _Mail, others: list[_Mail]) -> bool:
        if any(self._replaces(each, invitation) for each in others):
            return True
        if invitation.event.method is Method.COUNTER:
            return any(self._turns_down(each, invitation) for each in others)
        answers = list(self._answers(invitation, others))
        if not invitation.member.sent:
            return any(each.sent for each in answers)
        owner = self._results.account.row.addresses
        guests = {each for each in invitation.member.recipients.split() if not is_no_reply(each)} - owner
        return guests <= {each.sender for each in answers}

    def _replaces(self, other: _Mail, invitation: _Mail) -> bool:
        """Whether it is the organiser's update or cancellation."""
        if other.event.method not in (Method.REQUEST, Method.CANCEL):
            return False
        if invitation.event.method is Method.COUNTER:  # The organiser has taken the proposal up, or another.
            is_newer = other.event.sequence > invitation.event.sequence or other.event.method is Method.CANCEL
            is_newer = is_newer and other.member.date >= invitation.member.date
        else:
            is_newer = other.version > invitation.version
        if _covers(other.event, invitation.event):
            return is_newer and self._is_from_organiser(other, invitation)
        # Each occurrence has a SEQUENCE of its own, so against its series only the dates tell.
        ends_series = other.event.method is Method.CANCEL and not other.event.occurrences
        is_later = other.member.date >= invitation.member.date
        return ends_series and is_later and self._is_from_organiser(other, invitation)

    def _answers(self, invitation: _Mail, others: list[_Mail]) -> Iterator[Member]:
        """The guests' answers to this version. An update that keeps its SEQUENCE and its time needs no new one."""
        for other in others:
            event = other.event
            is_answer = event.method is Method.REPLY or (
                event.method is Method.COUNTER and not any(self._turns_down(each, other) for each in others)
            )
            is_current = event.sequence >= invitation.event.sequence and (
                other.member.date >= invitation.member.date or event.start == invitation.event.start != ""
            )
            counts = is_answer and is_current and _covers(event, invitation.event)
            if counts and is_believed(self._results, other.member, invitation.member):
                yield other.member

    def _turns_down(self, other: _Mail, proposal: _Mail) -> bool:
        return (
            other.event.method is Method.DECLINE_COUNTER
            and other.member.date >= proposal.member.date
            and _covers(other.event, proposal.event)
            and self._is_from_organiser(other, proposal)
            and (not other.member.sent or proposal.member.sender in other.member.readers)
        )

    def _is_from_organiser(self, other: _Mail, invitation: _Mail) -> bool:
        """Every guest knows the UID, and can write any ORGANIZER (RFC 5546, 6.1.1). So the sender decides."""
        sender, organisers = other.member.sender, invitation.event.organisers
        if invitation.event.method is Method.COUNTER:  # It was sent to the organiser.
            return sender in invitation.member.readers or bool(
                other.member.sent and not invitation.member.sent
            )
        if other.member.sent:
            return bool(invitation.member.sent) or sender in organisers
        # A calendar service, or a shared calendar, sends from another address than the ORGANIZER's.
        is_same_source = (
            sender == invitation.member.sender
            and other.event.organisers[:1] == organisers[:1]
            and split_subject(invitation.message.subject)[0] != "forward"
        )
        if not (sender in organisers or is_same_source):
            return False
        return is_believed(self._results, other.member, invitation.member)

    def asks_to_come(self, member: Member, asked: str) -> bool:
        """The sentence is read alone, since beside "Can you join?" anything seems to be about the meeting."""
        if word_lists(WORDS)["rsvp"].issuperset(WORD.findall(asked.lower().replace("’", "'")) or [""]):
            return True
        alone, language = Message(asked, asked), self._results.reading(member.row).language
        return bool(
            self._results.noted(
                EFFECTS,
                member.row,
                f"to come: {asked}",
                lambda: traits.is_about_event(alone, read(alone, language=language)),
            )
        )


def _covers(later: Event, earlier: Event) -> bool:
    """Whether both are about the whole meeting, or the later one names each occurrence of the earlier one."""
    if not earlier.occurrences:
        return not later.occurrences
    return set(earlier.occurrences) <= set(later.occurrences)


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())


def _days(message: Message) -> tuple[date | None, date | None]:
    """The first and the last day of the meeting, on the owner's calendar."""
    return _local_day(message.invites_on), _local_day(message.invites_until or message.invites_on)


def _local_day(written: str) -> date | None:
    try:
        time = datetime.fromisoformat(written)
        return (time.astimezone() if time.tzinfo else time).date()
    except (ValueError, OSError, OverflowError):
        return None
