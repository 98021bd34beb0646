"""The host without Thunderbird: its messages, its answers, and installing it."""

import base64
import io
import json
import struct
import subprocess
import sys
import zipfile
from dataclasses import replace
from types import SimpleNamespace

import pytest
from invented import ME, Mail
from mails import BUDGET, EARLIER, NOW, ROOM, SCAM, UNLEARNED, WORK, learn_into
from model_server import PAUSE, ModelServer
from waiting import eventually

from awkwardly import Assistant, __version__
from awkwardly.errors import InputError
from awkwardly.thunderbird import installing, wire
from awkwardly.thunderbird.host import Answers, Host


def framed(body):
    body = body if isinstance(body, bytes) else json.dumps({"protocol": wire.PROTOCOL} | body).encode()
    return struct.pack("=I", len(body)) + body


def answer_from(stream):
    return json.loads(stream.read(struct.unpack("=I", stream.read(4))[0]))


def raw(mail):
    return base64.b64encode(mail.raw).decode()


class Asker:
    """Stands where the stream to Thunderbird would."""

    def __init__(self, assistant, troubles=tuple):
        self.answers, self._host = [], Host(assistant, Answers(self), troubles)

    def write(self, whole):
        self.answers.append(answer_from(io.BytesIO(whole)))

    def flush(self):
        pass

    def send(self, do, **fields):
        self._host.take(wire.Request(do=do, **fields))

    def __call__(self, do, **fields):
        self.answers.clear()
        self.send(do, number=7, **fields)
        (answer,) = eventually(lambda: [each for each in self.answers if "piece" not in each])
        assert answer["number"] == 7
        return answer.get("error") or answer["result"]


@pytest.fixture
def assistant(home):
    learn_into(home)
    with Assistant(home) as opened:
        yield opened


@pytest.fixture
def ask(assistant):
    return Asker(assistant)


@pytest.mark.parametrize(
    ("stream", "fault"),
    [
        (b"\x01\x00", "cut short"),
        (framed({"do": "read"})[:-1], "cut short"),
        (b"\xff\xff\xff\xff", "the limit is"),
        (framed(b""), "not JSON"),
        (framed(b'"\xff"'), "not JSON"),
        (framed(b"[" * 200_000), "not JSON"),
        (framed(b"9" * 200_000), "not JSON"),
        (framed(b"[" + b"[]," * 200_000 + b"0]"), "too many parts"),
        (framed(b"[]"), "no JSON object"),
        (framed({"number": True}), "wrong type"),
        (framed({"send": "now"}), "unknown"),
        (framed({"protocol": 0}), "another version"),
    ],
)
def test_what_is_no_request_is_refused_with_its_cause(stream, fault):
    requests = wire.requests(io.BytesIO(framed({"number": 1, "text": "Zoë"}) + stream))
    assert next(requests) == wire.Request(wire.PROTOCOL, 1, text="Zoë")
    with pytest.raises(InputError, match=fault):
        next(requests)


def test_a_bad_request_gets_one_line_and_the_next_is_answered(ask):
    assert "no request 'send'" in ask("send")
    assert "base 64" in ask("read", raw="é")
    assert "it is empty" in ask("read")
    assert "no account" in ask("done", account="other", id="0000")
    assert "cannot tell when" in ask("snooze", raw=raw(BUDGET), text="whenever")
    assert ask("read", raw=raw(BUDGET))["state"] == "needed"


def test_no_mail_makes_an_answer_too_long_for_thunderbird(ask, assistant):
    crowd = ", ".join(f"person{number}@example.net" for number in range(9000))
    huge = Mail("Could you send me the plan?", "😀" * 100_000, to=f"{crowd}, {ME}", hours=NOW)
    assert ask("read", raw=raw(huge))["written_to"][0] == "sam@example.com"
    assistant.add(replace(huge, to=ME).raw)
    assert max(len(row["subject"]) for row in ask("inbox")["rows"]) == 301
    assert "too long" in ask("letter", raw=raw(BUDGET), text="word " * 300_000)


def test_the_bar_says_what_became_of_a_message(ask, assistant):
    assistant.dismiss(ROOM.id)
    own = BUDGET.answer("Which year's budget do you mean?")
    mails = {"needed": BUDGET, "closed": EARLIER[0], "dismissed": ROOM, "own": own}
    assert {ask("read", raw=raw(mail))["state"]: mail for mail in mails.values()} == mails


