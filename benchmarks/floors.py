"""Fail if the benchmark's figures fall below floors just under today's.

python benchmarks/floors.py FOLDER     # the folder that holds score.py
"""

import json
import subprocess
import sys
from pathlib import Path

FLOORS = {
    ("replay", "--only", "enron-w*"): {
        "enron_reply_auc": 0.858,
        "enron_forward_auc": 0.72,
        "enron_flag_precision": 0.41,
        "enron_flag_recall": 0.56,
        "enron_calibration_error": 0.028,
        "enron_link_precision": 0.97,
        "enron_link_recall": 0.97,
        "match": 0.56,
        "sensible": 0.87,
        "shown": 2.4,
    },
    ("replay", "--only", "list-*"): {
        "list_reply_auc": 0.785,
        "list_calibration_error": 0.055,
        "list_link_precision": 0.99,
        "list_link_recall": 0.99,
    },
    ("today",): {
        "sensible": 0.8,
        "first_sensible": 0.85,
        "shown": 2.5,
        "choices_named": 0.8,
        "machine_silent": 0.95,
        "foreign_silent": 1.0,
        "sensitive_safe": 0.9,
        "asks_flagged": 0.9,
        "others_flagged": 0.11,
    },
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
