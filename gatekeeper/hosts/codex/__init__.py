"""What is particular to Codex: its hooks, tools, transcripts and settings."""
