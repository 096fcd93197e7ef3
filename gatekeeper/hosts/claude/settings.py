"""Where Claude Code keeps its settings, and what the gate reads from them."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from gatekeeper.policy.files import Files

MANAGED_FOLDER = (
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)


def config_folder(env: Mapping[str, str], home: str) -> str:
    return os.path.abspath(env.get("CLAUDE_CONFIG_DIR") or f"{home}/.claude")


def settings_files(config: str, project: str) -> dict[str, str]:
    """Each scope's file."""
    return {
        "managed": f"{MANAGED_FOLDER}/managed-settings.json",
        "user": f"{config}/settings.json",
        "project": f"{project}/.claude/settings.json",
        "local": f"{project}/.claude/settings.local.json",
    }


def read_settings(files: Files, path: str) -> dict[str, Any]:
    """Like Claude Code, this passes over a file that is missing or is not a JSON object."""
    try:
        settings = json.loads(files.read(path))
    except (OSError, ValueError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}


class Permissions(NamedTuple):
    rules: dict[str, tuple[str, ...]]  # allow, ask and deny
    folders: tuple[str, ...]  # additionalDirectories, as written


def read_permissions(files: Files, paths: Mapping[str, str]) -> Permissions:
    """The settings of every scope together. A repository's own `allow` rules are left out."""
    merged: dict[str, list[str]] = {"allow": [], "ask": [], "deny": [], "additionalDirectories": []}
    for scope, path in paths.items():
        section = read_settings(files, path).get("permissions")
        for key, found in merged.items():
            entries = section.get(key) if isinstance(section, dict) else None
            if isinstance(entries, list) and (scope, key) != ("project", "allow"):
                found += [entry for entry in entries if isinstance(entry, str)]
    folders = tuple(merged.pop("additionalDirectories"))
    return Permissions({key: tuple(found) for key, found in merged.items()}, folders)
