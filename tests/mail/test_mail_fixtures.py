"""Public test files of other mail tools."""

import email
import json
import re
from collections import Counter
from datetime import UTC
from email import utils

import pytest

from awkwardly.mail.parse import parse_message, to_message
from awkwardly.mail.text import one_line, printable


@pytest.fixture(scope="module")
def fixtures(data):
    return data / "mail-fixtures"


def squeezed(text):
    return "".join(text.split())


def read(path):
    return path.read_text(encoding="utf-8")


def own_text_cases(fixtures):
    for name, expected in json.loads(read(fixtures / "crisp-reply/expected.json")).items():
        yield name, read(fixtures / "crisp-reply" / name), expected
    for path in (fixtures / "discourse-trimmer/emails").iterdir():
        yield path.name, read(path), read(fixtures / "discourse-trimmer/trimmed" / path.name)
    for path in (fixtures / "talon/standard_replies").glob("*.eml"):
        expected = path.with_name(f"{path.stem}_reply_text")
        yield path.name, path.read_bytes(), read(expected) if expected.exists() else "Hello"


def test_own_text_of_the_public_cases(fixtures):
    cases = list(own_text_cases(fixtures))
    missed = [name for name, mail, expected in cases if squeezed(to_message(mail).text) != squeezed(expected)]
    print(f"own text exact: {len(cases) - len(missed)} of {len(cases)}; missed: {sorted(missed)}")
    assert len(cases) == 119
    assert len(missed) <= 14


def test_html_replies(fixtures):
    paths = list((fixtures / "talon/html_replies").iterdir())
    assert len(paths) == 9
    for path in paths:
        message = parse_message(b"Content-Type: text/html\n\n" + path.read_bytes())
        assert one_line(message.text) == "Hi. I am fine. Thanks, Alex", path.name
        assert message.quote.text.startswith("Hello! How are you?"), path.name


def test_forwards_are_known(fixtures):
    """Each body is read under its own subject file, else its client's, else no subject."""
    counts = Counter()
    for path in (fixtures / "crisp-forward").glob("*_body*.txt"):
        own = path.name.replace("_body", "_subject")
        names = (own, re.sub(r"_variant.*", ".txt", own), re.sub(r"_[a-z_]+_subject.*", "_subject.txt", own))
        subject = next((read(path.with_name(name)) for name in names if path.with_name(name).exists()), "")
        message = parse_message(f"Subject: {subject.strip()}\n\n".encode() + path.read_bytes())
        # These answer a forward: own words, an attribution, and then the quoted person's own words.
        kind = "replies" if message.quote.text.startswith("Unicum iter") else "forwards"
        counts[kind] += 1
        counts[f"{kind} known as forwards"] += message.quote.forwarded
        assert kind == "replies" or message.quote.text.startswith("Aenean quis diam"), path.name
    print(dict(counts))
    assert counts["forwards known as forwards"] / counts["forwards"] >= 0.98
    assert counts["replies known as forwards"] == 0


def test_every_message_is_read(fixtures):
    paths = [
        *fixtures.rglob("*.eml"),
        *(fixtures / "mimekit/messages").glob("*.txt"),
        *(path for path in (fixtures / "notmuch").glob("*/**/*") if path.is_file()),
    ]
    assert len(paths) > 400
    for path in paths:
        message = parse_message(path.read_bytes())
        assert message.body == printable(message.body), path


def expected_header(part, name):
    return next((header["value"] for header in part["headers"] if header["name"] == name), None)


def test_stalwart_comes_out_as_expected(fixtures):
    paths = sorted((fixtures / "stalwart/eml").glob("*/*.json"))
    assert len(paths) == 30
    wrong = []
    for path in paths:
        expected = json.loads(read(path))
        message = parse_message(path.with_suffix(".eml").read_bytes())
        parts = expected["parts"]
        if subject := expected_header(parts[0], "subject"):
            assert message.subject == one_line(subject["Text"]), path
        for name, found in (("from", [message.sender]), ("to", message.to)):
            if people := expected_header(parts[0], name):
                listed = people["Address"].get("List", [])
                wanted = [
                    (one["address"].lower(), one["name"] or "")
                    for one in listed
                    if "@" in str(one["address"])
                ]
                assert [tuple(one) for one in found if one.email] == wanted, path
        texts = [parts[number]["body"].get("Text", "") for number in expected["text_body"]]
        if any(texts) and squeezed(message.body) != squeezed(printable("".join(texts).replace("\ufffd", ""))):
            wrong.append((str(path)[-20:], message.body, texts))
    # The one whose plain part is "the fallback if email client does not support HTML".
    assert [name[-12:] for name, _, _ in wrong] == ["rfc/006.json"]


def test_mimekit_bodies(fixtures):
    for number in range(1, 10):
        message = parse_message((fixtures / f"mimekit/messages/body.{number}.txt").read_bytes())
        expected = "This is an html body." if number in (2, 4, 9) else "This is the text body."
        assert message.body.startswith(expected), number


def test_list_replies_quote_their_parents(fixtures):
    messages = [parse_message(path.read_bytes()) for path in (fixtures / "notmuch/lkml/cur").iterdir()]
    by_id = {message.message_id: message for message in messages}
    pairs = [(one, by_id[one.in_reply_to]) for one in messages if one.in_reply_to in by_id]
    quoting = [(one, parent) for one, parent in pairs if one.quote and one.quote.text]
    found = sum(squeezed(one.quote.text)[:30] in squeezed(parent.body) for one, parent in quoting)
    print(f"quote found in the parent: {found} of {len(quoting)}")
    assert len(quoting) > 50
    assert found / len(quoting) >= 0.9
    assert all(one.machine == "" for one in messages)


def test_mimekit_summaries(fixtures):
    """Messages are cut out at the expected offsets, so this checks the parser alone."""
    folder = fixtures / "mimekit/mbox"
    raw = (folder / "content-length.mbox.txt").read_bytes()
    offsets = json.loads(read(folder / "content-length.unix-offsets.json"))
    summaries = re.split(r"(?m)^From .*\n", read(folder / "content-length-summary.txt"))[1:]
    assert len(offsets) > 5
    for place, summary in zip(offsets, summaries, strict=True):
        message = parse_message(raw[place["beginOffset"] : place["endOffset"]])
        expected = email.message_from_string(summary)
        assert message.sender.email.split("@")[:2] == utils.parseaddr(expected["From"])[1].lower().split("@")
        assert message.subject == one_line(expected["Subject"] or "")
        clock = utils.parsedate_to_datetime(expected["Date"]).replace(tzinfo=UTC)
        assert message.date + message.utc_offset * 60 == clock.timestamp()
