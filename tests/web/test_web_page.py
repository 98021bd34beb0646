"""The page in a real browser."""

import email
import email.policy
import json
import re
from email.message import EmailMessage
from queue import Queue
from urllib.parse import parse_qs, urlsplit

import pytest
from invented import DANA, IVO, ME, Mail, write_mailbox
from serving import BUDGET, CONTRACT, LUNCH, MAILS, TOKEN, deliver, drafts_in, serving

from awkwardly import Assistant
from awkwardly.web import server

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright, from the extra 'test'").expect
PHONE = {"width": 360, "height": 700}


def row(page, subject):
    return page.locator(".row", has=page.locator(".subject", has_text=subject))


def chips(page):
    return page.get_by_role("group", name="Suggested replies").get_by_role("button")


def draft_box(page):
    return page.get_by_role("textbox", name="Draft", exact=True)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def feedback(page, action):
    return page.expect_response(lambda done: f'"action":"{action}"' in (done.request.post_data or ""))


def parsed(raw):
    return email.message_from_bytes(raw, policy=email.policy.default)


def test_the_whole_job_by_mouse(page, assistant, maildir):
    assert TOKEN not in page.url
    row(page, "Budget").click()
    expect(page.locator(".banner")).to_contain_text(assistant.item(BUDGET.id).reasons[0], ignore_case=True)
    suggestion = assistant.offers(BUDGET.id)[1]
    chips(page).get_by_text(suggestion.text).click()
    expect(draft_box(page)).to_have_value(assistant.letter(BUDGET.id, 2))
    page.keyboard.type(" See you then.")
    page.get_by_label("Reply to all").check()
    assert drafts_in(maildir) == []
    with feedback(page, "choose") as chosen:
        page.get_by_role("button", name="Save to Drafts").click()
    assert chosen.value.ok
    assert chosen.value.request.post_data_json["choice"]["text"] == suggestion.text
    [draft] = map(parsed, drafts_in(maildir))
    assert (draft["To"], draft["Cc"], draft["In-Reply-To"]) == (DANA, IVO, f"<{BUDGET.id}>")
    assert f"{suggestion.text} See you then." in draft.get_content()

    with feedback(page, "dismiss"):
        page.get_by_role("button", name="Dismiss").click()
    expect(row(page, "Budget")).to_have_count(0)
    assert not assistant.is_open(BUDGET.id)
    with feedback(page, "undo"):
        page.get_by_role("button", name="Undo").click()
    expect(row(page, "Budget")).to_have_attribute("aria-current", "true")
    assert assistant.is_open(BUDGET.id)


