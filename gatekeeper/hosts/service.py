"""The gate's process: it gives each request to the code of the host that sent it."""

from __future__ import annotations

import resource
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module

from gatekeeper.daemon import server
from gatekeeper.daemon.wire import HookRequest
from gatekeeper.facts import secret_formats
from gatekeeper.folders import state_folder
from gatekeeper.gate import Gate
from gatekeeper.host import DEFAULT_HOST
from gatekeeper.hosts.claude import hook as claude
from gatekeeper.hosts.claude.host import HOST
from gatekeeper.hosts.opening import Opening
from gatekeeper.hosts.other_agents import other_agent, step_aside
from gatekeeper.workspace import Invocation

_Answer = Callable[[Gate, HookRequest], bytes]


@cache
def _adapter(host: str) -> _Answer:
    """Another host's is imported only once that host has sent an event."""
    if host == DEFAULT_HOST:
        return claude.answer
    answer: _Answer = import_module(f"gatekeeper.hosts.{host}.hook").answer
    return answer


class GateService:
    def __init__(self) -> None:
        self.gate = Gate(state_folder(), Invocation(HOST, {}))  # each request brings its own
        self.opening = Opening()

    @property
    def is_impaired(self) -> bool:
        return self.gate.is_impaired

    def answer(self, request: HookRequest) -> bytes:
        host = request.host or DEFAULT_HOST
        agent = other_agent(request) if host == DEFAULT_HOST else None
        if agent and not (host := agent.host):
            return step_aside(agent, request, state_folder())
        return self.opening.pass_on(request, _adapter(host)(self.gate, request))

    def prepare(self) -> None:
        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            return  # where memory is capped, the formats' 50 MB wait until they are needed
        with suppress(Exception):  # the first call that needs the formats meets the fault again
            secret_formats.load(self.gate.ledger.folder)

    def prune(self) -> bool:
        return self.gate.ledger.prune()

    def close(self) -> None:
        self.gate.close()


def main() -> None:
    server.serve(GateService, sys.argv[1:])


if __name__ == "__main__":
    main()
