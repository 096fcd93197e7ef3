"""Claude Code, as the gate sees it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gatekeeper.core.events import CallProposed, Event, McpServer, Returned
from gatekeeper.core.model import server_of
from gatekeeper.host import Folders, History, Host, HostSettings, McpMarks, PastCall, RecordedEvent
from gatekeeper.hosts.claude import settings, skills, transcripts
from gatekeeper.policy.builtins import Builtins, read_builtins
from gatekeeper.policy.files import Files

if TYPE_CHECKING:
    from gatekeeper.servers.configured import Server

_RESOURCE_READERS = ("ReadMcpResourceTool", "ReadMcpResourceDirTool")
_RESOURCE_PREFIX = re.compile(r"\A\[Resource from [^\n]{1,200}? at [^\n]{1,2000}?\] ")


class ClaudeCode(Host):
    title = "Claude Code"
    variables = ("CLAUDE_CONFIG_DIR",)
    project_variable, process_variable = "CLAUDE_PROJECT_DIR", "CLAUDE_PID"
    mcp_marks = McpMarks(call=("claudecode/toolUseId",))

    def tools(self) -> Builtins:
        return _tools()

    def config_folders(self, env: Mapping[str, str], home: str) -> Sequence[str]:
        return [settings.config_folder(env, home)]

    def project_files(self, root: str) -> Sequence[str]:
        return [settings.settings_files("", root)[scope] for scope in ("project", "local")]

    def settings(self, env: Mapping[str, str], folders: Folders, files: Files) -> HostSettings:
        return settings.read_all(env, folders, files)

    def server(self, tool: str, args: Mapping[str, Any]) -> McpServer | None:
        prefix = server_of(tool)
        if tool in _RESOURCE_READERS and isinstance(name := args.get("server"), str):
            prefix = f"mcp__{re.sub(r'[^A-Za-z0-9_-]', '_', name)}__"
        return McpServer(prefix, _like_names(prefix[5:-2])) if prefix else None

    def added_folders(self, event: Event) -> Sequence[str]:
        return transcripts.added_folders(event.transcript)

    def said_before(self, event: CallProposed, *, wait: bool) -> str | None:
        return transcripts.said_before(event, wait=wait)

    def files_of(
        self, event: CallProposed, folders: Folders, settings: HostSettings
    ) -> list[tuple[str, str]]:
        call, cwd = event.call, event.cwd or folders.start
        if call.tool == "Skill":
            found = skills.mentioned_files(call.args, cwd, folders, settings.config_folders[0])
            return [("read", path) for path in found]
        if call.tool == "ShareOnboardingGuide":
            return [("read", "ONBOARDING.md")]
        uri = call.args.get("uri") if call.tool in _RESOURCE_READERS else None
        return [("read", uri)] if isinstance(uri, str) and uri.startswith("file:") else []

    def as_sent(self, text: str) -> str:
        return _RESOURCE_PREFIX.sub("", text, count=1)

    def text_of(self, result: Returned) -> str:
        value = result.value if isinstance(result.value, dict) else {}
        text = next((value[key] for key in ("result", "stdout", "content") if key in value), None)
        return text if isinstance(text, str) else super().text_of(result)

    # Only commands need these, so a gate starts without their modules.

    def configured_servers(self, env: Mapping[str, str], folders: Folders) -> list[Server]:
        from gatekeeper.hosts.claude.mcp_servers import configured

        return configured(env, *folders)

    def history(self, env: Mapping[str, str], paths: Sequence[Path], since: float) -> History:
        from gatekeeper.hosts.claude.history import read_history

        return read_history(env, paths, since)

    def past_call(self, env: Mapping[str, str], session: str, call: str) -> PastCall | None:
        from gatekeeper.hosts.claude.history import find_call

        return find_call(env, session, call)

    def recorded_event(self, line: bytes, env: Mapping[str, str]) -> RecordedEvent:
        from gatekeeper.hosts.claude.events import recorded

        return recorded(line, env)


@cache
def _tools() -> Builtins:
    return read_builtins(Path(__file__).with_name("tools.yaml"))


def _like_names(server: str) -> tuple[str, ...]:
    """A plugin's is `plugin_PLUGIN_SERVER`, where either may have underscores of its own."""
    if server.startswith("claude_ai_"):
        return (server.removeprefix("claude_ai_"),)
    words = server.split("_")[:16] if server.startswith("plugin_") else []
    return tuple("_".join(words[start:]) for start in range(2, len(words)))


HOST = ClaudeCode()
