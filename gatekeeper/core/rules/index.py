"""Which rules match a call. An index keeps the cost flat as rules are added."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from math import inf
from typing import NamedTuple

from gatekeeper.core.acts import INDIRECT, LOCAL, NAMES_ONLY, UNRESOLVED, WEB, Act, PathRoots
from gatekeeper.core.events import Call
from gatekeeper.core.git_use import ANY_BRANCH
from gatekeeper.core.hosts import host_matches
from gatekeeper.core.matching import Slots
from gatekeeper.core.model import (
    Caller,
    Condition,
    Contract,
    Rule,
    RuleException,
    is_glob,
    names_tool,
)
from gatekeeper.core.paths import PathSet, ancestors
from gatekeeper.core.patterns import APOSTROPHES, nfkc

_KINDS = ("any", "tool", "effect", "tag", "program", "below", "above")


class CallView(NamedTuple):
    """What conditions see of a call, apart from its acts."""

    tool: str  # the call's own name, or one like it
    call: Call
    caller: Caller
    contract: Contract | None
    purposes: frozenset[str]
    slots: Slots
    said: Slots  # without the pins, which are the model's word and so grant nothing


class Matched(NamedTuple):
    rule: Rule
    acts: list[Act]


class _Bound:
    """A condition with its path patterns bound to a place.

    A restricting one (the `when` of any rule but `allow`) errs towards matching, and the others
    towards not matching.
    """

    def __init__(self, condition: Condition, place: PathRoots, restricting: bool) -> None:
        self.condition, self.restricting = condition, restricting
        self.paths = PathSet(condition.paths, place)

    def holds(self, act: Act, view: CallView) -> bool:
        return self._fits_act(act) and self._fits_call(view, act)

    def _fits_act(self, act: Act) -> bool:
        own = self.condition
        if (
            (own.effects and act.effect not in own.effects)
            or (own.tags and own.tags.isdisjoint(act.tags))
            or (own.targets and act.target not in own.targets)
            or (own.flags and own.flags.isdisjoint(act.flags))
            or (own.hosts and not (act.host and host_matches(act.host, own.hosts)))
            or (own.branches and not self._changes_branch(act))
            or (own.lines and act.line not in own.lines)
            or (own.statements and act.subject not in own.statements)
            or (own.commands and not any(self._runs(words, act) for words in own.commands))
        ):
            return False
        if not own.paths:
            return True
        return self.paths.touches(act) if self.restricting else self.paths.covers(act)

    def _changes_branch(self, act: Act) -> bool:
        """A branch that cannot be told may be any, so it only ever restricts."""
        fits = [
            self.restricting
            if ANY_BRANCH in name
            else any(fnmatchcase(name, glob) for glob in self.condition.branches)
            for name in act.branches
        ]
        return any(fits) if self.restricting else bool(fits) and all(fits)

    def _runs(self, words: tuple[str, ...], act: Act) -> bool:
        known = len(act.command)
        if not known or words[:known] != act.command[: len(words)]:
            return False
        rest = words[known:]
        if not self.restricting:
            return act.operands[: len(rest)] == rest
        operands = iter(act.operands)  # an unknown option's value may stand between them
        return all(word in operands for word in rest)

    def _fits_call(self, view: CallView, act: Act) -> bool:
        own, call, contract = self.condition, view.call, view.contract
        if (
            (own.tools and not names_tool(own.tools, view.tool))
            or (own.agents and view.caller.agent not in own.agents)
            or (own.users and view.caller.user not in own.users)
            or (own.groups and own.groups.isdisjoint(view.caller.groups))
            or (own.purposes and own.purposes.isdisjoint(view.purposes))
            or (own.contract is not None and own.contract != _is_reviewed(contract))
            or (own.declared is not None and own.declared != _is_declared(contract, act))
        ):
            return False
        if own.reasons:
            reason = nfkc(call.reason or "").translate(APOSTROPHES)
            if not (reason and any(pattern.search(reason) for pattern in own.reasons)):
                return False
        slots = view.slots if self.restricting else view.said
        return own.args is None or own.args.holds(call.args, slots, restricting=self.restricting)

    def exempts(self, act: Act, view: CallView, acts: Sequence[Act]) -> bool:
        """As an exception's `when`, it errs still further towards not matching."""
        own, use = self.condition, act.git
        if own.paths and own.hosts and (files := files_sent(act, acts)):
            return all(self.holds(act._replace(path=each), view) for each in files)
        if own.flags and use and use.job == "push":  # leave to force a branch is leave for no more
            is_deletion = use.deletes and own.flags.isdisjoint(("--delete", "-d"))
            if is_deletion or (use.pushes_tags and own.branches):
                return False
        # One that names a path, and no other place, is for this machine's file.
        names_place = own.hosts or own.targets or own.tags or own.lines or own.commands
        return not (own.paths and act.is_elsewhere and not names_place) and self.holds(act, view)

    def may_allow(self, act: Act) -> bool:
        """What the gate cannot see or resolve is never allowed by a rule about something else."""
        own = self.condition
        if act.effect == "unknown":
            return "unknown" in own.effects
        if UNRESOLVED in act.tags and UNRESOLVED not in own.tags:
            return False
        return act.effect != "execute" or bool(own.effects or own.commands or not own.paths)


