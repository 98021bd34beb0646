import pytest

from awkwardly.mail.addresses import canonical, first_name, parse_addresses
from awkwardly.mail.message import Address
from awkwardly.mail.subjects import split_subject

A, B = "a@example.com", "b@example.com"


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (f"{A}, {B},", [(A, ""), (B, "")]),
        (f"Al <{A}>; Bo <{B.upper()}>;", [(A, "Al"), (B, "Bo")]),
        (f"Doe, John <{A}>, {B}", [(A, "Doe, John"), (B, "")]),
        (f'"Doe, \\"J\\"" <{A}>', [(A, 'Doe, "J"')]),
        (f"{A} (Doe, John)", [(A, "Doe, John")]),
        (f"Team: {A}, {B};", [(A, ""), (B, "")]),
        (f"=?utf-8?q?M=C3=BCller=2C_Al?=\n <{A}>", [(A, "Müller, Al")]),
        ("=?utf-8?q?Al_=3Ca=40example=2Ecom=3E?=", [(A, "Al")]),
        (f'"{B}" <{A}>', [(A, B)]),
        (f'"Boss <{B}>" <{A}>', [(A, f"Boss <{B}>")]),
        (f"\"'{A}'\" <{A}>, {A}", [(A, "")]),
        (f'"Al <{A}>, {B}', [(A, "Al"), (B, "")]),
        (f"<@relay.example:{A}>", [(A, "")]),
        ("Reyes, Dana </O=EXAMPLE/CN=DREYES>", [("", "Reyes, Dana")]),
        ("undisclosed-recipients:;", []),
        ("<>", []),
    ],
)
def test_address_lists(header, expected):
    assert list(parse_addresses(header)) == expected


def test_canonical():
    assert canonical("Dana+Lists@Example.com") == "dana@example.com"
    assert canonical("+15550100@example.com") == "+15550100@example.com"


@pytest.mark.parametrize(
    ("email", "name", "first"),
    [
        (A, "Dana Reyes", "Dana"),
        (A, "Reyes, Dana M.", "Dana"),
        (A, "Dana Reyes, PhD", "Dana"),
        (A, "Dana Reyes, Example Ltd", "Dana"),
        (A, "Reyes Jr., Dana", "Dana"),
        (A, "Dr. Dana Reyes (Legal)", "Dana"),
        (A, "REYES Dana", "Dana"),
        (A, "'Dana Reyes' via Plans", "Dana"),
        (A, "jean-luc picard", "Jean-Luc"),
        ("dana.reyes2@example.com", "", "Dana"),
        ("dreyes@example.com", "", ""),
        ("d.reyes@example.com", "", ""),
        ("customer.care@example.com", "", ""),
        (A, "Dr Reyes", ""),
        (A, "The Example Team", ""),
        (A, "Example", ""),
        ("", "", ""),
    ],
)
def test_first_names(email, name, first):
    assert first_name(Address(email, name)) == first


@pytest.mark.parametrize(
    ("subject", "kind", "base"),
    [
        ("RE:  Fwd: Q3  Plans", "reply", "q3 plans"),
        ("AW: WG: Plans", "reply", "plans"),
        ("SV: Antw: Re[2]: Plans", "reply", "plans"),
        ("[team] TR : Re: [team] Plans", "forward", "plans"),
        ("回复：Plans", "reply", "plans"),
        ("[Fwd: Plans]", "forward", "plans"),
        ("Plans (fwd)", "forward", "plans"),
        ("Re:", "reply", ""),
        ("Reminder: Plans", "", "reminder: plans"),
        ("Ref: 1234", "", "ref: 1234"),
        ("[urgent]", "", "[urgent]"),
    ],
)
def test_subjects(subject, kind, base):
    assert split_subject(subject) == (kind, base)
