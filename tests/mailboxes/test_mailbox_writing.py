from functools import partial

import pytest
from imap_fixtures import on_dovecot
from mailbox_tools import ME, Ledger, as_mbox, letter, make_maildir

from awkwardly.errors import MailboxError
from awkwardly.mail.drafts import compose
from awkwardly.mail.message import Address
from awkwardly.mail.parse import parse_message
from awkwardly.mailboxes import drafts
from awkwardly.mailboxes.opening import open_source
from awkwardly.mailboxes.source import Mark, Place

save_draft = partial(drafts.save_draft, suggested=True)
save_draft_in_maildir = partial(drafts.save_draft_in_maildir, suggested=True)


def draft(text, parent="lunch", headers=""):
    return compose(parse_message(letter(parent, headers=headers)), text, [Address(ME)])


def texts(raws):
    return sorted(parse_message(raw).text for raw in raws)


def in_account(account, folder="Drafts"):
    return texts(raw for raw, _ in account.messages(folder).values())


def in_maildir(path):
    return texts(file.read_bytes() for file in path.glob("cur/*"))


def test_our_draft_is_replaced_and_another_programs_deleted_mail_survives(account):
    account.append("Drafts", letter("discarded", "Theirs.\n"), flags=["\\Deleted"])
    assert save_draft(draft("Grüße!"), account.url, login=account.login).folder == f"Drafts of {account.url}"
    save_draft(draft("Elsewhere.", "budget"), account.url, login=account.login)
    save_draft(draft("No.", "later", "References: <lunch@example.org>\n"), account.url, login=account.login)
    assert in_account(account) == ["Elsewhere.", "No.", "Theirs."]
    assert account.flags("Drafts") == {1: {"\\Deleted"}, 3: {"\\Draft", "\\Seen"}, 4: {"\\Draft", "\\Seen"}}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"Yes.", b"Yes, at noon."),
        (b"Subject: Re:", b"Subject: Today"),
        (b"To: ", b"To: eli@example.net, "),
        (b"To: ", b"Reply-To: eli@example.net\r\nTo: "),
        (b"Yes.", b"  Yes.\r\n"),
        (b"text/plain", b"text/html"),
    ],
)
def test_an_edited_draft_survives_even_with_our_header(account, old, new):
    save_draft(draft("Yes."), account.url, login=account.login)
    edited = account.messages("Drafts")[1][0].replace(old, new)
    account.append("Drafts", edited)
    save_draft(draft("No."), account.url, login=account.login)
    assert sorted(account.messages("Drafts")) == [2, 3]
    assert account.messages("Drafts")[2][0] == edited


def test_without_uidplus_nothing_is_expunged(start_dovecot):
    account = start_dovecot(extra="protocol imap {\nimap_capability = IMAP4rev1\n}").account()
    account.append("Drafts", letter("discarded"), flags=["\\Deleted"])
    for text in ("Yes.", "No."):
        save_draft(draft(text), account.url, login=account.login)
    assert ["\\Deleted" in flags for flags in account.flags("Drafts").values()] == [True, True, False]


def test_drafts_go_to_the_local_name_or_a_new_folder_and_never_to_an_outbox(start_dovecot):
    server = start_dovecot(folders={})
    german, bare = server.account(), server.account()
    german.append("Entwürfe")
    for account in (german, bare):
        account.append("Outbox")
        save_draft(draft("Ja."), account.url, login=account.login)
    assert in_account(german, "Entwürfe") == in_account(bare) == ["Ja."]


@pytest.mark.parametrize(("mark", "word"), [(Mark.TAG, "awkwardly"), (Mark.FLAG, "\\Flagged")])
@on_dovecot
def test_a_mark_changes_nothing_else_and_waits_out_a_renumbering(account, mark, word):
    account.append("INBOX", letter("one"), flags=["work"])
    account.append("INBOX", letter("two"), flags=["\\Deleted"])
    ledger = Ledger()
    ledger.read(account.url, login=account.login)
    one, two = (Place("INBOX", key) for key in sorted(ledger.copies("INBOX")))
    with open_source(account.url, login=account.login).writer() as writer:
        assert writer.refusal(mark) == ""
        assert writer.marks(mark, [one]) == {one: False}  # which leaves the folder open read-only
        writer.set_mark(mark, one, on=True)
        assert writer.marks(mark, [one, two]) == {one: True, two: False}
        account.renumber("INBOX")
        writer.set_mark(mark, two, on=True)
        assert writer.marks(mark, [one, two]) == {}
    assert account.flags() == {1: {"work", word}, 2: {"\\Deleted"}}


