"""The manual's Sieve recipe, run by Dovecot's own delivery agent."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from mailbox_tools import letter

AGENT = Path("/usr/lib/dovecot/dovecot-lda")
PLUGIN = Path("/usr/lib/dovecot/modules/sieve/lib90_sieve_extprograms_plugin.so")
MANUAL = Path(__file__).parents[2] / "docs/your-client.md"


@pytest.mark.skipif(not PLUGIN.exists(), reason="needs Pigeonhole (Debian: apt-get install dovecot-sieve)")
def test_the_recipe_tags_a_request_as_it_is_delivered(tmp_path):
    # The agent will not deliver as root, and another user could not read this Python.
    as_user = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
    if subprocess.run([*as_user, "true"]).returncode:
        pytest.skip("needs a user other than root, or user namespaces")
    settings, script = re.findall(
        r"(?s)```\w*\n(.*?)```", MANUAL.read_text("utf-8").partition("**Sieve.**")[2]
    )[:2]
    (tmp_path / ".dovecot.sieve").write_text(script)
    (tmp_path / "awkwardly").write_text(
        f"#!/bin/sh\nPYTHONPATH='{os.pathsep.join(sys.path)}' exec '{sys.executable}' -m awkwardly filter\n"
    )
    (tmp_path / "awkwardly").chmod(0o755)
    (tmp_path / "dovecot.conf").write_text(
        f"base_dir = {tmp_path}/run\nlog_path = /dev/stderr\nssl = no\nstats_writer_socket_path =\n"
        "mail_location = maildir:~/Maildir\nmail_plugins = sieve\npostmaster_address = me@example.com\n"
        "plugin {\nsieve = ~/.dovecot.sieve\nsieve_filter_exec_timeout = 60s\n}\n"
        + settings.replace("/usr/local/lib/sieve-filter", str(tmp_path))
    )
    for name, body in (("asks", "Could you send me the figures by Friday?\n"), ("tells", "It rained.\n")):
        command = [*as_user, AGENT, "-c", tmp_path / "dovecot.conf"]
        subprocess.run(command, input=letter(name, body), env={"HOME": tmp_path, "USER": "me"}, check=True)
    assert (tmp_path / "Maildir/dovecot-keywords").read_text() == "0 awkwardly\n"
    delivered = {path.name.endswith(":2,a"): path.read_text() for path in tmp_path.glob("Maildir/[cn]*/*")}
    assert "Needs-Reply: yes" in delivered[True] and "Subject: asks" in delivered[True]
    assert "Needs-Reply: no" in delivered[False]
