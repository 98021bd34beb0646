"""Addresses in headers, and the names of the people behind them."""

import re
from functools import lru_cache

from awkwardly.mail.headers import header_text
from awkwardly.mail.message import NOBODY, Address
from awkwardly.mail.text import one_line
from awkwardly.mail.words import words

# The standard library's getaddresses gives up on a whole header for one stray comma or semicolon.
_ENTRY = re.compile(r'(?:"(?:[^"\\]|\\.){0,300}+"|\([^()]{0,300}+\)|<[^<>]{0,400}+>|[^,;])++')
_ANGLED = re.compile(r"<([^<>]*+)>[^<>\"]*+$")
_COMMENT = re.compile(r"\([^()]*+\)")
_GROUP = re.compile(r'[^"<>@:=]*+:')
_BARE = re.compile(r"(?<![^\s<>\[\]:\"])(?:\"[^\"]{1,64}+\"|[^\s<>()\[\]:@\"]++)@[^\s<>()\"]++")
_ENCODED = re.compile(r"=\?[^?]*+\?.\?[^?]*+\?=")
_VIA = re.compile(r" \(?via .*", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_TITLES, _SUFFIXES, _NOT_NAMES = words("titles"), words("name_suffixes"), words("not_names")
_LONGEST_ENTRY = 1000


def parse_addresses(header: str) -> tuple[Address, ...]:
    """Each address of a header once, in order. A name that comes with no address is kept alone."""
    if not header:
        return ()
    return _parse_short(header) if len(header) < 500 else _parse(header)


def _parse(header: str) -> tuple[Address, ...]:
    found: dict[str, Address] = {}
    plain = '"' not in header and "(" not in header and ";" not in header
    surname = ""
    for entry in header.split(",") if plain else _ENTRY.findall(header):
        address = _address(entry[-_LONGEST_ENTRY:].strip())
        if surname and address.name and "<" in entry:  # Doe, John <j@x>
            found.pop(surname, None)
            address = Address(address.email, f"{surname}, {address.name}")
        surname = "" if address.email or " " in address.name else address.name
        if address.email or address.name:
            found.setdefault(address.email or address.name, address)
    return tuple(found.values())


_parse_short = lru_cache(maxsize=4096)(_parse)


@lru_cache(maxsize=16384)
def _address(entry: str) -> Address:
    if "=?" in entry and "@" not in _ENCODED.sub("", entry):  # some programs encode the address too
        entry = header_text(entry)
    if group := _GROUP.match(entry):
        entry = entry[group.end() :]
    if angled := _ANGLED.search(entry):
        name, email = entry[: angled.start()], _COMMENT.sub("", angled[1]).rpartition(":")[2]
    elif bare := _BARE.search(_COMMENT.sub(lambda comment: " " * len(comment[0]), entry)):
        name, email = (entry[: bare.start()] + entry[bare.end() :]).strip(" <>").strip("()"), bare[0]
    else:
        name, email = entry, ""
    email = one_line(email).strip(" '").lower()
    name = header_text(name.replace('\\"', "\0").replace('"', "").replace("\0", '"').replace("\\", ""))
    name = name.strip(" '")
    if "@" not in email:
        return Address("", name or email)
    return Address(email.replace(" ", ""), "" if name.lower() == email else name)


def first_address(header: str) -> Address:
    addresses = parse_addresses(header)
    return next((one for one in addresses if one.email), addresses[0]) if addresses else NOBODY


@lru_cache(maxsize=4096)
def canonical(email: str) -> str:
    """The address in lower case and without its plus tag (RFC 5233)."""
    local, at, domain = email.lower().rpartition("@")
    return (local.partition("+")[0] or local) + at + domain


def domain_of(email: str) -> str:
    return email.rpartition("@")[2]


def without_via(name: str) -> str:
    """The author's name in "Dana Smith via a list"."""
    return _VIA.sub("", name).strip(" '\"")


@lru_cache(maxsize=4096)
def first_name(address: Address) -> str:
    """The first name to greet this person by, or "" if neither the display name nor the address shows one."""
    name = _COMMENT.sub("", without_via(address.name[:200]))
    local, _, domain = canonical(address.email).rpartition("@")
    parts = _given_name_first(name, domain) if name and "@" not in name else _name_in_mailbox(local)
    if not 0 < len(parts) <= 5 or any(part.strip(".").lower() in _NOT_NAMES for part in parts):
        return ""
    first = parts[0]
    brand = len(parts) == 1 and first.lower() in domain.split(".")
    if brand or len(first) < 2 or not _NAME.fullmatch(first):
        return ""
    return first.title() if first.islower() or (first.isupper() and len(first) > 2) else first


def _name_in_mailbox(local: str) -> list[str]:
    parts = re.split("[._]+", local.rstrip("0123456789"))
    return parts if len(parts) > 1 and len(parts[0]) > 2 else []


def _given_name_first(name: str, domain: str) -> list[str]:
    pieces = [piece.split() for piece in re.split(r"[/|\[<]| - ", name)[0].split(",")]
    pieces = [piece for piece in pieces if piece and piece[0].replace(".", "").lower() not in _SUFFIXES]
    parts, after = pieces[0] if pieces else [], pieces[1] if len(pieces) > 1 else []
    # "Reyes, Dana" and "de la Cruz, Dana M.", but not "Dana Reyes, Head of Sales"
    one_name = sum(len(word.rstrip(".")) > 1 for word in after) == 1 and after[0].lower() not in domain
    if after and (len(parts) == 1 or (one_name and after[0].lower() not in _NOT_NAMES)):
        parts = after + parts
    if parts and parts[0].rstrip(".").lower() in _TITLES:
        parts = parts[1:] if len(parts) > 2 else []  # in "Dr Reyes" there is only a surname
    if len(parts) > 1 and parts[0].isupper() and parts[-1].istitle() and len(parts[0].replace(".", "")) > 2:
        return parts[1:]  # REYES Dana
    if len(parts) > 2 and len(parts[0].rstrip(".")) == 1:
        return parts[1:]  # M. Dana Reyes
    return parts
