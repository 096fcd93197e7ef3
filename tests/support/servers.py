"""The public MCP servers that scripts/test puts into .tools/servers. Run them only in isolation."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

from support import ROOT, Json, isolation

FOLDER = ROOT / ".tools/servers"
NODE_MODULES = FOLDER / "node_modules"
needs_servers = pytest.mark.skipif(
    not (FOLDER / "installed").exists(), reason="needs the MCP servers: run scripts/test"
)


def entry(program: str, *args: object, **env: str) -> Json:
    """The server as Claude Code's configuration names it."""
    assert isolation.inside(), "outside servers run only in a test marked `isolated` or `client`"
    (path,) = [*FOLDER.glob(f"*/bin/{program}"), *NODE_MODULES.glob(f".bin/{program}")]
    return {"command": str(path), "args": list(map(str, args)), "env": env}


@contextmanager
def started(server: Json, folder: Path) -> Iterator[Callable[..., Json]]:
    """Gives a function that sends one request and returns its result."""
    env = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(folder), **server["env"]}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    numbers = count()
    argv = [server["command"], *server["args"]]
    with subprocess.Popen(argv, cwd=folder, env=env, **pipes) as process:

        def send(**message: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)

        def request(method: str, **params: object) -> Json:
            send(id=(number := next(numbers)), method=method, params=params)
            replies = map(json.loads, process.stdout)
            reply = next(each for each in replies if each.get("id") == number)
            return reply.get("result", reply)

        try:
            client = {"name": "test", "version": "1"}
            request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            send(method="notifications/initialized")
            yield request
        finally:
            process.kill()
