"""Mail outside a conversation that bears on it: a ticket's answer, a new thread, a colleague's, and a bounce."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice

from awkwardly.derive.results import Results
from awkwardly.derive.stages import RELATED
from awkwardly.encoder.wordlists import terms, word_lists
from awkwardly.inbox.matters import READ, WORDS, stems
from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Machine
from awkwardly.mail.subjects import split_subject
from awkwardly.store import conversations
from awkwardly.store.conversations import ANY, BOUNCES, Arrival, Member
from awkwardly.store.links import NO_ANSWER
from awkwardly.store.lookup import threads_of
from awkwardly.store.timeline import DAY

MOST_PEOPLE, MOST_EACH = 4, 6  # so many later messages are looked at, of each person and of each domain
BOUNCES_WITHIN = 6 * DAY  # servers give up after four or five days (RFC 5321, 4.5.4.1)
SHARED_WORDS = 2  # that show two messages to be about one matter; one is enough if a subject has it
_TELLING_SUBJECT = 8  # characters
_AROUND_ADDRESSES = re.compile(r"""[\s<>()\[\];:,"]+""")
_BOUNCES, _TO, _FROM = "bounces", "to ", "from "


class Elsewhere:
    """Looks through one account's mail from `recent` on, and only when it must, from an earlier `since` on."""

    def __init__(self, results: Results, since: int, recent: int) -> None:
        self._results, self._since, self._recent = results, min(since, recent), recent
        self._arrivals = cache(self._arrivals_since)
        self._gist, self._report = cache(self._gist_of), cache(self._report_in)
        self._thread = cache(lambda row: threads_of(results.account.sql, results.account.row.id, [row])[0])

    def bearing_on(self, opener: Member, text: str, inside: set[int]) -> list[tuple[Member, bool]]:
        """Later mail between the same people about the same matter, and whether it even has the same subject."""
        found = dict(
            self._results.noted(RELATED, opener.row, text, lambda: list(self._alike(opener, text, inside)))
        )
        members = conversations.members(self._results.account.sql, found) if found else {}
        return [(member, found[member.row]) for member in sorted(members.values())]

    def bounced(self, sent: Member) -> list[str]:
        """Those of its recipients for whom a server has given up."""
        failed: set[str] = set()
        for each in self._after(_BOUNCES, sent.date - 60, 50):  # The server's clock may lag a little.
            if each.date <= sent.date + BOUNCES_WITHIN:
                named, addresses = self._report(each.row)
                failed |= (
                    addresses if not named or self._results.message(sent.row).message_id in named else set()
                )
        return [each for each in sent.recipients.split() if each in failed]

    def _report_in(self, row: int) -> tuple[set[str], set[str]]:
        """The Message-IDs that a delivery report is about, if it says so, and the addresses that failed."""
        report = self._results.message(row)
        if report.dmarc_failed:  # Anybody may have sent it.
            return set(), set()
        named, body = {report.in_reply_to, *report.references} - {""}, report.body.lower()
        if records := [each for each in body.split("\n\n") if "final-recipient:" in each]:  # RFC 3464, 2.3
            said = " ".join(each for each in records if re.search(r"action:\s*failed", each))
        elif terms(report.subject).isdisjoint(word_lists(WORDS)["delayed"]):
            said = body.partition("\nto:")[
                0
            ]  # The message's own headers follow, with those who were reached.
        else:
            said = ""
        return named, {canonical(word.strip(".")) for word in _AROUND_ADDRESSES.split(said) if "@" in word}

    def _alike(self, opener: Member, text: str, inside: set[int]) -> Iterator[tuple[int, bool]]:
        for later in self._between_same_people(opener):
            if later.row in inside:
                continue
            (subject, titled, _), (its_subject, its_title, said) = (
                self._gist(opener.row),
                self._gist(later.row),
            )
            asked = titled | stems(text)
            is_within = len(subject) >= _TELLING_SUBJECT and subject in its_subject
            same = bool(subject) and (subject == its_subject or is_within)
            is_alike = same or its_title & asked or titled & said or len(asked & said) >= SHARED_WORDS
            # An answer to the owner may come in their thread under any subject, as a help desk's does.
            if is_alike or (opener.sent and not later.sent and later.row in self._thread(opener.row)):
                yield later.row, same

    def _between_same_people(self, opener: Member) -> set[Arrival]:
        people = opener.recipients.split()[:MOST_PEOPLE] if opener.sent else [opener.sender]
        names = [name for each in people for name in (_TO + each, _FROM + each, _FROM + _domain(each))]
        return {later for name in names for later in self._after(name, opener.date, MOST_EACH)}

    def _after(self, name: str, date: int, most: int) -> Iterator[Arrival]:
        since = self._recent if date >= self._recent else self._since
        found = self._arrivals(since, BOUNCES if name == _BOUNCES else ANY).get(name, [])
        start = bisect_right(found, date, key=lambda each: each.date)
        return islice(found, start, start + most)

    def _arrivals_since(self, since: int, condition: str) -> dict[str, list[Arrival]]:
        account, found = self._results.account, defaultdict(list)
        for each in conversations.arrivals(account.sql, account.row.id, since, condition):
            if each.machine in NO_ANSWER:
                names = [_BOUNCES] * (each.machine == Machine.BOUNCE)
            elif each.sent:
                names = [_TO + person for person in each.recipients.split()[:MOST_PEOPLE]]
            else:
                names = [_FROM + each.sender, _FROM + _domain(each.sender)]
            for name in names:
                found[name].append(each)
        return found

    def _gist_of(self, row: int) -> tuple[str, set[str], set[str]]:
        """Its subject, the telling words of that, and those of its text and its files' names."""
        message = self._results.message(row)
        subject = split_subject(message.subject)[1]
        names = stems(" ".join(each.name for each in (message.sender, *message.to[:MOST_PEOPLE])))
        said = stems(" ".join([message.text[:READ], *message.attachments]))
        return subject, stems(subject) - names, said - names


def _domain(address: str) -> str:
    """Its last two parts, since a help desk often writes from a subdomain."""
    return ".".join(address.rpartition("@")[2].split(".")[-2:])
