"""Reads a file, a folder or a pack with all that it extends, and merges them into one draft."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from gatekeeper.policy import document, grammar
from gatekeeper.policy.builtins import Builtins
from gatekeeper.policy.files import Files
from gatekeeper.policy.problems import PolicyError, Position, Problem, nearest
from gatekeeper.policy.pulled import POINTER
from gatekeeper.policy.shapes import Entry, Integer, Reference, Report

PACK = "builtin:"
IMPLIED_PACK = "builtin:coding"
MAX_FILES = 200

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the packs inside the package; a checkout keeps them beside it.
PACKS_FOLDER = _PACKAGE / "packs" if (_PACKAGE / "packs").is_dir() else _PACKAGE.parent / "policies"
_NAMED = ("servers", "targets", "tools", "purposes", "programs")
_MAIN_FILES = ("policy.yaml", "policy.yml")  # in a folder, their `mode` covers the others too
_SETTINGS = ("undeclared_tools", "protect_gate", "allow_rules", "budget", "team")


def is_policy_file(name: str) -> bool:
    is_yaml = name.endswith((".yaml", ".yml")) and not name.startswith(".")
    return is_yaml and not name.endswith((".tests.yaml", ".tests.yml"))


@cache
def pack_files() -> dict[str, str]:
    paths = (path for path in PACKS_FOLDER.iterdir() if is_policy_file(path.name))
    return {PACK + path.stem: str(path) for path in paths}


class Item(NamedTuple):
    """One definition: a rule, a grant, an entry of a named section, or a setting."""

    value: Any
    at: Position
    from_pack: bool
    replaces: frozenset[Position] = frozenset()


def is_own(item: Item, source: str) -> bool:
    """Whether whoever wrote `source` wrote this, as opposed to taking it from a pack."""
    return not item.from_pack or item.at.file == pack_files().get(source)


# By section and name. Several items under one key come from files that do not extend each other.
Items = dict[tuple[str, str], list[Item]]


@dataclass
class Draft:
    """Everything that a layer's files say, checked for shape and merged."""

    builtins: Builtins  # the host's own tools, which it builds on
    items: Items = field(default_factory=dict)
    implied: list[Item] = field(default_factory=list)  # the rules of the implied pack
    report: Report = field(default_factory=Report)
    incomplete: bool = False  # one of its files could not be read at all
    monitors: bool = False  # all of it is in monitor mode
    trials: list[str] = field(default_factory=list)  # the files that alone are

    def section(self, section: str) -> dict[str, Item]:
        return {name: items[-1] for (own, name), items in self.items.items() if own == section}

    def every(self, section: str) -> list[Item]:
        return [item for (own, _), items in self.items.items() if own == section for item in items]

    @property
    def tried(self) -> list[str]:
        """The rules and purposes that alone are in monitor mode."""
        items = ((key, item) for key, items in self.items.items() for item in items)
        return [name for (section, name), item in items if _mode(section, item.value) == "monitor"]

    def setting(self, name: str, default: Any = None) -> Any:
        items = self.items.get(("settings", name))
        return items[-1].value if items else default


def _mode(section: str, value: Any) -> str | None:
    return value.get("mode") if section in ("rules", "purposes") else None


def read_draft(
    source: str,
    files: Files,
    home: str,
    builtins: Builtins,
    *,
    implies_pack: bool = False,
    without: Collection[str] | None = None,
) -> Draft:
    """`source` is an absolute path or `builtin:NAME`. Problems go to the draft's report.

    With `without`, it is what is enforced: no rule or purpose in monitor mode counts, and of the
    files named there only the targets do, since the others may name them.
    """
    draft = Draft(builtins)
    reader = _SourceReader(draft, files, home, without)
    draft.items = reader.read(source, Position(source), ())
    known = set(reader.inherited)
    if implies_pack and not reader.opts_out:
        disabled = {reference.name for reference in reader.disabled}
        pack = reader.read(IMPLIED_PACK, Position(source), ())
        rules = {name: items[0] for (section, name), items in pack.items() if section == "rules"}
        draft.implied = [item for name, item in rules.items() if name not in disabled]
        known |= {(each.at, name) for each in reader.disabled for name in rules}
    for each in reader.disabled:
        if (each.at, each.name) not in known and not draft.incomplete:
            hint = nearest(each.name, (name for at, name in known if at == each.at))
            if ("rules", each.name) in read_draft(IMPLIED_PACK, files, home, builtins).items:
                hint = "`disable` reaches only what this layer extends; the user's policy can "
                hint += "exempt calls with `exceptions`"
            draft.report.error(each.at, f"no inherited rule has the id `{each.name}`", hint)
    _report_clashes(draft)
    if draft.incomplete:  # the names may well be in the file that could not be read
        draft.report.references[:] = [r for r in draft.report.references if "regex" in r.kind]
    return draft