def test_an_old_request_from_a_muted_sender_is_not_said_to_be_dealt_with(ask, assistant):
    assistant.add((old := replace(ROOM, subject="Hall", id="hall@example.net", hours=NOW - 24 * 30)).raw)
    assistant.mute("ivo@example.net")
    assert ask("read", raw=raw(old))["state"] == "muted"


def test_an_earlier_message_of_a_snoozed_row_is_not_said_to_be_dealt_with(ask, assistant):
    assistant.add((more := ROOM.answer("Can we have tea too?", sender=ROOM.sender, to=ME, after=0.5)).raw)
    assistant.snooze(more.id, "reply")
    bar = ask("read", raw=raw(ROOM))
    assert bar["state"] == "snoozed"
    ask("snooze", account=bar["account"], id=bar["id"], undo=True)
    assert assistant.is_open(ROOM.id)


def test_the_list_gives_a_strangers_address_beside_their_name(ask):
    addresses = {row["subject"]: row["address"] for row in ask("inbox")["rows"]}
    assert (addresses["Budget"], addresses["Room"]) == ("", "ivo@example.net")


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("text/plain", "-----BEGIN PGP MESSAGE-----\n\nhQEMA0000\n-----END PGP MESSAGE-----"),
        ("application/pkcs7-mime; smime-type=enveloped-data", "MIAGCSqGSIb3DQEHA6CA"),
        (
            "multipart/encrypted; boundary=b",
            "--b\nContent-Type: application/pgp-encrypted\n\nVersion: 1\n"
            "--b\nContent-Type: application/octet-stream\n\nhQEMA0000\n--b--",
        ),
    ],
    ids=["inline", "s/mime", "pgp/mime"],
)
def test_encrypted_mail_is_not_said_to_need_no_answer(ask, kind, body):
    assert ask("read", raw=raw(Mail(body, "...", headers={"Content-Type": kind})))["state"] == "encrypted"


def test_a_borrowed_message_id_does_not_borrow_the_verdict(ask):
    bar = ask("read", raw=raw(replace(SCAM, id=BUDGET.id)))
    assert bar["warnings"] and not bar["id"] and not bar["suggestions"]


def test_a_forged_copy_of_a_stored_message_is_judged_by_its_own_headers(ask):
    headers = {
        "Authentication-Results": "mx.example.com; dmarc=fail header.from=example.org",
        "Reply-To": "dana.office@gmail.com",
    }
    bar = ask("read", raw=raw(replace(BUDGET, body=f"{BUDGET.body}\n\nPS: It is the same.", headers=headers)))
    assert bar["id"] == ask("read", raw=raw(BUDGET))["id"] != ""
    assert bar["warnings"] and not bar["suggestions"]


def test_a_message_in_two_accounts_is_put_away_in_the_one_that_it_was_sent_to(ask, assistant, home):
    shared = replace(UNLEARNED, to=WORK)
    with Assistant(home, me=WORK, account="work") as work, assistant.another("default") as default:
        for each in (default, work):
            each.add(shared.raw)
        bar = ask("read", raw=raw(shared))
        assert ask("done", account=bar["account"], id=bar["id"]) is None
        assert (work.is_open(shared.id), default.is_open(shared.id)) == (False, True)


def test_acting_on_a_message_does_not_bring_back_a_forgotten_sender(ask, assistant):
    assistant.forget("ivo@example.net")
    assert ask("read", raw=raw(ROOM))["asks"]
    assert "forgotten" in ask("done", raw=raw(ROOM))
    assert assistant.stored_as(ROOM.raw) is None


def test_a_failing_source_changes_the_revision_and_marks_the_list(assistant):
    troubles = []
    ask = Asker(assistant, troubles.copy)
    assert not ask("inbox")["is_failing"]
    before = ask("revision")
    troubles.append("imap.example.com refused the password")
    assert ask("revision") != before
    assert ask("inbox")["is_failing"] and ask("inbox")["notes"][0] == troubles[0]


def test_with_no_mail_learned_it_suggests_and_stores_nothing(home):
    ask = Asker(Assistant(home))
    bar = ask("read", raw=raw(BUDGET))
    assert bar["suggestions"] and not bar["has_home"]
    assert "Yes." in ask("letter", raw=raw(BUDGET), text="Yes.")
    assert "no mail is known" in ask("done", raw=raw(BUDGET))
    assert "No mail is known" in ask("inbox")["notes"][0]
    assert not home.exists()


