"""Codex, as the gate sees it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from gatekeeper.core.events import BadEvent, CallProposed, McpServer
from gatekeeper.host import Folders, HostSettings, McpMarks, load_host
from gatekeeper.hosts.codex import transcripts
from gatekeeper.hosts.patches import patch_call, paths_that_go
from gatekeeper.hosts.registered import HOOK_FOLDER
from gatekeeper.hosts.translated import TranslatedHost
from gatekeeper.policy.files import Files

MANAGED_FOLDER = "/etc/codex"
# Codex takes a line that is only a patch from the shell, and sends that as a call of its own.
_ONLY_A_PATCH = re.compile(r"\s*(cd \S+ && )?apply_?patch <<-?(['\"]?)(\w+)\2\n(?s:.*?)\n\3(\n|\Z)")


class Codex(TranslatedHost):
    name, title = "codex", "Codex"
    variables = ("CODEX_HOME",)
    project_variable = HOOK_FOLDER  # an event's `cwd` is whatever the model names for a command
    shell_variable = "CODEX_THREAD_ID"
    mcp_marks = McpMarks(call=("callId",), turn=("x-codex-turn-metadata", "turn_id"))

    def has_sent(self, event: Mapping[str, Any]) -> bool:
        if (transcript := event.get("transcript_path", "")) is None:  # a session that is not saved
            return "turn_id" in event and "model" in event
        return bool(re.search(r"/rollout-\d{4}-[^/]*\.jsonl\Z", str(transcript)))

    def hook_files(
        self, env: Mapping[str, str], folders: Folders, files: Files
    ) -> Mapping[str, str]:
        paths = {f"{each}/.codex/hooks.json": "project" for each in (folders.root, folders.start)}
        paths[f"{config_folder(env, folders.home)}/hooks.json"] = "user"
        return paths | {f"{MANAGED_FOLDER}/hooks.json": "managed"}

    def other_files(self, env: Mapping[str, str], home: str) -> Iterable[str]:
        return [f"{config_folder(env, home)}/config.toml"]

    def server(self, tool: str, args: Mapping[str, Any]) -> McpServer | None:
        return load_host().server(tool, args)  # which knows the tool that reads resources

    def said_before(self, event: CallProposed, *, wait: bool) -> str | None:
        return transcripts.said_before(event.transcript, event.call.id)

    def files_of(
        self, event: CallProposed, folders: Folders, settings: HostSettings
    ) -> list[tuple[str, str]]:
        call = event.call
        if call.tool == "Bash":
            return _patched_in(str(call.args.get("command")))
        if call.tool == "ReadMcpResourceTool":
            return load_host().files_of(event, folders, settings)
        return super().files_of(event, folders, settings)


def config_folder(env: Mapping[str, str], home: str) -> str:
    return os.path.abspath(env.get("CODEX_HOME") or f"{home}/.codex")


def _patched_in(line: str) -> list[tuple[str, str]]:
    """Within a longer line, `apply_patch` is an ordinary program, and no event tells of it."""
    alone = _ONLY_A_PATCH.match(line)
    if re.search(r"\bapply_?patch\b", line) and (not alone or line[alone.end() :].strip()):
        with suppress(BadEvent):
            _, args = patch_call(line)
            written = args.get("file_path", [])
            paths = [written] if isinstance(written, str) else written
            return [*(("write", path) for path in paths), *paths_that_go(args)]
    return []


HOST = Codex()
