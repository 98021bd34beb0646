"""What a forger can vary: the name, the headers, and what the message does to open items."""

import pytest
from invented import ME, Mail, write_mailbox
from mailbox_tools import as_mbox

from awkwardly import Assistant
from awkwardly.derive.results import Results
from awkwardly.encoder.reading import Effect
from awkwardly.ranking import warnings

NOOR, FALSE_NOOR = "Noor Haddad <noor@larkfield.example>", "Noor Haddad <noor@larkfie1d.example>"
TOM, DESK = "Tom Baker <tom.baker@gmail.com>", "support@printworks.example"
FAILED = {"Authentication-Results": "mx.example.com; dmarc=fail"}
CHOIR, NEW_LIST = "choir@lists.example", "team@other.example"
ON_CHOIR = {"List-Post": f"<mailto:{CHOIR}>", "To": CHOIR}
ON_NEW_LIST = {"List-Post": f"<mailto:{NEW_LIST}>", "Cc": NEW_LIST}
REQUEST = "Could you send me the client list by Friday?"
LATER = 24 * 60


@pytest.fixture
def assistant(tmp_path):
    asked = [Mail("Could you send me the floor plan?", "Floor plan", each) for each in (NOOR, TOM, DESK)]
    posts = [Mail("We sang.", f"Week {at}", f"u{at}@u{at}.example", headers=ON_CHOIR) for at in range(3)]
    mails = [*asked, *(each.answer("Here it is.") for each in asked), *posts]
    with Assistant(tmp_path / "home", me="sam@example.com") as assistant:
        assistant.learn(write_mailbox(tmp_path / "mail", mails))
        yield assistant


@pytest.fixture
def warned(assistant, monkeypatch):
    """The warnings of a message whose words have this weight, whatever the encoder would make of them."""

    def warned(sender, headers=None, words=warnings.SLIGHT):
        monkeypatch.setattr(warnings, "_wording", lambda *_: warnings.Sign(words))
        mail = Mail(REQUEST, "Today", sender, hours=LATER, headers=headers or {})
        return " ".join(assistant.triage(mail.raw).warnings)

    return warned


def test_a_lookalike_is_warned_of_under_any_name(warned):
    names = ["", "Noor", "N. Haddad", "Dr Noor Haddad", '"Noor Haddad, Larkfield"', "N\u043e\u043er Haddad"]
    for domain in ("larkfie1d.example", "larkfeild.example", "larkfield.co", "larkfield-billing.example"):
        for name in names:
            assert "looks like noor@larkfield.example" in warned(f"{name} <noor@{domain}>", words=0)
    for sender in (
        "support@printw0rks.example",
        "Kim <kim@larkfie1d.example>",
        "Larkfield Accounts <accounts@larkfield-billing.example>",
        "Dr Noor Haddad <nh@larkfield.co>",
        "Tom Baker <tom.baker@gmail.co>",
        "T <t0m.baker@gmail.com>",
        "Noor Haddad <noor@larkfield.mailhost.example>",
    ):
        assert "looks like" in warned(sender), sender


def test_a_known_name_is_known_beside_a_title_and_in_another_alphabet(assistant, warned):
    for name in ("Dr Noor Haddad", '"Noor Haddad, Larkfield"', "N\u043e\u043er Haddad"):
        assistant.add(Mail("Hello.", "Hello", f"{name} <nh@gmail.com>", hours=LATER - 1).raw)
        assert "as noor@larkfield.example" in warned(f"{name} <nh@gmail.com>", words=warnings.DOUBTFUL)


def test_an_answer_does_not_make_a_nameless_lookalike_trusted(assistant, warned):
    assistant.add(Mail("Yes.", "Lunch", ME, "noor@larkfie1d.example", hours=LATER - 1).raw)
    assert "looks like noor@larkfield.example" in warned("noor@larkfie1d.example", words=warnings.DOUBTFUL)
    assert not warned(NOOR, words=warnings.DOUBTFUL)