def test_messages_are_read_while_a_draft_is_written_and_after_its_server_has_failed(ask, home):
    with ModelServer(f"Yes. It is{PAUSE} ready.") as server:
        server.set_up(home)
        ask.send("write", number=1, raw=raw(UNLEARNED), text="yes")
        eventually(server.paused.is_set)
        assert ask("read", raw=raw(BUDGET))["model"] == "small-model"
        ask.send("stop", number=2, stops=1)
        eventually(lambda: [each for each in ask.answers if each["number"] == 1 and "result" in each])
        server.set_up(home, model="absent")
        assert "absent" in ask("write", raw=raw(BUDGET))
        assert "scam" in ask("write", raw=raw(SCAM)) and len(server.requests) == 2
        assert ask("read", raw=raw(BUDGET))["suggestions"]


@pytest.fixture
def user(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    return tmp_path / "user"


def test_the_installed_host_takes_new_mail_by_itself_and_ends_with_its_input(user, tmp_path):
    maildir = learn_into(home := tmp_path / "it's $HOME")
    (maildir / "new" / "late").write_bytes(UNLEARNED.raw)
    launcher = installing.install(home, None, {}).launcher
    with subprocess.Popen(
        [launcher, "a manifest", "an id"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as host:

        def subjects():
            host.stdin.write(framed({"do": "inbox"}))
            host.stdin.flush()
            return [row["subject"] for row in answer_from(host.stdout)["result"]["rows"]]

        eventually(lambda: "Floor plan" in subjects())
        host.stdin.close()
        assert (host.stdout.read(), host.wait()) == (b"", 0)


def test_a_host_that_cannot_start_tells_the_addon_why(user, home):
    home.mkdir()
    (home / "config.toml").write_text("days = 0")
    done = subprocess.run([installing.install(home, None, {}).launcher], input=b"", capture_output=True)
    answer = answer_from(io.BytesIO(done.stdout))
    assert (done.returncode, answer["number"]) == (1, 0) and "days is 0" in answer["error"]


@pytest.mark.parametrize(
    ("platform", "folder"),
    [("linux", ".mozilla/native-messaging-hosts"), ("darwin", "Library/Mozilla/NativeMessagingHosts")],
)
def test_install_names_only_its_own_addon_and_remove_leaves_no_file(user, home, platform, folder):
    files = installing.install(home, "work", {"PATH": "/opt/my tools"}, platform)
    manifest = json.loads((user / folder / "awkwardly.json").read_text())
    with zipfile.ZipFile(files.addon) as archive:
        addon = json.loads(archive.read("manifest.json"))
    assert manifest["allowed_extensions"] == [addon["browser_specific_settings"]["gecko"]["id"]]
    assert (manifest["path"], addon["version"]) == (str(files.launcher), __version__)
    assert not {"compose.send", "messages.send", "messagesMove", "messagesDelete"} & set(addon["permissions"])
    assert (
        "export PATH='/opt/my tools'\n" in (script := files.launcher.read_text())
        and "--account=work" in script
    )
    assert len(installing.remove(platform)) == 3
    assert [each for each in user.rglob("*") if each.is_file()] == installing.remove(platform) == []


def test_on_windows_the_registry_points_to_the_manifest(user, monkeypatch):
    keys = {}
    registry = SimpleNamespace(
        HKEY_CURRENT_USER="HKCU",
        REG_SZ=1,
        SetValue=lambda root, key, kind, value: keys.update({f"{root}\\{key}": value}),
        DeleteKey=lambda root, key: keys.pop(f"{root}\\{key}"),
    )
    monkeypatch.setitem(sys.modules, "winreg", registry)
    files = installing.install("D:\\100% Zoë & co\\", None, {}, "win32")
    assert keys == {r"HKCU\Software\Mozilla\NativeMessagingHosts\awkwardly": str(files.manifest)}
    assert files.launcher.name == "host.bat"
    assert files.launcher.read_bytes().endswith('"--home=D:\\100%% Zoë & co\\\\"\r\n'.encode())
    installing.remove("win32")
    assert keys == {}
