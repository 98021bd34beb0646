import pytest
from invented import DANA, IVO, ME, Mail, write_mailbox

from awkwardly import Assistant
from awkwardly.errors import InputError, NotFoundError

SECRET = "The zanzibar merger closes on the ninth of May, can you confirm?"


def traces(home, *words):
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()
    return [word for word in words if word.encode() in stored]


@pytest.fixture
def conversation():
    secret = Mail(SECRET, "Project quetzal")
    reply = secret.answer("Confirmed, thanks.", by="quote")
    passed_on = reply.answer("See below.", by="quote", prefix="Fwd", sender=ME, to=IVO)
    nested = passed_on.answer("Noted, shall I file it?", by="quote")
    return [secret, reply, passed_on, nested, Mail("Is lunch still on?", "Lunch", IVO, hours=9)]


def test_a_forgotten_sender_leaves_no_text_in_any_file_and_does_not_come_back(
    assistant, learn, home, conversation
):
    learn(*conversation)
    assistant.inbox()
    words = ("zanzibar", "quetzal", "dana@example.org", "okafor")
    assert traces(home, *words) == list(words)
    assert assistant.forget("Dana@Example.org") == 1
    assert traces(home, *words) == []

    later = conversation[0].answer("One more thought.", by="quote", after=50, sender=ME, to=IVO)
    assert learn(*conversation, later, folder="again").skipped == {"forgotten": 1}
    assistant.add(conversation[0].raw)
    assistant.learn()
    assert traces(home, *words) == []
    assert assistant.message(later.id).text == "One more thought."
    assert assistant.message(conversation[-1].id).subject == "Lunch"


def test_a_forgotten_source_takes_only_its_own_mail_and_returns_when_named(
    assistant, learn, home, tmp_path, conversation
):
    secret, reply, *_, lunch = conversation
    learn(reply, lunch, folder="kept")
    learn(secret, lunch, folder="dropped")
    assert assistant.forget(source=tmp_path / "dropped") == 1
    assistant.learn()
    assert traces(home, "zanzibar", "dropped") == []
    assert [each.message_id for each in assistant.outcomes()] == [lunch.id]
    assert assistant.learn(tmp_path / "dropped").new == 1


def test_forgetting_everything_leaves_an_empty_home_that_learns_again(assistant, learn, home, conversation):
    learn(*conversation)
    assistant.dismiss(conversation[-1].id)
    assert assistant.forget(everything=True) == len(conversation)
    assert traces(home, "zanzibar", "lunch", "example.") == []
    assert assistant.status().accounts == ()
    assert learn(*conversation).new == len(conversation)


def test_corrections_of_other_mail_survive_forgetting(assistant, learn, conversation):
    learn(*conversation)
    assistant.dismiss(conversation[-1].id)
    assistant.forget(DANA)
    assert assistant.status().accounts[0].dismissed == 1


def test_forgetting_needs_one_thing_that_is_known(assistant, tmp_path):
    with pytest.raises(InputError, match="say what to forget"):
        assistant.forget()
    with pytest.raises(InputError, match="is no address"):
        assistant.forget("dana")
    with pytest.raises(NotFoundError, match="not a known source"):
        assistant.forget(source=write_mailbox(tmp_path / "never", [Mail()]))


def test_rewrapped_text_attachment_names_and_former_subjects_go_too(assistant, learn, home):
    secret = Mail(SECRET, "Private quokka")
    pasted = secret.answer(
        "You said:\nThe zanzibar merger closes on the\nninth of May, can you\nconfirm? Yes, I can."
    )
    renamed = Mail("Any news?", "Plans (was: Private quokka)", IVO, hours=3)
    attached = 'Content-Disposition: attachment; filename="biopsy.pdf"'
    passed_on = secret.answer(
        f"--b\n\nSee this.\n--b\nContent-Type: application/pdf\n{attached}\n\nx\n--b--",
        prefix="Fwd",
        to=IVO,
        headers={"Content-Type": "multipart/mixed; boundary=b"},
    )
    learn(secret, pasted, renamed, passed_on)
    assert traces(home, "zanzibar", "quokka", "biopsy") == ["zanzibar", "quokka", "biopsy"]
    assistant.forget(DANA)
    assert traces(home, "zanzibar", "quokka", "biopsy") == []
    assert assistant.message(pasted.id).text.endswith("Yes, I can.")
    assert assistant.message(renamed.id).subject == "Plans"


def test_mail_that_a_forgotten_person_only_received_keeps_its_subject_and_its_answer(
    assistant, learn, actions
):
    shared = Mail("Shall we move the offsite to June?", "Offsite", IVO, f"{ME}, {DANA}")
    answers = [
        shared.answer("June is fine.", by="quote", sender=each, to=f"{IVO}, {DANA}") for each in (ME, DANA)
    ]
    learn(shared, answers[0], Mail("Not for me.", "Re: Offsite", hours=2))
    assistant.forget(DANA)
    assert actions() == {shared.id: "reply"}
    assert assistant.message(shared.id).subject == "Offsite"


def test_a_forgotten_source_harms_neither_its_moved_self_nor_mail_that_reads_alike(
    assistant, learn, tmp_path
):
    old, new = (
        Mail("Could you send me your timesheet for this week?", "Timesheet", hours=at) for at in (0, 168)
    )
    answer = old.answer(by="quote")
    learn(old, answer, folder="old")
    learn(new, folder="new")
    assistant.forget(source=tmp_path / "old")
    learn(old, answer, folder="moved")
    assert [(each.subject, each.text) for each in map(assistant.message, (old.id, new.id))] == [
        (old.subject, old.body)
    ] * 2
    assert assistant.message(answer.id).quote.text == old.body


def test_forgetting_never_reaches_further_than_was_meant(assistant, learn, conversation):
    learn(*conversation)
    with pytest.raises(InputError, match="is no address"):
        assistant.forget([])
    with pytest.raises(InputError, match="your own address"):
        assistant.forget(ME)
    with Assistant(account="club") as club, pytest.raises(InputError, match="every account"):
        club.forget(everything=True)
    assert len(assistant.outcomes()) == 3
