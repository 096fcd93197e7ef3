"""The policies and folders under which one hook's events are judged, reloaded as files change."""

from __future__ import annotations

import grp
import os
import pwd
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from gatekeeper import folders, shell
from gatekeeper.core.acts import PathRoots
from gatekeeper.core.events import Caller
from gatekeeper.core.model import Layer, Policy, Rule, names_tool
from gatekeeper.core.rules import RuleIndex
from gatekeeper.facts import project
from gatekeeper.hosts.claude import settings
from gatekeeper.hosts.claude.tools import TARGETS, own_tools
from gatekeeper.policy import layers
from gatekeeper.policy.files import Files
from gatekeeper.policy.layers import Loaded, Source
from gatekeeper.policy.sources import PACK, PACKS_FOLDER

_MOST_CACHED = 32
# The variables that a scene depends on.
_VARIABLES = ("HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "TMPDIR")


class Invocation(NamedTuple):
    """What a hook, or a command in its place, was started with."""

    policy: str | None  # --policy; a relative path starts at the project
    env: Mapping[str, str]
    alone: bool = False  # leave out the managed and project layers, as policy tests do


class Scene:
    def __init__(self, invocation: Invocation, cwd: str, scenes: Scenes) -> None:
        env, self.files = invocation.env, Files()
        self.home = home = folders.home_of(env)
        self.start = os.path.abspath(env.get("CLAUDE_PROJECT_DIR") or cwd or home)
        self.root = project.repository(self.start, home, self.files)
        self.claude = settings.config_folder(env, home)
        self.settings_files = settings.settings_files(self.claude, self.start)
        self.permissions = settings.read_permissions(self.files, self.settings_files)
        self.loaded = [scenes.load(source, home) for source in self._sources(invocation)]
        self.layers = layers.stack(self.loaded, home)
        digests = "".join(layer.key + layer.digest for layer in self.layers)
        self.digest = sha256(os.fsencode(digests)).hexdigest()[:12]
        self.place = self._place(env)
        self.indexes = {layer: RuleIndex(layer.policy.rules, self.place) for layer in self.layers}
        self.stateful = [layer for layer in self.layers if layer.keeps_state]
        enforced = (layer for layer in self.layers if not layer.monitor)
        self._with_actions = [r for layer in enforced for r in layer.policy.rules if r.action]
        self._by_tool: dict[str, Scene] = {}

    def _sources(self, invocation: Invocation) -> list[Source]:
        user = Source(layers.USER, folders.config_folder(invocation.env))
        if named := invocation.policy:
            path = named if named.startswith(PACK) else os.path.join(self.root, named)
            user = Source(layers.USER, path, required=True)
        if invocation.alone:
            return [user]
        projects = dict.fromkeys(f"{f}/{layers.PROJECT_FOLDER}" for f in (self.root, self.start))
        managed = Source(layers.MANAGED, layers.MANAGED_FOLDER)
        return [managed, user, *(Source(layers.PROJECT, folder) for folder in projects)]

    def _place(self, env: Mapping[str, str]) -> PathRoots:
        added = (
            self.home + each[1:] if each.startswith("~") else os.path.join(self.start, each)
            for each in self.permissions.folders
        )
        trees = [self.root, *project.worktrees(self.root, self.files), *added]
        own = [
            *map(str, (Path(__file__).parent.parent, PACKS_FOLDER)),
            *map(str, (folders.state_folder(), folders.data_folder())),
            folders.config_folder(env),
            *(each.source.path for each in self.loaded if not each.source.path.startswith(PACK)),
            *(path for each in self.loaded for path in each.files.contents),
            *self.settings_files.values(),  # for where they lead, if they are symlinks
        ]
        return PathRoots(
            home=project.spellings([self.home]),
            project=project.narrow(trees, self.home),
            tmp=project.temporary_folders(env, self.home),
            claude=project.spellings([self.claude]),
            gate=project.spellings(own),
            ignore_case=sys.platform == "darwin",
        )

    @property
    def protects_itself(self) -> bool:
        return any(layer.key == layers.PROTECT_GATE for layer in self.layers)

    def for_tool(self, tool: str) -> Scene:
        """This scene; with no layer that keeps state, if no state can bear on a call of `tool`.

        So a policy about a server's tools leaves the editor and the shell free of the ledger.
        """
        if tool not in own_tools() or not self.stateful:
            return self
        if tool not in self._by_tool:
            scene = self
            if not any(_follows(layer, tool) for layer in self.stateful):
                scene = copy(self)
                scene.stateful = []
            self._by_tool[tool] = scene
        return self._by_tool[tool]

    def action_rules(self, tool: str) -> list[Rule]:
        """The rules that might offer a call of `tool` to an action."""
        return [
            rule
            for rule in self._with_actions
            if any(not each.tools or names_tool(each.tools, tool) for each in rule.when)
        ]

    def is_fresh(self) -> bool:
        return self.files.unchanged() and all(each.files.unchanged() for each in self.loaded)


def _follows(layer: Layer, tool: str) -> bool:
    """Whether earlier events can bear on a call of this tool of Claude Code's, or it on later."""
    policy, contract = layer.policy, layer.policy.contract(tool)
    reached = {case.target for each in policy.declared for case in (each.worst, *each.cases)}
    return bool(
        layer.broken
        or policy.purposes
        or policy.budget
        or policy.destination_kinds
        or own_tools()[tool].schedules
        or (contract and (contract.budget or contract.declared))
        or not reached.isdisjoint(TARGETS)
    )


class Scenes:
    """A cache of scenes. Unless it is `frozen`, each use checks that their files are unchanged."""

    def __init__(self, *, frozen: bool = False) -> None:
        self.frozen = frozen
        self._scenes: dict[tuple[object, ...], Scene] = {}
        self._loaded: dict[tuple[Source, str], Loaded] = {}
        self._lock = threading.Lock()

    def get(self, invocation: Invocation, cwd: str) -> Scene:
        env = invocation.env
        folder = env.get("CLAUDE_PROJECT_DIR") or cwd
        key = (invocation.policy, invocation.alone, folder, *map(env.get, _VARIABLES))
        if (seen := self._scenes.get(key)) and (self.frozen or seen.is_fresh()):
            return seen
        with self._lock:
            scene = self._scenes.pop(key, None)
            if scene is None or scene is seen or not scene.is_fresh():
                scene = Scene(invocation, cwd, self)
            self._scenes[key] = scene
            if len(self._scenes) > _MOST_CACHED:
                del self._scenes[next(iter(self._scenes))]
            return scene

    def load(self, source: Source, home: str) -> Loaded:
        """Projects share the user's policy, so it is read once for all of them."""
        loaded = self._loaded.pop((source, home), None)
        if loaded is None or not loaded.files.unchanged():
            loaded = layers.load(source, home, loaded)
        self._loaded[source, home] = loaded
        if len(self._loaded) > _MOST_CACHED:
            del self._loaded[next(iter(self._loaded))]
        return loaded


@lru_cache(maxsize=_MOST_CACHED)
def catalog_of(policy: Policy) -> shell.Catalog:
    return shell.catalog(policy.programs)


def catalog_for(layer: Layer) -> shell.Catalog:
    return catalog_of(layer.policy) if layer.policy.programs else shell.catalog({})


@cache
def caller() -> Caller:
    """The user of the operating system that the gate runs as."""
    user, groups = str(os.geteuid()), set()
    with suppress(KeyError):
        user = pwd.getpwuid(os.geteuid()).pw_name
    for number in {os.getegid(), *os.getgroups()}:
        try:
            groups.add(grp.getgrgid(number).gr_name)
        except KeyError:
            groups.add(str(number))
    return Caller(user, frozenset(groups))
