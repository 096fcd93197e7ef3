"""The policies and folders under which a conversation is judged, reloaded as files change."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gatekeeper import folders, system
from gatekeeper.core.acts import PathRoots
from gatekeeper.core.model import MANAGED, PROJECT, USER, Layer, Rule, RuleException
from gatekeeper.core.paths import is_within
from gatekeeper.core.policies import Policies
from gatekeeper.core.secrets.settings import SecretSettings
from gatekeeper.facts import project
from gatekeeper.facts.secrets import ProjectSecrets
from gatekeeper.host import Folders, Host, load_host
from gatekeeper.policy import exceptions, layers
from gatekeeper.policy.build import build_exceptions
from gatekeeper.policy.files import Files
from gatekeeper.policy.layers import Loaded, Source
from gatekeeper.policy.problems import PolicyError
from gatekeeper.policy.sources import PACK, PACKS_FOLDER, read_draft
from gatekeeper.store import copies

_MOST_CACHED = 32
_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "TMPDIR")  # on which a workspace depends


class OtherMachine(NamedTuple):
    """Where a past conversation took place. Its folders count in place of this machine's."""

    home: str | None = None
    temporary: tuple[str, ...] = ()  # macOS's own for the user, as spelt without /private

    def roots(self, own: PathRoots) -> PathRoots:
        temporary = (*self.temporary, "/tmp", "/var/tmp")
        both = (spelt for each in temporary for spelt in (each, f"/private{each}"))
        own = replace(own, tmp=tuple(dict.fromkeys((*both, *own.tmp))))
        if self.home is None or self.home in own.home:
            return own
        return replace(
            own,
            home=(self.home,),
            project=tuple(e for e in own.project if not is_within(self.home, e)),
            claude=tuple(e.replace(own.home[0], self.home, 1) for e in own.claude),
            ignore_case=self.home.startswith("/Users/"),
        )


@dataclass(frozen=True)
class Invocation:
    """What a hook, or a program in its place, was started with."""

    host: Host
    env: Mapping[str, str]
    # The user's layer: --policy, relative to the project; or None for their own folder.
    policies: tuple[str | None, ...] = ()
    with_registered: bool = False  # also those that our hooks in the host's settings name
    alone: bool = False  # leave out the managed and project layers
    needs_managed_policy: bool = False
    project: str | None = None  # where the conversation began; by default, the event's folder
    groups: frozenset[int] = field(default_factory=system.own_groups)
    client: int | None = None  # the process that makes the calls
    machine: OtherMachine | None = None  # in a replay
    stated_user: str | None = None  # a dry run's, in place of the real ones
    stated_groups: frozenset[str] | None = None

    @classmethod
    def here(
        cls, policy: str | None, *, alone: bool = False, host: Host | None = None
    ) -> Invocation:
        """As a hook in this folder would be, or else one with `--policy` as typed in it."""
        host = host or load_host()
        if policy and not policy.startswith(PACK):
            policy = os.path.abspath(os.path.expanduser(policy))
        start = host.project(os.environ) or os.getcwd()
        named = (policy,) if policy else ()
        return cls(host, dict(os.environ), named, not named and not alone, alone, project=start)

    def person(self) -> tuple[str, frozenset[str]]:
        """The user's name and groups."""
        if self.stated_user or self.stated_groups:
            return self.stated_user or system.user_name(), self.stated_groups or frozenset()
        return system.user_name(), system.group_names(self.groups)


class AddedFolders(NamedTuple):
    """The folders that have joined one conversation's project."""

    by_user: tuple[str, ...] = ()
    listed: tuple[str, ...] = ()  # by the host, which does not say who named them


