"""`gatekeeper test`, and the examples' tests both through it and as Claude Code's events."""

import pytest
import yaml
from support import EXAMPLES
from support.host import BASH_OUTPUT, TIMEOUT, mcp_result

SUITES = [EXAMPLES / f"{name}/{name}.tests.yaml" for name in ("spec-lookup", "deployments")]
POLICY = """version: 1
targets: {orders: {description: Orders}}
tools:
  mcp__shop__find: {target: orders, effects: [read], returns: {schema: {required: [order]}}}
rules:
  - id: no-search
    when: {tool: WebSearch}
    then: deny
    message: Shut.
    examples:
      match: [{call: WebSearch, args: {query: q}}]
      no_match: [{call: Read, args: {file_path: a}}]
"""
SEARCH = "call: WebSearch, args: {query: q}"
FIND = "call: mcp__shop__find, args: {n: 1}, expect: pass, result: [{order: kept}, {lead: gone}]"


@pytest.fixture(scope="module")
def bare(make_module_host):
    return make_module_host(install=False)


def run_test(host, step, policy=POLICY):
    host.write(host.project / "p.yaml", policy)
    suite = f"policy: p.yaml\ntests:\n  - name: my test\n    steps:\n      - {{{step}}}\n"
    done = host.cli("test", host.write(host.project / "p.tests.yaml", suite))
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    "step",
    [
        f"{SEARCH}, expect: deny, code: no-search, says: [Shut.]",
        f"{FIND}, sends: {{n: 1}}, shows: [kept], hides: [gone]",
    ],
)
def test_a_test_that_holds_exits_0_and_stores_nothing(bare, step):
    assert run_test(bare, step)[0] == 0
    assert not bare.state.exists()


@pytest.mark.parametrize(
    "step",
    [
        f"{SEARCH}, expect: pass",
        f"{SEARCH}, expect: deny, code: another",
        f"{SEARCH}, expect: deny, says: [Open.]",
        f"{FIND}, sends: {{n: 2}}",
        f"{FIND}, shows: [gone]",
        f"{FIND}, hides: [kept]",
        "call: Bash, args: {command: 7}, expect: deny",  # the gate's own error is no denial
    ],
)
def test_each_expectation_can_fail(bare, step):
    status, shown = run_test(bare, step)
    assert status == 1 and "my test" in shown and "p.tests.yaml:5" in shown


@pytest.mark.parametrize(
    ("old", "new"), [("call: WebSearch", "call: Glob"), ("call: Read", "call: WebSearch")]
)
def test_a_wrong_example_of_a_rule_fails(bare, old, new):
    status, shown = run_test(bare, f"{SEARCH}, expect: deny", POLICY.replace(old, new))
    assert status == 1 and "no-search" in shown


def test_a_bad_file_exits_2(bare):
    status, shown = run_test(bare, f"{SEARCH}, expcet: deny")
    assert status == 2 and "p.tests.yaml:5" in shown and "expect" in shown
    status, shown = run_test(bare, f"{SEARCH}, expect: deny", POLICY.replace("when", "wehn"))
    assert status == 2 and "p.yaml:7" in shown
    assert bare.cli("test", "absent.tests.yaml").returncode == 2


@pytest.mark.parametrize("suite", SUITES, ids=lambda path: path.parent.name)
def test_an_example_passes_its_tests(bare, suite):
    done = bare.cli("test", suite)
    assert done.returncode == 0, done.stdout + done.stderr


def finish(host, answer, step):
    """Send the events that follow the decision, and return what the model is given."""
    call, outcome = answer.call, step.get("outcome")
    if answer.decision == "deny":
        host.end_batch(call, f"PreToolUse:{call['tool_name']} hook error: {answer.message}")
    elif outcome == "refused":
        host.refused(call)
    elif outcome == "interrupted":
        host.interrupt()
    elif outcome == "timeout" or "error" in step:
        return host.failed(call, step.get("error", TIMEOUT))
    elif outcome != "running":
        result = mcp_result(step.get("result", {})) if "mcp_server" in call else BASH_OUTPUT
        return host.returned(call, result)
    return answer.message


def play_call(host, step):
    args = step.get("args", {}) | ({"_reason": step["reason"]} if step.get("reason") else {})
    answer = host.before(step["call"], args, step.get("said", ""), step.get("agent", ""))
    assert (answer.verdict, answer.code) == (step["expect"], step.get("code", answer.code)), step
    assert all(text in answer.message for text in step.get("says", [])), answer.message
    assert answer.call["tool_input"] == step.get("sends", answer.call["tool_input"])
    given = finish(host, answer, step)
    assert all(text in given for text in step.get("shows", [])), given
    assert not any(text in given for text in step.get("hides", [])), given


@pytest.mark.parametrize("path", SUITES, ids=lambda path: path.parent.name)
def test_the_hooks_events_agree_with_an_examples_tests(make_host, path):
    suite = yaml.safe_load(path.read_text(encoding="utf-8"))
    host = make_host(path.parent / suite["policy"], in_process=True)
    for test in suite["tests"]:
        host.new_conversation()
        for step in test["steps"]:
            if "prompt" in step:
                host.prompt(step["prompt"])
            elif "notification" in step:
                host.notify(step["notification"])
            else:
                play_call(host, step)
        if any(
            "outcome" in step or step.get("call") == "mcp__ops__scale" for step in test["steps"]
        ):
            host.forget()  # holds and windows outlive a conversation
