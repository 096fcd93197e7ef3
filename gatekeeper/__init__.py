"""A policy gate for Claude Code's tool calls."""

__version__ = "0.1.0"
