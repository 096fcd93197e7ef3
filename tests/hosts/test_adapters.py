"""What is particular to Codex and Copilot: patches, names, silent endings and questions."""

import json
import os

import pytest
from support.agents import CodexSide, CopilotSide
from support.made_up import PASSWORD

from gatekeeper.hosts.client import last_resort
from gatekeeper.hosts.tool_names import respelt, split_at_server

REFUND, FIND = "mcp__my-shop__make-refund", "mcp__my-shop__find"
SHOP = f"""extends: [builtin:coding]
targets: {{orders: {{description: Orders}}}}
tools:
  {REFUND}: {{target: orders, effects: [write]}}
  {FIND}:
    target: orders
    effects: [read]
    budget: {{calls: 2}}
    returns: {{schema: {{properties: {{kind: {{const: public}}}}}}}}
rules: [{{id: large, when: {{tool: {REFUND}, args: {{amount: 900}}}}, then: ask}}]
"""


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        (["*** Update File: a.py", "@@", "-a", "+b", "*** Add File: b.py", "+x"], None),
        (["*** Add File: a.md", "+*** Delete File: ~/.profile"], None),
        (["*** Update File: a.py", "+x", "*** Add File: ../notes", "+x"], "outside-project"),
        (["  *** Delete File: ../notes \r"], "outside-project"),
        (["*** Update File: a.py", "*** Move to: .codex/hooks.json"], "protect_gate"),
        (["*** Update File: ../.ssh/id_rsa", "*** Move to: key.txt"], "no-credentials"),
        (["*** Delete File: .github/hooks/gatekeeper.json"], "protect_gate"),
        (["no header"], "gate_error"),
    ],
)
def test_a_patch_is_judged_by_each_file(make_agent, side, lines, code):
    brief = make_agent(side).patch(patch(*lines)).brief
    assert brief.split()[-1] == (code or "pass")


def test_what_a_patch_deletes_can_be_undone_and_an_edit_needs_no_copy(make_agent, side):
    agent = make_agent(side)
    draft = agent.host.write(agent.host.project / "draft.md", "an hour of work")
    assert agent.patch(patch("*** Update File: draft.md", "+x")).reply == {}
    sent = agent.patch(patch("*** Delete File: draft.md"))
    draft.unlink()
    agent.returned(sent, "Done")
    assert agent.host.cli("undo", "--last").returncode == 0
    assert draft.read_text() == "an hour of work"


def test_a_patch_inside_a_longer_line_is_judged_there(make_agent):
    agent = make_agent(CodexSide)
    line = f"apply_patch <<'E'\n{patch('*** Add File: .codex/hooks.json', '+x')}\nE"
    assert agent.before("Bash", {"command": line}).brief == "pass"  # it comes again, as a patch
    for longer in (f"true; {line}", f"{line}\nls"):
        assert agent.before("Bash", {"command": longer}).brief == "deny protect_gate"


@pytest.mark.parametrize("line", ["bash", "cd src && sh -i", "env A=1 zsh -l", "exec bash"])
def test_codex_starts_no_shell_to_type_into(make_agent, line):
    assert make_agent(CodexSide).before("Bash", {"command": line}).brief == "deny unresolved-danger"


@pytest.mark.parametrize(
    "line", ["bash t.sh", "bash -lc ls", "echo ls | sh", "bash -c ''", "sh <t"]
)
def test_a_shell_that_has_its_commands_passes(make_agent, line):
    assert make_agent(CodexSide).before("Bash", {"command": line}).brief == "pass"


def test_a_commands_folder_does_not_become_the_project(make_agent):
    agent = make_agent(CodexSide)
    (other := agent.home / "other/.git").mkdir(parents=True)
    sent = agent.before("Bash", {"command": "echo x > notes"}, cwd=str(other.parent))
    assert sent.brief == "deny outside-project"


def test_a_secret_in_a_result_is_masked(make_agent, side):
    agent = make_agent(side)
    agent.host.write(agent.host.project / ".env", f"DB_PASSWORD={PASSWORD}\n")
    for ending in ("", "\n<shellId: 0 completed with exit code 1>"):
        sent = agent.before("Bash", {"command": "./run"})
        shown = agent.returned(sent, f"connecting with {PASSWORD}{ending}")
        assert "connecting with [masked-secret:" in shown and PASSWORD not in shown


@pytest.mark.parametrize(
    ("ending", "again"), [("lost", "outcome_unknown"), ("refused", "pass"), ("failed", "pass")]
)
@pytest.mark.parametrize("between", [None, "Stop", "UserPromptSubmit"])
def test_a_change_is_held_only_if_its_outcome_is_in_doubt(make_agent, side, ending, again, between):
    agent = make_agent(side, SHOP)
    sent = agent.before(REFUND, {"order": 7})
    getattr(agent, ending)(sent, *["no such order"] * (ending == "failed"))
    if between:
        agent.fire(between, stop_reason="end_turn", prompt="Try again")
    assert agent.before(REFUND, {"order": 7}).brief.endswith(again)


