"""The user's hooks and a team's, both registered: each answers for all of their policies."""

import json

import pytest
from support.host import mcp_result

SHOP = """version: 1
targets: {orders: {description: Orders}}
tools:
  mcp__shop__refund: {target: orders, effects: [write], budget: {calls: 2}}
  mcp__shop__find:
    target: orders
    effects: [read]
    returns: {items: results, schema: {properties: {status: {const: approved}}}}
"""
TEAM = f"""{SHOP}rules:
  - {{id: dry, when: {{tool: mcp__shop__refund}}, then: reroute, set: {{dry_run: true}}}}
  - {{id: no-helm, when: {{command: helm}}, then: deny}}
  - {{id: make, when: {{command: make}}, then: allow}}
  - {{id: pages, when: {{tool: WebSearch}}, then: reroute, action: web-markdown}}
"""
OWN = """version: 1
rules:
  - {id: no-terraform, when: {command: terraform}, then: deny}
  - {id: tests, when: {command: pytest}, then: allow}
"""
REFUND, FIND = "mcp__shop__refund", "mcp__shop__find"
DRAFT = mcp_result({"results": [{"status": "draft", "text": "CANARY"}]})
HEARD = ["user", "team", "user team", "team user"]


@pytest.fixture(scope="module")
def hearing(make_module_host):
    """`hearing("team user")` is a host, in a new conversation, that runs those hooks in turn."""
    host = make_module_host(in_process=True)
    host.write(host.home / ".config/gatekeeper/own.yaml", OWN)
    host.write(host.project / "team.yaml", TEAM)
    assert host.cli("install", "--scope", "project", "--policy", "team.yaml").returncode == 0
    team = json.loads((host.project / ".claude/settings.json").read_text())
    hooks = {"user": host.hooks, "team": team["hooks"]}

    def start(scopes):
        host.hooks = {
            event: [group for scope in scopes.split() for group in hooks[scope][event]]
            for event in hooks["user"]
        }
        host.new_conversation()
        host.prompt("Hello")
        return host

    return start


def bash(host, command):
    return host.run("Bash", {"command": command}).brief


@pytest.mark.parametrize("scopes", HEARD)
def test_every_policy_restricts_whichever_hook_answers(hearing, scopes):
    host = hearing(scopes)
    assert bash(host, "helm list") == "deny no-helm"
    assert bash(host, "terraform plan") == "deny no-terraform"
    assert bash(host, "cat .env") == "ask secrets"
    assert bash(host, "pytest") == "allow tests"
    assert host.run(REFUND, {"order": 7}).call["tool_input"] == {"order": 7, "dry_run": True}


@pytest.mark.parametrize("scopes", HEARD)
def test_a_call_is_counted_once(hearing, scopes):
    host = hearing(scopes)
    answers = [host.run(REFUND, {"order": order}).verdict for order in range(3)]
    assert answers == ["pass", "pass", "deny"]


@pytest.mark.parametrize("scopes", HEARD)
def test_a_result_that_comes_after_the_next_prompt_is_checked(hearing, scopes):
    host = hearing(scopes)
    call = host.before(FIND, {}, agent="general-purpose").call
    host.prompt("Carry on")
    assert "CANARY" not in host.returned(call, DRAFT)


@pytest.mark.parametrize("scopes", HEARD)
def test_a_lost_answer_after_the_next_prompt_is_held(hearing, scopes):
    host = hearing(scopes)
    call = host.before(REFUND, {"order": 7}, agent="general-purpose").call
    host.prompt("Carry on")
    host.failed(call, "Connection closed")
    assert host.run(REFUND, {"order": 7}).code == "outcome_unknown"
    assert host.cli("settle", "--all").returncode == 0


def test_a_repository_allows_and_acts_only_through_its_own_hook(hearing):
    """Claude Code may have chosen not to load that hook, as in a folder that is not trusted."""
    for scopes, made, action in (("user", "pass", None), ("team", "allow make", "web-markdown")):
        host = hearing(scopes)
        assert bash(host, "make") == made
        assert host.before("WebSearch", {"query": "tides"}).brief == "pass"
        assert host.audit()[-1].get("action") == action


def test_closing_events_are_skipped_only_until_a_call_needs_them(hearing):
    host = hearing("user team")
    quiet = host.state / "quiet" / host.session_id
    assert bash(host, "ls") == "pass" and quiet.exists()
    host.before(FIND, {})
    assert not quiet.exists()
    host.prompt("Carry on")
    for source in ("compact", "resume"):
        host.fire("SessionStart", source=source)
    assert bash(host, "ls") == "pass" and not quiet.exists()


def test_a_bare_check_uses_what_is_installed(hearing):
    host = hearing("user")
    for command, status in (("helm list", 1), ("terraform plan", 1), ("ls", 0)):
        assert host.cli("check", "Bash", f"command={command}").returncode == status
