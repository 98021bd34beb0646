"""The request to the owner's language model, and what comes of its answer."""

import json
import os
import socket
import threading

import pytest
from invented import Mail
from model_server import MODEL, PAUSE, ModelServer

from awkwardly import Assistant
from awkwardly.errors import InputError, LanguageModelError
from awkwardly.mail.parse import parse_message
from awkwardly.records import Written

ASKED = Mail("Hi Sam,\n\nCould you send me the budget?").raw
EVENTS = {"Content-Type": "text/event-stream"}


@pytest.fixture
def no_network(monkeypatch):
    """A test of a refusal must reach nobody, even if the refusal is broken."""
    monkeypatch.setattr(socket, "create_connection", lambda *_, **__: pytest.fail("it tried to connect"))


def test_it_is_off_until_the_settings_name_a_model(assistant, home, no_network):
    assert assistant.language_model() is None
    with pytest.raises(InputError, match=r"no language model is set up; add \[language_model\]"):
        assistant.write(ASKED, "yes")


def test_the_letter_streams_between_the_owners_greeting_and_sign_off(assistant, learn, server):
    earlier = [Mail(subject=f"Matter {number}", hours=number * 30) for number in range(3)]
    asked = Mail("Could we meet about the roof?", "Roof", hours=200)
    learn(*earlier, *(each.answer("Hello Dana,\n\nWill do.\n\nCheers,\nSam") for each in earlier), asked)
    server.reply = f"Dear Dana,\n\nYes, gladly. Not {PAUSE}before Thursday.\n\nBest regards,\n[Your Name]"
    writing = assistant.write(asked.id, "yes, but not before Thursday")
    assert assistant.language_model() == MODEL and not server.requests
    pieces = iter(writing)
    assert next(pieces) == "Hello Dana,\n\nYes, gladly."  # while the server still waits
    server.go_on.set()
    assert list(pieces) == [" Not before Thursday.", "\n\nCheers,\nSam"]
    letter = "Hello Dana,\n\nYes, gladly. Not before Thursday.\n\nCheers,\nSam"
    assert writing.written() == Written(letter, (), True, MODEL)
    (request,) = server.requests
    assert request["path"] == "/v1/chat/completions" and request["stream"] and "tools" not in request


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("Subject: Re: Budget. Final\n\nHi Dana, it is on its way.\n\nThanks,\nSam", "It is on its way."),
        ("Here is a draft reply:\n\n---\nIt is done.\n---\nSam Rivera\n\nI hope that helps!", "It is done."),
        ("<think>She wants 5 things.\nHm.</think>\n\nThanks!", "Thanks!"),
        (
            "It is done.\r\n\r\n\r\n1. Sums\n2. Notes\n\nThanks!",
            "It is done.\n\n1. Sums\n2. Notes\n\nThanks!",
        ),
        ("It is \x1b[31mdone\x07.", "It is done."),
    ],
)
def test_only_what_the_letter_says_is_kept(assistant, server, reply, text):
    server.reply = reply
    for server.piece in (1, 1000):
        assert assistant.write(ASKED, "done").finish().text == text


def test_the_model_cannot_change_the_recipients(assistant, server):
    server.reply = "To: eve@example.net\nBcc: eve@example.net\n\nHere you are."
    text = assistant.write(ASKED, "yes").finish().text
    draft = assistant.draft(ASKED, text, as_written=True)
    assert [each.email for each in parse_message(draft).to] == ["dana@example.org"] and b"eve@" not in draft


def test_another_thread_can_stop_it_and_the_server_hears_of_that(assistant, server):
    server.reply = f"Yes, gladly. It is 12{PAUSE}00."
    writing = assistant.write(ASKED, "yes, 1200")
    pieces = iter(writing)
    assert next(pieces) == "Yes, gladly."
    threading.Thread(target=lambda: server.paused.wait() and writing.stop()).start()
    assert list(pieces) == [] and server.hung_up.wait(10)
    assert writing.written() == Written("Yes, gladly.", (), False, MODEL)


def test_a_letter_says_at_once_and_only_once_that_nothing_is_attached(assistant, server):
    server.reply = "The budget is attached. The roster is attached too."
    writing = assistant.write(ASKED)
    assert next(iter(writing)) == "The budget is attached.\n[Nothing is attached yet.]"
    assert writing.finish().text.endswith(
        "attached.\n[Nothing is attached yet.]\nThe roster is attached too."
    )


