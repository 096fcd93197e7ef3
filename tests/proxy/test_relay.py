"""What the proxy means, with no process and no transport."""

import json

import pytest
from support.made_up import KEY_LINES, TOKEN, private_key
from support.proxy import ASKS, POLICY, YES, code_of, text_of

from gatekeeper.hosts.proxy import messages

MODERN = {messages.VERSION: "2026-07-28", messages.CAPABILITIES: ASKS}
PUBLIC, PRIVATE = {"kind": "public", "x": "shown"}, {"kind": "private", "x": "CANARY"}
BIG = {"order": "big"}
PURPOSES = POLICY.replace("effects: [write],", "effects: [write], purpose: required,") + (
    """purposes:
  refunds:
    description: Refund an order
    prompt: refund
    slots: {order: 'order (\\d+)'}
    permits: [{target: orders, effects: [read, write], arguments: {order: $order}}]
"""
)


def listed(wire, *names):
    wire.request("tools/list")
    tools = [{"name": each, "inputSchema": {"type": "object"}} for each in names]
    return [each["name"] for each in wire.reply({"tools": tools})["result"]["tools"]]


@pytest.mark.parametrize(
    "method", ["resources/read", "prompts/get", "completion/complete", "ping", "acme/unheard-of"]
)
def test_other_messages_pass_unchanged_both_ways(connect, method):
    wire, body = connect(), {"_meta": {"a/b": [1, None]}, "cursor": "c", "n": 2**70}
    for send, other, at, back in [
        (wire.client, wire.server, "to_server", "to_client"),
        (wire.server, wire.client, "to_client", "to_server"),
    ]:
        for message in ({"id": "7", "method": method}, {"method": f"notifications/{method}"}):
            send(**message, params=body)
            assert getattr(wire, at) == [{"jsonrpc": "2.0", **message, "params": body}]
        other(id="7", result=body)
        assert getattr(wire, back) == [{"jsonrpc": "2.0", "id": "7", "result": body}]


def test_a_call_loses_only_the_gates_arguments(connect):
    wire, meta = connect(), {"progressToken": 4}
    wire.call("find", {"q": 1, "_reason": "why", "_purpose": "x"}, _meta=meta)
    assert wire.to_server[0]["params"] == {"name": "find", "arguments": {"q": 1}, "_meta": meta}
    result = {"content": [{"type": "text", "text": json.dumps(PUBLIC)}], "_meta": {"k": 1}}
    assert wire.reply(result)["result"] == result


def test_a_page_of_tools_keeps_all_else_and_gains_the_gates_arguments(connect):
    wire = connect()
    schema = {"type": "object", "properties": {"q": {}}, "additionalProperties": False}
    tool = {"name": "find", "inputSchema": schema, "annotations": {"readOnlyHint": True}}
    wire.request("tools/list", cursor="1")
    page = wire.reply({"tools": [tool, {"name": "wipe"}], "nextCursor": "2"})["result"]
    properties = page["tools"][0]["inputSchema"]["properties"]
    assert [properties.pop(each)["type"] for each in ("_reason", "_purpose")] == ["string"] * 2
    assert page == {"tools": [tool], "nextCursor": "2"}
    assert code_of(wire.call("wipe", {})) == "no-wipe" and not wire.to_server


