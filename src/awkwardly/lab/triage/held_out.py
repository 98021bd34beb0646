"""Figures on mailboxes that a model did not learn from."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from awkwardly.lab.triage.examples import Mailbox
from awkwardly.ranking.features import Floats
from awkwardly.ranking.personal import Lesson, personal_layers
from awkwardly.ranking.starter import Starter
from awkwardly.research.layers import sigmoid
from awkwardly.research.metrics import auc

LEAST_POSITIVES = 10
REFIT_SHARE = 0.1  # less often than in live use, to keep training short


def with_personal_layer(starter: Starter, mailbox: Mailbox, prior: Floats, cue_shift: Floats) -> Floats:
    """Each message's log-odds with a personal layer that has seen only the earlier ones."""
    lessons, features = list(map(Lesson, mailbox.fates, mailbox.seen, prior)), mailbox.features
    scores = prior.copy()
    for run, personal in personal_layers(starter, lessons, mailbox.sent_dates, 0, REFIT_SHARE):
        terms = np.stack([personal.term_shift(seen.terms) for seen in mailbox.seen[run]])
        scores[run] += personal.shift(starter, features[run], prior[run], terms, cue_shift[run])
    return scores


def figures(mailboxes: Sequence[Mailbox], log_odds: dict[str, Floats]) -> dict[str, float]:
    """AUC on the later half of each mailbox, averaged over the mailboxes."""
    found = {}
    for column, name in enumerate(("reply_auc", "forward_auc")):
        values = []
        for mailbox in mailboxes:
            later = slice(len(mailbox.fates) // 2, None)
            truth = mailbox.labels[later, column]
            if truth.sum() >= LEAST_POSITIVES and (
                value := auc(truth, log_odds[mailbox.name][later, column])
            ):
                values.append(value)
        if values:
            found[name] = round(float(np.mean(values)), 4)
    return found


def write_chances(mailboxes: Sequence[Mailbox], log_odds: dict[str, Floats], path: Path) -> None:
    with path.open("w", encoding="utf-8") as lines:
        for mailbox in mailboxes:
            for message, (reply, forward) in zip(
                mailbox.messages, sigmoid(log_odds[mailbox.name]).tolist(), strict=True
            ):
                row = {
                    "mailbox": mailbox.name,
                    "message_id": message.message_id,
                    "reply": reply,
                    "forward": forward,
                }
                print(json.dumps(row), file=lines)