def _report_clashes(draft: Draft) -> None:
    """Rules that share an id all stay, as the strictest wins. Anything else needs one meaning."""
    for (section, name), (first, *others) in draft.items.items():
        for other in others:
            if section != "rules" and other.value != first.value:
                hint = "define it once, or again in the file that extends both"
                draft.report.error(other.at, f"`{name}` is also defined at {first.at}", hint)


class _SourceReader:
    """Notes in the draft what it finds on the way."""

    def __init__(self, draft: Draft, files: Files, home: str, without: Collection[str] | None):
        self.draft, self.report = draft, draft.report
        self.files, self.home, self.without = files, home, without
        self.done: dict[str, Items] = {}
        self.disabled: list[Reference] = []
        self.inherited: set[tuple[Position, str]] = set()  # what each `disable` could have named
        self.opts_out = False  # of the implied pack

    def read(self, source: str, named_at: Position, chain: tuple[str, ...]) -> Items:
        try:
            identity = source if source.startswith(PACK) else os.path.realpath(source)
        except ValueError:  # a NUL, or half a surrogate pair
            hint = "in double quotes a backslash starts an escape; use single quotes"
            self.fail(named_at, "no file can have this name", hint)
            return {}
        if identity in chain:
            loop = " → ".join(map(os.path.basename, (*chain[chain.index(identity) :], identity)))
            self.report.error(named_at, f"`extends` forms a cycle: {loop}", "remove one link")
            return {}
        if len(self.done) + len(chain) >= MAX_FILES:
            self.fail(named_at, f"the policy has more than {MAX_FILES} parts", "merge some")
            return {}
        if identity not in self.done:
            self.done[identity] = self.merge(source, named_at, (*chain, identity))
        return self.done[identity]

    def merge(self, source: str, named_at: Position, chain: tuple[str, ...]) -> Items:
        is_pack = source.startswith(PACK)
        inherited: Items = {}
        own: Items = {}
        disabled = []
        for policy, report in self.documents(source, named_at):
            self.opts_out |= is_pack and "servers" not in policy  # a server's pack only adds
            self.report.problems += report.problems
            if policy.at.file in (self.without or ()):
                self.define(own, policy, is_pack, only="targets")
                continue
            is_main = policy.at.file == source or os.path.basename(policy.at.file) in _MAIN_FILES
            if policy.get("mode") == "monitor" and is_main and len(chain) == 1:
                self.draft.monitors = True
            elif policy.get("mode") == "monitor":
                self.draft.trials.append(policy.at.file)
            known_trials = len(self.draft.trials)
            self.report.references += [] if is_pack else report.references
            is_top = len(chain) == 1 + (os.path.basename(named_at.file) == POINTER)
            self.opts_out |= is_top and policy.get("extends") == []
            disabled += [each for each in report.references if each.kind == "inherited rule"]
            for each in report.references:
                if each.kind == "source":
                    _inherit(inherited, self.read(self.locate(each), each.at, chain))
            if policy.get("mode") == "enforce":  # it replaces what it inherits, like any setting
                del self.draft.trials[known_trials:]
            self.define(own, policy, is_pack)
        self.disabled += disabled
        ids = [name for section, name in inherited if section == "rules"]
        self.inherited |= {(each.at, name) for each in disabled for name in ids}
        for each in disabled:
            inherited.pop(("rules", each.name), None)
        for key, (item,) in own.items():
            older = inherited.get(key, [])
            replaces = frozenset(at for each in older for at in (each.at, *each.replaces))
            inherited[key] = [item._replace(replaces=replaces - {item.at})]
        return inherited

    def locate(self, reference: Reference) -> str:
        name = reference.name
        if name.startswith(PACK):
            return name
        name = self.home + name[1:] if name.startswith("~/") else name
        return os.path.normpath(os.path.join(os.path.dirname(reference.at.file), name))

    def define(self, own: Items, policy: Entry, is_pack: bool, only: str = "") -> None:
        for section, name, value, at in _definitions(policy):
            mode = _mode(section, value)
            if only not in ("", section) or (mode == "monitor" and self.without is not None):
                continue
            if mode == "enforce" and policy.get("mode") == "monitor":
                text = "this is not enforced, because its whole file is in monitor mode"
                self.report.error(value.where("mode"), text, "move it to another file")
            (first,) = own.setdefault((section, name), [Item(value, at, is_pack)])
            if first.at != at and not (section == "settings" and first.value == value):
                place = f"line {first.at.line}" if first.at.file == at.file else first.at
                hint = "keep one; two definitions are not merged"
                self.report.error(at, f"`{name}` is also defined at {place}", hint)

    def documents(self, source: str, named_at: Position) -> Iterator[tuple[Entry, Report]]:
        if source.startswith(PACK):
            if source in pack_files():
                yield read_pack(source)
            else:
                self.fail(named_at, f"unknown pack `{source}`", nearest(source, pack_files()))
            return
        for path in self.paths(source, named_at):
            try:
                yield read_policy(self.files.read(path), path)
            except OSError as error:
                at = named_at if path == source else Position(path)
                pack = PACK + os.path.basename(path)
                hint = "restore it, or mend the path"
                hint = "a link on the way leads nowhere" if self.files.dangles(path) else hint
                hint = f"did you mean `{pack}`?" if pack in pack_files() else hint
                self.fail(at, f"cannot read {path}: {error.strerror}", hint)
            except PolicyError as error:
                self.report.problems += error.problems
                self.draft.incomplete = True

    def paths(self, source: str, named_at: Position) -> list[str]:
        try:
            return [f"{source}/{name}" for name in self.files.names(source) if is_policy_file(name)]
        except (NotADirectoryError, FileNotFoundError):
            return [source]
        except OSError as error:
            self.fail(named_at, f"cannot read {source}: {error.strerror}", "mend its permissions")
            return []

    def fail(self, at: Position, text: str, hint: str) -> None:
        self.report.error(at, text, hint)
        self.draft.incomplete = True


