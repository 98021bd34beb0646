import pytest
from imap_fixtures import *  # noqa: F403
from invented import write_mailbox

from awkwardly import Assistant


@pytest.fixture
def assistant():
    with Assistant() as opened:
        yield opened
        assert opened.check() == []


@pytest.fixture
def learn(assistant, tmp_path):
    def learn(*mails, folder="mail"):
        return assistant.learn(write_mailbox(tmp_path / folder, mails))

    return learn


@pytest.fixture
def actions(assistant):
    return lambda: {outcome.message_id: outcome.action for outcome in assistant.outcomes()}
