"""Fuzz the readers of mail files with atheris.

python fuzz/mailboxes.py mbox|emlx|archive [-max_total_time=120] [CORPUS_FOLDER]
"""

import io
import sys

import atheris

with atheris.instrument_imports(include=["awkwardly", "zipfile", "tarfile"]):
    from awkwardly.errors import MailboxError, MissingExtraError
    from awkwardly.mailboxes import bundles, mbox
    from awkwardly.mailboxes.copies import Copy, arrival, message_id_of
    from awkwardly.mailboxes.emlx import read_emlx
    from awkwardly.mailboxes.kinds import kind_of
    from awkwardly.mailboxes.source import Role


def use(copy: object) -> None:
    if isinstance(copy, Copy):
        copy.key.encode()
        assert copy.received is None or abs(copy.received) < 2**63
        message_id_of(copy.raw)
        list(arrival("", copy, since=1))


def fuzz_mbox(data: bytes) -> None:
    kind_of(data)
    mbox.CHUNK_BYTES = 1 << 20
    pieces = list(mbox.split(io.BytesIO(data)))
    assert b"".join(piece.content or b"" for piece in pieces) == data
    mbox.CHUNK_BYTES = 1 + len(data) % 97
    assert list(mbox.split(io.BytesIO(data))) == pieces
    for _, copy in mbox.copies(io.BytesIO(data), Role.OTHER, ""):
        use(copy)


def fuzz_emlx(data: bytes) -> None:
    kind_of(data)
    copy = read_emlx(data, Role.INBOX)
    assert copy.raw in data
    use(copy)


def fuzz_archive(data: bytes) -> None:
    allowance = bundles.Allowance(len(data))
    try:
        kind, stream = bundles.unwrap(kind_of(data), io.BytesIO(data), allowance)
        for copy in bundles.copies_in(kind, stream, Role.OTHER, "", allowance):
            use(copy)
    except (MailboxError, MissingExtraError, *bundles.DAMAGED):
        pass


if __name__ == "__main__":
    target = {"mbox": fuzz_mbox, "emlx": fuzz_emlx, "archive": fuzz_archive}[sys.argv.pop(1)]
    atheris.Setup(sys.argv, target)
    atheris.Fuzz()
