"""The marker with which a shell answers the hooks that only close a call."""

import pytest
from support.host import TIMEOUT, mcp_result

POLICY = """
targets: {orders: {}}
tools:
  mcp__shop__ship: {target: orders, effects: [write]}
  mcp__shop__find: {target: orders, effects: [read], returns: {schema: {required: [id]}}}
rules: [{id: large, when: {args: {order: 900}}, then: ask}]
"""
SHIP, FIND = "mcp__shop__ship", "mcp__shop__find"


@pytest.fixture
def host(under):
    host = under(POLICY)
    yield host
    host.cli("settle", "--all")


def is_quiet(host):
    return (host.state / "quiet" / host.session_id).exists()


def test_it_is_quiet_again_once_every_call_has_returned(host):
    assert is_quiet(host)
    first, second = (host.before(SHIP, {"order": order}).call for order in (1, 2))
    host.returned(first, mcp_result({"ok": True}))
    assert not is_quiet(host)
    host.returned(second, mcp_result({"ok": True}))
    assert is_quiet(host)
    host.run(SHIP, {"order": 3}, error=TIMEOUT)
    assert host.run(SHIP, {"order": 3}).brief == "deny outcome_unknown"


@pytest.mark.parametrize(
    ("tool", "order", "ending"),
    [
        (SHIP, 1, {"error": "out of stock"}),
        (SHIP, 900, {"approve": True, "result": {"ok": True}}),
        (FIND, 1, {"result": {"name": "other"}}),
    ],
)
def test_after_anything_else_it_stays_loud(host, tool, order, ending):
    host.run(tool, {"order": order}, **ending)
    assert host.run(SHIP, {"order": 5}, result={"ok": True}).brief == "pass"
    assert not is_quiet(host)
