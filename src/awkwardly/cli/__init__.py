"""The command line: it reads arguments, calls the Assistant and shows records."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress
from pathlib import Path

from awkwardly.errors import AwkwardlyError


def main() -> None:
    # The matrices here are tiny; a pool of BLAS threads would only slow the start and fight other work.
    if "lab" not in sys.argv:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)  # imports and mail make many objects and few cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    if sys.stdin is None:
        sys.stdin = Path(os.devnull).open()  # noqa: SIM115 - for as long as the process lives
    atexit.register(_leave_quickly)  # first, so that it runs after every library's own
    try:
        _run()
    except BaseException as ending:
        if not isinstance(ending, SystemExit) or ending.code:
            atexit.unregister(_leave_quickly)
        raise


def _run() -> None:
    try:
        from awkwardly.cli.commands import application

        application("".join(sys.argv[1:2]))(prog_name="awkwardly")
    except KeyboardInterrupt:
        sys.exit(130)
    except UnicodeEncodeError as error:
        _fail(
            f"{error.object!a} is not valid text in this locale; rename it, or link to it under a plain name"
        )
    except AwkwardlyError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _leave_quickly() -> None:
    """After a success, skip taking the modules and models apart, which takes about 25 ms."""
    with suppress(OSError, ValueError):  # the usual way out reports it
        for stream in (sys.stdout, sys.stderr):
            if stream is not None:
                stream.flush()
        os._exit(0)


def _fail(reason: str) -> None:
    from awkwardly.mail.text import one_line

    sys.exit(f"awkwardly: {one_line(reason)}")
