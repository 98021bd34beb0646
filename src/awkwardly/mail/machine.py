"""What headers say about who made a message: a machine, a spam filter's verdict, an unsent draft."""

import re

from awkwardly.mail.headers import Headers
from awkwardly.mail.message import Address, Machine
from awkwardly.mail.words import any_of, words

_NO_REPLY = re.compile(any_of("no_reply_senders"))
_BY_SUBJECT = {
    **dict.fromkeys(words("auto_reply_subjects"), Machine.AUTO_REPLY),
    **dict.fromkeys(words("calendar_subjects"), Machine.CALENDAR),
    **dict.fromkeys(words("bounce_subjects"), Machine.BOUNCE),
}


def machine_kind(headers: Headers, sender: Address, subject: str, list_address: str) -> Machine:
    local = re.sub("[-_.]", "", sender.email.partition("@")[0])
    if local == "mailerdaemon":
        return Machine.BOUNCE
    if kind := _BY_SUBJECT.get(subject.partition(":")[0].lower()):
        return kind
    if headers.get("auto-submitted", "").startswith("auto-replied"):
        return Machine.AUTO_REPLY
    if _NO_REPLY.search(local):
        return Machine.NO_REPLY
    return Machine.BULK if "list-unsubscribe" in headers and not list_address else Machine.NO
