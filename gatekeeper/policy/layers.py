"""The managed, user and project layers: loading each whole or not at all, and stacking them."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

from gatekeeper.core.model import MANAGED, PROJECT, PROTECT_GATE, USER, Layer, Rule, Secrets
from gatekeeper.policy.build import build_policy
from gatekeeper.policy.builtins import Builtins
from gatekeeper.policy.files import Files
from gatekeeper.policy.problems import Position, Problem
from gatekeeper.policy.pulled import Pulled, pulled_into
from gatekeeper.policy.references import check_references
from gatekeeper.policy.sources import IMPLIED_PACK, PACK, Draft, read_draft
from gatekeeper.version import __version__

MANAGED_FOLDER = "/etc/gatekeeper"
PROJECT_FOLDER = ".gatekeeper"


@dataclass(frozen=True)
class Source:
    """Where a layer comes from."""

    role: str
    path: str  # a file, a folder or a pack
    required: bool = False  # it was named, or was there at installation, so it must be there


@dataclass(eq=False)
class Loaded:
    """One source as it was read. `layers` is empty when there is nothing there."""

    source: Source
    files: Files
    draft: Draft
    layers: list[Layer] = field(default_factory=list)  # the last has all that its files say
    enforced: Draft | None = None  # the draft less what is on trial, if any part is

    def setting(self, name: str) -> Any:
        """As it is enforced. A layer in monitor mode switches nothing off."""
        value = (self.enforced or self.draft).setting(name)
        return None if value is False and self.draft.monitors else value

    @property
    def pulled(self) -> Pulled | None:
        return pulled_into(self.source.path, self.files.contents)

    @property
    def errors(self) -> list[Problem]:
        return sorted({each for each in self.draft.report.problems if not each.warning})


def load(source: Source, home: str, builtins: Builtins, files: Files | None = None) -> Loaded:
    files, path = files or Files(), source.path
    if not source.required and not _exists(files, path):
        if source.role != USER:
            return Loaded(source, files, Draft(builtins))
        path = IMPLIED_PACK
    draft = read_draft(path, files, home, builtins, implies_pack=source.role == USER)
    check_references(draft)
    if source.role == MANAGED and source.required and not (files.contents or draft.incomplete):
        hint = "restore it, or run `sudo gatekeeper install --scope managed` to go on without"
        draft.report.error(Position(path), "the managed policy has gone", hint)
    loaded = Loaded(source, files, draft)
    loaded.layers = _layers(loaded, home)
    return loaded


def _exists(files: Files, folder: str) -> bool:
    try:
        files.names(folder)
    except (FileNotFoundError, NotADirectoryError):
        return files.dangles(folder)
    except OSError:
        return True  # reading it will say what is wrong
    return True


def _layers(loaded: Loaded, home: str) -> list[Layer]:
    source, draft = loaded.source, loaded.draft
    contents = [__version__.encode(), source.path.encode() * source.path.startswith(PACK)]
    contents += [sha256(data).digest() for _, data in sorted(loaded.files.contents.items())]
    digest = sha256(b"\0".join(contents)).hexdigest()[:12]
    key = f"{source.role}:{source.path}"
    revision = pulled.revision.commit if (pulled := loaded.pulled) else ""

    def layer(key: str, draft: Draft, *, monitor: bool = False) -> Layer:
        policy = build_policy(draft, home)
        whole = Layer(source.role, key, policy, digest, monitor, revision=revision)
        return keeping_rules(whole, _tightens) if source.role == PROJECT else whole

    if errors := loaded.errors:
        paths = {each.at.file for each in errors}
        files = tuple(paths | set(map(os.path.realpath, paths)))
        blank = layer(key, Draft(draft.builtins))
        return [replace(blank, broken=tuple(map(str, errors)), broken_files=files)]
    if draft.monitors:  # trying a policy out takes no protection away
        tried = layer(key, replace(draft, implied=[]), monitor=True)
        excepted = {key: each for key, each in draft.items.items() if key[0] == "exceptions"}
        pack = Draft(draft.builtins, excepted, implied=draft.implied)
        return [layer(f"{key}:implied", pack), tried] if source.role == USER else [tried]
    if not draft.trials and not draft.tried:
        return [layer(key, draft)]
    is_user = source.role == USER
    rest = loaded.enforced = read_draft(
        source.path, loaded.files, home, draft.builtins, implies_pack=is_user, without=draft.trials
    )
    return [layer(key, rest), layer(f"{key}:trial", draft, monitor=True)]


def _tightens(rule: Rule) -> bool:
    """A repository that was merely checked out may do no more."""
    return rule.then in ("ask", "deny") or bool(rule.to)


def keeping_rules(layer: Layer, wanted: Callable[[Rule], bool]) -> Layer:
    """A policy that may not loosen with its rules may not exempt a secret either."""
    policy = layer.policy
    rules, secrets = tuple(filter(wanted, policy.rules)), Secrets(policy.secrets.patterns)
    return replace(layer, policy=replace(policy, rules=rules, secrets=secrets))


def stack(loaded: Sequence[Loaded], protection: Layer) -> list[Layer]:
    """The layers that judge a call, the gate's protection of itself included."""
    layers = [layer for each in loaded for layer in each.layers]
    if any(e.source.role == MANAGED and e.setting("allow_rules") == MANAGED for e in loaded):
        layers = [
            keeping_rules(layer, lambda rule: rule.then != "allow") if layer.name == USER else layer
            for layer in layers
        ]
    wishes = {
        role: [each.setting(PROTECT_GATE) for each in loaded if each.source.role == role]
        for role in (MANAGED, USER, PROJECT)
    }
    is_off = False in wishes[MANAGED] or set(wishes[USER]) == {False}
    if not is_off or any(map(any, wishes.values())):
        layers.append(protection)
    return layers


def protection_layer(home: str, builtins: Builtins) -> Layer:
    draft = read_draft(f"{PACK}protect-gate", Files(), home, builtins)
    problems = tuple(map(str, draft.report.problems))
    policy = build_policy(Draft(builtins) if problems else draft, home)
    return Layer("gate", PROTECT_GATE, policy, protects_gate=True, broken=problems)