def files_sent(send: Act, acts: Iterable[Act]) -> list[str]:
    """The local files that an upload's own command reads. Empty if it may send anything else."""
    if send.effect != "send" or send.path or (send.command and not send.line):
        return []
    own = [each for each in acts if each.line == send.line and each.effect in ("read", "fetch")]
    taken = [each for each in own if each.effect == "read" or each.host != send.host]
    if any(e.is_elsewhere or not e.path or e.tags & {UNRESOLVED, NAMES_ONLY} for e in taken):
        return []
    return [each.landing for each in taken]


def _is_reviewed(contract: Contract | None) -> bool:
    return contract is not None and not contract.is_stand_in


def _is_declared(contract: Contract | None, act: Act) -> bool:
    """A contract declares its tool, but not what a command line given to that tool does."""
    if contract is None or not contract.declared:
        return False
    return not (contract.shell and act.target in (LOCAL, WEB))


@dataclass(eq=False, slots=True)
class _Alternative:
    number: int  # the rule's
    when: _Bound
    unless: list[_Bound]

    def holds(self, act: Act, view: CallView) -> bool:
        return (
            (INDIRECT not in act.tags or bool(self.when.condition.targets))
            and self.when.holds(act, view)
            and (self.when.restricting or self.when.may_allow(act))
            and not any(each.holds(act, view) for each in self.unless)
        )


class RuleIndex:
    """Each alternative of each `when`, filed under something that a matching act must have."""

    def __init__(
        self, rules: Sequence[Rule], place: PathRoots, exceptions: Iterable[RuleException] = ()
    ) -> None:
        self.rules, self.place, self.ignore_case = rules, place, place.ignore_case
        by_rule: dict[str, list[RuleException]] = {}
        for exception in exceptions:
            by_rule.setdefault(exception.rule, []).append(exception)
        self._exempting: dict[int, list[tuple[float, _Bound]]] = {}  # by rule, with their ends
        self.filed: dict[str, dict[str | None, list[_Alternative]]] = {kind: {} for kind in _KINDS}
        self.reading_reasons: list[Condition] = []
        for number, rule in enumerate(rules):
            restricting = rule.then != "allow"
            unless = [_Bound(each, place, not restricting) for each in rule.unless]
            self._exempting[number] = [
                (exception.until, _Bound(each, place, not restricting))
                for exception in by_rule.get(rule.id, ())
                for each in exception.when
            ]
            added = [each for _, each in self._exempting[number]]
            for condition in rule.when:
                when = _Bound(condition, place, restricting)
                alternative = _Alternative(number, when, unless)
                for kind, key in set(_keys(when)):
                    self.filed[kind].setdefault(key, []).append(alternative)
                if condition.reasons or any(each.condition.reasons for each in (*unless, *added)):
                    self.reading_reasons.append(condition)

    def needs_reason(self, tool: str) -> bool:
        return any(not each.tools or names_tool(each.tools, tool) for each in self.reading_reasons)

    def matching(self, acts: Sequence[Act], view: CallView, now: float = inf) -> list[Matched]:
        """The rules that match, in the order of their ids, each with the acts that it matches.

        One whose acts all come under its exceptions is listed with none.
        """
        found: dict[int, list[Act]] = {}
        for act in dict.fromkeys(acts):
            candidates = self._candidates(act, view.tool)
            for number in {each.number for each in candidates if each.holds(act, view)}:
                exempting = (each for end, each in self._exempting[number] if now < end)
                hits = found.setdefault(number, [])
                hits += [] if any(each.exempts(act, view, acts) for each in exempting) else [act]
        if not found:
            return []
        matched = (Matched(self.rules[number], hits) for number, hits in found.items())
        return sorted(matched, key=lambda each: (each.rule.id, each.rule.message))

    def _candidates(self, act: Act, tool: str) -> set[_Alternative]:
        keys: list[tuple[str, Iterable[str | None]]] = [
            ("any", ("", "host") if act.host else ("",)),
            ("tool", (tool,)),
            ("effect", (act.effect,)),
            ("tag", act.tags),
            ("program", act.command[:1]),
        ]
        for path in filter(None, (act.path, act.real_path)):
            path = path.lower() if self.ignore_case else path
            keys.append(("below", ancestors(path)))
            if act.tree:
                keys.append(("above", (path.rstrip("/"),)))
        found: set[_Alternative] = set()
        for kind, each in keys:
            if each and (drawer := self.filed[kind]):
                found.update(*filter(None, map(drawer.get, each)))
        return found


def _keys(when: _Bound) -> list[tuple[str, str | None]]:
    own = when.condition
    if own.commands:
        return [("program", words[0]) for words in own.commands]
    if own.tags:
        return [("tag", tag) for tag in own.tags]
    if own.paths:
        below: list[tuple[str, str | None]] = [("below", each) for each in when.paths.by_folder]
        return below + [("above", each) for each in when.paths.above]
    if own.tools and not any(map(is_glob, own.tools)):
        return [("tool", tool) for tool in own.tools]
    if own.hosts:
        return [("any", "host")]
    return [("effect", effect) for effect in own.effects] or [("any", "")]
