"""A threaded draft that answers a message."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from email import headerregistry, policy, utils
from email.header import Header
from email.message import EmailMessage

from awkwardly.errors import InputError
from awkwardly.mail.addresses import canonical
from awkwardly.mail.machine import DRAFT_HEADER
from awkwardly.mail.message import NOBODY, Address, Message
from awkwardly.mail.subjects import split_subject
from awkwardly.mail.text import one_line, printable

# At the usual 78 columns Python folds a long message id into encoded words, which breaks the thread.
_POLICY = policy.default.clone(max_line_length=998)
_USABLE_ADDRESS = re.compile(r'(?!"?\.)(?:[^\s"(),:;<>@\[\\\]]{1,64}|"[^"\\\r\n]{1,64}")@[\w-]+(?:\.[\w-]+)*')
_USABLE_ID = re.compile(r"[!-;=?-~]{1,900}")
_ATTRIBUTION = "On {when:%a}, {when.day} {when:%b %Y at %H:%M}, {who} wrote:"
_REFERENCES = 20
_QUOTED_LINES = 500


def compose(
    parent: Message,
    text: str,
    owner: Sequence[Address],
    *,
    reply_all: bool = False,
    attribution: str = "",
    sender: Address | None = None,
) -> bytes:
    """The draft's bytes. Where the parent is the owner's own mail, the draft goes to its recipients.

    `attribution` is the line above the quotation, with {who} and perhaps {when}. It is English unless given.
    """
    to, cc = recipients(parent, owner, reply_all=reply_all)
    sender = sender or answering_address(parent, owner)
    ascii_only = all(one.email.isascii() for one in (sender, *to, *cc))
    draft = EmailMessage(_POLICY if ascii_only else _POLICY.clone(utf8=True))  # RFC 6532
    for name, people in (("From", _usable([sender])), ("To", to), ("Cc", cc)):
        if ascii_only and not all(one.name.isascii() for one in people):
            draft.set_raw(name, ",\n ".join(_encoded_address(name, one) for one in people))
        elif people:
            draft[name] = [_header_address(one) for one in people]
    subject = _inert(parent.subject)
    subject = subject if split_subject(subject)[0] == "reply" else f"Re: {subject}".strip()
    if ascii_only and not subject.isascii():
        draft.set_raw("Subject", _encoded_words("Subject", subject))
    else:
        draft["Subject"] = subject
    draft["Date"] = utils.formatdate(localtime=True)
    domain = sender.email.rpartition("@")[2] if _usable([sender]) and sender.email.isascii() else "localhost"
    draft["Message-ID"] = utils.make_msgid(domain=domain)  # by default it would give away the host's name
    ancestors = [*(parent.references or [parent.in_reply_to]), parent.message_id]  # RFC 5322, 3.6.4
    ids = [f"<{one}>" for one in dict.fromkeys(ancestors) if _is_usable_id(one)]
    if _is_usable_id(parent.message_id):
        draft["In-Reply-To"] = f"<{parent.message_id}>"
    if ids:
        draft["References"] = " ".join([ids[0], *ids[1:][1 - _REFERENCES :]])
    draft["X-Unsent"] = "1"
    draft[DRAFT_HEADER] = "1"
    draft.set_content(f"{printable(text).strip()}\n{_quotation(parent, attribution)}")
    return draft.as_bytes()


def recipients(
    parent: Message, owner: Sequence[Address], *, reply_all: bool = False
) -> tuple[list[Address], list[Address]]:
    """The To and Cc of an answer. They never include the owner, and include a list only with `reply_all`."""
    own = {canonical(one.email) for one in owner if one.email}

    def others(people: Iterable[Address]) -> list[Address]:
        return [one for one in _usable(people) if canonical(one.email) not in own]

    if reply_all and (asked := others(parent.followup_to)):  # https://cr.yp.to/proto/replyto.html
        return asked, []
    if canonical(parent.sender.email) in own:
        to = others(parent.to) or others(parent.reply_to)
    else:
        # If the owner is not in To or Cc, any address there may be a list that sets no list headers.
        addressed = {canonical(one.email) for one in parent.to + parent.cc}
        lists = {parent.list_address} | (addressed if own.isdisjoint(addressed) else set())
        private = [one for one in others(parent.reply_to) if canonical(one.email) not in lists]
        to = private or [one for one in others([parent.sender]) if one.email != parent.list_address]
    everyone = (*parent.reply_to, *parent.to, *parent.cc, Address(parent.list_address))
    taken = {one.email for one in (*to, *parent.bcc)}
    cc = [one for one in others(everyone) if reply_all and one.email not in taken]
    if not to and not cc:
        if others(everyone):
            raise InputError("only a list or other recipients can be answered here: reply to all (--all)")
        raise InputError("the message has no address to answer, other than your own: write the draft by hand")
    return (to, cc) if to else (cc, [])


def private_recipients(parent: Message, owner: Sequence[Address]) -> list[Address]:
    """The To of an answer that is not to all. It is empty where only a list or other recipients can be answered."""
    try:
        return recipients(parent, owner)[0]
    except InputError:
        return []


def answering_address(parent: Message, owner: Sequence[Address]) -> Address:
    """The owner's address that was written to, or else their first one."""
    email, name = address_written_to(parent, owner) or (owner[0] if owner else NOBODY)
    return Address(email, name or next((one.name for one in owner if one.name), ""))


