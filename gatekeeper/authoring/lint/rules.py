"""Rules that can never fire, or that do not do what they seem to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import TypeVar

from gatekeeper import shell
from gatekeeper.authoring.lint.abilities import Ability, abilities, overlap
from gatekeeper.authoring.lint.contracts import unknown_arguments
from gatekeeper.authoring.lint.loosening import always_beaten, beaten_hint, excepting
from gatekeeper.authoring.lint.subject import Subject
from gatekeeper.authoring.places import role_of
from gatekeeper.core.acts import PathRoots
from gatekeeper.core.hosts import host_matches
from gatekeeper.core.matching import Expected, Match
from gatekeeper.core.model import MANAGED, PROJECT, PROTECT_GATE, USER, Condition, Rule
from gatekeeper.policy.build import build_rule
from gatekeeper.policy.problems import Problem, warning
from gatekeeper.policy.shapes import Entry

T = TypeVar("T")
_STRICTNESS = {"allow": 0, "ask": 1, "deny": 2}


def lint(subject: Subject) -> Iterator[Problem]:
    yield from _ignored_settings(subject)
    for item in subject.own("rules"):
        entry, rule = item.value, build_rule(item, subject.home)
        for written, condition in zip(entry["when"], rule.when, strict=True):
            yield from _impossible(subject, rule, written, condition)
            yield from _unseen_commands(subject, written, condition)
        yield from _arguments(subject, entry, rule)
        yield from _ignored(subject, entry, rule)
        yield from _granting_reasons(entry, rule)
        if _all_covered(rule.when, rule.unless):
            text = f"`{rule.id}` can never fire: `unless` exempts all that `when` matches"
            yield warning("never_fires", entry.where("unless"), text, "narrow `unless`")
        elif winner := _overruling(subject, rule) or always_beaten(subject, item):
            text = f"`{rule.id}` never decides: `{winner}` is stricter, and matches all it does"
            yield warning("shadowed_rule", entry.where("id"), text, beaten_hint(winner))
        elif rule.then == "allow" and (other := _overruling_layer(subject, rule)):
            text = f"`{rule.id}` never decides: `{other[1]}` of the {other[0]} policy is stricter"
            yield warning("shadowed_rule", entry.where("id"), text, excepting(other[1], other[0]))


def _impossible(subject: Subject, rule: Rule, written: Entry, own: Condition) -> Iterator[Problem]:
    """Narrows the possible acts key by key, and names the key that leaves none."""
    unsure = subject.unsure("tools")
    if any(overlap(tool, name) for tool in own.tools or ("*",) for name in unsure):
        return
    tests: dict[str, Callable[[Ability], bool]] = {
        "contract": lambda a: own.contract == (a.contract is not None),
        "declared": lambda a: own.declared == bool(a.contract and a.contract.declared),
        "target": lambda a: a.target in own.targets,
        "command": lambda a: a.command,
        "flags": lambda a: a.command,
        "line": lambda a: a.command,
        "branch": lambda a: a.command and a.effect != "read",
        "effect": lambda a: a.effect in own.effects,
        "path": lambda a: a.path,
        "host": lambda a: a.host,
    }
    possible, held = list(abilities(subject.policy, own.tools)), ["tool"] * bool(own.tools)
    whole = "can never fire" if len(rule.when) == 1 else "has an alternative that never matches"
    for key in filter(written.__contains__, tests):
        if not (left := list(filter(tests[key], possible))):
            others = " and ".join(f"`{each}`" for each in held)
            cause = f"no act has this `{key}`" + (f" together with its {others}" if held else "")
            text = f"`{rule.id}` {whole}: {cause}"
            yield warning("never_fires", written.where(key), text, _repair(key, possible))
            return
        possible, held = left, [*held, key]


def _unseen_commands(subject: Subject, written: Entry, own: Condition) -> Iterator[Problem]:
    """The shell's analysis drops folders and sees past wrappers, so those are in no act."""
    place, programs = PathRoots((subject.home,)), shell.catalog(subject.policy.programs)
    for words in own.commands:
        line = " ".join(words) + " cat x" * (words != ("env",))  # a rule means `env` alone
        acts = shell.analyse(line, subject.home, place, programs)
        seen = [(*act.command, *act.operands) for act in acts if act.command]
        if seen and not any(each[0] == words[0] and set(words) <= set(each) for each in seen):
            text = f"`{' '.join(words)}` does not match the command that it seems to name"
            hint = "name the program that does the work, with no folder and no wrapper"
            yield warning("never_fires", written.where("command"), text, hint)


def _repair(key: str, possible: list[Ability]) -> str:
    tools = list(dict.fromkeys(ability.tool for ability in possible))
    named = ", ".join(tools[:3]) + (", …" if len(tools) > 3 else "")
    if key in ("command", "flags", "line", "branch"):
        return f"`{key}` is for shell commands; for the arguments of {named}, use `args`"
    if key in ("contract", "declared"):
        return f"drop `{key}`, or name other tools"
    if not any(ability.contract for ability in possible):
        return f"this layer has no contract for {named}: declare one under `tools`"
    if key in ("effect", "target"):
        found = sorted({getattr(ability, key) or "none" for ability in possible})
        return f"the {key}s of {named}: {', '.join(found)}"
    if any(ability.contract and ability.contract.declared for ability in possible):
        needs = "`paths`" if key == "path" else "`urls`, and the effect `fetch` or `send`"
        return f"the contract of {named} needs {needs}"
    return f"there is no {key} in such a call of {named}"


