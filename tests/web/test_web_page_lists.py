"""The lists and the owner's controls in the browser. Nothing happens unseen."""

from invented import DANA, IVO, ME, Mail
from pages import button, chips, expect, feedback, open_row, press, row
from serving import ASKED, BUDGET, CONTRACT, TOKEN, eventually, on_both_mailboxes


def test_a_double_click_dismisses_one_and_a_failed_undo_can_be_tried_again(page, assistant):
    open_row(page, "Contract")
    with feedback(page, "dismiss"):
        button(page, "Dismiss").dblclick()
    expect(page.locator("#toast")).to_contain_text("Dismissed “Contract”")
    expect(page.locator(".row")).to_have_count(2)
    page.route("**/feedback*", lambda route: route.abort())
    press(page, "z")
    expect(page.locator("#toast")).to_contain_text("Not undone")
    assert [each.subject for each in assistant.hidden()] == ["Contract"]
    page.unroute("**/feedback*")
    button(page, "Try again").click()
    expect(row(page, "Contract")).to_be_focused()
    assert assistant.hidden() == []

    page.route("**/done*", lambda route: route.abort())
    press(page, "d")
    expect(page.locator("#toast")).to_contain_text("nothing has changed")
    expect(row(page, "Contract")).to_be_visible()
    press(page, "z")
    expect(page.locator("#toast")).to_have_text("Nothing to undo")


def test_g_waits_in_sight_and_a_dismissed_thread_stays_away(page, assistant):
    assistant.add(BUDGET.answer("+1", sender=IVO, to=ME).raw)
    assistant.add(Mail("New this week.", "More", "shop@example.net", headers={"Precedence": "bulk"}).raw)
    page.reload()
    open_row(page, "Budget")
    with feedback(page, "dismiss"):
        press(page, "e")
    page.clock.install()
    press(page, "g")
    page.clock.fast_forward(60_000)
    expect(page.locator("#going")).to_contain_text("Everything else")
    press(page, "e")
    expect(page.locator(".subject")).to_have_count(2)
    expect(row(page, "Budget")).to_have_count(0)
    expect(page.locator(".row:focus-visible")).to_have_count(1)
    press(page, "ArrowDown")
    expect(page.locator(".row").last).to_be_focused()
    assert len(assistant.hidden()) == 1


def test_a_link_opens_its_own_message_and_an_old_one_locks_no_tab(page, site, assistant, maildir):
    id = assistant.item(CONTRACT.id).id
    assistant.add(CONTRACT.answer("Signed.").raw, sent=True)
    other = page.context.new_page()
    other.goto(f"{site.address}/#token=old-{TOKEN}")
    expect(row(other, "Budget")).to_be_visible()
    other.close()
    page.goto(f"{site.address}/#view=inbox&id={id}&account=default")
    page.reload()
    expect(page.locator("#subject")).to_have_text("Contract")
    expect(page.locator("#why")).to_contain_text("Answered")
    expect(button(page, "Dismiss")).to_be_hidden()
    page.goto(f"{site.address}/#view=inbox&id=0000000000")
    expect(page.locator("#thread")).to_contain_text("No message has the id")


@on_both_mailboxes
def test_done_snooze_vip_and_mute_are_listed_as_hidden_and_come_back(page, assistant):
    open_row(page, "Contract")
    press(page, "s")
    page.get_by_label("Until", exact=True).fill("whenever")
    press(page, "Enter")
    expect(page.locator("#snooze-trouble")).to_contain_text("Cannot tell when")
    button(page, "Until somebody writes").click()
    expect(page.locator("#toast")).to_contain_text("Snoozed “Contract” until somebody writes")
    open_row(page, "Budget")
    press(page, "v")
    expect(row(page, "Budget")).to_contain_text("VIP")
    press(page, "d")
    open_row(page, "Lunch")
    press(page, "m")
    expect(page.locator("#list-end")).to_contain_text("Not listed: 1 muted, 1 snoozed")
    press(page, "g", "h")
    expect(page.locator(".row .tags")).to_have_text(["Snoozed until somebody writes", "Muted", "Done"])
    button(page, "Remove dana@example.org").click()
    page.locator(".row").first.click()
    press(page, "b", "b", "b")
    eventually(lambda: assistant.hidden() == assistant.standings() == [])
    press(page, "g", "i")
    expect(page.locator(".row")).to_have_count(3)


