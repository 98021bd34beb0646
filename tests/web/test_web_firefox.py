"""The page's main paths in Firefox, over a Maildir and over IMAP."""

import firefox
import pytest
from firefox import DOWN, ENTER, ESCAPE
from invented import IVO, ME
from serving import CONTRACT, TOKEN, eventually, on_both_mailboxes

pytestmark = pytest.mark.skipif(not firefox.PROGRAM, reason="needs Firefox on PATH")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with firefox.running(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture
def page(site, browser):
    browser.open(f"{site.address}/#token={TOKEN}")
    browser.expect("#offers", "Write your own")
    yield browser
    browser.open("about:blank")


@on_both_mailboxes
def test_a_draft_outlives_a_reload_and_a_follow_up_and_is_saved_once(page, assistant, mailbox):
    page.click(f".row[href*='{assistant.item(CONTRACT.id).id}']")
    page.expect("mark", "Can you sign the contract today, please?")
    page.type("r")
    page.expect("#recipients", "ivo@example.net")
    page.type("Signed.")
    eventually(lambda: [each.text for each in assistant.kept_drafts()] == ["Signed."])
    page.reload()
    page.expect("#draft", "Signed.")
    mailbox.deliver(CONTRACT.answer("Could you also date it?", sender=IVO, to=ME))
    page.expect(".row[aria-current]", "Re: Contract")
    page.expect("#thread", "Could you also date it?")
    for more in ("", f"{ENTER}And dated."):
        page.type("r")
        eventually(lambda: page.evaluate("document.activeElement.id") == "draft")
        page.type(more)
        page.click("#save")
        page.expect("#draft-state", "Saved to Drafts")
    [saved] = mailbox.drafts()
    assert b"Signed.\nAnd dated." in saved.replace(b"\r", b"")


def test_the_lists_and_controls_by_keyboard(page, assistant):
    first, second = assistant.inbox(only_needed=True)[:2]
    page.type(f"gi{DOWN}")
    page.expect(".row:focus-visible", second.subject)
    page.type("kd")
    page.expect("#toast", f"Done with “{first.subject}”")
    page.type("s2")
    page.expect("#toast", f"Snoozed “{second.subject}”")
    page.type("gh")
    page.expect("#rows", "Snoozed until")
    page.type("zz")
    eventually(lambda: assistant.hidden() == [])
    page.expect("#toast", "Undone: Done")
    page.type("/shared folder")
    page.expect(".row mark", "shared")
    page.type(f"{ESCAPE}gtCould you sign this by Friday?")
    page.expect("#try-result mark", "Could you sign this by Friday?")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
