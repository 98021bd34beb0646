"""In the browser, a draft is never lost."""

import re

from invented import DANA, IVO, ME, Mail
from pages import button, chips, draft_box, expect, keeping, open_row, press, row, write
from serving import BUDGET, CONTRACT, TOKEN, deliver, drafts_in, on_both_mailboxes, serving

from awkwardly import Assistant


@on_both_mailboxes
def test_a_draft_stays_with_its_thread_through_new_mail_and_replaces_its_last_save(page, mailbox):
    open_row(page, "Contract")
    write(page, "My own words")
    open_row(page, "Lunch")
    expect(draft_box(page)).to_be_hidden()
    expect(row(page, "Contract").get_by_text("Draft")).to_be_visible()
    open_row(page, "Contract")
    button(page, "Save to Drafts").click()
    expect(page.locator("#draft-state")).to_have_text("Saved to Drafts")

    draft_box(page).focus()
    follow_up = CONTRACT.answer("Could you also date it?", sender=IVO, to=ME)
    mailbox.deliver(follow_up)
    expect(row(page, "Re: Contract")).to_have_attribute("aria-current", "true")
    expect(page.locator(".message").last).to_contain_text("Could you also date it?")
    expect(draft_box(page)).to_be_focused()
    expect(draft_box(page)).to_have_value("My own words")
    draft_box(page).fill("My own\nwords")
    expect(page.locator("#draft-state")).to_have_text("Kept as you type")
    press(page, "Control+Enter")
    expect(page.locator("#draft-state")).to_have_text("Saved to Drafts")
    [saved] = (each.replace(b"\r", b"") for each in mailbox.drafts())
    assert b"My own\nwords" in saved
    assert f"In-Reply-To: <{follow_up.id}>".encode() in saved

    mailbox.deliver(follow_up.answer("Signed."))
    expect(page.locator("#why")).to_contain_text("Answered")
    expect(page.locator("#subject")).to_have_text("Re: Contract")
    expect(draft_box(page)).to_be_hidden()


def test_a_draft_outlives_a_reload_a_restart_and_its_row(assistant, blank_page):
    page = blank_page
    with serving(assistant) as site:
        page.goto(f"{site.address}/#token={TOKEN}")
        open_row(page, "Budget")
        with keeping(page, '"reply_all":true'):
            write(page, "Half a sen")
            page.get_by_label("Reply to all").check()
        page.reload()
        expect(draft_box(page)).to_have_value("Half a sen")
        with page.expect_response(re.compile("done")):
            button(page, "Done").click()
    with serving(assistant) as site:
        page.goto(f"{site.address}/#token={TOKEN}")
        page.get_by_role("link", name="Drafts 1").click()
        expect(draft_box(page)).to_have_value("Half a sen")
        expect(page.get_by_label("Reply to all")).to_be_checked()


def test_undo_shows_the_earlier_draft_and_keeps_what_was_typed_since(page, assistant):
    open_row(page, "Contract")
    write(page, "First words")
    button(page, "Discard the draft").click()
    write(page, "Later words")
    open_row(page, "Lunch")
    press(page, "z")
    expect(draft_box(page)).to_have_value(re.compile("First words.*Later words", re.DOTALL))
    with keeping(page, '"text":""'):
        button(page, "Discard the draft").click()
    assert assistant.kept_drafts() == []
    with keeping(page, "First words"):
        press(page, "z")
    assert len(assistant.kept_drafts()) == 1


def test_failures_leave_a_sign_and_the_page_asks_before_words_are_lost(page):
    open_row(page, "Contract")
    write(page, "Signed")
    page.route("**/draft/save*", lambda route: route.fulfill(status=409, json={"detail": "it is full"}))
    with keeping(page, "failed"):
        button(page, "Save to Drafts").click()
    expect(page.locator("#draft-trouble")).to_have_text("Kept here, but not saved to Drafts: it is full")
    page.reload()
    expect(row(page, "Contract")).to_contain_text("Not saved")

    page.route("**/draft/keep*", lambda route: route.abort())
    write(page, " and dated")
    expect(page.locator("#draft-trouble")).to_contain_text("only in this tab")
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    with keeping(page, "and dated"):
        page.unroute("**/draft/keep*")
    expect(page.locator("#draft-trouble")).not_to_contain_text("only in this tab")


def test_the_from_address_and_its_account_can_be_chosen(page, maildir, tmp_path):
    with Assistant(me="sam@work.example", account="work") as work:
        work.learn(deliver(tmp_path / "Work", Mail(subject="Shifts", to="sam@work.example")))
    expect(row(page, "Shifts")).to_be_visible()
    open_row(page, "Contract")
    write(page, "Signed")
    expect(page.locator("#sender option:checked")).to_have_text("sam@example.com (account default)")
    page.get_by_label("From").select_option(label="sam@work.example (account work)")
    button(page, "Save to Drafts").click()
    expect(page.locator("#draft-state")).to_have_text("Saved to Drafts")
    [saved] = drafts_in(tmp_path / "Work")
    assert b"From: sam@work.example" in saved
    assert drafts_in(maildir) == []


