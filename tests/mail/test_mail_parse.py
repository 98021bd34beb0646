import base64
import email
import email.policy
import shutil
import subprocess
import sys
from email.message import EmailMessage

import pytest

from awkwardly.errors import InputError, MessageError
from awkwardly.mail import limits
from awkwardly.mail.message import Address, Machine, Message, Quote
from awkwardly.mail.parse import parse_message, to_message
from awkwardly.mail.text import printable

DANA = Address("dana@example.com", "Dana Reyes")
NOON = 1709294400
PLAIN = (
    "From: Dana Reyes <Dana@Example.com>\nTo: sam@example.org\nSubject: Lunch\n"
    "Date: Fri, 1 Mar 2024 13:00:00 +0100\nMessage-ID: <1@example.com>\n\nCafé at noon?\n"
)


def mail(headers="", body=b"Hello\n"):
    """The given headers come first, so they win."""
    body = body.encode() if isinstance(body, str) else body
    lines = [*filter(None, [headers]), "From: Dana Reyes <dana@example.com>", "Subject: Lunch"]
    return parse_message("\n".join(lines).encode() + b"\n\n" + body)


def multipart(kind, *parts):
    body = "".join(f"--b\n{part}\n" for part in parts)
    return mail(f'Content-Type: multipart/{kind}; boundary="b"', f"preamble\n{body}--b--\nepilogue\n")


def test_a_plain_message():
    assert parse_message(PLAIN.encode()) == Message(
        body="Café at noon?\n",
        text="Café at noon?",
        subject="Lunch",
        sender=DANA,
        to=(Address("sam@example.org"),),
        date=NOON,
        utc_offset=60,
        message_id="1@example.com",
    )


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("\n", "\r").encode(),
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        b"\n" + PLAIN.encode(),
        b"From bounce@example.net Sat Mar  2 10:00:00 2024\n" + PLAIN.encode(),
        PLAIN.replace("\nSubject", "\nnot a header\nSubject").encode(),
        PLAIN.replace("\n\n", "\n").encode(),
    ],
)
def test_however_it_was_saved(saved):
    assert parse_message(saved) == parse_message(PLAIN.encode())


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-1", "cp1252", "“5 €”"),
        ("latin-1", "cp1252", "Grüße"),
        ("gb2312", "gbk", "朱镕基"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("unicode-1-1-utf-7", "utf-7", "Grüße"),
        ("us-ascii", "utf-8", "Grüße"),
        ("x-invented", "utf-8", "Grüße"),
        ("zlib", "utf-8", "Grüße"),
    ],
)
def test_charset_labels(label, codec, text):
    assert mail(f'Content-Type: text/plain; charset="{label}"', text.encode(codec)).text == text


def test_encoded_words_may_split_a_character():
    assert (
        mail("Subject: =?utf-8?q?Gr=C3?=\n =?UTF-8?Q?=BC=C3=9Fe_?= =?latin1?b?4A?= Sam").subject
        == "Grüße à Sam"
    )


@pytest.mark.parametrize(
    ("headers", "date"),
    [
        ("Date: 1 Mar 24 07:00 EST", NOON),
        ("Date: Fri, 1 Mar 2024 12:00:00 +9900", NOON),
        ("Date: soon\nReceived: by mx.example.org; Fri, 1 Mar 2024 12:00:00 +0000 (UTC)", NOON),
        ("From dana@example.com Fri Mar  1 12:00:00 2024", NOON),
        ("Date: Thu, 1 Jan 1970 00:00:00 +0000", None),
        ("Date: 99 Mar 2024 12:00", None),
        ("", None),
    ],
)
def test_dates(headers, date):
    assert mail(headers).date == date


def test_thread_headers():
    message = mail("In-Reply-To: <b@x> (Sam's mail)\nReferences: <a@x>\n\t<b@x>\nThread-Index: AQID")
    assert (message.in_reply_to, message.references) == ("b@x", ("a@x", "b@x"))
    assert (message.thread_index, message.message_id) == ("010203", "")
    assert mail("Message-ID: bare@x").message_id == "bare@x"


