"""Drafts contracts from the tools that servers list. Nothing that a server says is believed."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from gatekeeper.authoring.listed_schemas import converted, digest
from gatekeeper.core import names
from gatekeeper.core.acts import EFFECTS
from gatekeeper.core.events import McpServer
from gatekeeper.core.model import Contract, Policy, is_glob
from gatekeeper.host import load_host
from gatekeeper.policy.builtins import TARGETS
from gatekeeper.policy.server_packs import ServerPack, pack_by_launch, pack_by_tools
from gatekeeper.policy.values import LISTED
from gatekeeper.servers.configured import Listing, Server, Tool, normalise

WORST = list(EFFECTS)
_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_KEYWORDS = ("true", "false", "null", "yes", "no", "on", "off", "y", "n")
_PATH = re.compile(r"(?:^|_)(?:path|file|filename|filepath|dir|directory|folder)s?$")
_URL = re.compile(r"(?:^|_)ur[il]s?$")
_UPLOADS = re.compile(r"upload|attach|\b(?:local|save|disk|workspace|absolute)")
_RUNS = re.compile(r"(?:^|_)(?:run|exec|execute|eval|evaluate|shell|bash|terminal|repl)(?:_|$)")
_CODE = {"code", "script", "command", "commands", "cmd", "function", "javascript", "expression"}
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])|-")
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
    advice: str


_GROUPS = (
    _READS := _Group("reads", "The server says that these only read", "If so, write [read]."),
    _ADDS := _Group("adds", "The server says that these only add", "If so, write [write]."),
    _CHANGES := _Group(
        "changes",
        "The server says that these may overwrite or delete",
        "If so, write [write], with delete or destroy.",
    ),
    _RUNNERS := _Group("runs", "These seem to run code or commands", "If so, keep `execute`."),
    _SILENT := _Group("others", "The server gives no hint about these", ""),
)


def is_unreviewed(contract: Contract) -> bool:
    return set(contract.worst.effects) == set(WORST)


def has_contract(policy: Policy, tool: str) -> bool:
    """A draft's catch-all is no contract of the tool's own."""
    contract = names.resolve(policy, load_host().call("", tool, {})).contract
    return contract is not None and not (is_glob(contract.name) and is_unreviewed(contract))


def under_main_name(policy: Policy, listing: Listing) -> Listing:
    """The listing as the policy knows it, if that has the server among another's `names`."""
    server = listing.server
    if (main := names.main_server(policy, McpServer(server.prefix))) is None:
        return listing
    tools = [t._replace(name=main + t.name.removeprefix(server.prefix)) for t in listing.tools]
    return Listing(replace(server, name=main[5:-2]), tools)


def pack_for(listing: Listing) -> ServerPack | None:
    """The pack that knows the server's tools; if it lists none, one that knows how it starts."""
    tools = {tool.name.removeprefix(listing.server.prefix) for tool in listing.tools}
    by_launch = pack_by_launch(listing.server.launch)
    if by_launch and (not tools or tools & by_launch.tools):
        return by_launch
    return pack_by_tools(tools)


def use_packs(chosen: Mapping[ServerPack, Sequence[Server]]) -> str:
    """The keys by which a policy puts servers under packs."""
    lines = []
    for pack, servers in chosen.items():
        own = (normalise(server.name) for server in servers)
        if others := [name for name in own if name not in pack.names]:
            lines.append(f"  {pack.server}: {{names: {_flow([*pack.names[1:], *others])}}}\n")
    extends = ", ".join(pack.source for pack in chosen)
    return f"extends: [{extends}]\n" * bool(chosen) + "servers:\n" * bool(lines) + "".join(lines)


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


def _words(name: str) -> str:
    return _HUMP.sub("_", name).lower()


def _properties(tool: Tool) -> dict[str, Any]:
    listed = tool.schema.get("properties") if isinstance(tool.schema, dict) else None
    return listed if isinstance(listed, dict) else {}


def _sql(tool: Tool) -> list[str]:
    """The arguments that seem to hold SQL."""
    is_about_sql = "sql" in f"{tool.name} {tool.description}".lower()
    usual = ("sql", "query", "statement") if is_about_sql else ("sql",)
    return [name for name in _properties(tool) if name.lower() in usual]


def _runs_code(tool: Tool) -> bool:
    """Whatever the server's hints say: code can do more than its tool was meant for."""
    arguments = (_words(name).rpartition("_")[2] for name in _properties(tool))
    takes_code = any(name in _CODE for name in map(_words, _properties(tool)))
    if takes_code or {"script", "command", "cmd"} & set(arguments):
        return True
    name = _words(tool.name.rpartition("__")[2])
    return bool(_RUNS.search(name)) and not _sql(tool) and not name.startswith(("get_", "list_"))


def _has_local_paths(tool: Tool, is_local: bool) -> bool:
    """A tool that reaches the outside may mean a path there, unless it sends or saves files."""
    about = json.dumps([tool.name, tool.description, _properties(tool)]).lower()
    return is_local and (not tool.hints.get("openWorldHint") or bool(_UPLOADS.search(about)))


def _group(tool: Tool) -> _Group:
    if _runs_code(tool):
        return _RUNNERS
    if tool.hints.get("readOnlyHint"):
        return _READS
    if "destructiveHint" in tool.hints:
        return _CHANGES if tool.hints["destructiveHint"] else _ADDS
    return _SILENT


def _definition(anchor: str, group: _Group, tools: list[Tool], prefix: str) -> Iterator[str]:
    listed = ", ".join(tool.name.removeprefix(prefix) for tool in tools)
    text = f"{group.claim}: {listed}. {group.advice}"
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
    words = {name: _words(name) for name in properties}
    moves = ("source", "destination") if re.search("file|dir", tool.name) else ()
    paths = [name for name, word in words.items() if _PATH.search(word) or word in moves]
    if paths and _has_local_paths(tool, is_local):
        yield f"  paths: {_flow(paths)}"
    if urls := [name for name, word in words.items() if _URL.search(word)]:
        yield f"  urls: {_flow(urls)}"
    if sql := _sql(tool):
        yield f"  # sql: {_flow(sql)}  # if that is SQL: each call then has its statements' effects"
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
