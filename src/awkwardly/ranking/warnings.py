"""Why a message may be a scam. Each sign has a weight, and the owner hears of them only if they add up to ALARM."""

import time
from typing import NamedTuple

from awkwardly import traits
from awkwardly.encoder.reading import Reading
from awkwardly.encoder.wordlists import terms, word_lists
from awkwardly.mail.addresses import canonical, domain_of, first_address, first_name
from awkwardly.mail.message import Address, Message
from awkwardly.ranking.known import Known
from awkwardly.ranking.lookalikes import (
    WORDS,
    bears_name_of,
    imitates_address,
    is_hosted_for,
    is_provider,
    is_role,
    reads_the_same,
    same_holder,
)
from awkwardly.store.contacts import Contact, name_words
from awkwardly.store.timeline import DAY

SLIGHT, DOUBTFUL, GRAVE, ALARM = 1, 2, 3, 4
NEW_FOR = 30 * DAY  # One answer to a forger must not make their address a trusted one.
_LOOKED_AT = 3000  # characters
_MOST_TARGETS = 20  # addresses of a Reply-To that are compared with the contacts


class Sign(NamedTuple):
    weight: int
    text: str = ""


_NO_SIGN = Sign(0)


def warnings(known: Known, message: Message, reading: Reading) -> tuple[str, ...]:
    signs = _about_sender(known, message)
    words_may_count = _weight(signs) >= DOUBTFUL or reading.scam >= traits.SCAM_LIKELY
    if words_may_count:
        signs.append(_wording(message, reading, known.trusts(message.sender.email)))
    return tuple(sign.text for sign in signs if sign.text) if _weight(signs) >= ALARM else ()


def has_doubtful_sender(known: Known, message: Message) -> bool:
    """Whether it would be warned of if it asked for anything."""
    return _weight(_about_sender(known, message)) >= GRAVE


def is_diverted(known: Known, message: Message) -> bool:
    """Whether it is in a known person's name, and a reply would go to a stranger. That alone is no alarm."""
    return known.trusts(message.sender.email) and _diversion(known, message).weight > SLIGHT


def _about_sender(known: Known, message: Message) -> list[Sign]:
    return [check(known, message) for check in (_imitation, _hearsay, _forgery, _diversion)]


def _weight(signs: list[Sign]) -> int:
    return sum(sign.weight for sign in signs)


def _imitation(known: Known, message: Message) -> Sign:
    email, name = message.sender
    address = canonical(email or (message.reply_to[0].email if message.reply_to else ""))
    sender, now = known.contact(address), message.date or int(time.time())
    since = min(sender.since, now) if sender else now
    answered, is_new = bool(sender and sender.written), now - since < NEW_FOR
    if not address or (answered and not is_new):
        return _NO_SIGN
    signs, namesakes = [_NO_SIGN], known.named(name)
    domains = known.imitated_domains(domain_of(address), even_if_known=answered)
    signs += [_false_domain(Address(address, name), each, is_new) for each in domains if not answered]
    shown = first_address(name).email if "@" in name else ""
    if shown and known.trusts(shown) and not same_holder(address, canonical(shown)):
        weight = DOUBTFUL if known.is_on_list(message) else GRAVE
        signs.append(Sign(weight, f"it shows {canonical(shown)}, but is from {address}"))
    earlier = [each for each in namesakes if each.since < since and each.address != address]
    if is_new and not any(same_holder(address, each.address) for each in earlier):
        usual = next((each for each in earlier if each.written), None)
        # Lists and notifications put a person's name on an address of their own, which is no free mailbox.
        is_notification = message.machine and not is_provider(domain_of(address))
        if usual and not is_notification and not known.is_on_list(message):
            weight = DOUBTFUL if len(name_words(name)) > 1 else SLIGHT
            signs.append(Sign(weight, f"you know {name} as {usual.address}, but this is from {address}"))
    weights = {
        twin: weight
        for twin in _twins(known, address, domains, namesakes)
        if (weight := _weight_of_twin(twin, Contact(address, answered, since), is_new))
    }
    if weights:
        # A twin that the owner has never written to may be another forger, so it is named last.
        real = min(weights, key=lambda twin: (not twin.written, twin.since))
        sign = Sign(max(weights.values()), f"{address} looks like {real.address}, but is another address")
        signs = [sign, *signs] if real.written else [*signs, sign]
    return max(signs, key=lambda sign: sign.weight)


def _weight_of_twin(twin: Contact, sender: Contact, is_new: bool) -> int:
    if (
        twin.since >= sender.since
    ):  # Either the sender's first mail was backdated, or the twin is the false one.
        return DOUBTFUL if twin.written and not sender.written else 0
    is_false = (twin.written and is_new) or reads_the_same(domain_of(sender.address), domain_of(twin.address))
    return ALARM if is_false and not sender.written else DOUBTFUL


