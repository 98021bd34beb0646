import pytest
from invented import Mail, write_mailbox

from awkwardly import Assistant
from awkwardly.encoder.reading import read
from awkwardly.mail.exchange import Exchange
from awkwardly.mail.message import Address, Message
from awkwardly.replies.snippets import Snippet, learn_snippets, snippet_for
from awkwardly.replies.voice import Voice

RATE, LINK = "My day rate is £650.", "Pick any slot here: https://cal.example/sam"
ADDRESS = "It's 12 Mill Lane, Leeds LS1 4AB."
HISTORY = [
    ("What's your day rate?", RATE),
    ("How much do you charge per day?", f"Thanks for asking. {RATE}"),
    ("Could you tell me your rates?", "I charge £650 a day."),
    ("Can we set up a call next week?", LINK),
    ("When are you free for a chat?", f"Happy to. {LINK}"),
    ("Could we book a call to go through it?", LINK),
    ("What's your mailing address?", ADDRESS),
    ("Where should I post the samples?", ADDRESS),
    ("Could you send me your postal address?", ADDRESS),
    *[("What's the door code?", "It is 4471 Sunny Side.")] * 3,
    *[("What's your fax number?", "It is 020 7946 0018.")] * 2,
]


def learned(folder, history):
    mails = []
    for number, (question, answer) in enumerate(history):
        asked = Mail(question, f"Matter {number}", f"client{number}@example.org", hours=5 * number)
        mails += [asked, asked.answer(answer)]
    assistant = Assistant(folder / "home")
    assistant.learn(write_mailbox(folder / "mail", mails))
    return assistant


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    with learned(tmp_path_factory.mktemp("snippets"), HISTORY) as assistant:
        yield assistant


def snippets(assistant):
    (clusters,) = assistant.intents().values()
    return {each.wordings[0].text for each in clusters if each.intent == "snippet"}


def offered(assistant, text):
    return assistant.suggest(Mail(text, "Hello", "new@example.net", hours=900).raw)


def test_intents_lists_what_was_said_three_times_and_is_no_secret(assistant):
    assert snippets(assistant) == {RATE, LINK, ADDRESS}


@pytest.mark.parametrize(
    ("text", "snippet"),
    [
        ("Hi Sam,\n\nWe need a designer in May. What is your daily rate?", RATE),
        ("What do you charge?", RATE),
        ("Do you have time for a call this week?", LINK),
        ("What address should I send the contract to?", ADDRESS),
    ],
)
def test_a_like_request_gets_the_snippet(assistant, text, snippet):
    shown = offered(assistant, text)
    assert snippet in [each.text for each in shown[:2]]
    assert "dont_know" not in [each.act for each in shown]


@pytest.mark.parametrize(
    "text",
    [
        "What's your email address?",
        "Could you update my postal address?",
        "What's the exchange rate today?",
        "Could you send me the slides?",
        "Did the client call?",
        "How was your day?",
        "Could we cancel the call?",
        "Could we record the call?",
        "Could you lower your day rate?",
    ],
)
def test_another_request_does_not(assistant, text):
    assert "snippet" not in [each.intent for each in offered(assistant, text)]


def test_an_old_rate_is_dropped(tmp_path):
    with learned(
        tmp_path, [*[("What's your day rate?", RATE)] * 3, ("Your rate?", "My day rate is £700.")]
    ) as each:
        assert snippets(each) == set()


def snippets_of(history, on_list=""):
    exchanges = []
    for number, (question, answer) in enumerate(history):
        who = Address(f"client{number}@example.org")
        reply = Message(text=answer, to=(Address(on_list) if on_list else who,))
        exchanges.append(Exchange(Message(text=question, sender=who, list_address=on_list), reply))
    return learn_snippets(reversed(exchanges))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What do you charge for a logo?", "Logos start at £900."),
        ("What is the price of a lesson?", "It's £40."),
        ("Where is your studio?", "I'm based at 22 Mill Lane, Leeds."),
        ("What's your phone number?", "You can reach me on 020 7946 0018."),
        ("Can we meet?", "Grab whichever slot suits you: https://calendly.com/sam/30min"),
        ("Wie hoch ist dein Tagessatz?", "Mein Tagessatz beträgt 600 €."),
    ],
)
def test_a_standing_fact_becomes_a_snippet(question, answer):
    assert [each.text for each in snippets_of([(question, answer)] * 3)] == [answer]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Have you paid the membership fee?", "I've just paid the £120 membership fee."),
        ("The fee is due. Could you see to it?", "Transferred the £120."),
        ("Would you sponsor my run?", "Put me down for £50."),
        ("How much would you like to give?", "£50."),
        ("Would you sponsor my run?", "Happy to chip in £2 per mile."),
        ("Could you send your price list?", "I've attached the price list, and logos start at £900."),
        ("Could you come down on your rate?", "I can do £400 a day."),
        ("Where is my parcel?", "It went to 22 Mill Lane."),
        ("Can we talk?", "I'll ring you from 020 7946 0018."),
        ("Zahlst du den Beitrag?", "Ich überweise 120 € pro Jahr."),
        (
            "Where should I send the deposit?",
            "Send it to Barclays 20-41-57 44719083 and call me if it bounces.",
        ),
        ("Where are you?", "Come to 22 Mill Lane and press 4821."),
        ("Where are the files?", "They are at https://we.tl/t-qzkpmwrxab"),
        ("Where is the site?", "It's at https://leestudio.example/work. The password is tulips."),
    ],
)
def test_a_deed_a_pledge_or_a_secret_does_not(question, answer):
    assert snippets_of([(question, answer)] * 3) == ()


