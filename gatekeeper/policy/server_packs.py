"""The packs that cover an MCP server, and how to tell which one fits a server."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from gatekeeper.policy.sources import PACK, pack_files, read_pack


class ServerPack(NamedTuple):
    server: str  # the name that its contracts use, which is also the pack's and its target's
    names: tuple[str, ...]
    known_by: tuple[str, ...]
    tools: frozenset[str]  # without the server's prefix

    @property
    def source(self) -> str:
        return PACK + self.server


@cache
def server_packs() -> list[ServerPack]:
    policies = (read_pack(source)[0] for source in sorted(pack_files()))
    return [
        ServerPack(
            server,
            (server, *entry.get("names", ())),
            tuple(entry.get("known_by", ())),
            frozenset(tool.split("__", 2)[2] for tool in policy["tools"]) - {"*"},
        )
        for policy in policies
        for server, entry in policy.get("servers", {}).items()
    ]


def pack_by_tools(tools: Collection[str]) -> ServerPack | None:
    """The pack that knows most of these tools. One common name, such as `query`, proves nothing."""
    best = max(server_packs(), key=lambda pack: len(pack.tools.intersection(tools)))
    known = len(best.tools.intersection(tools))
    return best if known > 1 and known * 2 > len(tools) else None


def pack_by_launch(words: Sequence[str]) -> ServerPack | None:
    """`words` are a server's command and arguments, or its address."""
    line = " ".join(words)
    marks = ((mark, pack) for pack in server_packs() for mark in pack.known_by)
    # A whole name: mcp-server-git is not mcp-server-github.
    return next((p for m, p in marks if re.search(rf"\b{re.escape(m)}(?![\w-])", line)), None)


def pack_by_name(name: str) -> ServerPack | None:
    return next((p for p in server_packs() if name.lower() in map(str.lower, p.names)), None)
