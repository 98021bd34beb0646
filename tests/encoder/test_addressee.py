import pytest

from awkwardly.encoder.addressee import is_to_others
from awkwardly.encoder.passage import passage_of
from awkwardly.encoder.reading import read
from awkwardly.mail.message import Address, Message
from awkwardly.replies.reply_set import load_reply_set
from awkwardly.replies.suggest import suggest

SAM, INES = Address("sam@example.com", "Sam Lee"), Address("ines@example.org", "Ines Varga")
COPIED, BOTH, ALONE = {"to": (INES,), "cc": (SAM,)}, {"to": (INES, SAM)}, {"to": (SAM,)}


def message(text, readers):
    return Message(text, text, sender=Address("tom@example.net", "Tom Bell"), **readers)


@pytest.mark.parametrize(
    ("text", "readers"),
    [
        ("Hi Ines,\n\nMay I leave early on Monday? Sam will lock up.", COPIED),
        ("Dear Payroll,\n\nPlease add the new porter from March.", COPIED),
        ("Dear Ms Varga,\n\nKindly sign the form.", BOTH),
        ("Well done on the award, Ines!", BOTH),
        ("Thank you Ines for the lift home.", BOTH),
        ("Ines, what a lovely garden!", BOTH),
        ("Hallo Ines,\n\nvielen Dank für die Fotos!", COPIED),
    ],
)
def test_mail_that_speaks_only_to_another_reader_gets_no_reply(text, readers):
    mail = message(text, readers)
    assert is_to_others(passage_of(mail, [SAM]))
    assert not suggest(mail, read(mail, [SAM]), load_reply_set())


@pytest.mark.parametrize(
    ("text", "readers"),
    [
        ("Hi Ines,\n\nThe hall is booked. Sam, could you bring the urn?", COPIED),
        ("Hi Ines and Sam,\n\nCan you both come?", BOTH),
        ("Hi Ines and team,\n\nCan you come?", BOTH),
        ("Good morning,\n\nThe hall is booked.", COPIED),
        ("I spoke to Ines. Can you come?", BOTH),
        ("Hi Sammy,\n\nCan you come?", BOTH),
        ("Hi Ines,\n\nCan you come?", ALONE),
    ],
)
def test_mail_that_may_speak_to_the_owner_too_is_theirs_to_answer(text, readers):
    assert not is_to_others(passage_of(message(text, readers), [SAM]))


@pytest.mark.parametrize(
    "ask", ["Sam can you send the form?", "Could you and Sam confirm?", "Everyone please vote."]
)
def test_a_request_that_names_the_owner_outweighs_a_greeting_to_another(ask):
    passage = passage_of(message(f"Hi Ines,\n\n{ask}", BOTH), [SAM])
    assert is_to_others(passage) and not is_to_others(passage, [ask])