@pytest.mark.parametrize(
    ("lines", "hidden"),
    [
        ("rules: [{id: r, when: {tool: 'mcp__shop__*'}, then: deny}]", "get sql multi admin a.b"),
        ("rules: [{id: r, when: {tool: mcp__shop__a_b}, then: deny}]", "admin a.b"),
        ("rules: [{id: r, when: {effect: [write, destroy]}, then: deny}]", "admin"),
        ("rules: [{id: r, when: {target: t}, unless: {effect: read}, then: deny}]", "admin"),
        ("rules: [{id: r, when: {target: t}, unless: {args: {a: 1}}, then: deny}]", "admin"),
        ("rules: [{id: r, when: {target: t, args: {a: 1}}, then: deny}]", "admin"),
        ("rules: [{id: r, when: {target: t}, then: ask}]", "admin"),
        ("rules: [{id: r, when: {target: t}, then: deny, mode: monitor}]", "admin"),
        ("undeclared_tools: deny", "admin a.b"),
        ("mode: monitor", ""),
    ],
)
def test_only_tools_that_no_call_could_get_through_are_hidden(connect, lines, hidden):
    policy = f"""version: 1
targets: {{t: {{description: T}}}}
grants: [{{permissions: [root], users: [somebody-else]}}]
tools:
  mcp__shop__get: {{target: t, effects: [read]}}
  mcp__shop__sql: {{target: t, effects: [read, write, destroy], sql: query}}
  mcp__shop__multi: {{target: t, effects: [write], cases: [{{args: {{a: 1}}, effects: [read]}}]}}
  mcp__shop__admin: {{target: t, effects: [read], permissions: [root]}}
{lines}
"""
    names = ["get", "sql", "multi", "admin", "a.b"]
    assert listed(connect(policy), *names) == [e for e in names if e not in hidden.split()]


@pytest.mark.parametrize(
    "answer",
    [
        {"result": {"action": "decline"}},
        {"result": {"action": "cancel"}},
        {"result": {"action": "accept", "content": {}}},
        {"result": {"action": "accept", "content": {"approve": False}}},
        {"error": {"code": -32601, "message": "no"}},
    ],
)
def test_a_question_runs_the_call_only_on_a_yes(connect, answer):
    wire = connect()
    question = wire.call("refund", BIG)
    assert "A big one." in question["params"]["message"] and not wire.to_server
    refusal = wire.client(id=question["id"], **answer)
    assert refusal["id"] == wire.id and refusal["result"]["isError"] and not wire.to_server
    wire.client(id=question["id"], result=YES)
    assert not wire.to_server
    wire.client(id=wire.call("refund", BIG)["id"], result=YES)
    assert wire.to_server[0]["params"]["arguments"] == BIG


@pytest.mark.parametrize("capabilities", [{}, {"elicitation": {"url": {}}}])
def test_a_client_that_cannot_ask_is_refused(connect, capabilities):
    refusal = connect(capabilities=capabilities).call("refund", BIG)
    assert code_of(refusal) == "big" and "cannot ask" in text_of(refusal)


def test_a_call_that_is_cancelled_during_its_question_leaves_no_hold(connect):
    wire = connect()
    question = wire.call("refund", BIG)
    assert wire.cancel()["params"] == {"requestId": question["id"]} and not wire.to_server
    assert wire.call("refund", {"order": "1"}) is None


def test_with_no_handshake_a_yes_counts_only_for_the_call_that_was_asked_about(connect):
    wire = connect(capabilities={})
    yes = {"inputResponses": {"gatekeeper": YES}, "_meta": MODERN}
    for state in ("made-up", None):
        asked = wire.call("refund", BIG, requestState=state, **yes)["result"]
        assert asked["resultType"] == "input_required" and not wire.to_server
    state = asked["requestState"]
    assert wire.call("refund", BIG | {"more": 1}, requestState=state, **yes) and not wire.to_server
    assert wire.call("refund", BIG, requestState=state, **yes) is None
    assert wire.to_server[0]["params"] == {"name": "refund", "arguments": BIG, "_meta": MODERN}


def test_a_call_for_which_the_server_needs_input_is_counted_once(connect):
    wire, more = connect(), {}
    for state in "abcd":
        assert wire.call("refund", {"order": "1", "_reason": "r"}, _meta=MODERN, **more) is None
        assert wire.to_server[0]["params"].items() >= {"arguments": {"order": "1"}, **more}.items()
        needed = {"resultType": "input_required", "requestState": state}
        assert wire.reply(needed)["result"] == needed
        more = {"requestState": state}


def test_budgets_are_spent(connect):
    wire = connect()
    for order in "123":
        assert wire.call("refund", {"order": order}) is None and wire.returns("done")
    assert code_of(wire.call("refund", {"order": "4"})) == "budget_spent"


