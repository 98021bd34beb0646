import pytest
from invented import DANA, IVO, Mail, write_mailbox

from awkwardly import Assistant
from awkwardly.mail.message import Address, Message
from awkwardly.replies.secrets import holds_secret, may_repeat


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What's the wifi password?", "sunflower"),
        ("Where can I see the site?", "It's at example.org, user demo, pw sunflower"),
        ("How do I get in?", "The door code is 4471."),
        ("How do I get in?", "Use Tr0ub4dor."),
        ("Where do I send the money?", "GB29 NWBK 6016 1331 9268 19"),
        ("Where can I see the site?", "https://staging.larkfield.example/"),
        ("Where are the photos?", "https://photos.example/a/x7Kq9ZpL2m"),
        ("How do I join?", "https://calls.example/j?k=apple"),
        ("Wie lautet das Passwort?", "Sonnenblume"),
        ("无线网络的密码是什么？", "向日葵"),
    ],
)
def test_secrets(question, answer):
    assert holds_secret(question, answer)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What's your address?", "12 Mill Lane, Leeds LS1 4AB"),
        ("What's your zip code?", "94110"),
        ("What's your phone number?", "020 7946 0018"),
        ("What do you charge?", "My day rate is £650, from 2025-01-01."),
        ("Can we talk?", "Pick a slot: https://cal.example/sam/30min"),
        ("Where is the code?", "In the main branch."),
    ],
)
def test_everyday_facts(question, answer):
    assert not holds_secret(question, answer)


@pytest.mark.parametrize(
    ("question", "answer", "offered"),
    [
        ("What is the wiki's password?", "sunflower", False),
        ("Which commit broke it?", "It was 3fa9c1d2.", True),
    ],
)
def test_a_list_gets_its_own_answers_again_unless_they_speak_of_a_secret(question, answer, offered):
    on_list = Message(question, question, sender=Address("ivo@example.org"), list_address="all@example.org")
    assert may_repeat(on_list, Message(answer, answer, to=(Address("all@example.org"),)), on_list) == offered


def test_a_secret_is_offered_only_to_the_person_who_got_it(tmp_path):
    asked = Mail("What is the login for the test site?", "Test site")
    with Assistant(tmp_path / "home") as assistant:
        assistant.learn(write_mailbox(tmp_path / "mail", [asked, asked.answer("demo / sunflower")]))

        def past(sender, **headers):
            again = Mail(asked.body, "Again", sender, hours=50, headers=headers)
            return assistant.suggest(again.raw).answered_before

        assert past(DANA).text == "demo / sunflower"
        assert past(IVO) is None
        assert past(DANA, **{"Reply-To": "someone@example.org"}) is None
        assert past(DANA, **{"List-Id": "<all.example.org>", "List-Post": "<mailto:all@example.org>"}) is None
        assert assistant.suggest(asked.body).answered_before is None
