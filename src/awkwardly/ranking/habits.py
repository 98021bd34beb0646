"""The owner's habits, counted message by message, and read as features of the next message to arrive."""

from array import array
from math import exp, log, log1p
from typing import Generic, TypeVar

from awkwardly.mailboxes.source import Flags
from awkwardly.store.counters import Counters, Counts
from awkwardly.store.envelope import Envelope
from awkwardly.store.links import NO_ANSWER
from awkwardly.store.timeline import DAY, Entry

MEMORY = 30 * DAY  # "recent" counts fade by 1/e in this time
SENT_MAIL_SURVIVES = 7 * DAY  # Later than this after the last sent message, a missing answer proves nothing.
MISSED_ANSWERS = 3  # A run of unanswered mail in which this many were to be expected has a chance of 1 in 20.
NEVER = 20.0  # the log of seconds since something that never happened
TYPICAL_RATE = 0.1
COUNTED_RECIPIENTS = 12

# The slots of a tally, which counts what became of the received messages that are alike in one way.
# HEARD counts those that arrived while sent mail survives and the owner is not away, so that silence means no.
ARRIVED, HEARD, ANSWERED, FORWARDED, STREAK, LAST_ARRIVAL, LAST_ANSWER = range(7)
RECENT, RECENT_ANSWERS, RECENT_FORWARDS, FOLLOW_UPS = range(7, 11)
_NO_TALLY = array("d", [0.0] * 11)
# The slots of a contact, which counts what the owner wrote to one person, domain or thread, and how fast each answers.
WRITTEN, ALONE, COPIED, LAST_WRITTEN, RECENT_WRITTEN, ASKED = range(6)
THEIRS, THEIR_DELAY, MINE, MY_DELAY, PASSED_ON = range(6, 11)
_NO_CONTACT = array("d", [0.0] * 11)

# A counter's name is one of these prefixes and then a value. The first group are tallies, the second contacts.
ALL, SENDER, SENDER_MANNER, DOMAIN, THREAD, THREAD_SENDER = "", "s", "S", "d", "t", "T"
SERIES, AUDIENCE, MANNER, GREETING = "w", "a", "m", "g"
TO_ANYONE, TO_PERSON, TO_COMPANY, TO_THREAD, SIGNED_AS, AT_HOUR = "@*", "@", "@@", "@#", "@~", "@h"

LIKES = "all sender sender_manner domain thread thread_sender series audience manner greeting"
_TALLY = "arrived heard answered rate forward_rate recent_rate recent_forward_rate streak quiet since_answer"
CONTACTS = "anyone person company topic"
_CONTACT = "written recently since asked"
_STANDING = "alone copied balance answers_me their_delay my_delay passed_on"
NAMES = (
    *(f"{like}.{name}" for like in LIKES.split() for name in _TALLY.split()),
    *(f"to_{contact}.{name}" for contact in CONTACTS.split() for name in _CONTACT.split()),
    *(f"to_person.{name}" for name in _STANDING.split()),
    *("fellows.closest", "fellows.known", "greets.my_signature", "hour.activity"),
    *(
        "sender.follows_up",
        "thread.others",
        "thread.opened_by_sender",
        "thread.mine_and_asks",
        "thread.not_mine",
    ),
    *("parent.known", "parent.mine", "parent.asked", "parent.same_sender", "parent.since", "parent.alone"),
)


Kept = TypeVar("Kept", bound=Counters, covariant=True)


