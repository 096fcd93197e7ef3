"""The MCP servers in Claude Code's configuration. Nothing here starts or contacts one."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from gatekeeper.core.paths import ancestors
from gatekeeper.hosts.claude.settings import (
    MANAGED_FOLDER,
    config_folder,
    settings_files,
)
from gatekeeper.hosts.reading import read_settings
from gatekeeper.policy.files import Files
from gatekeeper.servers.configured import Server, ServerError


def configured(env: Mapping[str, str], home: str, start: str, root: str) -> list[Server]:
    """The servers of a conversation begun in `start`, whose repository is `root`.

    Of two with one name, the local one beats the project's, and that the user's.
    """
    own = os.path.join(os.path.abspath(env.get("CLAUDE_CONFIG_DIR") or home), ".claude.json")
    state = _read(own)
    shared = [f"{folder}/.mcp.json" for folder in reversed([*ancestors(start)]) if folder]
    managed = f"{MANAGED_FOLDER}/managed-mcp.json"
    places = [
        ("user", own, state),
        *(("project", file, _read(file)) for file in shared),
        *(("local", own, _object(_object(state, "projects"), each)) for each in (start, root)),
        ("managed", managed, _read(managed)),
    ]
    servers = {
        name: Server(name, scope, file, start, entry, env)
        for scope, file, section in places
        for name, entry in _object(section, "mcpServers").items()
        if isinstance(entry, dict)
    }
    return [*servers.values(), *_of_plugins(env, config_folder(env, home), start, root)]


def _of_plugins(env: Mapping[str, str], config: str, start: str, root: str) -> Iterator[Server]:
    """The servers of the plugins that are installed and switched on for this folder."""
    enabled: dict[str, Any] = {}
    for scope in ("user", "project", "local", "managed"):
        for project in (root, start):
            settings = read_settings(Files(), settings_files(config, project)[scope])
            enabled |= _object(settings, "enabledPlugins")
    installed = _object(_read(f"{config}/plugins/installed_plugins.json"), "plugins")
    for plugin, copies in installed.items():
        folders = [
            str(copy["installPath"])
            for copy in (_listed(copies) if enabled.get(plugin) else ())
            if isinstance(copy, dict) and "installPath" in copy
            if copy.get("projectPath") in (None, start, root)
        ]
        for folder in folders[-1:]:
            environment = {**env, "CLAUDE_PLUGIN_ROOT": folder}
            for name, (file, entry) in _plugin_entries(folder).items():
                name = f"plugin:{plugin.partition('@')[0]}:{name}"
                yield Server(name, "plugin", file, start, entry, environment)


def _plugin_entries(folder: str) -> dict[str, tuple[str, Mapping[str, Any]]]:
    """A plugin has its servers in `.mcp.json`, in its manifest, or in files that this names."""
    manifest = f"{folder}/.claude-plugin/plugin.json"
    found: dict[str, tuple[str, Mapping[str, Any]]] = {}
    for source in (".mcp.json", *_listed(_read(manifest).get("mcpServers"))):
        file, section = manifest, source if isinstance(source, dict) else {}
        if isinstance(source, str) and source.endswith(".json"):
            file = os.path.normpath(os.path.join(folder, source))
            section = dict(_read(file))
        entries = _object(section, "mcpServers") or section
        found |= {
            name: (file, entry)
            for name, entry in entries.items()
            if isinstance(entry, dict) and {"command", "url"} & entry.keys()
        }
    return found


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _object(parent: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    return child if isinstance(child := parent.get(key), dict) else {}


def _read(file: str) -> Mapping[str, Any]:
    try:
        data = json.loads(Path(file).read_bytes() or b"{}")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, RecursionError) as error:
        raise ServerError(f"{file} is not valid JSON: {error}") from None
    return data if isinstance(data, dict) else {}
