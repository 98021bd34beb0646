import pytest
from invented import ME, Mail, write_mailbox
from mailbox_tools import make_maildir

from awkwardly import Assistant
from awkwardly.ranking import habits
from awkwardly.ranking.lookalikes import imitated_among, imitates_address, imitates_domain

NOOR = "Noor Haddad <noor@larkfield.example>"
FAILED = {"Authentication-Results": "mx.example.com; dmarc=fail header.from=larkfield.example"}
DIVERTED = {"Reply-To": "noor.office@gmail.com"}
LUNCH, BANK = "Are you free for lunch on Friday?", "Please pay the invoice into our new bank account today."
LATER = 24 * 60


@pytest.fixture
def assistant(tmp_path):
    first = Mail("Could you send me the floor plan?", "Floor plan", NOOR)
    with Assistant(tmp_path / "home", me="sam@example.com") as assistant:
        assistant.learn(write_mailbox(tmp_path / "mail", [first, first.answer("Here it is.")]))
        yield assistant


@pytest.mark.parametrize(
    ("sender", "headers", "body", "warning"),
    [
        ("Noor Haddad <noor@larkfie1d.example>", {}, LUNCH, "looks like noor@larkfield.example"),
        ('"HADDAD, Noor" <noor@larkfield-billing.example>', {}, LUNCH, "looks like noor@larkfield.example"),
        ("Accounts <accounts@larkfeild.example>", {}, BANK, "looks like larkfield.example"),
        ("Noor Haddad <nh1987@gmail.com>", {}, BANK, "you know Noor Haddad as noor@larkfield.example"),
        ('"noor@larkfield.example" <x@other.example>', {}, LUNCH, "it shows noor@larkfield.example"),
        (NOOR, FAILED, LUNCH, "DMARC failed"),
        (ME, FAILED, "I know what you did.", "DMARC failed"),
        (NOOR, DIVERTED, BANK, "replies would go to noor.office@gmail.com"),
    ],
)
def test_a_warned_message_says_why_and_gets_no_reply(assistant, sender, headers, body, warning):
    mail = Mail(body, "Today", sender, hours=LATER, headers=headers)
    assert warning in assistant.triage(mail.raw).warnings[0]
    assert not assistant.suggest(mail.raw)
    assistant.add(mail.raw)
    item = assistant.item(mail.id)
    assert warning in item.warnings[0]
    assert not item.suggestions
    assert "scam" in item.suggestions.silent_because


@pytest.mark.parametrize(
    ("sender", "headers"),
    [
        (NOOR, {}),
        ("Noor Haddad <nh1987@gmail.com>", {}),
        ("Noor Haddad <noor@mail.larkfield.example>", {}),
        ("Help <help@shop.example>", {"Reply-To": "ticket-81@desk.example"}),
        ("Noor Haddad <noor@bloomlark.example>", {}),
    ],
)
def test_one_weak_sign_is_no_alarm(assistant, sender, headers):
    assert assistant.triage(Mail(LUNCH, "Lunch", sender, hours=LATER, headers=headers).raw).warnings == ()


def test_an_answer_does_not_make_a_lookalike_trusted(assistant):
    forger = "Noor Haddad <noor@larkfie1d.example>"
    opening = Mail(LUNCH, "Lunch", forger, hours=LATER)
    assistant.add(opening.raw)
    assistant.add(opening.answer("Yes!").raw, sent=True)
    assert assistant.triage(Mail(BANK, "Invoice", forger, hours=LATER + 5).raw).warnings
    assert not assistant.triage(Mail(LUNCH, "Lunch again", NOOR, hours=LATER + 5).raw).warnings


def arrivals_from_noor(assistant):
    with assistant._home.reading():
        counters = assistant._home.named("default").ranker.habits.counters
        return counters.get(f"{habits.SENDER}noor@larkfield.example", [0])[habits.ARRIVED]


def test_of_diverted_mail_only_what_is_warned_of_is_left_out_of_the_habits(assistant, tmp_path):
    mails = [
        Mail(text, "Today", NOOR, hours=LATER + at, headers=DIVERTED) for at, text in enumerate((BANK, LUNCH))
    ]
    assistant.learn(write_mailbox(tmp_path / "later", mails))
    assert [bool(assistant.item(each.id).warnings) for each in mails] == [True, False]
    assert arrivals_from_noor(assistant) == 2


