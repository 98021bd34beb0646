"""In the browser, the owner's language model writes beside the owner, and never over them."""

import pytest
from model_server import PAUSE, ModelServer
from pages import button, chips, draft_box, expect, keeping, open_row, press, write


@pytest.fixture(autouse=True)
def model(home):
    with ModelServer(f"Yes, <b>gladly</b>, Zoë. Come {PAUSE}at 4 pm.") as server:
        server.set_up(home)
        yield server


def ask(page, instruction):
    button(page, "Write with your model").click()
    page.keyboard.type(f"{instruction}\n")
    expect(page.locator("#written")).to_have_text("Yes, <b>gladly</b>, Zoë.")


def test_it_streams_while_the_owner_types_and_lands_below_their_words(page, model):
    open_row(page, "Lunch")
    ask(page, "yes")
    write(page, "My own words")
    for _ in "words":
        press(page, "ArrowLeft")
    model.go_on.set()
    letter = "Yes, <b>gladly</b>, Zoë. Come at [number?]."
    expect(draft_box(page)).to_have_value(f"My own words\n\n{letter}")
    page.keyboard.type("few ")
    button(page, "1 gap to fill").click()
    with keeping(page, "at noon"):
        page.keyboard.type("noon")
    page.reload()
    expect(draft_box(page)).to_have_value("My own few words\n\nYes, <b>gladly</b>, Zoë. Come at noon.")


def test_it_can_be_stopped_or_left_and_a_failure_keeps_the_instruction(page, model, home):
    open_row(page, "Lunch")
    ask(page, "yes")
    button(page, "Stop").click()
    expect(draft_box(page)).to_have_value("Yes, <b>gladly</b>, Zoë.")
    assert model.hung_up.wait(10)

    button(page, "Write").click()
    expect(button(page, "Stop")).to_be_visible()
    open_row(page, "Contract")
    model.go_on.set()
    expect(page.locator("#toast")).to_contain_text("in your draft for “Lunch”")
    expect(draft_box(page)).to_be_hidden()
    open_row(page, "Lunch")
    expect(draft_box(page)).to_have_value("Yes, <b>gladly</b>, Zoë. Come at [number?].")

    model.set_up(home, model="large")
    button(page, "Write").click()
    expect(page.locator("#writer-trouble")).to_contain_text("has no model 'large'")
    expect(page.get_by_label("What the reply should say")).to_have_value("yes")
    expect(draft_box(page)).to_have_value("Yes, <b>gladly</b>, Zoë. Come at [number?].")
    expect(chips(page).first).to_be_visible()
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")
