"""Drafts contracts from the tools that servers list. Nothing that a server says is believed."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from gatekeeper.authoring.listed_schemas import converted, digest
from gatekeeper.core.acts import EFFECTS
from gatekeeper.core.model import Contract, Policy, is_glob
from gatekeeper.policy.builtins import TARGETS
from gatekeeper.policy.values import LISTED

if TYPE_CHECKING:
    from gatekeeper.hosts.claude.mcp_servers import Listing, Tool

WORST = list(EFFECTS)
_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_KEYWORDS = ("true", "false", "null", "yes", "no", "on", "off", "y", "n")
_PATH = re.compile(r"(?:^|_)(?:path|file|filename|filepath|dir|directory|folder)s?$")
_URL = re.compile(r"(?:^|_)ur[il]s?$")
_HEADER = """\
# Contracts drafted by `gatekeeper init --from-mcp`.
#
# A server's hints prove nothing, so each tool starts with every effect, and its calls ask first.
# To review: check each group's tools under `define`, then cut its list down to what they do.
# A tool that differs from its group gets a list of its own, such as `effects: [read, log]`.
# `paths` and `urls` are guesses from the arguments' names. They let rules see files and hosts.
# Every effect counts on every path, so remove one that only says where the tool works.
version: 1
"""


class _Group(NamedTuple):
    name: str
    claim: str
    effects: str


_GROUPS = (
    _READS := _Group("reads", "The server says that these only read", "[read]"),
    _ADDS := _Group("adds", "The server says that these only add", "[write]"),
    _CHANGES := _Group("changes", "The server says that these may overwrite or delete", "[write]"),
    _SILENT := _Group("others", "The server gives no hint about these", ""),
)


def is_unreviewed(contract: Contract) -> bool:
    return set(contract.worst.effects) == set(WORST)


def has_contract(policy: Policy, tool: str) -> bool:
    """A draft's catch-all is no contract of the tool's own."""
    contract = policy.contract(tool)
    return contract is not None and not (is_glob(contract.name) and is_unreviewed(contract))


def draft(listings: Sequence[Listing], beside: Policy) -> str:
    """One policy file, which defines nothing that `beside` in the same folder does."""
    sections: dict[str, list[str]] = {"define": [], "targets": [], "rules": [], "tools": []}
    for listing in listings:
        server, target = listing.server, _target(listing)
        for group in _GROUPS:
            if tools := [tool for tool in listing.tools if _group(tool) is group]:
                anchor = f"{target}-{group.name}"
                sections["define"] += _definition(anchor, group, tools, server.prefix)
                for tool in tools:
                    sections["tools"] += _contract(tool, target, anchor, server.kind == "stdio")
        if target not in beside.targets:
            about = _flow(f"What the MCP server {server.name} reaches.")
            sections["targets"] += [f"{_flow(target)}:", f"  description: {about}"]
        if f"{server.prefix}*" not in beside.contracts:
            sections["tools"] += _catch_all(server.prefix, target)
        if all(rule.id != f"{target}-unreviewed" for rule in beside.rules):
            sections["rules"] += _rule(server.prefix, target)
    return _HEADER + "".join(
        f"\n{name}:\n" + textwrap.indent("\n".join(lines).rstrip(), "  ") + "\n"
        for name, lines in sections.items()
        if lines
    )


def _target(listing: Listing) -> str:
    name = listing.server.prefix.removeprefix("mcp__").removesuffix("__")
    return f"{name}-server" if name in TARGETS or not name else name


def _group(tool: Tool) -> _Group:
    if tool.hints.get("readOnlyHint"):
        return _READS
    if "destructiveHint" in tool.hints:
        return _CHANGES if tool.hints["destructiveHint"] else _ADDS
    return _SILENT


def _definition(anchor: str, group: _Group, tools: list[Tool], prefix: str) -> Iterator[str]:
    names = ", ".join(tool.name.removeprefix(prefix) for tool in tools)
    advice = f" If so, write {group.effects}" if group.effects else ""
    advice += {_READS: ".", _ADDS: ".", _CHANGES: ", with delete or destroy."}.get(group, "")
    text = f"{group.claim}: {names}.{advice}"
    yield from textwrap.wrap(text, 96, initial_indent="# ", subsequent_indent="# ")
    yield f"- &{anchor} {_flow(WORST)}"


def _contract(tool: Tool, target: str, anchor: str, is_local: bool) -> Iterator[str]:
    yield f"{tool.name}:"
    if about := _summary(tool.description):
        yield f"  description: {_flow(about)}"
    yield f"  target: {_flow(target)}"
    hints = ", ".join(f"{name}: {_flow(value)}" for name, value in tool.hints.items())
    yield f"  effects: *{anchor}" + (f"  # {hints}" if hints else "")
    schema = converted(tool.schema)
    properties = schema.pop("properties", {})
    words = {name: re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower() for name in properties}
    moves = ("source", "destination") if re.search("file|dir", tool.name) else ()
    paths = [name for name, word in words.items() if _PATH.search(word) or word in moves]
    if paths and is_local and not tool.hints.get("openWorldHint"):
        yield f"  paths: {_flow(paths)}"
    if urls := [name for name, word in words.items() if _URL.search(word)]:
        yield f"  urls: {_flow(urls)}"
    yield "  arguments:"
    yield f'    {LISTED}: "{digest(tool.schema)}"'
    yield from (f"    {key}: {_flow(value)}" for key, value in schema.items())
    if properties:
        yield "    properties:"
        yield from (f"      {_flow(name)}: {_flow(each)}" for name, each in properties.items())
    yield ""


def _catch_all(prefix: str, target: str) -> list[str]:
    return [
        f"{prefix}*:  # any tool that the server adds later",
        f"  target: {_flow(target)}",
        f"  effects: {_flow(WORST)}",
        "",
    ]


def _rule(prefix: str, target: str) -> list[str]:
    return [
        f"- id: {_flow(f'{target}-unreviewed')}",
        f"  when: {{target: {_flow(target)}, effect: unknown}}",
        "  then: ask",
        "  message: Nobody has reviewed yet what this tool does.",
        "  examples:",
        f"    match: [{{call: {prefix}a_tool_added_later}}]",
    ]


def _summary(description: str) -> str:
    """The first sentence, short: it is shown to the model in the gate's own voice."""
    sentence = re.split(r"(?<=[.!?])\s|(?<=。)|\n\n", description.strip(), maxsplit=1)[0]
    sentence = " ".join(sentence.split())
    return sentence if len(sentence) <= 160 else sentence[:159] + "…"


def _flow(value: Any) -> str:
    """A JSON value as YAML on one line. Text stays text under YAML 1.1 and 1.2 alike."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(k)}: {_flow(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if not isinstance(value, str):
        return json.dumps(value)
    if _PLAIN.fullmatch(value) and value.lower() not in _KEYWORDS:
        return value
    quoted = json.dumps(value.encode(errors="replace").decode(), ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in quoted)
