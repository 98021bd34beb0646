"""How to sign in to an IMAP account. It holds no secret, only the ways to come by one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

Prompt = Callable[[str], str]  # asks the owner a question, and does not echo the answer

_STORED = ("password_command", "token_command", "ca_file", "client_id", "issuer")


@dataclass(frozen=True, slots=True)
class Login:
    password_command: str = ""  # prints the password
    token_command: str = ""  # prints an OAuth 2 access token
    ca_file: str = ""  # the certificate of a private authority, or the server's self-signed one
    prompt: Prompt | None = field(default=None, compare=False)  # None: ask nothing, and open no browser
    client_id: str = ""  # of the application that the owner has registered, for signing in through a browser
    issuer: str = ""  # the address of the sign-in service, where it is not the provider's usual one

    def __post_init__(self) -> None:
        if self.ca_file:  # it is stored, and used again from other folders
            object.__setattr__(self, "ca_file", str(Path(self.ca_file).expanduser().absolute()))

    def to_json(self) -> dict[str, str]:
        """The options to merge into the stored ones. A client id clears the stored password and token commands."""
        replaced = {"password_command": "", "token_command": ""} if self.client_id else {}
        return replaced | {name: value for name in _STORED if (value := getattr(self, name))}

    @classmethod
    def from_json(cls, stored: Mapping[str, str], prompt: Prompt | None = None) -> "Login":
        return cls(**{name: stored.get(name, "") for name in _STORED}, prompt=prompt)