def address_written_to(parent: Message, owner: Sequence[Address]) -> Address | None:
    """The owner's address as it appears in From, To, Cc or the delivery headers, including any +tag."""
    known = {canonical(one.email): one for one in reversed(owner) if one.email}
    delivered = map(Address, (*parent.envelope_to, parent.delivered_to))
    for seen in (parent.sender, *parent.to, *parent.cc, *delivered):
        if mine := known.get(canonical(seen.email)):
            return Address(seen.email, mine.name)
    return None


def _usable(people: Iterable[Address]) -> list[Address]:
    usable: dict[str, Address] = {}
    for one in people:
        if one.email.isprintable() and "=?" not in one.email and _USABLE_ADDRESS.fullmatch(one.email):
            usable.setdefault(one.email, one)
    return list(usable.values())


def _is_usable_id(message_id: str) -> bool:
    return "=?" not in message_id and _USABLE_ID.fullmatch(message_id) is not None


def _inert(text: str) -> str:
    """Breaks up "=?" in a header's text. Python would decode it as an encoded word, which may hide a line break."""
    return one_line(text[:900]).replace("=?", "= ?")


def _header_address(address: Address) -> headerregistry.Address:
    local, _, domain = address.email.rpartition("@")
    return headerregistry.Address(_inert(address.name[:100]), local.strip('"'), domain)


def _encoded_words(header: str, text: str) -> str:
    """Words of at most 75 characters (RFC 2047, 2). The policy would make them as long as its lines."""
    return Header(text, "utf-8", maxlinelen=76, header_name=header).encode()


def _encoded_address(header: str, address: Address) -> str:
    whole = _header_address(address)
    if whole.display_name.isascii():
        return str(whole)
    return f"{_encoded_words(header, whole.display_name)}\n <{whole.addr_spec}>"


def _quotation(parent: Message, attribution: str) -> str:
    lines = printable(parent.body or parent.text).strip("\n").split("\n", _QUOTED_LINES)
    if not any(line.strip() for line in lines):
        return ""
    if len(lines) > _QUOTED_LINES:
        lines[-1] = "[...]"
    name, email = one_line(parent.sender.name), one_line(parent.sender.email)
    who = f"{name} <{email}>" if name and email else name or email or "you"
    when = datetime.fromtimestamp(parent.date or 0, UTC) + timedelta(minutes=parent.utc_offset)
    attribution = attribution or ("{who} wrote:" if parent.date is None else _ATTRIBUTION)
    quoted = "".join(f">{line}\n" if line[:1] in ">" else f"> {line}\n" for line in lines)
    return f"\n{attribution.format(who=who, when=when)}\n{quoted}"
