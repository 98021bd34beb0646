import bz2
import gzip
import lzma
import os
from datetime import timedelta

import pytest
from mailbox_tools import NOW, Ledger, arrivals, as_mbox, letter, make_maildir

from awkwardly.errors import MailboxError
from awkwardly.mailboxes import bundle_files, files, maildir, mbox
from awkwardly.mailboxes.opening import open_source
from awkwardly.mailboxes.roles import role_of_path
from awkwardly.mailboxes.source import (
    LOOK_AGAIN,
    Arrived,
    Cursor,
    Filing,
    Flags,
    Gone,
    Outdated,
    Refiled,
    Role,
    Skipped,
)


def write(path, content, *, age=60):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    os.utime(path, (NOW.timestamp() - age,) * 2)
    return path


FORMS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "crlf": lambda content: content.replace(b"\n", b"\r\n"),
    "cr": lambda content: content.replace(b"\n", b"\r"),
    "cr in gzip": lambda content: gzip.compress(content.replace(b"\n", b"\r")),
    "bom": lambda content: b"\xef\xbb\xbf" + content,
    "blank lines": lambda content: b"\r\n\n" + content,
    "utf-16": lambda content: content.decode().encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("in_folder", [False, True])
def test_content_tells_the_kind_in_any_wrapping_and_under_any_name(tmp_path, form, in_folder):
    written = [letter("one", "Grüße\nFrom Zoë\n"), letter("two")]
    for name, content, expected in [
        ("a.eml", as_mbox(*written), written),
        ("b.mbox", written[0], written[:1]),
    ]:
        path = write(tmp_path / f"Zoë's {name} mail" / name, FORMS[form](content))
        changes = Ledger().read(path.parent if in_folder else path)
        assert [change.raw.splitlines() for change in changes] == [each.splitlines() for each in expected]


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("_sent_mail", Role.SENT),
        ("sent-mail-2019.mbox.gz", Role.SENT),
        ("Gesendete Elemente", Role.SENT),
        ("E\u0301le\u0301ments envoye\u0301s", Role.SENT),
        (".INBOX.&AMk-l&AOk-ments envoy&AOk-s", Role.SENT),
        ("[Gmail].Sent Mail", Role.SENT),
        ("Отправленные", Role.SENT),
        ("Archives.sbd/2024", Role.ARCHIVE),
        ("deleted_items/project", Role.TRASH),
        ("INBOX.mbox/0A1B/Data/3/Messages", Role.INBOX),
        ("INBOX/Projects", Role.OTHER),
        ("Consent", Role.OTHER),
        ("R&D", Role.OTHER),
    ],
)
def test_a_folders_name_gives_its_role(path, role):
    assert role_of_path(path.split("/")) is role


def test_a_folder_of_everything(tmp_path):
    root = tmp_path / "Archive" / "export"
    write(root / "inbox/1.", letter("enron"))
    write(root / "sent_items/1.", letter("enron sent"))
    write(root / "spam.eml", as_mbox(letter("named spam")))
    write(root / "new/Sent.mbox", as_mbox(letter("mbox")))
    make_maildir(root / "Maildir", {"new/1": letter("top")})
    make_maildir(root / "Maildir/.Trash", {"cur/2:2,S": letter("binned")})
    write(root / ".git/COMMIT", letter("hidden"))
    write(root / os.fsdecode(b"caf\xe9/\xff.eml"), letter("latin name"))
    (root / "loop").symlink_to(root)
    os.mkfifo(root / "pipe")
    ledger = Ledger()
    ledger.read(root)
    assert {name: filing.role for name, filing in ledger.filed().items()} == {
        "enron": Role.INBOX,
        "enron sent": Role.SENT,
        "named spam": Role.OTHER,
        "mbox": Role.SENT,
        "top": Role.INBOX,
        "binned": Role.TRASH,
        "latin name": Role.OTHER,
    }
    assert all((folder + key).encode() for folder, key in ledger.raws)
    assert ledger.read(root) == []


def test_junk_is_named_and_index_files_are_not(tmp_path):
    for name in ("Inbox.msf", ".DS_Store", "notes.txt"):
        write(tmp_path / name, b"Shopping: milk")
    write(tmp_path / "a.eml", letter("a"))
    write(tmp_path / "empty", b"")
    assert Ledger().read(tmp_path)[1:] == [Skipped(str(tmp_path / "notes.txt"), "not mail")]


