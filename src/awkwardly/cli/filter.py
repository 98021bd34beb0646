"""`filter`: a step in a delivery pipe."""

import sys
from pathlib import Path

from awkwardly.cli.options import Account, Home, Me, open_assistant


def filter(me: Me = None, home: Home = None, account: Account = None) -> None:
    """Copy a message from standard input to standard output, adding X-Awkwardly headers."""
    stamped = raw = sys.stdin.buffer.read()
    try:
        from awkwardly.mail.stamp import stamp

        stamped = stamp(raw, {})  # forged headers go even if ours cannot be added
        stamped = stamp(raw, _verdict(raw, home, account, me))
    except Exception as error:  # whatever went wrong, the mail must be delivered
        print(f"awkwardly: the message passes unjudged: {ascii(str(error))[1:-1]}", file=sys.stderr)
    finally:
        sys.stdout.buffer.write(stamped)
        sys.stdout.buffer.flush()


def _verdict(raw: bytes, home: Path | None, account: str | None, me: list[str] | None) -> dict[str, str]:
    from awkwardly.mail.parse import parse_message

    with open_assistant(home, account, me) as assistant:
        verdict = assistant.triage(parse_message(raw))
    return {
        "Needs-Reply": "yes" if verdict.needs_reply else "no",
        "Reply": f"{verdict.reply:.2f}",
        "Forward": f"{verdict.forward:.2f}",
    }
