"""The gate's process: it gives each request to the code of the host that sent it."""

from __future__ import annotations

import sys

from gatekeeper.daemon import server
from gatekeeper.daemon.wire import HookRequest
from gatekeeper.folders import state_folder
from gatekeeper.gate import Gate
from gatekeeper.hosts.claude import hook as claude
from gatekeeper.hosts.claude.host import HOST
from gatekeeper.hosts.claude.opening import Opening
from gatekeeper.hosts.unsupported import step_aside
from gatekeeper.workspace import Invocation

_HOSTS = {"claude": claude.answer}


class GateService:
    def __init__(self) -> None:
        self.gate = Gate(state_folder(), Invocation(HOST, {}))  # each request brings its own
        self.opening = Opening()

    @property
    def is_impaired(self) -> bool:
        return self.gate.is_impaired

    def answer(self, request: HookRequest) -> bytes:
        if (notice := step_aside(request, state_folder())) is not None:
            return notice
        return self.opening.pass_on(request, _HOSTS[request.host or "claude"](self.gate, request))

    def prune(self) -> bool:
        return self.gate.ledger.prune()

    def close(self) -> None:
        self.gate.close()


def main() -> None:
    server.serve(GateService, sys.argv[1:])


if __name__ == "__main__":
    main()
