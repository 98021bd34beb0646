import pytest
from invented import DANA, IVO, ME, Mail, write_mailbox

from awkwardly import Assistant

CLUB = "Sam Rivera <sam@club.example>"


def owner(assistant):
    return assistant.status().accounts[0].owner


@pytest.mark.parametrize(
    ("mail", "expected"),
    [
        (Mail(headers={"Cc": "zoe@example.org"}), ("sam@example.com",)),
        (Mail(to="team@example.com", headers={"Delivered-To": "sam@example.com"}), ("sam@example.com",)),
        (Mail(to=f"{ME}, zoe@example.org"), ()),
    ],
)
def test_without_sent_mail_delivery_and_to_name_the_owner_and_a_tie_nobody(assistant, learn, mail, expected):
    learn(mail)
    assert owner(assistant) == expected


def test_an_early_wrong_guess_gives_way(assistant):
    assistant.add(Mail(sender=IVO, to=DANA).raw)
    for hour in range(1, 6):
        assistant.add(Mail(sender=f"p{hour}@example.org", hours=hour).raw)
    assert owner(assistant) == ("sam@example.com",)


def test_a_delegate_who_also_writes_to_the_owner_is_not_the_owner(assistant):
    for hour in range(12):
        for number, sender in enumerate((ME, ME, IVO)):
            assistant.add(Mail(f"Note {number}.", sender=sender, to=DANA, hours=hour).raw, sent=True)
        assistant.add(Mail(sender=IVO, hours=hour).raw)
    assistant.add(Mail(sender=IVO, to=DANA, hours=20).raw, sent=True)
    assert "ivo@example.net" not in owner(assistant)


def test_a_wrong_address_is_replaced_by_the_next_that_is_given(tmp_path):
    mail = write_mailbox(tmp_path / "mail", [Mail()])
    for me, received in ((DANA, 0), (ME, 1)):
        with Assistant(me=me) as assistant:
            assert assistant.learn(mail).accounts[0].received == received


def test_addresses_given_for_all_accounts_let_no_answer_cross():
    question = Mail("What is your mailing address?", "Address")
    with Assistant(me=[ME, CLUB], account="work") as work, Assistant(me=[ME, CLUB], account="club") as club:
        work.add(question.raw)
        work.add(question.answer("It is 12 Works Road, Easton.").raw, sent=True)
        club.add(Mail(sender=CLUB, to=IVO).raw, sent=True)
    with Assistant(me=[ME, CLUB]) as both:
        again = [both.suggest(Mail(question.body, "Parcel", IVO, to, 99).raw) for to in (ME, CLUB)]
    assert [bool(each.answered_before) for each in again] == [True, False]


def test_a_request_to_another_person_with_an_account_here_is_not_taken_for_their_own():
    with Assistant(me=[ME], account="sam") as sam, Assistant(me=[ME], account="ivo") as ivo:
        sam.add(Mail("Hello.", sender=ME, to=DANA).raw, sent=True)
        ivo.add(Mail("Hello.", sender=IVO, to=DANA).raw, sent=True)
        ivo.add(Mail(sender=ME, to=IVO, hours=1).raw)
        assert [each.sender for each in ivo.inbox(only_needed=True)] == ["sam@example.com"]


def test_logins_that_are_no_addresses_get_accounts_of_their_own(assistant):
    with (home := assistant._home).reading():
        names = [home.name_for_source(f"imaps://{user}@mail.example", "") for user in ("ana", "ben")]
    assert names == ["ana@mail.example", "ben@mail.example"]