@pytest.mark.parametrize(
    "end",
    [
        lambda wire: wire.cancel(),
        lambda wire: [wire.cancel(), wire.server(id=wire.id, error={"code": 0, "message": "Off"})],
        lambda wire: wire.take(wire.relay.server_closed()),
        lambda wire: wire.server(id=wire.id, error={"code": -32603, "message": "timed out"}),
        lambda wire: wire.returns("504 from upstream", isError=True),
    ],
)
def test_a_change_with_no_answer_leaves_a_hold(connect, end):
    wire = connect()
    wire.call("refund", {"order": "1"})
    end(wire)
    assert code_of(wire.call("refund", {"order": "1"})) == "outcome_unknown"


def test_a_late_result_settles_the_hold_and_is_not_shown(connect):
    wire = connect()
    wire.call("refund", {"order": "1"})
    wire.cancel()
    assert wire.to_server[0]["method"] == "notifications/cancelled"
    assert wire.returns("done") is None
    assert code_of(wire.call("refund", {"order": "1"})) == "already_applied"


def test_a_plain_failure_and_a_cancel_after_the_end_leave_no_hold(connect):
    wire = connect()
    wire.call("refund", {"order": "1"})
    assert text_of(wire.returns("No such order", isError=True)).startswith("No such order")
    wire.cancel()
    assert wire.call("refund", {"order": "1"}) is None


@pytest.mark.parametrize(
    ("structured", "left"),
    [({"result": [PUBLIC, PRIVATE]}, {"result": [PUBLIC]}), (PUBLIC, PUBLIC), (PRIVATE, None)],
)
def test_neither_form_of_a_result_goes_unchecked(connect, structured, left):
    wire = connect()
    wire.call("find", {})
    shown = wire.returns(PRIVATE, structuredContent=structured)["result"]
    assert "CANARY" not in json.dumps(shown) and shown.get("structuredContent") == left
    assert shown.get("isError", False) is (left is None)


@pytest.mark.parametrize(
    "reply",
    [
        {"result": {"isError": True, "content": [{"type": "text", "text": f"Clash: {text}"}]}}
        for text in (json.dumps(PRIVATE), json.dumps({"error": 1, "rows": [json.dumps(PRIVATE)]}))
    ]
    + [{"error": {"code": 1, "message": "Clash", "data": {"found": PRIVATE}}}],
)
def test_records_are_taken_out_of_an_error(connect, reply):
    wire = connect()
    wire.call("find", {})
    shown = wire.server(id=wire.id, **reply)
    assert "CANARY" not in json.dumps(shown) and text_of(shown).startswith("Clash")
    assert code_of(shown) == "result_mismatch"


def test_records_in_text_are_taken_out_of_an_error(connect):
    wire = connect(POLICY.replace("returns: {", "returns: {pattern: 'kind=(?P<kind>\\w+).*', "))
    wire.call("find", {})
    shown = text_of(wire.returns("kind=public shown\nkind=private CANARY", isError=True))
    assert "shown" in shown and "CANARY" not in shown


def test_an_error_that_holds_no_record_is_shown(connect):
    wire = connect()
    wire.call("find", {})
    error = {"code": 1, "message": '{"error": "no such order"}', "data": {"near": PUBLIC}}
    shown = wire.server(id=wire.id, error=error)["error"]
    assert shown["message"].startswith(error["message"]) and shown["data"] == error["data"]


@pytest.mark.parametrize("is_error", [False, True])
def test_secrets_are_masked(connect, is_error):
    wire, key = connect(), private_key(KEY_LINES)
    wire.call("other", {})
    shown = json.dumps(wire.returns(key, structuredContent={"key": key}, isError=is_error))
    assert KEY_LINES[0] not in shown and "masked-secret" in shown


