"""Whether one domain or address is made to be taken for another."""

from contextlib import suppress
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path

from awkwardly.encoder.wordlists import word_lists
from awkwardly.mail.addresses import domain_of
from awkwardly.store.search.folding import fold

WORDS = Path(__file__).with_name("warnings.toml")
_ALIKE = 0.85  # one changed letter in seven, or one added to four
_ALIKE_UNDER_ONE_NAME = 0.72
_SHORTEST = 4  # Shorter names resemble each other by chance.
_LONGEST = 253  # No domain is longer (RFC 1035, 2.3.4), and the comparison takes quadratic time.
# Digits, and Cyrillic and Greek letters, with the Latin letters that they pass for.
_TWINS = str.maketrans("015iаеорсхуіѕјοαν", "olslaeopcxylsjoav", "-._")


@lru_cache(maxsize=8192)
def organisation(domain: str) -> str:
    """The part of a domain that its holder registered: example.co.uk of mail.example.co.uk."""
    labels = domain.split(".")
    national = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in word_lists(WORDS)["second_levels"]
    return ".".join(labels[-3 if national else -2 :])


def is_provider(domain: str) -> bool:
    return organisation(domain).partition(".")[0] in word_lists(WORDS)["providers"]


def same_holder(one: str, other: str) -> bool:
    """Whether two addresses are one, or belong to one organisation."""
    home = organisation(domain_of(one))
    return one == other or (home == organisation(domain_of(other)) and not is_provider(home))


def imitates_domain(domain: str, known: str) -> bool:
    """Whether it is a known domain but for a letter or its ending, or has that domain in front of its own."""
    if organisation(domain) == organisation(known) or is_provider(domain):
        return False
    return domain.startswith(f"{known}.") or _alike(_label(domain), _label(known), _ALIKE)


def imitates_address(address: str, known: str) -> bool:
    """For two addresses under one person's name, where less likeness is enough."""
    domain, known_domain = domain_of(address), domain_of(known)
    if is_provider(domain):
        mailbox, known_mailbox = address.rpartition("@")[0], known.rpartition("@")[0]
        return domain == known_domain and address != known and _shape(mailbox) == _shape(known_mailbox)
    if same_holder(address, known):
        return False
    label = _label(known_domain)
    if is_provider(known_domain):
        return imitates_domain(domain, known_domain)
    return (len(label) >= _SHORTEST and label in _shape(domain)) or _alike(
        _label(domain), label, _ALIKE_UNDER_ONE_NAME
    )


@lru_cache(maxsize=8192)
def _label(domain: str) -> str:
    return _shape(organisation(domain).partition(".")[0])


def _shape(text: str) -> str:
    with suppress(UnicodeError):
        text = text.encode().decode("idna")
    return fold(text).translate(_TWINS).replace("rn", "m").replace("vv", "w")


def _alike(one: str, other: str, least: float) -> bool:
    if not _SHORTEST <= min(len(one), len(other)) <= _LONGEST:
        return one == other
    if abs(len(one) - len(other)) > 3 or len(set(one) ^ set(other)) > 4:
        return False  # This spares the slow comparison for nearly all pairs.
    return SequenceMatcher(None, one, other).ratio() >= least
