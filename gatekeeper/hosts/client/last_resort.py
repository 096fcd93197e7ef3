"""The client's own answer when no gate runs. It restricts, and it never blocks a prompt."""

import json
import re
from importlib import import_module
from typing import Any

from gatekeeper.store.marker_files import is_checked, note_missed_prompt, note_unclosed


def answer(state: str, host: str, name: str, event: bytes, cause: str) -> bytes:
    problem = (
        f"the gate does not run ({cause}). The user must reinstall gatekeeper and run "
        "`gatekeeper install`, or remove its hooks from the agent's settings."
    )
    output: dict[str, Any] = {"hookEventName": name}
    try:  # a host's folder may add to this; a hook of the first release names no host
        own = import_module(f"gatekeeper.hosts.{host or 'claude'}.last_resort")
    except ImportError:
        own = None
    is_closing = name in ("PostToolUse", "PostToolUseFailure")
    if is_closing and field_in(event, "tool_name").startswith("mcp__"):
        note_unclosed(state, field_in(event, "session_id"), field_in(event, "tool_use_id"), "lost")
    if name in (own.BEFORE_A_CALL if own else ["PreToolUse"]):
        output["permissionDecision"] = "deny"
        text = f"gatekeeper deny [gate_error]: Nothing ran, because {problem}"
        output["permissionDecisionReason"] = text
    elif name == "PostToolUse" and is_checked(state, field_in(event, "tool_name")):
        text = "gatekeeper withhold [result_unreadable]: The call ran, but its result was withheld"
        text += f", because {problem}"
        if not (replaced := own and own.in_place_of_result(event, text)):
            return json.dumps({"decision": "block", "reason": text}).encode() + b"\n"
        output |= replaced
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
