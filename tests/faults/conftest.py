import sys

import pytest
from support.faults import POLICY, Copy, afresh


def pytest_runtest_setup(item):
    if sys.platform != "linux":
        pytest.skip("these tests watch the gate's process through /proc")


@pytest.fixture(params=["native", "python"])
def client(request):
    """The variables under which a test runs once with each hook client."""
    return {"GATEKEEPER_NATIVE": str(int(request.param == "native"))}


@pytest.fixture
def host(make_host):
    """A new installation with the shop's policy, in a conversation."""
    return afresh(make_host(POLICY))


@pytest.fixture(scope="session")
def copy(tmp_path_factory):
    return Copy(tmp_path_factory.mktemp("copy"))


@pytest.fixture
def probed(make_host, copy):
    """As `host`, with a gate that support/probe.py can kill, stop and mislead about the time."""
    return afresh(make_host(POLICY, command=str(copy.command)))
