"""The small languages inside commands: find's expressions, sed, awk, SQL and inline code."""
