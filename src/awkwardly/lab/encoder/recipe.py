"""The whole recipe: label real replies, fine-tune teachers, and distil them into the student that ships."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray

from awkwardly.encoder.heads import Heads
from awkwardly.lab.encoder.examples import Example, targets
from awkwardly.lab.encoder.export import export
from awkwardly.lab.encoder.fitting import fit, has_bf16, predict
from awkwardly.lab.encoder.network import Network
from awkwardly.lab.encoder.outside import gather
from awkwardly.lab.encoder.written import Variations, Written, read_written
from awkwardly.lab.training import Schedule
from awkwardly.replies.reply_set import load_reply_set

Targets = NDArray[np.float16]
_EMBEDDING_SIZE = 384


@dataclass(frozen=True, slots=True)
class Recipe:
    base: str = "sentence-transformers/all-MiniLM-L6-v2"
    layers: tuple[int, ...] = (0, 1, 3, 5)  # those of the base that the student keeps
    width: int = 768  # of its feed-forward layers
    teachers: tuple[str, ...] = ("FacebookAI/roberta-base", "sentence-transformers/all-mpnet-base-v2")
    teacher_rate: float = 9e-5
    teacher_batch: int = 112
    passes: int = 10  # over the written messages, each time in other dress
    remixes: int = 130_000
    dialogues: int = 40_000
    outcomes: int = 50_000
    epochs: int = 6
    rate: float = 6e-4
    head_rate: float = 2e-3
    batch: int = 384
    seed: int = 0

    def schedule(self, epochs: int, batch: int, rate: float) -> Schedule:
        return Schedule(
            epochs, batch, rate, 0.0, 0.06, weight_decay=0.01, clip=1.0, bf16=has_bf16(), seed=self.seed
        )


def train_encoder(data: Path, corpus: Path, out: Path, recipe: Recipe, stores: Path | None = None) -> None:
    """Write an encoder folder to `out`. `data` has the outside corpora, and `corpus` the project's own."""
    written = [each for each in read_written(corpus) if not each.held_out]
    outside = [each for each in gather(data, corpus, stores) if not each.held_out]
    outside = label_replies(outside, recipe)
    labelled, lessons = teacher_examples(written, outside, recipe), student_examples(written, outside, recipe)
    opinions = []
    for name in recipe.teachers:
        lessons, opinion = ask(train_teacher(name, labelled, recipe), lessons)
        opinions.append(opinion)
    wanted = student_targets(lessons, opinions, base_embeddings(lessons, recipe))
    export(train_student(lessons, wanted, recipe), out, asdict(recipe))


def starter_heads() -> Heads:
    acts = load_reply_set().acts
    return Heads({act: [intent.name for intent in intents] for act, intents in acts.items()}, _EMBEDDING_SIZE)


def label_replies(outside: Sequence[Example], recipe: Recipe) -> list[Example]:
    """Give the unlabelled pairs the acts of their replies, which are far easier to read than to foresee."""

    def as_reply(pair: Example) -> Example:
        return Example(pair.reply[:160], pair.text[-80:], sensible=list(pair.likely))

    known = [as_reply(each) for each in outside if each.kind == "enron"]
    known += [Example(intent.texts[0], sensible=[intent.act]) for intent in load_reply_set() if intent.texts]
    reader = _network(recipe.base, recipe, recipe.rate / 2)
    fit(reader, known, targets(known, reader.heads), recipe.schedule(3, 32, recipe.rate / 2))
    pairs = [each for each in outside if each.kind == "pair"]
    scores, _ = predict(reader, [as_reply(pair) for pair in pairs])
    labelled = [each for each in outside if each.kind != "pair"]
    for pair, chances in zip(pairs, scores[:, reader.heads.sensible].sigmoid().tolist(), strict=True):
        acts = {act: chance for act, chance in zip(reader.heads.acts, chances, strict=True) if chance > 0.15}
        total = max(sum(acts.values()), 1)
        labelled.append(replace(pair, likely={act: chance / total for act, chance in acts.items()}))
    return labelled


