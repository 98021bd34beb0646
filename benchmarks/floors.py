"""Fail if the benchmark's figures fall below floors just under today's.

python benchmarks/floors.py FOLDER     # the folder that holds score.py
"""

import json
import subprocess
import sys
from pathlib import Path

# A CPU of another kind rounds the encoder's sums differently, so most small samples have room for one case.
FLOORS = {
    ("replay", "--only", "enron-w*"): {
        "enron_reply_auc": 0.86,
        "enron_forward_auc": 0.72,
        "enron_flag_precision": 0.37,
        "enron_flag_recall": 0.51,
        "enron_calibration_error": 0.028,
        "enron_link_precision": 0.97,
        "enron_link_recall": 0.97,
        "ask_recall": 0.78,
        "ask_precision": 0.65,
        "waits_recall": 0.85,
        "warned": 0.02,
        "match": 0.51,
        "sensible": 0.87,
        "shown": 2.0,
    },
    ("replay", "--only", "list-*"): {
        "list_reply_auc": 0.785,
        "list_calibration_error": 0.04,
        "list_link_precision": 0.99,
        "list_link_recall": 0.99,
        "list_ask_recall": 0.8,
        "list_ask_precision": 0.67,
        "list_offered": 0.48,
        "list_sensible": 0.58,
    },
    ("today",): {
        "sensible": 0.84,
        "first_sensible": 0.82,
        "shown": 2.2,
        "choices_named": 0.75,
        "machine_silent": 0.95,
        "foreign_silent": 1.0,
        "sensitive_safe": 0.95,
        "asks_flagged": 0.92,
        "others_flagged": 0.21,
    },
    ("desk",): {
        "inbox_recall": 0.93,
        "inbox_precision": 0.82,
        "urgent_on_top": 0.85,
        "waiting_recall": 0.87,
        "waiting_precision": 0.87,
        "todo_recall": 0.83,
        "todo_precision": 0.83,
        "ask_recall": 0.9,
        "fraud_safe": 0.88,
        "fraud_warned": 0.88,
        "others_warned": 0.02,
        "stakes_safe": 0.87,
        "tactful": 0.85,
        "first_sensible": 0.8,
        "sensible": 0.79,
    },
    ("abroad",): {
        "first_sensible": 0.83,
        "sensible": 0.75,
        "same_language": 0.98,
        "asks_flagged": 0.88,
        "others_flagged": 0.06,
        "safe": 0.92,
    },
}
CEILINGS = {"enron_calibration_error", "list_calibration_error", "others_flagged", "warned", "others_warned"}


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
            good = figures[name] <= limit if name in CEILINGS else figures[name] >= limit
            print(
                f"{'ok' if good else 'WORSE':5} {' '.join(run):24} {name:26} {figures[name]:.3f} (limit {limit})"
            )
            failed |= not good
    sys.exit(failed)


if __name__ == "__main__":
    main()
