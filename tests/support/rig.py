"""Run the real Claude Code client offline, in a host's home, against a scripted model.

    @pytest.mark.client
    def test_something(make_host):
        result = converse(make_host(policy), "a prompt", [Call("Bash", {"command": "echo hi"})])
        result.seen[0].text  # what the model was shown for the first call

The client is the one that scripts/test puts into .tools/, or CLAUDE_BIN.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from support import ROOT, Json, formats, isolation
from support.host import Host
from support.mock_api import Call, MockApi, Script, Seen, Turn

__all__ = ["Call", "Result", "Turn", "client_path", "converse", "demo_mcp"]


@dataclass(frozen=True)
class Result:
    seen: list[Seen]  # script order, subagents last; omits calls whose result was never sent
    requests: list[Json]  # every Messages API request body
    events: list[Json]  # the client's stream-json output
    returncode: int
    stderr: str


def client_path() -> Path | None:
    if named := os.environ.get("CLAUDE_BIN"):
        return Path(named).absolute()
    return min(ROOT.glob(".tools/node_modules/@anthropic-ai/claude-code-*/claude"), default=None)


def demo_mcp() -> Json:
    """An `mcp_servers` value that offers mock_mcp.py's tools as `mcp__demo__*`."""
    server = str(Path(__file__).with_name("mock_mcp.py"))
    return {"demo": {"command": sys.executable, "args": ["-I", server]}}


def _client_env(host: Host, port: int) -> dict[str, str]:
    """The client's whole environment: nothing is inherited."""
    return host.env | {
        "SHELL": "/bin/bash",
        "CLAUDE_CONFIG_DIR": str(host.home / ".claude"),
        "CLAUDE_CODE_TMPDIR": str(host.tmp),
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "ENABLE_TOOL_SEARCH": "false",
    }


def converse(
    host: Host,
    prompt: str | Sequence[str],
    script: Script,
    *,
    allow: Sequence[str] = (),
    mode: str = "default",
    mcp_servers: Json | None = None,
    subagents: Mapping[str, Script] | None = None,
    user_answer: Literal["allow", "deny"] | None = None,
    interrupt_when: Path | None = None,
    args: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    timeout: float = 180,
) -> Result:
    """Run one `claude -p` conversation in the host's project, under the host's settings.

    prompt: several are sent one after another; end each one's script with a call-less Turn.
    allow: the user's own permission rules, such as `mcp__demo`.
    user_answer: the answer to every permission prompt; None means nobody is there to ask.
    interrupt_when: interrupt the turn, as Esc does, once this file exists.
    """
    assert isolation.inside(), "the real client runs only in a test marked `client`"
    argv = [str(client_path()), "-p", "--verbose", f"--permission-mode={mode}"]
    argv += ["--input-format=stream-json", "--output-format=stream-json"]
    argv += ["--settings=" + json.dumps({"permissions": {"allow": list(allow)}})]
    if mcp_servers:
        argv += ["--mcp-config=" + json.dumps({"mcpServers": mcp_servers})]
    if user_answer:
        argv += ["--permission-prompt-tool=stdio"]
    prompts = [prompt] if isinstance(prompt, str) else list(prompt)
    formats.share_with(host.state, create=True)
    stderr = host.home.parent / "client-stderr.log"

    with MockApi(script, subagents or {}) as api, stderr.open("w") as log:
        threading.Thread(target=api.serve_forever, args=(0.05,), daemon=True).start()
        try:
            with subprocess.Popen(
                [*argv, *args],
                cwd=host.project,
                env={**_client_env(host, api.server_port), **(env or {})},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                start_new_session=True,
            ) as client:
                events = _drive(client, prompts, user_answer, interrupt_when, timeout)
        finally:
            api.shutdown()
    return Result(api.seen(), api.requests, events, client.returncode, stderr.read_text())


def _drive(
    client: subprocess.Popen[str],
    prompts: list[str],
    user_answer: str | None,
    interrupt_when: Path | None,
    timeout: float,
) -> list[Json]:
    stdin, stdout = client.stdin, client.stdout
    assert stdin and stdout
    deadline = time.monotonic() + timeout

    def send(message: Json) -> None:
        with suppress(BrokenPipeError, ValueError):  # an early exit shows in returncode
            print(json.dumps(message), file=stdin, flush=True)

    def next_prompt() -> None:
        if prompts:
            send({"type": "user", "message": {"role": "user", "content": prompts.pop(0)}})
        else:
            stdin.close()

    def watch(flag: Path | None) -> None:
        while client.poll() is None:
            if time.monotonic() > deadline:
                os.killpg(client.pid, signal.SIGKILL)
                return
            if flag and flag.exists():
                flag = None
                request = {"subtype": "interrupt"}
                send({"type": "control_request", "request_id": "esc", "request": request})
            time.sleep(0.05)

    threading.Thread(target=watch, args=(interrupt_when,), daemon=True).start()
    events: list[Json] = []
    next_prompt()
    for line in stdout:
        event = json.loads(line)
        events.append(event)
        if event["type"] == "result":
            next_prompt()
        elif event["type"] == "control_request" and event["request"]["subtype"] == "can_use_tool":
            answer = {"behavior": "deny", "message": "The user refused."}
            if user_answer == "allow":
                answer = {"behavior": "allow", "updatedInput": event["request"]["input"]}
            reply = {"subtype": "success", "request_id": event["request_id"], "response": answer}
            send({"type": "control_response", "response": reply})
    if time.monotonic() > deadline:
        raise TimeoutError(f"the client did not finish in {timeout} s")
    return events
