import os

import pytest
from imap_fixtures import *  # noqa: F403
from mailbox_tools import letter, make_maildir


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """A home folder of its own, whose name needs quoting in every kind of definition."""
    folder = tmp_path / 'Zoë\'s 100% "$HOME" & <co>'
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in [name for name in os.environ if name.startswith(("XDG_", "MAIL"))]:
        monkeypatch.delenv(name)
    return folder


@pytest.fixture
def maildir(user):
    path = user / "My Mail"
    make_maildir(path, {"new/1": letter("Budget", "Could you send me the budget by Friday?\n")})
    return path
