import pytest
from invented import Mail, write_mailbox

from awkwardly import Assistant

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
    ],
)
def test_another_request_does_not(assistant, text):
    assert "snippet" not in [each.intent for each in offered(assistant, text)]


def test_an_old_rate_is_dropped(tmp_path):
    with learned(
        tmp_path, [*[("What's your day rate?", RATE)] * 3, ("Your rate?", "My day rate is £700.")]
    ) as each:
        assert snippets(each) == set()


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
