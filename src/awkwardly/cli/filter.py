"""`filter`: a step in a delivery pipe.

The judging has a process of its own, because under a memory cap a numerical library ends the process
instead of raising an error. This one holds the message, and passes it on whatever becomes of the other.
"""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from awkwardly.cli.options import Account, Home, Me, open_assistant

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

JUDGED_BYTES = 16 << 20  # what follows is attachments, and flows through unread
WAIT_SECONDS = 30


def filter(me: Me = None, home: Home = None, account: Account = None) -> None:
    """Copy a message from standard input to standard output, adding X-Awkwardly headers."""
    from awkwardly.mail.stamp import stamp

    raw = sys.stdin.buffer.read(JUDGED_BYTES)
    headers: dict[str, str] = {}
    try:
        headers = _verdict_from_another_process(raw, home, account, me)
    except Exception as error:  # whatever went wrong, the mail must be delivered
        print(f"awkwardly: the message passes unjudged: {ascii(str(error))[1:-1]}", file=sys.stderr)
    finally:
        sys.stdout.buffer.write(stamp(raw, headers))  # forged headers go even if ours cannot be added
        shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _verdict_from_another_process(
    raw: bytes, home: Path | None, account: str | None, me: list[str] | None
) -> dict[str, str]:
    import multiprocessing

    if sys.platform == "win32":
        context = multiprocessing.get_context("spawn")
    else:
        context = multiprocessing.get_context("fork")  # which need not start Python again
    listening, telling = context.Pipe(duplex=False)
    judge = context.Process(target=_judge, args=(telling, raw, home, account, me))
    judge.start()
    telling.close()
    try:
        if not listening.poll(WAIT_SECONDS):
            raise TimeoutError(f"judging took more than {WAIT_SECONDS} seconds")
        answer: dict[str, str] | str = listening.recv()
    except EOFError:
        answer = "judging ended abruptly, most likely for lack of memory"
    finally:
        judge.kill()
    if isinstance(answer, str):
        raise RuntimeError(answer)
    return answer


def _judge(
    telling: "Connection", raw: bytes, home: Path | None, account: str | None, me: list[str] | None
) -> None:
    """Send the headers to add, or the reason why there are none."""
    try:
        from awkwardly.mail.parse import parse_message

        message = parse_message(raw)
        with open_assistant(home, account, me) as assistant:
            verdict = assistant.triage(message)
    except Exception as error:
        telling.send(str(error) or type(error).__name__)
    else:
        telling.send(
            {
                "Needs-Reply": "yes" if verdict.needs_reply else "no",
                "Reply": f"{verdict.reply:.2f}",
                "Forward": f"{verdict.forward:.2f}",
            }
            | ({"Warning": "yes"} if verdict.warnings else {})
        )
