"""A scripted Messages API on loopback: it plays the model for the real client."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any

from support import Json

_ids = count(1)


@dataclass(frozen=True)
class Call:
    """One tool_use block. Its `id` reaches hooks as `tool_use_id`."""

    name: str
    input: Json
    id: str = field(default_factory=lambda: f"toolu_{next(_ids):04d}")


@dataclass(frozen=True)
class Turn:
    """One assistant message: text, then parallel calls. With no calls it ends the prompt."""

    calls: Sequence[Call] = ()
    text: str = ""
    pause: float = 0.0  # seconds to wait after each block, to imitate a slow stream


Script = Sequence[Call | Turn]


@dataclass(frozen=True)
class Seen:
    """What the model was shown for one call."""

    call: Call
    text: str  # the tool_result's text
    is_error: bool
    context: str  # other text sent with that batch of results, such as additionalContext


def _turns(script: Script) -> list[Turn]:
    return [step if isinstance(step, Turn) else Turn([step]) for step in script]


def _blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text(content: str | list[Json]) -> str:
    return "\n".join(b["text"] for b in _blocks(content) if b["type"] == "text")


def _stream(turn: Turn, model: str) -> Iterator[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant"}
    yield {
        "type": "message_start",
        "message": {**message, "model": model, "content": [], "usage": usage},
    }
    parts: list[tuple[Json, Json]] = []
    if turn.text:
        parts.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": turn.text}))
    for call in turn.calls:
        start = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        parts.append((start, {"type": "input_json_delta", "partial_json": json.dumps(call.input)}))
    for index, (start, delta) in enumerate(parts):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
        time.sleep(turn.pause)
    stop = "tool_use" if turn.calls else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
    yield {"type": "message_stop"}


class MockApi(ThreadingHTTPServer):
    """Plays `script`, or `subagents[key]` to a conversation whose first prompt contains `key`."""

    def __init__(self, script: Script, subagents: Mapping[str, Script]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.main = _turns(script)
        self.subagents = {key: _turns(steps) for key, steps in subagents.items()}
        self.requests: list[Json] = []

    def next_turn(self, body: Json) -> Turn:
        self.requests.append(body)
        if not body.get("tools"):  # a side request, such as WebFetch's summary
            return Turn(text="mock side answer")
        first = _text(body["messages"][0]["content"])
        turns = next((t for key, t in self.subagents.items() if key in first), self.main)
        played = sum(m["role"] == "assistant" for m in body["messages"])
        return turns[played] if played < len(turns) else Turn(text="done")

    def seen(self) -> list[Seen]:
        found: dict[str, tuple[str, bool, str]] = {}
        for body in self.requests:
            fresh: list[Json] = []  # everything after the last assistant message
            for message in body["messages"]:
                is_reply = message["role"] == "assistant"
                fresh = [] if is_reply else fresh + _blocks(message["content"])
            for block in fresh:
                if block["type"] == "tool_result":
                    text, failed = _text(block.get("content", "")), bool(block.get("is_error"))
                    found.setdefault(block["tool_use_id"], (text, failed, _text(fresh)))
        scripts = (self.main, *self.subagents.values())
        calls = [call for turns in scripts for turn in turns for call in turn.calls]
        return [Seen(call, *found[call.id]) for call in calls if call.id in found]


class _Handler(BaseHTTPRequestHandler):
    server: MockApi

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.partition("?")[0]
        if path == "/v1/messages/count_tokens":
            self._start("application/json")
            self.wfile.write(json.dumps({"input_tokens": len(raw) // 4}).encode())
        elif path == "/v1/messages":
            body = json.loads(raw)
            self._start("text/event-stream")
            with suppress(ConnectionError):  # the client hangs up when interrupted
                for event in _stream(self.server.next_turn(body), body["model"]):
                    line = f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
                    self.wfile.write(line.encode())
        else:
            self.send_error(404)

    def _start(self, content_type: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass
