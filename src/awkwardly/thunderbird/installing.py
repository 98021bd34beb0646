"""Telling Thunderbird where the host is, and packing the add-on. A user has one, whichever home it reads.

https://developer.mozilla.org/docs/Mozilla/Add-ons/WebExtensions/Native_manifests
"""

import json
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from platformdirs import user_state_path

from awkwardly import __version__

ADDON = Path(__file__).with_name("addon")
HOST = "awkwardly"  # addon/host.js asks for this name
REGISTRY_KEY = rf"Software\Mozilla\NativeMessagingHosts\{HOST}"


@dataclass(frozen=True, slots=True)
class Files:
    addon: Path
    launcher: Path  # A manifest can name a program, but no arguments.
    manifest: Path


def files(platform: str = sys.platform) -> Files:
    folder = user_state_path("awkwardly", appauthor=False) / "thunderbird"
    manifests = {
        "win32": folder,  # The registry points to it.
        # Unlike Firefox, it does not look in Application Support: github.com/thunderbird/developer-docs/issues/147
        "darwin": Path.home() / "Library" / "Mozilla" / "NativeMessagingHosts",
    }.get(platform, Path.home() / ".mozilla" / "native-messaging-hosts")
    launcher = "host.bat" if platform == "win32" else "host"
    return Files(folder / "awkwardly.xpi", folder / launcher, manifests / f"{HOST}.json")


def install(
    home: Path, account: str | None, environment: Mapping[str, str], platform: str = sys.platform
) -> Files:
    """`environment` has the shell's variables that a program started from the desktop may lack."""
    paths = files(platform)
    paths.addon.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    paths.manifest.parent.mkdir(parents=True, exist_ok=True)
    addon = json.loads((ADDON / "manifest.json").read_bytes()) | {"version": __version__}
    with ZipFile(paths.addon, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("manifest.json", json.dumps(addon, indent=2))
        for file in sorted(set(ADDON.iterdir()) - {ADDON / "manifest.json"}):
            archive.write(file, file.name)

    # With -P, a folder named awkwardly in the working directory cannot stand in for the package.
    command = [sys.executable, "-P", "-m", "awkwardly", "thunderbird", "host", f"--home={home}"]
    command += [f"--account={account}"] if account else []
    script = _batch_file(command) if platform == "win32" else _shell_script(command, environment)
    paths.launcher.write_bytes(script.encode(errors="surrogateescape"))
    paths.launcher.chmod(0o700)

    manifest = {
        "name": HOST,
        "description": "Awkwardly, for its Thunderbird add-on",
        "path": str(paths.launcher),
        "type": "stdio",
        "allowed_extensions": [addon["browser_specific_settings"]["gecko"]["id"]],
    }
    paths.manifest.write_text(json.dumps(manifest, indent=2))
    if platform == "win32":
        registry = import_module("winreg")
        registry.SetValue(registry.HKEY_CURRENT_USER, REGISTRY_KEY, registry.REG_SZ, str(paths.manifest))
    return paths


def remove(platform: str = sys.platform) -> list[Path]:
    """Undo `install`, and say which files went."""
    paths = files(platform)
    present = [each for each in (paths.manifest, paths.launcher, paths.addon) if each.exists()]
    for path in present:
        path.unlink()
    with suppress(OSError):  # It is gone already, or holds something of the user's.
        paths.addon.parent.rmdir()
    if platform == "win32":
        registry = import_module("winreg")
        with suppress(FileNotFoundError):
            registry.DeleteKey(registry.HKEY_CURRENT_USER, REGISTRY_KEY)
    return present


def _shell_script(command: list[str], environment: Mapping[str, str]) -> str:
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in environment.items())
    return f"#!/bin/sh\n{exports}exec {shlex.join(command)}\n"


def _batch_file(command: list[str]) -> str:
    """Code page 65001 is UTF-8. Within quotes, only % is special to cmd, and \\ before a quote to Python."""
    words = (word.replace("%", "%%") + "\\" * word.endswith("\\") for word in command)
    return "@echo off\r\nchcp 65001 >nul <nul\r\n" + " ".join(f'"{word}"' for word in words) + "\r\n"
