"""A loaded policy, as the decision code sees it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

from gatekeeper.core.acts import CHANGES, UNRESOLVED, Act
from gatekeeper.core.matching import EVERYTHING, Match, values_at
from gatekeeper.core.patterns import Pattern
from gatekeeper.core.reaching import SQL_EFFECTS, Route, on_target
from gatekeeper.core.schemas import Schema

ANY = "*"
DEFAULT_PURPOSE = "default"
MANAGED, USER, PROJECT = "managed", "user", "project"
PROTECT_GATE = "protect_gate"
SOURCES = ("prompt", "vouched", "trusted")  # what can put a destination in order


def is_glob(name: str) -> bool:
    return "*" in name or "?" in name or "[" in name


def names_tool(patterns: tuple[str, ...], tool: str) -> bool:
    return tool in patterns or any(is_glob(each) and fnmatchcase(tool, each) for each in patterns)


def server_of(tool: str) -> str | None:
    """The `mcp__SERVER__` that starts an MCP tool's name."""
    parts = tool.split("__", 2)
    return f"mcp__{parts[1]}__" if len(parts) == 3 and parts[0] == "mcp" else None


class Caller(NamedTuple):
    """Who makes a call: the operating system's user, and the agent."""

    user: str = ""
    groups: frozenset[str] = frozenset()
    agent: str = "main"  # or the subagent's type
    agent_id: str = ""


@dataclass(frozen=True)
class Budget:
    calls: int | None = None
    retries: int | None = None
    reselections: int | None = None
    within: float | None = None  # seconds; makes `calls` a sliding window


@dataclass(frozen=True)
class Team:
    name: str
    lease: float = 60.0  # seconds


@dataclass(frozen=True)
class Target:
    description: str = ""
    words: tuple[str, ...] = ()
    declared: bool = True


@dataclass(frozen=True)
class Grant:
    permissions: frozenset[str]
    users: frozenset[str] | None = None
    groups: frozenset[str] | None = None
    agents: frozenset[str] | None = None


@dataclass(frozen=True)
class SqlArguments:
    names: tuple[str, ...]
    parse: Callable[[str], Sequence[Act]]

    def acts(self, args: Mapping[str, Any], target: str | None) -> list[Act]:
        """SQL that is missing, or is not text, may be anything."""
        texts = [each for name in self.names for each in values_at(args, name)]
        if not texts or not all(isinstance(each, str) for each in texts):
            return [*on_target(Act("unknown", note="the SQL is missing, or is not text"), target)]
        return [e for text in texts for act in self.parse(text) for e in on_target(act, target)]


@dataclass(frozen=True)
class Case:
    """What a tool does when its arguments match `args`."""

    args: Match
    target: str | None
    effects: tuple[str, ...]
    permissions: frozenset[str]
    tags: frozenset[str] = frozenset()  # of its acts
    sql: SqlArguments | None = None  # if a call's statements decide its effects

    @property
    def is_change(self) -> bool:
        return not CHANGES.isdisjoint(self.effects)


@dataclass(frozen=True)
class Status:
    tool: str
    arguments: Match = EVERYTHING
    applied: Match | None = None
    not_applied: Match | None = None
    checks: int | None = None
    within: float | None = None

    @property
    def needs(self) -> set[str]:
        """The held call's arguments that the matches name."""
        matches = (match for match in (self.arguments, self.applied, self.not_applied) if match)
        return {name for match in matches for each in match.fields.values() for name in each.slots}


@dataclass(frozen=True)
class DestinationField:
    """A field that is a destination of one `kind`, or text with some kinds `inside`."""

    path: str
    kind: str | None = None
    inside: tuple[str, ...] = ()


@dataclass(frozen=True)
class Destination(DestinationField):
    """An argument that says where a call goes."""

    known: tuple[str, ...] = ()
    sources: tuple[str, ...] = SOURCES
    of: str | None = None  # the target whose id it is, if not the tool's own
    denies: bool = False


@dataclass(frozen=True)
class Trust:
    """A source whose free text a purpose takes destinations from."""

    tools: tuple[str, ...]
    kinds: tuple[str, ...]
    named: tuple[str, ...] = ()  # arguments that a prompt must have given
    arguments: Match = EVERYTHING


@dataclass(frozen=True)
class Builtin:
    """What only a host can say of one of its own tools. Its tools.yaml explains the keys."""

    arguments: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    formerly: tuple[str, ...] = ()
    declarable: bool = False
    reason: str | None = None
    language: str = "bash"
    writes: tuple[str, ...] = ()
    searches: str | None = None
    globs: str | None = None
    schedules: Mapping[str, str] = field(default_factory=dict)
    cancels: str | None = None
    rewinds: str | None = None


