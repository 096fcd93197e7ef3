"""What the hook client knows of its host. It is imported on every event, so it imports nothing."""

NAME = "claude"
SERVICE = "gatekeeper.hosts.service"  # the module that runs the gate
LAST_RESORT = "gatekeeper.hosts.claude.client.last_resort"  # the one that answers if none runs
VARIABLES = (b"CLAUDE_PROJECT_DIR", b"CLAUDE_CONFIG_DIR", b"CLAUDE_PID")


def can_go_on(name: str, event: bytes) -> bool:
    """Whether the hook may end as soon as it has left this event with a gate that is starting."""
    return name == "SessionStart" and b'"source":"startup"' in event.replace(b" ", b"")