@pytest.mark.parametrize(
    ("question", "answer", "retired"),
    [
        ("What's your day rate these days?", "It has gone up: I now charge £550 a day.", {RATE}),
        ("What would a week cost?", "From March my day rate is £700.", {RATE}),
        ("What's your postal address?", "3 Oak Street, Bath.", {ADDRESS}),
        ("See you at the studio?", "Yes, but I have moved to 3 Oak Street.", {ADDRESS}),
        ("Could we book a call?", "Use https://calendly.com/sam from here on.", {LINK}),
        ("What do you charge for a logo?", "Logos start at £900.", set()),
        ("Where is the party?", "At 3 Oak Street.", set()),
    ],
)
def test_a_later_fact_of_the_same_sort_retires_a_snippet(question, answer, retired):
    assert {each.text for each in snippets_of([*HISTORY, (question, answer)])} == {
        RATE,
        LINK,
        ADDRESS,
    } - retired


def test_a_list_gets_only_the_snippets_that_it_has_had():
    history = [("What's your postal address?", ADDRESS)] * 3
    private, public = (Voice(snippets=snippets_of(history, each)) for each in ("", "all@example.org"))
    post = Message(list_address="all@example.org")
    assert private.heard_by(Message()).snippets
    assert not private.heard_by(post).snippets
    assert Voice.from_json(public.to_json()).heard_by(post).snippets
    assert not public.heard_by(Message(list_address="other@example.org")).snippets


def test_a_list_gets_earlier_answers_to_the_same_problem(tmp_path):
    on_list = {"List-Id": "<help.example.org>", "List-Post": "<mailto:help@example.org>"}
    problems = {
        "Driver fails to load firmware": "After the upgrade the driver cannot load the firmware image. Any ideas?",
        "Driver firmware not found": "The driver says that the firmware image is missing since I upgraded. Why?",
        "Plotting two axes": "How can I draw a second axis on the right of my plot?",
    }
    mails = []
    for number, (subject, text) in enumerate(problems.items()):
        asked = Mail(text, subject, f"user{number}@example.net", "help@example.org", 9 * number, on_list)
        answer = f"See part {number} of the manual."
        mails += [asked, asked.answer(answer, sender=Mail.to, to="help@example.org", headers=on_list)]
    text = "Since the upgrade my driver fails, because it cannot find its firmware image. What can I do?"
    with Assistant(tmp_path / "home") as assistant:
        assistant.learn(write_mailbox(tmp_path / "mail", mails))
        new = Mail(text, "No firmware for the driver", "new@example.net", "help@example.org", 90, on_list)
        found = assistant.suggest(new.raw).past_answers
    assert {each.subject for each in found} == set(list(problems)[:2])


@pytest.mark.parametrize(
    ("ask", "expected"),
    [
        ("What do you charge?", RATE),
        ("Could you let me know your daily fee?", RATE),
        ("Do you have time for a quick chat?", LINK),
        ("What is your price for a logo?", None),
        ("What time is the call?", None),
        ("Did you set up a call?", None),
        ("Can you call me now?", None),
    ],
)
def test_a_request_in_other_words_matches_if_it_adds_no_matter_of_its_own(ask, expected):
    known = [
        Snippet(RATE, 3, ("What's your day rate?", "Could you tell me your day rate?")),
        Snippet(LINK, 3, ("Can we set up a call?", "When are you free for a call?")),
    ]
    found = snippet_for(read(Message(ask, ask)), known)
    assert (found and found.text) == expected
