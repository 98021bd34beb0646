"""A warning, and sensitivity, follow the conversation and show wherever its mail does."""

import pytest
from invented import ME, Mail, write_mailbox
from mailbox_tools import make_maildir
from typer.testing import CliRunner

from awkwardly import Assistant
from awkwardly.cli.app import app
from awkwardly.cli.watch import show_event
from awkwardly.derive import readings
from awkwardly.derive.warned import FOLLOWED, FOLLOWS, FORWARDS_SCAM
from awkwardly.mail.parse import parse_message
from awkwardly.ranking import warnings
from awkwardly.replies.silence import OWN_WORDS, WARNED
from awkwardly.thunderbird.views import stored_bar
from awkwardly.watching.events import Event
from awkwardly.watching.watch import watch

NOOR, FORGER = "Noor Haddad <noor@larkfield.example>", "Noor Haddad <noor@larkfie1d.example>"
BANK = "Our bank details have changed. Could you pay the invoice into the new account today?"
CHASE = "Sam, could you send me your answer today?"
GRIEF = "My father died last night, and I am in pieces. Could you cover my class on Thursday?"
DIVERTED = {"Reply-To": "noor.office@gmail.com"}
FAILED = {"Authentication-Results": "mx.example.com; dmarc=fail header.from=larkfield.example"}
STRANGER, CARDS = "Ann Moss <ann.moss77@gmail.com>", "Buy five gift cards and send me the codes."
LATER = 24 * 60
FIRST = Mail("Could you send me the floor plan?", "Floor plan", NOOR)
HISTORY = [FIRST, FIRST.answer("Here it is.")]


@pytest.fixture
def assistant(tmp_path):
    with Assistant(tmp_path / "home", me="sam@example.com") as assistant:
        assistant.learn(write_mailbox(tmp_path / "mail", HISTORY))
        yield assistant


@pytest.fixture
def plain_words(monkeypatch):
    """Only CARDS and BANK have a scam's words, whatever the encoder would make of them."""
    weights = {CARDS: warnings.ALARM, BANK: warnings.DOUBTFUL}

    def wording(message, *_):
        return warnings.Sign(weights.get(message.text.strip(), 0), "it is worded like a scam")

    monkeypatch.setattr(warnings, "_wording", wording)


def add(assistant, *mails):
    for mail in mails:
        assistant.add(mail.raw, sent=mail.sender == ME)


def follow_up(mail, body=CHASE, **changes):
    return mail.answer(body, **{"sender": mail.sender, "to": ME} | changes)


def diverted_scam():
    """It is from Noor's own address, so a follow-up has no sign of its own."""
    return Mail(BANK, "Invoice", NOOR, hours=LATER, headers=DIVERTED)


def run(assistant, *arguments):
    return CliRunner().invoke(app, [*arguments, "--home", str(assistant.home)])


def test_a_follow_up_to_a_scam_is_warned_of_and_counted(assistant):
    scam = diverted_scam()
    second = follow_up(scam, "Hello?")
    third = follow_up(second)
    add(assistant, scam, second)
    expected = (FOLLOWS, *assistant.item(scam.id).warnings)
    assert assistant.triage(third.raw).warnings == expected
    assert assistant.suggest(third.raw).silent_because == WARNED
    add(assistant, third)
    (item,) = assistant.inbox()
    assert (item.message_id, item.warnings, item.needs_reply) == (third.id, expected, False)
    assert assistant.inbox(only_needed=True).left_out.fraud == 1


def test_a_second_reply_to_one_parent_follows_the_first(assistant):
    asked = Mail("Could you send me the invoice?", "Invoice", ME, NOOR, LATER)
    add(assistant, asked, asked.answer(BANK, headers=DIVERTED))
    assert assistant.triage(asked.answer(CHASE, after=2).raw).warnings[0] == FOLLOWS


@pytest.mark.parametrize("follows_the_answer", [True, False])
def test_the_owners_answer_ends_the_inheritance(assistant, follows_the_answer):
    alarm = diverted_scam()
    answer = alarm.answer("Thanks, I rang you about it.")
    add(assistant, alarm, answer)
    later = answer.answer(CHASE) if follows_the_answer else follow_up(alarm, after=3)
    assert assistant.triage(later.raw).warnings == ()


