"""Every error that Awkwardly raises on purpose. Its text is one line that names the cause and the remedy."""


class AwkwardlyError(Exception):
    """Something that the user can put right."""


class InputError(AwkwardlyError):
    """An argument, a setting or a data file is not usable."""


class NotFoundError(InputError):
    """No stored message, account, sender or source goes by that name."""


class MessageError(InputError):
    """One message is not mail, or is past a limit."""


class MailboxError(AwkwardlyError):
    """A mailbox cannot be opened, read or written."""


class ForgottenError(MailboxError):
    """A source was forgotten while it was being read or followed."""


class StoreError(AwkwardlyError):
    """The store cannot be opened or written."""


class LockedError(StoreError):
    """Another process is writing to the store."""


class ServiceError(AwkwardlyError):
    """The system's service manager is missing, or refuses."""


class ModelError(AwkwardlyError):
    """A model folder is missing, damaged or of a newer format."""


class LanguageModelError(AwkwardlyError):
    """The server of the owner's language model is down or slow, or refuses."""


class MissingExtraError(AwkwardlyError):
    """The job needs an optional part of the package."""

    def __init__(self, job: str, extra: str) -> None:
        super().__init__(
            f"{job} needs the extra '{extra}': in the project's folder, run pip install '.[{extra}]'"
            f" or pipx install --force '.[{extra}]'"
        )
