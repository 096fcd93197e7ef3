"""What the hook's benchmarks share: scratch installations, a socket client and tables."""

from __future__ import annotations

import json
import math
import os
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "tests"), *map(str, (ROOT / "gatekeeper").glob("**/client"))]

import gatekeeper_client as client  # noqa: E402
from support import isolation, rig  # noqa: E402
from support.faults import ledger_of, megabytes  # noqa: E402
from support.host import HEADLINE, Host, mcp_result  # noqa: E402

from gatekeeper.hosts.launcher import Launcher  # noqa: E402

__all__ = ["Host", "isolation", "ledger_of", "mcp_result", "megabytes", "rig"]

Json = dict[str, Any]
COMMANDS = (
    "git status --short",
    "npm test -- --run src/cart{n}.test.ts 2>&1 | tail -20",
    "grep -rn 'def total{n}' src | head",
    "cd src && python -m pytest -q tests/test_{n}.py",
    "git add -A && git commit -m 'Round the total {n}'",
    'for f in build/*.{n}.log; do wc -l "$f"; done',
    "sed -n '1,{n}p' README.md",
    "rm -rf build/{n} && make -j4",
)


def command(number: int) -> str:
    """An everyday command, seldom the same twice."""
    return COMMANDS[number % len(COMMANDS)].format(n=number + 1)


def policy_of(size: int) -> str:
    """`size` contracts, each with a schema and a budget, and `size` rules, beside the pack."""
    schema = "{type: object, required: [id], properties: {id: {type: string}}}"
    contract = f"{{target: data, effects: [write], arguments: {schema}, budget: {{calls: 99999}}}}"
    names = ["update_record", *(f"tool{n}" for n in range(1, size))]
    lines = ["version: 1", "targets: {data: {description: Data}}", "tools:"]
    lines += [f"  mcp__demo__{name}: {contract}" for name in names]
    lines += ["rules:"]
    rule = "  - {{id: r{0}, when: {{path: '/srv/{0}/**'}}, then: deny, message: Closed.}}"
    return "\n".join([*lines, *map(rule.format, range(size)), ""])


@contextmanager
def scratch_host(policy: str | None = None, **options: Any) -> Iterator[Host]:
    with (
        tempfile.TemporaryDirectory(prefix="gk") as folder,
        Host(Path(folder), policy, **options) as host,
        chdir(ROOT),  # a speaker leaves this process in the state folder
    ):
        yield host


class Speaker:
    """One conversation, sent through the hook client's own functions without starting Python."""

    def __init__(self, host: Host) -> None:
        self.host, self.session, self.sent = host, str(uuid.uuid4()), 0
        # Each spelling of the interpreter has its own gate, and this must reach the hooks' one.
        sys.executable = Launcher.read(host.home / ".local/share/gatekeeper").python
        self.fire("SessionStart", source="startup")

    def fire(self, event: str, **fields: Any) -> Json:
        """The reply's `hookSpecificOutput`. Its time, from connecting on, is left in `took`."""
        os.environ.clear()  # the client reads this process's environment
        os.environ.update(self.host.env, CLAUDE_PROJECT_DIR=str(self.host.project))
        raw = json.dumps(self.host.payload(event, session_id=self.session, **fields)).encode()
        header = client.make_header([event, "".join(self.host.policy_option[1:]), "claude"])
        started = time.perf_counter()
        reply = client.deliver(event, header, raw)
        self.took, self.sent = time.perf_counter() - started, self.sent + 1
        return json.loads(reply).get("hookSpecificOutput", {}) if reply.strip() else {}

    def prompt(self, text: str) -> None:
        self.fire("UserPromptSubmit", prompt=text, prompt_id=str(uuid.uuid4()))

    def before(self, call: Json) -> str:
        """The verdict and code, such as `deny budget_spent` or `pass`."""
        said = HEADLINE.match(self.fire("PreToolUse", **call).get("permissionDecisionReason", ""))
        return f"{said[1]} {said[2]}" if said else "pass"

    def run(self, call: Json, result: object = None, error: str | None = None) -> str:
        """All the events of a call, which runs if it passes."""
        response: object = "PreToolUse: hook error"
        if (verdict := self.before(call)) == "pass" and error:
            self.fire("PostToolUseFailure", **call, error=(response := error))
        elif verdict == "pass":
            self.fire("PostToolUse", **call, tool_response=(response := mcp_result(result or {})))
        self.fire("PostToolBatch", tool_calls=[call | {"tool_response": response}])
        return verdict


def call_of(tool: str, **args: Any) -> Json:
    return {"tool_name": tool, "tool_input": args, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}


def timed(work: Callable[..., object], *args: Any) -> float:
    started = time.perf_counter()
    work(*args)
    return time.perf_counter() - started


def cpu_timed(work: Callable[..., object], *args: Any) -> float:
    started = time.process_time()
    work(*args)
    return time.process_time() - started


def percentile(values: Sequence[float], rank: float) -> float:
    return sorted(values)[math.ceil(len(values) * rank / 100) - 1]


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.2f}"


def print_table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, with every column but the first aligned right."""
    print(f"| {' | '.join(head)} |\n|---|{'--:|' * (len(head) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)
