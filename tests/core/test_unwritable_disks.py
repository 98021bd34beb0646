"""The lists and search on a real disk that is full or read-only: a small one, in a mount namespace of its own."""

import json
import shutil
import subprocess
import sys

import pytest
from invented import DANA, IVO, ME, Mail

from awkwardly.store.search import index

ALONE = ("unshare", "--map-root-user", "--mount")
SPOIL = {"full": "! cat /dev/zero >$1/filler 2>/dev/null", "read-only": "mount -o remount,ro $1"}
PROGRAM = """
import json, sys
from awkwardly import Assistant, AwkwardlyError
with Assistant(sys.argv[1]) as assistant:
    hits = assistant.search("send")
    said = [[row.subject for row in rows] for rows in (assistant.inbox(), assistant.waiting(), hits)]
    try:
        assistant.done(hits[0].id)
    except AwkwardlyError as error:
        print(json.dumps([*map(sorted, said), hits.unfinished, str(error)]))
"""


@pytest.mark.parametrize("trouble", SPOIL)
@pytest.mark.parametrize("with_log", [False, True])
def test_lists_and_search_still_answer(assistant, learn, home, tmp_path, monkeypatch, trouble, with_log):
    (disk := tmp_path / "disk").mkdir()
    if (
        not shutil.which("unshare")
        or subprocess.run([*ALONE, "mount", "-t", "tmpfs", "disk", disk]).returncode
    ):
        pytest.skip("needs Linux, with user namespaces")
    monkeypatch.setattr(index, "STEP", 1)  # `learn` then leaves one message out of the index.
    learn(
        Mail(), Mail("Could you send me the keys?", "Keys", IVO), Mail("Could you call me?", "Call", ME, DANA)
    )
    if not with_log:  # With one, the files are as a crash leaves them.
        assistant.close()
    script = (
        f"mount -t tmpfs -o size=8m disk $1 && cp $2/*.db {'$2/*-wal' * with_log} $1 && {SPOIL[trouble]}"
        ' && "$3" -c "$4" $1'
    )
    command = [*ALONE, "sh", "-c", script, "sh", disk, home, sys.executable, PROGRAM]
    *found, refusal = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert found == [["Budget", "Keys"], ["Call"], ["Budget", "Keys"], False]
    assert "disk" in refusal.partition("awkwardly.db")[2] or "writable" in refusal
