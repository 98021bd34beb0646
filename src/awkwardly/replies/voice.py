"""The owner's voice: their own wording for each intent, and how they open and close a letter."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, field, replace

from awkwardly.encoder.language import ENGLISH, language_of, may_be_foreign
from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import NOBODY, Address, Message
from awkwardly.records import Suggestion
from awkwardly.replies.courtesies import RECENT, Courtesies, Sent, learn_courtesies
from awkwardly.replies.letters import FAMILIAR, Manner, form_shown
from awkwardly.replies.mining import MOST_WORDS, Cluster, Wording, mine, opening
from awkwardly.replies.phrasings import known_wordings, load_phrasings, says_more, written_words
from awkwardly.replies.reply_set import Intent, ReplySet, load_reply_set
from awkwardly.replies.snippets import SNIPPET, Snippet

__all__ = ["Cluster", "Voice", "Wording", "learn_voice"]

HABIT = 2  # uses that make a wording the owner's own
STAND_IN = 3  # uses after which "Cheers!" also serves for "Thanks for the update."
CHOICE = 2  # choosing a wording is deliberate, so it counts as this many uses
_FEW_WORDS = 3
_CJK_SENTENCE_END = re.compile("(?<=[。！？])")


@dataclass(frozen=True, slots=True)
class Voice:
    """`Voice()` is the voice of an owner about whom nothing is known."""

    found: tuple[Cluster, ...] = ()
    uses: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # by intent, what may be offered
    specific: Mapping[str, int] = field(default_factory=dict)  # by broad intent, replies that said more
    courtesies: Courtesies = field(default_factory=Courtesies)
    chosen: Mapping[str, int] = field(default_factory=dict)  # by intent
    # All of the above is English. These are the voices in other languages, by language and form: "de polite".
    others: Mapping[str, "Voice"] = field(default_factory=dict)
    manners: Mapping[str, Manner] = field(
        default_factory=dict
    )  # by address, unless English; the form may be ""

    snippets: tuple[Snippet, ...] = ()

    def speaking(self, manner: Manner) -> "Voice":
        """The voice in one language and form."""
        if manner.language == ENGLISH:
            return self
        return replace(self.others.get(" ".join(manner), Voice()), chosen=self.chosen)

    def heard_by(self, message: Message) -> "Voice":
        """The voice for a reply to this message. A list gets only the snippets that it has had before."""
        if not message.list_address:
            return self
        address = canonical(message.list_address)
        return replace(self, snippets=tuple(each for each in self.snippets if address in each.lists))

    def wording(self, intent: str) -> str | None:
        """The owner's own wording, which fits wherever the intent does."""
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
            if choice.intent == SNIPPET:
                continue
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

    def letter(self, text: str, to: Address, manner: Manner | None = None, owner: Address = NOBODY) -> str:
        """`text` between the greeting and the sign-off that the owner usually gives this correspondent."""
        if manner is None or manner.language == ENGLISH:
            return self.courtesies.around(text, to)
        courtesies = self.speaking(manner).courtesies.or_stock(manner, owner)
        return courtesies.around(text, to, manner.phrase("greeting_without_name"))

    def clusters(self) -> tuple[Cluster, ...]:
        """The owner's short replies by intent, the most used first, and then their snippets."""
        wordings = (Wording(each.text, each.times, reusable=True) for each in self.snippets)
        return (*self.found, *(Cluster(SNIPPET, "other", (each,), discovered=True) for each in wordings))

    def to_json(self) -> str:
        return json.dumps(
            {
                "found": [astuple(cluster) for cluster in self.found],
                "uses": self.uses,
                "specific": self.specific,
                "courtesies": astuple(self.courtesies),
                "chosen": self.chosen,
                "others": {key: voice.to_json() for key, voice in self.others.items()},
                "manners": self.manners,
                "snippets": self.snippets,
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
        others = {key: cls.from_json(voice) for key, voice in parts.get("others", {}).items()}
        manners = {address: Manner(*each) for address, each in parts.get("manners", {}).items()}
        snippets = tuple(
            Snippet(text, times, *map(tuple, rest)) for text, times, *rest in parts.get("snippets", ())
        )
        courtesies = Courtesies(*parts["courtesies"])
        return cls(
            found, parts["uses"], parts["specific"], courtesies, parts["chosen"], others, manners, snippets
        )

    def _favourite(self, intent: str, least: int) -> str | None:
        uses = self.uses.get(intent, {})
        text = max(uses, key=uses.__getitem__, default=None)
        return text if text and uses[text] >= least else None


def learn_voice(replies: Iterable[Message], reply_set: ReplySet) -> Voice:
    """The voice of the owner who sent `replies`, which come newest first."""
    letters = [(Sent.of(reply), _manner_shown(reply.text)) for reply in replies]
    manners = _usual_manners(letters)
    by_manner: dict[Manner, list[Sent]] = defaultdict(list)
    for reply, shown in letters:
        usual = manners.get(canonical(reply.to.email), Manner())
        language, form = shown or usual
        if language != ENGLISH:  # A doubtful wording must not turn up in polite mail.
            form = form or (usual.form if usual.language == language else "") or FAMILIAR
        by_manner[Manner(language, form)].append(reply)
    sent = by_manner.pop(Manner(), [])
    others = {" ".join(manner): _other_voice(each, manner, reply_set) for manner, each in by_manner.items()}
    clusters, specific, openings = mine(sent, reply_set)
    said = [(words, count) for text, count in openings.items() if len(words := _word_set(text)) <= MOST_WORDS]
    uses = {
        cluster.intent: {each.text: each.count for each in offered}
        for cluster in clusters
        if (offered := [each for each in cluster.wordings if each.reusable])
        and not _varies(offered, reply_set[cluster.intent])
        and _gains(offered[0].text, reply_set[cluster.intent], said)
    }
    return Voice(clusters, uses, specific, learn_courtesies(sent), others=others, manners=manners)


def _manner_shown(text: str) -> Manner | None:
    """None where a few words, such as "OK", show no language."""
    if may_be_foreign(text) and (language := language_of(text)) != ENGLISH:
        return Manner(language, form_shown(text, language))
    return Manner() if len(text.split(maxsplit=_FEW_WORDS)) > _FEW_WORDS else None


def _usual_manners(letters: list[tuple[Sent, Manner | None]]) -> dict[str, Manner]:
    """The commonest language of the latest letters to each person, and the latest form that they show."""
    recent: dict[str, list[Manner]] = defaultdict(list)
    for reply, shown in letters:
        if shown and reply.to.email and len(latest := recent[canonical(reply.to.email)]) < RECENT:
            latest.append(shown)
    manners = {}
    for address, latest in recent.items():
        if (language := Counter(each.language for each in latest).most_common(1)[0][0]) != ENGLISH:
            forms = (each.form for each in latest if each.language == language and each.form)
            manners[address] = Manner(language, next(forms, ""))
    return manners


def _other_voice(sent: list[Sent], manner: Manner, reply_set: ReplySet) -> Voice:
    """Outside English, a first sentence counts only if it has just the words of a known wording."""
    known = known_wordings(manner.language, reply_set)
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for reply in sent:
        text = _CJK_SENTENCE_END.split(opening(reply, known, frozenset()))[0]
        if (intent := known.get(tuple(written_words(text.lower())))) and not says_more(text):
            uses[intent][text] += 1
    return Voice(uses=dict(uses), courtesies=learn_courtesies(sent, greet_strangers=False))


def _gains(wording: str, intent: Intent, said: list[tuple[frozenset[str], int]]) -> bool:
    """Whether the owner's wording is at least as near as the stock one to all that they opened other replies with."""
    own = _word_set(wording)
    stock = _word_set(intent.texts[0]) if intent.texts else own

    def gain(words: frozenset[str]) -> float:
        return len(words & own) / len(words | own) - len(words & stock) / len(words | stock)

    alike = (each for each in said if max(len(each[0] & own), len(each[0] & stock)) * 2 >= len(each[0]))
    return sum(count * gain(words) for words, count in alike) >= gain(own)


def _word_set(text: str) -> frozenset[str]:
    return frozenset(written_words(text.lower()))


def _varies(wordings: list[Wording], intent: Intent) -> bool:
    """Whether the owner alternates between stock wordings. Then the message's register chooses among them."""
    stock = [written_words(text.lower()) for text in intent.texts]
    first, *others = wordings
    return written_words(first.text.lower()) in stock and any(first.count < 2 * each.count for each in others)
