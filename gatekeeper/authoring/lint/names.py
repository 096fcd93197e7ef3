"""Names that read as one thing and match another, or nothing."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches

from gatekeeper.authoring.lint.abilities import overlap
from gatekeeper.authoring.lint.subject import Subject
from gatekeeper.authoring.suites import Suite
from gatekeeper.core.events import McpServer
from gatekeeper.core.model import Policy, is_glob, server_of
from gatekeeper.core.names import main_server
from gatekeeper.core.patterns import nfkc
from gatekeeper.policy.problems import Position, Problem, is_near, nearest, warning
from gatekeeper.policy.sources import is_own

_PROSE = {"description", "not_for", "message", "examples", "words", "slots", "set", "with"}
_PROSE |= {"prompt", "unless_prompt", "reason", "failures"}
_LIKE_LATIN = ("CYRILLIC", "GREEK")


def look_alike_letters(subject: Subject) -> Iterator[Problem]:
    for (section, name), items in subject.loaded.draft.items.items():
        for item in items:
            if not is_own(item, subject.loaded.source.path):
                continue
            texts = [(name, item.at)] * (section != "grants") + [*_names(item.value, item.at)]
            for text, at in texts:
                if char := _odd_character(text):
                    what = f"U+{ord(char):04X} {unicodedata.name(char, '')}".strip()
                    hint = "type it again; it does not match the name that it looks like"
                    yield warning("look_alike_letter", at, f"`{text}` holds {what}", hint)


def _names(value: object, at: Position) -> Iterator[tuple[str, Position]]:
    if isinstance(value, str):
        yield value, at
    elif isinstance(value, list):
        yield from (name for each in value for name in _names(each, at))
    elif isinstance(value, dict):
        for key in value.keys() - _PROSE:
            place = value.where(key) if hasattr(value, "where") else at
            yield from _names([key, value[key]], place)


def _odd_character(text: str) -> str | None:
    """A curly quote, an invisible character, a variant of ASCII, or a foreign letter in a word."""
    if text.startswith(("\u2018", "\u201c")) and text.endswith(("\u2019", "\u201d")):
        return text[0]
    for char in "" if text.isascii() else text:
        is_variant = nfkc(char).isascii() or unicodedata.category(char) in ("Cf", "Pd")
        if is_variant and not char.isascii() and _has_only_latin_letters(text):
            return char
    words: list[str] = re.findall(r"[^\W\d_]+", text)
    for word in words:
        foreign = [c for c in word if unicodedata.name(c, "").startswith(_LIKE_LATIN)]
        if foreign and any(char.isascii() for char in word):
            return foreign[0]
    return None


def _has_only_latin_letters(text: str) -> bool:
    """Wide digits and brackets are ordinary in a Japanese name."""
    return all("LATIN" in unicodedata.name(char, "") for char in nfkc(text) if char.isalpha())


def unknown_tools(subject: Subject) -> Iterator[Problem]:
    references = subject.draft.report.references
    uses = [(name, at) for kind, name, at in references if kind in ("tool", "declared tool")]
    refused = {error.at for error in subject.loaded.errors}
    for name, at in uses + [(name, item.at) for name, item in subject.named("tools").items()]:
        if at in refused or any(overlap(name, each) for each in subject.unsure("tools")):
            continue
        if hint := tool_fault(name, subject.policy):
            yield warning("unknown_tool", at, f"`{name}` matches no known tool", hint)


def misspelt_calls(suite: Suite, policy: Policy) -> Iterator[Problem]:
    """A call of a tool that no policy knows passes, so a test that expects this proves nothing."""
    for step in (step for test in suite.tests for step in test["steps"]):
        is_idle = step.get("expect") == "pass" and not policy.contract(step["call"])
        if is_idle and (hint := tool_fault(step["call"], policy)):
            text = f"`{step['call']}` has no contract, so this step proves nothing about one"
            yield warning("unknown_tool", step.where("call"), text, hint)


def tool_fault(name: str, policy: Policy) -> str | None:
    """The repair, if `name` is no tool's name or seems to misspell one of the policy's."""
    return _form_fault(name, policy) or _near_miss(name, policy)


def _form_fault(name: str, policy: Policy) -> str | None:
    if any(overlap(name, tool) for tool, each in policy.contracts.items() if each.builtin):
        return None
    if "(" in name:
        return "give the tool's name alone; the rest goes in `command`, `path` or `host`"
    if "," in name:
        return f"a list needs brackets: [{name}]"
    if "|" in name or ".*" in name:
        globs = name.replace(".*", "*").split("|")
        meant = f"[{', '.join(globs)}]" if globs[1:] else globs[0]
        return f"this takes names and globs, not a regex: write {meant}"
    if not overlap(name, "mcp__*"):
        known = policy.contracts.keys() - {name}
        likely = [each for each in known if each.endswith(f"__{name}") or is_near(name, [each])]
        return "an MCP tool is named mcp__SERVER__TOOL" + f"; {nearest(name, likely)}" * bool(
            likely
        )
    if not is_glob(name) and not server_of(name):
        return f"for all of a server's tools, write `{name.rstrip('_')}__*`"
    if odd := re.search(r"[^\w*?\[\]!-]", name, re.ASCII):
        return f"`{odd[0]}` in a tool's name becomes `_`"
    return None


def _near_miss(name: str, policy: Policy) -> str | None:
    """The gate knows only declared MCP tools, so a name is judged only beside those."""
    server = server_of(name)
    if name in policy.contracts or not server or is_glob(server):
        return None
    if main := main_server(policy, McpServer(server)):
        name, server = main + name.removeprefix(server), main
        if name in policy.contracts:
            return None
    if server not in policy.servers:
        close = get_close_matches(server[5:-2], [each[5:-2] for each in policy.servers], 1, 0.8)
        return f"did you mean the server `{close[0]}`?" if close else None
    siblings = [each.name for each in policy.declared if server_of(each.name) == server]
    if is_glob(name):
        known = any(overlap(name, each) for each in siblings)
        return None if known else "no contract on that server matches; mend it, or declare the tool"
    tools = [each.removeprefix(server) for each in siblings if not is_glob(each)]
    close = get_close_matches(name.removeprefix(server), tools, 1, 0.8)
    is_covered = (contract := policy.contract(name)) and contract.name != f"{server}*"
    return f"did you mean `{server}{close[0]}`?" if close and not is_covered else None
