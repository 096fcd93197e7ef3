"""Replay of the real client's transcripts gives the verdicts that the hook gave."""

import json

import pytest
from support.rig import Call, Turn, converse, demo_mcp

pytestmark = pytest.mark.client

GET, UPDATE = "mcp__demo__get_record", "mcp__demo__update_record"
POLICY = r"""version: 1
targets: {records: {description: Records}}
tools:
  mcp__demo__get_record:
    target: records
    effects: [read]
    reason: required
    returns: {items: records, schema: {properties: {kind: {const: public}}}}
    budget: {calls: 3}
  mcp__demo__update_record: {target: records, effects: [write]}
purposes:
  reading: {prompt: ['^/show'], permits: [{target: records, effects: [read]}]}
rules:
  - {id: keep-vendor, when: {effect: write, path: '{project}/vendor/**'}, then: ask, message: Hm.}
  - {id: no-explorer-date, when: {agent: Explore, command: date}, then: deny, message: Not you.}
"""


def get(*kinds, **more):
    reply = json.dumps({"records": [{"kind": kind} for kind in kinds]})
    return Call(GET, {"id": "1", "reply": reply, **more})


def bash(command, **more):
    return Call("Bash", {"command": command, **more})


def have_conversations(host):
    host.write(host.project / ".claude/commands/show.md", "Show $ARGUMENTS")
    host.write(host.project / "vendor/lib.txt", "")
    task = {"description": "Look", "prompt": "HELPER", "subagent_type": "Explore"}
    helper = [bash("date"), Turn([get("public", id="2")], "The records know.")]
    script = [
        Call(UPDATE, {"id": "1"}),
        get("public"),
        Turn([get("public", "private")], "I will read the records."),
        Turn([bash("cd vendor"), bash("touch new"), bash("cd ..; cat ~/.ssh/id_rsa")]),
        Call("Bash", {"cmd": "no such argument"}),
        Call("Task", task | {"run_in_background": False}),
        get(_reason="Try it", outcome="is_error"),
        bash("sleep 0.1", run_in_background=True),
        bash("sleep 1"),
        get("public", _reason="After the notification"),
        Turn(text="That is all."),
        get("private", _reason="In the next request"),
        Turn(text="Done."),
    ]
    options = {"allow": ["mcp__demo", "Bash", "Agent"], "mcp_servers": demo_mcp()}
    prompts = ["/show record 1", "And again"]
    first = converse(
        host, prompts, script, subagents={"HELPER": helper}, user_answer="deny", **options
    )
    fork = ["--resume", first.events[0]["session_id"], "--fork-session"]
    converse(host, "Go on", [*script, bash("touch vendor/forked")], args=fork, **options)
    received = host.home / "mcp-calls.jsonl"
    received.unlink()
    slow = Call(UPDATE, {"id": "1", "sleep": 30})
    converse(host, "Change it", [slow], interrupt_when=received, **options)
    converse(host, "Change it", [Call(UPDATE, {"id": "1"})], **options)


def brief(rows):
    return [
        (row["session"], row["call"], row["event"], row["verdict"], row["code"]) for row in rows
    ]


def replayed(host, *options):
    done = host.cli("replay", "--json", *host.policy_option, *options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_replay_gives_the_verdicts_that_the_hook_gave(make_host):
    host = make_host(POLICY)
    have_conversations(host)
    given = [row for row in host.audit() if row["verdict"] not in ("pass", "note")]
    assert {row["code"] for row in given} >= {
        *("side_effect", "no_reason", "result_mismatch", "keep-vendor", "no-explorer-date"),
        *("budget_spent", "outcome_unknown"),
    }
    assert brief(replayed(host, "--each")) == brief(given)
    (report,) = replayed(host)
    assert report["calls"] == sum(row["event"] == "PreToolUse" for row in host.audit())
    assert (report["conversations"], report["damaged_lines"]) == (4, 0)


def test_replay_finds_what_monitor_mode_let_through(make_host):
    """Here the transcript has the whole result, so nothing is taken from the hook's own words."""
    host = make_host(POLICY + "mode: monitor\n")
    script = [get("public", "private", _reason="Look"), bash("touch vendor/a"), get("public")]
    seen = converse(host, "Go", script, allow=["mcp__demo", "Bash"], mcp_servers=demo_mcp()).seen
    assert "private" in seen[0].text and "gatekeeper" not in "".join(each.text for each in seen)
    logged = [row | row["monitor"] for row in host.audit() if "monitor" in row]
    assert [row["code"] for row in logged] == ["result_mismatch", "keep-vendor", "no_reason"]
    assert brief(replayed(host, "--each")) == brief(logged)
    assert replayed(host)[0]["withheld_at_the_time"] == 0


@pytest.mark.parametrize("wait", [bash("sleep 4"), Turn(text="I will wait.")])
def test_replay_ends_a_call_in_the_background_at_its_notification(make_host, wait):
    host = make_host(POLICY)
    options = {"allow": ["mcp__demo", "Bash"], "mcp_servers": demo_mcp()}
    env = {"CLAUDE_AUTO_BACKGROUND_TASKS": "1", "CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS": "300"}
    converse(host, "Go", [Call(UPDATE, {"id": "1", "sleep": 2}), wait], env=env, **options)
    (again,) = converse(host, "Go", [Call(UPDATE, {"id": "1"})], **options).seen
    assert not again.is_error and replayed(host, "--each") == []
