import pytest
from invented import ME, write_mailbox
from model_server import ModelServer

from awkwardly import Assistant


@pytest.fixture
def server(home):
    with ModelServer() as server:
        server.set_up(home)
        yield server


@pytest.fixture
def assistant(home):
    with Assistant(home, me=ME) as assistant:
        yield assistant


@pytest.fixture
def learn(assistant, tmp_path):
    return lambda *mails: assistant.learn(write_mailbox(tmp_path / "mail", mails))
