"""What is particular to the GitHub Copilot CLI: its hooks, tools, logs and settings."""
