"""A decision, as the JSON that Claude Code takes from a hook."""

from __future__ import annotations

from typing import Any

from gatekeeper.core.decision import Decision
from gatekeeper.hosts.claude.events import BEFORE_A_CALL, POST_TOOL_USE
from gatekeeper.hosts.claude.host import HOST
from gatekeeper.hosts.hook_event import HookEvent, permission_of

_WHOLE = "It came as a notification, which cannot be filtered, so the model got none of it."


def reply(event: HookEvent, decision: Decision) -> dict[str, Any]:
    """Empty when the gate has nothing to say."""
    answer: dict[str, Any] = {}
    output: dict[str, Any] = {}
    context = list(decision.context)
    if event.name in BEFORE_A_CALL:
        output = _before(decision)
        context += filter(None, [decision.advice])
    elif event.name == "ConfigChange":
        if decision.verdict.refuses:
            answer = {"decision": "block", "reason": decision.message}
    elif event.name == "UserPromptSubmit" and decision.result is not None:
        answer = {"decision": "block", "reason": f"{decision.message} {_WHOLE}"}
        output["suppressOriginalPrompt"] = True
    else:
        notes = decision.remarks
        if event.name == POST_TOOL_USE and decision.result is not None:
            output["updatedToolOutput"] = _result(event, decision.result or [decision.message])
            notes = notes if decision.result else []
        elif event.name == POST_TOOL_USE and decision.masked is not None:
            output["updatedToolOutput"] = decision.masked
        context += notes
    if context:
        output["additionalContext"] = "\n\n".join(context)
    if output:
        answer["hookSpecificOutput"] = {"hookEventName": event.name} | output
    if decision.notices:
        answer["systemMessage"] = "\n".join(decision.notices)
    return answer


def _before(decision: Decision) -> dict[str, Any]:
    output = permission_of(decision)
    if not decision.verdict.refuses and decision.args is not None:
        output["updatedInput"] = decision.args
    return output


def _result(event: HookEvent, texts: list[str]) -> Any:
    """A built-in tool's result is replaced only by one of its own shape."""
    response, text = event.payload.get("tool_response"), "\n".join(texts)
    if not isinstance(response, dict) or event.text("tool_name") not in HOST.tools():
        return [{"type": "text", "text": each} for each in texts]
    if isinstance(file := response.get("file"), dict):
        lines = text.count("\n") + 1
        page = {"content": text, "numLines": lines, "startLine": 1, "totalLines": lines}
        return {"type": "text", "file": {"filePath": file.get("filePath", "")} | page}
    field = next((name for name in ("stdout", "content") if name in response), "result")
    return response | {field: text} | ({"stderr": ""} if "stderr" in response else {})