def test_recipients_of_repeated_headers_and_bcc():
    message = mail(
        "To: a@example.org\nTo: b@example.org\nCc: c@example.org\nBcc: c@example.org, d@example.org"
    )
    assert [one.email[0] for one in message.to + message.cc] == list("abcd")
    assert message.bcc == (Address("d@example.org"),)


def test_name_from_an_export():
    assert mail("From: dana@example.com\nX-From: Dana Reyes </O=EXAMPLE/CN=DREYES>").sender == DANA


def test_plain_part_serves_wherever_it_stands():
    message = multipart("alternative", "Content-Type: text/html\n\n<p>rich</p>", "\nplain")
    assert (message.body, message.html, message.attachments) == ("plain", True, ())


def test_html_serves_for_an_empty_plain_part():
    assert multipart("alternative", "\n ", "Content-Type: text/html\n\n<p>rich</p>").body == "rich"


def test_body_split_around_attachments():
    message = multipart(
        "mixed",
        "\nHere it is.",
        "Content-Type: application/pdf\nContent-Disposition: inline;"
        "\n filename*0*=utf-8''r%C3%A9; filename*1=.pdf\n\nx",
        "\nCan you sign?",
        "Content-Type: text/plain\nContent-Disposition: attachment; filename=log.txt\n\nsecret",
        "Content-Type: application/pgp-signature\n\nx",
    )
    assert (message.text, message.attachments) == ("Here it is.\nCan you sign?", ("ré.pdf", "log.txt"))


def test_parts_read_the_same_with_either_line_end():
    raw = b"Subject: x\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nOne\n--b\n\nTwo\n--b--\n"
    assert parse_message(raw.replace(b"\n", b"\r\n")).body == parse_message(raw).body == "One\nTwo"


def test_a_logo_is_no_attachment():
    assert (
        multipart("related", "Content-Type: text/html\n\nHi", "Content-Type: image/png\n\nx").attachments
        == ()
    )


def test_wrong_boundary_loses_no_text():
    assert mail("Content-Type: multipart/mixed; boundary=gone", "Call me?").text == "Call me?"


def test_flowed_text():
    message = mail("Content-Type: text/plain; format=flowed", "> One \n> two\n\nThree \nfour\n-- \nDana\n")
    assert (message.text, message.quote.text) == ("Three four", "One two")
    assert mail("Content-Type: text/plain; format=flowed; delsp=yes", "un \nbroken").text == "unbroken"


@pytest.mark.parametrize("text", ["abc", "abcd", "abcde"])
def test_base64_followed_by_a_list_footer(text):
    body = base64.b64encode(text.encode()) + b"\n-- \nplans mailing list\n"
    assert mail("Content-Transfer-Encoding: base64", body).body == text


def test_base64_ends_at_its_padding():
    assert mail("Content-Transfer-Encoding: base64", b"Tm9vbj8=\nScanned by the gateway\n").body == "Noon?"


def test_message_forwarded_as_an_attachment():
    message = multipart("mixed", "\nSee this.", f"Content-Type: message/rfc822\n\n{PLAIN}")
    assert (message.text, message.quote) == ("See this.", Quote("Café at noon?", True, DANA, "Lunch"))


@pytest.mark.parametrize(
    ("headers", "machine"),
    [
        ("Auto-Submitted: auto-replied", Machine.AUTO_REPLY),
        ("X-Autoreply: yes", Machine.AUTO_REPLY),
        ("Subject: Automatic reply: Lunch", Machine.AUTO_REPLY),
        ("Subject: Réponse automatique : Lunch", Machine.AUTO_REPLY),
        ("Subject: AUTO: Dana Reyes is out of the office", Machine.AUTO_REPLY),
        ("Content-Type: multipart/report; report-type=disposition-notification", Machine.AUTO_REPLY),
        ("Subject: Accepted: Planning", Machine.CALENDAR),
        ("Content-Type: text/calendar; method=REPLY", Machine.CALENDAR),
        ("From: MAILER-DAEMON@example.com", Machine.BOUNCE),
        ("From: no-reply@example.com", Machine.NO_REPLY),
        ("From: orders_DoNotReply+1@example.com", Machine.NO_REPLY),
        ("List-Id: <news.example.com>\nList-Unsubscribe: <https://example.com/u>", Machine.BULK),
        ("Auto-Submitted: auto-generated", Machine.BULK),
        ("From: notifications@example.com\nList-Post: <mailto:r@example.com>", Machine.BULK),
        ("Precedence: bulk\nList-Unsubscribe: <x>\nList-Post: <mailto:plans@example.org>", Machine.NO),
        ("Precedence: bulk\nTo: plans@example.org\nSender: owner-plans@example.org", Machine.NO),
        ("Content-Type: text/calendar; method=REQUEST", Machine.NO),
        ("Auto-Submitted: no", Machine.NO),
        ("Subject: Out of office next week", Machine.NO),
        ("Subject: Re: Automatic reply: Lunch", Machine.NO),
    ],
)
def test_machine_mail(headers, machine):
    assert mail(headers).machine is machine


