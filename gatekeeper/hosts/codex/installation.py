"""The gate's entries in Codex's hooks.json, and whether the user has reviewed them."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from shlex import quote

from gatekeeper.folders import home_of
from gatekeeper.hosts.codex.host import MANAGED_FOLDER, config_folder
from gatekeeper.hosts.installation import TIMEOUT, Installation, Json
from gatekeeper.hosts.reading import value_at
from gatekeeper.hosts.registered import HOOK_FOLDER, HOOK_PARENT, IN_SH, HookEntry, entry_of

REQUIREMENTS = f"{MANAGED_FOLDER}/requirements.toml"
REVIEW = "Start `codex`, and trust the gate's hooks when it offers them for review, or in /hooks."
PIN = f"Set `features.hooks = true` in {REQUIREMENTS}."
_AT_AN_END = {"Interrupt": 3, "SessionEnd": 3}  # seconds; Codex waits no longer


class CodexInstallation(Installation):
    host, managed_folder = "codex", MANAGED_FOLDER
    events = (
        *("SessionStart", "UserPromptSubmit", "SubagentStart", "PreToolUse", "PostToolUse"),
        *("Stop", "Interrupt", "SessionEnd"),
    )

    @classmethod
    def files(cls, home: str, root: str) -> Mapping[str, str]:
        folders = {"user": config_folder(os.environ, home), "project": f"{root}/.codex"}
        return {k: f"{v}/hooks.json" for k, v in (folders | {"managed": MANAGED_FOLDER}).items()}

    def handler(self, event: str, entry: HookEntry) -> Json:
        script = self.command(event, entry, f'export {HOOK_FOLDER}="$PWD" {HOOK_PARENT}="$PPID"')
        handler = {"type": "command", "command": IN_SH + quote(script)}
        handler |= {"onFailure": "block"} if event == "PreToolUse" else {}
        return {**handler, "timeout": _AT_AN_END.get(event, TIMEOUT)}

    def warnings(self) -> list[str]:
        if self.scope == "managed":
            return [f"A user can switch these hooks off. {PIN}"] * (not are_hooks_pinned())
        is_waiting = any(state != "trusted" for state in self.reviews().values())
        return [f"Until you review these hooks, Codex skips them. {REVIEW}"] * is_waiting

    def reviews(self) -> dict[str, str]:
        """Of each of our hooks: `trusted`, `new`, `changed` since its review, or `off`."""
        states, found = value_at(users_config(), "hooks", "state"), {}
        hooks = (self.read() or {}).get("hooks", {})
        for event in self.events:
            name = re.sub(r"\B(?=[A-Z])", "_", event).lower()
            for number, group in enumerate(hooks.get(event, ())):
                for place, handler in enumerate(value_at(group, "hooks") or ()):
                    if entry_of(handler):
                        spellings = (self.path, self.path.resolve())
                        keys = (f"{path}:{name}:{number}:{place}" for path in spellings)
                        state = next(filter(None, (value_at(states, key) for key in keys)), None)
                        found[event] = _review(state, hash_of(name, handler))
        return found


def _review(state: object, current: str) -> str:
    if value_at(state, "enabled") is False:
        return "off"
    trusted = value_at(state, "trusted_hash")
    return "trusted" if trusted == current else "changed" if trusted else "new"


def hash_of(event: str, handler: Json) -> str:
    """What Codex stores of a hook that has been reviewed."""
    identity = {"event_name": event, "hooks": [{"async": False} | handler]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{sha256(text.encode(errors='replace')).hexdigest()}"


def read_toml(path: str | Path) -> Json:
    with suppress(OSError, ValueError):
        return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    return {}


def users_config_file() -> str:
    return f"{config_folder(os.environ, home_of(os.environ))}/config.toml"


def users_config() -> Json:
    return read_toml(users_config_file())


def are_hooks_pinned() -> bool:
    return value_at(read_toml(REQUIREMENTS), "features", "hooks") is True


INSTALLATION = CodexInstallation
