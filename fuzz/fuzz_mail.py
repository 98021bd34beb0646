"""Fuzz a mail parser: python fuzz/fuzz_mail.py quotes|addresses|messages [CORPUS] [libFuzzer options]"""

import sys
from dataclasses import asdict

import atheris

with atheris.instrument_imports(include=["awkwardly.mail"]):
    import awkwardly.mail.html  # noqa: F401  (it is imported lazily, and so would go uninstrumented)
    from awkwardly.errors import InputError, MessageError
    from awkwardly.mail.addresses import first_name, parse_addresses
    from awkwardly.mail.drafts import compose
    from awkwardly.mail.message import Address
    from awkwardly.mail.parse import parse_message
    from awkwardly.mail.quotes import quote_offset, separate
    from awkwardly.mail.signoff import split_courtesies
    from awkwardly.mail.stamp import stamp
    from awkwardly.mail.text import printable

OWNER = Address("sam@example.org", "Sam Okafor")


def assert_printable(value: object) -> None:
    if isinstance(value, str):
        assert value == printable(value)
    elif isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            assert_printable(item)


def quotes(data: bytes) -> None:
    body = printable(data.decode(errors="replace"))
    text, quote = separate(body, OWNER)
    assert (quote is None) == (quote_offset(body) is None)
    parts = split_courtesies(text, "Sam")
    assert bool(parts[1]) == bool(text)
    assert sorted("".join("".join(parts).split())) == sorted("".join(text.split()))


def addresses(data: bytes) -> None:
    for address in parse_addresses(data.decode(errors="replace")):
        assert any(address)
        assert_printable((*address, first_name(address)))


def messages(data: bytes) -> None:
    stamped = stamp(data, {"Reply": "0.5"})
    assert stamp(stamped, {}) == stamp(data, {})
    try:
        message = parse_message(data)
    except MessageError:
        return
    assert_printable(asdict(message))
    try:
        draft = parse_message(compose(message, "Yes.", [OWNER], reply_all=True))
    except InputError:
        return
    assert draft.draft and not draft.bcc and draft.body.startswith("Yes.")


if __name__ == "__main__":
    target = {"quotes": quotes, "addresses": addresses, "messages": messages}[sys.argv.pop(1)]
    atheris.Setup(sys.argv, target)
    atheris.Fuzz()