@pytest.mark.parametrize("headers", [FAILED, DIVERTED])
def test_dismissing_forged_mail_teaches_nothing_about_the_person(assistant, headers):
    for number in range(3):
        forged = Mail(BANK, f"Urgent {number}", NOOR, hours=LATER + number, headers=headers)
        assistant.add(forged.raw)
        assistant.dismiss(forged.id)
    verdict = assistant.triage(Mail("Could you send me the survey?", "Survey", NOOR, hours=LATER + 9).raw)
    assert verdict.needs_reply
    assert not any("dismissed" in reason for reason in verdict.reasons)
    assert arrivals_from_noor(assistant) == 1


@pytest.mark.parametrize("headers", [FAILED, DIVERTED])
def test_forged_mail_teaches_nothing_about_the_person_after_it_is_deleted(assistant, tmp_path, headers):
    forged, other = Mail(BANK, "Urgent", NOOR, hours=LATER, headers=headers), Mail(hours=LATER + 1)
    root = make_maildir(tmp_path / "Maildir", {"cur/1:2,": forged.raw, "cur/2:2,": other.raw})
    assistant.learn(root)
    (root / "cur/1:2,").unlink()
    assistant.learn()
    assistant.add(Mail("Hello.", "Older", hours=5).raw)  # All later mail is counted again.
    assert arrivals_from_noor(assistant) == 1


def test_mail_forged_in_the_owners_name_is_not_theirs(assistant):
    assistant.add(Mail("Pay me.", "Listen", ME, hours=LATER, headers=FAILED).raw)
    assistant.learn()
    assert assistant.status().accounts[0].sent == 1


@pytest.mark.parametrize(
    ("domain", "known", "alike"),
    [
        ("acrne.com", "acme.com", True),
        ("acme.co", "acme.com", True),
        ("acme.com.pay.example", "acme.com", True),
        ("\u0430cme.com".encode("idna").decode(), "acme.com", True),
        ("mail.acme.co.uk", "acme.co.uk", False),
        ("other.co.uk", "acme.co.uk", False),
        ("ymail.com", "gmail.com", False),
        ("abc.com", "abd.com", False),
        ("gmail.co", "gmail.com", True),
        ("gmail.net", "gmail.com", True),
        ("outlook.cm", "outlook.com", True),
        ("outlook.de", "outlook.com", False),
        ("yahoo.co.uk", "yahoo.com", False),
        ("pay-acorn.com", "acorn.com", True),
        ("larkfieldpay.com", "larkfield.com", True),
        ("bloomberg.com", "berg.com", False),
        ("acorn-email.com", "email.com", False),
    ],
)
def test_lookalike_domains(domain, known, alike):
    assert imitates_domain(domain, known) == alike


def test_at_a_provider_only_the_mailbox_can_be_a_lookalike():
    assert imitates_address("n0or@gmail.com", "noor@gmail.com")
    assert not imitates_address("noor@outlook.com", "noor@gmail.com")
    assert not imitates_address("noor.h@gmail.com", "noorh@gmail.com")


def test_a_name_inside_another_is_no_lookalike():
    assert not imitates_address("eva@bloomberg.example", "eva@berg.example")
    assert imitates_address("eva@berg-billing.example", "eva@berg.example")


@pytest.mark.parametrize(
    "domain",
    [
        "larkfeild.com",
        "1arkfie1d.com",
        "lаrkfield.com",
        "larkfield.co",
        "larkfield-quick-payments.com",
        "mylarkfieldbusinesshub.com",
        "acme.org.quickly.example",
        "xn--lrkfield-16g.com",
    ],
)
def test_among_many_domains_each_imitated_one_is_found(domain):
    known = frozenset(["larkfield.com", "acme.org", "northwind.example", "fieldlark.com"])
    imitated = {each for each in known if imitates_domain(domain, each)}
    assert imitated and set(imitated_among(domain, known)) == imitated
