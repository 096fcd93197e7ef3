"""One request and its reply, in the format that the client's module describes."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from io import BufferedIOBase
from itertools import islice

from gatekeeper.core.verdicts import Decision
from gatekeeper.daemon.client.gatekeeper_client import OVERSIZED, PROTOCOL
from gatekeeper.hosts.claude.events import MAX_BYTES, BadEvent, HookEvent
from gatekeeper.hosts.claude.replies import reply
from gatekeeper.runtime.gate import Gate, unread
from gatekeeper.runtime.scene import Invocation

# Parsed, the three bytes `[],` take about eighty, so the size alone does not bound the memory.
MOST_PARTS = 1_000_000
_PART = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[\[{,]', re.DOTALL)
_SPLIT_IT = "do the work in smaller parts"


def answer(
    gate: Gate,
    request: BufferedIOBase,
    ask_for_time: Callable[[], None],
    obstacle: Exception | None = None,
) -> bytes:
    """`obstacle` is why the gate must leave its state folder alone."""
    header = request.read(int(request.readline(12)))
    protocol, name, policy, *variables = map(os.fsdecode, header.split(b"\0"))
    env = {key: value for key, _, value in (each.partition("=") for each in variables)}
    raw = _read_event(request)
    if obstacle:
        event = unread(raw, name)
        decision = Gate(None).failed(event, obstacle)
    elif objection := _objection(protocol, OVERSIZED.decode() in env, raw):
        event, decision = gate.refuse(raw, name, BadEvent(objection))
    else:
        event, decision = gate.receive(raw, name, Invocation(policy or None, env), ask_for_time)
    del raw
    try:
        return _encoded(event, decision)
    except (RecursionError, MemoryError) as error:
        return _encoded(event, gate.logged(event, gate.failed(event, error)))


def _read_event(request: BufferedIOBase) -> bytes:
    """Nearly every event is small, and must not cost a buffer of the largest size."""
    chunks: list[bytes] = []
    size = 0
    while chunk := request.read(1 << 20 if chunks else 1 << 16):
        if size <= MAX_BYTES:
            chunks.append(chunk)
            size += len(chunk)
    return b"".join(chunks)


def _objection(protocol: str, is_oversized: bool, raw: bytes) -> str | None:
    if protocol != PROTOCOL.decode():
        return "the installed hook is of another version. Run `gatekeeper install`"
    if is_oversized or len(raw) > MAX_BYTES:
        return f"the event is over {MAX_BYTES >> 20} MB; {_SPLIT_IT}"
    if len(raw) > MOST_PARTS and next(islice(_PART.finditer(raw), MOST_PARTS, None), None):
        return f"the event has over {MOST_PARTS:,} texts, lists and objects; {_SPLIT_IT}"
    return None


def _encoded(event: HookEvent, decision: Decision) -> bytes:
    output = reply(event, decision)
    return (json.dumps(output).encode() if output else b"") + b"\n"