class Habits(Generic[Kept]):
    def __init__(self, counters: Kept, owner: frozenset[str]) -> None:
        self.counters = counters
        self._owner = owner

    def count(self, entry: Entry) -> None:
        head, parent = entry.head, entry.parent
        if not head.sent:
            self._count_arrival(head)
            if entry.flags and entry.flags & Flags.ANSWERED:
                self._count_action(head, "reply", head.date)
            if entry.flags and entry.flags & Flags.FORWARDED:
                self._count_action(head, "forward", head.date)
            if parent and parent.sent and entry.link == "reply":
                self._count_delay(head.sender, THEIRS, head.date - parent.date)
        elif head.machine not in NO_ANSWER:
            self._count_writing(head)
            if parent and not parent.sent and entry.link:
                self._count_action(parent, entry.link, head.date)
                if entry.link == "reply":
                    self._count_delay(parent.sender, MINE, head.date - parent.date)
        self.counters.position = (head.date, head.key)
        self.counters.since_checkpoint += 1

    def features(self, head: Envelope, parent: Envelope | None) -> list[float]:
        """The values of NAMES, from what was counted so far."""
        get, now = self.counters.get, head.date
        values: list[float] = []
        replies = forwards = TYPICAL_RATE
        for place, name in enumerate(self._likes(head)):
            tally = get(name, _NO_TALLY)
            arrived, heard, answered, forwarded, streak, last, answer, recent, r_answers, r_forwards, _ = (
                tally
            )
            fade = exp(min(last - now, 0) / MEMORY)
            # A rate with few counts is pulled towards the owner's overall rate, which is the first one worked out.
            weight = 2 if place else 20
            rate = (answered + weight * replies) / (max(heard, answered) + weight)
            forward_rate = (forwarded + weight * forwards) / (max(heard, forwarded) + weight)
            values += (
                arrived, heard, answered, rate, forward_rate,
                (r_answers * fade + weight * rate) / (max(recent, r_answers) * fade + weight),
                (r_forwards * fade + weight * forward_rate) / (max(recent, r_forwards) * fade + weight),
                streak, _since(last, now), _since(answer, now),
            )  # fmt: skip
            if not place:
                replies, forwards = rate, forward_rate
        for name in (
            TO_ANYONE,
            TO_PERSON + head.sender,
            TO_COMPANY + _domain(head.sender),
            f"{TO_THREAD}{_thread(head)}",
        ):
            contact = get(name, _NO_CONTACT)
            last = contact[LAST_WRITTEN]
            recently = contact[RECENT_WRITTEN] * exp(min(last - now, 0) / MEMORY)
            values += contact[WRITTEN], recently, _since(last, now), contact[ASKED]
        values += self._standing(head)
        values += self._surroundings(head)
        values += self._place_in_thread(head)
        if parent is None:
            return [*values, 0, 0, 0, 0, NEVER, 0]
        alone = parent.recipients == head.sender
        return [
            *values,
            1,
            parent.sent,
            parent.asks,
            parent.sender == head.sender,
            _since(parent.date, now),
            alone,
        ]

    def usual_delay(self, person: str, mine: bool) -> float | None:
        """Seconds that the owner takes to answer this person, or they the owner: a geometric mean."""
        slot = MINE if mine else THEIRS
        contact = self.counters.get(TO_PERSON + person, _NO_CONTACT)
        return exp(contact[slot + 1] / contact[slot]) if contact[slot] >= 2 else None

    def answers_to(self, sender: str) -> float:
        return self.counters.get(SENDER + sender, _NO_TALLY)[ANSWERED]

    def has_heard_from(self, sender: str) -> bool:
        return self.counters.get(SENDER + sender, _NO_TALLY)[ARRIVED] > 0

    def posts_to(self, address: str) -> float:
        """How many of the received messages were addressed to it alone."""
        return self.counters.get(_audience(address, ""), _NO_TALLY)[ARRIVED]

    def has_written_to(self, person: str) -> bool:
        return self.counters.get(TO_PERSON + person, _NO_CONTACT)[WRITTEN] > 0

    def _standing(self, head: Envelope) -> tuple[float, ...]:
        person = self.counters.get(TO_PERSON + head.sender, _NO_CONTACT)
        arrived = self.counters.get(SENDER + head.sender, _NO_TALLY)[ARRIVED]
        return (
            person[ALONE],
            person[COPIED],
            log((person[WRITTEN] + 1) / (arrived + 1)),
            (person[THEIRS] + 0.3) / (person[WRITTEN] + 1),
            person[THEIR_DELAY] / person[THEIRS] if person[THEIRS] else NEVER,
            person[MY_DELAY] / person[MINE] if person[MINE] else NEVER,
            person[PASSED_ON],
        )

    def _surroundings(self, head: Envelope) -> tuple[float, ...]:
        get = self.counters.get
        fellows = [
            get(TO_PERSON + each, _NO_CONTACT)[WRITTEN]
            for each in f"{head.recipients} {head.copied}".split(maxsplit=COUNTED_RECIPIENTS)[
                :COUNTED_RECIPIENTS
            ]
            if each not in self._owner
        ]
        written = get(TO_ANYONE, _NO_CONTACT)[WRITTEN]
        return (
            max(fellows, default=-1),
            sum(map(bool, fellows)) / len(fellows) if fellows else -1,
            get(SIGNED_AS + head.named, _NO_CONTACT)[WRITTEN] / (written + 5) if head.named else -1,
            (sum(get(_hour(head.date + ahead), _NO_CONTACT)[WRITTEN] for ahead in (0, 3600)) + 1)
            / (written + 12),
        )

    def _place_in_thread(self, head: Envelope) -> tuple[float, ...]:
        get, thread = self.counters.get, _thread(head)
        sender, whole, own = (
            get(name, _NO_TALLY)
            for name in (SENDER + head.sender, f"{THREAD}{thread}", f"{THREAD_SENDER}{thread} {head.sender}")
        )
        joined = get(f"{TO_THREAD}{thread}", _NO_CONTACT)[WRITTEN] > 0
        return (
            (sender[FOLLOW_UPS] + 0.5) / (sender[ARRIVED] + 1),
            whole[ARRIVED] - own[ARRIVED],
            own[ARRIVED] > own[FOLLOW_UPS],
            joined and head.asks,
            head.prefix == "reply" and not joined,
        )

    def _likes(self, head: Envelope) -> tuple[str, ...]:
        """The names of the message's tallies, in the order of LIKES."""
        readers = head.recipients.split(maxsplit=COUNTED_RECIPIENTS)
        if self._owner.isdisjoint(readers):
            place = "copied" if not self._owner.isdisjoint(head.copied.split()) else "unnamed"
        else:
            place = "alone" if len(readers) == 1 else "few" if len(readers) < 5 else "many"
        sender, thread = head.sender, _thread(head)
        return (
            ALL,
            SENDER + sender,
            f"{SENDER_MANNER}{sender} {place} {head.asks:d}",
            DOMAIN + _domain(sender),
            f"{THREAD}{thread}",
            f"{THREAD_SENDER}{thread} {sender}",
            SERIES + head.stem,
            _audience(head.recipients, head.copied),
            f"{MANNER}{place} {head.prefix} {head.asks:d} {head.machine}",
            GREETING + head.named,
        )

    def _count_arrival(self, head: Envelope) -> None:
        now, is_reply = float(head.date), head.prefix == "reply"
        likes = self._likes(head)
        heard = now - self.counters.get(TO_ANYONE, _NO_CONTACT)[LAST_WRITTEN] < SENT_MAIL_SURVIVES
        of_all = self.counters.get(likes[0], _NO_TALLY)
        heard = heard and not is_backlog(of_all[STREAK], of_all[ANSWERED], of_all[HEARD])
        for tally in self.counters.change_each(likes, _NO_TALLY):
            if tally[ARRIVED]:
                fade = exp((tally[LAST_ARRIVAL] - now) / MEMORY)
                tally[RECENT] *= fade
                tally[RECENT_ANSWERS] *= fade
                tally[RECENT_FORWARDS] *= fade
            tally[ARRIVED] += 1.0
            tally[LAST_ARRIVAL] = now
            if is_reply:
                tally[FOLLOW_UPS] += 1.0
            if heard:
                tally[HEARD] += 1.0
                tally[RECENT] += 1.0
                tally[STREAK] += 1.0

    def _count_action(self, head: Envelope, action: str, now: int) -> None:
        for tally in self.counters.change_each(self._likes(head), _NO_TALLY):
            if action == "reply":
                tally[ANSWERED] += 1
                tally[RECENT_ANSWERS] += 1
                tally[STREAK], tally[LAST_ANSWER] = 0, now
            else:
                tally[FORWARDED] += 1
                tally[RECENT_FORWARDS] += 1

    def _count_writing(self, head: Envelope) -> None:
        people = head.recipients.split(maxsplit=COUNTED_RECIPIENTS)[:COUNTED_RECIPIENTS]
        names = {TO_ANYONE, f"{TO_THREAD}{_thread(head)}", SIGNED_AS + head.named, _hour(head.date)}
        for person in people:
            names |= {TO_PERSON + person, TO_COMPANY + _domain(person)}
        for name in names:
            contact = self.counters.change(name, _NO_CONTACT)
            contact[RECENT_WRITTEN] = (
                contact[RECENT_WRITTEN] * exp((contact[LAST_WRITTEN] - head.date) / MEMORY) + 1
            )
            contact[WRITTEN] += 1
            contact[ALONE] += len(people) == 1
            contact[PASSED_ON] += head.prefix == "forward"
            contact[LAST_WRITTEN], contact[ASKED] = head.date, head.asks
        for person in head.copied.split(maxsplit=COUNTED_RECIPIENTS)[:COUNTED_RECIPIENTS]:
            self._contact(person)[COPIED] += 1

    def _count_delay(self, person: str, slot: int, seconds: int) -> None:
        contact = self._contact(person)
        contact[slot] += 1
        contact[slot + 1] += log1p(seconds)

    def _contact(self, person: str) -> Counts:
        return self.counters.change(TO_PERSON + person, _NO_CONTACT)


def is_backlog(unanswered: float, answered: float, received: float) -> bool:
    """Whether so many messages in a row have no answer that the owner must be away, and not ignoring them.

    `received` includes them. An owner who was reading their mail would have answered several.
    """
    return unanswered * answered > MISSED_ANSWERS * (received - unanswered + 1)


def no_habits(owner: frozenset[str]) -> Habits[Counters]:
    return Habits(Counters(), owner)


def _since(then: float, now: int) -> float:
    return log1p(abs(now - then)) if then else NEVER


def _hour(date: int) -> str:
    return f"{AT_HOUR}{date // 3600 % 24}"


def _audience(recipients: str, copied: str) -> str:
    return f"{AUDIENCE}{recipients[:80]} {copied[:40]}"


def _domain(address: str) -> str:
    return address.rpartition("@")[2]


def _thread(head: Envelope) -> int | str:
    """Mail without a subject is a running conversation with one person."""
    return head.topic or (head.recipients[:80] if head.sent else head.sender)
