"""Gmail's IMAP extension in front of a real Dovecot: labels are kept there as keywords named L_..."""

import re

from fronts import Front

FOLDERS = {
    "[Gmail]/Alle Nachrichten": "\\All",
    "[Gmail]/Gesendet": "\\Sent",
    "[Gmail]/Entwurf": "\\Drafts",
    "[Gmail]/Papierkorb": "\\Trash",
}
ALL_MAIL = "[Gmail]/Alle Nachrichten"


def to_dovecot(line):
    line = re.sub(rb'X-GM-LABELS(\.SILENT) \("(\w+)"\)', rb"FLAGS\1 (L_\2)", line)
    line = line.replace(b"SEARCH X-GM-LABELS ", b"SEARCH KEYWORD L_")
    return line.replace(b"FLAGS X-GM-LABELS", b"FLAGS").replace(b"X-GM-LABELS", b"FLAGS")


def from_dovecot(line):
    def with_labels(found):
        flags = [flag for flag in found[1].split() if not flag.startswith(b"L_")]
        labels = [flag[2:] for flag in found[1].split() if flag.startswith(b"L_")]
        labels = [b'"\\\\%s"' % label if label.istitle() else label for label in labels]
        return b"X-GM-LABELS (%s) FLAGS (%s)" % (b" ".join(labels), b" ".join(flags))

    if re.match(rb"\* \d+ FETCH", line):
        return re.sub(rb"FLAGS \(([^)]*)\)", with_labels, line)
    return line.replace(b"IMAP4rev1", b"IMAP4rev1 X-GM-EXT-1")


class Gmail(Front):
    def to_server(self, line, session):
        return to_dovecot(line)

    def to_client(self, line, session):
        return from_dovecot(line)


def gmail_front(account):
    return Gmail().before(account)
