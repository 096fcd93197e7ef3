"""What `gatekeeper proxy` adds to a call: one server, called directly and through it in turn.

Usage: python benchmarks/proxy.py [CALLS]. It fails if a median is 5 ms or more.
"""

from __future__ import annotations

import json
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from harness import ROOT, Host, Json, ms, percentile, print_table, scratch_host

LIMIT = 0.005
WARM_UP = 20
SERVER = [sys.executable, str(ROOT / "tests/support/mock_mcp.py")]
CONTRACTS = """version: 1
targets: {data: {description: Data}}
tools:
  mcp__demo__get_record:
    target: data
    effects: [read]
    returns: {schema: {required: [id], properties: {id: {type: string}}}}
  mcp__demo__update_record: {target: data, effects: [write], budget: {calls: 999999}}
"""
CASES = (
    ("Default pack, no contract", None, "get_record"),
    ("A read whose result is checked", CONTRACTS, "get_record"),
    ("A change with a budget", CONTRACTS, "update_record"),
)


class Caller:
    def __init__(self, stack: ExitStack, host: Host, argv: list[str]) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = subprocess.Popen(argv, cwd=host.project, env=host.env, text=True, **pipes)
        self.process, self.times = stack.enter_context(process), []
        self.request("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}})

    def request(self, method: str, params: Json) -> None:
        message = {"jsonrpc": "2.0", "id": len(self.times), "method": method, "params": params}
        started = time.perf_counter()
        print(json.dumps(message), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        self.times.append(time.perf_counter() - started)
        assert '"result"' in answer and "gatekeeper" not in answer, answer

    def cpu_seconds(self) -> float:
        """Of its own process, without the server that a proxy has started. Linux only."""
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(each.read_text().split()[0]) for each in threads) / 1e9


def measure(policy: str | None, tool: str, calls: int) -> tuple[list[float], list[float], float]:
    """Each call's time both ways, and the proxy's CPU time for one, which load changes less."""
    with scratch_host(policy, install=False) as host, ExitStack() as stack:
        proxy = [host.command, "proxy", "--server", "demo", *host.policy_option, "--"]
        direct, proxied = callers = [Caller(stack, host, e + SERVER) for e in ([], proxy)]
        for number in range(WARM_UP + calls):
            if number == WARM_UP:
                before = proxied.cpu_seconds()
            for caller in callers:
                caller.request("tools/call", {"name": tool, "arguments": {"id": str(number)}})
        cpu = (proxied.cpu_seconds() - before) / calls
    return direct.times[-calls:], proxied.times[-calls:], cpu


def main() -> bool:
    calls, rows, medians = int(sys.argv[1]) if sys.argv[1:] else 500, [], []
    for title, policy, tool in CASES:
        direct, proxied, cpu = measure(policy, tool, calls)
        added = [through - plain for plain, through in zip(direct, proxied, strict=True)]
        medians.append(median(added))
        figures = median(direct), median(proxied), median(added), percentile(added, 95), cpu
        rows.append([title, *map(ms, figures)])
    print_table(["Call (ms)", "Direct", "Proxied", "Added", "Added, p95", "CPU"], rows)
    return max(medians) < LIMIT


if __name__ == "__main__":
    sys.exit(not main())
