import re
from dataclasses import replace

import pytest

from awkwardly.encoder.reading import read
from awkwardly.mail.parse import to_message
from awkwardly.replies.english.options import alternative_times, offered, proposed_time
from awkwardly.replies.english.slots import Details, register_of
from awkwardly.replies.english.yes_no import echo


def details(text):
    return Details(read(to_message(text)), formal=False)


def options(marked, chance=0.9):
    """The options of a text in which brackets stand for the encoder's marks."""
    text = marked.replace("[", "").replace("]", "")
    marks = enumerate(re.finditer(r"\[.*?\]", marked))
    spans = tuple((mark.start() - 2 * n, mark.end() - 2 * n - 2) for n, mark in marks)
    return offered(replace(read(to_message(text)), options=spans), chance)


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("Did you lock the door?", ("I did", "I didn't")),
        ("Are you at home?", ("I am", "I'm not")),
        ("Were you there?", ("I was", "I wasn't")),
        ("Am I on the list?", ("you are", "you aren't")),
        ("Sam, is it raining?", ("it is", "it isn't")),
        ("btw have we paid them?", ("we have", "we haven't")),
        ("Are you two still coming?", ("we are", "we aren't")),
        ("Are the figures final?", ("they are", "they aren't")),
        ("Has the order shipped?", ("it has", "it hasn't")),
        ("Is there parking?", ("there is", "there isn't")),
        ("You signed it, didn't you?", ("I did", "I didn't")),
        ("Could you hear me?", ("I can", "I can't")),
        ("Did the client call?", None),
        ("Is your manager in?", None),
        ("Did Priya call?", None),
        ("Did the tests pass?", None),
        ("Has anyone seen it?", None),
        ("Do you mind if I sit in?", None),
        ("Do you know where it is?", None),
        ("Can I ask why?", None),
        ("Is it red or blue?", None),
        ("Where did you park?", None),
    ],
)
def test_echo(question, answers):
    assert echo(question) == answers


def test_a_formal_echo_has_no_contraction():
    assert echo("Can you attend?", formal=True) == ("I can", "I cannot")
    assert echo("Did you agree?", formal=True) == ("I did", "I did not")


@pytest.mark.parametrize(
    ("sentence", "time"),
    [
        ("Does Tuesday at 3pm work?", "Tuesday at 3pm"),
        ("How about 10:30 tomorrow?", "10:30 tomorrow"),
        ("Are you free on Friday 12 March?", "Friday 12 March"),
        ("Can we move Tuesday's call to Thursday morning?", "Thursday morning"),
        ("Can we push it from 2pm to 4pm?", "4pm"),
        ("Can we reschedule Monday?", None),
        ("I can't do Monday, any other day?", None),
        ("Could we meet before Friday?", None),
        ("Are you coming to the Friday meeting?", None),
        ("Are you free 2-4pm?", None),
        ("Are you free between 2 and 3:30?", None),
        ("May I come too?", None),
    ],
)
def test_proposed_time(sentence, time):
    assert proposed_time(sentence) == time


def test_alternative_times():
    assert alternative_times("Monday, Tuesday or on Friday?") == ("Monday", "Tuesday", "Friday")
    assert alternative_times("Monday and Tuesday?") == ()


@pytest.mark.parametrize(
    ("request_", "reply"),
    [
        ("Could you send me the Q3 report by Friday?", "I'll send the Q3 report."),
        ("Please share your slides when you can.", "I'll send my slides."),
        ("Can you forward the file you mentioned?", "I'll send the file."),
        ("Could you send a list of everyone who came?", "I'll send it."),
        ("Have you got the receipts?", "I'll send them."),
        ("Can you send it?", "I'll send it."),
        ("Could you send the current one?", "I'll send it."),
    ],
)
def test_the_thing_asked_for(request_, reply):
    assert details(request_).fill(["I'll send {thing}.", "I'll send {it}."]) == reply


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("Meet [at your office] or [my place]?", ("my office", "your place")),
        ("Is [10]:[00] or [11:00] better?", ("10:00", "11:00")),
        ("The [week of] [the 8th] or [the week] after?", ("week of the 8th", "the week after")),
        ("[The lamb] or [the mushroom] pie?", ("the lamb", "the mushroom pie")),
        ("[Pizza] or [curry] tonight?", ("pizza", "curry")),
        ("Print on recycled [paper] or [glossy stock]?", ("recycled paper", "glossy stock")),
        ("Do you want tea or coffee with that?", ("tea", "coffee")),
        ('The titles are "Low Tide" and "Salt". Which?', ("Low Tide", "Salt")),
        ("Can you do Tuesday? If not, I have Friday.", ("Tuesday", "Friday")),
        ("Was it [Monday] or [Tuesday] that you wrote?", ()),
        ("Is her flight on [Saturday] or [Sunday]?", ()),
        ("Are we doing [pizza] or [sushi]?", ("pizza", "sushi")),
        ("Jo is away on [Friday] so it must be [Monday] or [Tuesday]. Which?", ("Monday", "Tuesday")),
        ("Do you prefer [phone] or [post] for news of the [repair]?", ("phone", "post")),
        ("Your [garden] or [mine]?", ("my garden", "yours")),
        ("Is the hob [gas] or [induction]?", ()),
        ("Is the [early train] or [the late one] better?", ("early train", "the late one")),
        ("I can't do [Monday] or [Tuesday] now. Would Friday do?", ()),
        ("I'm away on [the 4th]. Shall we say [the 5th] or [the 9th]?", ("the 5th", "the 9th")),
        ("I can't decide between [oak] and [ash]. Which?", ("oak", "ash")),
        ("I can't remember if you like [red] or [white]. Which?", ("red", "white")),
        ("Is [Monday] or [Friday] better? I could come at [10] or [2].", ("Monday", "Friday")),
        ("Are you coming or not?", ()),
        ("Shall I go over the expenses or would you rather wait?", ()),
    ],
)
def test_options(marked, expected):
    assert options(marked) == expected


def test_no_option_is_cut_at_a_comma():
    assert options("Do you want 1,000 or 2,500?") == ("1,000", "2,500")
    assert options("Can you do Jan [5], 2pm or [Jan 6], 3pm?") == ("Jan 5, 2pm", "Jan 6, 3pm")


def test_rules_look_for_options_only_in_a_sure_choice():
    assert options("Any questions or comments?", chance=0.2) == ()


def test_an_option_is_capitalised_unless_it_has_a_spelling_of_its_own():
    assert details("?").fill(["{option} is fine."], "the blue one") == "The blue one is fine."
    assert details("?").fill(["{option} is fine."], "iOS") == "iOS is fine."


def test_something_to_do_is_not_gone_with():
    wordings = ["Let's {action}.", "Let's go with {option}."]
    assert details("?").fill(wordings, "take the train") == "Let's take the train."
    assert details("?").fill(wordings, "the train") == "Let's go with the train."


def test_two_questions_get_no_echo():
    assert details("Did you go? Was it good?").fill(["Yes, {echo}.", "Yes."]) == "Yes."


@pytest.mark.parametrize(
    ("text", "register"),
    [
        ("hey u around later", "casual"),
        ("Hi Sam,\n\nCould you look at this?\n\nThanks,\nAda", "neutral"),
        ("Dear Dr Rivera,\n\nI would be grateful for your answer.\n\nYours sincerely,\nA. Okafor", "formal"),
        ("Dear Sam, lovely to see you!", "neutral"),
    ],
)
def test_register(text, register):
    assert register_of(to_message(text)) == register
