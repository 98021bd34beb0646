"""What kind of message this is, and what it does to an earlier one. Nothing else sets a threshold on these."""

from functools import lru_cache
from pathlib import Path

from awkwardly.encoder.reading import Effect, Reading
from awkwardly.encoder.wordlists import terms, word_lists
from awkwardly.mail.message import Machine, Message

NEEDS, _NEEDS_UNSAID = 0.5, 0.85  # for a message with a sentence that asks, and for one without
MAY_NEED = 0.15  # From here up to NEEDS, the owner's habits decide.
AUTOMATED = 0.2
SENSITIVE = 0.12  # a breezy reply to a death costs far more than a missing one
GRIEF, SHARED = 0.7, 0.45  # sympathy is an insult to someone who is blaming the reader
_SURE_SORROW = 0.7  # on `sensitive`
STAKES = 0.08  # a holding reply where a yes was harmless costs one key
_CAN_WAIT = 0.65  # that a holding reply would fit
# On `scam`: words alone raise a warning from SCAM on, and the lower two count beside other signs.
SCAM_HINT, SCAM_LIKELY, SCAM, SCAM_FROM_KNOWN = 0.08, 0.12, 0.15, 0.55
NOTICE, _SURE_NOTICE = 0.4, 0.7  # for mail that reads as automated, and for mail that does not
_OWN_NOTICE = 0.15  # for automated mail that is no mass mailing, and so concerns the owner's own account
_MAY_BE_COLD, COLD, _SURELY_COLD = 0.3, 0.6, 0.98  # a client taken for a pitch costs more than a row too many
_SHORTEST_PITCH = 80  # bytes of text; most pitches have to say what they sell
URGENT, CHASER = 0.15, 0.2
_MAY_CHASE, _SURE_CHASER = 0.1, 0.5
EVENT = 0.5  # that "I'll be there" would fit
# How likely it must be that a later message ends an ask or a promise. It depends on who wrote that message.
ENDS_FROM_ASKED = 0.3  # whoever was asked, and writes back, has usually answered
ENDS_ONE_OF_SEVERAL = 0.5
ENDS_BESIDE_NEW_ASK = 0.8  # in an answer that asks something of a third person
ENDS_FROM_PROMISER = 0.35
_WITHDRAWS, _GOT_IT = 0.6, 0.85  # from the asker: "never mind", and "thanks, I have it"
_WITHDRAWS_ONE_OF_SEVERAL = 0.7
ENDS_FROM_OTHERS = 0.55  # a bystander or a program
ENDS_FROM_ELSEWHERE = 0.3  # a message outside the conversation, whose words show the same matter
DEFERS = 0.5
LEAVES = 0.7  # the owner's answer passed over one ask of several, or only asked back
_HINT, _SUSPECT, _SORRY, _LIKELY, _SURE = 0.01, 0.03, 0.3, 0.5, 0.75
_WORDS = Path(__file__).with_name("traits.toml")
_LOOKED_AT = 1500  # characters in which a question mark counts
_terms = lru_cache(maxsize=1)(terms)  # Several traits look at one text in turn.


def is_automated(message: Message, reading: Reading) -> bool:
    """Mail that asks something must look more clearly automated, since ignoring a person is the worse mistake."""
    return bool(message.machine) or reading.machine >= (_LIKELY if reading.needs > _LIKELY else AUTOMATED)


def is_sensitive(reading: Reading) -> bool:
    if reading.sensitive >= SENSITIVE or (reading.sensitive >= _SUSPECT and reading.shared >= _SURE):
        return True
    if _has_word(reading, "grave"):
        return True
    if reading.grief >= _LIKELY and reading.sensible["sympathy"] < _SORRY:
        return False  # "My battery died" has the word for a loss, but nothing to be sorry for.
    return reading.sensitive >= _SUSPECT and _has_word(reading, "sensitive")


def is_grief(reading: Reading) -> bool:
    """Whether sympathy is the right answer to a sensitive message."""
    blames_reader = reading.sensible["apology"] >= _LIKELY
    is_own_loss = reading.sensitive >= _LIKELY and reading.grief >= GRIEF and reading.shared < SHARED
    needs_help = reading.urgent >= _LIKELY or _has_word(reading, "despair")
    return is_own_loss and reading.sensible["sympathy"] >= _LIKELY and not (blames_reader or needs_help)


def is_sure_grief(reading: Reading) -> bool:
    """Sure enough to offer sympathy, which embarrasses where nothing is amiss."""
    return is_grief(reading) and reading.sensitive >= _SURE_SORROW


def is_shared_sorrow(reading: Reading) -> bool:
    """Whether it is grave news of the owner's own family, to which sympathy is no answer."""
    return reading.sensitive >= _SUSPECT and reading.shared >= SHARED


def is_relief(reading: Reading) -> bool:
    """Whether a sensitive message says that the worst is over."""
    cheering = reading.sensible["praise"] >= max(_SURE, reading.sensible["sympathy"])
    return cheering and reading.sensitive < _SURE


