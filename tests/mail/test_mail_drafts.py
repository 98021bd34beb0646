import email
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from awkwardly.errors import InputError
from awkwardly.mail.drafts import compose
from awkwardly.mail.message import Address, Message, Quote
from awkwardly.mail.parse import parse_message
from awkwardly.mail.stamp import stamp

DANA = Address("dana@example.com", "Réyes, Dana")
KIM, LIST = Address("kim@example.com"), Address("plans@example.org")
SAM, WORK = Address("sam@example.org", "Sam Okafor"), Address("sam@work.example")
PARENT = Message(
    body="Noon?\n\n> Lunch?\n",
    text="Noon?",
    subject="Café",
    sender=DANA,
    to=(Address("sam+food@work.example"), KIM),
    date=1709294400,
    utc_offset=60,
    message_id="2@example.com",
    references=("1@example.org",),
)


def draft(reply_all=False, **changes):
    return parse_message(
        compose(replace(PARENT, **changes), "Yes, à midi.", [SAM, WORK], reply_all=reply_all)
    )


def test_a_draft_is_threaded_and_known_as_ours():
    answer = draft()
    assert (answer.sender, answer.to, answer.cc) == (Address("sam+food@work.example", SAM.name), (DANA,), ())
    assert (answer.subject, answer.text, answer.quote) == (
        "Re: Café",
        "Yes, à midi.",
        Quote("Noon?", False, DANA),
    )
    assert (answer.in_reply_to, answer.references) == ("2@example.com", ("1@example.org", "2@example.com"))
    assert answer.draft and answer.message_id.endswith("@work.example")
    assert "On Fri, 1 Mar 2024 at 13:00, " in answer.body


def test_one_reply_prefix():
    assert draft(subject="AW: Plans").subject == "AW: Plans"


def test_reply_to_wins_unless_it_is_the_owner():
    assert draft(reply_to=(Address("desk@example.com"),)).to == (Address("desk@example.com"),)
    assert draft(reply_to=(SAM,)).to == (DANA,)


def test_reply_to_may_name_a_person_who_was_copied():
    assert draft(reply_to=(KIM,)).to == (KIM,)


def test_reply_to_all_leaves_out_the_owner_and_blind_copies():
    blind = Address("lee@example.com")
    answer = draft(reply_all=True, cc=(SAM, DANA, blind), bcc=(blind,))
    assert (answer.to, answer.cc) == ((DANA,), (KIM,))


@pytest.mark.parametrize("list_address", [LIST.email, ""])
def test_a_private_reply_never_goes_to_a_list(list_address):
    posted = {"to": (LIST,), "reply_to": (LIST,), "list_address": list_address, "delivered_to": WORK.email}
    assert (draft(**posted).to, draft(**posted).cc, draft(**posted).sender.email) == ((DANA,), (), WORK.email)
    assert draft(reply_all=True, **posted).cc == (LIST,)


def test_an_author_hidden_by_a_list_needs_reply_to_all():
    hidden = {"sender": LIST, "to": (LIST,), "list_address": LIST.email}
    with pytest.raises(InputError, match="--all"):
        draft(**hidden)
    assert draft(reply_all=True, **hidden).to == (LIST,)


def test_a_nudge_goes_to_the_recipients():
    answer = draft(sender=WORK, to=(DANA, SAM), cc=(KIM,))
    assert (answer.sender.email, answer.to, answer.cc) == (WORK.email, (DANA,), ())


def test_nobody_to_answer():
    with pytest.raises(InputError, match="no address"):
        draft(sender=SAM, to=(WORK,))


def test_long_ids_are_not_encoded():
    ids = tuple(f"{n}{'x' * 120}@example.com" for n in range(40))
    raw = compose(replace(PARENT, message_id=ids[-1], references=ids[:-1]), "Yes.", [SAM])
    headers = email.message_from_bytes(raw)
    assert headers["In-Reply-To"] == f"<{ids[-1]}>"
    assert headers["References"].split() == [f"<{one}>" for one in (ids[0], *ids[-19:])]


def test_an_address_that_python_cannot_write_is_left_out():
    assert draft(reply_all=True, cc=(Address(".lee@example.com"),)).cc == (KIM,)


