"""Which of the owner's answers hold a password, a code, an account number or a private link, and who may see them."""

import re
from pathlib import Path

from awkwardly.encoder.wordlists import terms, word_lists
from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Message
from awkwardly.mail.signoff import split_courtesies

LINK = re.compile(
    r"(?<![\w@.-])(?:https?://\S+|(?:[a-z0-9-]{1,63}\.){1,5}[a-z]{2,12}/\S+)(?<![.,;:!?)>])", re.I
)
_WORDS = Path(__file__).with_suffix(".toml")
_LOOKED_AT = 1500  # characters of the question
_LONG_NUMBER = re.compile(r"(?<![\d+])(?!\d{4}-\d\d-\d\d\b)\d(?:[ -]?\d){7,}")
_INTERNATIONAL_PHONE = re.compile(r"\+[\d ()-]+")
_SHORT_NUMBER = re.compile(r"\d{3}")
# Letters and digits that alternate, or mix with capitals or signs, as no word, time or amount does.
_MADE_UP = re.compile(
    r"[a-z]\d+[a-z]+\d|\d[a-z]+\d+[a-z]|[a-z]{3}\d+[!#$%&*]|[a-z][A-Z]\w{0,40}\d|[a-z]{4}[-_!#]?\d{2}"
)
_KEY_IN_LINK = re.compile(
    r"[?#]\S*=|//[^/]*@|[0-9a-fA-F]{12}|\d{7}|[a-z][A-Z]+[a-z0-9]+[A-Z]|\d[A-Za-z]+\d+[A-Za-z]"
)


def holds_secret(question: str, answer: str) -> bool:
    """It errs towards yes, since an answer that is withheld costs only some typing."""
    if _speaks_of_secret(question, answer):
        return True
    lists, words = word_lists(_WORDS), terms(f"{question[:_LOOKED_AT]}\n{answer}")
    prose = _INTERNATIONAL_PHONE.sub(" ", LINK.sub(" ", answer))
    if words & lists["numbered"] and not words & lists["harmless"] and _SHORT_NUMBER.search(prose):
        return True
    if _LONG_NUMBER.search(prose) and not words & lists["telephone"]:
        return True
    if any(_MADE_UP.search(word[:200]) for word in prose.split() if "@" not in word or "." not in word):
        return True
    links = LINK.findall(answer)
    return any(_KEY_IN_LINK.search(link[:500]) or terms(link) & lists["private_links"] for link in links)


def _speaks_of_secret(question: str, answer: str) -> bool:
    lists, both = word_lists(_WORDS), f"{question[:_LOOKED_AT]}\n{answer}"
    return bool(terms(both) & lists["secrets"]) or any(each in both for each in lists["unspaced"])


def may_repeat(received: Message, reply: Message, message: Message) -> bool:
    """Whether the owner's `reply` to `received` may be offered as the answer to `message`."""
    had_it = {canonical(each.email) for each in (*reply.to, *reply.cc) if each.email}
    question, answer = f"{received.subject}\n{received.text}", split_courtesies(reply.text)[1]
    if message.list_address and canonical(message.list_address) in had_it:
        # A list has seen its own code and links, but anybody can write to it and ask for its password.
        return not _speaks_of_secret(question, answer)
    readers = {canonical(each.email) for each in (message.sender, *message.reply_to)}
    if not message.list_address and readers <= had_it:
        return True
    return not holds_secret(question, answer)