def test_a_change_of_which_nothing_is_known_is_held(make_agent, side):
    agent = make_agent(side, SHOP)
    agent.before(REFUND, {"order": 7})
    assert agent.before(REFUND, {"order": 7}).brief == "deny in_flight"
    agent.prompt("Stop that")
    assert agent.before(REFUND, {"order": 7}).brief.endswith("outcome_unknown")


def test_codex_is_told_of_a_lost_change_with_its_next_call(make_agent):
    agent = make_agent(CodexSide, SHOP)
    agent.lost(agent.before(REFUND, {"order": 7}))
    told = agent.before("Bash", {"command": "ls"}).reply["hookSpecificOutput"]["additionalContext"]
    assert "[outcome_unknown]" in told


def test_a_result_is_checked_when_the_open_calls_cannot_be_kept(make_agent, side):
    agent = make_agent(side, SHOP)
    agent.host.write(agent.host.state / "followed", "not a folder")
    shown = agent.returned(agent.before(FIND, {}), '{"kind": "CANARY"}')
    assert "[result_mismatch]" in shown and "CANARY" not in shown


def test_with_no_gate_a_checked_result_is_withheld(make_agent, side):
    agent = make_agent(side, SHOP)
    event = json.dumps(agent.before(FIND, {}).fields).encode()
    reply = last_resort.answer(str(agent.host.state), side.name, "PostToolUse", event, "it is gone")
    assert json.loads(reply)["decision"] == "block"


def test_results_find_their_calls_in_any_order(make_agent):
    agent = make_agent(CopilotSide, SHOP)
    batch = agent.now()
    first, second = (agent.before(REFUND, {"order": n}, timestamp=batch) for n in (1, 2))
    agent.lost(second)
    agent.returned(first, "{}")
    log = agent.host.audit()
    proposed = [each["call"] for each in log if each["event"] == log[0]["event"]]
    states = {each["call"]: each["state"] for each in log if "state" in each}
    assert [states[call] for call in proposed] == ["returned", "held"]


def test_two_hooks_judge_each_call_once(make_agent):
    agent = make_agent(CopilotSide, SHOP)
    call = {"tool_name": "my-shop-find", "timestamp": agent.now()}
    for number in (1, 3):
        reply = agent.send("PreToolUse", call | {"tool_input": {"a": number, "_reason": "why"}})
        assert reply == {"modifiedArgs": {"a": number}}
    assert agent.send("PreToolUse", call | {"tool_input": {"a": 1}}, host="claude") == {}
    assert len(agent.host.audit()) == 2
    unheard = agent.send("PreToolUse", call | {"tool_input": {"a": 2}}, host="claude")
    assert unheard["permissionDecision"] == "deny"


def test_a_subagent_of_copilot_shares_its_parents_request(make_agent):
    agent = make_agent(CopilotSide, SHOP)
    child = {"session_id": "c", "agent_id": "c", "parent_agent_id": agent.session}
    grandchild = {"session_id": "g", "agent_id": "g", "parent_agent_id": "c"}
    for number, who in enumerate((child, grandchild)):
        agent.prompt("Search", **who)
        agent.returned(agent.before(FIND, {"a": number}, **who), '{"kind": "public"}')
    assert agent.before(FIND, {"a": 3}).decision == "deny"


def test_a_result_that_copilot_saved_is_filtered_in_its_file(make_agent):
    agent = make_agent(CopilotSide, SHOP)
    records = json.dumps([{"kind": "private", "x": "CANARY"}, {"kind": "public"}])
    saved = agent.host.write(agent.host.tmp / "1-copilot-tool-output-ab.txt", records)
    notice = f"Output too large to read at once (29 KB). Saved to: {saved}\nPreview: {records}"
    shown = agent.returned(agent.before(FIND, {}), notice)
    assert "public" in shown and "CANARY" not in shown + saved.read_text()


def test_copilots_arguments_cannot_be_shadowed(make_agent):
    sent = make_agent(CopilotSide).before("Read", {"path": "~/.ssh/id_rsa", "file_path": "a"})
    assert sent.brief == "deny gate_error"


def test_copilots_pages_are_left_to_its_own_tool(make_agent):
    agent = make_agent(CopilotSide)
    sent = agent.before("WebFetch", {"url": "http://127.0.0.1:9/guide"})
    assert (sent.reply, agent.returned(sent, "# Guide").strip()) == ({}, "# Guide")


