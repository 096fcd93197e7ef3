"""What is particular to Claude Code: its hook protocol, tools, transcripts and settings."""