@dataclass(frozen=True)
class Contract:
    name: str  # a tool's name, or a glob
    worst: Case  # what it does when no case matches
    builtin: Builtin | None = None  # None for a tool that a policy declares
    description: str = ""
    not_for: str = ""
    cases: tuple[Case, ...] = ()
    arguments: Schema | None = None
    paths: tuple[str, ...] = ()  # arguments that name local files
    urls: tuple[str, ...] = ()  # arguments that name what it contacts
    shell: tuple[str, ...] = ()  # arguments that hold a command line
    needs_reason: bool = False
    needs_purpose: bool = False
    items: str | None = None
    pattern: Pattern | None = None  # finds the records in text
    empty: tuple[Pattern, ...] = ()  # texts that say that there is no record
    returns: Schema | None = None
    failed_when: Match | None = None
    permission_errors: tuple[Pattern, ...] = ()
    unknown_errors: tuple[Pattern, ...] = ()
    certain_errors: tuple[Pattern, ...] = ()
    idempotent: bool = False
    scope: tuple[str, ...] = ()
    status: Status | None = None
    audit: tuple[str, ...] = ()
    budget: Budget | None = None
    destinations: tuple[Destination, ...] = ()
    vouched: tuple[DestinationField, ...] = ()

    @property
    def declared(self) -> bool:
        return self.builtin is None

    @property
    def every_case(self) -> tuple[Case, ...]:
        return self.worst, *self.cases

    @property
    def is_stand_in(self) -> bool:
        """Whether it only gives the worst case to tools that nobody has reviewed."""
        return UNRESOLVED in self.worst.tags and self.declared

    def case_for(self, args: Mapping[str, Any]) -> Case:
        case = next((case for case in self.cases if case.args.holds(args)), self.worst)
        if case.sql is None:
            return case
        found = {act.effect for act in case.sql.acts(args, case.target)}
        others = (each for each in case.effects if each not in SQL_EFFECTS)
        return replace(case, effects=(*(each for each in SQL_EFFECTS if each in found), *others))


@dataclass(frozen=True)
class Slot:
    patterns: tuple[Pattern, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)  # keyed by the folded word
    many: bool = False


@dataclass(frozen=True)
class Permit:
    targets: tuple[str, ...]
    effects: frozenset[str]
    tools: tuple[str, ...] | None = None
    arguments: Match = EVERYTHING
    results: Match = EVERYTHING

    def reaches(self, target: str, tool: str) -> bool:
        has_target = ANY in self.targets or target in self.targets
        return has_target and (self.tools is None or names_tool(self.tools, tool))


@dataclass(frozen=True)
class Purpose:
    name: str
    governed: frozenset[str]
    permits: tuple[Permit, ...]
    description: str = ""
    prompt: tuple[Pattern, ...] = ()
    unless_prompt: tuple[Pattern, ...] = ()
    exclusive: bool = False
    slots: Mapping[str, Slot] = field(default_factory=dict)
    asks_otherwise: bool = False
    confirm: str = "doubtful"  # or always, never
    budget: Budget | None = None
    trusts: tuple[Trust, ...] = ()

    def names(self, target: str) -> bool:
        return target in self.governed or any(target in each.targets for each in self.permits)

    def governs(self, target: str, contract: Contract | None) -> bool:
        """For a tool that needs a purpose, a permit that names its target is as good."""
        needs_purpose = contract is not None and contract.needs_purpose
        return self.names(target) if needs_purpose else target in self.governed


@dataclass(frozen=True)
class Condition:
    """One alternative of a rule's `when` or `unless`. What is empty or None is not asked for."""

    tools: tuple[str, ...] = ()
    targets: frozenset[str] = frozenset()
    effects: frozenset[str] = frozenset()
    paths: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    commands: tuple[tuple[str, ...], ...] = ()
    flags: frozenset[str] = frozenset()
    branches: tuple[str, ...] = ()
    tags: frozenset[str] = frozenset()
    lines: frozenset[str] = frozenset()
    statements: frozenset[str] = frozenset()
    args: Match | None = None
    reasons: tuple[Pattern, ...] = ()
    agents: frozenset[str] = frozenset()
    users: frozenset[str] = frozenset()
    groups: frozenset[str] = frozenset()
    purposes: frozenset[str] = frozenset()
    declared: bool | None = None
    contract: bool | None = None


