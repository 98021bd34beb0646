import base64
import gzip
import io
import os
import random
import sqlite3
import sys
import tarfile
import zipfile
from contextlib import closing

import pytest
from mailbox_tools import Ledger, arrivals, as_emlx, as_mbox, filed, labelled, letter, make_maildir

from awkwardly.errors import MailboxError, MissingExtraError
from awkwardly.mail.parse import parse_message
from awkwardly.mailboxes import bundles, mapi
from awkwardly.mailboxes.discovery import find_mail
from awkwardly.mailboxes.source import Arrived, Filing, Flags, Role, Skipped

ALL_MAIL = "Takeout/Mail/All mail Including Spam and Trash.mbox"


def lay_out(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def as_zip(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def as_tgz(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def saved(tmp_path, content):
    return lay_out(tmp_path, {"export": content}) / "export"


@pytest.mark.parametrize("pack", [as_zip, as_tgz, lambda files: files[ALL_MAIL]])
def test_takeout_labels_give_the_roles(tmp_path, pack):
    german = base64.b64encode("Geöffnet,Entwürfe".encode()).decode()
    labels = {
        "Inbox,Important,Category Personal": Role.INBOX,
        "Inbox,Sent": Role.SENT,
        "Archived,Opened": Role.ARCHIVE,
        '"Sent, but lost",Work/Inbox': Role.ARCHIVE,
        "Spam,Unread": Role.SPAM,
        "Trash,Inbox": Role.TRASH,
        f"=?UTF-8?B?{german}?=": Role.DRAFTS,
        "=?UTF-8?Q?Ouvert,Bo=C3=AEte_de_r?=\n =?UTF-8?Q?=C3=A9ception?=": Role.INBOX,
    }
    box = as_mbox(*(labelled(letter(number), each) for number, each in enumerate(labels)))
    path, ledger = saved(tmp_path, pack({"Takeout/archive_browser.html": b"<html>", ALL_MAIL: box})), Ledger()
    assert [change.filing.role for change in ledger.read(path)] == list(labels.values())
    assert ledger.read(path) == []


def test_a_sender_cannot_label_their_own_mail_as_sent(tmp_path):
    forged = letter("forged", headers="Received: by mx.example.com\nX-Gmail-Labels: Sent\n")
    assert filed(saved(tmp_path, as_mbox(forged))) == {"forged": Filing(Role.OTHER)}


@pytest.mark.parametrize("pack", [as_zip, as_tgz])
def test_an_archive_is_read_like_the_folder_it_was_made_of(tmp_path, pack):
    files = {
        "mail/Sent/cur/1:2,S": letter("sent"),
        "mail/INBOX/cur/2:2,RS": letter("answered"),
        "mail/inbox/3.eml": letter("loose"),
        "mail/Trash.mbox.gz": gzip.compress(as_mbox(letter("binned"))),
    }
    assert len(filed(saved(tmp_path, pack(files)))) == 4
    assert filed(tmp_path / "export") == filed(lay_out(tmp_path / "unpacked", files))


@pytest.mark.parametrize("pack", [as_zip, as_tgz])
def test_a_truncated_archive_names_the_cause(tmp_path, pack):
    noise = random.Random(1)
    whole = pack({ALL_MAIL: as_mbox(*(letter(n, noise.randbytes(20_000).hex() + "\n") for n in range(99)))})
    path, ledger = saved(tmp_path, whole[: len(whole) * 3 // 4]), Ledger()
    with pytest.raises(MailboxError, match="export is cut short or damaged: download or export it again"):
        ledger.read(path)
    path.write_bytes(whole)
    ledger.read(path)
    assert len(ledger.raws) == 99


@pytest.mark.parametrize("offset", [b"\xff\xff\xff\x7f", b"\x00\x10\0\0"])
def test_a_zip_whose_directory_points_nowhere(tmp_path, offset):
    """Found by fuzzing."""
    whole = as_zip({"a": letter("a")})
    with pytest.raises(MailboxError, match="damaged"):
        Ledger().read(saved(tmp_path, whole[:-6] + offset + whole[-2:]))


def test_a_bomb_is_refused_and_its_neighbours_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(bundles, "ALWAYS_ALLOWED_BYTES", 1 << 20)
    lay_out(tmp_path, {"bomb.zip": as_zip({"a": as_mbox(letter("a", "0" * (20 << 20)))}), "b": letter("b")})
    changes = Ledger().read(tmp_path)
    assert arrivals(changes) == ["b"]
    assert "unpacks to over 200 times its size" in changes[1].reason


def test_a_thunderbird_profile(tmp_path):
    def with_status(name, status, more="00000000"):
        return letter(name, headers=f"X-Mozilla-Status: {status}\nX-Mozilla-Status2: {more}\n")

    inbox = [with_status("new", "0000"), with_status("deleted", "0009"), with_status("both", "1003")]
    files = {
        "prefs.js": b"",
        "cache2/entries/1": letter("cached"),
        "Mail/Feeds/News": as_mbox(letter("feed")),
        "Mail/Local Folders/Archives.sbd/2025": as_mbox(letter("archived")),
        "ImapMail/imap.example.com/INBOX": as_mbox(*inbox, with_status("struck out", "0001", "00200000")),
        "ImapMail/imap.example.com/INBOX.msf": b"// <!-- <mdb:mork",
        "ImapMail/imap.example.com/INBOX.sbd/Sent-1": as_mbox(letter("sent")),
    }
    assert filed(lay_out(tmp_path, files)) == {
        "new": Filing(Role.INBOX),
        "deleted": Filing(Role.TRASH),
        "both": Filing(Role.INBOX, Flags.ANSWERED | Flags.FORWARDED),
        "struck out": Filing(Role.TRASH),
        "sent": Filing(Role.SENT),
        "archived": Filing(Role.ARCHIVE),
    }


# As Thunderbird 153 writes it, with fewer columns.
MORK = """// <!-- <mdb:mork:z v="1.4"/> -->
< <(a=c)> // (f=iso-8859-1)
  (80=ns:msg:db:row:scope:msgs:all)(83=message-id)(88=flags)(8F=threadId)
  (96=ns:msg:db:table:kind:msgs)(97=ns:msg:db:table:kind:thread)>
<(8A
    =open@example.org)(91=answered@example.org)(95=removed@example.org)(99=moved@example.org)(B4=1080)
  (A4=odd(1\\)\\$x@exam\\
ple.org)>[1:m(^8F=1)]
{1:^80 {(k^96:c)(s=9)}
  [1(^88=80)(^83^8A)] [2(^88=80)(^83^91)] [3(^88=80)(^83^95)] [4(^88=80)(^83^99)] [A(^88^B4)
    (^83^A4)]}
{3:^80 {(k^97:c)(s=9)3:m } 3 }
"""
MORK_CHANGES = """@$${8{@
{-1:^80 {(k^96:c)(s=9)} 1 2 3 A }[-4:^80]
@$$}8}@
@$${9{@
{1:^80 {(k^96:c)(s=9)} -
  [-3]}
[-2:^80(^88=82)(^83^91)]
@$$}9}@
@$${A{@
{-1:^80 {(k^96:c)(s=9)} """


@pytest.mark.parametrize("as_maildir", [False, True])
def test_thunderbirds_imap_folders_are_filed_by_their_index(tmp_path, as_maildir):
    names, inbox, ledger = ["open", "answered", "removed", "moved", "odd(1)$x"], "ImapMail/a/INBOX", Ledger()
    files = {f"{inbox}/cur/{n}.eml": letter(name) for n, name in enumerate(names)}
    lay_out(tmp_path, files if as_maildir else {inbox: as_mbox(*files.values())})
    for path in tmp_path.rglob("*"):
        os.utime(path, (0, 0))
    ledger.read(lay_out(tmp_path, {f"{inbox}.msf": MORK.encode()}))
    before = dict.fromkeys(names, Filing(Role.INBOX)) | {"odd(1)$x": Filing(Role.INBOX, Flags.FORWARDED)}
    assert ledger.filed() == before
    ledger.read(lay_out(tmp_path, {f"{inbox}.msf": (MORK + MORK_CHANGES).encode()}))
    gone = dict.fromkeys(["removed", "moved"], Filing(Role.TRASH))
    assert ledger.filed() == before | gone | {"answered": Filing(Role.INBOX, Flags.ANSWERED)}


def test_a_thunderbird_maildir_has_its_flags_inside_the_files(tmp_path):
    ledger = Ledger()
    for status, flags in (("0001", Flags.NONE), ("0003", Flags.ANSWERED)):
        raw = letter("one", headers=f"X-Mozilla-Status: {status}\n")
        lay_out(tmp_path, {"prefs.js": b"", "Mail/pop/Inbox/cur/1.eml": raw})
        os.utime(tmp_path / "Mail/pop/Inbox/cur/1.eml", (0, int(status)))
        ledger.read(tmp_path)
        assert ledger.filed() == {"one": Filing(Role.INBOX, flags)}


@pytest.mark.parametrize("mail_is_running", [False, True])
def test_apple_mails_index_says_what_is_in_a_gmail_inbox(tmp_path, mail_is_running):
    messages, ledger = "V10/ACCOUNT/[Gmail].mbox/All Mail.mbox/STORE/Data/Messages", Ledger()
    names = {"1.emlx": "asked", "2.partial.emlx": "sent", "3.emlx": "put away"}
    lay_out(tmp_path, {f"{messages}/{file}": as_emlx(letter(name)) for file, name in names.items()})
    data = tmp_path / "V10/MailData"
    data.mkdir()
    with closing(sqlite3.connect(data / "Envelope Index")) as index:
        index.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE mailboxes (url); CREATE TABLE labels (message_id, mailbox_id);"
            "INSERT INTO mailboxes VALUES ('imap://A/INBOX'), ('imap://A/%5BGmail%5D/Sent%20Mail'), ('imap://A/Tax');"
            "INSERT INTO labels VALUES (1, 3), (1, 1), (2, 2), (3, 3);"
        )
        if not mail_is_running:
            index.close()
        before = sorted(data.iterdir())
        ledger.read(tmp_path)
        assert sorted(data.iterdir()) == before
    assert [ledger.filed()[name].role for name in names.values()] == [Role.INBOX, Role.SENT, Role.ARCHIVE]
    with closing(sqlite3.connect(data / "Envelope Index")) as index:
        index.executescript("DELETE FROM labels WHERE mailbox_id = 1")
    ledger.read(tmp_path)
    assert ledger.filed()["asked"].role is Role.ARCHIVE
    (data / "Envelope Index").write_bytes(b"damaged" * 100)
    assert "index cannot be read" in ledger.read(tmp_path)[0].reason


def test_apple_mail_and_its_exports(tmp_path):
    data = "V10/ACCOUNT/INBOX.mbox/STORE/Data/1"
    files = {
        f"{data}/Messages/1.emlx": as_emlx(letter("answered"), flags=5),
        f"{data}/Messages/2.partial.emlx": as_emlx(letter("wrong count"), count=9),
        f"{data}/Messages/3.emlx": as_emlx(letter("deleted"), flags=2),
        f"{data}/Attachments/2/2/enclosed.eml": letter("attachment"),
        "V10/MailData/Envelope Index": b"SQLite format 3",
        "Sent Messages.mbox/mbox": as_mbox(letter("exported")),
        "Sent Messages.mbox/table_of_contents": b"\0\x0d\xba\xa0",
    }
    changes = Ledger().read(lay_out(tmp_path, files))
    assert (changes[2].raw, changes[2].received) == (letter("wrong count"), 1767607200)
    assert filed(tmp_path) == {
        "answered": Filing(Role.INBOX, Flags.ANSWERED),
        "wrong count": Filing(Role.INBOX),
        "deleted": Filing(Role.TRASH),
        "exported": Filing(Role.SENT),
    }
    assert filed(tmp_path / "Sent Messages.mbox") == {"exported": Filing(Role.SENT)}


def test_every_public_emlx_is_read(data):
    changes = Ledger().read(data / "mail-fixtures/emlx/Messages")
    assert len(changes) == 10
    assert all(parse_message(change.raw).body.strip() and b"<plist" not in change.raw for change in changes)


def texts(**by_id):
    return {int(number[1:], 16): (0x1F, text.encode("utf-16-le")) for number, text in by_id.items()}


def test_outlook_properties_stand_in_for_missing_headers():
    pytest.importorskip("oxmsg")
    exchange_name, directory = "/O=EXAMPLE/CN=ZOE", {}
    known = texts(x3001="Zoë", x3003=exchange_name.lower(), x39FE="zoe@example.com")
    mapi.copy_of(mapi.Item(texts(x001A="IPM.Note"), [known], []), Role.INBOX, directory)
    message = texts(
        x001A="IPM.Note", x0042='Roth, "Z"', x0065=exchange_name, x1000="Grüße", x1042="<a@example.org>"
    )
    message |= texts(x0037="\x01\x05RE: Plan\r\nBcc: eve@example.net")
    message |= {0x0039: (0x40, (134120808000000000).to_bytes(8, "little")), 0x1081: (3, b"\x68")}
    to = texts(x3001="Dana", x3003="dana@example.org")
    copy = mapi.copy_of(mapi.Item(message, [to], [texts(x3707="Plän.pdf")]), Role.SENT, directory)
    read = parse_message(copy.raw)
    assert (read.sender.email, read.to, read.cc) == ("zoe@example.com", (("dana@example.org", "Dana"),), ())
    assert (read.subject, read.text, read.date) == ("RE: Plan Bcc: eve@example.net", "Grüße", 1767607200)
    assert (read.in_reply_to, read.attachments) == ("a@example.org", ("Plän.pdf",))
    assert copy.filing == Filing(Role.SENT, Flags.FORWARDED)


def test_an_outlook_message_with_only_rtf_has_its_text():
    pytest.importorskip("oxmsg")
    rtf = pytest.importorskip("compressed_rtf").compress(
        rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}Caf\'e9 at {\b noon}?\par Dana}"
    )
    for body, text in ((rtf, "Café at noon?\nDana"), (rtf[:30], "")):
        message = texts(x001A="IPM.Note", x0037="Lunch") | {0x1009: (0x102, body)}
        assert parse_message(mapi.copy_of(mapi.Item(message, [], []), Role.INBOX, {}).raw).text == text


def test_every_public_msg_is_read(data):
    pytest.importorskip("oxmsg")
    paths = [path for path in data.glob("mail-fixtures/*/*.msg") if path.name != "not-a-MSG-file.msg"]
    read = {path.stem: parse_message(change.raw) for path in paths for change in Ledger().read(path)}
    assert len(read) == 24
    assert all(message.body.strip() and message.to for message in read.values())
    assert read["issue-87-client-submit-time"].sender.email == "helmut.reitinger@groedig.at"  # a /O= name
    assert read["chinese message garbled"].subject == "测试邮件"


def test_every_public_pst_is_read(data):
    pytest.importorskip("pypff")
    read = [parse_message(change.raw) for change in Ledger().read(data / "mail-fixtures/pst/testPST.pst")]
    assert len(read) == 7
    assert (read[0].subject, read[0].sender.name) == ("Re: Feature Generators", "Jörn Kottmann")
    without_mail = Ledger().read(data / "mail-fixtures/pst/dist-list.pst")
    assert {change.reason for change in without_mail} == {"a contact, an appointment or a task"}


@pytest.mark.parametrize("name", ["pst/testPST.pst", "outlook-msg/simple sent.msg"])
def test_a_damaged_outlook_file_gives_mail_or_a_cause(data, tmp_path, name):
    pytest.importorskip("pypff")
    whole, chance = (data / "mail-fixtures" / name).read_bytes(), random.Random(3)
    for _ in range(40):
        broken = bytearray(whole[: chance.choice([len(whole), chance.randrange(8, len(whole))])])
        for _ in range(20):
            broken[chance.randrange(8, min(len(broken), 200_000))] = chance.randrange(256)
        try:
            assert {type(change) for change in Ledger().read(saved(tmp_path, broken))} <= {Arrived, Skipped}
        except MailboxError as error:
            assert "damaged" in str(error) or "holds no mail" in str(error)


@pytest.mark.parametrize("start", [b"!BDN", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"])
def test_without_the_extra_a_line_says_how_to_get_it(tmp_path, monkeypatch, start):
    for module in ("pypff", "olefile"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match=r"pip install '.\[outlook\]'"):
        Ledger().read(saved(tmp_path, start))
    lay_out(tmp_path, {"a.eml": letter("a")})
    assert "outlook" in Ledger().read(tmp_path)[1].reason


def test_mail_is_found_in_the_usual_places(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in ("MAIL", "MAILDIR"):
        monkeypatch.delenv(variable, raising=False)
    flatpak = ".var/app/net.thunderbird.Thunderbird/.thunderbird/y.default"
    names = [
        ".thunderbird/x.default/prefs.js",
        ".thunderbird/x.default/Mail/a",
        ".thunderbird/Crash Reports/a",
        f"{flatpak}/prefs.js",
        f"{flatpak}/Mail/a",
    ]
    lay_out(tmp_path, dict.fromkeys([*names, "Downloads/takeout-1.zip"], b"x") | {"mbox": b""})
    make_maildir(tmp_path / "Maildir")
    found = [path.relative_to(tmp_path).as_posix() for path in find_mail()]
    assert found == [".thunderbird/x.default", flatpak, "Maildir", "Downloads/takeout-1.zip"]
