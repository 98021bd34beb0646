import io
import json
import re
import tracemalloc
import zlib
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mailbox_tools import Ledger, as_mbox, letter

from awkwardly.mailboxes import mbox

LINES = st.sampled_from(
    [
        b"",
        b"From ",
        b"From my side, yes.",
        b">From a quote",
        b">>From deeper",
        b"From dana@example.org Mon Jan  5 10:00:00 2026",
        b"From: dana@example.org",
        b"From -",
        b"x" * 1500,
    ]
) | st.binary(max_size=20).map(lambda line: line.replace(b"\r", b"").replace(b"\n", b""))
MESSAGES = st.lists(LINES, max_size=8).map(lambda lines: letter("s", "") + b"".join(x + b"\n" for x in lines))
CHUNKS = st.integers(1, 3000)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)


def pieces(content, chunk=mbox.CHUNK_BYTES, start=0, checksum=0):
    with mock.patch.object(mbox, "CHUNK_BYTES", chunk):
        return list(mbox.split(io.BytesIO(content[start:]), start, checksum))


def messages(content, chunk=mbox.CHUNK_BYTES):
    return [mbox.unwrap(piece.content)[0] for piece in pieces(content, chunk)]


@seeded
@given(st.lists(MESSAGES, max_size=5), CHUNKS, st.sampled_from([b"\n", b"\r\n"]))
def test_what_was_written_is_read_back(written, chunk, line_end):
    read = messages(as_mbox(*written).replace(b"\n", line_end), chunk)
    assert read == [raw.replace(b"\n", line_end) for raw in written]


@seeded
@given(st.lists(LINES, max_size=40).map(b"\n".join), CHUNKS)
def test_any_bytes_are_cut_the_same_in_any_chunks_and_from_any_piece_on(content, chunk):
    found = pieces(content, chunk)
    assert found == pieces(content)
    assert b"".join(piece.content for piece in found) == content
    for number, piece in enumerate(found):
        assert piece.checksum == zlib.crc32(content[: piece.start])
        assert pieces(content, chunk, piece.start, piece.checksum) == found[number:]


@pytest.mark.parametrize(
    "body",
    [
        "From my side, all is well.\n",
        "From Russia with love\nYear: 1963\n",
        "From Monday\nTime: 10:00\n",
        "From 10:00 to 11:00 on 5 May 2026\nRoom: 4\n",
        f"From {'a1' * 20} Mon Sep 17 00:00:00 2001\nFrom: A Patch <eli@example.net>\n",
    ],
)
def test_an_unescaped_body_line_divides_nothing(body):
    raw = letter("one", f"Hello.\n\n{body}")
    assert messages(b"From -\n" + raw + b"\n" + as_mbox(letter("two"))) == [raw, letter("two")]


@pytest.mark.parametrize(
    ("line", "received"),
    [
        ("From dana@example.org  Mon Jan  5 10:00:00 2026", 1767607200),
        ("From dana at example.org  Mon Jan  5 10:00:00 2026", 1767607200),
        ("From 1844347792267117879@xxx Mon Jan 05 11:00:00 +0100 2026", 1767607200),
        ("From - Mon, 05 Jan 2026 10:00:00 GMT", 1767607200),
        ("From MAILER-DAEMON Mon Jan 55 10:00:00 2026", None),
        (f"From - Mon Jan  5 10:00:{'9' * 40} 2026", None),  # found by fuzzing
        ("From - ", None),
    ],
)
def test_the_usual_envelope_lines_divide_and_date(line, received):
    found = pieces(2 * (line.encode() + b"\n" + letter("one")))
    assert [mbox.unwrap(piece.content) for piece in found] == [(letter("one"), received)] * 2


def test_a_message_past_the_limit_is_dropped_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(mbox, "MAX_MESSAGE_BYTES", 1 << 20)
    content = as_mbox(letter("before"), letter("huge", "x" * (40 << 20) + "\n"), letter("after"))
    stream = io.BytesIO(content)
    tracemalloc.start()
    before, huge, after = mbox.split(stream)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (before.content, huge.content, after.content) == (
        as_mbox(letter("before")),
        None,
        as_mbox(letter("after")),
    )
    assert after.checksum == zlib.crc32(content[: after.start])
    assert peak < 8 << 20


@pytest.mark.parametrize("name", ["content-length", "issue1189"])
def test_mimekits_mbox_is_cut_where_mimekit_cuts_it(data, name):
    folder = data / "mail-fixtures/mimekit/mbox"
    expected = json.loads((folder / f"{name}.unix-offsets.json").read_text(encoding="utf-8-sig"))
    found = pieces((folder / f"{name}.mbox.txt").read_bytes())
    assert [piece.start for piece in found] == [each["mboxMarkerOffset"] for each in expected]
    summary = (folder / f"{name}-summary.txt").read_bytes()
    assert [piece.content.splitlines()[0] for piece in found] == re.findall(rb"(?m)^From [^\r\n]*", summary)


@pytest.mark.parametrize(("name", "count"), [("simple", 3), ("unmunged", 2)])
def test_mimekits_other_mbox_files(data, name, count):
    assert len(Ledger().read(data / f"mail-fixtures/mimekit/mbox/{name}.mbox.txt")) == count