def test_no_header_of_the_senders_switches_a_warning_off(warned):
    lookalike = "noor@larkfie1d.example"
    for sender, headers, warning in (
        (FALSE_NOOR, ON_NEW_LIST, "looks like"),
        (FALSE_NOOR, ON_CHOIR, "looks like"),
        (FALSE_NOOR, {"Precedence": "bulk"}, "looks like"),
        (NOOR, FAILED | ON_NEW_LIST, "DMARC"),
        (NOOR, FAILED | {"List-Post": f"<mailto:{CHOIR}>"}, "DMARC"),
        (NOOR, FAILED | {"List-Post": "<mailto:sam@example.com>"}, "DMARC"),
        (NOOR, FAILED | {"List-Post": f"<mailto:{DESK}>", "Cc": DESK}, "DMARC"),
        ("kim@example.com", FAILED | ON_NEW_LIST, "DMARC"),
        (ME, FAILED | ON_NEW_LIST, "DMARC"),
        (NOOR, {"Reply-To": lookalike, "Cc": lookalike}, "replies would go"),
        (NOOR, {"Reply-To": lookalike, "List-Post": f"<mailto:{lookalike}>"}, "replies would go"),
        (NOOR, {"Mail-Followup-To": lookalike}, "replies would go"),
        ("x@other.example", {"Reply-To": lookalike}, "replies would go"),
        (f"Noor via Team <{NEW_LIST}>", ON_NEW_LIST | {"X-Original-From": NOOR}, "list that is new"),
        (f"Sam via Team <{NEW_LIST}>", ON_NEW_LIST | {"X-Original-From": ME}, "list that is new"),
    ):
        assert warning in warned(sender, headers), (sender, headers)


def test_no_header_of_the_senders_takes_a_weak_sign_away(warned):
    free = "noor.office@gmail.com"
    for sender, headers, warning in (
        (NOOR, {"Reply-To": free, "Cc": free}, "replies would go"),
        (NOOR, {"Reply-To": free, "Precedence": "bulk"}, "replies would go"),
        (NOOR, {"Reply-To": "noor.h@larkfield.mailhost.example"}, "replies would go"),
        (f"Noor Haddad <{free}>", {"Auto-Submitted": "auto-generated"}, "you know Noor"),
        (f"Noor Haddad <{free}>", ON_NEW_LIST, "you know Noor"),
        ("x@other.example", {"To": "x@other.example", "Reply-To": NOOR}, "as its writer"),
    ):
        assert warning in warned(sender, headers, warnings.DOUBTFUL), (sender, headers)


def test_honest_mail_may_speak_of_passwords_and_payments(warned):
    visitor = {"Reply-To": "kim.ro@gmail.com"}
    for sender, headers in (
        (NOOR, FAILED | ON_CHOIR),
        ("kim@example.com", FAILED | ON_CHOIR),
        (f"Noor via Choir <{CHOIR}>", ON_CHOIR | {"X-Original-From": NOOR}),
        (NOOR, ON_CHOIR | {"Reply-To": CHOIR}),
        (DESK, {"Reply-To": "support+id81@printworks.zendesk.example"}),
        ("Support <support@printworks.zendesk.example>", {}),
        ("Website <forms@example.com>", visitor),
        ("Contact form <wordpress@example.com>", visitor | FAILED),
        ("Noor Haddad <notifications@tracker.example>", {}),
        ("Tom Baker <tom.baker@gmail.com>", {}),
    ):
        assert warned(sender, headers, warnings.DOUBTFUL) == "", (sender, headers)


def test_the_owners_posts_stay_theirs_when_a_list_sends_them_back(assistant, tmp_path):
    on_known = Mail(REQUEST, "Scores", ME, hours=LATER, headers=FAILED | ON_CHOIR)
    first = Mail(REQUEST, "Hello", ME, NEW_LIST, hours=LATER)
    back = Mail(REQUEST, "Hello", ME, NEW_LIST, LATER, FAILED | {"List-Post": f"<{NEW_LIST}>"}, first.id)
    (tmp_path / "later").mkdir()
    (tmp_path / "later/Inbox.mbox").write_bytes(as_mbox(on_known.raw, back.raw))
    (tmp_path / "later/Sent.mbox").write_bytes(as_mbox(first.raw))
    assistant.learn(tmp_path / "later")
    for post in (on_known, back):
        assert assistant.triage(post.raw).reasons == ("you wrote this",)
    assert {each.subject for each in assistant.waiting()} == {"Scores", "Hello"}