def teacher_examples(written: Sequence[Written], outside: Sequence[Example], recipe: Recipe) -> list[Example]:
    return [
        *_dressed(written, recipe.passes, recipe.seed + 1),
        *[each for each in outside if each.kind == "enron"] * (recipe.passes // 3 + 1),
        *(each for each in outside if each.kind == "pair" and each.likely),
        *_sample(outside, "outcome", recipe.outcomes, recipe.seed) * 2,
    ]


def train_teacher(base: str, examples: Sequence[Example], recipe: Recipe) -> Network:
    teacher = _network(base, recipe, recipe.teacher_rate)
    schedule = recipe.schedule(1, recipe.teacher_batch, recipe.teacher_rate)
    fit(teacher, examples, targets(examples, teacher.heads), schedule)
    return teacher


def student_examples(written: Sequence[Written], outside: Sequence[Example], recipe: Recipe) -> list[Example]:
    return [
        *_dressed(written, recipe.passes * 2 // 3, recipe.seed),
        *Variations(written, recipe.seed).remixes(recipe.remixes),
        *(each for each in outside if each.kind in ("enron", "pair")),
        *_sample(outside, "outcome", recipe.outcomes, recipe.seed),
        *_sample(outside, "dialogue", recipe.dialogues, recipe.seed),
    ]


def ask(teacher: Network, examples: Sequence[Example]) -> tuple[list[Example], Targets]:
    """The examples, with options marked where none were known, and the teacher's probabilities."""
    scores, spans = predict(teacher, examples)
    marked = [
        replace(example, options=found) if example.options is None else example
        for example, found in zip(examples, spans, strict=True)
    ]
    return marked, teacher.heads.probabilities(scores.numpy()).astype(np.float16)


def student_targets(examples: Sequence[Example], opinions: Sequence[Targets], meanings: Targets) -> Targets:
    """The teachers' mean, moved towards the labels where there are any, and the base's own embedding."""
    heads = starter_heads()
    wanted = targets(examples, heads).astype(np.float32)
    taught = np.stack(opinions).mean(axis=0, dtype=np.float32)
    taught[:, heads.intents] *= taught[:, heads.sensible][:, heads.act_of_intent]
    binary = slice(heads.sensible.stop)
    # One real reply or one owner's silence says less about a text than the teachers do.
    trust = np.array([[0.1 if each.kind in ("enron", "pair", "outcome") else 0.35] for each in examples])
    labels = np.where(np.isnan(wanted[:, binary]), taught[:, binary], wanted[:, binary])
    wanted[:, binary] = trust * labels + (1 - trust) * taught[:, binary]
    for head in (heads.likely, heads.intents):
        wanted[:, head] = trust * wanted[:, head] + (1 - trust) * taught[:, head]
    wanted[:, heads.embedding] = meanings
    return wanted.astype(np.float16)


def base_embeddings(examples: Sequence[Example], recipe: Recipe) -> Targets:
    """What the texts mean, which fine-tuning alone would make the student forget."""
    base = _network(recipe.base, recipe, recipe.rate)
    means, _ = predict(base, [Example(each.text) for each in examples], pooled=True)
    return torch.nn.functional.normalize(means).numpy().astype(np.float16)


def train_student(examples: Sequence[Example], wanted: Targets, recipe: Recipe) -> Network:
    student = _network(recipe.base, recipe, recipe.rate, dropout=0.05)
    student.keep_layers(recipe.layers)
    student.narrow(recipe.width)
    with torch.no_grad():
        student.scores.weight[student.heads.embedding] = torch.eye(_EMBEDDING_SIZE) / student.gain
    fit(student, examples, wanted, recipe.schedule(recipe.epochs, recipe.batch, recipe.rate))
    return student


def _network(base: str, recipe: Recipe, rate: float, dropout: float = 0.1) -> Network:
    torch.manual_seed(recipe.seed)
    return Network(base, starter_heads(), recipe.head_rate / rate, dropout)


def _dressed(written: Sequence[Written], passes: int, seed: int) -> list[Example]:
    variations = Variations(written, seed)
    # Options are the scarcest label, and each variation of a choice has other ones.
    varied = [
        variations.of(each) for each in written for _ in range((passes - 1) * (2 if each.options else 1))
    ]
    return [each.example() for each in (*written, *varied)]


def _sample(outside: Sequence[Example], kind: str, most: int, seed: int) -> list[Example]:
    found = [each for each in outside if each.kind == kind]
    return Random(seed).sample(found, min(most, len(found)))