@dataclass(frozen=True)
class Rule:
    id: str
    when: tuple[Condition, ...]
    then: str  # allow, ask, deny or reroute
    unless: tuple[Condition, ...] = ()
    message: str = ""
    to: str | None = None
    set: Mapping[str, Any] | None = None
    action: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    from_pack: bool = False
    advice: str = ""
    remember: str = ""  # what an approval is of: `thing`, `folder` or `command`; "" for nothing


@dataclass(frozen=True)
class RuleException:
    """One more `unless` for the rules with that id in its own layer."""

    rule: str
    when: tuple[Condition, ...]
    project: str | None = None  # with symlinks resolved
    until: float = inf


@dataclass(frozen=True)
class Secrets:
    patterns: tuple[tuple[str, Pattern], ...] = ()  # each with its name
    exempt_paths: tuple[str, ...] = ()
    exempt_tools: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Policy:
    targets: Mapping[str, Target] = field(default_factory=dict)
    grants: tuple[Grant, ...] = ()
    contracts: Mapping[str, Contract] = field(default_factory=dict)
    purposes: Mapping[str, Purpose] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    exceptions: tuple[RuleException, ...] = ()
    budget: Budget | None = None
    team: Team | None = None
    undeclared_tools: str = "pass"
    programs: Mapping[str, Any] = field(default_factory=dict)  # for the shell's catalog
    secrets: Secrets = Secrets()
    routes: tuple[Route, ...] = ()  # from programs to targets, the longest first
    other_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of each MCP server

    def contract(self, tool: str) -> Contract | None:
        if exact := self.contracts.get(tool):
            return exact
        return next((each for each in self._globs if fnmatchcase(tool, each.name)), None)

    @cached_property
    def _globs(self) -> list[Contract]:
        globs = (each for each in self.contracts.values() if is_glob(each.name))
        return sorted(globs, key=lambda each: (-len(each.name), each.name))

    @cached_property
    def declared(self) -> list[Contract]:
        return [each for each in self.contracts.values() if each.declared]

    @cached_property
    def declared_targets(self) -> frozenset[str]:
        return frozenset(name for name, target in self.targets.items() if target.declared)

    @cached_property
    def servers(self) -> frozenset[str]:
        """The MCP servers that have a declared tool."""
        return frozenset(filter(None, (server_of(each.name) for each in self.declared)))

    @cached_property
    def server_names(self) -> frozenset[str]:
        """The name or glob of each MCP server that it mentions anywhere."""
        conditions = (each for rule in self.rules for each in rule.when)
        tools = (*self.contracts, *(tool for each in conditions for tool in each.tools))
        return frozenset(tool.split("__")[1] for tool in tools if tool.startswith("mcp__"))

    def declared_on(self, server: str) -> list[Contract]:
        return [each for each in self.declared if fnmatchcase(server, server_of(each.name) or "")]

    @cached_property
    def destination_kinds(self) -> frozenset[str]:
        """The kinds of destination that it checks. With none, no origin is ever recorded."""
        every = (each for contract in self.contracts.values() for each in contract.destinations)
        return frozenset(kind for each in every for kind in (each.kind, *each.inside) if kind)

    @cached_property
    def counts_changes(self) -> bool:
        """Whether one of the host's own tools has `retries`, which any change starts afresh."""
        budgets = (each.budget for each in self.contracts.values() if not each.declared)
        return any(each and each.retries is not None for each in budgets)

    @cached_property
    def keeps_state(self) -> bool:
        """Whether any verdict can depend on earlier events."""
        budgeted = self.budget or any(each.budget for each in self.contracts.values())
        return bool(self.declared or self.purposes or budgeted or self.destination_kinds)


@dataclass(frozen=True, eq=False)
class Layer:
    """A policy that is judged alone."""

    name: str  # managed, user, project, or one of the gate's own
    key: str  # names its state in the ledger
    policy: Policy
    digest: str = ""
    monitor: bool = False  # its verdicts are logged and change nothing
    protects_gate: bool = False  # the gate's own layer, whose rules all have one code
    is_users: bool = False  # the user may pause its rules, and add exceptions by command
    broken: tuple[str, ...] = ()  # why it could not be loaded; then the policy is empty
    broken_files: tuple[str, ...] = ()
    revision: str = ""  # the commit that `pull` took it from

    @property
    def keeps_state(self) -> bool:
        return self.policy.keeps_state or bool(self.broken)
