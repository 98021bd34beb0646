"""How long the Thunderbird host takes to answer for an open message: first, from its start, and then warm.

python benchmarks/thunderbird_host.py
"""

import base64
import json
import random
import struct
import subprocess
import sys
import time
from email.message import EmailMessage
from statistics import median

from awkwardly.demo import demo_assistant
from awkwardly.thunderbird.wire import PROTOCOL

STARTS, WARM = 5, 10


def mail(attached_bytes: int) -> bytes:
    message = EmailMessage()
    message["From"], message["To"] = "dana@larkfield.example", "robin@larkfield.example"
    message["Subject"], message["Date"] = "Survey", time.strftime("%a, %d %b %Y %H:%M:%S %z")
    message.set_content("Robin,\n\nThe survey is back. Could you send me your comments by Friday?\n\nDana")
    if attached_bytes:
        content = random.Random(0).randbytes(attached_bytes)
        message.add_attachment(content, maintype="application", subtype="pdf", filename="survey.pdf")
    return message.as_bytes()


def timed(home: str, raw: bytes) -> list[float]:
    """The seconds from starting a host to its first answer, and then for each further one."""
    body = json.dumps({"protocol": PROTOCOL, "do": "read", "raw": base64.b64encode(raw).decode()}).encode()
    command = [sys.executable, "-m", "awkwardly", "thunderbird", "host", "--home", home]
    seconds, began = [], time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        for _ in range(1 + WARM):
            host.stdin.write(struct.pack("=I", len(body)) + body)
            host.stdin.flush()
            answer = json.loads(host.stdout.read(struct.unpack("=I", host.stdout.read(4))[0]))
            assert answer["result"]["asks"], answer
            seconds.append(time.perf_counter() - began)
            began = time.perf_counter()
    return seconds


if __name__ == "__main__":
    with demo_assistant() as (assistant, _):
        for raw in (mail(0), mail(18 * 2**20)):
            for state in ("not stored", "stored"):
                runs = [timed(str(assistant.home), raw) for _ in range(STARTS)]
                first, warm = median(run[0] for run in runs), median(each for run in runs for each in run[1:])
                print(
                    f"{len(raw):>11,} bytes, {state:10}: first {1000 * first:5.0f} ms, warm {1000 * warm:5.1f} ms"
                )
                assistant.add(raw)
