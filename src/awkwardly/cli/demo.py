"""`demo`."""


def demo() -> None:
    """See the whole job on an invented mailbox."""
