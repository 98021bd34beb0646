import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An isolated data folder, so that no test can touch a real one."""
    folder = tmp_path / "awkwardly-home"
    monkeypatch.setenv("AWKWARDLY_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def data():
    """The folder of outside corpora and fixtures."""
    folder = os.environ.get("AWKWARDLY_DATA")
    if not folder or not Path(folder, "mail-fixtures").is_dir():
        pytest.skip("needs outside data: set AWKWARDLY_DATA (docs/development.md)")
    return Path(folder)


def pytest_make_parametrize_id(argname):
    """Names a case by its place, never by its values.

    A value can hold the time, as a mail header or a gzip file does, and parallel workers must all arrive at the same
    test names.
    """
    return argname
