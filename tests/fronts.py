"""Providers' ways, played in front of a real Dovecot. Gmail's labels are in gmail_front.py."""

import contextlib
import email
import re
import socket
import socketserver
import threading


class Front:
    """Passes everything on. A provider changes what it must, line by line."""

    def __init__(self):
        self.commands = []  # all that clients have sent, without the tags
        self.sent = 0  # bytes
        self.scripts = []

    def answer(self, pattern, *lines, times=10**6, after=0):
        """Give these lines to the matching commands in Dovecot's place. "TAG" stands for a command's tag."""
        self.scripts.append({"pattern": pattern, "lines": lines, "times": times, "after": after})

    def count(self, pattern):
        return sum(bool(re.search(pattern, command)) for command in self.commands)

    def to_server(self, line, session):
        return line

    def to_client(self, line, session):
        return line

    def scripted(self, line):
        tag, _, command = line.decode(errors="replace").strip().partition(" ")
        self.commands.append(command)
        for script in self.scripts:
            if script["times"] and re.search(script["pattern"], command):
                script["after"] -= 1
                if script["after"] < 0:
                    script["times"] -= 1
                    return "".join(f"{each.replace('TAG', tag)}\r\n" for each in script["lines"]).encode()
        return b""

    @contextlib.contextmanager
    def before(self, account):
        """The account's URL through this front. Its Dovecot must run without TLS."""
        front = self

        class Session(socketserver.StreamRequestHandler):
            disable_nagle_algorithm = True

            def handle(self):
                address = ("127.0.0.1", account.server.plain_port)
                with contextlib.suppress(OSError), socket.create_connection(address) as self.back:
                    self.back.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.forward, daemon=True).start()
                    for line in self.back.makefile("rb"):
                        self.give(front.to_client(line, self))

            def forward(self):
                with contextlib.suppress(OSError, ValueError):
                    for line in self.request.makefile("rb"):
                        if answer := front.scripted(line):
                            self.give(answer)
                        else:
                            self.back.sendall(front.to_server(line, self))
                    self.back.shutdown(socket.SHUT_WR)

            def give(self, data):
                front.sent += len(data)
                self.request.sendall(data)

        with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Session) as server:
            server.daemon_threads = True
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            try:
                yield f"imap://{account.user}@127.0.0.1:{server.server_address[1]}"
            finally:
                server.shutdown()


class Yahoo(Front):
    """A HIGHESTMODSEQ without CONDSTORE, and only the highest UIDs of a long answer (RFC 9738)."""

    LIMIT = 3

    def __init__(self, notice="TAG OK [MESSAGELIMIT {limit} {lowest}] partial results"):
        super().__init__()
        self.notice = notice
        self.answer("CHANGEDSINCE|HIGHESTMODSEQ", "TAG BAD [CLIENTBUG] Command arguments invalid")

    def to_server(self, line, session):
        if re.match(rb"\w+ UID (FETCH|SEARCH) ", line):
            session.held, session.tag = [], line.split()[0]
        return line

    def to_client(self, line, session):
        if getattr(session, "tag", None) is None:
            if line.startswith(b"* OK [UIDNEXT"):
                return line + b"* OK [HIGHESTMODSEQ 7] Highest\r\n"
            if line.startswith(b"* OK [HIGHESTMODSEQ"):
                return b""
            return line.replace(b" QRESYNC", b"").replace(b"CONDSTORE", b"MESSAGELIMIT=%d" % self.LIMIT)
        if not line.startswith(session.tag + b" "):
            session.held.append(line)
            return b""
        tag, session.tag, answer = session.tag.decode(), None, b"".join(session.held)
        if answer.startswith(b"* SEARCH"):
            found = answer.split()[2:]
            uids, kept = found, b" ".join([b"* SEARCH", *found[-self.LIMIT :]]) + b"\r\n"
        else:
            found = re.split(rb"(?m)^(?=\* \d+ FETCH )", answer)[1:]
            uids, kept = [re.search(rb"UID (\d+)", each)[1] for each in found], b"".join(found[-self.LIMIT :])
        if len(found) <= self.LIMIT:
            return answer + line
        notice = self.notice.format(limit=self.LIMIT, lowest=int(uids[-self.LIMIT]))
        return kept + f"{notice.replace('TAG', tag)}\r\n".encode()


class Exchange(Front):
    THROTTLED = "Request is throttled. Suggested Backoff Time: {} milliseconds"

    def to_client(self, line, session):
        line = re.sub(rb"Dovecot .*ready", b"The Microsoft Exchange IMAP4 service is ready", line)
        return b"" if b"[HIGHESTMODSEQ" in line else line.replace(b" CONDSTORE QRESYNC", b"")


class ProtonBridge(Front):
    """A draft is built anew from its addresses, its subject and its text. All other headers are lost."""

    def to_server(self, line, session):
        if append := re.fullmatch(rb'(\w+ APPEND "?Drafts"? .*)\{(\d+)\}\r\n', line):
            session.command, session.size, session.raw = append[1], int(append[2]), b""
            session.give(b"+ Ready\r\n")
            return b""
        if not getattr(session, "size", 0):
            return line
        session.raw += line
        if len(session.raw) < session.size + 2:
            return b""
        session.size, draft = 0, email.message_from_bytes(session.raw[:-2])
        kept = "".join(f"{name}: {draft[name]}\r\n" for name in ("From", "To", "Subject", "Date"))
        own = f"<{len(self.commands)}@protonmail.internalid>"
        raw = (
            f"{kept}Message-Id: {own}\r\nReferences: {own}\r\nContent-Type: text/plain; charset=utf-8\r\n\r\n"
        )
        raw = raw.encode() + draft.get_payload(decode=True).rstrip()
        return b"%s{%d+}\r\n%s\r\n" % (session.command, len(raw), raw)