def test_promises_deadlines_chasers_warnings_and_older_mail(page, assistant):
    promise = "I will send you the signed lease by Friday."
    assistant.add(Mail(f"Hi Dana,\n\n{promise}\n\nSam", "Lease", ME, DANA, hours=5).raw, sent=True)
    assistant.add(
        ASKED.answer("Just following up on my last email. Any news?", sender=ME, to=IVO, after=30).raw,
        sent=True,
    )
    assistant.add(Mail("Could you send me your slides?", "Slides", IVO, hours=-24 * 30).raw)
    scam = (
        "Our bank details have changed. Please wire the payment to the new account today, and keep it quiet."
    )
    assistant.add(Mail(scam, "New bank", "Dana Okafor <dana@examp1e.org>", hours=5).raw)
    expect(row(page, "Budget")).to_contain_text("Due Friday")
    button(page, "Show 1 older").click()
    expect(row(page, "Slides")).to_be_visible()
    page.get_by_role("link", name="1 likely fraud").click()
    open_row(page, "New bank")
    expect(row(page, "New bank")).to_contain_text("dana@examp1e.org")
    warning = assistant.item(page.url.split("id=")[1].split("&")[0]).warnings[0]
    expect(page.locator(".warning")).to_contain_text(warning, ignore_case=True)
    press(page, "g", "w")
    expect(row(page, "Floor plan")).to_contain_text("Asked twice")
    press(page, "g", "d")
    expect(row(page, "Lease")).to_contain_text("Due Friday")
    expect(page.locator("mark.promise")).to_have_text(promise)
    expect(chips(page)).to_have_text(["rWrite your own"])
    press(page, "d")
    eventually(lambda: not assistant.todo())


def test_search_reaches_sent_mail_from_any_list(page):
    press(page, "g", "h", "/")
    page.keyboard.type("from:sam folders")
    expect(page.locator(".row mark")).to_have_text(["folder"])
    expect(page.locator("#why")).to_have_text("You wrote this")
    page.get_by_role("searchbox").fill("LAURENT zoe lunch")
    expect(page.locator(".who")).to_have_text(["Zoë Laurent"])
    expect(page.locator("#why")).to_contain_text("Needs an answer")
    page.get_by_role("searchbox").fill('"( nothing')
    expect(page.get_by_role("heading", name="No matches")).to_be_visible()
    press(page, "Escape", "g", "e")
    expect(page.locator("#offers")).to_contain_text("No suggestions: it is a newsletter")
    press(page, "g", "w")
    expect(page.locator(".subject")).to_have_text(["Floor plan"])
    press(page, "1")
    expect(page.locator("#recipients")).to_have_text("To ivo@example.net")


def test_a_warning_shows_in_search_in_a_thread_and_on_a_promise(page, assistant):
    forger = "Dana Okafor <dana@examp1e.org>"
    scam = Mail(
        "Our bank details have changed. Could you pay the new account today?", "New bank", forger, hours=5
    )
    assistant.add(scam.raw)
    assistant.add(scam.answer("I will pay the invoice on Friday.").raw, sent=True)
    press(page, "g", "d")
    expect(row(page, "New bank")).to_contain_text("Possible scam")
    open_row(page, "New bank")
    expect(page.locator("#why .warning")).to_contain_text("looks like dana@example.org")
    expect(page.locator(".message summary", has_text="Possible scam")).to_have_count(1)
    page.locator(".message summary").first.click()
    expect(page.locator(".message .warning")).to_be_visible()
    press(page, "/")
    page.keyboard.type("details\n")
    expect(page.locator(".row", has_text="Our bank")).to_contain_text("dana@examp1e.org")
    expect(page.locator(".row", has_text="Our bank")).to_contain_text("Possible scam")


def test_a_scam_in_an_honest_thread_shows_on_its_row_in_drafts_and_in_hidden(page, assistant):
    scam = BUDGET.answer("Please pay our new account.", sender="Dana Okafor <dana@examp1e.org>", to=ME)
    assistant.add(scam.raw)
    expect(row(page, "Budget")).to_contain_text("Possible scam in thread")
    open_row(page, "Budget")
    expect(page.locator("#why")).to_contain_text("also has mail from dana@examp1e.org")
    assistant.keep_draft(scam.id, "Is this you?")
    assistant.done(scam.id)
    expect(row(page, "Budget")).not_to_contain_text("Possible scam")
    for view in ("hidden", "drafts"):
        page.locator(f'nav a[href*="view={view}"]').click()
        expect(row(page, "Re: Budget")).to_contain_text("Possible scam")


def test_a_pasted_forward_from_a_lookalike_is_warned_of(page):
    press(page, "g", "t")
    page.locator("#try-text").fill(
        "---------- Forwarded message ---------\nFrom: Dana Okafor <dana@examp1e.org>\n"
        "Subject: Link\nTo: sam@example.com\n\nCould you send me the staging link?"
    )
    expect(page.locator("#try-result .warning")).to_contain_text("looks like dana@example.org")
    expect(page.locator("#try-result .chip")).to_have_count(0)
