"""A new conversation does not wait for a cold gate, so its first prompt carries the reply."""

from __future__ import annotations

import json

from gatekeeper.daemon.wire import HookRequest
from gatekeeper.hosts.client.last_resort import field_in


class Opening:
    """The reply that nobody waited for. A gate has at most one: that of the hook that began it."""

    def __init__(self) -> None:
        self._replies: dict[str, bytes] = {}

    def pass_on(self, request: HookRequest, reply: bytes) -> bytes:
        """Keeps the reply to the opening event, and adds it to that of the next prompt."""
        if reply and not request.is_awaited:
            self._replies[field_in(request.body, "session_id")] = reply
        elif self._replies and request.event == "UserPromptSubmit":
            earlier = self._replies.pop(field_in(request.body, "session_id"), None)
            return _joined(earlier, reply) if earlier else reply
        return reply


def _joined(earlier: bytes, later: bytes) -> bytes:
    first, reply = json.loads(earlier), json.loads(later or b"{}")
    output = reply.setdefault("hookSpecificOutput", {"hookEventName": "UserPromptSubmit"})
    for source, target, key in (
        (first, reply, "systemMessage"),
        (first.get("hookSpecificOutput", {}), output, "additionalContext"),
    ):
        if source.get(key, "") not in target.get(key, ""):
            target[key] = f"{source[key]}\n\n{target.get(key, '')}".rstrip()
    return json.dumps(reply).encode()