def test_the_result_of_a_task_is_checked_each_time_that_it_is_fetched(connect):
    wire, begun = connect(), {"task": {"taskId": "t", "status": "working"}}
    wire.call("find", {}, task={})
    assert wire.reply(begun)["result"] == begun
    for task in ("t", "t", "of-another-connection"):
        wire.request("tasks/result", taskId=task)
        shown = text_of(wire.returns([PUBLIC, PRIVATE]))
        assert "CANARY" not in shown and ("shown" in shown) is (task == "t")
    state = {"taskId": "t", "result": {"content": [{"type": "text", "text": json.dumps(PRIVATE)}]}}
    wire.request("tasks/get", taskId="t")
    assert code_of(wire.reply(state)["result"]) == "result_mismatch"
    assert code_of(wire.server(method="notifications/tasks", params=state)["params"])


def test_bad_messages_reach_nobody(connect):
    wire = connect()
    for params in ({}, {"name": 1}, {"name": "find", "arguments": [1]}):
        assert "needs a `name`" in text_of(wire.request("tools/call", **params))
    wire.client(method="tools/call", params={"name": "wipe"})
    assert not wire.to_server
    wire.call("find", {})
    assert "still in use" in text_of(wire.client(id=wire.id, method="ping"))
    assert wire.server(id=str(wire.id), result=PRIVATE) is None


def test_a_request_ends_with_a_pause_or_a_new_turn(connect):
    now = [1e9]
    wire = connect(POLICY + "budget: {calls: 1}\n", clock=lambda: now[0])

    def passes(turn):
        refusal = wire.call("find", {}, _meta={"x-codex-turn-metadata": {"turn_id": turn}})
        return not refusal and bool(wire.returns(PUBLIC))

    assert [passes(turn) for turn in "aabab"] == [True, False, True, False, False]
    now[0] += 14 * 60
    assert not passes("b") and "15 minutes" in text_of(wire.to_client[0])
    now[0] += 16 * 60
    assert passes("b")


def test_a_purpose_by_name_binds_and_is_told_to_the_model(connect):
    wire = connect(PURPOSES, env={"GATEKEEPER_PURPOSE": "refunds order=7"})
    assert wire.hello["instructions"].startswith("Theirs.\n\ngatekeeper")
    assert "order = 7" in wire.hello["instructions"]
    assert code_of(wire.call("refund", {"order": "8"})) == "argument_mismatch"
    assert wire.call("refund", {"order": "7"}) is None


def test_a_purpose_is_confirmed_once_or_turned_down_once(connect):
    wire = connect(PURPOSES)
    question = wire.call("refund", {"order": "7"})
    assert "[confirm_purpose]" in question["params"]["message"]
    wire.client(id=question["id"], result=YES)
    wire.returns("done")
    assert wire.call("refund", {"order": "7", "part": 2}) is None
    wire = connect(PURPOSES)
    wire.client(id=wire.call("refund", {"order": "7"})["id"], result={"action": "decline"})
    assert code_of(wire.call("refund", {"order": "7"})) == "confirm_purpose"


def test_a_claim_of_a_purpose_earns_a_question(connect):
    wire = connect(PURPOSES, env={"GATEKEEPER_PURPOSE": "refunds order=7"})
    question = wire.call("refund", {"order": "8", "_purpose": "refunds order=8"})
    wire.client(id=question["id"], result=YES)
    assert wire.to_server[0]["params"]["arguments"] == {"order": "8"}


@pytest.mark.parametrize("method", ["resources/read", "prompts/get"])
def test_a_secret_in_a_resource_or_a_prompt_is_masked(connect, method, monkeypatch):
    def result(text):
        if method == "prompts/get":
            return {"messages": [{"role": "user", "content": {"type": "text", "text": text}}]}
        return {"contents": [{"uri": "file:///a", "text": text}]}

    def shown(text):
        wire.request(method, uri="file:///a")
        return wire.reply(result(text))

    wire = connect(POLICY + "budget: {calls: 1}\n")
    assert shown("plain")["result"] == result("plain") and not wire.notices
    assert shown(f"GH={TOKEN}")["result"] == result("GH=[masked-secret:github-pat]")
    assert "masked a secret" in wire.notices[0]
    assert wire.call("find", {}) is None, "they spend no budget"
    monkeypatch.setattr("gatekeeper.secret_guard.Masking", None)
    reply = shown(TOKEN)
    assert TOKEN not in str(reply) and "[result_unreadable]" in reply["error"]["message"]