def _twins(known: Known, address: str, domains: tuple[str, ...], namesakes: list[Contact]) -> list[Contact]:
    """The contacts whose address it imitates: those with its name, and those with its part before the @."""
    places = (domain_of(address),) if is_provider(domain_of(address)) else domains
    found = [*namesakes, *known.with_like_mailbox(address, places)]
    return [each for each in found if imitates_address(address, each.address)]


def _false_domain(sender: Address, imitated: str, is_new: bool) -> Sign:
    """Firms do send from a second domain of their own, so one that has long been writing weighs less."""
    domain = domain_of(sender.email)
    text = f"{domain} looks like {imitated}, but is another domain"
    if reads_the_same(domain, imitated):
        return Sign(ALARM, text)
    return Sign(GRAVE if is_new and bears_name_of(sender.name, imitated) else DOUBTFUL, text)


def _hearsay(known: Known, message: Message) -> Sign:
    """A list or a contact form names the author in a header that nobody checks."""
    address = canonical(message.sender.email)
    if not (message.relayed or message.form) or not known.trusts(address):
        return _NO_SIGN
    if message.form:
        text = f"it gives {address} as its writer, but is from {message.form.email}"
        return _NO_SIGN if known.is_colleague(message.form.email) else Sign(DOUBTFUL, text)
    if known.is_on_list(message):
        return _NO_SIGN
    text = f"it gives {address} as its writer, but came through a list that is new to you"
    return Sign(ALARM if address in known.account.addresses else GRAVE, text)


def _forgery(known: Known, message: Message) -> Sign:
    if not message.dmarc_failed:
        return _NO_SIGN
    address, trusted = (message.form or message.sender).email, known.trusts(message.sender.email)
    text = f"your mail server found that {domain_of(address)} did not send it (DMARC failed)"
    if not known.is_forged(message):
        return Sign(SLIGHT, text)
    if message.form:  # Web hosts often send a form's mail without the right to, and it is in nobody's name.
        return Sign(SLIGHT if known.is_colleague(address) and not trusted else DOUBTFUL, text)
    return Sign(ALARM if known.is_colleague(address) else GRAVE if trusted else DOUBTFUL, text)


def _diversion(known: Known, message: Message) -> Sign:
    address, signs = canonical(message.sender.email), [_NO_SIGN]
    for each in dict.fromkeys([*message.reply_to[:_MOST_TARGETS], *message.followup_to[:_MOST_TARGETS]]):
        target = canonical(each.email)
        if not target or same_holder(target, address) or known.trusts(target):
            continue
        text = f"replies would go to {target}, not to {address}"
        if _is_false_target(known, address, target):
            signs.append(Sign(GRAVE, text))
        elif each in message.reply_to:
            signs.append(Sign(_weight_of_target(known, message, target), text))
    return max(signs) if _weight(signs) else _NO_SIGN


def _is_false_target(known: Known, sender: str, target: str) -> bool:
    """Whether it imitates a known sender, or any other address that the owner has written to."""
    if known.trusts(sender) and imitates_address(target, sender):
        return True
    return any(each.written for each in _twins(known, target, known.imitated_domains(domain_of(target)), []))


def _weight_of_target(known: Known, message: Message, target: str) -> int:
    """Of a stranger's address in Reply-To. That it is in Cc too shows nothing, since the sender writes both."""
    sender = message.sender
    readers = (message.list_address, *(each.email for each in (*message.to, *message.cc)))
    if target in map(canonical, readers) and known.is_on_list(message):
        return 0
    trusted, is_free = known.trusts(sender.email), is_provider(domain_of(target))
    is_office = not first_name(sender) or is_role(canonical(sender.email).rpartition("@")[0])
    if not trusted:
        is_own_form = is_office and known.is_colleague(sender.email)
        return DOUBTFUL if is_free and not (message.machine or is_own_form) else SLIGHT
    # A help desk answers from one domain and listens at another, but not at a free mailbox.
    is_desk = message.machine or (is_office and is_hosted_for(domain_of(target), domain_of(sender.email)))
    return SLIGHT if is_desk and not is_free else DOUBTFUL


def _wording(message: Message, reading: Reading, trusted: bool) -> Sign:
    manner = "it is worded like a scam that is after money, codes or passwords"
    if reading.scam >= (traits.SCAM_FROM_KNOWN if trusted else traits.SCAM):
        return Sign(ALARM, manner)
    if reading.scam >= traits.SCAM_LIKELY:
        return Sign(GRAVE, manner)
    words = terms(f"{message.subject} {message.text[:_LOOKED_AT]}")
    if reading.scam >= traits.SCAM_HINT or not words.isdisjoint(word_lists(WORDS)["valuables"]):
        return Sign(DOUBTFUL, "it may be after money, codes or passwords")
    return Sign(SLIGHT) if reading.asks or traits.has_stakes(reading) else _NO_SIGN
