"""The state folder's disk is full or read-only."""

import pytest
from support import isolation
from support.faults import FIND, HELD, LS, POLICY, REFUND, SmallDisk, afresh, hold
from support.host import Host, mcp_result

LOST = "The gateway gave up"


@pytest.fixture
def small(tmp_path):
    if not isolation.available():
        pytest.skip("needs Linux with unprivileged user namespaces")
    host = Host(tmp_path, POLICY)
    disk = SmallDisk(host)
    try:
        yield afresh(host), disk
    finally:
        host.close()
        disk.close()


def test_on_a_full_disk_no_call_runs_without_its_record_and_none_is_counted(small):
    host, disk = small
    disk.fill()
    answer = host.run(FIND, {"id": 0})
    assert answer.brief == "deny gate_error" and "disk" in answer.message
    disk.fill()  # closing the ledger has freed some room
    answers = [host.before(*LS) for _ in range(30)]  # until the log's last page is full
    assert answers[-1].brief == "deny gate_error" and "No space left" in answers[-1].message
    logged = {entry.get("call") for entry in disk.audit()}
    assert all(each.call["tool_use_id"] in logged for each in answers if each.brief == "pass")
    disk.mend()
    later = [host.run(FIND, {"id": number}).brief for number in range(4)]
    assert later == ["pass"] * 3 + ["deny budget_spent"]


@pytest.mark.parametrize("inodes", [False, True], ids=["no room", "no inodes"])
def test_an_outcome_that_meets_a_full_disk_is_still_held(small, inodes):
    host, disk = small
    lost, done, refused = (host.before(REFUND, {"order": order}).call for order in (1, 2, 3))
    disk.fill(inodes=inodes)
    assert (
        "do not resend" in host.fire("PostToolUseFailure", **lost, error=LOST)["additionalContext"]
    )
    host.returned(done, mcp_result({}))
    host.end_batch(refused, "The user refused.")
    disk.mend()
    if not inodes:
        host.crash()
    host.end_batch(lost, LOST)
    assert [host.before(REFUND, {"order": n}).brief for n in (1, 2, 3)] == [HELD, "pass", "pass"]


def test_a_recovery_on_a_full_disk_changes_nothing_and_can_be_repeated(small):
    host, disk = small
    hold(host, 1)
    host.close()
    ledger = disk.inside / "gatekeeper/ledger.sqlite"
    ledger.write_bytes(damaged := b"x" * 100 + ledger.read_bytes()[100:])
    disk.fill()
    done = host.cli("settle", "--recover")
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert ledger.read_bytes() == damaged
    disk.mend()
    assert "order = 1" in host.cli("settle", "--recover").stdout


def test_a_read_only_disk_refuses_calls_withholds_results_and_loses_nothing(small):
    host, disk = small
    search = host.before(FIND, {}).call
    hold(host, 1)
    host.crash()
    disk.protect()
    for call in (LS, (REFUND, {"order": 1})):
        answer = host.before(*call)
        assert answer.brief == "deny gate_error" and str(host.state) in answer.message
    shown = host.fire("PostToolUse", **search, tool_response=mcp_result({"kind": "lead"}))
    assert "[result_unreadable]" in shown["updatedToolOutput"][0]["text"]
    assert "permissionDecision" not in host.fire("UserPromptSubmit", prompt="What is wrong?")
    disk.mend()
    assert host.before(REFUND, {"order": 1}).brief == HELD
