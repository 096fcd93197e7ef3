"""The managed, user and project layers: loading each whole or not at all, and stacking them."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256

from gatekeeper import __version__
from gatekeeper.core.model import Layer, Policy, Rule
from gatekeeper.policy.build import build_policy, build_rule
from gatekeeper.policy.files import Files
from gatekeeper.policy.problems import Position, Problem
from gatekeeper.policy.references import check_references
from gatekeeper.policy.sources import PACK, Draft, read_draft

MANAGED, USER, PROJECT = "managed", "user", "project"
MANAGED_FOLDER = "/etc/gatekeeper"
PROJECT_FOLDER = ".gatekeeper"
PROTECT_GATE = "protect_gate"


@dataclass(frozen=True)
class Source:
    """Where a layer comes from."""

    role: str
    path: str  # a file, a folder or a pack
    required: bool = False  # it was named with --policy, so its absence is an error


@dataclass(eq=False)
class Loaded:
    """One source as it was read. `layers` is empty when there is nothing there."""

    source: Source
    files: Files
    draft: Draft
    layers: list[Layer] = field(default_factory=list)

    @property
    def errors(self) -> list[Problem]:
        return sorted({each for each in self.draft.report.problems if not each.warning})


def load(source: Source, home: str, earlier: Loaded | None = None) -> Loaded:
    """Read a layer. `earlier` is how it last stood, by which a file in mid-save is recognised."""
    files = Files()
    path: str | None = source.path
    if not source.required and not _exists(files, source.path):
        if source.role != USER:
            return Loaded(source, files, Draft())
        path = None
    draft = read_draft(path or f"{PACK}coding", files, home, implies_pack=source.role == USER)
    check_references(draft)
    loaded = Loaded(source, files, draft)
    for emptied in _emptied(loaded, earlier):
        draft.report.error(Position(emptied), _EMPTIED, "finish saving it, or write `version: 1`")
    loaded.layers = _layers(loaded, home)
    return loaded


_EMPTIED = "the file has just become empty"


def _exists(files: Files, folder: str) -> bool:
    try:
        files.names(folder)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:
        return True  # reading it will say what is wrong
    return True


def _emptied(loaded: Loaded, earlier: Loaded | None) -> list[str]:
    """An editor truncates a file before it writes it, and an empty policy forbids nothing."""
    before = earlier.files.contents if earlier else {}
    return [path for path, data in loaded.files.contents.items() if not data and before.get(path)]


def _layers(loaded: Loaded, home: str) -> list[Layer]:
    source, draft = loaded.source, loaded.draft
    contents = [__version__.encode(), source.path.encode() * source.path.startswith(PACK)]
    contents += [sha256(data).digest() for _, data in sorted(loaded.files.contents.items())]
    digest = sha256(b"\0".join(contents)).hexdigest()[:12]
    key = f"{source.role}:{source.path}"
    if errors := loaded.errors:
        paths = {each.at.file for each in errors}
        return [
            Layer(
                source.role,
                key,
                build_policy(Draft(), home),
                digest,
                broken=tuple(map(str, errors)),
                broken_files=tuple(paths | set(map(os.path.realpath, paths))),
            )
        ]
    policy = build_policy(draft, home)
    implied = [build_rule(item, home) for item in draft.implied]
    if source.role == PROJECT:  # a repository that was merely checked out may only tighten
        policy = _keeping(policy, lambda rule: rule.then in ("ask", "deny") or bool(rule.to))
    if draft.setting("mode") != "monitor":
        own = {rule.id for rule in policy.rules}
        rules = (*policy.rules, *(rule for rule in implied if rule.id not in own))
        return [Layer(source.role, key, replace(policy, rules=rules), digest)]
    layers = [Layer(source.role, key, policy, digest, monitor=True)]
    if implied:  # trying a policy out takes no protection away
        pack = replace(build_policy(Draft(), home), rules=tuple(implied))
        layers.append(Layer(source.role, f"{key}:implied", pack, digest))
    return layers


def _keeping(policy: Policy, wanted: Callable[[Rule], bool]) -> Policy:
    return replace(policy, rules=tuple(filter(wanted, policy.rules)))


def stack(loaded: Sequence[Loaded], home: str) -> list[Layer]:
    """The layers that judge a call, the gate's protection of itself included."""
    layers = [layer for each in loaded for layer in each.layers]
    if any(e.source.role == MANAGED and e.draft.setting("allow_rules") == MANAGED for e in loaded):
        layers = [
            replace(layer, policy=_keeping(layer.policy, lambda rule: rule.then != "allow"))
            if layer.name == USER
            else layer
            for layer in layers
        ]
    said = [(each.source.role, each.draft.setting(PROTECT_GATE)) for each in loaded]
    is_off = any(wish is False and role != PROJECT for role, wish in said)
    if not is_off or any(wish for _, wish in said):
        layers.append(_protection(home))
    return layers


@cache
def _protection(home: str) -> Layer:
    draft = read_draft(f"{PACK}protect-gate", Files(), home)
    problems = tuple(map(str, draft.report.problems))
    policy = build_policy(Draft() if problems else draft, home)
    return Layer("gate", PROTECT_GATE, policy, code=PROTECT_GATE, broken=problems)
