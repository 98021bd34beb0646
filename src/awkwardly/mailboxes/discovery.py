"""The usual places of mail on this computer."""

import os
from pathlib import Path

from awkwardly.mailboxes.thunderbird import is_thunderbird_profile

_THUNDERBIRD = (
    ".thunderbird/*",
    ".config/thunderbird/*",
    "snap/thunderbird/common/.thunderbird/*",
    ".var/app/*.[Tt]hunderbird*/.thunderbird/*",  # the flatpak has had several names
    ".var/app/*.[Tt]hunderbird*/config/thunderbird/*",
    "Library/Thunderbird/Profiles/*",
    "AppData/Roaming/Thunderbird/Profiles/*",
)
_OTHERS = (
    "Library/Mail",
    "Maildir",
    "[Mm]ail",
    ".mail",
    ".maildir",
    "mbox",
    ".local/share/evolution/mail/local",
    ".local/share/local-mail",
    "Documents/Outlook Files/*.pst",
    "Downloads/takeout-*.zip",
    "Downloads/takeout-*.tgz",
    "Downloads/Takeout/Mail",
    "Downloads/*.mbox",
)


def find_mail() -> list[Path]:
    """Places that look like mail, to offer to the owner. No message is read."""
    home = Path.home()
    found = [
        path
        for pattern in _THUNDERBIRD
        for path in sorted(home.glob(pattern))
        if is_thunderbird_profile(path)
    ]
    found += [path for pattern in _OTHERS for path in sorted(home.glob(pattern))]
    found += [Path(named) for variable in ("MAILDIR", "MAIL") if (named := os.environ.get(variable))]
    return list(dict.fromkeys(path.resolve() for path in found if _holds_something(path)))


def _holds_something(path: Path) -> bool:
    try:
        return any(path.iterdir()) if path.is_dir() else path.stat().st_size > 0
    except PermissionError:
        return True  # Apple Mail's folder: opening it then explains Full Disk Access
    except OSError:
        return False
