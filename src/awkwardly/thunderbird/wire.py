"""Native messages: a length in four bytes of the machine's own order, and then that much JSON in UTF-8.

https://developer.mozilla.org/docs/Mozilla/Add-ons/WebExtensions/Native_messaging#app_side
"""

import json
import struct
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import BinaryIO

from awkwardly.errors import InputError

PROTOCOL = 2  # addon/host.js has the same number. Raise both when a request or an answer changes.
LARGEST_REQUEST = 70 * 2**20  # the 50 MB of mail that the add-on sends at most, in base 64
LARGEST_ANSWER = 2**20  # Thunderbird drops the connection at a longer one.
_MOST_COMMAS = 100_000  # JSON that is all tiny values would take twenty times its size in memory.
_LENGTH = struct.Struct("=I")


@dataclass(frozen=True, slots=True)
class Request:
    """A message is named by `raw` or, if it is known to be stored, by `account` and `id`."""

    protocol: int = 0
    number: int = 0  # which its answer repeats
    do: str = ""
    raw: str = ""  # the whole message, in base 64
    account: str = ""
    id: str = ""
    text: str = ""  # a reply, an instruction for one, or the end of a snooze
    act: str = ""
    intent: str = ""
    undo: bool = False
    stops: int = 0  # the number of a request to write


_KINDS = {each.name: each.type for each in fields(Request)}


def requests(stream: BinaryIO) -> Iterator[Request]:
    """Until the stream ends. What is no request raises InputError, since nothing after it can be trusted."""
    while head := stream.read(_LENGTH.size):
        (length,) = _LENGTH.unpack(_whole(head, _LENGTH.size))
        if length > LARGEST_REQUEST:
            raise _refusal(f"has {length:,} bytes, and the limit is {LARGEST_REQUEST:,}")
        yield _request(_whole(stream.read(length), length))


def frame(value: object) -> bytes:
    body = json.dumps(value, separators=(",", ":")).encode()
    if len(body) > LARGEST_ANSWER:
        raise InputError("the answer is too long for Thunderbird; use `awkwardly serve` for this")
    return _LENGTH.pack(len(body)) + body


def _whole(piece: bytes, length: int) -> bytes:
    if len(piece) < length:
        raise _refusal("is cut short")
    return piece


def _request(body: bytes) -> Request:
    if body.count(b",") > _MOST_COMMAS:
        raise _refusal("has too many parts")
    try:
        given = json.loads(body.decode())
    except (ValueError, RecursionError) as error:
        raise _refusal("is not JSON") from error
    if not isinstance(given, dict):
        raise _refusal("is no JSON object")
    if given.get("protocol") != PROTOCOL:
        raise InputError(
            "this add-on belongs to another version of Awkwardly; run `awkwardly thunderbird install`,"
            " and add its file to Thunderbird again"
        )
    if any(type(value) is not _KINDS.get(name) for name, value in given.items()):
        raise _refusal("has a field that is unknown or of the wrong type")
    return Request(**given)


def _refusal(fault: str) -> InputError:
    return InputError(f"a request {fault}; only the Thunderbird add-on should talk to this command")
