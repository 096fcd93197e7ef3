"""One request from a Claude Code hook, and its reply."""

from __future__ import annotations

import json

from gatekeeper.core.verdicts import Decision
from gatekeeper.daemon.wire import HookRequest
from gatekeeper.hosts.claude.events import BadEvent, HookEvent
from gatekeeper.hosts.claude.replies import reply
from gatekeeper.runtime.gate import Gate, unread
from gatekeeper.runtime.scene import Invocation


def answer(gate: Gate, request: HookRequest) -> bytes:
    """What the hook is to print: one line of JSON without its newline, or nothing."""
    if request.obstacle:
        event = unread(request.body, request.event)
        decision = Gate(None).failed(event, request.obstacle)
    elif request.objection:
        event, decision = gate.refuse(request.body, request.event, BadEvent(request.objection))
    else:
        invocation = Invocation(request.policy, request.env)
        event, decision = gate.receive(
            request.body, request.event, invocation, request.ask_for_time
        )
    try:
        return _encoded(event, decision)
    except (RecursionError, MemoryError) as error:
        return _encoded(event, gate.logged(event, gate.failed(event, error)))


def _encoded(event: HookEvent, decision: Decision) -> bytes:
    output = reply(event, decision)
    return json.dumps(output).encode() if output else b""
