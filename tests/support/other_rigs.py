"""Run the real Codex or Copilot offline, in a host's home, against a scripted model.

    seen = run_codex(host, [("exec_command", {"cmd": "ls"})])  # what the model got for each call

A call's input is text for a free-form tool. The clients are those that scripts/test installs.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import ROOT, Json, formats, isolation
from support.host import Host
from support.rig import demo_mcp

Calls = list[tuple[str, Json | str]]
_MODULES = ROOT / ".tools/agents/node_modules"
_BINARIES = {"codex": "@openai/codex-*/vendor/*/bin/codex", "copilot": "@github/copilot-*/copilot"}


def binary(name: str) -> str:
    assert isolation.inside(), "a real client runs only in a test marked `isolated`"
    if not (found := min(_MODULES.glob(_BINARIES[name]), default=None)):
        pytest.skip(f"needs {name}: run scripts/test")
    return str(found)


@contextmanager
def _model(answer: Callable[[Json], list[Json]]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            stream = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write("".join(f"data: {json.dumps(e)}\n\n" for e in stream).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def _run(host: Host, argv: list[str], env: dict[str, str]) -> None:
    formats.share_with(host.state, create=True)
    with (log := host.tmp / "client.log").open("w") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        env = host.env | {"SHELL": "/bin/bash"} | env
        process = subprocess.Popen(argv, cwd=host.project, env=env, process_group=0, **streams)
    try:
        assert process.wait(180) == 0, log.read_text()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _text(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "\n".join(e.get("text", "") for e in content)


def run_codex(host: Host, calls: Calls, *options: str) -> list[str]:
    """An MCP tool is `mcp__demo.NAME`. Codex's review of hooks stays on."""
    seen: list[str] = []

    def answer(request: Json) -> list[Json]:
        seen[:] = [_text(item["output"]) for item in request["input"] if "output" in item]
        item = {"type": "message", "role": "assistant", "content": []}
        for tool, sent in calls[len(seen) :][:1]:
            space, _, name = tool.rpartition(".")
            item = {"type": "function_call", "arguments": json.dumps(sent)}
            item = {"type": "custom_tool_call", "input": sent} if isinstance(sent, str) else item
            item |= {"call_id": f"call_{len(seen)}", "name": name, "namespace": space or None}
        done = {"type": "response.completed", "response": {"id": f"r{len(seen)}"}}
        return [{"type": "response.output_item.done", "item": item}, done]

    with _model(answer) as url:
        provider = {"name": "mock", "base_url": url, "wire_api": "responses"}
        config = {"model": "gpt-5.5", "model_provider": "mock", "analytics.enabled": False}
        config |= {f"features.{name}": False for name in ("apps", "plugins", "daemon_auto_start")}
        config |= {f"model_providers.mock.{key}": value for key, value in provider.items()}
        server = demo_mcp()["demo"] | {"required": True}
        config |= {f"mcp_servers.demo.{key}": value for key, value in server.items()}
        settings = [f"--config={key}={json.dumps(value)}" for key, value in config.items()]
        options = ("--dangerously-bypass-approvals-and-sandbox", *options)
        _run(host, [binary("codex"), "exec", *settings, *options, "Go"], {})
    return seen


def run_copilot(host: Host, calls: Calls, *wrapper: str) -> list[str]:
    """An MCP tool is `demo-NAME`."""
    seen: list[str] = []

    def answer(request: Json) -> list[Json]:
        delta: Json = {"role": "assistant", "content": "done"}
        if request.get("tools"):
            seen[:] = [_text(e["content"]) for e in request["messages"] if e["role"] == "tool"]
            for name, sent in calls[len(seen) :][:1]:
                call = {"index": 0, "id": f"call_{len(seen)}", "type": "function"}
                function = {"name": name, "arguments": json.dumps(sent)}
                delta = {"role": "assistant", "tool_calls": [call | {"function": function}]}
        reason = "tool_calls" if "tool_calls" in delta else "stop"
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return [{"id": f"r{len(seen)}", "model": "mock", "created": 1, "choices": [choice]}]

    server = demo_mcp()["demo"] | {"type": "local", "tools": ["*"]}
    host.write(host.home / ".copilot/mcp-config.json", json.dumps({"mcpServers": {"demo": server}}))
    with _model(answer) as url:
        env = {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_MODEL": "mock"}
        env |= {"COPILOT_PROVIDER_BASE_URL": url, "COPILOT_PROVIDER_API_KEY": "dummy"}
        env["COPILOT_PKG_CACHE_HOME"] = str(_MODULES / ".unpacked")  # it takes seconds, and 235 MB
        _run(
            host,
            [*wrapper, binary("copilot"), "--disable-builtin-mcps", "--allow-all", "-p", "Go"],
            env,
        )
    return seen