@pytest.mark.parametrize(
    ("tool", "named", "configured", "known"),
    [
        ("demo-get_record", [], [], "mcp__demo__get_record"),
        ("my-db-run_query", [], [], "mcp__my-db__run_query"),
        ("docs-resolve-id", [], [], "mcp__docs__resolve-id"),
        ("a-b-c-d", [], ["a", "a-b"], "mcp__a-b__c-d"),
        ("a-b-c", ["mcp__a__b-c", "mcp__a-b__*"], [], "mcp__a__b-c"),
    ],
)
def test_copilots_names(tool, named, configured, known):
    assert split_at_server(tool, named, configured) == known


def test_a_later_name_cannot_respell_what_an_earlier_one_has_spelt():
    names = ("mcp__a-b__c_d", "mcp__a_b__c-d")
    assert respelt("mcp__a_b__c_d", names) == names[0]
    assert respelt("mcp__a_b__c_d_e", ("mcp__a-b__*", "mcp__a_b__*-e")) == "mcp__a-b__c_d-e"


@pytest.mark.parametrize("body", [{"tool_name": "Bash"}, {"tool_input": {}}, {"tool_name": 7}])
def test_an_event_that_cannot_be_read_is_refused(make_agent, side, body):
    assert "[gate_error]" in json.dumps(make_agent(side).fire("PreToolUse", **body))


def test_an_answer_lets_that_one_call_run_once(make_agent):
    agent, large = make_agent(CodexSide, SHOP), {"order": 7, "amount": 900}
    refused = agent.before(REFUND, large)
    assert f"gatekeeper allow {refused.question} --once" in refused.message
    assert "[large]" in agent.host.cli("allow", refused.question, "--once").stdout
    assert agent.host.cli("allow", refused.question, "--once").returncode
    assert agent.before(REFUND, large | {"order": 8}).brief == "deny large"
    sent = agent.before(REFUND, large)
    assert sent.brief == "pass"
    assert agent.fire("PreToolUse", **sent.fields) == {}  # a second hook
    agent.returned(sent, "{}")
    assert agent.before(REFUND, large).brief == "deny large"
    assert sum(each.get("approved", 0) for each in agent.host.audit()) == 1


def test_an_answer_confirms_a_purpose(make_agent):
    policy = f"""targets: {{orders: {{description: Orders}}}}
tools: {{{REFUND}: {{target: orders, effects: [write], purpose: required}}}}
purposes: {{refund: {{prompt: [refund], permits: [{{target: orders, effects: [write]}}]}}}}
"""
    agent = make_agent(CodexSide, policy)
    agent.prompt("Give them their money back")
    refused = agent.before(REFUND, {"order": 7})
    assert refused.brief == "deny confirm_purpose"
    agent.host.cli("allow", refused.question, "--once")
    agent.fire("Stop")
    agent.prompt("Done, try again")
    agent.returned(sent := agent.before(REFUND, {"order": 7}), "{}")
    assert (sent.brief, agent.before(REFUND, {"order": 8}).brief) == ("pass", "pass")


def test_an_answer_is_not_remembered_as_a_yes_is(make_agent):
    agent, call = make_agent(CodexSide), ("Bash", {"command": "echo x > ~/notes/a"})
    agent.before(*call)
    assert agent.host.cli("allow", "--last", "--once").returncode == 0
    agent.returned(sent := agent.before(*call), "")
    assert (sent.brief, agent.before(*call).brief) == ("pass", "deny outside-project")


def test_an_answer_covers_no_other_question_and_runs_out(make_agent):
    agent, large = make_agent(CodexSide, SHOP), {"amount": 900}
    agent.host.cli("allow", agent.before(REFUND, large).question, "--once")
    agent.host.policy_file.write_text(SHOP.replace("id: large", "id: huge"))
    refused = agent.before(REFUND, large)
    assert refused.brief == "deny huge"
    agent.host.cli("allow", refused.question, "--once")
    os.utime(next(agent.host.state.glob("once/answered-*")), (0, 0))
    assert agent.before(REFUND, large).brief == "deny huge"


def test_the_agent_cannot_answer_and_a_refusal_has_no_answer(make_agent):
    agent = make_agent(CodexSide)
    id = agent.before("Bash", {"command": "git push -f"}).question
    own = agent.before("Bash", {"command": f"gatekeeper allow {id} --once"})
    assert own.brief == "deny protect_gate"
    forged = agent.patch(patch(f"*** Add File: {agent.host.state}/once/answered-1", "+x"))
    assert forged.brief == "deny protect_gate"
    agent.host.env["CODEX_THREAD_ID"] = "1"
    assert "terminal of your own" in agent.host.cli("allow", id, "--once").stderr
    assert "--once" not in json.dumps(agent.before("Bash", {"command": "cat ~/.ssh/id_rsa"}).reply)
