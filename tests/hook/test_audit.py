"""What the gate writes down, and what it must not."""

import json
import sqlite3
from contextlib import closing

from support.host import TIMEOUT

POLICY = r"""
targets: {orders: {description: Orders}}
tools:
  mcp__shop__find:
    target: orders
    effects: [read]
    arguments: {properties: {pin: {type: integer}}}
    returns: {schema: {properties: {kind: {const: order}}}}
  mcp__shop__refund:
    target: orders
    effects: [write]
    scope: [order]
    audit: [reason, args.order, args.customer.tier, result.receipt]
purposes:
  any:
    prompt: [order]
    slots: {order: ['order (\d+)']}
    permits: [{target: orders, effects: [read, write]}]
"""


def records_of(host, answer):
    return [record for record in host.audit() if answer.call["tool_use_id"] in record.values()]


def test_a_decision_is_logged_with_its_ids_and_the_policys_digest(under):
    host = under(POLICY)
    record = records_of(host, host.run("mcp__shop__find", {"pin": "x"}))[0]
    assert record["version"] == 1
    assert host.session_id in record.values()
    assert (record["tool"], record["verdict"]) == ("mcp__shop__find", "deny")
    assert record["code"] == "bad_arguments"
    host = under(POLICY + "undeclared_tools: ask\n")
    assert records_of(host, host.run("mcp__shop__find", {}))[0]["policy"] != record["policy"]


def test_only_the_fields_that_the_contract_names_are_logged(under):
    host = under(POLICY, "Order a refund")
    args = {"order": "A-7", "customer": {"tier": "gold", "name": "HUNTER2"}}
    args["_reason"] = 'It broke\n{"forged": 1}'
    answer = host.run("mcp__shop__refund", args, result={"receipt": "R-9", "card": "HUNTER2"})
    logged = json.dumps(records_of(host, answer))
    assert "A-7" in logged and "gold" in logged and "It broke" in logged and "R-9" in logged
    assert "HUNTER2" not in logged
    assert not any("forged" in record for record in host.audit())


def test_no_prompt_argument_reason_or_result_is_stored(under):
    host = under(POLICY, "Find order 7; my password is HUNTER2")
    host.run(
        "mcp__shop__find", {"key": "HUNTER2", "_reason": "HUNTER2"}, result={"kind": "HUNTER2"}
    )
    host.run("mcp__shop__find", {"pin": "HUNTER2"}, said="HUNTER2")
    host.run("mcp__shop__find", {}, error="HUNTER2")
    host.run("mcp__shop__refund", {"order": 7, "card": "HUNTER2"}, error=TIMEOUT)
    host.run("Bash", {"command": "TOKEN=HUNTER2 make; cat ~/.ssh/id_HUNTER2"})
    host.run("CronCreate", {"cron": "* * * * *", "prompt": "HUNTER2"}, result={}, approve=True)
    stored = host.stored()
    assert b"result_mismatch" in stored
    assert b"hunter2" not in stored.lower()


def test_the_ledger_has_a_format_version(under):
    host = under(POLICY)
    host.run("mcp__shop__find", {})
    with closing(sqlite3.connect(host.state / "ledger.sqlite")) as ledger:
        assert ledger.execute("PRAGMA user_version").fetchone() == (2,)