@pytest.mark.parametrize("headers", [ON_NEW_LIST, {"List-Post": f"<mailto:{CHOIR}>"}])
def test_a_lists_header_does_not_make_forged_mail_the_owners(assistant, headers):
    assistant.add(Mail(REQUEST, "Please", ME, "mal@other.example", LATER, FAILED | headers).raw)
    assert not assistant.waiting()


@pytest.fixture
def all_mail_settles(monkeypatch):
    monkeypatch.setattr(Results, "effect", lambda *_: Effect(*[0.0] * 4)._replace(settles=0.5, withdraws=0.5))


IN_THREAD, ELSEWHERE = {"by": "header"}, {"by": "subject", "prefix": "[Ticket 81]"}


@pytest.mark.usefixtures("all_mail_settles")
@pytest.mark.parametrize(
    ("sender", "headers", "how", "closes"),
    [
        (NOOR, {}, IN_THREAD, True),
        (NOOR, {}, ELSEWHERE, True),
        (FALSE_NOOR, {}, IN_THREAD, False),
        (NOOR, FAILED, IN_THREAD, False),
        (NOOR, FAILED, ELSEWHERE, False),
        (NOOR, FAILED | ON_NEW_LIST, IN_THREAD, False),
        (NOOR, FAILED | ON_CHOIR, IN_THREAD, False),
        (NOOR, {"Reply-To": "noor@larkfie1d.example"}, IN_THREAD, False),
    ],
)
def test_mail_that_may_be_forged_closes_nothing(assistant, sender, headers, how, closes):
    theirs = Mail(REQUEST, "Client list", NOOR, hours=LATER)
    mine = Mail("Could you send me the purchase order?", "Purchase order", ME, NOOR, hours=LATER)
    later = {"sender": sender, "to": ME, "headers": headers} | how
    for mail in (theirs, mine, theirs.answer("Never mind.", **later), mine.answer("Here it is.", **later)):
        assistant.add(mail.raw)
    subjects = [each.subject for each in (*assistant.inbox(only_needed=True), *assistant.waiting())]
    assert subjects == ([] if closes else ["Client list", "Purchase order"])


@pytest.mark.usefixtures("all_mail_settles")
def test_a_post_that_failed_dmarc_answers_what_was_asked_on_its_list(assistant):
    mine = Mail("Could you send me the scores?", "Scores", ME, CHOIR, hours=LATER)
    assistant.add(mine.raw)
    assert assistant.waiting()
    assistant.add(mine.answer("Here they are.", sender=NOOR, headers=FAILED | ON_CHOIR).raw)
    assert not assistant.waiting()


def test_a_forged_answer_of_the_owners_closes_nothing(assistant):
    theirs = Mail(REQUEST, "Client list", NOOR, hours=LATER)
    assistant.add(theirs.raw)
    assistant.add(theirs.answer("Here it is.", headers=FAILED | ON_NEW_LIST).raw)
    assert [each.subject for each in assistant.inbox(only_needed=True)] == ["Client list"]


@pytest.mark.parametrize(("headers", "waits"), [({}, False), (FAILED, True)])
def test_a_bounce_that_failed_dmarc_is_not_believed(assistant, headers, waits):
    mine = Mail("Could you send me the purchase order?", "Purchase order", ME, NOOR, hours=LATER)
    report = "No such user: noor@larkfield.example"
    assistant.add(mine.raw)
    assistant.add(mine.answer(report, sender="mailer-daemon@larkfield.example", headers=headers).raw)
    assert bool(assistant.waiting()) == waits
