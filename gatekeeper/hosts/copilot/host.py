"""The GitHub Copilot CLI, as the gate sees it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gatekeeper.core.events import McpServer
from gatekeeper.host import Folders, McpMarks, load_host
from gatekeeper.hosts.reading import json_files, read_settings
from gatekeeper.hosts.translated import TranslatedHost
from gatekeeper.policy.files import Files

MANAGED_FOLDER = "/etc/github-copilot"
HOOK_DIR = "COPILOT_HOOK_DIR"  # the variable that tells where a hook was registered
_BUILT_IN_SERVER = "github-mcp-server"


class Copilot(TranslatedHost):
    name, title = "copilot", "Copilot"
    variables = ("COPILOT_HOME",)
    project_variable = "COPILOT_PROJECT_DIR"
    mcp_marks = McpMarks(session="COPILOT_AGENT_SESSION_ID")

    @property
    def hook_variables(self) -> tuple[str, ...]:
        return (*super().hook_variables, HOOK_DIR)

    def has_sent(self, event: Mapping[str, Any]) -> bool:
        has_ids = not event.keys().isdisjoint({"session_id", "sessionId"})
        is_bare = event.keys().isdisjoint({"transcript_path", "permission_mode", "tool_use_id"})
        return "timestamp" in event and has_ids and (is_bare or "stop_reason" in event)

    def hook_files(
        self, env: Mapping[str, str], folders: Folders, files: Files
    ) -> Mapping[str, str]:
        paths = dict.fromkeys(borrowed_files(folders.root), "project")
        for scope, folder in hook_folders(env, folders.home, folders.root).items():
            paths |= dict.fromkeys(json_files(files, folder), scope)
        return paths

    def other_files(self, env: Mapping[str, str], home: str) -> Iterable[str]:
        names = ("hooks", "settings.json", "config.json", "mcp-config.json")
        return [f"{config_folder(env, home)}/{name}" for name in names]

    def server(self, tool: str, args: Mapping[str, Any]) -> McpServer | None:
        server = super().server(tool, args)
        is_built_in = server and server.prefix == f"mcp__{_BUILT_IN_SERVER}__"
        return server._replace(like_names=("github",)) if server and is_built_in else server


def config_folder(env: Mapping[str, str], home: str) -> str:
    return os.path.abspath(env.get("COPILOT_HOME") or f"{home}/.copilot")


def borrowed_files(root: str) -> Sequence[str]:
    """It also loads the hooks that a project has for the default host."""
    return load_host().project_files(root)


def hook_folders(env: Mapping[str, str], home: str, root: str) -> dict[str, str]:
    """Each scope's."""
    return {
        "project": f"{root}/.github/hooks",
        "user": f"{config_folder(env, home)}/hooks",
        "managed": f"{MANAGED_FOLDER}/policy.d",
    }


def users_servers(env: Mapping[str, str], home: str) -> list[str]:
    path = f"{config_folder(env, home)}/mcp-config.json"
    servers = read_settings(Files(), path).get("mcpServers")
    return [_BUILT_IN_SERVER, *(servers if isinstance(servers, dict) else ())]


HOST = Copilot()
