"""The workspace as tools for an agent, over MCP. It needs the extra `mcp`."""
