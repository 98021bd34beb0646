import pytest

from awkwardly.mail.message import Address
from awkwardly.mail.quotes import separate
from awkwardly.mail.signoff import split_courtesies

DANA = Address("dana@example.com", "Dana Reyes")
CARD = "Head of Planning | Example Ltd\n+1 555 010 0199\nwww.example.com"
NOTICE = (
    "This email is confidential and may be privileged. If you are not the intended\n"
    "recipient, please notify the sender and delete it."
)


@pytest.mark.parametrize(
    "tail",
    [
        "-- \nDana\nWhy not visit us?",
        "--\nDana Reyes",
        "Sent from my iPhone",
        "Sent from my phone, please excuse typos.",
        "Get Outlook for iOS<https://example.com/o>",
        "Von meinem iPad gesendet",
        f"Dana Reyes\n{CARD}",
        f"__________\nKim Lee\n{CARD}",
        NOTICE,
        f"Dana Reyes\n{CARD}\n\n*****\nCONFIDENTIALITY NOTICE\n{NOTICE}\n*****",
        "_______________\nPlans mailing list\nplans@example.org",
        "--\nTo unsubscribe from this list: send a line to\nplans@example.org",
        "You received this message because you are subscribed to Plans.",
    ],
)
def test_what_is_cut(tail):
    assert separate(f"Can you come?\n\n{tail}\n", DANA)[0] == "Can you come?"


def test_the_sign_off_stays():
    assert separate(f"Noon?\n\nBest,\nDana\n{CARD}")[0] == "Noon?\n\nBest,\nDana"
    assert separate(f"Noon?\n\nDana\n\nDana Reyes\n{CARD}", DANA)[0] == "Noon?\n\nDana"


@pytest.mark.parametrize("between", ["-- \nDana", "Sent from my iPhone", f"Dana Reyes\n{CARD}", NOTICE])
def test_a_postscript_stays(between):
    text = separate(f"Noon.\n\n{between}\n\nP.S. Bring the keys.", DANA)[0]
    assert text == "Noon.\n\nP.S. Bring the keys."


def test_a_gateways_warning_is_cut():
    warning = "CAUTION: This email originated from outside the firm.\nDo not click on links."
    assert separate(f"{warning}\n\nNoon?")[0] == "Noon?"


@pytest.mark.parametrize(
    "text",
    [
        "Done.\n\nThanks,\nDana\n\nOh, and can you call Kim?",
        "Done.\n\nThanks,\nDana\n\nAlso call Kim tomorrow",
        "Done.\n\nThanks,\nDana\n\nPlease sign by Friday.",
        "First part.\n--\nCould you check the second?",
        "Two things:\n-- the room\n-- the date",
        f"Here is my address.\n\nDana Reyes\n{CARD}",
        f"Try her.\n\nKim Lee\n{CARD}",
        "The box is on its way.\n\nSent from my office, as you asked.",
        "The box is on its way.\n\nSent via FedEx on Monday",
        "This email is confidential, so please don't pass it on. Can you sign?",
        "Hi Sam,\n\nYou are receiving this because you lead a team.\n\nPlease send me your budget.",
        "This email is confidential and privileged, and disclosure is prohibited. Please sign it.",
        "Done.\n--\nDana\n\nPlease sign by Friday.",
        "-_-",
    ],
)
def test_what_is_kept(text):
    assert separate(text, DANA)[0] == text


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Hi Sam,\n\nNoon?\n\nBest regards,\nDana", ("Hi Sam,", "Noon?", "Best regards,\nDana")),
        ("Hi Sam, can you come?\nThanks, Dana", ("Hi Sam,", "can you come?", "Thanks, Dana")),
        ("Dear Dr. Okafor:\nIt is ready.\n\n-Dana", ("Dear Dr. Okafor:", "It is ready.", "-Dana")),
        ("Sam and Kim -\nIt is ready.\ndr", ("Sam and Kim -", "It is ready.", "dr")),
        ("Hello all\nIt is ready.\nThanks!", ("Hello all", "It is ready.", "Thanks!")),
        ("Hey, are you free?", ("Hey,", "are you free?", "")),
        ("Thanks!\nDana", ("", "Thanks!", "Dana")),
        ("Sounds good. Dana", ("", "Sounds good.", "Dana")),
        ("Noon.\n\nCheers\nDana\n\nPS: keys?", ("", "Noon.\n\nPS: keys?", "Cheers\nDana")),
    ],
)
def test_courtesies(text, parts):
    assert split_courtesies(text, "Dana") == parts


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Hi Sam!",
        "Thanks!",
        "Yes,\nI can.",
        "Morning works for me.",
        "Morning is best, thanks.",
        "High time we met.",
        "Which day?\nTuesday",
        "Who is coming:\n\nKim",
        "Ask Dana",
    ],
)
def test_no_courtesies(text):
    assert split_courtesies(text, "Dana") == ("", text, "")
