"""Plays a conversation to a gate whose state is in memory, with the client's own events."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from itertools import count
from typing import Any, NamedTuple

from gatekeeper.core.verdicts import Decision
from gatekeeper.hosts.claude.events import POST_TOOL_USE, PRE_TOOL_USE, HookEvent, event_from
from gatekeeper.hosts.claude.replies import reply
from gatekeeper.hosts.claude.tools import own_tools
from gatekeeper.policy.problems import PolicyError
from gatekeeper.policy.sources import PACK
from gatekeeper.runtime.gate import Gate
from gatekeeper.runtime.scene import Invocation, Scene

_numbers = count(1)


def invocation_here(policy: str | None, *, alone: bool = False) -> Invocation:
    """As if a hook had been started in this folder, with `--policy` as typed in it."""
    if policy and not policy.startswith(PACK):
        policy = os.path.abspath(os.path.expanduser(policy))
    return Invocation(policy, {"CLAUDE_PROJECT_DIR": os.getcwd(), **os.environ}, alone)


def sound_scene(gate: Gate, invocation: Invocation, cwd: str) -> Scene:
    """The scene, unless a policy in it is broken: then PolicyError."""
    scene = gate.scenes.get(invocation, cwd)
    if errors := [problem for loaded in scene.loaded for problem in loaded.errors]:
        raise PolicyError(errors)
    return scene


class Attempt(NamedTuple):
    """A call that has been judged."""

    fields: dict[str, Any]  # those of its later events
    sent: Mapping[str, Any]  # the arguments that the model gave
    decision: Decision


class Rehearsal:
    """One conversation. The methods that close a call return all that the model is then given."""

    def __init__(self, gate: Gate, invocation: Invocation, cwd: str) -> None:
        self.gate, self.invocation = gate, invocation
        self.common = {"session_id": f"s{next(_numbers)}", "cwd": cwd, "permission_mode": "default"}
        self.decisions: list[tuple[HookEvent, Decision]] = []

    def fire(self, name: str, said: str = "", **fields: Any) -> Decision:
        event = event_from(self.common | fields, name, said)
        self.decisions.append((event, self.gate.handle(event, self.invocation)))
        return self.decisions[-1][1]

    def prompt(self, text: str) -> Decision:
        return self.fire("UserPromptSubmit", prompt=text)

    def notification(self, text: str) -> Decision:
        return self.prompt(f"<task-notification>\n<summary>{text}</summary>\n</task-notification>")

    def before(
        self, tool: str, args: Mapping[str, Any], reason: str = "", said: str = "", agent: str = ""
    ) -> Attempt:
        """`reason` goes where the tool takes one; if it has no such place, it is said."""
        fields: dict[str, Any] = {"tool_name": tool, "tool_use_id": f"t{next(_numbers)}"}
        if agent and agent != "main":
            fields |= {"agent_id": f"agent-{agent}", "agent_type": agent}
        place = HookEvent(PRE_TOOL_USE, fields).reason_field if reason else None
        args = {**args, place: reason} if place else dict(args)
        decision = self.fire(PRE_TOOL_USE, (said or reason).strip(), **fields, tool_input=args)
        received = args if decision.args is None else dict(decision.args)
        return Attempt(fields | {"tool_input": received}, args, decision)

    def returned(self, attempt: Attempt, result: Any) -> str:
        text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
        is_own = attempt.fields["tool_name"] in own_tools()
        response = {"result": text} if is_own else [{"type": "text", "text": text}]
        self.fire(POST_TOOL_USE, **attempt.fields, tool_response=response)
        output = reply(*self.decisions[-1]).get("hookSpecificOutput", {})
        shown = output.get("updatedToolOutput", response)
        texts = shown.values() if is_own else (block["text"] for block in shown)
        self._end_batch(attempt, shown)
        return "\n".join([*texts, output.get("additionalContext", "")])

    def failed(self, attempt: Attempt, error: str) -> str:
        self.fire("PostToolUseFailure", **attempt.fields, error=error, is_interrupt=False)
        output = reply(*self.decisions[-1]).get("hookSpecificOutput", {})
        self._end_batch(attempt, error)
        return f"{error}\n{output.get('additionalContext', '')}"

    def denied(self, attempt: Attempt) -> str:
        text = f"PreToolUse:{attempt.fields['tool_name']} hook error: {attempt.decision.message}"
        self._end_batch(attempt, text)
        return attempt.decision.message

    def refused(self, attempt: Attempt) -> str:
        self.fire("PermissionRequest", **attempt.fields)
        self._end_batch(attempt, "The user refused.")
        return attempt.decision.message

    def interrupted(self, attempt: Attempt) -> str:
        self.fire("Interrupt", source="user", reason="stop")
        return attempt.decision.message

    def _end_batch(self, attempt: Attempt, response: Any) -> None:
        agent = {key: value for key, value in attempt.fields.items() if key.startswith("agent_")}
        call = attempt.fields | {"tool_input": attempt.sent, "tool_response": response}
        self.fire("PostToolBatch", **agent, tool_calls=[call])
