"""Codex's and Copilot's side of their hooks, in this process, as those clients were seen to act.

agent = CodexSide(gate, home, policy)
sent = agent.before("Bash", {"command": "ls"})
shown = agent.returned(sent, "README.md")
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from gatekeeper.daemon.wire import HookRequest
from gatekeeper.hosts.codex import hook as codex
from gatekeeper.hosts.copilot import hook as copilot
from gatekeeper.system import own_groups
from support import Json
from support.host import HEADLINE

_numbers = count(1)


@dataclass
class Sent:
    """A call, and the answer to it."""

    id: str
    fields: Json  # that its later events carry
    decision: str
    message: str
    reply: Json

    @property
    def brief(self) -> str:
        headline = HEADLINE.match(self.message)
        return f"{self.decision} {headline[2]}" if headline else self.decision

    @property
    def question(self) -> str:
        return re.search(r"gatekeeper allow (\w+) --once", self.reply["systemMessage"])[1]


class _Side:
    name: str

    def __init__(self, gate, home: Path, policy=None, project: Path | str = "") -> None:
        self.gate, self.policy = gate, policy and str(policy)
        self.home, self.project = home, str(project or home / "project")
        self.env = {"HOME": str(home), "TMPDIR": str(home.parent / "tmp")}
        self.env |= dict.fromkeys(("GATEKEEPER_HOOK_FOLDER", "COPILOT_PROJECT_DIR"), self.project)
        self.session = f"session-{next(_numbers)}"

    def send(self, event: str, payload: Json, host: str = "") -> Json:
        payload = {"session_id": self.session, "cwd": self.project, **payload}
        body = json.dumps(payload | {"hook_event_name": event}).encode()
        request = HookRequest(
            host or self.name, event, body, self.policy, env=self.env, groups=own_groups()
        )
        adapter = {"codex": codex, "copilot": copilot}[self.name]
        return json.loads(adapter.answer(self.gate, request) or "{}")

    def prompt(self, text: str, **more) -> Json:
        return self.fire("UserPromptSubmit", prompt=text, **more)

    def record(self, row: Json) -> None:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("a") as file:
            print(json.dumps(row, separators=(",", ":")), file=file)


class CodexSide(_Side):
    name = "codex"

    @property
    def log(self) -> Path:
        return self.home / f".codex/sessions/rollout-2026-{self.session}.jsonl"

    def fire(self, event: str, **fields) -> Json:
        reply = self.send(
            event, {"transcript_path": str(self.log), "turn_id": str(next(_numbers)), **fields}
        )
        assert reply.keys() <= {"hookSpecificOutput", "systemMessage", "decision", "reason"}
        return reply

    def _item(self, **payload) -> None:
        self.record({"type": "response_item", "payload": payload})

    def before(self, tool: str, args: Json, said: str = "", **more) -> Sent:
        id = f"call_{next(_numbers)}"
        if said:
            self._item(type="message", role="assistant", content=[{"text": said}])
        self._item(type="function_call", call_id=id)
        fields = {"tool_name": tool.replace("-", "_"), "tool_input": args, "tool_use_id": id} | more
        reply = self.fire("PreToolUse", **fields)
        output = reply.get("hookSpecificOutput", {})
        decision = output.get("permissionDecision", "pass")
        assert decision != "ask" and (decision == "allow") == ("updatedInput" in output)
        if decision == "deny":
            self._item(type="function_call_output", call_id=id)
        fields["tool_input"] = output.get("updatedInput", args)
        message = output.get("permissionDecisionReason", "")
        return Sent(id, fields, decision.replace("allow", "pass"), message, reply)

    def patch(self, text: str) -> Sent:
        return self.before("apply_patch", {"command": text})

    def returned(self, sent: Sent, text: str) -> str:
        """What the model is given."""
        is_mcp = sent.fields["tool_name"].startswith("mcp__")
        response = {"content": [{"type": "text", "text": text}]} if is_mcp else text
        reply = self.fire("PostToolUse", **sent.fields, tool_response=response)
        self._item(type="function_call_output", call_id=sent.id)
        told = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
        return f"{reply.get('reason', text)}\n{told}"

    def _ended(self, sent: Sent, **how) -> None:
        item = {"type": "McpToolCall", "id": sent.id, "status": "failed"}
        item |= {"arguments": sent.fields["tool_input"], **how}
        self.record({"type": "event_msg", "payload": {"type": "item_completed", "item": item}})
        self._item(type="function_call_output", call_id=sent.id)

    def failed(self, sent: Sent, error: str) -> None:
        self._ended(sent, result={"content": [{"type": "text", "text": error}], "isError": True})

    def lost(self, sent: Sent) -> None:
        self._ended(sent, error={"message": "tool call error: Caused by:\n    Transport closed"})

    def refused(self, sent: Sent) -> None:
        self._ended(sent, error={"message": "user rejected MCP tool call"})


class CopilotSide(_Side):
    name = "copilot"

    @property
    def log(self) -> Path:
        return self.home / f".copilot/session-state/{self.session}/events.jsonl"

    @staticmethod
    def now() -> str:
        return f"2026-01-01T{next(_numbers):012}"

    def fire(self, event: str, **fields) -> Json:
        return self.send(event, {"timestamp": self.now(), **fields})

    def before(self, tool: str, args: Json | str, said: str = "", timestamp="", **more) -> Sent:
        id, tool = f"call_{next(_numbers)}", tool.removeprefix("mcp__").replace("__", "-", 1)
        start = {"toolCallId": id, "toolName": tool, "arguments": args}
        self.record({"type": "tool.execution_start", "data": start, "timestamp": self.now()})
        fields = {"tool_name": tool, "tool_input": args} | more
        reply = self.fire("PreToolUse", **fields, timestamp=timestamp or self.now())
        fields["tool_input"] = reply.get("modifiedArgs", args)
        decision = reply.get("permissionDecision", "pass")
        return Sent(id, fields, decision, reply.get("permissionDecisionReason", ""), reply)

    def patch(self, text: str) -> Sent:
        return self.before("Edit", text)

    def returned(self, sent: Sent, text: str) -> str:
        reply = self.fire("PostToolUse", **sent.fields, tool_result={"text_result_for_llm": text})
        shown = reply.get("modifiedResult", {}).get("textResultForLlm", text)
        return f"{shown}\n{reply.get('additionalContext', '')}"

    def failed(self, sent: Sent, error: str) -> None:
        self.fire("PostToolUseFailure", **sent.fields, error=error)

    def lost(self, sent: Sent) -> None:
        self.failed(sent, "MCP server 'a': MCP transport closed before the tool responded")

    def refused(self, sent: Sent) -> None:
        end = {"toolCallId": sent.id, "success": False, "error": {"code": "denied"}}
        self.record({"type": "tool.execution_complete", "data": end, "timestamp": self.now()})
