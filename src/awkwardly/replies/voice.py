"""The owner's voice: their own wording for each intent, and how they open and close a letter."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, field, replace

from awkwardly.mail.message import Address, Message
from awkwardly.records import Suggestion
from awkwardly.replies.courtesies import Courtesies, Sent, learn_courtesies
from awkwardly.replies.mining import Cluster, Wording, mine
from awkwardly.replies.phrasings import load_phrasings, written_words
from awkwardly.replies.reply_set import Intent, ReplySet, load_reply_set

__all__ = ["Cluster", "Voice", "Wording", "learn_voice"]

HABIT = 2  # uses that make a wording the owner's own
STAND_IN = 3  # uses after which "Cheers!" also serves for "Thanks for the update."
CHOICE = 2  # choosing a wording is deliberate, so it counts as this many uses


@dataclass(frozen=True, slots=True)
class Voice:
    """`Voice()` is the voice of an owner about whom nothing is known."""

    found: tuple[Cluster, ...] = ()
    uses: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # by intent, what may be offered
    specific: Mapping[str, int] = field(default_factory=dict)  # by broad intent, replies that said more
    courtesies: Courtesies = field(default_factory=Courtesies)
    chosen: Mapping[str, int] = field(default_factory=dict)  # by intent

    def wording(self, intent: str) -> str | None:
        """The owner's own English wording, which fits wherever the intent does."""
        if own := self._favourite(intent, HABIT):
            return own
        if self.uses:
            for broader, narrower in load_phrasings().stands_in.items():
                # A broad "Thanks!" stands in only if the owner writes it as often as the specific kinds.
                least = max(STAND_IN, self.specific.get(broader, 0))
                if intent in narrower and (text := self._favourite(broader, least)):
                    return text
        return None

    def lift(self, intent: str) -> float:
        """Log-odds, from 0 up to 1, by which the owner's choices raise an intent."""
        return math.tanh(self.chosen.get(intent, 0) / 3)

    def choosing(self, choices: Iterable[Suggestion]) -> "Voice":
        """This voice after the owner has picked `choices` from among their suggestions."""
        chosen = Counter(self.chosen)
        uses = {intent: Counter(texts) for intent, texts in self.uses.items()}
        starter = load_reply_set()
        for choice in choices:
            chosen[choice.intent] += 1
            # "Tuesday works for me." was true of one message only, so it raises its intent alone.
            stock = choice.intent in starter and choice.text in starter[choice.intent].texts
            if (
                stock
                or choice.text in uses.get(choice.intent, ())
                or choice.text == self.wording(choice.intent)
            ):
                uses.setdefault(choice.intent, Counter())[choice.text] += CHOICE
        return replace(self, uses=uses, chosen=chosen)

    def letter(self, text: str, to: Address) -> str:
        """`text` between the greeting and the sign-off that the owner usually gives this correspondent."""
        return self.courtesies.around(text, to)

    def clusters(self) -> tuple[Cluster, ...]:
        """The owner's short replies by intent, the most used first."""
        return self.found

    def to_json(self) -> str:
        return json.dumps(
            {
                "found": [astuple(cluster) for cluster in self.found],
                "uses": self.uses,
                "specific": self.specific,
                "courtesies": astuple(self.courtesies),
                "chosen": self.chosen,
            },
            separators=(",", ":"),
        )

    @classmethod
    def from_json(cls, text: str) -> "Voice":
        parts = json.loads(text)
        found = tuple(
            Cluster(intent, act, tuple(Wording(*wording) for wording in wordings), discovered)
            for intent, act, wordings, discovered in parts["found"]
        )
        return cls(found, parts["uses"], parts["specific"], Courtesies(*parts["courtesies"]), parts["chosen"])

    def _favourite(self, intent: str, least: int) -> str | None:
        uses = self.uses.get(intent, {})
        text = max(uses, key=uses.__getitem__, default=None)
        return text if text and uses[text] >= least else None


def learn_voice(replies: Iterable[Message], reply_set: ReplySet) -> Voice:
    """The voice of the owner who sent `replies`, which come newest first."""
    sent = [Sent.of(reply) for reply in replies]
    clusters, specific = mine(sent, reply_set)
    uses = {
        cluster.intent: {each.text: each.count for each in offered}
        for cluster in clusters
        if (offered := [each for each in cluster.wordings if each.reusable])
        and not _varies(offered, reply_set[cluster.intent])
    }
    return Voice(clusters, uses, specific, learn_courtesies(sent))


def _varies(wordings: list[Wording], intent: Intent) -> bool:
    """Whether the owner alternates between stock wordings. Then the message's register chooses among them."""
    stock = [written_words(text.lower()) for text in intent.texts]
    first, *others = wordings
    return written_words(first.text.lower()) in stock and any(first.count < 2 * each.count for each in others)
