"""How to sign in to an IMAP account. It holds no secret, only the ways to come by one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

_STORED = ("password_command", "token_command", "ca_file")


@dataclass(frozen=True, slots=True)
class Login:
    password_command: str = ""  # prints the password
    token_command: str = ""  # prints an OAuth 2 access token
    ca_file: str = ""  # the certificate of a private authority, or the server's self-signed one
    prompt: Callable[[str], str] | None = field(default=None, compare=False)  # asks a question, unechoed

    def __post_init__(self) -> None:
        if self.ca_file:  # it is stored, and used again from other folders
            object.__setattr__(self, "ca_file", str(Path(self.ca_file).expanduser().absolute()))

    def to_json(self) -> dict[str, str]:
        return {name: value for name in _STORED if (value := getattr(self, name))}

    @classmethod
    def from_json(cls, stored: Mapping[str, str], prompt: Callable[[str], str] | None = None) -> "Login":
        return cls(**{name: stored.get(name, "") for name in _STORED}, prompt=prompt)
