"""Claude Code's hook events, decoded into the gate's own. It is strict where a verdict depends."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from typing import Any

from gatekeeper.core import events
from gatekeeper.core.events import Abilities, BadEvent, Call, Event
from gatekeeper.core.verdicts import printable
from gatekeeper.facts import project
from gatekeeper.folders import home_of
from gatekeeper.host import RecordedEvent
from gatekeeper.hosts.claude import outcomes, settings
from gatekeeper.hosts.claude.host import HOST
from gatekeeper.hosts.client.last_resort import field_in
from gatekeeper.hosts.hook_event import HookEvent, read_payload
from gatekeeper.hosts.reading import read_settings
from gatekeeper.policy.files import Files

# Every event that the gate needs; `install` registers these and no others.
EVENTS = (
    *("SessionStart", "UserPromptSubmit", "SubagentStart", "ConfigChange", "DirectoryAdded"),
    *("PreToolUse", "PreSkillShellCommand", "PermissionRequest", "PostToolUse"),
    *("PostToolUseFailure", "PostToolBatch", "Interrupt", "Stop", "SessionEnd"),
)
PRE_TOOL_USE = "PreToolUse"
PRE_SKILL_COMMAND = "PreSkillShellCommand"
POST_TOOL_USE = "PostToolUse"
BEFORE_A_CALL = (PRE_TOOL_USE, PRE_SKILL_COMMAND)
_ABOUT_A_CALL = (*BEFORE_A_CALL, POST_TOOL_USE, "PostToolUseFailure", "PermissionRequest")
_INLINE = Abilities(
    ask=False,
    rewrite=False,
    remedy="A skill's inline command cannot be approved or changed: run it through Bash.",
)
_HUMAN_SOURCES = ("", "user", "sdk")
# Claude Code may leave `source` out. Then only its framing tells that no person spoke.
_MACHINE_OPENINGS = (
    *("<task-notification>", "<agent-message", "<teammate-message", "<channel source="),
    *("<cross-session-message", "Another Claude session sent a message"),
    *("<<autonomous-loop", "# Autonomous loop ", "# /loop tick"),
)
_PROJECTS_OWN = ("project", "local")  # the sources of a server that each project defines anew
_USERS_OWN = ("user", "plugin", "managed", "enterprise", "claudeai")


def read_event(raw: bytes, name: str | None = None) -> HookEvent:
    """`name` is the event for which the hook was registered; it wins over the payload's own."""
    payload = read_payload(raw)
    if not isinstance(name := name or payload.get("hook_event_name"), str):
        raise BadEvent("the event has no `hook_event_name`")
    for known in () if name in EVENTS else EVENTS:
        if known.lower() == name.lower().replace("_", "").strip():
            raise BadEvent(f"there is no event `{printable(name)}`; it is spelt `{known}`")
    hook = HookEvent(name, payload)
    if name in _ABOUT_A_CALL:
        _ = hook.tool, hook.sent  # each raises BadEvent if it is missing
    return hook


def unread(raw: bytes, name: str | None) -> HookEvent:
    """The little that can be told of an event that is not going to be parsed."""
    fields = ("tool_name", "session_id", "tool_use_id")
    found: dict[str, Any] = {field: field_in(raw, field) for field in fields}
    said = field_in(raw, "hook_event_name")
    unknown = {"tool_input": {}, "is_interrupt": True}
    return HookEvent(name or (said if said in EVENTS else PRE_TOOL_USE), found | unknown)


