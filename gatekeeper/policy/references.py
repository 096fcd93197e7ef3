"""Checks on a merged draft: every name leads somewhere, and each contract is complete."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Any

from gatekeeper.actions import action_names, load_action
from gatekeeper.core.model import ANY, is_glob
from gatekeeper.core.schemas import Schema
from gatekeeper.policy.builtins import TARGETS, builtin_meant, is_replaced
from gatekeeper.policy.grammar import BUILTIN_KEYS
from gatekeeper.policy.problems import Position, nearest
from gatekeeper.policy.shapes import Entry, Report
from gatekeeper.policy.sources import Draft


def check_references(draft: Draft) -> None:
    _check_names(draft)
    for name, item in draft.section("tools").items():
        _check_contract(name, item.value, item.at, draft)
    every_slot: set[str] = set()
    for item in draft.section("purposes").values():
        slots = item.value.get("slots", {})
        every_slot |= set(slots)
        for permit in item.value.get("permits", ()):
            _check_slots([permit.get("arguments"), permit.get("results")], slots, draft.report)
        for trust in item.value.get("trusts", ()):
            _check_slots([trust.get("arguments")], slots, draft.report)
            for path in (*trust.get("named", ()), *trust.get("arguments", ())):
                _check_argument(trust.get("tool", []), path, trust.at, draft)
    for item in draft.every("rules"):
        if not item.from_pack:
            _check_rule(item.value, every_slot, draft)


def _check_names(draft: Draft) -> None:
    targets = {*TARGETS, *draft.section("targets")}
    tools = {*draft.builtins, *draft.section("tools")}
    known = {
        "target": targets,
        "target or *": {*targets, ANY},
        "purpose": draft.section("purposes"),
    }
    for kind, name, at in draft.report.references:
        if kind in known and name not in known[kind]:
            draft.report.error(
                at, f"unknown {kind.split()[0]} `{name}`", nearest(name, known[kind])
            )
        elif kind == "action" and name not in action_names():
            draft.report.error(at, f"unknown action `{name}`", nearest(name, action_names()))
        elif kind in ("tool", "declared tool") and name not in tools and not is_glob(name):
            _check_own_name(name, at, draft)
            if kind == "declared tool" and not any(fnmatchcase(name, each) for each in tools):
                draft.report.error(at, f"the tool `{name}` has no contract", nearest(name, tools))


def _check_own_name(name: str, at: Position, draft: Draft) -> bool:
    if meant := builtin_meant(name, draft.builtins):
        draft.report.error(at, f"unknown tool `{name}`", f"did you mean `{meant}`?")
    return not meant


def _check_contract(name: str, contract: Entry, at: Position, draft: Draft) -> None:
    report = draft.report
    if (own := draft.builtins.get(name)) and not is_replaced(own, contract):
        for key in contract.keys() - set(BUILTIN_KEYS):
            hint = f"a policy may add: {', '.join(BUILTIN_KEYS)}"
            report.error(contract.where(key), f"`{key}` of {name} is built in", hint)
        schema = contract["arguments"].source if "arguments" in contract else {}
        for argument in (*schema.get("properties", ()), *schema.get("required", ())):
            _check_argument([name], argument, contract.where("arguments"), draft)
    elif name.startswith("mcp__") or _check_own_name(name, at, draft):
        for key in ("target",) if contract.was_written("sql") else ("target", "effects"):
            reported = any(f"`{key}`?" in each.hint for each in report.problems)
            if not contract.was_written(key) and not reported:
                hint = "a contract needs a `target` and its `effects`"
                report.error(at, f"{name} has no `{key}`", hint)
    _check_destinations(name, contract, draft)
    cases = [case.get("args") for case in contract.get("cases", ())]
    _check_slots([*cases, contract.get("failures", {}).get("when")], (), report)


def _check_destinations(name: str, contract: Entry, draft: Draft) -> None:
    """A call that lacks the argument has no destination, so a misspelt one would check nothing."""
    schema = contract["arguments"].source if "arguments" in contract else {}
    known = schema.get("properties", ())
    for path in contract.get("destinations", ()):
        at, argument = contract["destinations"].where(path), path.partition(".")[0]
        _check_argument([name], path, at, draft)
        is_closed = schema.get("additionalProperties") is False
        if argument not in known and (is_closed or get_close_matches(argument, known, cutoff=0.85)):
            text = f"`{argument}` is not among the `arguments` of {name}"
            draft.report.error(at, text, nearest(argument, known))


def _check_argument(tools: list[str], path: str, at: Position, draft: Draft) -> None:
    own = [contract.builtin for tool in tools if (contract := draft.builtins.get(tool))]
    lists = [each.arguments for each in own if each and not each.declarable]
    known, name = {argument for each in lists for argument in each}, path.partition(".")[0]
    if tools and len(lists) == len(tools) and name not in known:
        draft.report.error(
            at, f"{' or '.join(tools)} has no argument `{name}`", nearest(name, known)
        )


def _check_slots(matches: Iterable[Any], slots: Collection[str], report: Report) -> None:
    for match in filter(None, matches):
        for path, expected in match.items():
            for name in expected.slots:
                if name not in slots:
                    hint = nearest(name, slots) if slots else f"for that very text, write $${name}"
                    report.error(match.where(path), f"unknown slot `${name}`", hint)


def _check_rule(rule: Entry, slots: Collection[str], draft: Draft) -> None:
    report = draft.report
    tools = [tool for each in rule.get("when", ()) for tool in each.get("tool", [ANY])]
    for condition in (*rule.get("when", ()), *rule.get("unless", ())):
        _check_slots([condition.get("args")], slots, report)
        for path in condition.get("args", ()):
            _check_argument(
                condition.get("tool", tools), path, condition["args"].where(path), draft
            )
    for path in rule.get("set", ()):
        _check_argument(tools, path, rule["set"].where(path), draft)
    if "action" in rule and rule["action"] in action_names():
        _check_options(rule, report)


def _check_options(rule: Entry, report: Report) -> None:
    try:
        schema = getattr(load_action(rule["action"]), "options_schema", {})
    except Exception as error:  # a plug-in's import can raise anything
        text = f"the action `{rule['action']}` does not load: {error}"
        report.error(rule.where("action"), text, "reinstall the package that offers it")
        return
    options = rule.get("with", {})
    for fault in Schema(schema).faults(dict(options)):
        key = fault.field.partition(".")[0]
        at = options.where(key) if key in options else rule.where("action")
        known = schema.get("properties", ())
        hint = "see the action's documentation" if key in known else nearest(key, known)
        report.error(at, f"in `with`, {fault}", hint)
