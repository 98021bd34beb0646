"""A first IMAP sync beside mbsync, from one Dovecot on loopback with TLS.

python benchmarks/imap_sync.py MAIL [--runs 3]

MAIL is anything that `awkwardly learn` reads. Needs dovecot-imapd and isync.
"""

import argparse
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from dovecot import Account, Dovecot, why_not
from mailbox_tools import Ledger

from awkwardly.mailboxes.source import Arrived, Role

CRLF = re.compile(rb"\r?\n")
MBSYNC = """
FSync {fsync}

IMAPStore far
Host localhost
Port {port}
User {user}
PassCmd "{password_command}"
AuthMechs PLAIN
SSLType IMAPS
CertificateFile {ca_file}

MaildirStore near
Path {folder}/
Inbox {folder}/INBOX
SubFolders Verbatim

Channel all
Far :far:
Near :near:
Patterns *
Create Near
Sync Pull
SyncState *
"""
READ_ONLY = """
import sys
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.opening import open_source
class Nothing:
    cursors = copies = lambda *_: {}
for _ in open_source(sys.argv[1], login=Login(sys.argv[2], "", sys.argv[3])).changes(Nothing()):
    pass
"""


def fill(account: Account, mail: Path) -> tuple[int, int]:
    """Sent mail goes to Sent and the rest to the inbox. Gives the count and the bytes."""
    found = [each for each in Ledger().read(mail) if isinstance(each, Arrived) and each.raw]
    with account.client() as client:
        for folder in ("INBOX", "Sent"):
            raws = [each.raw for each in found if (each.filing.role is Role.SENT) == (folder == "Sent")]
            for start in range(0, len(raws), 500):
                client.multiappend(
                    folder, [{"msg": CRLF.sub(b"\r\n", raw)} for raw in raws[start : start + 500]]
                )
    return len(found), sum(len(each.raw) for each in found)


def mbsync(account: Account, folder: Path, fsync: str) -> list[str]:
    """By default mbsync waits for the disk after each message, which takes most of its time."""
    folder.mkdir()
    server = {"port": account.server.port, "user": account.user, **account.login.to_json()}
    settings = folder.with_suffix(".rc")
    settings.write_text(MBSYNC.format(folder=folder, fsync=fsync, **server))
    return ["mbsync", "-q", "-c", str(settings), "all"]


def commands(account: Account, folder: Path) -> dict[str, list[str]]:
    login = account.login
    learn = [sys.executable, "-m", "awkwardly", "learn", account.url, "--home", str(folder / "home")]
    return {
        "mbsync": mbsync(account, folder / "safe", fsync="yes"),
        "mbsync, FSync no": mbsync(account, folder / "fast", fsync="no"),
        "awkwardly, download only": [
            sys.executable,
            "-c",
            READ_ONLY,
            account.url,
            login.password_command,
            login.ca_file,
        ],
        "awkwardly learn": [*learn, "--password-command", login.password_command, "--ca-file", login.ca_file],
    }


def timed(command: list[str]) -> tuple[float, float]:
    """Seconds by the clock and on the CPU."""
    started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mail", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    if reason := why_not() or (
        "" if shutil.which("mbsync") else "needs mbsync (Debian: apt-get install isync)"
    ):
        sys.exit(reason)
    times: dict[str, list[tuple[float, float]]] = {}
    with Dovecot() as server:
        account = server.account()
        count, size = fill(account, arguments.mail)
        for _ in range(arguments.runs):
            with tempfile.TemporaryDirectory() as folder:
                for name, command in commands(account, Path(folder)).items():
                    times.setdefault(name, []).append(timed(command))
    print(f"{count:,} messages, {size / 1e6:.0f} MB; median of {arguments.runs} runs, whole process\n")
    print("| first sync | seconds | CPU seconds | messages a second |\n|---|---|---|---|")
    for name, runs in times.items():
        wall, cpu = map(statistics.median, zip(*runs, strict=True))
        print(f"| {name} | {wall:.1f} | {cpu:.1f} | {count / wall:,.0f} |")


if __name__ == "__main__":
    main()
