"""The way to the server, on the SDK's transports: a program's pipes, or Streamable HTTP."""

from __future__ import annotations

import json
import os
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import replace
from typing import Any

import httpx2
from mcp import StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared import inbound
from mcp.shared.message import ClientMessageMetadata, SessionMessage
from mcp_types import (
    CONNECTION_CLOSED,
    PARSE_ERROR,
    REQUEST_TIMEOUT,
    jsonrpc_message_adapter,
)

from gatekeeper.hosts.proxy import messages
from gatekeeper.hosts.proxy.messages import Json, part, text_in

_CONNECT_SECONDS = 30
_LARGEST_EVENT = 64 << 20
_NEVER_SENT = "HTTP request failed: Connect"  # how the SDK words a ConnectError or its timeout


def as_json(message: SessionMessage) -> Json:
    return message.message.model_dump(by_alias=True, exclude_unset=True)


class Upstream:
    """A server. Subclasses say how it is reached."""

    doubtful_codes = frozenset({REQUEST_TIMEOUT, PARSE_ERROR})

    def connect(self) -> AbstractAsyncContextManager[Any]:
        raise NotImplementedError

    def outgoing(self, message: Json) -> SessionMessage:
        return SessionMessage(jsonrpc_message_adapter.validate_python(message))

    def incoming(self, message: Json) -> Json:
        """An error that only its code marks as a lost answer gets words that say so."""
        error = part(message, "error")
        if error.get("code") in self.doubtful_codes and _NEVER_SENT not in error["message"]:
            error["message"] += f" ({messages.IN_DOUBT})"
        return message


class ServerProgram(Upstream):
    def __init__(self, command: Sequence[str]) -> None:
        self.command = command

    def connect(self) -> AbstractAsyncContextManager[Any]:
        """It gets the environment that the client meant for it."""
        program, *args = self.command
        return stdio_client(StdioServerParameters(command=program, args=args, env=dict(os.environ)))


class ServerAtUrl(Upstream):
    """Over HTTP, headers must repeat parts of each message."""

    doubtful_codes = Upstream.doubtful_codes | {CONNECTION_CLOSED}

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self.url, self.headers = url, headers
        self._version: str | None = None  # that the handshake agreed on
        self._methods: dict[object, str] = {}  # of the requests whose answers bear on headers
        self._mirrored: dict[str, dict[tuple[str, ...], str]] = {}  # each tool's arguments
        self._statuses: dict[object, int] = {}  # of the requests that HTTP refused

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Any]:
        async with (
            httpx2.AsyncClient(
                headers=self.headers,
                timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
                event_hooks={"response": [self._note_status]},
            ) as http,
            streamable_http_client(
                self.url,
                http_client=http,
                max_sse_event_size=_LARGEST_EVENT,
                keep_open_on_network_error=True,
            ) as streams,
        ):
            yield streams

    async def _note_status(self, response: httpx2.Response) -> None:
        if response.is_error and response.request.method == "POST":
            sent = json.loads(await response.request.aread())
            if "method" in sent and "id" in sent:
                self._statuses[sent["id"]] = response.status_code

    def outgoing(self, message: Json) -> SessionMessage:
        method, params, headers = message.get("method"), part(message, "params"), {}
        if method in ("initialize", "tools/list"):
            self._methods[message.get("id")] = method
        if method and (version := text_in(part(params, "_meta"), messages.VERSION)):
            headers = {
                inbound.MCP_PROTOCOL_VERSION_HEADER: inbound.encode_header_value(version),
                inbound.MCP_METHOD_HEADER: inbound.encode_header_value(method),
            }
            if name := text_in(params, inbound.NAME_BEARING_METHODS.get(method, "")):
                headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(name)
            if method == "tools/call" and name in self._mirrored:
                arguments = part(params, "arguments")
                headers |= inbound.mcp_param_headers(self._mirrored[name], arguments)
        elif self._version and method != "initialize":
            headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: self._version}
        return replace(super().outgoing(message), metadata=ClientMessageMetadata(headers=headers))

    def incoming(self, message: Json) -> Json:
        if "method" in message:
            return message
        method, result = self._methods.pop(message.get("id"), None), part(message, "result")
        if method == "initialize":
            self._version = text_in(result, "protocolVersion")
        elif method and isinstance(tools := result.get("tools"), list):
            for tool in map(part, tools):
                mirrored = inbound.x_mcp_header_map(tool.get("inputSchema"))
                self._mirrored[str(tool.get("name"))] = mirrored
        if (status := self._statuses.pop(message.get("id"), None)) is None:
            return super().incoming(message)
        advice = ". Give the proxy a token with --header" if status == 401 else ""
        advice += f". {messages.IN_DOUBT}" if status >= 500 else ""
        part(message, "error")["message"] += f" (HTTP {status}{advice})"
        return message
