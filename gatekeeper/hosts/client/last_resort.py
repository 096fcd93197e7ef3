"""The client's own answer when no gate runs. It restricts, and it never blocks a prompt."""

import json
import os
import re
from contextlib import suppress
from typing import Any

from gatekeeper.store.marker_files import is_checked, note_missed_prompt, note_unclosed


def answer(state: str, host: str, name: str, event: bytes, cause: str) -> bytes:
    problem = (
        f"the gate does not run ({cause}). The user must reinstall gatekeeper and run "
        "`gatekeeper install`, or remove its hooks from the agent's settings."
    )
    output: dict[str, Any] = {"hookEventName": name}
    is_closing = name in ("PostToolUse", "PostToolUseFailure")
    if is_closing and field_in(event, "tool_name").startswith("mcp__"):
        note_unclosed(state, field_in(event, "session_id"), field_in(event, "tool_use_id"), "lost")
    if name in ("PreToolUse", "PreSkillShellCommand"):
        output["permissionDecision"] = "deny"
        text = f"gatekeeper deny [gate_error]: Nothing ran, because {problem}"
        output["permissionDecisionReason"] = text
    elif name == "PostToolUse" and is_checked(state, field_in(event, "tool_name")):
        _remove_saved_result(event)
        text = "gatekeeper withhold [result_unreadable]: The call ran, but its result was withheld"
        text += f", because {problem}"
        if host == "codex" or not field_in(event, "tool_use_id"):  # Copilot gives a call no id
            return json.dumps({"decision": "block", "reason": text}).encode() + b"\n"
        output["updatedToolOutput"] = [{"type": "text", "text": text}]
    elif name == "UserPromptSubmit":
        note_missed_prompt(state, field_in(event, "session_id"))
        return json.dumps({"systemMessage": f"gatekeeper: {problem}"}).encode() + b"\n"
    else:
        return b"\n"
    return json.dumps({"hookSpecificOutput": output}).encode() + b"\n"


def field_in(event: bytes, name: str) -> str:
    """A text field of an event that may be too large or too broken to parse.

    A call's id comes after its arguments and its result, and the other fields before them.
    """
    start = max(event.rfind(b'"tool_use_id"'), 0) if name == "tool_use_id" else 0
    pattern = re.compile(rb'"%b"\s*:\s*"([^"\\]{1,1000})"' % name.encode())
    found = pattern.search(event, start)
    return found[1].decode(errors="replace") if found else ""


def _remove_saved_result(event: bytes) -> None:
    """Claude Code saves an oversized result in the conversation's folder, for the model to read."""
    folder = field_in(event, "transcript_path").removesuffix(".jsonl").encode() + b"/tool-results/"
    if saved := re.search(rb"saved to (%b[\w.-]+\.txt)" % re.escape(folder), event):
        with suppress(OSError):
            os.unlink(saved[1])
