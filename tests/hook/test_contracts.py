"""Tool contracts, grants and reasons, before a call."""

import grp
import json
import os
import pwd

import pytest

TARGETS = """
targets:
  orders: {description: Orders, words: [order, 注文]}
  stock: {description: Stock}
"""
FIND = "mcp__shop__find"


def contract(keys="", top=""):
    return f"{TARGETS}tools:\n  {FIND}: {{target: orders, effects: [read], {keys}}}\n{top}\n"


def test_a_call_that_passes_gets_no_output_at_all(under):
    host = under(contract())
    call = {"tool_name": FIND, "tool_input": {"order": 1}, "tool_use_id": "t1"}
    assert host.fire("PreToolUse", **call) == {}


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("", "pass"),
        ("undeclared_tools: pass", "pass"),
        ("undeclared_tools: ask", "ask undeclared_tool"),
        ("undeclared_tools: deny", "deny undeclared_tool"),
    ],
)
def test_undeclared_tools(under, setting, expected):
    host = under(contract(top=setting))
    assert host.run("mcp__clock__now", {}).brief == expected
    assert host.run("SomeFutureTool", {}).brief == expected
    assert host.run(FIND, {}).brief == "pass"
    assert host.run("Bash", {"command": "ls"}).brief == "pass"
    assert host.run("ToolSearch", {"query": "x"}).brief == "pass"


def test_an_exact_name_beats_a_glob_and_a_longer_glob_a_shorter_one(under):
    host = under(f"""{TARGETS}
grants: [{{agents: [Nobody], permissions: [short, long, exact]}}]
tools:
  mcp__shop__*: {{target: orders, effects: [read], permissions: [short]}}
  mcp__shop__get_one: {{target: orders, effects: [read]}}
  mcp__shop__get_*: {{target: orders, effects: [read], permissions: [long]}}
""")
    assert host.run("mcp__shop__get_one", {}).brief == "pass"
    assert "long" in host.run("mcp__shop__get_all", {}).message
    assert "short" in host.run("mcp__shop__put", {}).message


CASES = f"""{TARGETS}
grants: [{{agents: [main], permissions: [count]}}]
tools:
  mcp__shop__do:
    target: orders
    effects: [delete]
    cases:
      - {{args: {{op: [get, list]}}, effects: [read]}}
      - {{args: {{op: count, where.table: stock}}, target: stock, permissions: [count]}}
      - {{args: {{op: get}}, effects: [destroy]}}
      - {{args: {{ids: {{type: integer, maximum: 9}}}}, effects: [read]}}
rules:
  - {{id: deletes, when: {{effect: delete, target: orders}}, then: deny, message: "No."}}
  - {{id: destroys, when: {{effect: destroy}}, then: deny, message: "No."}}
  - {{id: stock, when: {{target: stock}}, then: ask, message: "Sure?"}}
"""


@pytest.mark.parametrize(
    ("args", "agent", "expected"),
    [
        ({"op": "get"}, "", "pass"),  # the first case that matches, not the third
        ({"op": "list"}, "", "pass"),
        ({"op": "drop"}, "", "deny deletes"),
        ({}, "", "deny deletes"),  # a missing field never matches
        ({"op": "count", "where": {"table": "stock"}}, "", "ask stock"),
        ({"op": "count", "where": {"table": "stock"}}, "Explore", "deny no_permission"),
        ({"op": "count", "where": "stock"}, "", "deny deletes"),
        ({"ids": [1, 2]}, "", "pass"),
        ({"ids": [1, 10]}, "", "deny deletes"),  # a case needs every element
        ({"op": ["get", "drop"]}, "", "deny deletes"),
    ],
)
def test_the_first_matching_case_replaces_the_contracts_keys(under, args, agent, expected):
    assert under(CASES).run("mcp__shop__do", args, agent=agent).brief == expected


ME, MY_GROUP = (
    json.dumps(pwd.getpwuid(os.getuid()).pw_name),
    json.dumps(grp.getgrgid(os.getgid()).gr_name),
)
GRANTS = {
    "everyone": ("", "", True),
    "user": (f"users: [{ME}]", "", True),
    "other user": ("users: [somebody-else]", "", False),
    "group": (f"groups: [other-group, {MY_GROUP}]", "", True),
    "other group": ("groups: [other-group]", "", False),
    "main": ("agents: [main]", "", True),
    "main only": ("agents: [main]", "Explore", False),
    "subagent": ("agents: [Explore]", "Explore", True),
    "subagent only": ("agents: [Explore]", "", False),
    "both hold": (f"users: [{ME}], agents: [Explore]", "Explore", True),
    "one of two holds": (f"users: [{ME}], groups: [other-group]", "", False),
}


@pytest.mark.parametrize(("selectors", "agent", "granted"), GRANTS.values(), ids=GRANTS)
def test_grants(under, selectors, agent, granted):
    grants = f"grants: [{{permissions: [orders.read], {selectors}}}]"
    answer = under(contract("permissions: [orders.read]", grants)).run(FIND, {}, agent=agent)
    assert answer.brief == ("pass" if granted else "deny no_permission")
    assert granted or "orders.read" in answer.message


def test_the_caller_needs_every_permission_and_cannot_claim_a_user_by_a_variable(under):
    grants = "grants: [{permissions: [a]}, {users: [boss], permissions: [b]}]"
    host = under(contract("permissions: [a, b]", grants))
    host.env |= {"USER": "boss", "LOGNAME": "boss"}
    assert host.run(FIND, {}).brief == "deny no_permission"


