"""Whether one domain or address is made to be taken for another."""

from contextlib import suppress
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path

from awkwardly.encoder.wordlists import word_lists
from awkwardly.mail.addresses import domain_of
from awkwardly.mail.words import words
from awkwardly.store.search.folding import fold

WORDS = Path(__file__).with_name("warnings.toml")
_ALIKE = 0.85  # one changed letter in seven, or one added to four
_ALIKE_UNDER_ONE_NAME = 0.72
_OTHER_LETTERS = 4  # at most, that stand in only one of two alike names
_SHORTEST = 4  # Shorter names resemble each other by chance.
_LONGEST = 253  # No domain is longer (RFC 1035, 2.3.4), and the comparison takes quadratic time.
_DISTINCT = 5  # From this length on, two names that read the same are no coincidence.
_TELLING = (
    7  # From this length on, a name does not stand inside another by chance, as "berg" does in "bloomberg".
)
_LONGEST_MAILBOX = 64  # RFC 5321, 4.5.3.1.1
# Cyrillic and Greek letters, and then digits and Latin ones, with what they pass for.
_FOREIGN = str.maketrans("авекмнорстухіѕјԁһԛԝӏαβεζηικμνορτυχ", "abekmhopctyxisjdhqwlabezhikmvoptux")
_TWINS = str.maketrans("015i", "olsl", "-._")
_PASS_FOR = (("0", "o"), ("1", "l"), ("1", "i"), ("5", "s"), ("l", "i"), ("i", "l"), ("rn", "m"), ("vv", "w"))


@lru_cache(maxsize=8192)
def organisation(domain: str) -> str:
    """The part of a domain that its holder registered: example.co.uk of mail.example.co.uk."""
    labels = domain.split(".")
    national = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in word_lists(WORDS)["second_levels"]
    return ".".join(labels[-3 if national else -2 :])


def is_provider(domain: str) -> bool:
    (name, _, ending), lists = organisation(domain).partition("."), word_lists(WORDS)
    is_real = ending == "com" if name in lists["only_com"] else ending not in lists["like_com"]
    return name in lists["providers"] and is_real


def same_holder(one: str, other: str) -> bool:
    """Whether two addresses are one, or belong to one organisation."""
    home = organisation(domain_of(one))
    return one == other or (home == organisation(domain_of(other)) and not is_provider(home))


def imitates_domain(domain: str, known: str) -> bool:
    """Whether it is a known domain but for a letter, its ending or an added word, or has it in front of its own."""
    if organisation(domain) == organisation(known) or is_provider(domain):
        return False
    if domain.startswith(f"{known}.") or _alike(_label(domain), _label(known), _ALIKE):
        return True
    return len(_name(known)) >= _DISTINCT and _adds_to(domain, known)


@lru_cache(maxsize=1024)
def imitated_among(domain: str, known: frozenset[str]) -> tuple[str, ...]:
    """The known domains that it imitates, the likest first. It imitates none if it is known itself."""
    if is_provider(domain) or organisation(domain) in _organisations(known):
        return ()
    whole, parts = _label(domain), _parts(domain)
    letters = _letters(whole)
    near = (  # This spares the full test for nearly all of them.
        each
        for each, label, its_letters in _labelled(known)
        if (letters ^ its_letters).bit_count() <= _OTHER_LETTERS
        or label in whole
        or label in parts
        or each in domain
    )
    found = sorted(each for each in near if imitates_domain(domain, each))
    return tuple(sorted(found, key=lambda each: not reads_the_same(domain, each)))


@lru_cache(maxsize=8)
def _organisations(domains: frozenset[str]) -> frozenset[str]:
    return frozenset(map(organisation, domains))


@lru_cache(maxsize=8)
def _labelled(domains: frozenset[str]) -> list[tuple[str, str, int]]:
    return [(each, _label(each), _letters(_label(each))) for each in domains]


def _letters(text: str) -> int:
    """A bit for each. Letters may share one, which only makes two texts seem more alike."""
    return sum({1 << ord(letter) % 64 for letter in text})


