"""The MCP servers that a host has been set up with, and the tools that they list."""
