"""Asks an MCP server for its tools, through the official SDK. No tool is ever called."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, TextIO

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from gatekeeper.servers.configured import Listing, Server, ServerError, Tool, normalise

MOST_TOOLS = 2000
_MOST_DEPTH = 64


def list_tools(server: Server, timeout: float) -> Listing:
    """Raises ServerError."""
    logging.getLogger("mcp").setLevel(logging.CRITICAL + 1)  # its records quote what was sent
    logging.getLogger("client").setLevel(logging.CRITICAL + 1)
    statuses: list[int] = []
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        try:
            listed = anyio.run(_pages, server, timeout, errors, statuses)
        except Exception as error:  # the SDK passes on whatever its transports raise
            errors.seek(0)
            said = " ".join(server.scrub(errors.read(1 << 20)).split())[-300:]
            cause = server.scrub(_cause(error, timeout, statuses))[:300]
            raise ServerError(cause + (f". It wrote: {said}" if said else "")) from None
    tools = {tool.name: tool for tool in (_tool(server, each) for each in listed)}
    return Listing(server, list(tools.values()))


async def _pages(server: Server, timeout: float, errors: TextIO, statuses: list[int]) -> list[Any]:
    tools: list[Any] = []
    cursors: list[str | None] = [None]
    with anyio.fail_after(timeout):
        async with Client(_transport(server, errors, statuses), cache=None) as client:
            while client.server_capabilities.tools is not None:
                page = await client.list_tools(cursor=cursors[-1])
                tools += page.tools
                if len(tools) > MOST_TOOLS or page.next_cursor in cursors[1:]:
                    raise ServerError(f"its list does not end within {MOST_TOOLS:,} tools")
                if not page.next_cursor:
                    break
                cursors.append(page.next_cursor)
    return tools


@asynccontextmanager
async def _transport(server: Server, errors: TextIO, statuses: list[int]) -> AsyncIterator[Any]:
    async def note(response: httpx2.Response) -> None:
        statuses.append(response.status_code)

    if server.kind == "stdio":
        program = StdioServerParameters(
            command=server.setting("command", ""),
            args=server.setting("args", []),
            env={**server.environment, **server.setting("env", {})},
            cwd=server.folder,
        )
        async with stdio_client(program, errors) as streams:
            yield streams
    elif server.kind == "sse":
        async with sse_client(server.setting("url", ""), server.setting("headers", {})) as streams:
            yield streams
    elif server.kind in ("http", "streamable-http"):
        headers, hooks = server.setting("headers", {}), {"response": [note]}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=None, event_hooks=hooks) as http,
            streamable_http_client(server.setting("url", ""), http_client=http) as streams,
        ):
            yield streams
    else:
        raise ServerError(f"its type is `{server.kind}`; only stdio, http and sse can be listed")


def _cause(error: BaseException, timeout: float, statuses: list[int]) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return f"no list of tools came within {timeout:g} s; try a longer --timeout"
    if isinstance(error, httpx2.LocalProtocolError):  # its text quotes the header, escaped
        return "one of its `headers` holds a character that HTTP forbids"
    if isinstance(error, OSError) and error.filename:
        return f"cannot start {error.filename}: {error.strerror}"
    status = statuses[-1] if statuses else 0
    if status in (401, 403):
        return f"HTTP {status}. The agent's sign-ins are not used: put a token in its `headers`"
    return f"HTTP {status}" if status >= 300 else str(error) or type(error).__name__


def _tool(server: Server, tool: Any) -> Tool:
    annotations = tool.annotations.model_dump(by_alias=True) if tool.annotations else {}
    hints = {name: value for name, value in annotations.items() if isinstance(value, bool)}
    description, schema = server.scrub(tool.description or ""), tool.input_schema
    return Tool(server.prefix + normalise(tool.name), description, _clean(server, schema), hints)


def _clean(server: Server, schema: Any, depth: int = 0) -> Any:
    """The schema without the keywords whose values hold a secret."""
    if depth > _MOST_DEPTH:
        return {}
    if isinstance(schema, list):
        return [_clean(server, each, depth + 1) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _clean(server, value, depth + 1)
        for key, value in schema.items()
        if not (key in ("const", "enum", "pattern") and _holds_secret(server, value))
    }


def _holds_secret(server: Server, value: Any) -> bool:
    values = value if isinstance(value, list) else [value]
    text = "\n".join(str(each) for each in values if not isinstance(each, dict))
    return server.scrub(text) != text
