"""The name under which a policy knows a call's tool, and what makes two calls the same call."""

from __future__ import annotations

import json
import re
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from gatekeeper.core.events import Call, McpServer
from gatekeeper.core.model import Contract, Policy, is_glob, names_tool, server_of
from gatekeeper.core.state import keyed_digest

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


class ToolName(NamedTuple):
    """A server with a name like one of the policy's is restricted as that one, never trusted."""

    known: str  # the name that has the contract, if any has
    contract: Contract | None
    likes: tuple[str, ...] = ()  # the policy's names for what may be the same tool
    like_server: str | None = None  # the call's own `mcp__SERVER__`, if `known` is a like name
    alias: str | None = None  # the same, if the policy says that it is that very server

    def as_called(self, text: str) -> str:
        """A message, with the server's tools named as the model knows them."""
        called = self.like_server or self.alias
        return text.replace(str(server_of(self.known)), called) if called else text


def resolve(policy: Policy, call: Call) -> ToolName:
    own, server = policy.contract(call.tool), call.server
    if server is None or not call.tool.startswith(server.prefix):
        return ToolName(call.tool, own)
    tool = call.tool.removeprefix(server.prefix)
    likes = tuple(prefix + tool for prefix in like_servers(policy, server))
    if own is None or not own.name.startswith(server.prefix):
        for like in likes:
            if (contract := policy.contract(like)) and contract is not own:
                if server_of(like) == main_server(policy, server):
                    return ToolName(like, contract, likes, alias=server.prefix)
                return ToolName(like, contract, likes, server.prefix)
    return ToolName(call.tool, own, likes)


def main_server(policy: Policy, server: McpServer) -> str | None:
    """The `mcp__SERVER__` under whose `names` the policy lists this one."""
    own = server.prefix.removeprefix("mcp__").removesuffix("__")
    mains = (main for main, names in policy.other_names.items() if names_tool(names, own))
    return next((f"mcp__{main}__" for main in mains), None)


def with_other_names(policy: Policy, text: str) -> str:
    """A message that names tools as the policy does, which the model may know by other names."""
    for main, names in policy.other_names.items():
        if f"mcp__{main}__" in text:
            text += f"\nThe server `{main}` may be called `{'` or `'.join(names)}` here."
    return text


def like_servers(policy: Policy, server: McpServer) -> tuple[str, ...]:
    return _like_servers(policy, server._replace(home=None))


@lru_cache(maxsize=1024)
def _like_servers(policy: Policy, server: McpServer) -> tuple[str, ...]:
    own = server.prefix.removeprefix("mcp__").removesuffix("__")
    found = []
    for name in (own, *server.like_names):
        found += [main for main, names in policy.other_names.items() if names_tool(names, name)]
        for known in sorted(policy.server_names):
            if not is_glob(known):
                found += [known] * (_folded(known) == _folded(name))
            elif not fnmatchcase(own, known):
                found += [each for each in (name, name.lower()) if fnmatchcase(each, known)][:1]
        for main, names in policy.other_names.items():
            found += [main] * names_tool(tuple(map(str.lower, names)), name.lower())
    return tuple(f"mcp__{name}__" for name in dict.fromkeys(found) if name != own)


def _folded(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


def call_digest(key: bytes, policy: Policy, tool: str, call: Call) -> str:
    """A team's members must all get the same, so there its name stands in for the store's key."""
    return keyed_digest(policy.team.name.encode() if policy.team else key, identity(tool, call))


def identity(tool: str, call: Call) -> str:
    """The tool and its arguments, reason aside."""
    return _canonical([tool, {k: v for k, v in call.args.items() if k != call.reason_field}])
