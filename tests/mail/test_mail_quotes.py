import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from awkwardly.mail.message import NOBODY, Address, Quote
from awkwardly.mail.quotes import Label, label_lines, quote_offset, separate

DANA = Address("dana@example.com", "Dana Reyes")
NAMED = Address("", "Dana Reyes")
WHO = "Dana Reyes <dana@example.com>"
NOTES = "To: Sam Okafor/HOU/Example@Example\ncc:  \nSubject: Plans\n"
FORWARDED_BY = (
    "---------------------- Forwarded by Sam Okafor/HOU/Example on 03/01/2024 08:28 \nAM ------------\n"
)
OUTLOOK = f"From: {WHO}\nSent: Friday, March 1, 2024 9:00 AM\nTo: Sam Okafor\nSubject: Plans\n"

ATTRIBUTIONS = [
    f"On Fri, Mar 1, 2024 at 9:00 AM {WHO} wrote:",
    "On Fri, Mar 1, 2024 at 9:00 AM Dana Reyes <\ndana@example.com> wrote:",
    "On Fri, Mar 1, 2024 at 9:00 AM Dana Reyes <dana@example.com\n> wrote:",
    f"On Fri, 1 Mar 2024 09:00:00 +0100\n{WHO} wrote:",
    f"Le 1 mars 2024 à 09:00, {WHO}\na écrit :",
    f"Am 01.03.2024 um 09:00 schrieb {WHO}:",
    f"{WHO} schrieb am Fr., 1. März\n2024 um 09:00 Uhr:",
    f"пт, 1 мар. 2024 г. в 09:00, {WHO}:",
    f"{WHO} 于2024年3月1日周五 09:00写道：",
    f"{WHO} writes:",
]
# The marker, its sender, its subject, and whether it says that it is a forward
BLOCKS = [
    (f"________________________________\n{OUTLOOK}", DANA, "Plans", False),
    (
        " -----Original Message-----\nFrom: \tDana Reyes  \nSent:\t1 March\nSubject:\tPlans\n",
        NAMED,
        "Plans",
        False,
    ),
    (
        "*Von:* Dana Reyes [mailto:dana@example.com]\n*Gesendet:* 1. März\n*Betreff:* Plans\n",
        DANA,
        "Plans",
        False,
    ),
    (
        f"________________________________\nAnfonwr: {WHO}\nDyddiad: 1\nAt: Sam\nPwnc: Plans\n",
        DANA,
        "Plans",
        False,
    ),
    (f"Dana Reyes@Example\n03/01/2024 09:00 AM\n{NOTES}", NAMED, "Plans", False),
    (f"{WHO} on 03/01/2024 09:00:00 \nAM\nPlease respond to dana@example.com\n{NOTES}", DANA, "Plans", False),
    (f"\tDana Reyes\n\tSent by: Kim Lee\n\t03/01/2024 09:00 AM\n\t\t\n\t\t {NOTES}", NAMED, "Plans", False),
    (
        f"\tExample Corp.\n\t\n\tFrom:  Dana Reyes      03/01/2024 09:00 AM\n\t\n\n{NOTES}",
        NAMED,
        "Plans",
        False,
    ),
    (
        "\tDana Reyes/Example@Example 03/01/2024 09:00 AM \t To: Sam  cc:  Subject: Plans\n",
        NAMED,
        "Plans",
        False,
    ),
    (
        "".join(
            f"{'':20}{left:21}{right}\n"
            for left, right in [("Dana Reyes", ""), ("", "To:     Sam"), ("03/01/2024", "Subject:     Plans")]
        ),
        NAMED,
        "Plans",
        False,
    ),
    (NOTES, NOBODY, "Plans", False),
    (f">>> {WHO} 03/01/24 09:00AM >>>", DANA, "", False),
    (f"{FORWARDED_BY}\n\nDana Reyes\n03/01/2024 09:00 AM\n{NOTES}", NAMED, "Plans", True),
    (f"---------- Forwarded message ---------\n{OUTLOOK}", DANA, "Plans", True),
    (f"Begin forwarded message:\n\n{OUTLOOK}", DANA, "Plans", True),
    (f"----- Forwarded message from {WHO} -----\n", DANA, "", True),
    (f"----- Forwarded Message ----- From: {WHO}To: SamSent: 9:00 CETSubject: Plans", DANA, "Plans", True),
]


