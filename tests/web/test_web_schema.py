import subprocess
import sys

import pytest
from serving import TOKEN

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"


def test_generated_requests_find_no_server_error_and_answers_match_the_description(site, assistant, tmp_path):
    pytest.importorskip("schemathesis", reason="needs Schemathesis, from the extra 'test'")
    # With a real id the routes about one message are reached, and not only their 404.
    settings = tmp_path / "schemathesis.toml"
    id = assistant.inbox()[0].id
    settings.write_text(f'[parameters]\n"query.id" = "{id}"\n"body.id" = "{id}"\naccount = "default"\n')
    done = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "--config-file", settings, "run"),
            f"{site.address}/api/v1/openapi.json",
            *("--header", f"Authorization: Bearer {TOKEN}", "--checks", CHECKS),
            *("--phases", "examples,coverage,fuzzing", "--max-examples", "15", "--seed", "1"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