def test_passing_a_scam_on_is_no_answer(assistant):
    scam = diverted_scam()
    add(assistant, scam, scam.answer("Is this real?", prefix="Fwd", to="it@example.com"))
    assert assistant.triage(follow_up(scam, after=3).raw).warnings[0] == FOLLOWS


@pytest.mark.parametrize(
    "forged",
    [
        {"sender": FORGER},
        {"headers": FAILED},
    ],
)
def test_only_the_forger_is_marked_in_a_real_contacts_thread(assistant, forged):
    asked = Mail("Could you send me the invoice?", "Invoice", ME, NOOR, LATER)
    scam, real = asked.answer(BANK, **forged), asked.answer("Are you free on Tuesday?", after=2)
    add(assistant, asked, scam, real)
    assert [bool(each.warnings) for each in assistant.thread(real.id)] == [False, True, False]
    assert not any(each.warnings for each in assistant.waiting())
    bar = stored_bar(assistant, parse_message(scam.raw), assistant.item(scam.id).id)
    assert bar.warnings and bar.asks == assistant.triage(scam.raw).asks and bar.state != "needed"


def test_a_follow_up_to_sensitive_mail_needs_the_owners_words_until_that_is_answered(assistant):
    grief = Mail(GRIEF, "News", NOOR, hours=LATER)
    questions = "Could you send me the key? And could you book the room for Friday?"
    later = follow_up(grief, questions)
    add(assistant, grief, later)
    for offered in (assistant.suggest(later.raw), assistant.offers(later.id)):
        assert (offered.replies, offered.silent_because, offered.past_answers) == ((), OWN_WORDS, ())
    assert not assistant.questions(later.id).text
    answer = later.answer("I am so sorry. Of course.")
    add(assistant, answer)
    assert assistant.suggest(answer.answer("Could you send me the budget?").raw)


def test_a_search_warns_without_the_encoder(assistant, monkeypatch):
    add(assistant, Mail("Where is the floor plan?", "Plan", FORGER, hours=LATER))
    monkeypatch.delattr(readings, "read")
    warned = {hit.sender: hit.warnings for hit in assistant.search("plan")}
    assert "looks like noor@larkfield.example" in warned.pop("noor@larkfie1d.example")[0]
    assert warned == {"noor@larkfield.example": (), "sam@example.com": ()}
    shown = run(assistant, "search", "where").output
    assert "<noor@larkfie1d.example>" in shown and "Warning:" in shown


@pytest.mark.parametrize(
    ("sender", "headers", "answered_to"),
    [
        (FORGER, {}, FORGER),
        (NOOR, DIVERTED | {"Authentication-Results": "mx; dmarc=fail"}, DIVERTED["Reply-To"]),
    ],
)
def test_what_the_owner_promised_or_asked_a_scammer_is_warned_of(assistant, sender, headers, answered_to):
    scam = Mail(BANK, "Invoice", sender, hours=LATER, headers=headers)
    answer = scam.answer("I will pay it tomorrow. Could you send me the new account number?", to=answered_to)
    add(assistant, scam, answer)
    (promise,), (request,) = assistant.todo(), assistant.waiting()
    assert promise.warnings == request.warnings == assistant.item(scam.id).warnings != ()
    assert (request.nudge, assistant.offers(request.id).silent_because) == ("", WARNED)
    for command in (["todo"], ["waiting"], ["reply", request.id, "--out", "-"]):
        assert "Warning:" in run(assistant, *command).output


def test_a_warning_names_the_real_person_and_no_other_forger(assistant):
    others = [f"Noor Haddad <noor@{each}.example>" for each in ("1arkfield", "larkfie1d", "1arkfie1d")]
    for number, sender in enumerate(others):
        mail = Mail("Lunch?", "Lunch", sender, hours=LATER + number)
        add(assistant, mail)
        assert "looks like noor@larkfield.example" in assistant.item(mail.id).warnings[0]


