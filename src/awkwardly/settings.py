"""Where the data folder is, and the `config.toml` in it."""

import os
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from awkwardly.errors import InputError
from awkwardly.mail.addresses import parse_addresses
from awkwardly.mail.message import Address
from awkwardly.mail.text import decode

LONGEST_LOOK_BACK = 36_500  # days


@dataclass(frozen=True, slots=True)
class Settings:
    me: tuple[Address, ...] = ()
    days: float = 14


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
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    me, days = table.pop("me", []), table.pop("days", Settings().days)
    if table:
        raise InputError(f"{path} has an unknown setting {next(iter(table))!r}; the settings are me and days")
    if isinstance(days, bool) or not isinstance(days, int | float) or not 0 < days <= LONGEST_LOOK_BACK / 2:
        raise InputError(f"{path}: days is {days!r}; give a number from 1 to 18250, without quotes")
    if not isinstance(me, str | list):
        raise InputError(f'{path}: me is {me!r}; give a list such as ["Sam Lee <sam@example.com>"]')
    return Settings(own_addresses(me), days)


def own_addresses(given: str | Iterable[str]) -> tuple[Address, ...]:
    found: list[Address] = []
    for entry in [given] if isinstance(given, str) else given:
        addresses = parse_addresses(str(entry))
        if not addresses or not all("@" in each.email for each in addresses):
            raise InputError(f"{entry!r} is no address; write sam@example.com or Sam Lee <sam@example.com>")
        found += addresses
    return tuple(found)
