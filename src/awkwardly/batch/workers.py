"""The two places where jobs can run, each as a concurrent.futures executor."""

import asyncio
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from importlib import import_module
from threading import Thread
from typing import Any, NamedTuple

from awkwardly.errors import InputError, MissingExtraError
from awkwardly.pool import cores

CONNECT_SECONDS = 10


class Workers(NamedTuple):
    start: Callable[[], AbstractContextManager[Executor]]
    at_once: int  # jobs to hand over at a time


def processes(count: int | None = None) -> Workers:
    """Processes on this computer; by default one for each core that it may use."""
    count = count or cores()
    # A forked copy of a process with threads, such as ONNX Runtime's, can deadlock.
    context = multiprocessing.get_context("spawn")
    return Workers(partial(ProcessPoolExecutor, count, context, initializer=_end_with_parent), count)


def cluster(address: str, at_once: int | None = None) -> Workers:
    """The workers of a running Dask scheduler, which queues the jobs itself."""
    return Workers(partial(_dask_executor, address), at_once or sys.maxsize)


def _end_with_parent() -> None:
    """A pool's workers would outlive a killed parent, and each print a traceback on Ctrl-C."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=watch, daemon=True).start()


async def _greet(distributed: Any, address: str) -> None:
    """Dask's client waits for ever on a port that accepts and says nothing, such as its own dashboard's."""
    security = distributed.Security().get_connection_args("client")
    async with asyncio.timeout(2 * CONNECT_SECONDS):
        connection = await distributed.comm.connect(address, CONNECT_SECONDS, **security)
        await connection.close()


@contextmanager
def _dask_executor(address: str) -> Iterator[Executor]:
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise MissingExtraError("a Dask cluster", "cluster") from None
    try:
        with ThreadPoolExecutor(1) as aside:  # the caller may have an event loop of its own
            aside.submit(asyncio.run, _greet(distributed, address)).result()
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address}: {str(error) or 'it does not answer'};"
            " give an address such as tcp://host:8786"
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"the scheduler at {address} has no workers; start some with `dask worker`"
            ) from None
        # Dask would answer a "pure" call from memory, though the mailbox may have changed.
        yield client.get_executor(pure=False)