def test_the_terminal_says_why_a_scam_has_no_replies(assistant, tmp_path):
    scam = Mail(BANK, "Invoice", FORGER, hours=LATER)
    add(assistant, scam)
    for choice in "aq":
        result = run(assistant, "reply", scam.id, choice)
        assert "may be a scam" in f"{result.output}{result.exception}"
    (tmp_path / "scam.eml").write_bytes(scam.raw)
    assert "looks like noor@larkfield.example" in run(assistant, "suggest", str(tmp_path / "scam.eml")).output


def test_watching_once_tells_of_a_scam(assistant, tmp_path):
    folder = tmp_path / "Maildir"
    make_maildir(folder)
    (folder / "new" / "1").write_bytes(Mail(BANK, "Invoice", FORGER, hours=LATER).raw)
    (event,) = watch(assistant, [folder], once=True)
    assert event.event == "judged" and event.item.warnings


def test_a_known_persons_request_keeps_its_row_when_a_scam_follows_it(assistant, plain_words):
    request = Mail("Could you send me the contract?", "Contract", NOOR, hours=LATER)
    add(assistant, request, follow_up(request, CARDS))
    (row,) = needed = assistant.inbox(only_needed=True)
    assert (row.message_id, row.warnings, needed.left_out.fraud) == (request.id, (), 1)
    assert row.warned_senders


def test_a_strangers_opener_is_warned_of_once_a_scam_follows_it(assistant, plain_words):
    opener = Mail(CHASE, "Favour", STRANGER, hours=LATER)
    add(assistant, opener)
    assert assistant.inbox(only_needed=True)[0].suggestions
    add(assistant, scam := follow_up(opener, CARDS))
    needed = assistant.inbox(only_needed=True)
    assert (needed, needed.left_out.fraud) == ([], 1)
    assert [each.message_id for each in assistant.inbox()] == [scam.id]
    expected = (FOLLOWED, *assistant.item(scam.id).warnings)
    hit = next(each for each in assistant.search("favour") if each.message_id == opener.id)
    for shown in (assistant.item(opener.id), assistant.triage(opener.raw), assistant.thread(scam.id)[0], hit):
        assert shown.warnings == expected
    assert (
        assistant.offers(opener.id).silent_because == assistant.suggest(opener.raw).silent_because == WARNED
    )
    add(assistant, scam.answer("I rang you about it."))
    assert assistant.item(opener.id).warnings == ()


@pytest.mark.parametrize(("sender", "is_warned"), [(STRANGER, True), (NOOR, False)])
def test_an_answer_clears_an_opener_unless_a_stranger_wrote_it(assistant, plain_words, sender, is_warned):
    opener = Mail("Are you available?", "Favour", sender, hours=LATER)
    answer = opener.answer("Could you send me the details?")
    add(assistant, opener, answer, answer.answer(CARDS))
    (request,) = assistant.waiting()
    assert bool(assistant.item(opener.id).warnings) == bool(request.warnings) == is_warned
    assert bool(request.nudge) != is_warned


@pytest.mark.parametrize("forged", [{"sender": FORGER}, {"headers": FAILED}, {"headers": DIVERTED}])
def test_a_scam_beside_a_real_request_has_its_own_row_and_marks_the_real_one(assistant, plain_words, forged):
    real = Mail("Could you send me the timesheet?", "Invoice", NOOR, hours=LATER)
    add(assistant, real, scam := follow_up(real, BANK, **forged))
    request, warned = assistant.inbox()
    assert (request.message_id, request.warnings, request.warned_senders) == (real.id, (), (warned.sender,))
    assert request.suggestions and request == assistant.item(real.id)
    assert (warned.message_id, warned.kept_out, warned.needs_reply) == (scam.id, "fraud", False)
    assert warned == assistant.item(scam.id)
    assert assistant.inbox(only_needed=True).left_out.fraud == 1
    assert f"also has mail from {warned.sender}" in run(assistant, "inbox").output
    assistant.done(scam.id)
    assert [(each.message_id, each.warned_senders) for each in assistant.inbox()] == [(real.id, ())]


