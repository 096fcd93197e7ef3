"""The gate as an MCP proxy, between any client and one server."""
