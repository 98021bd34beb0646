"""Which account on which server: imaps://me@host, imap://me@host, or an address at a known provider."""

import ipaddress
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from urllib.parse import quote, unquote, urlsplit

from awkwardly.errors import MailboxError

_PORTS = {"imaps": 993, "imap": 143}
_EXAMPLE = "imaps://me@example.com@imap.example.com"


@dataclass(frozen=True, slots=True)
class Provider:
    host: str = ""
    domains: Sequence[str] = ()
    advice: str = "check the user name and the password"  # when signing in fails
    needs_token: bool = False
    daily_bytes: int = 0  # how much may be downloaded a day, if there is a limit
    folder_limit: int = 0  # how many of a folder's messages it shows, if not all
    # For signing in through a browser:
    issuer: str = ""
    scope: str = "openid email offline_access"  # enough for a mail server to tell whose token it is
    redirect_host: str = "127.0.0.1"
    needs_client_secret: bool = False
    device_codes: bool = True


@dataclass(frozen=True, slots=True)
class Server:
    scheme: str
    user: str
    host: str
    port: int
    provider: Provider = field(default=Provider(), compare=False)

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == _PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{quote(self.user, safe='@+')}@{host}{port}"

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


@cache
def _providers() -> dict[str, Provider]:
    table = tomllib.loads(files(__package__).joinpath("providers.toml").read_text(encoding="utf-8"))
    providers = [Provider(**entry) for entry in table.values()]
    return {name: provider for provider in providers for name in (provider.host, *provider.domains)}


def provider_of(name: str) -> Provider:
    """The provider that has this domain or host. For an unknown one, `host` is empty."""
    return _providers().get(name.lower(), Provider())


def parse_server(text: str) -> Server:
    """The account that `text` names. No error repeats the text until it is known to hold no password."""
    has_scheme = "://" in text
    try:
        url = urlsplit(text if has_scheme else f"imaps://{text}")
        host, port = url.hostname or "", url.port
        host.encode("idna")
    except ValueError:
        raise MailboxError(f"the account's host or port is not valid: write it like {_EXAMPLE}:993") from None
    user = unquote(url.username or "")
    if url.password is not None:
        raise MailboxError(
            "a password in the address is visible to others: leave it out, or set AWKWARDLY_PASSWORD"
        )
    if not user or not re.fullmatch(r"[\w.:%-]+", host) or not user.isprintable():
        raise MailboxError(f"the account needs a user and a host, like {_EXAMPLE}")
    if url.path.strip("/") or url.query or url.fragment:
        raise MailboxError("all of an account's folders are read: leave out what follows the host")
    provider = provider_of(host)
    if host in provider.domains:
        user, host = user if "@" in user else f"{user}@{host}", provider.host
    elif not has_scheme:
        raise MailboxError(
            f"no file is named {text}, and the server of {host} is not known: give imaps://{text}@HOST"
        )
    return Server(url.scheme, user, host, port or _PORTS[url.scheme], provider)
