"""Both forms of the dry run."""

import json
import os
import pty
import subprocess

import pytest
from support import EXAMPLES
from support.host import mcp_result

POLICY = EXAMPLES / "spec-lookup/spec-lookup.policy.yaml"
PROMPT = "What storage temperature does the specification of product P, edition 3, give?"
SEARCH = ["mcp__corp__search_documents", "product_id=P", "edition=3", "status=approved"]
REASON = ["--reason", "Read the specification"]


@pytest.fixture(scope="module")
def bare(make_module_host):
    """A home in which nothing is installed, and in which a dry run leaves nothing."""
    host = make_module_host(install=False)
    before = set(host.home.parent.rglob("*"))
    yield host
    assert set(host.home.parent.rglob("*")) == before


@pytest.mark.parametrize(
    ("args", "status", "verdict", "code"),
    [
        ([*SEARCH, "--prompt", PROMPT, *REASON], 0, "pass", None),
        ([*SEARCH, "--prompt", PROMPT], 1, "deny", "no_reason"),
        ([*SEARCH, *REASON], 1, "ask", "confirm_purpose"),
        (["mcp__corp__search_customers", "--prompt", PROMPT], 1, "reroute", "wrong_target"),
        (["Write", "file_path=.claude/settings.json", "content=x"], 1, "ask", "protect_gate"),
        (["Bash", "command=touch made-by-a-dry-run"], 0, "pass", None),
        (["Bash", "command=true"], 0, "pass", None),  # text, although it reads as JSON
    ],
)
def test_one_call(bare, args, status, verdict, code):
    done = bare.cli("check", "--policy", POLICY, *args, "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["verdict"], answer["code"]) == (status, verdict, code)


@pytest.mark.parametrize(
    "args",
    [[], ["Bash", "no-equals-sign"], ["--policy", "absent.yaml", "Bash", "command=ls"]],
)
def test_a_usage_or_policy_error_exits_2(bare, args):
    done = bare.cli("check", *args)
    assert done.returncode == 2
    assert done.stderr and "Traceback" not in done.stderr


def test_a_person_sees_the_verdict_and_the_checks_behind_it(bare):
    shown = bare.cli("check", "--policy", POLICY, *SEARCH, "--prompt", PROMPT).stdout
    for text in ("deny", "no_reason", "spec-lookup", "permission", "arguments"):
        assert text in shown
    assert "\x1b" not in shown


def test_a_terminal_gets_colour_and_an_argument_stays_text(bare):
    ours, theirs = pty.openpty()
    argv = [bare.command, "check", "Read", "file_path=~/.ssh/id_[red]\x1b]0;title\x07"]
    subprocess.run(argv, cwd=bare.project, env=bare.env | {"TERM": "xterm"}, stdout=theirs)
    shown = os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert b"\x1b[" in shown and b"[red]" in shown and b"\x1b]0;" not in shown


def test_events_get_the_answers_that_the_hook_gives(bare, make_host):
    def call(number, tool, **args):
        return {"tool_name": f"mcp__corp__{tool}", "tool_input": args, "tool_use_id": f"t{number}"}

    wanted = {"product_id": "P", "edition": 3, "status": "approved", "_reason": "specification"}
    first, second, third = (call(n, "search_documents", **wanted, query=str(n)) for n in range(3))
    events = [
        ("UserPromptSubmit", {"prompt": PROMPT}),
        ("PreToolUse", call(9, "search_customers")),
        ("PreToolUse", first),
        ("PostToolUse", first | {"tool_response": mcp_result({"documents": [{"edition": 2}]})}),
        ("PreToolUse", second),
        ("PostToolUse", second | {"tool_response": mcp_result({"documents": []})}),
        ("PreToolUse", third),
        ("SomeFutureEvent", {}),
    ]
    lines = "".join(json.dumps(bare.payload(name, **fields)) + "\n" for name, fields in events)
    done = bare.cli("check", "--policy", POLICY, "--events", "-", "--json", stdin=lines)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(answers) == len(events)
    assert [(each["verdict"], each["code"]) for each in answers[1:]] == [
        ("reroute", "wrong_target"),
        ("pass", None),
        ("withhold", "result_mismatch"),
        ("pass", None),
        ("note", "no_results"),
        ("deny", "budget_spent"),
        ("pass", None),
    ]
    host = make_host(POLICY)
    for (name, fields), answer in zip(events, answers, strict=True):
        output = host.fire(name, **fields)
        if "permissionDecision" in output:
            assert output["permissionDecisionReason"] == answer["message"]


def test_an_unreadable_line_gets_its_own_answer(bare, tmp_path):
    ls = bare.payload("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}, tool_use_id="t")
    path = tmp_path / "events.jsonl"
    path.write_bytes(f"{json.dumps(ls)}\r\n{{broken\r\n{json.dumps(ls)}".encode("utf-8-sig"))
    done = bare.cli("check", "--events", path, "--json")
    codes = [json.loads(line)["code"] for line in done.stdout.splitlines()]
    assert codes == [None, "gate_error", None]


def test_the_acts_of_a_tool_that_only_the_project_declares_are_shown(make_host):
    host = make_host(install=False)
    policy = "targets: {notes: {description: Notes}}\ntools:\n"
    policy += "  mcp__notes__save: {target: notes, effects: [write], paths: [file]}\n"
    host.write(host.project / ".gatekeeper/policy.yaml", policy)
    answer = json.loads(host.cli("check", "mcp__notes__save", "file=a.md", "--json").stdout)
    [act] = answer["acts"]
    assert (act["effect"], act["path"]) == ("write", str(host.project / "a.md"))