def test_a_person_may_write_accepted():
    assert mail("Subject: Accepted: our paper", "Can you book the flights?").machine is Machine.NO


@pytest.mark.parametrize(
    ("headers", "spam"),
    [
        ("X-Spam-Flag: YES", True),
        ("X-Spam-Status: Yes, score=9.1", True),
        ("X-MS-Exchange-Organization-SCL: 6", True),
        ("X-Forefront-Antispam-Report: CIP:192.0.2.1;\n SCL:5;SFV:SPM", True),
        ("X-Spam-Status: No, tests=BAYES_00", False),
        ("X-MS-Exchange-Organization-SCL: -1", False),
    ],
)
def test_spam_headers(headers, spam):
    assert mail(headers).spam is spam


def test_drafts_and_urgency():
    assert mail("X-Unsent: 1").draft and mail("X-Mozilla-Draft-Info: internal/draft").draft
    assert not mail("X-Unsent: 1\nReceived: by mx.example.org").draft
    assert mail("X-Priority: 1 (Highest)").urgent and not mail("X-Priority: 3").urgent


@pytest.mark.parametrize("header", ["Reply-To", "Cc", "X-Original-From"])
def test_author_behind_a_list(header):
    message = mail(
        "From: 'Dana Reyes' via Plans <plans@example.org>\nList-Post: <mailto:plans@example.org>\n"
        f"{header}: Dana Reyes <dana@example.com>"
    )
    assert (message.sender, message.list_address) == (DANA, "plans@example.org")


def test_via_without_a_list_is_left_alone():
    message = mail("From: Dana via Docs <no-reply@example.net>\nReply-To: dana@example.com")
    assert message.sender.email == "no-reply@example.net"


def test_nothing_unprintable_gets_through():
    bad = "=?utf-8?q?a=1B[31m=07=E2=80=AEb?="
    message = mail(
        f"Subject: {bad}\nFrom: {bad} <a\x1bb@example.com>\nMessage-ID: <a\x07b>\n"
        "List-Post: <mailto:a\x1b@b>",
        "a\x1b[2J\x00\x9b\u202eb",
    )
    assert (message.subject, message.text, message.message_id, message.list_address) == ("ab", "ab", "ab", "")
    assert message.sender == Address("ab@example.com", "ab")
    assert printable("a\ud800\r\nb\rc\t👩\u200d💻 שלום") == "a\nb\nc\t👩\u200d💻 שלום"


@pytest.mark.parametrize(
    "raw", [b"", b"Just a note.\n", b"%PDF-1.7\n\x00\xff", b"name: x\nsize: 2\n\n", b"To: do"]
)
def test_what_is_no_mail(raw):
    with pytest.raises(MessageError, match=r"not mail|empty"):
        parse_message(raw)


def test_five_thousand_recipients():
    people = ",\n ".join(f'"Person, No {n}" <p{n}@example.org>' for n in range(5000))
    assert len(mail(f"To: {people}").to) == 5000


