"""A batch's results as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from awkwardly.batch.job import Result


@dataclass(frozen=True, slots=True)
class Summary:
    mailboxes: int
    failed: tuple[Result, ...]
    new: int
    received: int
    sent: int
    replied: int
    evaluated: int
    too_thin: int
    means: dict[str, float]  # by figure; each mailbox that has it counts once, whatever its size


def summarise(results: Sequence[Result]) -> Summary:
    evaluations = [each.evaluation for each in results if each.evaluation]
    usable = [each for each in evaluations if not each["too_thin"]]
    figures = {
        "reply_auc": [each["reply_auc"] for each in usable],
        "sender_rate_auc": [each["baselines"][0]["auc"] for each in usable],
        **{
            name: [each[name] for each in usable if each[name] is not None]
            for name in ("forward_auc", "top_quarter", "flag_precision", "flag_recall", "calibration_error")
        },
        "match": [each["suggestions"]["match"] for each in usable if each["suggestions"]],
    }
    return Summary(
        mailboxes=len(results),
        failed=tuple(sorted((each for each in results if each.error), key=lambda each: each.mailbox)),
        new=sum(each.new for each in results),
        received=sum(each.received for each in results),
        sent=sum(each.sent for each in results),
        replied=sum(each.replied for each in results),
        evaluated=len(usable),
        too_thin=len(evaluations) - len(usable),
        means={name: fmean(values) for name, values in figures.items() if values},
    )
