import pytest
from imap_fixtures import *  # noqa: F403


@pytest.fixture(params=["dovecot", "cyrus_server"])
def server(request):
    """Here every test of an account runs against both, unless it is marked `on_dovecot`."""
    return request.getfixturevalue(request.param)
