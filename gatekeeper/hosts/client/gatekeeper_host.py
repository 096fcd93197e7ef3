"""What the hook client knows of the hosts. It is imported on every event, so it imports nothing."""

SERVICE = "gatekeeper.hosts.service"  # the module that runs the gate
LAST_RESORT = "gatekeeper.hosts.client.last_resort"  # the one that answers if none runs
VARIABLES: tuple[bytes, ...] = ()  # the hosts' own; `install` adds them to the copy


def can_go_on(name: str, event: bytes) -> bool:
    """Whether the hook may end as soon as it has left this event with a gate that is starting."""
    return name == "SessionStart" and b'"source":"startup"' in event.replace(b" ", b"")
