"""Each mailbox's received mail as triage saw it on arrival, with what became of it."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from awkwardly.derive import counting
from awkwardly.lab.outcomes import known_fates, linked
from awkwardly.mail.message import Address, Message
from awkwardly.ranking.features import Floats, Observation, observe
from awkwardly.ranking.habits import no_habits
from awkwardly.ranking.message_features import Reader
from awkwardly.store import contents, timeline
from awkwardly.store.accounts import BEGINNING
from awkwardly.store.timeline import Fate

LEAST_REPLIES = 5  # with fewer, the sent mail is too incomplete to give labels
MOST_LATEST = 400
COLD_EVERY = 8  # so often, a message is also seen as a new user would see it, with no history


@dataclass(frozen=True)
class Mailbox:
    name: str
    fates: list[Fate]
    messages: list[Message]
    seen: list[Observation]
    cold: dict[int, Observation]  # by place in the lists
    sent_dates: list[int]
    owner: tuple[Address, ...]

    @property
    def family(self) -> str:
        """The mailboxes of one list share their mail, so none may be predicted from another."""
        return re.sub(r"-\d+$", "", self.name)

    @property
    def latest(self) -> slice:
        """The messages on which figures are taken and the encoder is weighed: the later half, within a limit."""
        return slice(max(len(self.fates) // 2, len(self.fates) - MOST_LATEST), None)

    @property
    def labels(self) -> NDArray[np.bool_]:
        """[messages, 2]: replied to, and forwarded."""
        return np.array([(fate.replied_at is not None, fate.forwarded_at is not None) for fate in self.fates])

    @property
    def features(self) -> Floats:
        return np.stack([seen.features for seen in self.seen])


def read_mailbox(path: Path, stores: Path | None) -> Mailbox | None:
    with linked(path, stores) as (sql, account):
        known = known_fates(sql, account)
        if sum(fate.replied_at is not None for fate in known.values()) < LEAST_REPLIES:
            return None
        mailbox = Mailbox(
            path.name, [], [], [], {}, timeline.sent_dates(sql, account.id, BEGINNING), account.owner
        )
        reader = Reader.of(account.owner)
        for entry, seen in counting.observations(sql, account, BEGINNING):
            if entry.row in known:
                message = contents.load(sql, entry.row)
                if len(mailbox.fates) % COLD_EVERY == 0:
                    habits = no_habits(reader.addresses).features(entry.head, None)
                    mailbox.cold[len(mailbox.fates)] = observe(message, entry.head, habits, reader)
                mailbox.fates.append(known[entry.row])
                mailbox.messages.append(message)
                mailbox.seen.append(seen)
        return mailbox