def test_a_scam_stays_listed_whatever_becomes_of_the_real_mail_after_it(assistant, plain_words):
    first = Mail("The invoice is on its way.", "Invoice", NOOR, hours=LATER)
    scam = follow_up(first, BANK, sender=FORGER)
    real = follow_up(first, "Could you send me the timesheet?", after=2)
    add(assistant, first, scam, real)
    rows = [(each.message_id, each.warned_senders) for each in assistant.inbox()]
    assert rows == [(real.id, ("noor@larkfie1d.example",)), (scam.id, ())]
    assistant.done(real.id)
    add(assistant, real.answer("Here it is."))
    assert [each.message_id for each in assistant.inbox()] == [scam.id] and assistant.is_open(scam.id)
    assert assistant.inbox(only_needed=True).left_out.fraud == 1


def test_hidden_mail_and_kept_drafts_have_their_warnings(assistant, plain_words):
    add(assistant, scam := Mail(BANK, "Invoice", NOOR, hours=LATER, headers=DIVERTED | FAILED))
    assistant.keep_draft(scam.id, "Is this you?")
    (draft,), expected = assistant.kept_drafts(), assistant.item(scam.id).warnings
    assert (draft.to, draft.warnings) == (DIVERTED["Reply-To"], expected)
    add(assistant, answer := scam.answer("Could you send me the number?", to=DIVERTED["Reply-To"]))
    for mail in (scam, answer):
        assistant.done(mail.id)
    assert ["DMARC failed" in each.warnings[0] for each in assistant.hidden()] == [True, True]
    assert run(assistant, "hidden").output.count("Warning: your mail server") == 2


def test_watch_shows_a_warning_whole(assistant, capsys):
    sender = "a.very.long.mailbox.of.the.accounts.department.in.london@larkfie1d.example"
    add(assistant, scam := Mail(BANK, "Invoice", sender, hours=LATER))
    item = assistant.item(scam.id)
    show_event(Event("judged", "Maildir", item.id, item.subject, item), json=False)
    shown = capsys.readouterr().out
    assert item.warnings and all(each in shown for each in (sender, *item.warnings))


@pytest.mark.parametrize("marker", ["---------- Forwarded message ---------", "-----Original Message-----"])
@pytest.mark.parametrize(
    ("writer", "words", "is_scam"), [(STRANGER, CARDS, True), (FORGER, CHASE, True), (STRANGER, CHASE, False)]
)
def test_a_forwarded_scam_keeps_its_row_but_gets_no_reply(
    assistant, plain_words, marker, writer, words, is_scam
):
    body = f"Could you deal with this, please?\n\n{marker}\nFrom: {writer}\nTo: {NOOR}\nSubject: Today\n\n{words}"
    add(assistant, mail := Mail(body, "Fwd: Today", NOOR, hours=LATER))
    (item,) = assistant.inbox(only_needed=True)
    for offered in (item.suggestions, assistant.suggest(mail.raw)):
        assert (offered.silent_because == FORWARDS_SCAM) == is_scam


def test_each_question_of_a_row_is_quoted_but_none_that_its_reader_was_not_sent(assistant):
    asks = ["Could you send me the contract?", "Could you send me the budget?", "Could you book the room?"]
    first = Mail(" ".join(asks[:2]), "Plan", NOOR, hours=LATER)
    aside = follow_up(first, "Could you tell me what Noor earns?", sender="ivo@example.net")
    add(assistant, first, aside, last := follow_up(first, f"Also: {asks[2]}", after=2))
    assert len(assistant.item(last.id).asks) == 4
    quoted = [each.text.removeprefix("Also: ") for each in assistant.questions(last.id).questions]
    assert quoted == asks


def test_a_private_question_is_not_quoted_to_someone_who_was_copied_in_later(assistant):
    first = Mail("Could you tell me whether Ivo should stay on the project?", "Plan", NOOR, hours=LATER)
    wider = follow_up(first, "Could you book the room? Could you send me the budget?")
    wider.headers["Cc"] = "ivo@example.net"
    add(assistant, first, wider)
    assert len(assistant.item(wider.id).asks) == 3
    assert [each.text for each in assistant.questions(wider.id).questions] == [
        "Could you book the room?",
        "Could you send me the budget?",
    ]