class Workspace:
    def __init__(
        self, invocation: Invocation, start: str, added: AddedFolders, workspaces: Workspaces
    ) -> None:
        env, self.host, self.files = invocation.env, invocation.host, Files()
        home = folders.home_of(env)
        start = os.path.abspath(start or home)
        self.folders = Folders(home, start, project.repository(start, home, self.files))
        self.settings = self.host.settings(env, self.folders, self.files)
        self.loaded: list[Loaded] = []
        for source, may_loosen in self._sources(invocation):
            loaded = workspaces.load(source, home, self.host)
            self.loaded.append(loaded if may_loosen else _restricting(loaded))
        self.roots = self._roots(env, added)
        self.roots = invocation.machine.roots(self.roots) if invocation.machine else self.roots
        self.worktrees = project.linked_worktrees(self.folders.root, self.files)
        self.allowed_file = os.path.join(folders.config_folder(env), exceptions.ALLOWED_FILE)
        stacked = layers.stack(self.loaded, _protection(home, self.host))
        stacked = self._with_exceptions(stacked, invocation)
        self.policies = Policies(stacked, self.roots, self.folders.root)
        self.secrets = workspaces.secrets(self)

    def _with_exceptions(self, stacked: list[Layer], invocation: Invocation) -> list[Layer]:
        """A policy that an admin's hooks name stands in the user's layer, and is not theirs."""
        home, start, root = self.folders
        admins = [each.policy for each in self.settings.registered if each.is_managed]
        paths = {e if e.startswith(PACK) else os.path.join(root, e) for e in filter(None, admins)}
        theirs = {layer.key for e in self.loaded if e.source.path in paths for layer in e.layers}
        allowed = () if invocation.alone else self._allowed()
        places: list[str] = []
        if allowed or any(layer.policy.exceptions for layer in stacked):
            places = [*project.spellings([start, root]), project.main_worktree(root, self.files)]
        found = []
        for layer in stacked:
            if layer.name == USER and layer.key not in theirs:
                layer = replace(layer, is_users=True)
            found.append(exceptions.in_project(layer, allowed * layer.is_users, places, home))
        return found

    def _allowed(self) -> tuple[RuleException, ...]:
        """Those that `gatekeeper allow` wrote. A file with an error exempts nothing."""
        try:
            self.files.read(self.allowed_file)
        except OSError:
            return ()
        draft = read_draft(self.allowed_file, self.files, self.folders.home, self.host.tools())
        is_sound = all(each.warning for each in draft.report.problems)
        return build_exceptions(draft, self.folders.home) if is_sound else ()

    def _sources(self, invocation: Invocation) -> list[tuple[Source, bool]]:
        """Each with whether it may loosen."""
        users = self._user_sources(invocation)
        if invocation.alone:
            return users
        is_needed = invocation.needs_managed_policy or self.settings.needs_managed_policy
        managed = Source(MANAGED, layers.MANAGED_FOLDER, is_needed)
        places = dict.fromkeys((self.folders.root, self.folders.start))
        projects = [Source(PROJECT, f"{each}/{layers.PROJECT_FOLDER}") for each in places]
        return [(managed, True), *users, *((each, True) for each in projects)]

    def _user_sources(self, invocation: Invocation) -> list[tuple[Source, bool]]:
        """Every hook finds the same ones, so that it does not matter which of them answers last.

        Only a repository's own hook gives its `allow`: the host may have chosen not to load it.
        """
        registered = self.settings.registered if invocation.with_registered else ()
        named = [(each, True) for each in invocation.policies]
        named += [
            (each.policy, not (each.is_shared and invocation.policies)) for each in registered
        ]
        found: dict[str, tuple[Source, bool]] = {}
        for policy, may_loosen in sorted(named or [(None, True)], key=lambda each: each[1]):
            path = policy or folders.config_folder(invocation.env)
            path = path if path.startswith(PACK) else os.path.join(self.folders.root, path)
            found[path] = Source(USER, path, required=bool(policy)), may_loosen
        return [found[path] for path in sorted(found)]

    def _roots(self, env: Mapping[str, str], added: AddedFolders) -> PathRoots:
        home, _, root = self.folders
        settings, wished = self.settings, project.spellings(self.settings.shared_folders)
        trees = [
            root,
            *project.worktrees(root, self.files),
            *settings.added_folders,
            *added.by_user,
        ]
        trees += [each for each in added.listed if os.path.realpath(each) not in wished]
        trees += [
            e for e in settings.shared_folders if project.is_in_a_repository(e, home, self.files)
        ]
        own = [
            *map(str, (Path(__file__).parent, PACKS_FOLDER)),
            *map(str, (folders.state_folder(), folders.data_folder())),
            folders.config_folder(env),
            *(each.source.path for each in self.loaded if not each.source.path.startswith(PACK)),
            *(path for each in self.loaded for path in each.files.contents),
            *settings.files,
        ]
        return PathRoots(
            home=project.spellings([home]),
            project=project.narrow(trees, home),
            tmp=project.temporary_folders(env, home),
            claude=project.spellings(settings.config_folders),
            gate=project.spellings(own),
            undo=project.spellings([str(folders.state_folder() / copies.FOLDER)]),
            ignore_case=sys.platform == "darwin",
        )

    def is_fresh(self) -> bool:
        return self.files.unchanged() and all(each.files.unchanged() for each in self.loaded)

    def require_sound(self) -> Workspace:
        """Itself, unless a policy in it is broken: then PolicyError."""
        if errors := [problem for loaded in self.loaded for problem in loaded.errors]:
            raise PolicyError(errors)
        return self


