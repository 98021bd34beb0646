"""Where the data folder is, and the `config.toml` in it."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from platformdirs import user_data_path

from awkwardly.errors import InputError
from awkwardly.mail.addresses import parse_addresses
from awkwardly.mail.message import Address
from awkwardly.mail.text import decode, is_garbled

LONGEST_LOOK_BACK = 36_500  # days


@dataclass(frozen=True, slots=True)
class LanguageModel:
    """The table [language_model]. Without it, nothing is ever sent to one."""

    url: str
    model: str
    allow_hosts: tuple[str, ...] = ()  # computers other than this one that may see mail
    api_key: str = field(default="", repr=False)
    timeout: float = 120  # seconds without a word; a server first has to load the model
    max_tokens: int = 1000


@dataclass(frozen=True, slots=True)
class Settings:
    me: tuple[Address, ...] = ()
    days: float = 14
    language_model: LanguageModel | None = None


def home_folder(home: str | os.PathLike[str] | None) -> Path:
    given = home or os.environ.get("AWKWARDLY_HOME")
    folder = expanded(given).absolute() if given else user_data_path("awkwardly", appauthor=False)
    if folder.is_file():
        raise InputError(f"{folder} is a file, and the home must be a folder; choose another with --home")
    return folder


def expanded(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises on an unknown user


def load_settings(home: Path) -> Settings:
    path = home / "config.toml"
    try:
        table = tomllib.loads(decode(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; mend or remove it") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}; mend that line") from error
    if is_garbled(str(table)):  # A name would otherwise stand garbled in the From of every draft.
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8")
    me, days = table.pop("me", []), table.pop("days", Settings().days)
    model = table.pop("language_model", None)
    if table:
        raise InputError(
            f"{path} has an unknown setting {next(iter(table))!r}; the settings are me, days and [language_model]"
        )
    if isinstance(days, bool) or not isinstance(days, int | float) or not 0 < days <= LONGEST_LOOK_BACK / 2:
        raise InputError(f"{path}: days is {days!r}; give a number from 1 to 18250, without quotes")
    if not isinstance(me, str | list):
        raise InputError(f'{path}: me is {me!r}; give a list such as ["Sam Lee <sam@example.com>"]')
    try:
        addresses = own_addresses(me)
    except InputError as error:
        raise InputError(f"{path}: under me, {error}") from error
    return Settings(addresses, days, None if model is None else _language_model(model, path))


def _language_model(table: Any, path: Path) -> LanguageModel:
    rules: dict[str, tuple[Callable[[Any], object], str]] = {
        "url": (_is_url, 'an address such as "http://localhost:11434/v1", with no password in it'),
        "model": (lambda name: type(name) is str and name.strip(), "a model's name, in quotes"),
        "allow_hosts": (
            lambda names: type(names) is list and all(type(each) is str for each in names),
            'a list of names such as ["gpu.example.org"]',
        ),
        "api_key": (lambda key: type(key) is str and re.fullmatch("[!-~]*", key), "a key, in quotes"),
        "timeout": (lambda time: type(time) in (int, float) and 0 < time <= 3600, "up to 3600 seconds"),
        "max_tokens": (lambda count: type(count) is int and count > 0, "a whole number above 0"),
    }
    if not isinstance(table, dict) or not {"url", "model"} <= table.keys():
        raise InputError(f"{path}: the table [language_model] needs a url and a model; add them below it")
    for name, value in table.items():
        if name not in rules:
            raise InputError(
                f"{path}: [language_model] has no setting {name!r}; move it above the table, or use {', '.join(rules)}"
            )
        is_valid, wanted = rules[name]
        if not is_valid(value):
            raise InputError(f"{path}: {name} under [language_model] is not usable; give {wanted}")
    table["allow_hosts"] = tuple(table.get("allow_hosts", ()))
    return LanguageModel(**table)


def _is_url(url: object) -> bool:
    if not isinstance(url, str) or not re.fullmatch(r"https?://[\w.:\[\]-]+(?:/[\w.~%/-]*)?", url, re.ASCII):
        return False
    try:
        parts = urlsplit(url)
        return bool((parts.hostname or "").encode("idna")) and parts.port != 0
    except ValueError:  # for a port that is no number, or a name with an empty part
        return False


def own_addresses(given: str | Iterable[str]) -> tuple[Address, ...]:
    found: list[Address] = []
    for entry in [given] if isinstance(given, str) else given:
        addresses = parse_addresses(str(entry))
        if not addresses or not all("@" in each.email for each in addresses):
            raise InputError(f"{entry!r} is no address; write sam@example.com or Sam Lee <sam@example.com>")
        found += addresses
    return tuple(found)
