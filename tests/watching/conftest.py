import pytest
from imap_fixtures import *  # noqa: F403


@pytest.fixture
def server(request):
    """These tests are slow, so Cyrus gets only those that are marked `on_both_servers`."""
    return request.getfixturevalue(getattr(request, "param", "dovecot"))