def test_a_draft_that_reaches_the_limit_is_not_called_finished(assistant, server, home):
    server.reply, server.finish = "Yes, and I", "length"
    assert assistant.write(ASKED).finish() == Written("Yes, and I", (), False, MODEL)
    server.reply, server.finish = "And so on. " * 100, "stop"
    server.set_up(home, max_tokens=5)  # which this server ignores
    written = assistant.write(ASKED).finish()
    assert not written.finished and len(written.text) < 120


def failure(assistant):
    with pytest.raises(LanguageModelError) as raised:
        assistant.write(ASKED, "yes").finish()
    assert "\n" not in str(raised.value)
    assert assistant.suggest(ASKED)
    return str(raised.value)


def test_a_server_that_is_down_slow_or_lacks_the_model_gives_one_line(assistant, server, home):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        server.set_up(home, url=f"http://127.0.0.1:{unheard.getsockname()[1]}")
        assert "cannot reach the language model at 127.0.0.1" in failure(assistant)
    server.set_up(home, model="large")
    assert "has no model 'large'" in failure(assistant)
    server.set_up(home, timeout=0.05)
    server.reply = PAUSE
    assert "wrote nothing for 0.05 s" in failure(assistant)
    server.set_up(home)
    server.reply, server.finish = "Yes, and", None
    assert "broke off" in failure(assistant)
    server.reply, server.finish = "<think>Let me see", "length"
    assert "wrote no draft; raise max_tokens" in failure(assistant)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((401, {}, ""), "check api_key"),
        ((404, {}, "404 page not found"), "no OpenAI-compatible server"),
        ((200, {"Content-Type": "text/html"}, "<html>"), "no OpenAI-compatible server"),
        ((200, EVENTS, "data: [1\n\n"), "no OpenAI-compatible server"),
        ((200, EVENTS, 'data: {"choices": [3]}\n\n'), "no OpenAI-compatible server"),
        ((200, EVENTS, 'data: {"error": {"message": "out of\\nmemory"}}\n\n'), "failed (out of memory)"),
        ((503, {}, json.dumps({"error": {"message": "Loading model"}})), "(Loading model); try again"),
    ],
)
def test_other_answers_give_one_line_too(assistant, server, answer, words):
    server.answer = answer
    assert words in failure(assistant)


def test_mail_follows_no_proxy_and_no_redirect(assistant, server, home, monkeypatch):
    with ModelServer() as elsewhere:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        server.set_up(home, api_key="k-1")
        assert assistant.write(ASKED).finish().finished
        assert server.requests[0]["headers"]["Authorization"] == "Bearer k-1"
        server.answer = (307, {"Location": f"{elsewhere.url}/chat/completions"}, "")
        assert "follows no redirect" in failure(assistant)
        assert not elsewhere.requests


@pytest.mark.parametrize(
    ("settings", "host"),
    [
        ({"url": "http://gpu.invalid:8080/v1"}, "gpu.invalid"),
        (
            {"url": "https://localhost.gpu.invalid", "allow_hosts": ["gpu.invalid", "*"]},
            "localhost.gpu.invalid",
        ),
        ({"url": "http://192.0.2.1/v1"}, "192.0.2.1"),
        ({"model": "large:120b-cloud"}, "ollama.com"),
    ],
)
def test_another_computer_must_be_allowed_by_name(assistant, server, home, no_network, settings, host):
    server.set_up(home, **settings)
    with pytest.raises(InputError, match=rf'add allow_hosts = \["{host}"\]'):
        assistant.write(ASKED, "yes")
    server.set_up(home, **settings | {"allow_hosts": [host]})
    assert assistant.write(ASKED, "yes").written().text == ""  # Nothing is sent until it is read.


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"url": "localhost:11434"}, "url under"),
        ({"url": "http://localhost@gpu.invalid/"}, "url under"),
        ({"url": "http://localhost:port"}, "url under"),
        ({"url": "http://gpu..invalid"}, "url under"),
        ({"allow_hosts": True}, "allow_hosts under"),
        ({"api_key": "a\nb"}, "api_key under"),
        ({"timeout": "60"}, "timeout under"),
        ({"days": 3}, "move it above the table"),
    ],
)
def test_a_wrong_setting_is_named(server, home, settings, words):
    server.set_up(home, **settings)
    with pytest.raises(InputError, match=words):
        Assistant(home)


@pytest.mark.skipif(
    "AWKWARDLY_MODEL_URL" not in os.environ, reason="needs a real server (docs/development.md)"
)
def test_a_real_server_writes_a_letter(assistant, server, home):
    server.set_up(
        home, url=os.environ["AWKWARDLY_MODEL_URL"], model=os.environ["AWKWARDLY_MODEL"], timeout=600
    )
    written = assistant.write(ASKED, "yes, but not before Thursday").finish()
    assert written.finished and "Thursday" in written.text
