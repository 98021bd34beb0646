import pytest
from gmail_front import ALL_MAIL, FOLDERS, gmail_front
from mailbox_tools import Ledger, arrivals, letter

from awkwardly.mailboxes.imap.client import rows_of
from awkwardly.mailboxes.imap.folders import Folder, filing_of
from awkwardly.mailboxes.opening import open_source
from awkwardly.mailboxes.source import Filing, Mark, Place, Refiled, Role


@pytest.fixture
def gmail(start_dovecot):
    account = start_dovecot(folders=FOLDERS, tls=False).account()
    for name, label, view in [
        ("in", "L_Inbox", "INBOX"),
        ("out", "L_Sent", "[Gmail]/Gesendet"),
        ("kept", "L_work", "work"),
    ]:
        account.append(ALL_MAIL, letter(name), flags=[label])
        account.append(view, letter(name))
    account.append(ALL_MAIL, letter("autosaved"), flags=["L_Draft"])
    account.append("[Gmail]/Papierkorb", letter("binned"))
    with gmail_front(account) as account.url:
        yield account


def test_each_message_comes_once_and_its_labels_file_it(gmail):
    ledger = Ledger()
    assert sorted(arrivals(ledger.read(gmail.url, login=gmail.login))) == ["binned", "in", "kept", "out"]
    roles = {name: filing.role for name, filing in ledger.filed().items()}
    assert roles == {"in": Role.INBOX, "out": Role.SENT, "kept": Role.ARCHIVE, "binned": Role.TRASH}
    with gmail.client(ALL_MAIL) as client:
        client.remove_flags([1], ["L_Inbox"])
    (archived,) = ledger.read(gmail.url, login=gmail.login)
    assert (type(archived), archived.filing) == (Refiled, Filing(Role.ARCHIVE))


def test_a_tag_is_a_label(gmail):
    ledger = Ledger()
    ledger.read(gmail.url, login=gmail.login)
    place = Place(ALL_MAIL, min(ledger.copies(ALL_MAIL)))
    with open_source(gmail.url, login=gmail.login).writer() as writer:
        writer.set_mark(Mark.TAG, place, on=True)
        assert gmail.flags(ALL_MAIL)[1] == {"L_Inbox", "L_awkwardly"}
        assert writer.marks(Mark.TAG, [place]) == {place: True}
        assert writer.marked(Mark.TAG) == {place: "in@example.org"}
        writer.set_mark(Mark.TAG, place, on=False)
        assert "[Gmail]/Entwurf" in writer.draft_folders()[0].name
    assert gmail.flags(ALL_MAIL)[1] == {"L_Inbox"}


def test_responses_in_any_order_with_awkward_labels():
    data = [
        rb'1 (X-GM-LABELS ("a (b) UID 9" "\\Inbox") UID 4 FLAGS (\Seen))',
        (b"2 (UID 5 X-GM-LABELS ({4}", b'x"y)'),
        rb" \Sent) FLAGS ())",
        b"7 (FLAGS (\\Seen))",
        (b"3 (BODY[1.MIME] {5}", b"UID 8"),
        rb' BODY[1] "a \"b\"" BODY[2] NIL UID 6)',
    ]
    rows, everything = rows_of(data), Folder("All", Role.ARCHIVE, labelled=True)
    assert list(rows) == [4, 5, 6]
    assert [filing_of(everything, b"", rows[uid][b"X-GM-LABELS"]).role for uid in (4, 5)] == [
        Role.INBOX,
        Role.SENT,
    ]
    assert rows[6] == {b"BODY[1.MIME]": b"UID 8", b"BODY[1]": b'a "b"', b"BODY[2]": b"", b"UID": b"6"}


def test_junk_that_is_marked_deleted_stays_junk():
    for folder, flags in (
        (Folder("INBOX", Role.INBOX), rb"\Deleted $Junk"),
        (Folder("Junk", Role.SPAM), rb"\Deleted"),
    ):
        assert filing_of(folder, flags, b"").role is Role.SPAM
