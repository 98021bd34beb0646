"""Finding and doing things on the page, as its user would."""

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright, from the extra 'test'").expect
PHONE = {"width": 360, "height": 700}


def row(page, subject):
    return page.locator(".row", has=page.locator(".subject", has_text=subject))


def open_row(page, subject):
    row(page, subject).click()
    expect(page.locator("#subject")).to_contain_text(subject)
    expect(page.locator("#answer")).to_be_visible()


def chips(page):
    return page.get_by_role("group", name="Suggested replies").get_by_role("button")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def draft_box(page):
    return page.get_by_role("textbox", name="Draft", exact=True)


def write(page, text):
    button(page, "Write your own").click()
    page.keyboard.type(text)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def feedback(page, action):
    return page.expect_response(lambda done: f'"action":"{action}"' in (done.request.post_data or ""))


def keeping(page, words):
    """Ends when the store has a draft with these words."""
    return page.expect_response(lambda done: "draft/keep" in done.url and words in done.request.post_data)
