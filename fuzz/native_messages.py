"""Fuzz the Thunderbird host's reader of native messages with atheris.

python fuzz/native_messages.py [-max_total_time=60] [CORPUS_FOLDER]
"""

import io
import json
import struct
import sys
from dataclasses import asdict

import atheris

with atheris.instrument_imports(include=["awkwardly"]):
    from awkwardly.errors import InputError
    from awkwardly.thunderbird import wire


def read_all(data: bytes) -> None:
    """Each request must survive being written and read again, and a refusal must be one line."""
    try:
        for request in wire.requests(io.BytesIO(data)):
            assert list(wire.requests(io.BytesIO(wire.frame(asdict(request))))) == [request]
            assert type(request.number) is int and type(request.raw) is str and type(request.undo) is bool
    except InputError as error:
        assert str(error).isprintable()


def framed(body: bytes) -> bytes:
    return struct.pack("=I", len(body)) + body


def fuzz(data: bytes) -> None:
    # Chance seldom finds a right length, or a right field, so the bytes are also tried behind those.
    names = list(asdict(wire.Request()))
    field = json.dumps(names[data[0] % len(names)] if data else "").encode()
    within = b'{"protocol":%d,%s:%s}' % (wire.PROTOCOL, field, data[1:])
    for stream in (data, framed(data), framed(within) + data):
        read_all(stream)


if __name__ == "__main__":
    atheris.Setup(sys.argv, fuzz)
    atheris.Fuzz()