def _arguments(subject: Subject, entry: Entry, rule: Rule) -> Iterator[Problem]:
    everywhere = [tool for each in rule.when for tool in each.tools or ("*",)]
    for written in (*entry["when"], *entry.get("unless", ())):
        tools = written.get("tool", everywhere)
        contracts = [ability.contract for ability in abilities(subject.policy, tuple(tools))]
        for path in written.get("args", ()):
            yield from unknown_arguments(contracts, [path], written["args"].where(path))


def _ignored(subject: Subject, entry: Entry, rule: Rule) -> Iterator[Problem]:
    role = subject.loaded.source.role
    if role == PROJECT and (rule.then == "allow" or rule.set is not None or rule.action):
        text = f"`{rule.id}` is ignored: a project cannot allow, rewrite or run an action"
        hint = "move it to the user's policy, where `exceptions` can also stop a question"
        yield warning("ignored", entry.where("then"), text, hint)
    elif role == USER and rule.then == "allow" and subject.allows_are_managed:
        text = f"`{rule.id}` is ignored: the managed policy says `allow_rules: managed`"
        yield warning("ignored", entry.where("then"), text, "ask an admin to add it there")


def _granting_reasons(entry: Entry, rule: Rule) -> Iterator[Problem]:
    for written in entry["when"] if rule.then == "allow" else entry.get("unless", ()):
        if "reason" in written:
            text = f"the model writes the reason, so its own wording loosens `{rule.id}`"
            hint = "use `purpose`, which comes from the user's prompt"
            yield warning("reason_grants", written.where("reason"), text, hint)


def _ignored_settings(subject: Subject) -> Iterator[Problem]:
    role, settings = role_of(subject.loaded.source.path), subject.named("settings")
    if role == PROJECT and PROTECT_GATE in settings and not settings[PROTECT_GATE].value:
        text = "this is ignored: a project cannot turn `protect_gate` off"
        yield warning("ignored", settings[PROTECT_GATE].at, text, "move it to the user's policy")
    for item in subject.loaded.draft.every("secrets") if role == PROJECT else ():
        for key in sorted(item.value.keys() - {"patterns"}):
            text = f"`{key}` is ignored: a project can add patterns, but exempt nothing"
            yield warning("ignored", item.value.where(key), text, "move it to the user's policy")
    if role not in (None, MANAGED) and "allow_rules" in settings:
        text = "this is ignored: `allow_rules` counts only in the managed layer"
        yield warning("ignored", settings["allow_rules"].at, text, "move it to /etc/gatekeeper")


def _overruling(subject: Subject, rule: Rule) -> str | None:
    if rule.then not in _STRICTNESS:
        return None
    tried = subject.draft.tried
    tried += [each.rule for each in subject.policy.exceptions]  # neither kind always applies
    for other in (each for each in subject.policy.rules if each.id not in tried):
        strictness = _STRICTNESS.get("deny" if other.to else other.then, -1)
        is_stricter = strictness > _STRICTNESS[rule.then] and not other.unless
        if is_stricter and _all_covered(rule.when, other.when):
            return other.id
    return None


def _overruling_layer(subject: Subject, rule: Rule) -> tuple[str, str] | None:
    for layer in subject.others:
        for other in layer.policy.rules:
            is_stricter = other.then in ("ask", "deny") and not other.unless
            is_whole = all(each.rule != other.id for each in layer.policy.exceptions)
            if is_stricter and is_whole and _all_covered(rule.when, other.when):
                return layer.name, other.id
    return None


def _all_covered(conditions: Iterable[Condition], by: tuple[Condition, ...]) -> bool:
    return all(any(_covers(wide, narrow) for wide in by) for narrow in conditions)


def _covers(wide: Condition, narrow: Condition) -> bool:
    """Whether `wide` surely matches every act that `narrow` does."""
    special = {"tools", "paths", "hosts", "commands", "branches", "args", "reasons"}
    plain = (
        (value, vars(narrow)[name]) for name, value in vars(wide).items() if name not in special
    )
    return (
        _within(wide.tools, narrow.tools, lambda w, n: w == n or fnmatchcase(n, w))
        and _within(wide.branches, narrow.branches, lambda w, n: w == n or fnmatchcase(n, w))
        and _within(wide.paths, narrow.paths, _covers_path)
        and _within(wide.hosts, narrow.hosts, lambda w, n: host_matches(n, [w]))
        and _within(wide.commands, narrow.commands, lambda w, n: n[: len(w)] == w)
        and _within(wide.reasons, narrow.reasons, lambda w, n: w.source == n.source)
        and _covers_match(wide.args, narrow.args)
        and all(
            _within(w, n, lambda a, b: a == b) if isinstance(w, frozenset) else w in (None, (), n)
            for w, n in plain
        )
    )


def _within(wide: Iterable[T], narrow: Iterable[T], covers: Callable[[T, T], bool]) -> bool:
    """For one key, whose values are ORed and which asks for nothing when it is empty."""
    return not wide or (bool(narrow) and all(any(covers(w, n) for w in wide) for n in narrow))


def _covers_path(wide: str, narrow: str) -> bool:
    below = wide.endswith("/**") and narrow.startswith(wide.removesuffix("**"))
    return below or wide in (narrow, "**", "/**")


def _covers_match(wide: Match | None, narrow: Match | None) -> bool:
    fields = narrow.fields if narrow else {}
    return wide is None or all(
        path in fields and _covers_value(expected, fields[path])
        for path, expected in wide.fields.items()
    )


def _covers_value(wide: Expected, narrow: Expected) -> bool:
    if wide.schema or narrow.schema:
        return bool(wide.schema and narrow.schema and wide.schema.source == narrow.schema.source)
    return set(narrow.values) <= set(wide.values) and set(narrow.slots) <= set(wide.slots)
