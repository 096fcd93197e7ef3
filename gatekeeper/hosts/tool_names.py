"""Finds the name `mcp__SERVER__TOOL` that policies use, where a host has spelt it another way."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from gatekeeper.core.events import McpServer
from gatekeeper.core.model import PROJECT, Policy, is_glob, server_of
from gatekeeper.core.names import like_servers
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
    yield from (f"mcp__{name}__*" for names in policy.other_names.values() for name in names)
    yield from (each.status.tool for each in policy.declared if each.status)
    for rule in policy.rules:
        yield from (tool for each in (*rule.when, *rule.unless) for tool in each.tools)
    for purpose in policy.purposes.values():
        yield from (tool for each in purpose.permits for tool in each.tools or ())
        yield from (tool for each in purpose.trusts for tool in each.tools)


@lru_cache(maxsize=1024)
def with_hyphens(tool: str, policies: Policies) -> str:
    """Puts back hyphens that became underscores, also where the server has another's contracts."""
    names = mcp_names(policies)
    if not (sent := server_of(tool)) or not any("-" in each for each in names):
        return tool
    server = McpServer(server_of(respelt(tool, names)) or sent)
    likes = {like for layer in policies.layers for like in like_servers(layer.policy, server)}
    as_its_own = (
        server.prefix + each.split("__", 2)[2] if server_of(each) in likes else each
        for each in names
    )
    return respelt(tool, as_its_own)


def respelt(tool: str, names: Iterable[str]) -> str:
    """For each underscore, the first of `names` that fits and has a mark there decides."""
    spelt: dict[int, str] = {}
    for parts in map(_PARTS.findall, names):
        pattern = "".join(_AS_REGEX.get(e, "." if e[1:] else re.escape(e)) for e in parts)
        if match := re.fullmatch(pattern, tool):
            for group, mark in enumerate((each for each in parts if each in "-_"), 1):
                spelt.setdefault(match.start(group), mark)
    return "".join(spelt.get(place, letter) for place, letter in enumerate(tool))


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
