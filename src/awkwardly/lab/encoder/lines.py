"""Single telling sentences (corpus/README.md), put into everyday mail so that the encoder finds them anywhere."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from awkwardly.encoder.passage import Passage
from awkwardly.encoder.sentences import sentences
from awkwardly.errors import InputError
from awkwardly.lab.datafiles import read_text
from awkwardly.lab.encoder.examples import Example, is_held_out

# The flags of a message that has such a line, and is otherwise harmless.
_FLAGS = {
    "grief": {"sensitive": 1.0, "grief": 1.0, "shared": 0.0},
    "grave": {"sensitive": 1.0, "grief": 0.0, "shared": 1.0},
    "delicate": {"sensitive": 1.0, "shared": 0.0},
    "plain": {"sensitive": 0.0},
    "stakes": {"stakes": 1.0, "needs": 1.0},
    "cheap": {"stakes": 0.0, "needs": 1.0, "sensitive": 0.0},
}
_HOSTS = 2  # messages that each line is put into; it also stands alone once
_LONGEST_HOST = 500  # characters


def line_examples(folder: Path, known: Sequence[Example]) -> Iterator[Example]:
    random, hosts = Random(0), [each.passage for each in known if _is_host(each)]
    for path in sorted(folder.glob("*.txt")):
        for number, line in enumerate(read_text(path).splitlines(), 1):
            label, _, text = line.strip().partition(" ")
            if label and label not in _FLAGS:
                raise InputError(f"{path}, line {number}: unknown label {label!r}; see corpus/README.md")
            for host in (Passage(()), *random.choices(hosts, k=_HOSTS)) if text else ():
                place = random.randint(min(1, len(host.sentences)), len(host.sentences))
                found = (*host.sentences[:place], *sentences(text), *host.sentences[place:])
                flags = _FLAGS[label] | {"machine": 0.0}
                yield Example(host._replace(sentences=found), flags, taught=False, held_out=is_held_out(text))


def _is_host(example: Example) -> bool:
    """A person's harmless mail to the owner, that asks nobody for anything."""
    flags, passage = example.flags, example.passage
    is_harmless = all(
        flags.get(name) == 0 for name in ("machine", "sensitive", "cold", "scam", "stakes", "needs")
    )
    asks = any(each.get("asks") for each in example.sentences)
    return is_harmless and not asks and len(" ".join(passage.sentences)) <= _LONGEST_HOST
