"""The gate's process: it gives each request to the code of the host that sent it."""

from __future__ import annotations

import resource
import sys
from contextlib import suppress

from gatekeeper import shell
from gatekeeper.core.acts import PathRoots
from gatekeeper.daemon import server
from gatekeeper.daemon.wire import HookRequest
from gatekeeper.facts import secret_formats
from gatekeeper.folders import state_folder
from gatekeeper.gate import Gate
from gatekeeper.host import DEFAULT_HOST, load_host
from gatekeeper.hosts.hook_event import adapter_of
from gatekeeper.hosts.opening import Opening
from gatekeeper.workspace import Invocation


class GateService:
    def __init__(self) -> None:
        self.gate = Gate(state_folder(), Invocation(load_host(), {}))  # a request brings its own
        adapter_of(DEFAULT_HOST)  # now, while the package is sure to be the one that started
        self.opening = Opening()

    @property
    def is_impaired(self) -> bool:
        return self.gate.is_impaired

    def answer(self, request: HookRequest) -> bytes:
        answer = adapter_of(request.host or DEFAULT_HOST)
        return self.opening.pass_on(request, answer(self.gate, request))

    def warm_up(self) -> None:
        with suppress(Exception):  # the first command meets the fault again
            shell.analyse("X=1 echo | cat", "/", PathRoots(home=("/",)), shell.catalog({}))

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
