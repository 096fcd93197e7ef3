# What Claude Code cannot enforce. authoring/lint/host_limits.py explains the keys.
limits:
  - text: Claude Code does not let a hook mask or withhold an error's text
    hint: for an MCP server, `gatekeeper proxy` can
