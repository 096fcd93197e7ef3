"""The package is upgraded or removed while its gate runs."""

import shutil

import pytest
from support.faults import FIND, HELD, LS, POLICY, REFUND, Copy, afresh, hold, wait_for
from support.host import mcp_result


@pytest.fixture
def installed(make_host, tmp_path):
    copy = Copy(tmp_path / "environment")
    return copy, afresh(make_host(POLICY, command=str(copy.command)))


def test_an_upgrade_takes_effect_at_the_next_call_and_keeps_the_holds(installed):
    copy, host = installed
    hold(host, 1)
    [old] = host.gate_pids()
    copy.put_package()
    pack = copy.package / "packs/coding.yaml"
    rule = "  - {id: new-rule, when: {tool: WebSearch}, then: deny, message: Shut.}\n"
    pack.write_text(f"version: 1\nrules:\n{rule}")
    assert host.before("WebSearch", {"query": "q"}).brief == "deny new-rule"
    assert host.before(REFUND, {"order": 1}).brief == HELD
    wait_for(lambda: old not in host.gate_pids())


def test_with_the_package_gone_calls_are_refused_and_no_outcome_is_forgotten(installed, client):
    copy, host = installed
    host.env |= client
    search, refund = host.before(FIND, {}).call, host.before(REFUND, {"order": 1}).call
    shutil.rmtree(copy.package)
    answer = host.before(*LS)
    assert answer.brief == "deny gate_error" and "gatekeeper install" in answer.message
    shown = host.fire("PostToolUse", **search, tool_response=mcp_result({"kind": "lead"}))
    assert "[result_unreadable]" in shown["updatedToolOutput"][0]["text"]
    host.fire("PostToolUseFailure", **refund, error="The gateway gave up")
    assert host.gate_pids() == []
    copy.put_package()
    host.end_batch(refund, "The gateway gave up")
    assert host.before(REFUND, {"order": 1}).brief == HELD


def test_a_library_that_vanishes_before_its_first_use_refuses_until_it_is_back(installed):
    copy, host = installed
    host.write(copy.site / "referencing/__init__.py", "import its_other_half\n")
    call = host.before(FIND, {}).call
    assert "installation is incomplete" in host.returned(call, mcp_result({"kind": "order"}))
    (copy.site / "referencing/__init__.py").unlink()
    call = host.before(FIND, {"id": 2}).call
    assert "withh" not in host.returned(call, mcp_result({"kind": "order"}))
