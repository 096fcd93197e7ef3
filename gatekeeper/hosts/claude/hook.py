"""One request from a Claude Code hook, and its reply."""

from __future__ import annotations

from contextlib import suppress

from gatekeeper.core.decision import Decision
from gatekeeper.core.events import Event
from gatekeeper.daemon.wire import HookRequest
from gatekeeper.folders import replace_file, state_folder
from gatekeeper.gate import Gate
from gatekeeper.hosts.claude.events import POST_TOOL_USE, decode, read_event, unread
from gatekeeper.hosts.claude.host import HOST
from gatekeeper.hosts.claude.other_agents import other_agent, step_aside
from gatekeeper.hosts.claude.outcomes import SavedResult
from gatekeeper.hosts.claude.replies import reply
from gatekeeper.hosts.hook_event import HookEvent, adapter_of, body_of, encode_reply, invocation_of

_LARGEST_INLINE = 40_000  # characters; Claude Code shows a result of this size whole


def answer(gate: Gate, request: HookRequest) -> bytes:
    """What the hook is to print: one line of JSON without its newline, or nothing."""
    if agent := other_agent(request):
        if agent.host:
            return adapter_of(agent.host)(gate, request)
        return step_aside(agent, request, state_folder())
    if request.obstacle:
        gate = Gate(None, gate.invocation)
    try:
        hook = read_event(body_of(request), request.event)
        event = decode(hook, request.env)
    except Exception as error:
        hook = unread(request.body, request.event)
        return _refusal(gate, hook, decode(hook, {}), error)
    if event is None:
        return b""
    decision = gate.handle(event, invocation_of(request, HOST), request.ask_for_time)
    try:
        return _encoded(hook, decision)
    except (OSError, RecursionError, MemoryError) as error:
        return _refusal(gate, hook, event, error)


def _refusal(gate: Gate, hook: HookEvent, event: Event | None, error: Exception) -> bytes:
    decision = gate.refuse(event, error) if event else Decision()
    with suppress(OSError):
        _replace_saved_result(hook, decision)
    return encode_reply(reply(hook, decision))


def _encoded(hook: HookEvent, decision: Decision) -> bytes:
    _replace_saved_result(hook, decision)
    return encode_reply(reply(hook, decision))


def _replace_saved_result(hook: HookEvent, decision: Decision) -> None:
    """The model can read the file of a large result, so it must hold no more than the model may."""
    if hook.name != POST_TOOL_USE or decision.result is None:
        return
    saved = SavedResult.named_by(hook.payload.get("tool_response"), hook.text("transcript_path"))
    if saved:
        text = "\n".join(decision.result or [decision.message])
        saved.path.unlink(missing_ok=True)  # first, in case the disk has no room for the new one
        replace_file(saved.path, text.encode(errors="backslashreplace"), 0o600)
        if len(text) > _LARGEST_INLINE:
            decision.result = [
                f"The remaining records are too many to show. They are in {saved.path}"
            ]