def read_policy(data: bytes, path: str) -> tuple[Entry, Report]:
    """One file, checked for shape. Raises PolicyError if nothing of it can be read."""
    report = Report()
    node = document.parse(data, path, report.problems)
    if not data.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):  # as it is while an editor saves it
        hint = "finish saving it, write `version: 1` in it, or delete it"
        raise PolicyError([Problem(Position(path), "the file is empty", hint)])
    if node.value is None:
        node.value = {}
    version = node.value.get("version") if isinstance(node.value, dict) else None
    if version and Integer(grammar.VERSION + 1).fits(version):
        text = f"this is a version {version.value} policy, and this gatekeeper reads up to"
        report.error(version.at, f"{text} {grammar.VERSION}", "upgrade gatekeeper")
        raise PolicyError(report.problems)
    if isinstance(node.value, dict) and {"policy", "tests"} <= node.keys.keys():
        hint = "in a policy's folder, its name must end with .tests.yaml"
        raise PolicyError([Problem(node.at, "this is a tests file, not a policy", hint)])
    if (policy := grammar.POLICY.read(node, report)) is None:
        raise PolicyError(report.problems)
    return policy, report


@cache
def read_pack(name: str) -> tuple[Entry, Report]:
    path = pack_files()[name]
    return read_policy(Path(path).read_bytes(), path)


def _definitions(policy: Entry) -> Iterator[tuple[str, str, Any, Position]]:
    for section in _NAMED:
        for name, value in policy.get(section, {}).items():
            yield section, name, value, policy[section].where(name)
    for name in _SETTINGS:
        if name in policy:
            yield "settings", name, policy[name], policy.where(name)
    for rule in policy.get("rules", ()):
        yield "rules", rule.get("id", str(rule.at)), rule, rule.where("id")
    if secrets := policy.get("secrets"):
        yield "secrets", str(secrets.at), secrets, secrets.at
    for grant in policy.get("grants", ()):
        yield "grants", str(grant.at), grant, grant.at
    for exception in policy.get("exceptions", ()):
        yield "exceptions", str(exception.at), exception, exception.at


def _inherit(inherited: Items, parent: Items) -> None:
    """Add a parent's definitions. The order of the parents makes no difference."""
    for key, items in parent.items():
        both = {item.at: item for item in (*inherited.get(key, ()), *items)}
        replaced = {at for item in both.values() for at in item.replaces}
        kept = [item for at, item in sorted(both.items()) if at not in replaced]
        inherited[key] = [item for item in kept if not item.from_pack] or kept