@pytest.mark.parametrize(
    ("headers", "body", "reason"),
    [
        ("X-Long: " + "a" * limits.HEADER_BYTES, "", "headers are longer"),
        ("Content-Type: multipart/mixed; boundary=b", "--b\n\nx\n" * 3000, "MIME parts"),
        (
            "Content-Type: multipart/mixed; boundary=0",
            "".join(f"--{n}\nContent-Type: multipart/mixed; boundary={n + 1}\n\n" for n in range(40)),
            "nested more than 30",
        ),
        ("Content-Type: text/html", "<div>" * 2000, "nested more than 1000"),
        ("Content-Type: text/html", "<p " + " ".join(f"a{n}" for n in range(20_000)) + ">", "attributes"),
    ],
    ids=["header", "parts", "mime-depth", "html-depth", "attributes"],
)
def test_limits(headers, body, reason):
    with pytest.raises(MessageError, match=reason):
        mail(headers, body)


def test_size_limit(monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 2**20)
    with pytest.raises(MessageError, match="larger than 1 MB"):
        mail(body="a" * 2**20)


@pytest.mark.parametrize("unit", ["a", "word ", "a line\n", "a: ", "1/1/20 1:11 ", "a@"])
def test_five_megabytes(unit):
    body = unit * (5_000_000 // len(unit))
    assert mail(body=body).text == body.strip()


def test_text_is_never_read_as_headers():
    assert to_message("Subject: lunch\n\nNoon?") == Message(
        "Subject: lunch\n\nNoon?", "Subject: lunch\n\nNoon?"
    )
    assert to_message(b"Date: Friday?\nOr Monday?").text == "Date: Friday?\nOr Monday?"
    assert to_message("Noon?".encode("utf-16")).text == "Noon?"
    assert to_message("Yes.\n\n> Noon?").quote == Quote("Noon?")


def test_chat_turns():
    assert to_message(["Lunch?", "When?", "> Noon"]) == Message("> Noon", "> Noon", Quote("When?"))
    assert to_message([]) == Message()


@pytest.mark.parametrize("odd", [None, 3, {"text": "hi"}, ["hi", 3], [b"hi"]])
def test_other_types_are_refused(odd):
    with pytest.raises(InputError, match="is not a"):
        to_message(odd)


@pytest.mark.parametrize("policy", [email.policy.compat32, email.policy.default])
def test_standard_library_messages(policy):
    text = PLAIN.replace("Dana Reyes", "Dana Réyes")
    expected = parse_message(text.encode())
    assert to_message(email.message_from_string(text, policy=policy)) == expected
    assert to_message(email.message_from_bytes(text.encode(), policy=policy)) == expected


def test_standard_library_message_built_by_hand():
    built = EmailMessage()
    built["From"], built["Subject"] = "Dana Réyes <dana@example.com>", "Grüße"
    built.set_content("Café?", charset="latin-1")
    built.add_attachment(b"x", maintype="application", subtype="pdf", filename="ré.pdf")
    message = to_message(built)
    assert (message.sender.name, message.subject, message.text) == ("Dana Réyes", "Grüße", "Café?")
    assert message.attachments == ("ré.pdf",)


def test_plain_text_needs_no_heavy_import():
    code = "import sys, awkwardly.mail.parse as p; p.to_message('hi');"
    code += "print({'selectolax', 'email'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize(
    ("charset", "words"),
    [("gb2312", "预算"), ("koi8-r", "Смета"), ("latin1", "Büro"), ("iso-2022-jp", "予算")],
)
@pytest.mark.parametrize(
    "named",
    [
        "Content-Type: text/html; charset={}\n\n",
        "Content-Type: text/html; charset=us-ascii\n\n<meta charset='{}'>",
    ],
)
def test_a_charset_named_in_one_place_holds_for_the_whole_message(charset, words, named):
    raw = "To: Zoë <zoe@example.org>\n".encode() + (
        f"From: {words} <dana@example.com>\nSubject: {words}\nContent-Type: multipart/mixed; boundary=b\n\n"
        f"--b\n\n{words}\n--b\n{named.format(charset)}<p>{words}</p>\n"
        f"--b\nContent-Type: application/pdf; name={words}.pdf\n\n--b--\n"
    ).encode(charset)
    message = parse_message(raw)
    assert (message.subject, message.sender.name, message.attachments) == (words, words, (f"{words}.pdf",))
    assert (message.text.split(), message.to[0].name) == ([words, words], "Zoë")


