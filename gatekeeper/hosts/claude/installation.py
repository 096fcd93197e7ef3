"""The gate's entries in Claude Code's settings."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from gatekeeper.hosts.claude import fetching, settings
from gatekeeper.hosts.claude.events import BEFORE_A_CALL, EVENTS
from gatekeeper.hosts.installation import TIMEOUT, Installation, Json
from gatekeeper.hosts.reading import value_at
from gatekeeper.hosts.registered import HookEntry
from gatekeeper.store.marker_files import QUIET

SAVED_PAGES = f"Read(~/{fetching.PAGES}/**)"
ROOT_ONLY = "Claude Code loads a project's hooks only when it starts in {root}, not in a subfolder."
USER_SCOPE = "Run `gatekeeper install --scope user`, whose hooks load in every folder."
# These only close a call. In a quiet conversation the shell answers them by itself.
_SKIPPABLE = ("PostToolUseFailure", "PostToolBatch", "PermissionRequest", "Stop")
_UNLESS_QUIET = (
    f'[ -f "${{XDG_STATE_HOME:-$HOME/.local/state}}/gatekeeper/{QUIET}/$CLAUDE_CODE_SESSION_ID" ] '
    "&& exit"
)


class ClaudeInstallation(Installation):
    host, events, managed_folder = "claude", EVENTS, settings.MANAGED_FOLDER
    before_a_call = BEFORE_A_CALL
    sections = ("permissions", "permissions.allow")

    @classmethod
    def files(cls, home: str, root: str) -> Mapping[str, str]:
        return settings.settings_files(settings.config_folder(os.environ, home), root)

    @classmethod
    def loaded_here(cls) -> list[Installation]:
        managed, local, user = map(cls.of, ("managed", "local", "user"))
        parts = sorted(managed.path.with_suffix(".d").glob("*.json"), reverse=True)
        here = Path.cwd() / local.path.parent.name
        others = [cls("local", here / local.path.name), local]
        others += [cls("project", here / user.path.name), user]
        # In the home folder the project's file is the user's, and the later name stays.
        distinct = {os.path.realpath(each.path): each for each in others}
        return [*(cls("managed", part) for part in parts), managed, *distinct.values()]

    def handler(self, event: str, entry: HookEntry) -> Json:
        command = self.command(event, entry, *[_UNLESS_QUIET] * (event in _SKIPPABLE))
        handler = {"type": "command", "command": command, "timeout": TIMEOUT}
        return handler | ({"onFailure": "block"} if event in BEFORE_A_CALL else {})

    def warnings(self) -> list[str]:
        return [f"{ROOT_ONLY.format(root=self.root)} {USER_SCOPE}"] * (self.scope == "project")

    def add_more(self, values: Json) -> None:
        allowed = values.setdefault("permissions", {}).setdefault("allow", [])
        allowed += [SAVED_PAGES] * (SAVED_PAGES not in allowed)

    def remove_more(self, values: Json, original: Json) -> None:
        allowed, theirs = (value_at(e, "permissions", "allow") or [] for e in (values, original))
        if SAVED_PAGES in allowed and SAVED_PAGES not in theirs:
            allowed.remove(SAVED_PAGES)


INSTALLATION = ClaudeInstallation
