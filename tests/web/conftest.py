import shutil
from functools import partial
from types import SimpleNamespace

import pytest
from imap_fixtures import *  # noqa: F403
from invented import ME
from serving import MAILS, TOKEN, deliver, drafts_in, serving

from awkwardly import Assistant
from awkwardly.web import catching_up


@pytest.fixture
def maildir(tmp_path):
    return deliver(tmp_path / "Mail", *MAILS)


@pytest.fixture
def mailbox(request, maildir):
    """The Maildir or, for a test that is marked `on_both_mailboxes`, an IMAP account with the same mail."""
    if getattr(request, "param", "maildir") == "maildir":
        return SimpleNamespace(
            location=maildir,
            login=None,
            deliver=partial(deliver, maildir),
            drafts=partial(drafts_in, maildir),
        )
    account = request.getfixturevalue("account")

    def append(*mails):
        for mail in mails:
            account.append("Sent" if mail.sender == ME else "INBOX", mail.raw)

    append(*MAILS)
    return SimpleNamespace(
        location=account.url,
        login=account.login,
        deliver=append,
        drafts=lambda: [raw for raw, _ in account.messages("Drafts").values()],
    )


@pytest.fixture
def assistant(mailbox):
    with Assistant() as opened:
        opened.learn(mailbox.location, login=mailbox.login)
        yield opened
        assert opened.check() == []


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    for name, value in {"ROUND_SECONDS": 0.2, "LOCAL_SECONDS": 0, "ACCOUNT_SECONDS": 0, "REST": 0}.items():
        monkeypatch.setattr(catching_up, name, value)


@pytest.fixture
def site(assistant):
    with serving(assistant) as running:
        yield running


@pytest.fixture
def api(site):
    return site.api


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright, from the extra 'test'")
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("needs Chromium on PATH")
    playwright.expect.set_options(timeout=20_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def blank_page(browser):
    """A page on which a script error, a breach of the policy or a request to another site fails the test."""
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on(
            "request",
            lambda sent: (
                "://127.0.0.1:" not in sent.url and sent.url.startswith("http") and faults.append(sent.url)
            ),
        )
        yield page
        assert faults == []


@pytest.fixture
def page(site, blank_page):
    blank_page.goto(f"{site.address}/#token={TOKEN}")
    blank_page.get_by_role("group", name="Suggested replies").wait_for()
    return blank_page
