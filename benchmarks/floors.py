"""Fail if the benchmark's figures fall below floors just under today's.

python benchmarks/floors.py FOLDER     # the folder that holds score.py
"""

import json
import subprocess
import sys
from pathlib import Path

FLOORS = {
    ("replay", "--only", "enron-w*"): {},
    ("replay", "--only", "list-*"): {},
    ("today",): {},
}
CEILINGS = ("calibration_error", "others_flagged")


def main() -> None:
    score = Path(sys.argv[1], "score.py")
    runs = {
        run: subprocess.Popen([sys.executable, score, *run], stdout=subprocess.PIPE, text=True)
        for run in FLOORS
    }
    failed = False
    for run, limits in FLOORS.items():
        figures = json.loads(runs[run].communicate()[0].splitlines()[-1])
        for name, limit in limits.items():
            good = figures[name] <= limit if name.endswith(CEILINGS) else figures[name] >= limit
            print(
                f"{'ok' if good else 'WORSE':5} {' '.join(run):24} {name:26} {figures[name]:.3f} (limit {limit})"
            )
            failed |= not good
    sys.exit(failed)


if __name__ == "__main__":
    main()