def _restricting(loaded: Loaded) -> Loaded:
    def keeps(rule: Rule) -> bool:
        return rule.then != "allow" and not rule.action

    return replace(loaded, layers=[layers.keeping_rules(each, keeps) for each in loaded.layers])


@lru_cache(maxsize=_MOST_CACHED)
def _protection(home: str, host: Host) -> Layer:
    return layers.protection_layer(home, host.tools())


class Workspaces:
    """A cache. Unless it is `frozen`, each use checks that a workspace's files are unchanged."""

    def __init__(self, *, frozen: bool = False) -> None:
        self.frozen = frozen
        self._workspaces: dict[tuple[object, ...], Workspace] = {}
        self._loaded: dict[tuple[Source, str, Host], Loaded] = {}
        self._secrets: dict[tuple[str, str, str], ProjectSecrets] = {}
        self._lock = threading.Lock()

    def get(
        self, invocation: Invocation, cwd: str = "", added: AddedFolders | None = None
    ) -> Workspace:
        host, env, start = invocation.host, invocation.env, invocation.project or cwd
        added = added or AddedFolders()
        key = (
            *(
                host,
                invocation.policies,
                invocation.with_registered,
                invocation.alone,
                start,
                added,
                invocation.machine,
            ),
            *(invocation.needs_managed_policy, *map(env.get, (*_VARIABLES, *host.variables))),
        )
        if (seen := self._workspaces.get(key)) and (self.frozen or seen.is_fresh()):
            return seen
        with self._lock:
            workspace = self._workspaces.pop(key, None)
            if workspace is None or workspace is seen or not workspace.is_fresh():
                workspace = Workspace(invocation, start, added, self)
            self._workspaces[key] = workspace
            if len(self._workspaces) > _MOST_CACHED:
                del self._workspaces[next(iter(self._workspaces))]
            return workspace

    def secrets(self, workspace: Workspace) -> ProjectSecrets:
        """A project's workspaces share them. A home folder is no project, and is not searched."""
        home, _, root = workspace.folders
        key = (home, root, workspace.policies.digest)
        if key not in self._secrets:
            searched = root if root in workspace.roots.project else None
            self._secrets[key] = ProjectSecrets(searched, SecretSettings(workspace.policies))
            if len(self._secrets) > _MOST_CACHED:
                del self._secrets[next(iter(self._secrets))]
        return self._secrets[key]

    def load(self, source: Source, home: str, host: Host) -> Loaded:
        """Projects share the user's policy, so it is read once for all of them."""
        loaded = self._loaded.pop((source, home, host), None)
        if loaded is None or not loaded.files.unchanged():
            loaded = layers.load(source, home, host.tools())
        self._loaded[source, home, host] = loaded
        if len(self._loaded) > _MOST_CACHED:
            del self._loaded[next(iter(self._loaded))]
        return loaded


def workspace_here(policy: str | None, *, alone: bool = False) -> Workspace:
    """What a hook in this folder would judge by. Its policies may be broken."""
    return Workspaces(frozen=True).get(Invocation.here(policy, alone=alone))
