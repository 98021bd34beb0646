"""Which tools an agent is offered, and how their errors reach it."""

import inspect
from collections.abc import Callable
from functools import wraps

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from awkwardly import __version__
from awkwardly.assistant import Assistant
from awkwardly.errors import AwkwardlyError
from awkwardly.mcp.results import NOTICE, brief
from awkwardly.mcp.tools import Tools

_INSTRUCTIONS = (
    "Awkwardly knows the user's email as far as it has been read, and cannot send any. Start with `inbox`, `waiting`,"
    " `todo` or `search`, and give a row's `id` to the other tools. A result has `next_offset` if more rows follow."
)


def server_for(assistant: Assistant, *, allow_drafts: bool = False) -> MCPServer:
    server = MCPServer(
        "awkwardly", instructions=f"{_INSTRUCTIONS} {NOTICE}", version=__version__, log_level="WARNING"
    )
    tools = Tools(assistant)
    reading: list[Callable[..., str]] = [
        tools.inbox,
        tools.waiting,
        tools.todo,
        tools.search,
        tools.thread,
        tools.suggest,
    ]
    writing: list[Callable[..., str]] = [tools.save_draft, tools.done, tools.snooze]
    for tool in (reading + writing) if allow_drafts else reading:
        hints = ToolAnnotations(read_only_hint=tool in reading, destructive_hint=False)
        # A structured result would be sent twice, once more as text.
        server.add_tool(
            _explaining(tool), description=inspect.getdoc(tool), annotations=hints, structured_output=False
        )
    return server


def _explaining(tool: Callable[..., str]) -> Callable[..., str]:
    """The SDK shows an agent the text of a ToolError, and of no other."""

    @wraps(tool)
    def call(**arguments: object) -> str:
        try:
            return tool(**arguments)
        except (AwkwardlyError, OSError) as error:
            raise ToolError(brief(str(error))) from error

    return call
