from contextlib import ExitStack, closing

import pytest
from support.proxy import POLICY, Wire

from gatekeeper.gate import Gate
from gatekeeper.host import load_host
from gatekeeper.workspace import Invocation


@pytest.fixture
def connect(tmp_path):
    """Makes a Wire. It remembers in memory, unless it is given the `host` of a hook to share."""
    with ExitStack() as stack:

        def make(policy=POLICY, *, host=None, env=(), clock=None, **options):
            if "\n" in str(policy):
                (tmp_path / "policy.yaml").write_text(policy)
                policy = tmp_path / "policy.yaml"
            env = {"HOME": str(host.home if host else tmp_path), **dict(env)}
            project = str(host.project if host else tmp_path)
            invocation = Invocation(load_host("proxy"), env, (str(policy),), project=project)
            gate = stack.enter_context(closing(Gate(host and host.state, invocation, clock=clock)))
            gate.workspace.require_sound()
            return Wire(gate, **options)

        yield make
