"""Awkwardly: which messages need an answer, and what could I say?"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from awkwardly.assistant import Assistant
    from awkwardly.errors import AwkwardlyError
    from awkwardly.mailboxes.login import Login
    from awkwardly.standalone import suggest, triage

# ONNX Runtime reports to Microsoft as it is imported, before its own switch can be reached (its Privacy.md).
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.2.0"
__all__ = ["Assistant", "AwkwardlyError", "Login", "suggest", "triage"]

# Loaded on first use, so that `awkwardly --help` waits for no model library.
_MODULES = {
    "Assistant": "assistant",
    "AwkwardlyError": "errors",
    "Login": "mailboxes.login",
    "suggest": "standalone",
    "triage": "standalone",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'awkwardly' has no attribute {name!r}")
        return getattr(import_module(f"awkwardly.{_MODULES[name]}"), name)