def reads_the_same(domain: str, known: str) -> bool:
    """Whether its name differs only in letters that pass for each other. Nobody registers that for an honest end."""
    differs = _name(domain).replace("-", "") != _name(known).replace("-", "")
    return differs and _label(domain) == _label(known) and len(_name(known)) >= _DISTINCT


def imitates_address(address: str, known: str) -> bool:
    """For two addresses that stand for one person, where less likeness is enough."""
    (mailbox, _, domain), (known_mailbox, _, known_domain) = address.rpartition("@"), known.rpartition("@")
    if is_provider(domain):
        if _name(domain) in ("gmail", "googlemail"):  # There, dots make no other mailbox.
            mailbox, known_mailbox = mailbox.replace(".", ""), known_mailbox.replace(".", "")
        return (
            domain == known_domain and mailbox != known_mailbox and _shape(mailbox) == _shape(known_mailbox)
        )
    if same_holder(address, known):
        return False
    if imitates_domain(domain, known_domain):
        return True
    if is_provider(known_domain):
        return False
    if is_hosted_for(domain, known_domain):
        return mailbox == known_mailbox and not is_role(mailbox)
    return _adds_to(domain, known_domain) or _alike(
        _label(domain), _label(known_domain), _ALIKE_UNDER_ONE_NAME
    )


def is_hosted_for(domain: str, known: str) -> bool:
    """Whether it bears a known domain's name under another's, as a help desk does: acme.zendesk.com."""
    below = domain.removesuffix(organisation(domain))
    return _name(known) in below.split(".") and not is_provider(known) and not domain.startswith(f"{known}.")


def is_role(mailbox: str) -> bool:
    """Whether the part before an @ is an office's and no person's, such as "support"."""
    return mailbox in words("not_names")


def bears_name_of(name: str, domain: str) -> bool:
    """Whether a display name holds the name of a domain: "Acme Accounts" and acme.com."""
    return len(_label(domain)) >= _SHORTEST and _label(domain) in _shape(name.lower().replace(" ", ""))


def in_latin_letters(text: str) -> str:
    return text.lower() if text.isascii() else fold(text).lower().translate(_FOREIGN)


def readings_of(mailbox: str) -> list[str]:
    """The part before an @, and what it would be with one letter that passes for another put right."""
    plain = in_latin_letters(mailbox[:_LONGEST_MAILBOX])
    mended = (
        plain[:at] + real + plain[at + len(false) :]
        for false, real in _PASS_FOR
        for at in range(len(plain))
        if plain.startswith(false, at)
    )
    return list(dict.fromkeys([mailbox, plain, *mended]))


def _adds_to(domain: str, known: str) -> bool:
    """Whether it is a known name with another word: acme-billing, larkfieldpay."""
    label = _label(known)
    if len(label) < _SHORTEST or is_provider(known):
        return False
    return label in _parts(domain) or (len(label) >= _TELLING and label in _label(domain))


@lru_cache(maxsize=256)
def _parts(domain: str) -> list[str]:
    return [_shape(part) for part in _name(domain).split("-")]


def _name(domain: str) -> str:
    return organisation(domain).partition(".")[0]


@lru_cache(maxsize=8192)
def _label(domain: str) -> str:
    return _shape(_name(domain))


def _shape(text: str) -> str:
    if "xn--" in text.lower():
        with suppress(UnicodeError):
            text = text.encode().decode("idna")
    return in_latin_letters(text).translate(_TWINS).replace("rn", "m").replace("vv", "w")


def _alike(one: str, other: str, least: float) -> bool:
    if not _SHORTEST <= min(len(one), len(other)) <= _LONGEST:
        return one == other
    unshared = len(set(one) ^ set(other))
    if abs(len(one) - len(other)) > 3 or unshared > _OTHER_LETTERS:
        return False
    if 1 - unshared / (len(one) + len(other)) < least:
        return False  # The ratio can be no higher, and is slow to find.
    return SequenceMatcher(None, one, other).ratio() >= least
