"""Trying one rule or purpose, on some people, and the records that say who and where."""

import json
import os

import pytest

from gatekeeper import system

RULES = """rules:
  - {id: no-terraform, when: {command: terraform}, then: deny}
  - {id: no-helm, when: {command: helm}, then: deny, mode: monitor}
"""
SHOP = """targets: {orders: {description: Orders}}
tools:
  mcp__shop__refund: {target: orders, effects: [write], scope: [order]}
purposes:
  look: {mode: monitor, prompt: [look], permits: [{target: orders, effects: [read]}]}
"""


def logged(host, *options):
    return [json.loads(line) for line in host.cli("log", "--json", *options).stdout.splitlines()]


def test_a_monitored_rule_stops_nothing_and_is_reported_even_beside_a_stricter_one(make_host):
    host = make_host(RULES, in_process=True)
    assert host.run("Bash", {"command": "helm list"}).brief == "pass"
    assert host.run("Bash", {"command": "terraform plan"}).brief == "deny no-terraform"
    assert len(logged(host, "--code", "no-helm")) == 1
    host.write(host.policy_file, RULES.replace("no-helm", "the-helm"))
    assert host.run("Bash", {"command": "helm list; terraform plan"}).code == "no-terraform"
    assert len(logged(host, "--code", "the-helm")) == 1
    rows = logged(host, "--summary")[0]["noisiest"]
    assert {(row["code"], row["monitored"], row["count"]) for row in rows} == {
        ("no-terraform", False, 2),
        ("no-helm", True, 1),
        ("the-helm", True, 1),
    }


@pytest.mark.parametrize("then", ["allow", "ask", "reroute, set: {command: 'true'}"])
def test_no_kind_of_monitored_rule_changes_a_call(make_host, then):
    rule = f"rules: [{{id: try, when: {{tool: Bash}}, mode: monitor, then: {then}}}]\n"
    answer = make_host(rule, in_process=True).before("Bash", {"command": "helm list"})
    assert (answer.brief, answer.call["tool_input"]) == ("pass", {"command": "helm list"})


def test_the_rule_that_a_monitored_one_would_replace_stays_in_force(make_host, tmp_path):
    (tmp_path / "base.yaml").write_text(RULES)
    rule = "{id: no-terraform, when: {command: tofu}, then: deny, mode: monitor}"
    host = make_host(f"extends: [{tmp_path}/base.yaml]\nrules: [{rule}]\n", in_process=True)
    assert host.before("Bash", {"command": "terraform plan"}).stopped
    assert not host.before("Bash", {"command": "tofu plan"}).stopped


def test_a_monitored_purpose_is_only_logged_and_holds_stay_real(make_host):
    host = make_host(SHOP, in_process=True)
    assert "look" not in host.prompt("look at order 7")
    assert host.run("mcp__shop__refund", {"order": 7}, error="Connection closed").brief == "pass"
    assert len(logged(host, "--code", "side_effect")) == 1
    assert host.run("mcp__shop__refund", {"order": 7}).brief == "deny outcome_unknown"
    assert "monitored" not in host.cli("settle").stdout


def test_a_rule_cannot_be_enforced_inside_a_monitored_file(make_host):
    host = make_host(install=False)
    host.write(host.policy_file, "mode: monitor\n" + RULES.replace("monitor", "enforce"))
    assert "its whole file is in monitor mode" in host.cli("validate", host.policy_file).stdout


def test_users_and_groups_are_conditions(make_host):
    policy = f"""rules:
  - id: pilot
    when: [{{command: helm, users: [ann, {system.user_name()}]}}, {{command: helm, groups: ops}}]
    unless: {{groups: admins}}
    then: deny
    examples:
      match: [{{call: Bash, args: {{command: helm list}}, user: bob, groups: [ops]}}]
      no_match: [{{call: Bash, args: {{command: helm list}}, user: bob}}]
"""
    host = make_host(policy, in_process=True)
    assert host.before("Bash", {"command": "helm list"}).code == "pilot"
    assert host.cli("test", host.policy_file).returncode == 0
    people = ["--user ann", "--user bob", "--user bob --group ops", "--user ann --group admins"]
    checks = (host.cli("check", "Bash", "command=helm list", *each.split()) for each in people)
    assert [each.returncode for each in checks] == [1, 0, 1, 0]


def test_records_say_who_and_where(make_host):
    host = make_host(RULES, in_process=True)
    host.before("Bash", {"command": "ls"})
    record = host.audit()[-1]
    assert (record["user"], record["machine"]) == (system.user_name(), os.uname().nodename)
    assert record["project"] == str(host.project) and "revision" not in record
