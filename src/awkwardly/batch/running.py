"""Handing jobs to workers, and going on when a worker dies."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from queue import SimpleQueue

from awkwardly.batch.job import Job, Result, failure, work
from awkwardly.batch.workers import Workers

Work = Callable[[Job], Result]


def run(jobs: Iterable[Job], workers: Workers, work: Work = work) -> Iterator[Result]:
    """One result for each job, as they finish.

    Dask gives a dead worker's job to another. A local pool breaks instead, and takes every running job with it:
    those run again one at a time, so that only a mailbox that kills its worker twice is given up.
    """
    waiting = deque(jobs)
    while waiting:
        with workers.start() as executor:
            suspects = deque((yield from _until_broken(executor, work, waiting, workers.at_once)))
        while suspects:
            with workers.start() as executor:
                for job in (yield from _until_broken(executor, work, suspects, 1)):
                    yield Result(job.mailbox.name, "its worker died twice; it may need more memory")


def _until_broken(
    executor: Executor, work: Work, waiting: deque[Job], at_once: int
) -> Generator[Result, None, list[Job]]:
    """Takes jobs from `waiting`, and returns those that the executor lost."""
    running: dict[Future[Result], Job] = {}
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    lost: list[Job] = []
    while True:
        while waiting and not lost and len(running) < at_once:
            job = waiting.popleft()
            try:
                future = executor.submit(work, job)
            except BrokenExecutor:
                lost.append(job)
            else:
                running[future] = job
                future.add_done_callback(finished.put)
        if not running:
            return lost
        future = finished.get()
        job = running.pop(future)
        if future.cancelled():
            yield Result(job.mailbox.name, "the cluster dropped it; run the same command again")
        elif isinstance(error := future.exception(), BrokenExecutor):
            lost.append(job)
        else:
            yield failure(job, error) if error else future.result()