def test_a_server_without_keywords_says_so(start_dovecot):
    server = start_dovecot(extra="mail_plugins = acl\nplugin {\nacl = vfile:{root}/rights\n}")
    (server.root / "rights").write_text("* owner lrsitek\n")
    account = server.account()
    with open_source(account.url, login=account.login).writer() as writer:
        assert writer.refusal(Mark.TAG) == "its server keeps no keywords"


def test_a_maildir_flag_leaves_new_mail_new(tmp_path):
    make_maildir(tmp_path, {"new/1": letter("one"), "cur/2,U=2:2,RSa": letter("two")})
    places = [Place("cur/", "1"), Place("cur/", "2"), Place("cur/", "gone")]

    def after(on):
        with open_source(tmp_path).writer() as writer:
            for place in places:
                writer.set_mark(Mark.FLAG, place, on=on)
            assert writer.marks(Mark.FLAG, places) == dict.fromkeys(places[:2], on)
        return sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*"))

    assert after(True) == ["cur/2,U=2:2,FRSa", "new/1:2,F"]
    assert after(False) == ["cur/2,U=2:2,RSa", "new/1"]


@pytest.mark.parametrize(
    ("folders", "source", "near", "expected"),
    [
        (["."], ".", "cur/", ".Drafts"),
        ([".", ".Entw&APw-rfe", ".Outbox"], ".", "cur/", ".Entw&APw-rfe"),
        ([".", ".Clients.Acme.Drafts", ".Drafts"], ".", "cur/", ".Drafts"),
        ([".", ".Clients.Acme.Drafts"], ".", "cur/", ".Drafts"),
        ([".", ".Acme.Drafts", ".INBOX.Drafts"], ".", "cur/", ".INBOX.Drafts"),
        (["INBOX", "Acme/Drafts", "[Gmail]/Drafts"], ".", "INBOX/cur/", "[Gmail]/Drafts"),
        (["INBOX"], ".", "INBOX/cur/", "Drafts"),
        (["INBOX", "Drafts"], "INBOX", "cur/", "Drafts"),
        (["home/Drafts", "work/INBOX", "work/Drafts"], ".", "work/INBOX/cur/", "work/Drafts"),
        (["home/INBOX", "home/Drafts", "work/INBOX"], ".", "work/INBOX/cur/", "work/Drafts"),
    ],
)
def test_a_maildir_draft_goes_to_its_own_accounts_drafts(tmp_path, folders, source, near, expected):
    for folder in folders:
        make_maildir(tmp_path / folder)
    for text in ("Yes.", "No."):
        assert save_draft(draft(text), str(tmp_path / source), near=near).folder == str(tmp_path / expected)
    assert in_maildir(tmp_path / expected) == ["No."]
    (file,) = (tmp_path / expected).glob("*/*")
    assert file.name.endswith(":2,DS") and file.stat().st_mode & 0o077 == 0


def test_a_draft_edited_in_place_in_a_given_maildir_survives(tmp_path):
    save_draft_in_maildir(draft("Yes."), tmp_path / "postponed")
    (file,) = tmp_path.glob("postponed/cur/*")
    file.write_bytes(file.read_bytes().replace(b"Yes.", b"Maybe."))
    save_draft_in_maildir(draft("No."), tmp_path / "postponed")
    assert in_maildir(tmp_path / "postponed") == ["Maybe.", "No."]


def test_a_draft_of_the_first_release_is_still_ours(tmp_path):
    old = b"X-Awkwardly-Draft: 697b8b874d38135ae16d\n"
    old += b"From: me@example.com\nTo: dana@example.org\nIn-Reply-To: <lunch@example.org>\n\nYes.\n"
    make_maildir(tmp_path, {"cur/1:2,DS": old, "cur/2:2,DS": b"Reply-To: eli@example.net\n" + old})
    save_draft_in_maildir(draft("No."), tmp_path)
    assert in_maildir(tmp_path) == ["No.", "Yes."] and not (tmp_path / "cur/1:2,DS").exists()


def test_an_export_takes_no_draft(tmp_path):
    (tmp_path / "box").write_bytes(as_mbox(letter("lunch")))
    with pytest.raises(MailboxError, match="takes no drafts"):
        save_draft(draft("Yes."), str(tmp_path / "box"))
