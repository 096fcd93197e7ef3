"""Where Claude Code keeps its settings, and what the gate reads from them."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from typing import Any

from gatekeeper.host import Folders, HostSettings, Registered
from gatekeeper.hosts.claude.fetching import web_tool
from gatekeeper.hosts.reading import json_files, read_settings
from gatekeeper.hosts.registered import needs_managed_policy, registered_policies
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


def read_all(env: Mapping[str, str], folders: Folders, files: Files) -> HostSettings:
    """Every file that Claude Code loads for a conversation. A repository's own grant nothing."""
    config = config_folder(env, folders.home)
    paths = _paths(config, folders, files)
    read = {path: read_settings(files, path) for path in paths}
    rules: dict[str, list[str]] = {"allow": [], "ask": [], "deny": []}
    added: dict[bool, list[str]] = {False: [], True: []}  # by whether a repository says so
    registered, needs_managed = [], False
    managed = [values for path, values in read.items() if paths[path] == "managed"]
    is_exclusive = any(each.get("allowManagedHooksOnly") for each in managed)
    is_exclusive |= any(each.get("disableAllHooks") for each in read.values())
    for path, values in read.items():
        scope, permissions = paths[path], values.get("permissions")
        named = _texts(permissions, "additionalDirectories") + _texts(values, "autoMemoryDirectory")
        is_shared = scope == "project" or (scope == "local" and bool(named) and _is_committed(path))
        added[is_shared] += (_absolute(each, folders) for each in named)
        for kind, found in rules.items():
            found += [] if is_shared and kind == "allow" else _texts(permissions, kind)
        if scope == "managed" or not is_exclusive:
            is_local = scope in ("project", "local")
            named_by = is_local, scope == "managed"
            registered += [Registered(each, *named_by) for each in registered_policies(values)]
        needs_managed |= scope == "managed" and needs_managed_policy(values)
    return HostSettings(
        config_folders=[config],
        files=list(paths),
        permission_rules={kind: tuple(found) for kind, found in rules.items()},
        web=web_tool(folders.home, rules),
        added_folders=added[False],
        shared_folders=added[True],
        registered=registered,
        needs_managed_policy=needs_managed,
    )


def _paths(config: str, folders: Folders, files: Files) -> dict[str, str]:
    """With the scope of each. Below a repository's root, only the root's local file is loaded."""
    own = settings_files(config, folders.start)
    paths = {settings_files(config, folders.root)["local"]: "local"}
    paths |= {own[scope]: scope for scope in ("local", "project", "user", "managed")}
    return paths | dict.fromkeys(
        json_files(files, f"{MANAGED_FOLDER}/managed-settings.d"), "managed"
    )


def _texts(section: Any, key: str) -> list[str]:
    value = section.get(key) if isinstance(section, dict) else None
    return [
        e
        for e in (value if isinstance(value, list) else [value])
        if isinstance(e, str) and "\0" not in e
    ]


def _absolute(folder: str, folders: Folders) -> str:
    return folders.home + folder[1:] if folder[:1] == "~" else os.path.join(folders.start, folder)


def _is_committed(path: str) -> bool:
    """A local file is meant to be ignored by git, but a repository can bring one along."""
    from gatekeeper.facts import tracking  # seldom needed

    return bool(tracking.committed_blob(path, "HEAD"))
