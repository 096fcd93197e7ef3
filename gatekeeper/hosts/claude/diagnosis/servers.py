"""Finds the MCP servers that no contract covers. None of them is started."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from dataclasses import replace

from gatekeeper.core.model import Policy
from gatekeeper.core.names import like_servers
from gatekeeper.hosts.claude.host import HOST
from gatekeeper.hosts.claude.mcp_servers import configured
from gatekeeper.hosts.diagnosis.findings import OK, WARNING, Diagnosis
from gatekeeper.policy.server_packs import pack_by_launch, pack_by_name
from gatekeeper.servers.configured import Server, ServerError
from gatekeeper.workspace import Invocation, Workspaces


def check_servers(policies: list[str | None]) -> Iterator[Diagnosis]:
    """`policies` are what the hooks name with --policy."""
    here = replace(Invocation.here(None), policies=tuple(dict.fromkeys(policies)))
    workspace = Workspaces(frozen=True).get(here)
    layers = workspace.policies.layers
    if any(layer.broken for layer in layers):
        return
    try:
        servers = configured(os.environ, *workspace.folders)
    except ServerError as error:
        yield Diagnosis(WARNING, "servers_unknown", f"{error}.", "Repair that file.")
        return
    bare = [each for each in servers if not any(_covers(layer.policy, each) for layer in layers)]
    for server in bare:
        text = f"No contract covers the MCP server `{server.name}` ({server.scope})."
        yield Diagnosis(WARNING, "server_uncovered", text, _repair(server))
    if servers and not bare:
        yield Diagnosis(OK, "servers", "Every MCP server that is configured here has contracts.")


def _covers(policy: Policy, server: Server) -> bool:
    known = HOST.server(f"{server.prefix}tool", {})
    prefixes = (server.prefix, *(like_servers(policy, known) if known else ()))
    return any(map(policy.declared_on, prefixes))


def _repair(server: Server) -> str:
    command = f"`gatekeeper init --from-mcp --server {shlex.quote(server.name)}`"
    if pack := pack_by_launch(server.launch):
        return f"The pack {pack.source} fits it. Add that with {command}."
    if pack := pack_by_name(server.name.rpartition(":")[2]):
        return f"Going by its name, the pack {pack.source} fits it. {command} finds out."
    return f"Draft its contracts with {command}."
