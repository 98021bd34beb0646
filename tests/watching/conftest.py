from imap_fixtures import *  # noqa: F403
