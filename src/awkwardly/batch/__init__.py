"""Learning or evaluating many mailboxes, each in a home of its own."""

from awkwardly.batch.job import Job, Result, find_jobs
from awkwardly.batch.running import run
from awkwardly.batch.summary import Summary, summarise
from awkwardly.batch.workers import cluster, processes

__all__ = ["Job", "Result", "Summary", "cluster", "find_jobs", "processes", "run", "summarise"]
