"""Finds the name `mcp__SERVER__TOOL` that policies use, where a host has spelt it another way."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from gatekeeper.core.model import PROJECT, Policy, is_glob
from gatekeeper.core.policies import Policies

_PARTS = re.compile(r"\[[^\]]+\]|.", re.DOTALL)  # of a glob
_AS_REGEX = {"*": ".*", "?": ".", "-": "(_)", "_": "(_)"}


@lru_cache(maxsize=32)
def mcp_names(policies: Policies) -> tuple[str, ...]:
    """The MCP tools that the policies name, globs too. A project's come last, and else globs."""
    found = []
    for layer in policies.layers:
        named = (name for name in _tools_named(layer.policy) if name.startswith("mcp__"))
        found += [(layer.name == PROJECT, is_glob(name), -len(name), name) for name in named]
    return tuple(dict.fromkeys(name for *_, name in sorted(found)))


def _tools_named(policy: Policy) -> Iterator[str]:
    yield from (*policy.contracts, *policy.secrets.exempt_tools)
    yield from (each.status.tool for each in policy.declared if each.status)
    for rule in policy.rules:
        yield from (tool for each in (*rule.when, *rule.unless) for tool in each.tools)
    for purpose in policy.purposes.values():
        yield from (tool for each in purpose.permits for tool in each.tools or ())
        yield from (tool for each in purpose.trusts for tool in each.tools)


@lru_cache(maxsize=1024)
def with_hyphens(tool: str, names: tuple[str, ...]) -> str:
    """Puts back hyphens that became underscores. The first of `names` to fit decides each."""
    server, spelt = tool.split("__")[1], dict[int, str]()
    for name in names if any("-" in each for each in names) else ():
        other = name.split("__")[1]
        if _folded(other) == _folded(server) and other.replace("-", "_") != server:
            name = name.replace(f"__{other}__", f"__{server}__", 1)  # a server of a like name
        parts = _PARTS.findall(name)
        pattern = "".join(_AS_REGEX.get(e, "." if e[1:] else re.escape(e)) for e in parts)
        if match := re.fullmatch(pattern, tool):
            for group, mark in enumerate((each for each in parts if each in "-_"), 1):
                spelt.setdefault(match.start(group), mark)
    return "".join(spelt.get(place, letter) for place, letter in enumerate(tool))


def _folded(server: str) -> str:
    return re.sub(r"[\W_]+", "", server).lower()


def split_at_server(tool: str, named: Iterable[str], configured: Iterable[str]) -> str:
    """`SERVER-TOOL` as `mcp__SERVER__TOOL`, where either part may have hyphens of its own.

    A tool that a policy has `named` decides, or else the longest server that is known at all.
    """
    servers = [*configured]
    for name in named:
        server, _, rest = name.removeprefix("mcp__").partition("__")
        if tool == f"{server}-{rest}":
            return name
        servers.append(server)
    server = max((each for each in servers if tool.startswith(f"{each}-")), key=len, default="")
    if not server:  # a tool with underscores seldom has hyphens too
        head, underscore, _ = tool.partition("_")
        server = head.rpartition("-")[0] if underscore and "-" in head else tool.partition("-")[0]
    return f"mcp__{server}__{tool[len(server) + 1 :]}"
