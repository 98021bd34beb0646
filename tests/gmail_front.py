"""Gmail's IMAP extension in front of a real Dovecot: labels are kept there as keywords named L_..."""

import contextlib
import re
import socket
import socketserver
import threading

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


def relay(source, target, translate):
    with contextlib.suppress(OSError), source.makefile("rb") as lines:
        for line in lines:
            target.sendall(translate(line))
        target.shutdown(socket.SHUT_WR)


@contextlib.contextmanager
def gmail_front(account):
    """The account's URL through the front. Its Dovecot must run without TLS."""

    class Session(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", account.server.plain_port)) as back:
                for end in (back, self.request):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=relay, args=(self.request, back, to_dovecot), daemon=True).start()
                relay(back, self.request, from_dovecot)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Session) as front:
        front.daemon_threads = True
        threading.Thread(target=front.serve_forever, args=(0.05,), daemon=True).start()
        yield f"imap://{account.user}@127.0.0.1:{front.server_address[1]}"
        front.shutdown()
