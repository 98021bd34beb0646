"""From a corpus of mailboxes to a starter folder, with its figures on mailboxes that it did not learn from."""

import json
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

from awkwardly.encoder.reading import read
from awkwardly.errors import InputError
from awkwardly.lab.outcomes import is_held_out, mailboxes_in
from awkwardly.lab.triage.examples import LEAST_REPLIES, Mailbox, read_mailbox
from awkwardly.lab.triage.fitting import FOLDS, fit_cues, fit_trees, fit_words, folds, scores
from awkwardly.lab.triage.lists import write_mailboxes
from awkwardly.lab.triage.trees import export
from awkwardly.ranking import starter
from awkwardly.ranking.features import NAMES, Floats
from awkwardly.ranking.personal import Lesson, personal_layers
from awkwardly.ranking.starter import Cues, Starter, cue_inputs, squash, wording_of
from awkwardly.research.layers import sigmoid
from awkwardly.research.metrics import auc

LEAST_SPREAD = 0.3  # of a squashed feature; it keeps one that the corpus never shows usable for an owner

LEAST_POSITIVES = 10
REFIT_SHARE = 0.1  # less often than in live use, to keep training short


def train_triage(
    corpus: Path,
    lists: Path | None,
    out: Path,
    stores: Path | None,
    chances: Path | None,
    say: Callable[[str], None],
) -> dict[str, dict[str, float]]:
    say("reading the mailboxes")
    with TemporaryDirectory() as scratch:
        paths = [*mailboxes_in(corpus), *(write_mailboxes(lists, Path(scratch)) if lists else ())]
        mailboxes = [found for path in paths if (found := read_mailbox(path, stores))]
    held = [mailbox for mailbox in mailboxes if is_held_out(mailbox.name)]
    if len(held) < FOLDS:
        raise InputError(
            f"{corpus} has too few mailboxes with {LEAST_REPLIES} answered messages; about ten are needed"
        )

    say("weighing words")
    wording: dict[str, Floats] = {}
    for known, unseen in folds(mailboxes):
        weights = fit_words(known)
        wording |= {each.name: wording_of(weights, [seen.terms for seen in each.seen]) for each in unseen}
    say("growing trees")
    priors: dict[str, Floats] = {}
    for known, unseen in folds(mailboxes):
        trees = fit_trees(known, wording)
        priors |= {
            each.name: scores(trees, np.hstack([each.features, wording[each.name]])) for each in unseen
        }
    say("reading with the encoder")
    inputs = {each.name: _cue_inputs(each, priors[each.name]) for each in held}
    cued = {each.name: priors[each.name].copy() for each in held}
    for known, unseen in folds(held):
        weights = fit_cues(known, inputs)
        for each in unseen:
            cued[each.name][each.latest] = inputs[each.name] @ weights

    say("writing the model")
    out.mkdir(parents=True, exist_ok=True)
    export(fit_trees(mailboxes, wording), out / starter.TREES)
    save_file(_shared_weights(mailboxes) | {"cues": fit_cues(held, inputs)}, out / starter.WEIGHTS)
    (out / starter.WEIGHTS).chmod(0o644)

    say("replaying the held-out mailboxes")
    final = {
        each.name: with_personal_layer(
            Starter(out), each, priors[each.name], cued[each.name] - priors[each.name]
        )
        for each in held
    }
    stages = {"words": wording, "trees": priors, "encoder": cued, "personal": final}
    offices, of_lists = (
        [each for each in held if (each.family != each.name) == wanted] for wanted in (False, True)
    )
    measured = {
        stage: figures(offices, log_odds)
        | {f"list_{name}": area for name, area in figures(of_lists, log_odds).items()}
        for stage, log_odds in stages.items()
    }
    if chances is not None:
        write_chances(held, final, chances)
    _save_manifest(mailboxes, measured, out)
    return measured


def _cue_inputs(mailbox: Mailbox, prior: Floats) -> Floats:
    readings = (read(each, mailbox.owner) for each in mailbox.messages[mailbox.latest])
    return cue_inputs(prior[mailbox.latest], np.array(list(map(Cues.of, readings)), np.float32))


def _shared_weights(mailboxes: Sequence[Mailbox]) -> dict[str, NDArray[Any]]:
    features = np.vstack([mailbox.features for mailbox in mailboxes])
    return {
        "terms": fit_words(mailboxes).astype(np.float16),
        "typical": np.median(features, axis=0),
        "centre": squash(features).mean(axis=0),
        "spread": np.maximum(squash(features).std(axis=0), LEAST_SPREAD),
    }


def _save_manifest(mailboxes: Sequence[Mailbox], measured: object, out: Path) -> None:
    contents = b"".join((out / name).read_bytes() for name in (starter.WEIGHTS, starter.TREES))
    replies, forwards = np.vstack([mailbox.labels for mailbox in mailboxes]).sum(axis=0).tolist()
    manifest = {
        "format": starter.FORMAT,
        "version": sha256(contents).hexdigest()[:12],
        "trained_on": {
            "mailboxes": len(mailboxes),
            "messages": sum(len(mailbox.fates) for mailbox in mailboxes),
            "replies": replies,
            "forwards": forwards,
        },
        "held_out": measured,
        "features": NAMES,
    }
    (out / starter.MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")


def with_personal_layer(starter: Starter, mailbox: Mailbox, prior: Floats, cue_shift: Floats) -> Floats:
    """Each message's log-odds with a personal layer that has seen only the earlier ones."""
    lessons, features = list(map(Lesson, mailbox.fates, mailbox.seen, prior)), mailbox.features
    scores = prior.copy()
    for run, personal in personal_layers(starter, lessons, mailbox.sent_dates, 0, REFIT_SHARE):
        terms = np.stack([personal.term_shift(seen.terms) for seen in mailbox.seen[run]])
        scores[run] += personal.shift(starter, features[run], prior[run], terms, cue_shift[run])
    return scores


def figures(mailboxes: Sequence[Mailbox], log_odds: dict[str, Floats]) -> dict[str, float]:
    """AUC on the latest mail of each mailbox, averaged over the mailboxes."""
    found = {}
    for column, name in enumerate(("reply_auc", "forward_auc")):
        values = []
        for mailbox in mailboxes:
            later = mailbox.latest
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
