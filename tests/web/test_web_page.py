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
from pages import PHONE, button, chips, draft_box, expect, feedback, open_row, press, row
from serving import (
    BUDGET,
    CONTRACT,
    LUNCH,
    MAILS,
    TOKEN,
    drafts_in,
    eventually,
    on_both_mailboxes,
    serving,
)

from awkwardly import Assistant
from awkwardly.web import server, threads


def parsed(raw):
    return email.message_from_bytes(raw, policy=email.policy.default)


@on_both_mailboxes
def test_the_whole_job_by_mouse(page, assistant, mailbox):
    assert TOKEN not in page.url
    row(page, "Budget").click()
    expect(page.locator(".banner")).to_contain_text(assistant.item(BUDGET.id).reasons[0], ignore_case=True)
    suggestion = assistant.offers(BUDGET.id)[0]
    chips(page).get_by_text(suggestion.text).click()
    expect(draft_box(page)).to_have_value(assistant.letter(BUDGET.id, 1))
    page.keyboard.type(" See you then.")
    page.get_by_label("Reply to all").check()
    assert mailbox.drafts() == []
    with feedback(page, "choose") as chosen:
        page.get_by_role("button", name="Save to Drafts").click()
    assert chosen.value.ok
    assert chosen.value.request.post_data_json["choice"]["text"] == suggestion.text
    [draft] = map(parsed, mailbox.drafts())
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
    assert download.value.suggested_filename == "Re Lunch.eml"
    assert parsed(download.value.path().read_bytes()).get_content().startswith("Café & cake?\nbcc=x 100%\n")
    link = urlsplit(page.get_by_role("link", name="Open in mail app").get_attribute("href"))
    assert (link.scheme, link.path) == ("mailto", "zoe@example.org")
    assert parse_qs(link.query) == {
        "subject": ["Re: Lunch"],
        "in-reply-to": [f"<{LUNCH.id}>"],
        "body": ["Café & cake?\r\nbcc=x 100%"],
    }
    assert drafts_in(maildir) == []


def test_a_thread_folds_its_quotes_and_marks_what_is_asked(page):
    row(page, "Budget").click()
    latest = page.locator(".message[open]")
    expect(page.locator(".message")).to_have_count(2)
    expect(latest).not_to_contain_text("shared folder")
    latest.get_by_role("button", name="Quoted text").click()
    expect(latest).to_contain_text("> The draft budget is in the shared folder.")

    expect(page.locator("mark")).to_have_text(["Could you send me the final budget by Friday?"])
    expect(latest.locator(".people")).to_have_text("To sam@example.com Cc ivo@example.net")

    press(page, "/")
    page.keyboard.type("thursday")  # The emoji before it are two units each to JavaScript, and one to Python.
    expect(page.locator(".row mark")).to_have_text(["Thursday"])
    expect(page.locator(".text")).to_have_text(LUNCH.body)


def test_a_long_thread_opens_whole_with_everyone_and_every_attachment(page, assistant, monkeypatch):
    monkeypatch.setattr(threads, "SHOWN_MESSAGES", 2)
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Date"] = IVO, "Logs", "4 Mar 2024 08:00 +0000"
    mail["To"], mail["Message-ID"] = (
        ", ".join([ME, *(f"p{n}@example.org" for n in range(5))]),
        "<l@example.net>",
    )
    mail.set_content('<p>Sam, could you look at <a href="https://example.net/l">these logs</a>?', "html")
    mail.add_attachment(b"\0", "application", "pdf", filename="report.pdf")
    assistant.add(mail)
    for hours, text in enumerate(["It also fails at night.", "Sam, could you look today?"]):
        assistant.add(
            Mail(text, "Re: Logs", IVO, hours=hours, headers={"In-Reply-To": "<l@example.net>"}).raw
        )
    open_row(page, "Re: Logs")
    button(page, "Show 1 earlier message").click()
    expect(page.locator(".message")).to_have_count(3)
    expect(page.locator("mark").first).to_have_text(
        "Sam, could you look at these logs <https://example.net/l>?"
    )
    press(page, "x")
    expect(page.locator(".message[open]")).to_have_count(3)
    expect(page.get_by_role("list", name="Attachments")).to_have_text("report.pdf")
    button(page, "3 others").click()
    expect(page.locator(".people").first).to_contain_text("p4@example.org")


def test_the_middle_of_a_thread_is_folded_so_that_its_start_shows(page, assistant):
    last = BUDGET
    for number in range(6):
        last = last.answer(f"Here is part {number}.")
        assistant.add(last.raw, sent=last.sender == ME)
    page.goto(f"{page.url}#view=inbox&id={assistant.item(last.id).id}")
    expect(page.locator(".message").first).to_be_in_viewport()
    page.get_by_role("button", name=re.compile(r"Show \d more messages")).click()
    expect(page.locator(".message:visible")).to_have_count(8)


def test_a_past_answer_fills_the_draft(page, assistant):
    old = Mail("How do I export my appointments from the booking system?", "Export", hours=-50)
    steps = "Open Settings, choose Data, and press Export. The file opens in any spreadsheet."
    assistant.add(old.raw)
    assistant.add(old.answer(steps).raw, sent=True)
    assistant.add(Mail(old.body, "Exporting", IVO, hours=6).raw)
    row(page, "Exporting").click()
    expect(page.get_by_role("button", name="Answered before")).to_contain_text(steps)
    press(page, "a")
    expect(draft_box(page)).to_have_value(re.compile(steps))


def test_try_it_answers_as_one_types(page, assistant):
    text = "Could you sign this by Friday?"
    press(page, "g", "t")
    page.keyboard.type(text)
    expect(page.locator("#try-result .text")).to_have_text(text)
    expect(chips(page)).to_have_text([each.text for each in assistant.suggest(text)])
    expect(page.locator("#try-result")).to_contain_text(re.compile(r"Needs an answer \d+% chance"))
    expect(page.locator("#try-result mark").first).to_be_visible()
    page.get_by_role("textbox").fill(
        "FYI\n\n---------- Forwarded message ---------\nFrom: Ivo <ivo@example.net>\nSubject: Plan\n\nCan you call me?"
    )
    expect(page.locator("#try-result mark")).to_have_text(["Can you call me?"])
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
    expect(page.get_by_text("dana@example.org")).to_be_visible()
    assert page.evaluate("subject.scrollHeight <= subject.clientHeight + 1")
    button(page, "Make the sender a VIP").click()
    notice, reading = (page.locator(each).bounding_box() for each in ("#toast", "#reading"))
    assert notice["height"] > 0
    assert notice["y"] >= reading["y"] + reading["height"] - 1
    eventually(assistant.standings)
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
    expect(page.locator("#troubles")).to_contain_text("cannot be reached")


@pytest.mark.parametrize(("theme", "size"), [("light", None), ("dark", PHONE)])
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
    press(page, "Enter", "s")
    check("#snoozing")
    press(page, "Escape", "g", "h")
    check("#standings")
    press(page, "?")
    check("#help")
    press(page, "Escape", "/", "x", "x")
    check("#list-empty")
    page.get_by_role("link", name="Try it").click()
    page.keyboard.type("Lunch?")
    check("#try-result .chip")
    page.evaluate("localStorage.clear(), location.hash = 'token=wrong'")
    check("#lock")
