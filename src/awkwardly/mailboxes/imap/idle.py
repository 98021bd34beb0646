"""Waiting for news of a folder (RFC 2177)."""

import time
from collections.abc import Callable
from threading import Event

from imapclient.exceptions import IMAPClientError

from awkwardly.errors import MailboxError
from awkwardly.mailboxes.imap.client import Client
from awkwardly.mailboxes.imap.connection import Connection
from awkwardly.mailboxes.imap.folders import list_folders
from awkwardly.mailboxes.source import RefusedError, Role

RENEW_SECONDS = 240.0  # routers forget a silent connection long before a server's 30 minutes
_TICK_SECONDS = 0.5
_POLL_SECONDS = 10  # for a server without IDLE
_LONGEST_PAUSE = 30


def idle(connection: Connection, role: Role, notify: Callable[[], None], stop: Event) -> None:
    """Call `notify` whenever the folder with this role (inbox or sent) may have changed, until `stop` is set."""
    pause = _TICK_SECONDS
    while not stop.is_set():
        try:
            if not (folder := "INBOX" if role is Role.INBOX else _sent_folder(connection)):
                break
            connection.select(folder)
            while not stop.is_set():
                _one_round(connection.client, notify, stop)
                pause = _TICK_SECONDS
        except RefusedError:
            break
        except (OSError, IMAPClientError, MailboxError):
            connection.drop()
            stop.wait(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
    notify()
    connection.close()


def _sent_folder(connection: Connection) -> str:
    """On Gmail, All Mail has the sent mail."""
    return next(
        (each.name for each in list_folders(connection) if each.role is Role.SENT or each.labelled), ""
    )


def _one_round(client: Client, notify: Callable[[], None], stop: Event) -> None:
    if not client.has_capability("IDLE"):
        stop.wait(_POLL_SECONDS)
        client.noop()
        notify()
        return
    client.idle()
    notify()  # for whatever came while nobody was listening
    # By the wall clock, which unlike the monotonic one moves on while the computer sleeps.
    started = time.time()
    while not stop.is_set() and abs(time.time() - started) < RENEW_SECONDS:
        asked = time.monotonic()
        news = client.idle_check(_TICK_SECONDS)
        if any(line[0] != b"OK" for line in news):
            notify()
        elif not news and time.monotonic() - asked < _TICK_SECONDS / 2:
            break  # the library reports a closed connection as no news, at once
    client.idle_done()