def marked(text):
    return "\n".join(f"> {line}" for line in text.split("\n"))


@pytest.mark.parametrize("attribution", ATTRIBUTIONS)
@pytest.mark.parametrize("quoted", ["> Noon?", "\nNoon?"])
def test_attributions(attribution, quoted):
    assert separate(f"See you at 10:30\n{attribution}\n{quoted}") == (
        "See you at 10:30",
        Quote("Noon?", False, DANA),
    )


@pytest.mark.parametrize(("marker", "sender", "subject", "forwarded"), BLOCKS)
def test_header_blocks(marker, sender, subject, forwarded):
    body = f"Fine by me.\n\n{marker}\nNoon?\n\n{OUTLOOK}\nOlder words."
    assert separate(body) == ("Fine by me.", Quote("Noon?", forwarded, sender, subject))
    assert body[quote_offset(body) :].startswith("Noon?")


def test_wrapped_recipients_and_subject():
    block = (
        "Dana Reyes\n03/01/2024 09:00 AM\nTo: Sam Okafor/HOU/Example@Example, Kim \n"
        "Lee/HOU/Example@Example\ncc:\n"
        "Subject: Plans for the second quarter, and for the new office that opens in \nMay\n\nNoon?"
    )
    quote = separate(f"Yes.\n\n{block}")[1]
    assert (quote.text, quote.subject[-12:]) == ("Noon?", "opens in May")


def test_attribution_below_a_banner():
    body = f"Yes.\n\n------- Original Message -------\n{ATTRIBUTIONS[0]}\n\n> Noon?"
    assert separate(body) == ("Yes.", Quote("Noon?", False, DANA))


def test_attribution_run_into_the_quoted_text():
    assert separate(f"Yes.\n   {ATTRIBUTIONS[0]} Hi Sam, can you come?")[0] == "Yes."


def test_a_question_above_a_quote_is_no_attribution():
    assert separate(f"Do you agree with what {WHO} wrote:\n> Noon?")[0].startswith("Do you agree")


def test_inline_answers():
    body = f"Hi,\n\n{WHO} wrote:\n>> Older\n> Noon?\nYes.\n\n> Where?\n\nHere.\n\n-- \nSam"
    assert separate(body) == ("Hi,\n\nYes.\n\nHere.", Quote("Noon?\nWhere?", False, DANA))


def test_inline_answers_below_a_signature():
    assert separate(f"See below.\n\n-- \nSam\n\n{WHO} wrote:\n> Noon?\n\nYes.")[0] == "See below.\n\nYes."


def test_answer_below_a_brief_header_block():
    assert separate(f"From: {WHO}\nDate: 1 Mar\n\n> Noon?\n\nYes.") == ("Yes.", Quote("Noon?", False, DANA))


def test_marker_that_was_quoted_with_the_text():
    assert separate("Yes.\n\n" + marked(f"{ATTRIBUTIONS[0]}\n\nNoon?")) == (
        "Yes.",
        Quote("Noon?", False, DANA),
    )


def test_quoted_line_that_was_wrapped_again():
    line = "> We could meet on the second floor, or else in the room that is next to"
    assert separate(f"Yes.\n\n{line}\nthe\n> lifts.")[0] == "Yes."


def test_bare_forward():
    assert separate(f"{OUTLOOK}\nNoon?") == ("", Quote("Noon?", True, DANA, "Plans"))


def test_subject_says_what_outlook_does_not():
    assert separate(f"FYI\n{OUTLOOK}\nNoon?", kind="forward")[1].forwarded
    assert not separate(f"{OUTLOOK}\nNoon?", kind="reply")[1].forwarded


def test_outlooks_attachment_placeholder_is_not_quoted():
    assert separate(f"Thanks\n{OUTLOOK}\n << File: plan.xls >> \nNoon?")[1].text == "Noon?"


def test_a_body_that_quotes_nothing_has_no_offset():
    assert quote_offset("Yes.") is None


def test_a_patch_is_not_own_text():
    assert separate("Fix it.\n\ndiff --git a/x b/x\n+a ? b : c") == ("Fix it.", None)


