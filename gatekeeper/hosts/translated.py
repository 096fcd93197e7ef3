"""A host whose tools are judged under the names that policies use, which are the default host's.

Its tools.yaml has three sections:
  same     its tools that policies know: under which name (`as`), with which `arguments` renamed
  differs  what is otherwise about such a tool here
  own      its other tools, written as in the default host's tools.yaml
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from gatekeeper.core.events import BadEvent, CallProposed
from gatekeeper.host import Folders, Host, HostSettings, Registered, load_host
from gatekeeper.hosts.patches import paths_that_go
from gatekeeper.hosts.reading import read_settings
from gatekeeper.hosts.registered import HOOK_PARENT, needs_managed_policy, registered_policies
from gatekeeper.policy.builtins import Builtins, builtins_from
from gatekeeper.policy.document import parse
from gatekeeper.policy.files import Files


class TranslatedHost(Host):
    name: str  # of its folder
    process_variable = HOOK_PARENT

    @cached_property
    def _described(self) -> dict[str, Any]:
        file = Path(__file__).with_name(self.name) / "tools.yaml"
        return dict(parse(file.read_bytes(), str(file), []).plain())

    @cached_property
    def _tools(self) -> Builtins:
        """All that a policy can name, so that one policy loads under every host."""
        tools = {**load_host().tools(), **builtins_from(self._described["own"])}
        for name, changes in self._described["differs"].items():
            if own := tools[name].builtin:
                tools[name] = replace(tools[name], builtin=replace(own, **changes))
        return tools

    def tools(self) -> Builtins:
        return self._tools

    def as_known(self, tool: str, sent: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
        """The call as a policy would write it."""
        same = self._described["same"].get(tool, {})
        names = same.get("arguments", {})
        for own, known in names.items():
            if own in sent and known in sent:
                raise BadEvent(f"the call has both `{own}` and `{known}`; send only `{own}`")
        return same.get("as", tool), {names.get(key, key): each for key, each in sent.items()}

    def own_arguments(self, tool: str, args: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments under the names that the host's `tool` takes."""
        names = self._described["same"].get(tool, {}).get("arguments", {})
        own = {known: name for name, known in names.items()}
        return {own.get(key, key): each for key, each in args.items()}

    def files_of(
        self, event: CallProposed, folders: Folders, settings: HostSettings
    ) -> list[tuple[str, str]]:
        return paths_that_go(event.call.args) if event.call.tool == "Write" else []

    def hook_files(
        self, env: Mapping[str, str], folders: Folders, files: Files
    ) -> Mapping[str, str]:
        """Each file from which it loads hooks, with its scope."""
        raise NotImplementedError

    def other_files(self, env: Mapping[str, str], home: str) -> Iterable[str]:
        """The user's settings that could switch hooks off."""
        raise NotImplementedError

    def settings(self, env: Mapping[str, str], folders: Folders, files: Files) -> HostSettings:
        """Its rules for fetching cannot be read, so no action fetches in its place."""
        registered, ours, needs_managed = [], [], False
        paths = self.hook_files(env, folders, files)
        for path, scope in paths.items():
            values = read_settings(files, path)
            named_by = scope == "project", scope == "managed"
            registered += [Registered(each, *named_by) for each in registered_policies(values)]
            ours += [path] * (scope != "project" or bool(registered_policies(values)))
            needs_managed |= scope == "managed" and needs_managed_policy(values)
        return HostSettings(
            config_folders=load_host().config_folders({}, folders.home),
            files=[*ours, *self.other_files(env, folders.home)],
            registered=registered,
            needs_managed_policy=needs_managed,
        )