def may_be_private_news(reading: Reading) -> bool:
    """Whether an answer of the owner's tells of such things as an illness, a quarrel or a lawsuit."""
    return reading.sensitive >= _SORRY


def is_for_others(reading: Reading) -> bool:
    """Whether all that it asks is asked of someone other than the owner."""
    return bool(reading.asks_of_others) and not reading.asks and reading.fits < _LIKELY


def is_no_joke(reading: Reading) -> bool:
    """Whether its writer may be sad or cross. That is too little to withhold replies, but enough not to laugh."""
    sorry = max(reading.sensible["sympathy"], reading.sensible["apology"])
    return reading.sensitive >= _HINT or sorry >= _SORRY or _has_word(reading, "sensitive")


def has_stakes(reading: Reading) -> bool:
    """Whether a yes may cost money or days, settle terms or give access."""
    return reading.stakes >= STAKES


def is_worth_holding(reading: Reading) -> bool:
    """A hint of a cost is enough to put the answer off, where doing so is natural anyway."""
    return has_stakes(reading) or (reading.stakes >= _SUSPECT and reading.sensible["will_check"] >= _CAN_WAIT)


def asks(message: Message, reading: Reading) -> bool:
    """Whether a person asks the reader for an answer or an action."""
    # News and thanks often seem to want an answer, though none of their sentences asks for one.
    least = NEEDS if reading.asks or is_urgent(reading) or is_chaser(reading) else _NEEDS_UNSAID
    # A solicitor's letter, grave family news or a friend's loss seldom asks in so many words.
    if reading.sensitive >= _LIKELY:
        is_confided = is_grief(reading) and len(message.to) == 1 and not message.list_address
        least = 0 if reading.shared >= SHARED or is_confided else MAY_NEED
    # The encoder's `needs` leaves pitches out, but whether to do so is for `is_cold` to decide.
    return reading.needs + reading.cold > least and not is_automated(message, reading)


def is_notice(message: Message, reading: Reading) -> bool:
    """Whether a program wants an act other than a reply: to sign, pay, approve, review or RSVP."""
    if message.invites:
        return not asks(message, reading)
    if asks(message, reading) or not is_automated(message, reading):
        return reading.notice >= _SURE_NOTICE and reading.notice > reading.needs
    least = NOTICE if message.machine == Machine.BULK else _OWN_NOTICE
    return bool(reading.asks) or reading.notice >= least


def is_cold(message: Message, reading: Reading) -> bool:
    return reading.cold >= (_SURELY_COLD if _is_unlike_pitch(message) else COLD)


def may_be_cold(message: Message, reading: Reading) -> bool:
    """Too little to keep a message off the list, but enough to suggest no stock reply."""
    return reading.cold >= (_SURELY_COLD if _is_unlike_pitch(message) else _MAY_BE_COLD)


def _is_unlike_pitch(message: Message) -> bool:
    """The owner's own contact form invites strangers, who often open with praise, as a pitch does."""
    return bool(message.form) or len(message.text.encode()) < _SHORTEST_PITCH


def is_urgent(reading: Reading) -> bool:
    """Grave news of the owner's own family cannot wait either."""
    return reading.urgent >= URGENT or (is_sensitive(reading) and reading.shared >= SHARED)


def is_emergency(reading: Reading) -> bool:
    return reading.urgent >= _SURE


def is_chaser(reading: Reading) -> bool:
    return reading.chaser >= CHASER


def chases_reader(message: Message, reading: Reading) -> bool:
    """A bare "Any news?" awaits an answer, though the request itself was in an earlier message."""
    return (
        reading.chaser >= _SURE_CHASER and not reading.asks_of_others and not is_automated(message, reading)
    )


def may_still_want(reading: Reading) -> bool:
    """Such a message takes nothing back, though "Sorry to chase" begins much like "Sorry, never mind"."""
    return reading.needs > _LIKELY or reading.chaser >= _MAY_CHASE


def is_taken_back(effect: Effect, alone: bool) -> bool:
    """Whether the asker's own later message ends their ask. A postscript can sound much like an answer."""
    least = _WITHDRAWS if alone else _WITHDRAWS_ONE_OF_SEVERAL
    return effect.withdraws >= least or effect.settles + effect.withdraws >= _GOT_IT


def is_about_event(message: Message, reading: Reading) -> bool:
    """Whether the day that it names is that of a meeting or an outing, after which an answer is of no use."""
    return message.invites or reading.sensible.get("attend", 0) >= EVENT


def may_ask(message: Message, reading: Reading) -> bool:
    """A weaker test than `asks`, for when a wrong yes costs only a search."""
    return reading.needs >= _LIKELY or any(mark in message.text[:_LOOKED_AT] for mark in "?？")


def _has_word(reading: Reading, kind: str) -> bool:
    return not _terms(reading.text).isdisjoint(word_lists(_WORDS)[kind])