def test_spam_and_drafts_are_not_opened(tmp_path):
    make_maildir(tmp_path / "Junk", {"new/1": letter("junk")})
    make_maildir(tmp_path / "INBOX", {"cur/2:2,D": letter("draft")})
    write(tmp_path / "Entwürfe/3.eml", letter("draft"))
    write(tmp_path / "Spam", as_mbox(letter("junk")))
    changes = Ledger().read(tmp_path)
    assert changes[0] == Skipped(str(tmp_path / "Spam"), "a spam folder")
    assert [(each.filing.role, each.raw) for each in changes[1:]] == [(Role.DRAFTS, b"")] * 2 + [
        (Role.SPAM, b"")
    ]


def test_a_maildir_has_flags_in_names_and_a_rename_is_no_new_mail(tmp_path):
    box = make_maildir(tmp_path / "INBOX", {"new/1767607200.a": letter("a"), "cur/b!2,PS": letter("b")})
    ledger = Ledger()
    times = [change.received for change in ledger.read(box)]
    assert times[0] == 1767607200 and times[1] in [int(path.stat().st_mtime) for path in box.glob("*/*")]
    assert ledger.filed()["b"] == Filing(Role.INBOX, Flags.FORWARDED)
    before = (box / "cur").stat()
    (box / "new/1767607200.a").rename(box / "cur/1767607200.a,U=7:2,RST")
    (box / "cur/b!2,PS").unlink()
    os.utime(box / "cur", ns=(before.st_atime_ns, before.st_mtime_ns))  # as on a disk with a coarse clock
    assert ledger.read(box) == [
        Refiled("cur/", "1767607200.a", Filing(Role.TRASH, Flags.ANSWERED)),
        Gone("cur/", "b"),
    ]


def test_with_nothing_new_no_file_is_opened_and_no_copy_looked_up(tmp_path, monkeypatch):
    make_maildir(tmp_path / "INBOX", {"new/1": letter("a")})
    write(tmp_path / "b.eml", letter("b"))
    write(tmp_path / "Sent", as_mbox(letter("c")))
    ledger = Ledger()
    assert len(ledger.read(tmp_path)) == 3
    for module, name in [(files, "read_file"), (maildir, "read_file"), (mbox, "split"), (ledger, "copies")]:
        monkeypatch.setattr(module, name, None)
    assert list(open_source(tmp_path).changes(ledger)) == []


