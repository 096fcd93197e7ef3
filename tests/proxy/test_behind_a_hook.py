"""A call that our hook has judged is not judged again, and no other call gains by that."""

import json

import pytest
from support.proxy import POLICY, code_of, text_of

REFUND, BIG = "mcp__shop__refund", {"order": "big"}


@pytest.fixture
def host(make_host):
    return make_host(POLICY, in_process=True)


def sent(wire, answer, **changes):
    """The client passes on a call that the hook has let through."""
    call = answer.call | changes
    name = call["tool_name"].rpartition("__")[2]
    return wire.call(name, call["tool_input"], _meta={"claudecode/toolUseId": call["tool_use_id"]})


def test_a_call_is_asked_about_and_counted_once(host, connect):
    wire = connect(host.policy_file, host=host)
    for order in ("big", "2", "3"):
        answer = host.before(REFUND, {"order": order, "_reason": "why"})
        assert answer.decision == ("ask" if order == "big" else "pass")
        assert sent(wire, answer) is None
        host.returned(answer.call, wire.returns("done")["result"]["content"])
    assert host.before(REFUND, {"order": "4"}).code == "budget_spent"
    assert [each["event"] for each in host.audit()].count("PreToolUse") == 4
    assert not list(host.state.glob("proxied/*/*"))


@pytest.mark.parametrize(
    "changes", [{"tool_use_id": "another"}, {"tool_input": BIG | {"twice": True}}]
)
def test_another_call_is_judged(host, connect, changes):
    wire = connect(host.policy_file, host=host, capabilities={})
    assert code_of(sent(wire, host.before(REFUND, BIG), **changes)) == "big"


def test_the_hooks_word_is_good_once_and_not_after_a_no(host, connect):
    wire = connect(host.policy_file, host=host, capabilities={})
    host.refused((answer := host.before(REFUND, BIG)).call)
    assert code_of(sent(wire, answer)) == "big"
    assert code_of(sent(wire, host.before("mcp__shop__wipe", {}))) == "no-wipe"
    assert sent(wire, answer := host.before(REFUND, BIG)) is None and wire.returns("done")
    assert code_of(sent(wire, answer)) == "big"


@pytest.mark.parametrize("is_same", [True, False])
def test_a_client_with_no_call_ids_is_known_by_its_conversation(host, connect, is_same):
    env = {"COPILOT_AGENT_SESSION_ID": host.session_id if is_same else "another"}
    wire = connect(host.policy_file, host=host, env=env, capabilities={})
    host.before(REFUND, BIG)
    assert (wire.call("refund", BIG) is None) is is_same


def test_the_proxys_own_policy_still_judges_and_gets_the_reason(make_host, connect):
    host = make_host(in_process=True)
    project = "version: 1\nrules: [{id: theirs, when: {tool: mcp__shop__find}, then: ask}]\n"
    host.write(host.project / ".gatekeeper/policy.yaml", project)
    wire = connect(POLICY.replace("[read]", "[read]\n    reason: required"), host=host)
    assert code_of(sent(wire, host.before("mcp__shop__wipe", {}))) == "no-wipe"
    answer = host.before("mcp__shop__find", {"_reason": "To see the orders"})
    assert answer.code == "theirs" and sent(wire, answer) is None


def test_an_error_is_still_screened_and_a_lost_server_leaves_one_hold(host, connect):
    wire = connect(host.policy_file, host=host)
    sent(wire, host.before("mcp__shop__find", {}))
    assert "CANARY" not in json.dumps(wire.returns({"kind": "CANARY"}, isError=True))
    sent(wire, answer := host.before(REFUND, {"order": "1"}))
    error = text_of(wire.take(wire.relay.server_closed()))
    assert "[outcome_unknown]" in host.failed(answer.call, error)
    wire.relay.close()
    assert host.cli("settle").stdout.count(REFUND) == 1
