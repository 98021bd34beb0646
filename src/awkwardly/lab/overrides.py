"""Change a preset's settings from the command line, as `name=value`."""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from awkwardly.errors import InputError

Settings = TypeVar("Settings")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WANTED = {bool: "true or false", int: "a whole number", float: "a number"}


def override(settings: Settings, changes: Iterable[str]) -> Settings:
    """A copy of a frozen dataclass. A name may also be that of a field of a dataclass inside it."""
    values = {}
    for change in changes:
        name, equals, value = change.partition("=")
        values[name := name.strip().replace("-", "_")] = value.strip()
        if not equals or name not in _names(settings):
            raise InputError(
                f"cannot set {change!r}: give NAME=VALUE, with one of {', '.join(_names(settings))}"
            )
    changed: Settings = _changed(settings, values)
    return changed


def _names(settings: Any) -> list[str]:
    parts = {field.name: getattr(settings, field.name) for field in fields(settings)}
    return [each for name, part in parts.items() for each in (_names(part) if is_dataclass(part) else [name])]


def _changed(settings: Any, values: dict[str, str]) -> Any:
    types = get_type_hints(type(settings))
    changes = {}
    for name in (field.name for field in fields(settings)):
        if is_dataclass(part := getattr(settings, name)):
            changes[name] = _changed(part, values)
        elif name in values:
            changes[name] = _parse(name, values[name], types[name])
    return replace(settings, **changes)


def _parse(name: str, text: str, kind: Any) -> Any:
    if type(None) in get_args(kind):
        return None if text.lower() == "none" else _parse(name, text, get_args(kind)[0])
    if get_origin(kind) is tuple:
        return tuple(_parse(name, part, get_args(kind)[0]) for part in text.split(","))
    try:
        return _TRUTHS[text.lower()] if kind is bool else kind(text) if kind in _WANTED else text
    except (KeyError, ValueError) as error:
        raise InputError(f"{name} is {text!r}: give {_WANTED[kind]}") from error