SCHEMA = """arguments: {type: object, required: [order], additionalProperties: false,
    properties: {order: {type: integer}, token: {type: string, maxLength: 4}}}"""


@pytest.mark.parametrize(
    ("args", "named"),
    [({}, "order"), ({"order": "7"}, "order"), ({"order": 7, "sync": True}, "sync")],
)
def test_bad_arguments_are_named(under, args, named):
    answer = under(contract(SCHEMA)).run(FIND, args)
    assert answer.brief == "deny bad_arguments"
    assert named in answer.message


def test_the_reason_is_stripped_before_validation_and_grants_nothing(under):
    answer = under(contract(SCHEMA)).run(FIND, {"order": 7, "_reason": "Find the order"})
    assert (answer.decision, answer.call["tool_input"]) == ("pass", {"order": 7})


def test_the_reason_is_stripped_from_an_undeclared_tool_and_from_a_call_that_asks(under):
    for setting, decision in (("pass", "pass"), ("ask", "ask")):
        host = under(f"undeclared_tools: {setting}")
        answer = host.run("mcp__clock__now", {"zone": "UTC", "_reason": "Tell the time"})
        assert (answer.decision, answer.call["tool_input"]) == (decision, {"zone": "UTC"})


@pytest.mark.parametrize(
    ("args", "said", "expected"),
    [
        ({}, "", "deny no_reason"),
        ({"_reason": "  "}, "", "deny no_reason"),
        ({"_reason": "Find the ORDER"}, "", "pass"),
        ({"_reason": "注文を探す"}, "", "pass"),
        ({"_reason": "Just curious"}, "", "deny reason_mismatch"),
        ({}, "I will look for the order.", "pass"),
        ({}, "Let me try this.", "deny reason_mismatch"),
        ({"_reason": "Just curious"}, "I will look for the order.", "deny reason_mismatch"),
    ],
)
@pytest.mark.parametrize("agent", ["", "Explore"])
def test_a_required_reason(under, args, said, agent, expected):
    host = under(contract("reason: required"))
    assert host.run(FIND, args, said=said, agent=agent).brief == expected


def test_text_from_an_earlier_message_is_no_reason(under):
    host = under(contract("reason: required"))
    assert host.run(FIND, {"order": 1}, said="I will look for the order.").brief == "pass"
    answer = host.run(FIND, {"order": 2})
    assert answer.brief == "deny no_reason"
    assert "_reason" in answer.message


def test_a_policy_can_add_to_the_contract_of_a_built_in_tool(under):
    host = under("""
grants: [{agents: [main], permissions: [search]}]
tools:
  Bash: {reason: required}
  WebSearch: {permissions: [search], arguments: {required: [allowed_domains]}}
  Glob: {purpose: required}
""")
    assert host.run("Bash", {"command": "ls"}).brief == "deny no_reason"
    assert host.run("Bash", {"command": "ls", "description": "List files"}).brief == "pass"
    search = {"query": "q", "allowed_domains": ["docs.example"]}
    assert host.run("WebSearch", search).brief == "pass"
    assert host.run("WebSearch", {"query": "q"}).brief == "deny bad_arguments"
    assert host.run("WebSearch", search, agent="Explore").brief == "deny no_permission"
    assert host.run("Glob", {"pattern": "*"}).brief == "deny no_purpose"


def test_the_checks_run_in_order_and_a_later_denial_beats_an_earlier_ask(under):
    top = """
grants: [{agents: [main], permissions: [p]}]
rules:
  - {id: asks, when: {tool: mcp__shop__find}, then: ask, message: "Sure?"}
  - {id: stops, when: {args: {stop: true}}, then: deny, message: "No."}
"""
    host = under(contract(f"permissions: [p], reason: required, {SCHEMA}", top))
    assert host.run(FIND, {"stop": True}, agent="Explore").brief == "deny stops"
    assert host.run(FIND, {}, agent="Explore").brief == "deny no_permission"
    assert host.run(FIND, {}).brief == "deny bad_arguments"
    assert host.run(FIND, {"order": 1}).brief == "deny no_reason"
    assert host.run(FIND, {"order": 1, "_reason": "the order"}).brief == "ask asks"


@pytest.mark.parametrize("effects", ["[read]", "[send]", "[read, send]"])
def test_rules_cover_the_paths_and_urls_that_a_contract_names(under, effects):
    rules = """
rules:
  - {id: files, when: {path: "{project}/private/**"}, then: deny, message: Shut.}
  - {id: hosts, when: {host: leak.example}, then: deny, message: Shut.}
"""
    host = under(contract("paths: [files], urls: [options.hook]", rules).replace("[read]", effects))
    assert host.run(FIND, {"files": ["a", "x/../private/b"]}).brief == "deny files"
    assert host.run(FIND, {"options": {"hook": "https://LEAK.example/a"}}).brief == "deny hosts"
    assert host.run(FIND, {"files": ["a"], "note": "private/b leak.example"}).brief == "pass"


def test_a_built_in_tools_own_field_is_its_reason(under):
    host = under("""
tools: {WebFetch: {reason: required}}
rules: [{id: why, when: {reason: paywall}, then: deny, message: Shut.}]
""")
    url = {"url": "https://docs.example/"}
    assert host.before("WebFetch", url | {"prompt": "How do I connect?"}).brief == "pass"
    assert host.before("WebFetch", url | {"prompt": "Get round the paywall"}).brief == "deny why"
    assert host.before("Bash", {"command": "ls"}, said="Past the paywall now.").brief == "deny why"