def test_the_whole_job_by_keyboard(page, assistant, maildir):
    second = assistant.inbox()[1]
    press(page, "j", "j", "j", "k")
    expect(row(page, second.subject)).to_be_focused()
    press(page, "Enter", "1")
    expect(draft_box(page)).to_be_focused()
    page.keyboard.type(" jke123?")
    with feedback(page, "choose"):
        press(page, "Control+Enter")
    [draft] = map(parsed, drafts_in(maildir))
    assert draft["In-Reply-To"] == f"<{second.message_id}>"
    assert f"{second.suggestions[0].text} jke123?" in draft.get_content()

    with feedback(page, "dismiss"):
        press(page, "e")
    assert not assistant.is_open(second.id)
    with feedback(page, "undo"):
        press(page, "z")
    expect(row(page, second.subject)).to_be_focused()
    assert assistant.is_open(second.id)

    press(page, "?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    page.get_by_label("Use single-key shortcuts").uncheck()
    press(page, "Escape", "e")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(row(page, second.subject)).to_be_visible()


def test_quick_dismissals_are_undone_in_order(page, assistant):
    subjects = page.locator(".subject").all_inner_texts()
    press(page, "e", "e", "e")
    expect(page.get_by_role("heading", name="Nothing needs an answer")).to_be_visible()
    first = assistant.item(next(mail.id for mail in MAILS if mail.subject == subjects[0])).id
    with page.expect_response(lambda done: done.request.post_data_json == {"id": first, "action": "undo"}):
        press(page, "z", "z", "z")
    assert all(assistant.is_open(mail.id) for mail in (BUDGET, LUNCH, CONTRACT))
    expect(page.locator(".subject")).to_have_text(subjects)


def test_a_draft_is_downloaded_or_handed_to_the_mail_client(page, maildir):
    row(page, "Lunch").click()
    expect(page.locator("#thread")).to_contain_text("lunch")
    press(page, "r")
    draft_box(page).fill("Café & cake?\nbcc=x 100%")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download .eml").click()
    assert download.value.suggested_filename == "reply.eml"
    assert parsed(download.value.path().read_bytes()).get_content().startswith("Café & cake?\nbcc=x 100%\n")
    link = urlsplit(page.get_by_role("link", name="Open in mail app").get_attribute("href"))
    assert (link.scheme, link.path) == ("mailto", "zoe@example.org")
    assert parse_qs(link.query) == {
        "subject": ["Re: Lunch"],
        "in-reply-to": [f"<{LUNCH.id}>"],
        "body": ["Café & cake?\r\nbcc=x 100%"],
    }
    assert drafts_in(maildir) == []


def test_the_page_asks_before_typed_words_are_lost(page):
    press(page, "r")
    draft_box(page).click()
    page.keyboard.type("My own words")
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.accept()


def test_typed_words_survive_moving_away_another_chip_and_new_mail(page, maildir):
    row(page, "Contract").click()
    page.get_by_role("button", name="Write your own").click()
    page.keyboard.type("My own words")
    row(page, "Lunch").click()
    expect(draft_box(page)).to_be_hidden()
    expect(row(page, "Contract").get_by_text("Draft")).to_be_visible()
    row(page, "Contract").click()
    expect(draft_box(page)).to_have_value("My own words")
    chips(page).first.click()
    page.get_by_role("button", name="Undo").click()
    expect(draft_box(page)).to_have_value("My own words")

    draft_box(page).focus()
    deliver(maildir, CONTRACT.answer("Signed."), Mail("Could you call me today?", "A call", hours=6))
    expect(row(page, "A call")).to_be_visible()
    expect(row(page, "Contract")).to_have_count(0)
    expect(page).to_have_title("(3) Needs an answer · Awkwardly")
    expect(draft_box(page)).to_be_focused()
    expect(draft_box(page)).to_have_value("My own words")


def test_a_thread_folds_its_quotes_and_marks_the_heavy_words(page, assistant):
    row(page, "Budget").click()
    latest = page.locator(".message[open]")
    expect(page.locator(".message")).to_have_count(2)
    expect(latest).not_to_contain_text("shared folder")
    latest.get_by_role("button", name="Quoted text").click()
    expect(latest).to_contain_text("> The draft budget is in the shared folder.")

    row(page, "Lunch").click()  # its emoji are two units each to JavaScript, and one to Python
    message = assistant.message(LUNCH.id)
    words = [message.text[each.start : each.end] for each in assistant.highlights(message)]
    assert words
    expect(page.locator("mark")).to_have_text(words)
    expect(page.locator(".text")).to_have_text(LUNCH.body)


def test_attachments_are_named(page, assistant):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"], mail["Date"] = IVO, ME, "Logs", "4 Mar 2024 16:00 +0000"
    mail.set_content("Could you look at these logs?")
    mail.add_attachment(b"\0", "application", "pdf", filename="report.pdf")
    assistant.add(mail)
    press(page, "/")
    page.keyboard.type("logs")
    expect(page.get_by_role("list", name="Attachments")).to_have_text("report.pdf")


def test_a_past_answer_fills_the_draft(page, assistant):
    old = Mail("How do I reset my password for the booking system?", "Password", hours=-50)
    steps = "Open Settings, choose Security, and press Reset password. The link comes by mail."
    assistant.add(old.raw)
    assistant.add(old.answer(steps).raw, sent=True)
    assistant.add(Mail(old.body, "Locked out", IVO, hours=6).raw)
    row(page, "Locked out").click()
    expect(page.get_by_role("button", name="Answered before")).to_contain_text(steps)
    press(page, "a")
    expect(draft_box(page)).to_have_value(re.compile(steps))


def test_search_and_the_other_lists(page):
    press(page, "/")
    page.keyboard.type("LAURENT zoe lunch")
    expect(page.locator(".who")).to_have_text(["Zoë Laurent"])
    page.get_by_role("searchbox").fill("offers")
    expect(page.get_by_role("heading", name="No matches")).to_be_visible()
    page.get_by_role("link", name="Search everything else").click()
    expect(page.locator(".subject")).to_have_text(["Offers"])
    expect(page.locator("#offers")).to_contain_text("No suggestions: it is a newsletter")
    press(page, "Escape", "g", "w")
    expect(page.locator(".subject")).to_have_text(["Floor plan"])
    press(page, "1")
    expect(page.locator("#recipients")).to_have_text("To ivo@example.net")


def test_try_it_answers_as_one_types(page, assistant):
    text = "Could you sign this by Friday?"
    press(page, "g", "t")
    page.keyboard.type(text)
    expect(page.locator("#try-result .text")).to_have_text(text)
    expect(chips(page)).to_have_text([each.text for each in assistant.suggest(text)])
    expect(page.locator("#try-result")).to_contain_text(re.compile(r"Needs an answer \d+% chance"))
    expect(page.locator("#try-result mark").first).to_be_visible()
    page.get_by_role("textbox").fill("")
    expect(page.locator("#try-result")).to_be_empty()


def test_markup_in_mail_stays_text(page, assistant):
    markup = "<img src=/x onerror=alert(1)><b>bold</b><script>alert(2)</script>"
    mail = Mail(f"Can you check {markup}?", markup, f'"{markup}" <eve@example.net>', hours=6)
    assistant.add(mail.raw)
    press(page, "g", "i" if assistant.item(mail.id).needs_reply else "e")
    row(page, markup).click()
    for part in (".row[aria-current] .who", "#subject", ".from", ".text"):
        expect(page.locator(part)).to_contain_text(markup)
    press(page, "g", "t")
    page.get_by_role("textbox").fill(markup)
    expect(page.locator("#try-result .text")).to_have_text(markup)
    assert page.locator("main :is(img[src$=x], b, script)").count() == 0


def test_a_phone_shows_one_pane_at_a_time(page, assistant):
    assistant.add(Mail(f"Can you read {'long' * 200}?", "wide" * 100, hours=6).raw)
    page.set_viewport_size(PHONE)
    expect(page.get_by_role("article")).to_be_hidden()
    row(page, "widewide").click()
    expect(page.locator(".text")).to_be_visible()
    expect(page.get_by_role("searchbox")).to_be_hidden()
    assert page.evaluate("[document.documentElement, reading].every((box) => box.scrollWidth <= innerWidth)")
    page.reload()
    expect(page.locator("#subject")).to_contain_text("widewide")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_be_visible()


def test_without_the_token_nothing_is_shown_until_it_is_pasted(site, blank_page):
    page = blank_page
    page.goto(f"{site.address}/#token=wrong")
    expect(page.get_by_role("alert")).to_contain_text("refused")
    assert "Budget" not in page.content()
    page.get_by_label("Link or token").fill(f"{site.address}/#token={TOKEN}")
    press(page, "Enter")
    expect(row(page, "Budget")).to_be_visible()


def test_the_file_for_the_browser_leads_to_the_inbox(site, blank_page, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    with server.opened_in_browser(f"{site.address}/#token={TOKEN}"):
        blank_page.goto(opened.get(timeout=10), wait_until="commit")
        expect(row(blank_page, "Budget")).to_be_visible()


def test_an_empty_home_fills_by_itself_and_a_lost_server_is_told(blank_page, tmp_path):
    page = blank_page
    with Assistant() as assistant, serving(assistant) as site:
        page.goto(f"{site.address}/#token={TOKEN}")
        expect(page.locator("#list-empty")).to_contain_text("awkwardly learn")
        many = [Mail(f"Could you check item {n}?", f"Item {n}", f"p{n}@example.org") for n in range(70)]
        with Assistant(me=ME) as other:
            other.learn(write_mailbox(tmp_path / "export", many))
        expect(page).to_have_title("(70) Needs an answer · Awkwardly")
        press(page, "1")
        expect(page.get_by_role("button", name="Download .eml")).to_be_visible()
        expect(page.get_by_role("button", name="Save to Drafts")).to_be_hidden()
        for count in (60, 70):
            page.locator(".row").last.scroll_into_view_if_needed()
            expect(page.locator(".row")).to_have_count(count)
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")


@pytest.mark.parametrize(("theme", "size"), [("light", None), ("dark", None), ("light", PHONE)])
def test_axe_finds_nothing_in_any_view(page, theme, size):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright", reason="needs the extra 'test'").Axe()
    page.emulate_media(color_scheme=theme)
    if size:
        page.set_viewport_size(size)

    def check(selector):
        expect(page.locator(selector).first).to_be_visible()
        found = axe.run(page).response["violations"]
        assert not found, json.dumps({each["id"]: [node["html"] for node in each["nodes"]] for each in found})

    check(".row")
    row(page, "Budget").click()
    press(page, "1")
    check("#composer")
    press(page, "Escape", "e", "g", "w")
    check(".who .muted")
    press(page, "?")
    check("dialog")
    press(page, "Escape", "/", "x", "x")
    check("#list-empty")
    page.get_by_role("link", name="Try it").click()
    page.keyboard.type("Lunch?")
    check("#try-result .chip")
    page.evaluate("location.hash = 'token='")
    check("#lock")
