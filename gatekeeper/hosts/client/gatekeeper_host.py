"""What the hook client knows of the hosts. It is imported on every event, so it imports nothing."""

SERVICE = "gatekeeper.hosts.service"  # the module that runs the gate
LAST_RESORT = "gatekeeper.hosts.client.last_resort"  # the one that answers if none runs
VARIABLES = (
    *b"CLAUDE_PROJECT_DIR CLAUDE_CONFIG_DIR CLAUDE_PID CODEX_HOME".split(),
    *b"COPILOT_PROJECT_DIR COPILOT_HOME COPILOT_HOOK_DIR".split(),
)


def can_go_on(name: str, event: bytes) -> bool:
    """Whether the hook may end as soon as it has left this event with a gate that is starting."""
    return name == "SessionStart" and b'"source":"startup"' in event.replace(b" ", b"")