def test_a_file_that_is_saved_over_or_removed(tmp_path):
    write(tmp_path / "a/message.eml", letter("one"))
    write(tmp_path / "b/box", as_mbox(letter("boxed")))
    ledger = Ledger()
    ledger.read(tmp_path)
    write(tmp_path / "a/message.eml", letter("two"), age=30)
    (tmp_path / "b/box").unlink()
    ledger.read(tmp_path)
    assert list(ledger.filed()) == ["two"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_an_mbox_that_grew_is_read_from_where_it_ended(tmp_path, monkeypatch, pack):
    whole, ledger = as_mbox(*map(letter, "abcd")), Ledger()
    path = write(tmp_path / "box", pack(as_mbox(*map(letter, "abc"))[:-4]))  # c is half delivered
    assert arrivals(ledger.read(path)) == ["a", "b", "c"]
    write(path, pack(whole))
    monkeypatch.setattr(ledger, "copies", None)
    assert arrivals(ledger.read(path)) == ["c", "d"]
    assert len(ledger.filings["."]) == 4
    write(path, pack(whole + as_mbox(letter("e"))))
    assert arrivals(ledger.read(path)) == ["e"]


def test_an_interrupted_mbox_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(bundle_files, "_CHECKPOINT_BYTES", 500)
    path, ledger = write(tmp_path / "box", as_mbox(*map(letter, range(20)))), Ledger()
    for change in open_source(path).changes(ledger):
        if isinstance(ledger.note(change), Cursor):
            break
    done = len(ledger.raws)
    assert 0 < done < 20
    assert arrivals(ledger.read(path)) == [str(number) for number in range(done, 20)]


def test_a_change_in_place_is_noticed_even_within_one_tick_of_the_clock(tmp_path):
    content = as_mbox(*(letter(name, headers="X-Mozilla-Status: 0000\n") for name in "abc"))
    path, ledger = tmp_path / "Inbox", Ledger()
    path.write_bytes(content)
    before = path.stat()
    ledger.read(path)
    path.write_bytes(content.replace(b"Status: 0000", b"Status: 0003", 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [(type(each), each.filing.flags) for each in ledger.read(path)] == [(Refiled, Flags.ANSWERED)]


def test_a_compacted_mbox_gives_only_its_differences(tmp_path):
    path, ledger = write(tmp_path / "box", as_mbox(*map(letter, "abc"))), Ledger()
    ledger.read(path)
    write(path, as_mbox(letter("b", headers="Status: RO\n"), *map(letter, "cde")))
    assert [type(change) for change in ledger.read(path)] == [Arrived, Arrived, Gone]
    write(path, b"")
    ledger.read(path)
    assert ledger.filed() == {}


def test_since_leaves_out_older_mail_until_it_is_widened(tmp_path):
    write(tmp_path / "box", as_mbox(letter("old box", days_ago=99), letter("new box")))
    write(tmp_path / "old.eml", letter("old file", days_ago=99))
    make_maildir(tmp_path / "dir", {"new/1": letter("old dir", days_ago=99)})
    ledger = Ledger()
    assert arrivals(ledger.read(tmp_path, since=NOW - timedelta(days=9))) == ["new box"]
    assert sorted(arrivals(ledger.read(tmp_path))) == ["old box", "old dir", "old file"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "does not exist"),
        (b"", "holds no mail"),
        (b"%PDF-1.7", "is not mail"),
        (b"From here on, nothing.\nBye.", "is not mail"),
        (gzip.compress(b"words"), "holds no mail"),
        (gzip.compress(as_mbox(letter("a")))[:-20], "cut short or damaged"),
        (b"BZh9 is how it starts", "cut short or damaged"),
        (b"\xff\xfe\x00\xd8a\x00", "cut short or damaged"),
    ],
)
def test_a_file_without_mail_is_one_line_and_leaves_no_trace(tmp_path, content, cause):
    path, ledger = tmp_path / "file", Ledger()
    if content is not None:
        write(path, content)
    with pytest.raises(MailboxError, match=f"^{path} .*{cause}"):
        ledger.read(path)
    assert not ledger.positions


def test_a_folder_without_mail_is_an_error_but_a_new_maildir_is_not(tmp_path):
    with pytest.raises(MailboxError, match="holds no mail"):
        Ledger().read(tmp_path)
    assert Ledger().read(make_maildir(tmp_path / "Sent")) == []


@pytest.mark.parametrize(("name", "remedy"), [("mail", "permissions"), ("Library/Mail", "Full Disk Access")])
def test_a_forbidden_folder_names_the_remedy(tmp_path, monkeypatch, name, remedy):
    def forbidden(path):  # file modes would not stop root
        raise PermissionError(1, "Operation not permitted")

    (tmp_path / name).mkdir(parents=True)
    with monkeypatch.context() as patch, pytest.raises(MailboxError, match=remedy):
        patch.setattr(os, "scandir", forbidden)
        open_source(tmp_path / name)


def test_an_unreadable_file_is_counted_and_tried_again(tmp_path, monkeypatch):
    box, ledger, real = (
        make_maildir(tmp_path, {"new/1": letter("a"), "new/2": letter("b")}),
        Ledger(),
        maildir.read_file,
    )

    def forbidden(path, limit):
        if path.endswith("1"):
            raise PermissionError(13, "Permission denied")
        return real(path, limit)

    with monkeypatch.context() as patch:
        patch.setattr(maildir, "read_file", forbidden)
        assert ledger.read(box)[0] == Skipped(f"{box}/new/1", "cannot be read (permission denied)")
    assert arrivals(ledger.read(box)) == ["a"]


@pytest.mark.parametrize("place", ["cur/", ""])
def test_files_are_read_again_newest_first(tmp_path, place):
    root = make_maildir(tmp_path / "mail")
    for name, delivered in (("old", 1_600_000_000), ("new", 1_700_000_000)):
        (file := root / f"{place}{delivered}.eml").write_bytes(letter(name))
        os.utime(file, (delivered, delivered))
    ledger = Ledger()
    assert arrivals(ledger.read(root)) == ["old", "new"]
    for folder, filings in ledger.filings.items():
        ledger.positions[folder] = LOOK_AGAIN
        filings.update({key: Outdated(*filing) for key, filing in filings.items()})
    assert arrivals(ledger.read(root)) == ["new", "old"]
