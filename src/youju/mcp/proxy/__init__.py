"""The proxy: one MCP server in front of others, with every call guarded."""
