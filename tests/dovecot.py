"""A real Dovecot on loopback, with TLS from a private authority."""

import contextlib
import grp
import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from imapclient import IMAPClient

from awkwardly.mailboxes.login import Login

PASSWORD = "correct horse 7"
IN_MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None  # mail servers wait for the disk a lot
PROGRAM = shutil.which("dovecot", path=f"{os.environ.get('PATH', '')}:/usr/sbin:/usr/local/sbin")

CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
listen = 127.0.0.1
protocols = imap
ssl = {ssl}
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.key
disable_plaintext_auth = no
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_location = maildir:{root}/mail/%u
mail_fsync = never
mail_max_userip_connections = 100
passdb {{
  driver = passwd-file
  args = {root}/users
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/mail/%u
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {plain_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
namespace inbox {{
  inbox = yes
  separator = /
{mailboxes}
}}
{extra}
"""
USUAL_FOLDERS = {
    "Sent": "\\Sent",
    "Drafts": "\\Drafts",
    "Trash": "\\Trash",
    "Junk": "\\Junk",
    "Archive": "\\Archive",
}


def why_not():
    """The reason why no server can be started here, if there is one."""
    if not PROGRAM or not shutil.which("openssl"):
        return "needs Dovecot and openssl (Debian: apt-get install dovecot-imapd openssl)"
    version = subprocess.run([PROGRAM, "--version"], capture_output=True, text=True).stdout
    return "" if version.startswith("2.3") else f"needs Dovecot 2.3, not {version.strip()}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class MailServer:
    """What Dovecot and Cyrus have in common: a folder, two ports, certificates and a process."""

    def __init__(self, tls=True):
        self.root = Path(tempfile.mkdtemp(prefix="imap-", dir=IN_MEMORY))
        self.root.chmod(0o755)
        self.port, self.plain_port = free_port() if tls else 0, free_port()
        self.ca_file = str(self.root / "ca.pem")
        self.numbers = itertools.count()
        self.owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self.make_certificates()
        (self.root / "mail").mkdir()
        os.chown(self.root / "mail", self.owner.pw_uid, self.owner.pw_gid)

    def make_certificates(self):
        new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        for arguments in (
            "-subj /CN=authority -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign",
            "-subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key"
            " -addext subjectAltName=IP:127.0.0.1,DNS:localhost -addext basicConstraints=CA:FALSE",
        ):
            subprocess.run(f"{new} {arguments}".split(), cwd=self.root, check=True, capture_output=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.root, ignore_errors=True)

    def start(self):
        self.process = self.launch()
        for _ in range(500):
            assert self.process.poll() is None, "the server did not start"
            with (
                contextlib.suppress(OSError),
                socket.create_connection(("127.0.0.1", self.plain_port), 5) as line,
            ):
                if b"ready" in line.makefile("rb").readline():
                    return
            time.sleep(0.02)
        raise TimeoutError((self.root / "log").read_text())

    def stop(self):
        """Abruptly, sessions and all, as a crash would."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        with contextlib.suppress(OSError):
            for _ in range(500):  # its children hold the port until they too have died
                socket.create_connection(("127.0.0.1", self.plain_port), 1).close()
                time.sleep(0.01)
        shutil.rmtree(self.root / "run", ignore_errors=True)

    def restart(self):
        self.stop()
        self.start()

    def account(self):
        return Account(self, f"me{next(self.numbers)}@example.com")


class Dovecot(MailServer):
    def __init__(self, folders=USUAL_FOLDERS, extra="", tls=True):
        super().__init__(tls)
        users = [f"me{number}@example.com:{{PLAIN}}{PASSWORD}\n" for number in range(500)]
        (self.root / "users").write_text("".join(users))
        mailboxes = "\n".join(
            f'mailbox "{name}" {{\nauto = create\nspecial_use = {use}\n}}' for name, use in folders.items()
        )
        settings = CONFIG.format(
            root=self.root,
            ssl="yes" if tls else "no",
            user=self.owner.pw_name,
            group=grp.getgrgid(self.owner.pw_gid).gr_name,
            port=self.port,
            plain_port=self.plain_port,
            mailboxes=mailboxes,
            extra=extra.replace("{root}", str(self.root)),
        )
        (self.root / "dovecot.conf").write_text(settings)

    def launch(self):
        return subprocess.Popen([PROGRAM, "-F", "-c", self.root / "dovecot.conf"], start_new_session=True)

    def freeze_sessions(self):
        """Open TLS connections stay open and hear nothing more, as after a computer has slept."""
        children = ["pgrep", "-x", "imap-login", "-P", str(self.process.pid)]
        for pid in subprocess.check_output(children).split():
            os.kill(int(pid), signal.SIGSTOP)


class Account:
    """One user's mail, as another mail program sees and changes it."""

    def __init__(self, server, user):
        self.server, self.user = server, user
        self.url = f"imaps://{user}@127.0.0.1:{server.port}"
        self.plain_url = f"imap://{user}@127.0.0.1:{server.plain_port}"
        self.login = Login(password_command=f"echo '{PASSWORD}'", ca_file=server.ca_file)
        self.path = server.root / "mail" / user

    @contextlib.contextmanager
    def client(self, folder=None):
        with IMAPClient("127.0.0.1", self.server.plain_port, ssl=False, timeout=20) as client:
            client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.login(self.user, PASSWORD)
            if folder:
                client.select_folder(folder)
            yield client

    def append(self, folder, *messages, flags=(), when=None):
        with self.client() as client:
            if folder.upper() != "INBOX" and not client.folder_exists(folder):
                client.create_folder(folder)
            for raw in messages:
                client.append(folder, raw, flags, when)

    def messages(self, folder):
        """The bytes and the flags of each message, by UID."""
        with self.client() as client:
            client.select_folder(folder, readonly=True)
            rows = client.fetch(client.search(), ["BODY.PEEK[]", "FLAGS"])
        return {
            uid: (row[b"BODY[]"], {flag.decode() for flag in row[b"FLAGS"]} - {"\\Recent"})
            for uid, row in rows.items()
        }

    def flags(self, folder="INBOX"):
        return {uid: flags for uid, (_, flags) in self.messages(folder).items()}

    def renumber(self, folder):
        config = self.server.root / "dovecot.conf"
        command = [
            "doveadm",
            "-c",
            config,
            "mailbox",
            "update",
            "-u",
            self.user,
            "--uid-validity",
            "42",
            folder,
        ]
        subprocess.run(command, check=True)
