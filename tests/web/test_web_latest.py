"""What the lists answer while the server has much to read."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import httpx
import pytest
from invented import IVO, ME, Mail
from serving import CONTRACT, eventually

from awkwardly import Assistant
from awkwardly.inbox import lists
from awkwardly.records import ListProgress

NEW = Mail("Hi Sam,\n\nCould you send me the keys today?", "Keys", hours=6)


@pytest.fixture
def slow(api, monkeypatch):
    """Once the server has an inbox, every further inbox takes until `may_end`, as if it had much mail to read."""
    api.get("inbox").raise_for_status()
    state, inbox = SimpleNamespace(may_end=Event(), running=0), lists.inbox

    def slow_inbox(*given):
        state.running += 1
        try:
            while not state.may_end.wait(0.01):
                given[-1](ListProgress(0, 1))
            return inbox(*given)
        finally:
            state.running -= 1

    monkeypatch.setattr(lists, "inbox", slow_inbox)
    yield state
    state.may_end.set()


def listed(api):
    answer = api.get("inbox").json()
    return {row["message_id"] for row in answer["items"]}, answer["unfinished"]


def test_while_much_is_read_the_last_list_is_given_and_says_that_more_is_coming(api, assistant, slow):
    before, _ = listed(api)
    assistant.add(NEW.raw)
    assert listed(api) == (before, True)
    assert api.get("inbox").json()["revision"] != api.get("changes").json()["revision"]
    assert api.get("status").json()["accounts"][0]["received"] == 5
    slow.may_end.set()
    eventually(lambda: listed(api) == (before | {NEW.id}, False))


@pytest.mark.parametrize(
    "put_away", [Assistant.done, Assistant.dismiss, lambda owner, id: owner.snooze(id, "monday")]
)
def test_the_last_list_is_given_without_the_rows_that_were_put_away_since(api, assistant, slow, put_away):
    before, _ = listed(api)
    put_away(assistant, CONTRACT.id)
    assert CONTRACT.id in before and listed(api) == (before - {CONTRACT.id}, True)


def test_a_row_leaves_the_last_list_whichever_message_of_its_conversation_is_named(api, assistant, slow):
    chaser = CONTRACT.answer("Any news on the contract?", sender=IVO, to=ME)
    before, _ = listed(api)
    assistant.add(chaser.raw)
    assistant.done(chaser.id)
    assert listed(api) == (before - {CONTRACT.id}, True)


@pytest.mark.parametrize("take_away", [Assistant.mute, Assistant.forget])
def test_the_last_list_is_not_given_once_the_owner_has_taken_a_sender_away(api, slow, take_away):
    assert CONTRACT.id in listed(api)[0]
    with Assistant() as owner:
        take_away(owner, IVO)
    with pytest.raises(httpx.ReadTimeout):
        api.get("inbox", timeout=0.3)
    slow.may_end.set()
    assert CONTRACT.id not in listed(api)[0]


def test_a_long_list_holds_up_no_other_and_ends_when_its_client_leaves(api, slow):
    with ThreadPoolExecutor(1) as aside:
        leaving = aside.submit(api.get, "inbox", params={"days": 3650}, timeout=1)
        eventually(lambda: slow.running)
        assert [api.get(path).status_code for path in ("inbox", "waiting", "status")] == [200] * 3
        assert isinstance(leaving.exception(), httpx.ReadTimeout)
    eventually(lambda: not slow.running)
