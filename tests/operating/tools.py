"""Transcripts in the client's format, and ways to run a command."""

import json
import os
import pty
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, suppress
from datetime import UTC, datetime
from unittest.mock import patch

from click.testing import CliRunner

from gatekeeper.cli import cli
from gatekeeper.cli.common import console

START = 1_780_000_000.0
FIND, REFUND, SEARCH = "mcp__shop__find", "mcp__shop__refund", "mcp__wiki__search"
SHOP = r"""version: 1
targets: {orders: {description: Orders}, wiki: {description: The wiki}}
tools:
  mcp__shop__find:
    target: orders
    effects: [read]
    returns: {schema: {properties: {kind: {const: order}}}}
    budget: {calls: 2}
    audit: [args.note]
  mcp__shop__refund: {target: orders, effects: [write]}
  mcp__wiki__search: {target: wiki, effects: [read]}
purposes:
  lookup:
    prompt: [look up]
    permits: [{target: orders, effects: [read]}]
rules:
  - {id: no-terraform, when: {command: terraform}, then: ask, message: Ask the platform team.}
"""


def run(*args):
    """The command in this process. Use it with the `home` fixture."""
    console.cache_clear()
    return CliRunner().invoke(cli, list(map(str, args)), catch_exceptions=False)


def json_lines(*args):
    done = run(*args, "--json")
    assert done.exit_code == 0, done.output
    return [json.loads(line) for line in done.stdout.splitlines()]


def on_a_terminal(host, *args, **env):
    """All that the command, run in this process, writes to a terminal."""
    ours, theirs = pty.openpty()
    env = host.env | {"TERM": "xterm-256color"} | env
    with ThreadPoolExecutor(1) as pool:
        shown = pool.submit(_read_all, ours)
        with (
            open(theirs, "w", encoding="utf-8") as terminal,
            patch.multiple(sys, stdout=terminal, stderr=terminal),
            patch.dict(os.environ, env, clear=True),
            chdir(host.project),
            suppress(SystemExit),
        ):
            console.cache_clear()
            cli(list(map(str, args)))
    return shown.result().decode()


def _read_all(descriptor):
    shown = b""
    with open(descriptor, "rb", buffering=0) as stream, suppress(OSError):
        while chunk := stream.read(65536):
            shown += chunk
    return shown


class Transcript:
    """Each entry comes a second after the one before it."""

    def __init__(self, home, name=None, at=START):
        self.home, self.at, self.cwd = home, at, str(home / "project")
        self.path = home / f".claude/projects/p/{name or uuid.uuid4()}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def subagent(self, kind):
        other = Transcript(self.home, f"{self.path.stem}/subagents/agent-a{kind}", self.at)
        other.path.with_suffix(".meta.json").write_text(json.dumps({"agentType": kind}))
        return other

    def add(self, kind, **fields):
        self.at += 1
        stamp = datetime.fromtimestamp(self.at, UTC).isoformat().replace("+00:00", "Z")
        row = {"type": kind, "uuid": str(uuid.uuid4()), "timestamp": stamp, "cwd": self.cwd}
        with self.path.open("a") as file:
            print(json.dumps(row | fields, separators=(",", ":")), file=file)
        return self

    def user(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def use(self, tool, args, said="", message=None):
        call, message = f"toolu_{uuid.uuid4().hex}", message or str(uuid.uuid4())
        use = {"type": "tool_use", "id": call, "name": tool, "input": args}
        for block in [{"type": "text", "text": said}] * bool(said) + [use]:
            self.add("assistant", message={"id": message, "content": [block]})
        return call

    def result(self, call, content, is_error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": call, "content": content}
        return self.user([block | {"is_error": is_error}], **fields)

    def call(self, tool, args, result='{"kind": "order"}', said="", error=None, **fields):
        return self.result(self.use(tool, args, said), error or result, bool(error), **fields)

    def bash(self, command):
        return self.call("Bash", {"command": command}, "done")
