import pytest
from support.agents import CodexSide, CopilotSide
from support.host import Host

from gatekeeper.gate import Gate


@pytest.fixture
def make_agent(tmp_path, monkeypatch):
    """Makes a side with a scratch home. Its `host` runs the command line there."""
    gates = []

    def make(side, policy=None):
        host = Host(tmp_path, policy, install=False)
        monkeypatch.setenv("HOME", str(host.home))
        gates.append(Gate(host.state))
        agent = side(gates[-1], host.home, policy and host.policy_file)
        agent.host = host
        return agent

    yield make
    for gate in gates:
        gate.close()


@pytest.fixture(params=[CodexSide, CopilotSide], ids=lambda side: side.name)
def side(request):
    return request.param
