"""What headers say about who made a message: a machine, a spammer, or an owner who has not sent it yet."""

import re

from awkwardly.mail.headers import Headers
from awkwardly.mail.message import Machine, Method, Scheduling
from awkwardly.mail.words import any_of, words

DRAFT_HEADER = "X-Awkwardly-Draft"

_NO_REPLY = re.compile(any_of("no_reply_senders"))
_NOTIFYING = words("notifying_senders")
_BY_SUBJECT = {
    **dict.fromkeys(words("auto_reply_subjects"), Machine.AUTO_REPLY),
    **dict.fromkeys(words("calendar_subjects"), Machine.CALENDAR),
    **dict.fromkeys(words("bounce_subjects"), Machine.BOUNCE),
}
_NOTES_ABSENCE = re.compile(r"(?:AUTO: .*|[^:]*/[^:]*) is out of the office")
_AUTO_REPLY_HEADERS = ("x-autoreply", "x-autorespond", "x-autoresponder", "x-vacation")
_CAMPAIGN_HEADERS = ("list-unsubscribe", "x-campaign", "x-campaignid", "x-campaign-id", "x-csa-complaints")
_SPAM_VERDICTS = {
    "x-spam-flag": "yes",
    "x-spam-status": "yes",
    "x-spam": "yes|true",
    "x-bogosity": "spam|yes",
    "x-dspam-result": "spam",
    "x-rspamd-action": "reject|add header|rewrite subject",
    "x-ms-exchange-organization-scl": "[5-9]",
    "x-forefront-antispam-report": r"(?s:.*)\bscl:[5-9]",
}


def machine_kind(
    headers: Headers, *, sender: str, subject: str, text: str, on_list: bool, scheduling: Scheduling
) -> Machine:
    letters = _mailbox_letters(sender)
    submitted = headers.get("auto-submitted", "no").lower()  # RFC 3834
    precedence = headers.get("precedence", "").lower()
    content_type = headers.get("content-type", "").lower()
    prefix, colon, _ = subject.partition(":")
    by_subject = _BY_SUBJECT.get(prefix.rstrip().lower())

    if "disposition-notification" in content_type:  # RFC 8098
        return Machine.AUTO_REPLY
    if "multipart/report" in content_type or letters == "mailerdaemon" or "x-failed-recipients" in headers:
        return Machine.BOUNCE
    if scheduling.is_bare_reply:
        return Machine.CALENDAR
    if by_subject is Machine.CALENDAR and scheduling.event and scheduling.event.method is not Method.CANCEL:
        by_subject = None  # It invites, proposes another time, or has a person's note.
    if by_subject is Machine.CALENDAR and is_no_reply(sender) and not scheduling.event:
        by_subject = None  # "Declined: your card payment" is no guest's answer.
    # A person can also write "Accepted: our paper", and then has more to say.
    if by_subject and (by_subject is not Machine.CALENDAR or (colon and len(text) < 100 and "?" not in text)):
        return by_subject
    if (
        submitted.startswith("auto-replied")
        or precedence == "auto_reply"
        or not headers.keys().isdisjoint(_AUTO_REPLY_HEADERS)
        or ("office" in subject and _NOTES_ABSENCE.match(subject[:200]))
    ):
        return Machine.AUTO_REPLY
    if is_no_reply(sender):
        return Machine.NO_REPLY
    if letters in _NOTIFYING or not submitted.startswith("no"):
        return Machine.BULK
    campaign = precedence in ("bulk", "junk", "list") or not headers.keys().isdisjoint(_CAMPAIGN_HEADERS)
    discussion = on_list or ("list-id" in headers and "list-unsubscribe" not in headers)
    return Machine.BULK if campaign and not discussion else Machine.NO


def is_no_reply(address: str) -> bool:
    return _NO_REPLY.search(_mailbox_letters(address)) is not None


def _mailbox_letters(address: str) -> str:
    return address.partition("@")[0].partition("+")[0].replace("-", "").replace("_", "").replace(".", "")


def is_spam(headers: Headers) -> bool:
    judged = headers.keys() & _SPAM_VERDICTS.keys()
    return any(re.match(_SPAM_VERDICTS[name], headers[name].lower()) for name in judged)


def is_draft(headers: Headers) -> bool:
    """Some programs leave these headers on when they send, so mail with a Received header is no draft."""
    return "received" not in headers and (
        headers.get("x-unsent") == "1"
        or DRAFT_HEADER.lower() in headers
        or "x-mozilla-draft-info" in headers
        or headers.get("x-uniform-type-identifier") == "com.apple.mail-draft"
    )


def is_urgent(headers: Headers) -> bool:
    return (
        headers.get("x-priority", "").startswith(("1", "2"))
        or headers.get("importance", "").lower() == "high"
        or headers.get("priority", "").lower() == "urgent"
    )
