"""Errors restrict: broken policies and unreadable events."""

import json

import pytest

RULE = (
    "version: 1\nrules:\n  - {id: no-search, when: {tool: WebSearch}, then: deny, message: Shut.}\n"
)
TOOL = "version: 1\ntargets: {orders: {description: Orders}}\ntools:\n  mcp__a__b:\n"
LS = ("Bash", {"command": "ls"})

# A policy, the position of its fault, and a word that the repair must hold.
BROKEN = {
    "unknown key": (RULE.replace("when", "wehn"), "3:21", "when"),
    "unknown value": (RULE.replace("deny", "denny"), "3:52", "deny"),
    "duplicate key": ("version: 1\nmode: enforce\nmode: monitor\n", "3:1", "mode"),
    "syntax": ("version: 1\nrules:\n\t- x\n", "3:1", ""),
    "newer version": ("version: 2\n", "1:10", "pgrade"),
    "wrong type": ("version: 1\nbudget: {calls: many}\n", "2:17", ""),
    "unknown target": (TOOL + "    target: order\n    effects: [read]\n", "5:13", "orders"),
    "unknown effect": (TOOL + "    target: orders\n    effects: [raed]\n", "6:15", "read"),
    "missing key": (TOOL + "    target: orders\n", "", "effects"),
    "unknown pack": ("version: 1\nextends: [builtin:codng]\n", "2:11", "coding"),
    "missing file": ("version: 1\nextends: [./absent.yaml]\n", "2:11", "absent.yaml"),
    "cycle": ("version: 1\nextends: [./policy.yaml]\n", "2:11", ""),
    "unknown rule": ("version: 1\ndisable: [pages-as-markdwn]\n", "2:11", "pages-as-markdown"),
    "bad regex": (RULE.replace("tool: WebSearch", "reason: '('"), "3:36", ""),
    "no verdict": (RULE.replace("then: deny, ", ""), "3:", "then"),
    "empty reroute": (RULE.replace("deny", "reroute"), "3:", "action"),
    "unknown action": (
        RULE.replace("deny", "reroute, action: web-markdwn"),
        "3:69",
        "web-markdown",
    ),
    "unknown slot": (
        "version: 1\npurposes:\n  p:\n    slots: {order: ['(\\d+)']}\n    permits:\n"
        "      - {target: web, effects: [fetch], arguments: {a: $ordr}}\n",
        "6:",
        "order",
    ),
}


@pytest.mark.parametrize(("policy", "position", "repair"), BROKEN.values(), ids=BROKEN)
def test_a_broken_policy_denies_with_the_position_and_the_repair(under, policy, position, repair):
    answer = under(policy, "Prompts still get through").run(*LS)
    assert answer.brief == "deny gate_error"
    assert repair in answer.message.partition(f"policy.yaml:{position}")[2] or not repair
    assert f"policy.yaml:{position}" in answer.message
    assert "Traceback" not in answer.message


def test_validate_reports_every_fault_in_one_run(under):
    host = under("version: 1\nmdoe: monitor\nbudget: {cals: 1}\nundeclared_tools: maybe\n")
    done = host.cli("validate", *host.policy_option)
    assert done.returncode == 2
    for position in ("2:1", "3:10", "4:19"):
        assert f"policy.yaml:{position}" in done.stdout + done.stderr
    assert under(RULE).cli("validate", *host.policy_option).returncode == 0


def test_a_broken_policy_can_be_repaired_with_the_users_word(under):
    host = under(RULE.replace("when", "wehn"))
    path = str(host.policy_file)
    assert host.run("Read", {"file_path": path}).verdict == "ask"
    assert (
        host.run("Edit", {"file_path": path, "old_string": "a", "new_string": "b"}).verdict == "ask"
    )
    assert host.run("Bash", {"command": "gatekeeper validate"}).verdict == "ask"
    assert host.run("Bash", {"command": "gatekeeper validate; rm a"}).verdict == "deny"
    assert host.run("Read", {"file_path": str(host.project / "a")}).verdict == "deny"
    host.policy_file.write_text(RULE)
    assert host.run(*LS).brief == "pass"


def test_a_missing_policy_or_a_broken_project_layer_denies(under):
    host = under(RULE)
    host.policy_file.unlink()
    answer = host.run(*LS)
    assert answer.verdict == "deny" and "policy.yaml" in answer.message
    host = under(RULE)
    host.write(host.project / ".gatekeeper/theirs.yaml", "version: 1\nrulez: []\n")
    answer = host.run(*LS)
    assert answer.verdict == "deny" and "theirs.yaml:2:1" in answer.message


def test_an_edit_of_the_same_length_counts_at_once(under):
    host = under(RULE)
    for number in range(5):
        host.policy_file.write_text(RULE.replace("no-search", f"rule-{number}"))
        assert host.run("WebSearch", {"query": "q"}).code == f"rule-{number}"


def test_a_policy_as_windows_saves_it_is_the_same_policy(under):
    host = under("")
    host.policy_file.write_bytes(RULE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert host.run("WebSearch", {"query": "q"}).brief == "deny no-search"


def call_with(host, tool_input):
    event = host.payload("PreToolUse", tool_name="Bash", tool_use_id="t", tool_input="@")
    return json.dumps(event).replace('"@"', tool_input).encode()


UNREADABLE = {
    "empty": lambda host: b"",
    "not UTF-8": lambda host: b"\xff\xfe",
    "not an object": lambda host: b"[]",
    "cut short": lambda host: call_with(host, "{}")[:-9],
    "no input": lambda host: call_with(host, "null"),
    "deep": lambda host: call_with(host, "[" * 100_000 + "]" * 100_000),
    "over 32 MB": lambda host: call_with(host, json.dumps({"command": "a" * 34_000_000})),
}


@pytest.mark.parametrize("make", UNREADABLE.values(), ids=UNREADABLE)
def test_an_unreadable_call_is_denied_and_an_unreadable_prompt_is_not(under, make):
    host = under("")
    output = host.send("PreToolUse", make(host), "Bash")
    assert output["permissionDecision"] == "deny"
    assert output["permissionDecisionReason"].startswith("gatekeeper deny [gate_error]:")
    assert "Traceback" not in output["permissionDecisionReason"]
    assert "permissionDecision" not in host.send("UserPromptSubmit", make(host)[:-1])
    assert host.run(*LS).brief == "pass"


@pytest.mark.parametrize(
    ("tool", "args"), [("Bash", {"command": 7}), ("Read", {"file_path": ["a"]}), ("Write", {})]
)
def test_a_built_in_call_of_the_wrong_shape_is_stopped(under, tool, args):
    assert under("").run(tool, args).stopped


def test_half_a_surrogate_pair_is_only_text(under):
    host = under("")
    assert host.send("PreToolUse", call_with(host, r'{"command": "echo \ud83d"}'), "Bash") == {}


def test_a_name_that_no_file_can_have_is_an_error_with_its_position(make_host):
    host = make_host(install=False)
    policy = host.write(host.project / "policy.yaml", 'extends: ["team\\0a.yaml"]\n')
    done = host.cli("validate", "--policy", policy)
    assert done.returncode == 2
    assert "policy.yaml:1:11: error: no file can have this name" in done.stdout + done.stderr
