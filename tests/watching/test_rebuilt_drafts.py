"""Proton Bridge builds each draft anew, without the header by which we know our own."""

import pytest
from fronts import ProtonBridge
from mailbox_tools import ME, letter

from awkwardly import Assistant
from awkwardly.watching.events import Orders
from awkwardly.watching.watch import undo, watch


@pytest.fixture
def account(behind):
    account = behind(ProtonBridge())
    account.append("INBOX", letter("budget", "Hi,\n\nCould you send me the figures by Friday?\n\nDana\n"))
    return account


@pytest.fixture
def assistant(home, account):
    with Assistant(home, me=[ME]) as opened:
        opened.learn(account.url, login=account.login)
        yield opened


def changes(assistant):
    events = watch(assistant, orders=Orders(drafts=True), once=True)
    return [event.event for event in events if event.event != "judged"]


def test_a_rebuilt_draft_goes_with_the_answer(account, assistant):
    assert changes(assistant) == ["draft"] and changes(assistant) == []
    ((raw, _),) = account.messages("Drafts").values()
    assert b"Awkwardly" not in raw and b"In-Reply-To" not in raw
    account.renumber("Drafts")
    headers = "In-Reply-To: <budget@example.org>\n"
    account.append("Sent", letter("Re", sender=ME, to="dana@example.org", days_ago=0, headers=headers))
    assert changes(assistant) == ["undraft"] and not account.messages("Drafts")


def test_rebuilt_drafts_are_replaced_and_undone_but_an_edited_one_stays(account, assistant):
    changes(assistant)
    (item,) = assistant.inbox()
    assistant.save_draft(item.id, assistant.draft(item.id, assistant.letter(item.id, 2)))
    ((uid, (raw, _)),) = account.messages("Drafts").items()
    assert uid == 2
    account.append("Drafts", edited := raw + b" And one more thing.")
    assert [event.event for event in undo(assistant)] == ["undraft"]
    assert [raw for raw, _ in account.messages("Drafts").values()] == [edited]
