"""An invented mailbox, learned in a home of its own like any other."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from awkwardly.assistant import Assistant
from awkwardly.demo.mailbox import write_mailbox
from awkwardly.errors import InputError
from awkwardly.records import Learned

__all__ = ["demo_assistant", "write_mailbox"]


@contextmanager
def demo_assistant(
    keep: Path | None = None, progress: Callable[[Learned], None] = lambda _: None
) -> Iterator[tuple[Assistant, Learned]]:
    """An assistant that has learned the demo mailbox, in a temporary home or in the new folder `keep`."""
    if keep and keep.exists() and (keep.is_file() or any(keep.iterdir())):
        raise InputError(f"{keep} is in use already; name a new folder to keep the demo in")
    folder = nullcontext(str(keep)) if keep else TemporaryDirectory(prefix="awkwardly-demo-")
    with folder as home, Assistant(home) as assistant:
        maildir = write_mailbox(assistant.home / "Mail", datetime.now().astimezone())
        yield assistant, assistant.learn(maildir, progress=progress)
