from datetime import UTC, datetime

import pytest
from invented import DANA, ME, Mail, write_mailbox
from typer.testing import CliRunner

from awkwardly import Assistant
from awkwardly.cli.app import app
from awkwardly.encoder.language import LANGUAGES
from awkwardly.encoder.reading import UNREAD
from awkwardly.mail.message import Message
from awkwardly.replies.letters import FORMS, Manner, with_attachment_note
from awkwardly.replies.nudge import nudge
from awkwardly.replies.questions import answer_each
from awkwardly.replies.reply_set import load_reply_set
from awkwardly.replies.voice import Voice

ASK = "Could you send the {signed} contract?"
SEVERAL = (
    "Hi Sam,\n\nCould you send me the floor plan?\n\nHow many desks are on the second floor?\n\nThanks,\nDana"
)


def nudged(text, chasers=0, manner=Manner()):  # noqa: B008
    message = Message(text=text, date=int(datetime(2024, 3, 4, 9, tzinfo=UTC).timestamp()))
    return nudge(message, manner, ASK, chasers)[0].text


def test_a_nudge_names_the_ask_and_its_day_in_the_threads_tone():
    tones = (f"hey!! {ASK} cheers :)", ASK, f"Dear Ms Okafor,\n\n{ASK}\n\nYours sincerely,\nSam")
    texts = [nudged(text, chasers) for text in tones for chasers in (0, 1)]
    assert len(set(texts)) == 6
    assert all(ASK in text and "4 March" in text for text in texts)


@pytest.mark.parametrize("language", sorted(path.parent.name for path in LANGUAGES.glob("*/letters.toml")))
@pytest.mark.parametrize("form", FORMS)
def test_every_language_has_its_phrases(language, form):
    manner = Manner(language, form)
    assert all(map(manner.phrase, ("gap", "nothing_attached", "attaching", "call_now", "of_course")))
    assert ASK in nudged(ASK, 0, manner) != nudged(ASK, 1, manner)
    assert manner.phrase("any_news") and "{promise}" in manner.phrase("promised")
    delivery = load_reply_set().in_language(language)["here_it_is"].texts
    assert all(manner.phrase("nothing_attached") in with_attachment_note(each, manner) for each in delivery)


@pytest.mark.parametrize("promised", [False, True])
def test_the_nudge_that_follows_a_sent_nudge_is_firmer_and_names_the_same_thing(tmp_path, promised):
    promise = "I'll send you the quote for the roof tomorrow."
    first = Mail(promise, "Roof") if promised else Mail(ASK, "Roof", ME, DANA)
    mails = [Mail("Thanks!", "Hello", ME, DANA, hours=-900), first]
    with Assistant() as assistant:
        assistant.learn(write_mailbox(tmp_path / "one", [*mails, Mail("Noted.", "Other", hours=200)]))
        (row,) = assistant.waiting()
        sent = first.answer(row.nudge, after=201, sender=ME, to=DANA)
        assistant.learn(write_mailbox(tmp_path / "two", [sent, Mail("Fine.", "Later", hours=400)]))
        (again,) = assistant.waiting()
    assert again.nudge != row.nudge
    assert all((promise if promised else ASK) in each.nudge for each in (row, again))
    assert promised or [each.text for each in again.asks] == [ASK]
    assert again.times_asked == (1 if promised else 2)


@pytest.mark.parametrize(
    ("reply", "noted"),
    [
        ("See the attachment.", True),
        ("I attach the slides.", True),
        ("I don't see the attachment.", False),
        ("Here you go: https://example.org/slides", False),
        ("On 4 March I wrote: “Please pay the attached invoice.” Any news?", False),
    ],
)
def test_only_the_owners_own_claim_of_an_attachment_gets_the_note(reply, noted):
    assert (with_attachment_note(reply, Manner()) != reply) is noted


def test_a_long_list_of_questions_loses_none():
    things = (
        "send the plan",
        "order the signs",
        "book the van",
        "print the badges",
        "call the hall",
        "pay the band",
    )
    asks = [f"Could you {each}?" for each in things]
    with Assistant() as assistant:
        assert [each.text for each in assistant.questions(Mail("\n".join(asks)).raw).questions] == asks


def test_a_draft_that_says_attached_says_that_nothing_is():
    with Assistant() as assistant:
        letter = assistant.letter(Mail().raw, "Please find it attached.")
    assert letter == "Please find it attached.\n[Nothing is attached yet.]"
    assert with_attachment_note("> Is it attached?\n\nNo.", Manner()) == "> Is it attached?\n\nNo."


def test_each_question_gets_an_answer_or_a_gap():
    result = CliRunner().invoke(app, ["reply", "-", "q"], input=Mail(SEVERAL).raw)
    assert (
        "> Could you send me the floor plan?\n\nI'll send the floor plan over.\n\n"
        "> How many desks are on the second floor?\n\n[your answer]\n"
    ) in result.output


def test_one_question_needs_no_list():
    with Assistant() as assistant:
        assert assistant.questions(Mail().raw).text == ""


def test_a_gap_is_english_in_a_language_that_has_no_phrase_for_it():
    message = Message(text="كم السعر؟ متى الموعد؟")
    asking = [(message, UNREAD, ["كم السعر؟", "متى الموعد؟"])]
    asked = answer_each(asking, load_reply_set(), Voice(), Manner("ar"), sensitive=True)
    assert asked.text == "> كم السعر؟\n\n[your answer]\n\n> متى الموعد؟\n\n[your answer]"
