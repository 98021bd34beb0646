"""The MCP server, through which an AI agent reads the lists and the mail. It needs the extra `mcp`."""