@pytest.mark.parametrize(
    "text",
    [
        "On Monday I wrote:\nthe first draft.\nCan you read it?",
        "On the other hand, here is what Kim wrote:\n\nIt is too long.\n\nDo you agree?",
        "Please book this.\n\nFrom: Lisbon\nTo: Oslo\nDate: 3 May, 10:30\n\nIs it too early?",
        "To: All staff\nFrom: Kim Lee\nDate: 3 May\nSubject: Parking\n\nPlease move your cars.",
        "Write to kim@example.com with these:\n- name\n- date",
        "The times on 3 May 2024 at 10:30 are:\n\nnone",
        "--- Forward prices ---\nUp again.",
        "Please see what Kim wrote on 3 May 2024 at 10:30:\n\nNo.\n\nCan you answer her?",
        "2024-05-03 10:00 GMT+1 works for me",
        "Missed it\n>_<",
        "> 5 people",
        "Book this:\nFrom: Lisbon 05/03/2024 10:30\nTo: Oslo\n\nIs it too early?",
        "To do:\n-- read the forwarded message from Kim\n-- call Lee",
        "We need\n>5 chairs.",
        "Hi\n>From my side, yes.",
        "Try:\n```\n>>> 1 + 1\n```\nDoes it work?",
    ],
)
def test_own_text_that_looks_quoted(text):
    assert separate(text) == (text, None)


WORDS = st.sampled_from(
    [
        "On",
        "we",
        "From",
        "plan",
        "wrote",
        "noon",
        "the",
        "To",
        "3",
        "meet",
        "Dana",
        "budget",
        "Sent",
        "-",
        "café",
        "10:30",
        "Subject",
    ]
)
SENTENCES = st.builds(
    lambda words, end: " ".join(words) + end, st.lists(WORDS, min_size=2), st.sampled_from(".?!")
)
TEXTS = st.lists(SENTENCES, min_size=1, max_size=4).map("\n".join)
MARKERS = [*ATTRIBUTIONS, *(block[0] for block in BLOCKS)]
seeded = settings(derandomize=True, deadline=None, max_examples=150)


@seeded
@given(st.lists(TEXTS, min_size=2, max_size=4), st.data())
def test_any_thread_gives_its_last_two_messages(texts, data):
    body = texts[0]
    for text in texts[1:]:
        marker = data.draw(st.sampled_from(MARKERS))
        quoted = marked(body) if marker in ATTRIBUTIONS and data.draw(st.booleans()) else body
        body = f"{text}\n\n{marker}\n{quoted}"
    own, quote = separate(body)
    assert (own, quote.text) == (texts[-1], texts[-2])


@seeded
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4), st.sampled_from(ATTRIBUTIONS))
def test_any_inline_reply_keeps_every_answer(pairs, attribution):
    own, quote = separate(attribution + "".join(f"\n{marked(asked)}\n\n{said}\n" for asked, said in pairs))
    assert own == "\n\n".join(said for _, said in pairs)
    assert quote.text == "\n".join(asked for asked, _ in pairs)


@seeded
@given(st.lists(st.sampled_from("\n".join([*MARKERS, ">", "> a", "-- ", "```"]).split("\n")) | st.text()))
def test_any_lines_are_labelled_and_none_is_invented(lines):
    body = "\n".join(lines)
    lines = body.split("\n")
    labels = label_lines(lines).labels
    assert len(labels) <= len(lines)
    own = {line.strip() for line, label in zip(lines, labels, strict=False) if label is Label.OWN}
    assert {line.strip() for line in separate(body)[0].split("\n")} <= own | {""}
    assert 0 <= (quote_offset(body) or 0) <= len(body)


@pytest.mark.parametrize("sign", ["|", ":", "}", "»", "#", "  |", "    DR>", "Dana>"])
def test_a_quotation_may_be_marked_with_another_sign(sign):
    body = f"{ATTRIBUTIONS[0]}\n{sign} Can you come?\n{sign}\n\nYes.\n\n{sign} And Kim?\n\nShe too.\n"
    assert separate(body, kind="reply") == (
        "Yes.\n\nShe too.",
        Quote("Can you come?\n\nAnd Kim?", False, DANA),
    )


def test_bars_need_no_attribution():
    assert separate("| Can you come?\n\nYes.", kind="reply") == ("Yes.", Quote("Can you come?"))


@pytest.mark.parametrize(
    "body",
    ["Dana wrote:\n\n| item | price |\n| tea | 3 |\n\nRight?", "I ran this:\nR> sum(x)\n# fails\n\nWhy?"],
)
def test_tables_and_prompts_are_no_quotations(body):
    assert separate(body) == (body, None)
