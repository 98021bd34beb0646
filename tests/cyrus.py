"""A real Cyrus on loopback. Its Debian package conflicts with Dovecot's, so it is run from where it was unpacked."""

import grp
import os
import socketserver
import struct
import subprocess
import threading
from pathlib import Path

from dovecot import PASSWORD, MailServer

UNPACKED = Path(os.environ.get("AWKWARDLY_CYRUS", "/"))
PROGRAMS = UNPACKED / "usr/lib/cyrus/bin"

SERVICES = """
START {{
  recover cmd="{programs}/ctl_cyrusdb -r -C {root}/imapd.conf"
}}
SERVICES {{
  imap cmd="{programs}/imapd -C {root}/imapd.conf" listen="127.0.0.1:{plain_port}" proto="tcp4"
  imaps cmd="{programs}/imapd -s -C {root}/imapd.conf" listen="127.0.0.1:{port}" proto="tcp4"
}}
DAEMON {{
  idled cmd="{programs}/idled -C {root}/imapd.conf"
}}
"""
SETTINGS = """
configdirectory: {root}/mail/state
defaultpartition: default
partition-default: {root}/mail/spool
sievedir: {root}/mail/sieve
cyrus_user: {user}
cyrus_group: {group}
virtdomains: userid
allowplaintext: yes
sasl_pwcheck_method: saslauthd
sasl_saslauthd_path: {root}/passwords
sasl_mech_list: PLAIN
failedloginpause: 0
tls_server_cert: {root}/server.pem
tls_server_key: {root}/server.key
autocreate_quota: 0
autocreate_inbox_folders: Sent | Drafts | Trash | Junk | Archive
xlist-sent: Sent
xlist-drafts: Drafts
xlist-trash: Trash
xlist-junk: Junk
xlist-archive: Archive
"""


def why_not():
    return "" if (PROGRAMS / "imapd").exists() else "needs Cyrus: set AWKWARDLY_CYRUS (docs/development.md)"


class PasswordCheck(socketserver.StreamRequestHandler):
    """saslauthd's protocol: the user, the password, the service and the realm, each after its length."""

    def handle(self):
        fields = [self.rfile.read(*struct.unpack("!H", self.rfile.read(2))) for _ in range(4)]
        self.wfile.write(b"\0\2OK" if fields[1] == PASSWORD.encode() else b"\0\2NO")


class Cyrus(MailServer):
    def __init__(self):
        super().__init__()
        for name, text in (("cyrus.conf", SERVICES), ("imapd.conf", SETTINGS)):
            group = grp.getgrgid(self.owner.pw_gid).gr_name
            values = vars(self) | {"programs": PROGRAMS, "user": self.owner.pw_name, "group": group}
            (self.root / name).write_text(text.format(**values))
        for folder in ("state", "state/db", "state/socket", "spool", "sieve"):
            (self.root / "mail" / folder).mkdir()
        self.passwords = socketserver.ThreadingUnixStreamServer(str(self.root / "passwords"), PasswordCheck)
        threading.Thread(target=self.passwords.serve_forever, args=(0.02,), daemon=True).start()
        for path in self.root.rglob("*"):
            os.chown(path, self.owner.pw_uid, self.owner.pw_gid)

    def __exit__(self, *_):
        self.passwords.shutdown()
        self.passwords.server_close()
        super().__exit__()

    def launch(self):
        libraries = ":".join(
            str(path) for top in ("usr/lib", "lib") for path in UNPACKED.glob(f"{top}/*-gnu")
        )
        files = ["-C", self.root / "imapd.conf", "-M", self.root / "cyrus.conf", "-p", self.root / "mail/pid"]
        return subprocess.Popen(
            [PROGRAMS / "master", *files], env={"LD_LIBRARY_PATH": libraries}, start_new_session=True
        )