def test_international_addresses():
    assert draft(sender=Address("zoë@bücher.example")).to == (Address("zoë@bücher.example"),)


HOSTILE = [
    "\r\nBcc: x@example.net",
    "=?utf-8?q?=0ABcc:_x@example.net?=",
    "\u2028",
    "\\",
    '"',
    ",",
    "<",
    ">",
    "é",
    " ",
]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.sampled_from(HOSTILE) | st.text(max_size=5)).map("".join))
def test_no_header_can_be_injected(text):
    parent = replace(
        PARENT, subject=text, sender=Address(DANA.email, text), cc=(Address(f"{text}\n@x"),), message_id=text
    )
    raw = compose(parent, text, [SAM, WORK], reply_all=True)
    answer = parse_message(raw)
    assert "Bcc" not in email.message_from_bytes(raw)
    assert [one.email for one in answer.to + answer.cc] == [DANA.email, KIM.email]


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("envelope", [b"", b"From dana@example.com Fri Mar  1 12:00:00 2024\n"])
def test_stamp_replaces_forged_headers_and_nothing_else(end, envelope):
    kept = b"Subject: caf\xe9\n folded\n\nX-Awkwardly-Reply: in the body\n\x00".replace(b"\n", end)
    forged = b"x-awkwardly-reply : 1.0\n\tfolded\nX-Awkwardly-Other: 1\n".replace(b"\n", end)
    stamped = stamp(envelope + forged + kept, {"Reply": "0.25"})
    assert stamped == envelope + b"X-Awkwardly-Reply: 0.25" + end + kept
    assert stamp(stamped, {"X-Awkwardly-Reply": "0.25"}) == stamped


def test_stamp_finds_a_forgery_behind_a_lone_carriage_return():
    assert stamp(b"To: a\n\r\nX-Awkwardly-Reply: 1\n\nx", {}) == b"To: a\n\r\n\nx"


def test_stamp_keeps_a_value_on_its_line():
    assert stamp(b"To: a", {"Why": "a\r\nBcc: x"}) == b"X-Awkwardly-Why: a Bcc: x\nTo: a"


@pytest.mark.parametrize("raw", [b"", b"Just a note.\n", b"\nTo: a\n", b" folded\nTo: a\n\nx"])
def test_stamp_passes_what_has_no_headers(raw):
    assert stamp(raw, {"Reply": "0.25"}) == raw


def test_a_reply_to_all_goes_where_mail_followup_to_asks():
    head = b"From: dana@example.com\nTo: plans@example.org\nCc: eli@example.net\n"
    parent = parse_message(
        head + b"Mail-Followup-To: plans@example.org, sam@example.org, kim@example.com\n\nHi"
    )
    to_all, to_one = (parse_message(compose(parent, "Yes.", [SAM], reply_all=each)) for each in (True, False))
    assert (to_all.to, to_all.cc, to_one.to) == ((LIST, KIM), (), (Address(DANA.email),))


@pytest.mark.parametrize(
    "header",
    [
        "X-Delivered-To: sam@work.example",
        "X-Envelope-To: <sam@work.example>",
        "Original-Recipient: rfc822;sam@work.example",
        "Delivered-To: sam@work.example\nDelivered-To: plans@example.org",
        "Received: by mx.example.org\n for <sam@work.example>; Fri, 1 Mar 2024 13:00:00 +0100",
    ],
)
def test_an_alias_that_only_a_server_names_is_answered_from(header):
    parent = parse_message(f"Delivered-To: {SAM.email}\n{header}\nFrom: {DANA.email}\n\nNoon?".encode())
    assert parse_message(compose(parent, "Yes.", [SAM, WORK])).sender.email == WORK.email


@pytest.mark.parametrize("words", ["Überprüfung der Verträge, " * 4 + "März", "予算の確認" * 15])
def test_encoded_words_are_short_enough(words):
    sender = Address(DANA.email, words[:60].strip())
    raw = compose(replace(PARENT, subject=words, sender=sender), "Yes.", [SAM])
    assert 0 < max(map(len, re.findall(rb".*=\?utf-8\?.*", raw))) <= 76
    assert (parse_message(raw).subject, parse_message(raw).to) == (f"Re: {words}", (sender,))
