"""Who may be given an answer that the owner once gave to somebody else."""

from collections.abc import Iterable, Set

from awkwardly.encoder.reading import read
from awkwardly.mail.addresses import canonical
from awkwardly.mail.exchange import Exchange
from awkwardly.mail.message import Address, Message
from awkwardly.mail.signoff import split_courtesies
from awkwardly.replies.secrets import gives_secret_to_list, holds_secret
from awkwardly.traits import may_be_private_news


def may_repeat(exchange: Exchange, message: Message, own: Set[str] = frozenset()) -> bool:
    """Whether an earlier reply may be offered as the answer to `message`. `own` is the owner's addresses."""
    had_it = recipients_of(exchange.reply)
    if message.list_address:
        # Any sender can name a person as their list, so the earlier question must have come through it too.
        address = canonical(message.list_address)
        was_public = address in had_it and address == canonical(exchange.received.list_address)
        return was_public and not gives_secret_to_list(*_texts(exchange))
    readers = readers_of_reply(message, {*own, canonical(exchange.reply.sender.email)})
    if readers <= had_it and not message.forged:
        return True
    answer = Message(text=split_courtesies(exchange.reply.text)[1])
    return not (is_private(exchange) or may_be_private_news(read(answer)))


def readers_of_reply(message: Message, own: Set[str]) -> set[str]:
    """Everyone counts, since the owner may choose "reply to all" after choosing the words."""
    copied = _addresses((*message.reply_to, *message.to, *message.cc, *message.followup_to))
    return {canonical(message.sender.email)} | (copied - own)


def is_private(exchange: Exchange, part: str = "") -> bool:
    """Whether the reply, or this `part` of it, holds a secret, or answered a list's post away from the list."""
    on_list = exchange.received.list_address
    if on_list and canonical(on_list) not in recipients_of(exchange.reply):
        return True
    question, answer, earlier = _texts(exchange)
    return holds_secret(question, part or answer, f"{earlier}\n{answer}" if part else earlier)


def recipients_of(reply: Message) -> set[str]:
    return _addresses((*reply.to, *reply.cc))


def _texts(exchange: Exchange) -> tuple[str, str, str]:
    """The question, the answer, and what came before them: in the store, or only in a quotation."""
    received, reply, earlier = exchange
    quoted = received.quote.text if received.quote else ""
    question = f"{received.subject}\n{received.text}"
    return question, split_courtesies(reply.text)[1], f"{earlier()}\n{quoted}\n{reply.subject}"


def _addresses(people: Iterable[Address]) -> set[str]:
    return {canonical(each.email) for each in people if each.email}
