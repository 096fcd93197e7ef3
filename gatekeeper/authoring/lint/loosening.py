"""Attempts to loosen a rule that do nothing, or too much. The repair is mostly an exception."""

from __future__ import annotations

import os
import re
import shlex
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bracex

from gatekeeper.authoring.lint.subject import Subject
from gatekeeper.core.model import PROJECT, PROTECT_GATE, Condition, Contract, names_tool
from gatekeeper.core.paths import ROOTS, is_within, split_literal
from gatekeeper.core.verdicts import Verdict
from gatekeeper.policy.build import build_rule
from gatekeeper.policy.exceptions import end_of
from gatekeeper.policy.problems import Problem, nearest, warning
from gatekeeper.policy.shapes import Entry
from gatekeeper.policy.sources import Item, read_policy

Trial = tuple[str, dict[str, Any]]  # a tool, and its arguments

_ON_A_FILE = {"read": "cat", "write": "echo x >", "delete": "rm"}
_MOST_TRIALS = 40  # for one rule


def lint(subject: Subject) -> Iterator[Problem]:
    yield from _disables(subject)
    for item in subject.own("exceptions"):
        yield from _unreached(subject, item.value)
        yield from run_out(item.value)
    for item in subject.own("rules"):
        yield from _narrowed(subject, item)


def excepting(rule: str, layer: str = "") -> str:
    place = f" in the {layer} policy" if layer else ""
    return f"add to `exceptions`{place}: {{rule: {rule}, when: {{…}}, why: …}}"


def run_out(exception: Entry) -> Iterator[Problem]:
    if "until" in exception and end_of(exception["until"]) <= time.time():
        text = f"this exception to `{exception['rule']}` has run out ({exception['until']})"
        hint = "remove it (`gatekeeper allow --list` shows yours), or give it a later `until`"
        yield warning("expired_exception", exception.where("until"), text, hint)


def _unreached(subject: Subject, exception: Entry) -> Iterator[Problem]:
    name, at = exception["rule"], exception.where("rule")
    own = {rule.id for rule in subject.policy.rules} | set(subject.unsure("rules"))
    if name == PROTECT_GATE:
        yield warning("ignored", at, "no exception reaches `protect_gate`", "remove it")
    elif layer := subject.layer_with(name):
        text = f"this exception does not reach `{name}` in the {layer} policy, which still applies"
        if name not in own or subject.loaded.source.role == PROJECT:
            yield warning("ignored", at, text, excepting(name, layer))
    elif name not in own:
        text = f"this exception does nothing: no rule of this layer has the id `{name}`"
        yield warning("ignored", at, text, nearest(name, own))


def _disables(subject: Subject) -> Iterator[Problem]:
    for kind, name, at in subject.draft.report.references:
        if kind == "inherited rule" and (layer := subject.layer_with(name)):
            text = f"`disable` does not reach `{name}` in the {layer} policy, which still applies"
            yield warning("ignored", at, text, excepting(name, layer))


def _narrowed(subject: Subject, item: Item) -> Iterator[Problem]:
    """A rule with the id of an inherited one takes the place of all of it."""
    name = item.value["id"]
    originals = [each.value for each in subject.draft.implied if each.value["id"] == name]
    for at in item.replaces:
        rules = read_policy(Path(at.file).read_bytes(), at.file)[0].get("rules", ())
        originals += [each for each in rules if each.where("id") == at]
    examples = [e for each in originals for e in each.get("examples", {}).get("match", ())]
    lost = [e for e in examples if subject.tester.run_example(name, e, must_match=True).failure]
    if lost:
        calls = (f"{each['call']} {next(iter(each.get('args', {}).values()), '')}" for each in lost)
        listed = ", ".join(f"`{each.strip()}`" for each in dict.fromkeys(calls))
        text = f"`{name}` replaces the whole inherited rule, and no longer covers {listed}"
        hint = f"give yours another id; to exempt a few calls, {excepting(name)}"
        yield warning("narrowed_rule", item.value.where("id"), text, hint)


def always_beaten(subject: Subject, item: Item) -> str | None:
    """The id of a stricter rule that stops each plain call that an `allow` rule names."""
    rule = build_rule(item, subject.home)
    trials = [list(_trials(subject, each)) for each in rule.when] if rule.then == "allow" else []
    if not trials or not all(trials) or sum(map(len, trials)) > _MOST_TRIALS:
        return None
    winners = []
    for tool, args in (trial for each in trials for trial in each):
        deciding = subject.tester.simulation().attempt(tool, args).detail.deciding
        if deciding.verdict < Verdict.ASK or not deciding.rule:
            return None
        winners.append(deciding.code)
    return winners[0]


def _trials(subject: Subject, own: Condition) -> Iterator[Trial]:
    """None if the condition is too open for a few calls to stand for all."""
    tools = [e for e in subject.draft.builtins.values() if names_tool(own.tools or ("*",), e.name)]
    shell = next((e for e in tools if e.shell and e.builtin and e.builtin.language == "bash"), None)
    paths = [path for pattern in own.paths for path in _samples(pattern, subject.home)]
    if own.hosts or own.branches or own.statements or (own.paths and not all(paths)):
        return
    if shell and (own.commands or own.lines or own.args):
        yield from ((shell.name, {shell.shell[0]: e}) for e in _lines(own, shell, paths))
    elif shell and paths:
        verbs = [verb for effect, verb in _ON_A_FILE.items() if effect in (own.effects or [effect])]
        lines = (f"{verb} {shlex.quote(path)}" for verb in verbs for path in paths)
        yield from ((shell.name, {shell.shell[0]: line}) for line in lines)
    elif not own.args:
        yield from ((e.name, {e.paths[0]: path}) for e in tools if e.paths for path in paths)


def _lines(own: Condition, shell: Contract, paths: list[str]) -> Iterator[str]:
    """A command with no flag may be harmless with one, as `crontab -l` is."""
    given = own.args.fields.get(shell.shell[0]) if own.args else None
    if exact := [*own.lines, *map(str, given.values if given else ())]:
        yield from exact
        return
    endings = list(map(shlex.quote, paths)) or ["", "x"]
    for words in own.commands:
        for flag in own.flags or ("", "-l"):
            yield from (" ".join((*words, flag, ending)) for ending in endings)


def _samples(pattern: str, home: str) -> Iterator[str]:
    """A path for each alternative. It is empty for a pattern that takes in the whole project."""
    head, slash, tail = pattern.partition("/")
    if head in ROOTS:
        start = {"~": home, "{project}": os.getcwd()}.get(head)
        pattern = start + slash + tail if start else "/"
    is_wide = pattern.startswith("/") and is_within(os.getcwd(), split_literal(pattern)[0])
    for each in bracex.expand(pattern):
        is_open = is_wide and each.rpartition("/")[2] in ("", "*", "**")
        yield "" if is_open or "[" in each else re.sub(r"\*+|\?", "x", each.replace("**/", ""))


def beaten_hint(name: str) -> str:
    if name == PROTECT_GATE:
        return "the strictest verdict wins, and `protect_gate` always asks"
    return f"the strictest verdict wins; to exempt these calls, {excepting(name)}"