def decode(hook: HookEvent, env: Mapping[str, str]) -> Event | None:
    """None for an event that means nothing to the gate."""
    text = hook.text
    origin: dict[str, Any] = hook.origin | {"mode": text("permission_mode")}
    if hook.name in _ABOUT_A_CALL:
        origin["call"] = call = _call(hook, env)
    match hook.name:
        case "PreToolUse":
            return events.CallProposed(**origin)
        case "PreSkillShellCommand":
            return events.CallProposed(**origin, abilities=_INLINE, is_inline=True)
        case "PermissionRequest":
            return events.UserAsked(**origin)
        case "PostToolUse":
            outcome = outcomes.success(
                call.tool, hook.payload.get("tool_response"), origin["transcript"]
            )
            return events.CallEnded(**origin, outcome=outcome)
        case "PostToolUseFailure":
            failure = outcomes.failure(text("error"), hook.payload.get("is_interrupt") is True)
            return events.CallEnded(**origin, outcome=failure)
        case "PostToolBatch":
            return events.ResultsSeen(**origin, endings=outcomes.batch_endings(hook.payload))
        case "Stop" if not hook.payload.get("background_tasks"):  # else a result may yet come
            return events.TurnEnded(**origin)
        case "Interrupt":
            return events.Interrupted(**origin, by_refusal=text("reason") == "permission_denied")
        case "UserPromptSubmit" if text("source") in _HUMAN_SOURCES and not text("agent_id"):
            return prompt_event(text("prompt"), text("prompt_id"), origin)
        case "UserPromptSubmit":
            return _task_event(text("prompt"), origin)
        case "SessionStart" if text("source") != "compact":
            return events.ConversationStarted(**origin, is_resumed=text("source") == "resume")
        case "SessionStart" | "SubagentStart":
            return events.AgentStarted(**origin)
        case "SessionEnd":
            return events.ConversationEnded(**origin)
        case "DirectoryAdded" if (path := text("directory")).startswith("/") and path.isprintable():
            return events.FolderAdded(**origin, path=path)
        case "ConfigChange" if file := _switching_off(hook, env):
            return events.HooksSwitchedOff(
                **origin, cause=f"{printable(file)} now sets disableAllHooks"
            )
    return None


def recorded(line: bytes, env: Mapping[str, str]) -> RecordedEvent:
    try:
        hook, fault = read_event(line), None
    except BadEvent as error:
        hook, fault, env = unread(line, None), error, {}
    return RecordedEvent(f"{hook.name} {hook.text('tool_name')}".rstrip(), decode(hook, env), fault)


def prompt_event(text: str, id: str, origin: Mapping[str, Any]) -> Event | None:
    if text.lstrip().startswith(_MACHINE_OPENINGS):
        return _task_event(text, origin)
    return events.PromptSubmitted(**origin, text=text, id=id)


def _task_event(text: str, origin: Mapping[str, Any]) -> Event | None:
    """A call that Claude Code moved to the background has no closing event but a notification."""
    ending = outcomes.task_ending(text)
    return events.TaskEnded(**origin, task=ending[0], outcome=ending[1]) if ending else None


def _call(hook: HookEvent, env: Mapping[str, str]) -> Call:
    id = hook.text("tool_use_id") or os.urandom(8).hex() * (hook.name in BEFORE_A_CALL)
    call = HOST.call(id, hook.text("tool_name"), hook.sent)
    if call.server and isinstance(server := hook.payload.get("mcp_server"), dict):
        start = HOST.project(env) or hook.text("cwd")
        return replace(call, server=call.server._replace(home=_home_of(server, start, env)))
    return call


def _home_of(server: Mapping[str, Any], start: str, env: Mapping[str, str]) -> str | None:
    """The user's servers are the same in every project. A project's is known by its repository."""
    if server.get("source") in _USERS_OWN:
        return "user"
    if server.get("source") not in _PROJECTS_OWN or not start.startswith("/"):
        return None
    root = project.repository(start, home_of(env), files := Files())
    shared = read_settings(files, f"{root}/.mcp.json").get("mcpServers")
    entry = shared.get(str(server.get("name"))) if isinstance(shared, dict) else None
    home = project.main_worktree(root, files)
    if server["source"] == "project" and isinstance(entry, dict) and entry.get("url"):
        address = sha256(json.dumps(entry, sort_keys=True).encode()).hexdigest()[:16]
        return f"{home}\n{address}"  # another repository may name the very same one
    return home


def _switching_off(hook: HookEvent, env: Mapping[str, str]) -> str | None:
    start = HOST.project(env) or hook.text("cwd")
    files = settings.settings_files(settings.config_folder(env, home_of(env)), start)
    path = hook.text("file_path") or files.get(hook.text("source").removesuffix("_settings"), "")
    return path if read_settings(Files(), path).get("disableAllHooks") else None
