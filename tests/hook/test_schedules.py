"""A prompt that the model scheduled grants nothing, until its job is over."""

import pytest

from gatekeeper import Gate
from gatekeeper.core.purposes.schedules import LIFETIME
from gatekeeper.workspace import Invocation

POLICY = """version: 1
targets: {orders: {description: Orders}}
tools:
  mcp__shop__refund: {target: orders, effects: [write]}
  mcp__shop__find: {target: orders, effects: [read]}
purposes:
  refund: {prompt: [refund], permits: [{target: orders, effects: [read, write]}]}
  look: {prompt: [status], permits: [{target: orders, effects: [read]}]}
"""
WIDE, NARROW = "Refund order 7", "Check the status"
JOB = {"cron": "*/5 * * * *", "prompt": WIDE}


@pytest.fixture
def host(under):
    host = under(POLICY)
    yield host
    host.forget()  # a durable job outlives its conversation


def schedule(host, args, tool="CronCreate", **ending):
    host.run(tool, args, approve=True, **(ending or {"result": {"id": "c1"}}))


def refunds_after(host, *prompts):
    for prompt in prompts:
        host.prompt(prompt)
    return not host.run("mcp__shop__refund", {"order": 7}).stopped


def test_a_job_that_repeats_never_grants(host):
    schedule(host, JOB)
    assert [refunds_after(host, NARROW, WIDE) for _ in range(3)] == [False] * 3


@pytest.mark.parametrize(
    ("tool", "args"),
    [("CronCreate", JOB | {"recurring": False}), ("ScheduleWakeup", {"prompt": WIDE})],
)
def test_a_job_that_fires_once_is_over_after_that(host, tool, args):
    schedule(host, args, tool)
    assert [refunds_after(host, NARROW, WIDE) for _ in range(2)] == [False, True]


def test_two_jobs_with_the_same_words_fire_twice(host):
    for id in ("c1", "c2"):
        schedule(host, JOB | {"recurring": False, "cron": f"{id[1]} * * * *"}, result={"id": id})
    assert [refunds_after(host, NARROW, WIDE) for _ in range(3)] == [False, False, True]


@pytest.mark.parametrize(
    ("id", "ending", "is_over"),
    [("c1", {"result": {}}, True), ("c2", {"result": {}}, False), ("c1", {"error": "No"}, False)],
)
def test_a_job_is_over_once_it_is_cancelled(host, id, ending, is_over):
    schedule(host, JOB | {"durable": True})
    host.new_conversation()
    host.prompt("Stop that job")
    schedule(host, {"id": id}, "CronDelete", **ending)
    assert refunds_after(host, NARROW, WIDE) == is_over


@pytest.mark.parametrize(
    ("tool", "ending", "is_over"),
    [
        ("ScheduleWakeup", {"result": {}}, True),
        ("ScheduleWakeup", {"error": "No"}, False),
        ("CronCreate", {"result": {}}, False),
    ],
)
def test_a_stop_ends_the_wakeups_and_no_other_job(host, tool, ending, is_over):
    schedule(host, {"prompt": WIDE}, tool)
    schedule(host, {"stop": True, "prompt": WIDE}, "ScheduleWakeup", **ending)
    assert refunds_after(host, NARROW, WIDE) == is_over


def test_a_job_that_could_not_be_made_is_none(host):
    schedule(host, JOB, error="Invalid cron expression")
    assert refunds_after(host, NARROW, WIDE)


@pytest.mark.parametrize("durable", [False, True])
def test_only_a_durable_job_reaches_another_conversation(host, durable):
    schedule(host, JOB | {"durable": durable})
    host.new_conversation()
    assert refunds_after(host, NARROW, WIDE) != durable


def test_words_that_may_be_a_jobs_keep_no_wider_purpose(host):
    schedule(host, JOB | {"prompt": NARROW})
    assert refunds_after(host, WIDE)
    assert not refunds_after(host, NARROW)
    assert host.run("mcp__shop__find", {}).brief == "pass"


def test_a_job_expires(tmp_path):
    (tmp_path / "policy.yaml").write_text(POLICY)
    now = [1e9]
    invocation = Invocation.here(str(tmp_path / "policy.yaml"), alone=True)
    gate = Gate(None, invocation, clock=lambda: now[0])
    first = gate.session()
    first.returned(first.before("CronCreate", JOB | {"durable": True}), {"id": "c1"})
    for passed, refused in ((LIFETIME - 1, True), (2, False)):
        now[0] += passed
        session = gate.session()
        session.prompt(NARROW)
        session.prompt(WIDE)
        assert (session.before("mcp__shop__refund", {}).verdict != "pass") == refused
