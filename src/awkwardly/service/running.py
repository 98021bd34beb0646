"""The service's own process, and the trial that shows beforehand whether it can sign in."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import chdir, closing, contextmanager
from pathlib import Path

from awkwardly.assistant import Assistant
from awkwardly.errors import AwkwardlyError, MailboxError, ServiceError
from awkwardly.mail.text import one_line
from awkwardly.mailboxes.opening import is_remote
from awkwardly.service.control import Plan, Service
from awkwardly.watching.events import Orders
from awkwardly.watching.watch import watch

# A service manager does not pass on the shell's variables. These find password commands and certificates.
_CARRIED = ("PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "GNUPGHOME", "PASSWORD_STORE_DIR")
_LOCK_TRIES = 20


def carried_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in _CARRIED if name in os.environ}


def try_signing_in(assistant: Assistant, sources: Sequence[str]) -> None:
    """Sign in as the service will: from the user's home folder, with nobody to ask and no password variable."""
    accounts = [each for each in sources or _known(assistant) if is_remote(each)]
    password = os.environ.pop("AWKWARDLY_PASSWORD", None)
    try:
        with chdir(Path.home()):
            for account in accounts:
                assistant.learn(account)
    except MailboxError as error:
        raise ServiceError(
            "nothing was installed, because the service could not sign in by itself. It cannot ask, and does not see"
            f" AWKWARDLY_PASSWORD, so it needs a keyring or --password-command. The trial said: {error}"
        ) from error
    finally:
        if password is not None:
            os.environ["AWKWARDLY_PASSWORD"] = password


def run(service: Service) -> None:
    """Watch until stopped. The log starts anew, and names no message, because `forget` could not reach it there."""
    with _only_one(service), service.log.open("w", buffering=1, encoding="utf-8") as log:
        service.log.chmod(0o600)

        def note(text: str) -> None:
            print(time.strftime("%Y-%m-%d %H:%M"), one_line(text), file=log)

        try:
            for line in _watch(service.plan()):
                note(line)
        except Exception as error:
            note(f"Failed: {error if isinstance(error, AwkwardlyError | OSError) else type(error).__name__}")
            raise


def _watch(plan: Plan) -> Iterator[str]:
    os.environ.update(plan.environment)
    with chdir(Path.home()), Assistant(plan.home, plan.me, plan.account) as assistant:
        known = _known(assistant)
        sources = [
            each for each in plan.sources if each in known
        ]  # Naming a forgotten one would bring it back.
        if sources or (known and not plan.sources):
            with closing(watch(assistant, sources, Orders.of(plan.tag, plan.flag, plan.drafts))) as events:
                for event in events:
                    if event.event == "watching":
                        yield f"Watching {event.source}"
                    elif event.event in ("notice", "problem"):
                        yield event.text
    yield "Stopped: none of its sources is known any more."


def _known(assistant: Assistant) -> list[str]:
    return [each.location for each in assistant.sources()]


@contextmanager
def _only_one(service: Service) -> Iterator[None]:
    for _ in range(_LOCK_TRIES):  # `service status` takes the lock for a moment.
        with service.try_lock() as held:
            if held:
                yield
                return
        time.sleep(0.05)
    raise ServiceError("the service is running already")