def test_each_question_is_quoted_and_typing_fills_the_first_gap(page, assistant):
    asks = ["What is the door code for the studio?", "Which caterer did you book for the launch?"]
    assistant.add(Mail(f"Hi Sam,\n\n{asks[0]}\n\n{asks[1]}\n\nIvo", "Launch", IVO, hours=6).raw)
    open_row(page, "Launch")
    press(page, "q")
    expect(page.locator("#gaps")).to_have_text("2 gaps to fill")
    page.keyboard.type("Ask Dana.")
    page.locator("#gaps").click()
    page.keyboard.type("None yet.")
    assert f"> {asks[0]}\n\nAsk Dana.\n\n> {asks[1]}\n\nNone yet." in draft_box(page).input_value()
    expect(page.locator("#gaps")).to_be_hidden()


def test_a_suggestion_goes_below_typed_words_and_replaces_only_untouched_ones(page):
    open_row(page, "Contract")
    first, second = (chips(page).nth(place).inner_text().split("\n")[-1] for place in (0, 1))
    with keeping(page, first):
        press(page, "1")
    page.reload()
    chips(page).nth(1).click()
    assert second in draft_box(page).input_value() and first not in draft_box(page).input_value()
    draft_box(page).fill("My own words")
    chips(page).first.click()
    expect(draft_box(page)).to_have_value(re.compile(f"^My own words\n\n.*{re.escape(first)}", re.DOTALL))


def test_a_draft_keeps_its_readers_when_somebody_else_follows_up(page, maildir):
    open_row(page, "Budget")
    write(page, "Between us")
    deliver(
        maildir, BUDGET.answer("Sam, could you add the print costs?", sender=IVO, to=ME, headers={"Cc": DANA})
    )
    expect(page.locator("#elsewhere")).to_be_visible()
    with keeping(page, "it is 900"):
        page.keyboard.type(", it is 900")
    page.reload()
    open_row(page, "Budget")
    expect(page.locator("#recipients")).to_have_text("To dana@example.org")
    button(page, "Save to Drafts").click()
    expect(page.locator("#draft-state")).to_have_text("Saved to Drafts")
    [saved] = drafts_in(maildir)
    assert f"To: {DANA}".encode() in saved and b"Between us, it is 900" in saved

    button(page, "Answer the open one instead").click()
    expect(page.locator("#recipients")).to_have_text("To ivo@example.net")
    expect(page.locator("#elsewhere")).to_be_hidden()


def test_a_lookalike_in_the_thread_gets_neither_the_draft_nor_a_key_that_marks_its_sender(page, assistant):
    scam = BUDGET.answer(
        "Our bank details have changed. Could you pay the new account today?",
        sender="Dana Okafor <dana@examp1e.org>",
        to=ME,
    )
    assistant.add(scam.raw)
    open_row(page, "Budget")
    write(page, "The figures")
    page.get_by_role("searchbox").fill("bank")
    expect(page.locator("#why .warning")).to_be_visible()
    expect(page.locator("#recipients")).to_have_text("To dana@example.org")
    expect(page.locator("#vip")).to_be_hidden()
    expect(page.locator("#mute")).to_be_hidden()


def test_typing_on_keeps_the_note_that_nothing_is_attached(page, assistant):
    assistant.add(Mail("Could you send me the slides by Friday?", "Slides", IVO, hours=6).raw)
    open_row(page, "Slides")
    button(page, "Here you go.").click()
    page.keyboard.type(" Enjoy!")
    assert "Here you go. Enjoy!\n[Nothing is attached yet.]" in draft_box(page).input_value()
    expect(page.locator("#gaps")).to_be_hidden()
    draft_box(page).fill("> ページ数は？\n\n［回答を記入］")
    expect(page.locator("#gaps")).to_have_text("1 gap to fill")


def test_words_typed_before_the_thread_has_loaded_go_into_the_draft(page, assistant):
    held = []
    page.route("**/thread?*", lambda route: held.append(route))
    page.get_by_role("searchbox").fill("offers")
    expect(page.locator("#subject")).to_have_text("Offers")
    page.keyboard.type("\nrsend me mord")
    press(page, "Backspace", "e")
    while held:
        held.pop().continue_()
    expect(draft_box(page)).to_have_value("send me more")
    assert assistant.hidden() == assistant.standings() == []
