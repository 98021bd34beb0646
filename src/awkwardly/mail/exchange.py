"""A message that the owner answered, together with the answer."""

from collections.abc import Callable
from typing import NamedTuple

from awkwardly.mail.message import Message


class Exchange(NamedTuple):
    received: Message
    reply: Message
    earlier: Callable[[], str] = str  # what the thread said before `received`; it is read only on need
