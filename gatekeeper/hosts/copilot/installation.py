"""The gate's own file among Copilot's hooks."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from gatekeeper.hosts.copilot.host import MANAGED_FOLDER, hook_folders
from gatekeeper.hosts.installation import TIMEOUT, Installation, Json
from gatekeeper.hosts.registered import HOOK_PARENT, HookEntry, handlers_in

# Copilot runs a call whose hook timed out. The hook's client gives up on the gate long before
# this, and refuses the call itself.
_TIMEOUT = 5 * TIMEOUT


class CopilotInstallation(Installation):
    host, managed_folder = "copilot", MANAGED_FOLDER
    events = (
        *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"),
        *("Stop", "SessionEnd"),
    )

    @classmethod
    def files(cls, home: str, root: str) -> Mapping[str, str]:
        return {k: f"{v}/gatekeeper.json" for k, v in hook_folders(os.environ, home, root).items()}

    @property
    def root(self) -> Path:
        return self.path.parents[2]

    def handler(self, event: str, entry: HookEntry) -> Json:
        command = self.command(event, entry, f'export {HOOK_PARENT}="$PPID"')
        key = "bash" if self.scope == "managed" else "command"  # a managed file takes no other
        return {"type": "command", key: command, "timeoutSec": _TIMEOUT}

    def group(self, handler: Json) -> Json:
        return handler

    def weakness(self, handler: Json) -> str:
        seconds = handler.get("timeoutSec", handler.get("timeout"))
        is_patient = isinstance(seconds, int | float) and seconds >= TIMEOUT
        return "" if is_patient else f"has a `timeoutSec` below {TIMEOUT}"

    def warnings(self) -> list[str]:
        text = "Copilot loads these hooks only in a folder that it trusts."
        return [text] * (self.scope == "project")

    def add_more(self, values: Json) -> None:
        values.setdefault("version", 1)

    def remove_more(self, values: Json, original: Json) -> None:
        if "version" not in original and [*handlers_in(values)] == [*handlers_in(original)]:
            values.pop("version", None)


INSTALLATION = CopilotInstallation