def test_utf_8_is_believed_over_what_the_html_says():
    assert mail("Content-Type: text/html", "<meta charset=iso-8859-1>Café?").text == "Café?"


@pytest.mark.parametrize(
    "plain",
    [
        "To see this e-mail, switch to HTML.",
        "Can't read this? Open it in your browser: https://example.com/1",
        "Ihr Programm kann diese Nachricht leider nicht darstellen.",
        "このメールは表示できません",
        "https://example.com/view/1",
        ".",
    ],
)
def test_a_plain_part_that_only_stands_in_gives_way_to_the_html(plain):
    html = "Content-Type: text/html\n\n<html><body><p>Can you read the lease by Monday?</p></body></html>"
    assert multipart("alternative", f"\n{plain}", html).text == "Can you read the lease by Monday?"


@pytest.mark.parametrize(
    "html", ["<b>Can you</b> sign it?", "<img src='https://example.com/whole-letter.png'>"]
)
def test_a_short_plain_part_of_a_persons_stays(html):
    message = multipart("alternative", "\n*Can you* sign it?", f"Content-Type: text/html\n\n{html}")
    assert message.text == "*Can you* sign it?"


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_signed_smime_is_read_and_encrypted_smime_is_an_attachment(tmp_path):
    def openssl(arguments, given=b""):
        command = ["openssl", *arguments.split()]
        return subprocess.run(command, input=given, cwd=tmp_path, capture_output=True, check=True).stdout

    openssl("req -x509 -newkey rsa:2048 -nodes -subj /CN=dana -keyout key -out cert")
    inner = EmailMessage()
    inner.set_content("Café at noon?")
    inner.add_attachment(b"\0", "application", "pdf", filename="menu.pdf")
    head = b"From: dana@example.com\nSubject: Lunch\n"
    for command in ("smime", "cms", "cms -stream"):
        signed = openssl(f"{command} -sign -nodetach -signer cert -inkey key", inner.as_bytes())
        for raw in (
            head + signed,
            head + b"Content-Type: multipart/mixed; boundary=l\n\n--l\n%s\n--l--" % signed,
        ):
            message = parse_message(raw)
            assert (message.text, message.attachments) == ("Café at noon?", ("menu.pdf",))
    for unreadable in (signed[:400], openssl("cms -encrypt cert", inner.as_bytes())):
        message = parse_message(head + unreadable)
        assert (message.text, message.attachments) == ("", ("smime.p7m",))


@pytest.mark.parametrize(
    ("results", "failed"),
    [
        ("mx.example.org;\n dkim=none;\n DMARC=fail (p=NONE) header.from=example.com", True),
        ("spf=pass (sender IP is 192.0.2.1) smtp.mailfrom=a.example;dmarc=fail action=none", True),
        ("mx.example.org; dmarc=pass\nAuthentication-Results: a.example; dmarc=fail", False),
        ("mx.example.org; dmarc=fail\nAuthentication-Results: a.example; dmarc=pass", True),
        ("mx.example.org; arc=pass (i=1; dmarc=fail); dmarc=none", False),
        ("mx.example.org; spf=fail", False),
        ("mx.example.org; dkim=none\nAuthentication-Results: mx.example.org; dmarc=fail", True),
        ("bimi.example.org; bimi=none\nAuthentication-Results: dmarc.example.org 1; dmarc=fail", True),
        ("mx.example.org; dkim=none\nAuthentication-Results: relay.a.example; dmarc=fail", False),
        ("mx.example.org; dmarc=pass\nAuthentication-Results: mx.example.org; dmarc=fail", False),
        ("mx.example.org; dmarc=fail\nAuthentication-Results: mx.example.org; dmarc=pass", True),
        pytest.param(
            "mx.example.org;" + " dkim=fail header.d=a.example;\n" * 300 + " dmarc=fail", True, id="long"
        ),
    ],
)
def test_dmarc_is_as_the_last_server_reports_it(results, failed):
    assert mail(f"Authentication-Results: {results}").dmarc_failed is failed
