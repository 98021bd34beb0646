"""Makes the starter's syllable counts from the CMU Pronouncing Dictionary."""

from collections import defaultdict
from pathlib import Path

from awkwardly.errors import InputError
from awkwardly.lab.datafiles import read_text
from awkwardly.replies.phrasings import written_words
from awkwardly.replies.readability import syllables_by_spelling
from awkwardly.research.folder import write_atomically


def read_cmudict(path: Path) -> dict[str, int]:
    """Each word's syllables: the stress marks of its first pronunciation."""
    counts: dict[str, int] = {}
    for line in read_text(path).splitlines():
        word, _, sounds = line.partition("#")[0].lower().partition(" ")
        if written_words(word) == [word] and (count := sum(map(str.isdigit, sounds))):
            counts[word] = count
    if not counts:
        raise InputError(f"{path} has no pronunciations: give the file cmudict.dict")
    return counts


def write_exceptions(counts: dict[str, int], path: Path) -> int:
    """Write the words whose spelling misleads, those of n syllables on line n. Returns how many."""
    by_count: dict[int, list[str]] = defaultdict(list)
    for word, count in sorted(counts.items()):
        if count != syllables_by_spelling(word):
            by_count[count].append(word)
    lines = (" ".join(by_count[count]) + "\n" for count in range(1, max(by_count, default=0) + 1))
    write_atomically(path, "".join(lines).encode())
    return sum(map(len, by_count.values()))
