"""How `learn` grows with the mailbox, and how it takes awkward shapes.

python benchmarks/scale.py [SIZE...]     # by default 10000 100000 1000000; the last needs 10 GB of disk

The shapes have 60,000 messages each, or as many as the largest size if that is less.
"""

import sys
import tempfile
from pathlib import Path

import synthetic
from timing import AWKWARDLY, cost, cost_with_helpers

SHAPED_SIZE = 60_000


def measure(size: int, shape: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        mail, home = (
            synthetic.write_mbox(Path(folder, "mail"), synthetic.messages(size, shape)),
            Path(folder, "home"),
        )
        learned, listed = (
            cost_with_helpers(AWKWARDLY, "learn", mail, "--home", home),
            cost(AWKWARDLY, "inbox", "--home", home),
        )
        read, stored = (sum(path.stat().st_size for path in each.iterdir()) / 1e6 for each in (mail, home))
    print(
        f"| {size:,}, {shape} | {read:,.0f} | {stored:,.0f} | {1000 * learned.seconds / size:.2f}"
        f" | {learned.megabytes:.0f} | {listed.seconds:.2f} |",
        flush=True,
    )


def main() -> None:
    print("| messages | mbox, MB | store, MB | `learn`, ms a message | peak memory, MB | `inbox`, s |")
    print("|---|---|---|---|---|---|")
    sizes = list(map(int, sys.argv[1:])) or [10_000, 100_000, 1_000_000]
    for size in sizes:
        measure(size, "ordinary")
    for shape in synthetic.SHAPES[1:]:
        measure(min(SHAPED_SIZE, max(sizes)), shape)


if __name__ == "__main__":
    main()
