"""`replay`: the events that it rebuilds from transcripts, and what it reports."""

import json
import os
import random
import time

import pytest
from operating.tools import FIND, REFUND, SEARCH, SHOP, START, Transcript, json_lines, run
from support.made_up import PASSWORD, TOKEN, digest, noise
from support.mutation import scaled

from gatekeeper.hosts.claude import entries
from gatekeeper.hosts.claude.entries import ReadStats
from gatekeeper.hosts.claude.history import find_conversations, timed_events
from gatekeeper.store.audit import word_for

MIXED = '[{"kind": "order"}, {"kind": "lead"}]'
REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected."
OUTCOME_UNKNOWN = 'MCP server "shop" tool "refund" timed out after 60s'


@pytest.fixture
def talk(home):
    (home / "shop.yaml").write_text(SHOP)
    return Transcript(home)


def write_policy(home, text):
    (home / "other.yaml").write_text(text)
    return "~/other.yaml"


def verdicts(policy="~/shop.yaml", *more):
    rows = json_lines("replay", "--each", "--policy", policy, *more)
    return [f"{row['verdict']} {row['code']}" for row in rows]


def report(*more):
    return json_lines("replay", "--policy", "~/shop.yaml", *more)[0]


def events(home, name):
    stream = timed_events(find_conversations([home / ".claude/projects"]), ReadStats())
    return [each.event for each in stream if word_for(each.event) == name]


def test_the_report_counts_by_rule_and_per_hundred_calls(talk):
    talk.user("Please look up order 7").call(SEARCH, {}).call(FIND, {}, MIXED)
    for command in ["terraform plan"] * 2 + ["terraform init"] + ["ls"] * 5:
        talk.bash(command)
    told = report()
    assert (told["calls"], told["conversations"]) == (10, 1)
    rates = {kind: each["per_100"] for kind, each in told["totals"].items() if each["count"]}
    assert rates == {"asked": 30, "refused": 10, "withheld": 10}
    loudest = told["rules"][0]
    assert (loudest["code"], loudest["count"]) == ("no-terraform", 3)
    assert [each["input"] for each in loudest["examples"]] == ["terraform plan", "terraform init"]
    text = run("replay", "--policy", "~/shop.yaml").stdout
    assert "30.00 per 100 calls  ask [no-terraform]" in text and "terraform init" in text


def test_a_long_tool_name_leaves_an_example_its_arguments(talk, home):
    talk.user("Hello").call(
        "mcp__a_server_with_a_long_name__and_a_long_tool", {"payee": "Acme Ltd"}
    )
    policy = write_policy(home, "undeclared_tools: ask")
    assert '{"payee": "Acme Ltd"}' in run("replay", "--policy", policy).stdout


def test_it_changes_nothing(talk, home):
    saved = talk.path.with_suffix("") / "tool-results/big.txt"
    saved.parent.mkdir(parents=True)
    saved.write_text(MIXED)
    notice = f"Error: result (9 characters) exceeds maximum allowed tokens. It is saved to {saved}."
    talk.user("Hello").call(FIND, {}, f"{notice}\nFormat: Plain text")
    talk.call(REFUND, {}, error=OUTCOME_UNKNOWN)
    talk.call("WebFetch", {"url": "http://127.0.0.1:9/", "prompt": "x"})

    def files():
        return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}

    before = files()
    assert verdicts() == ["withhold result_mismatch", "reroute web-markdown"]
    assert files() == before
    saved.unlink()
    assert (verdicts(), report()["lost_results"]) == (["reroute web-markdown"], 1)


def test_against_shows_only_the_verdicts_that_differ(talk, home):
    talk.user("Hello").bash("terraform plan").bash("ls").bash("cat ~/.ssh/id_rsa")
    told = report("--against", "builtin:coding")
    ((row),) = told["differences"]
    assert (row["against"]["verdict"], row["verdict"], row["count"]) == ("pass", "ask", 1)
    assert told["against_totals"]["refused"]["count"] == told["totals"]["refused"]["count"] == 1
    same = run("replay", "--policy", "~/shop.yaml", "--against", "~/shop.yaml")
    assert "No verdict differs." in same.stdout


def test_a_monitored_policy_is_reported_by_what_it_would_do(talk, home):
    talk.user("look up 7").call(SEARCH, {}).call(FIND, {"n": 1}, MIXED).bash("terraform plan")
    talk.call(FIND, {"n": 2}).call(FIND, {"n": 3}, MIXED)
    expected = [
        "reroute wrong_target",
        "withhold result_mismatch",
        "ask no-terraform",
        "deny budget_spent",
    ]
    assert verdicts() == verdicts(write_policy(home, SHOP + "mode: monitor\n")) == expected


def test_only_what_a_person_typed_is_a_prompt(talk, home):
    talk.user("one").user([{"type": "text", "text": "<ide_opened_file>x"}, {"text": "two"}])
    talk.user("<command-message>go</command-message>\n<command-name>/go</command-name>\n"
              "<command-args>a\nb</command-args>")  # fmt: skip
    talk.add("attachment", attachment={"type": "queued_command", "prompt": "typed meanwhile"})
    talk.user("The command's own text", isMeta=True).user("Summary", isCompactSummary=True)
    talk.user("<command-name>/compact</command-name>").user("<local-command-stdout>ok")
    talk.user("<bash-input>ls</bash-input>").user("[Request interrupted by user]")
    talk.user("<task-notification>done").user("From a peer", origin={"kind": "peer"})
    queued = {"type": "queued_command", "prompt": "done", "commandMode": "task-notification"}
    talk.add("attachment", attachment=queued).subagent("Explore").user("The task")
    prompts = [event.text for event in events(home, "UserPromptSubmit")]
    assert prompts == ["one", "two", "/go a\nb", "typed meanwhile"]


def test_a_prompt_that_the_model_scheduled_refills_no_budget(talk):
    talk.user("Hello").call("CronCreate", {"cron": "* * * * *", "prompt": "Again"})
    talk.call(FIND, {"n": 1}).call(FIND, {"n": 2}).user("Again").call(FIND, {"n": 3})
    talk.user("Once more").call(FIND, {"n": 4})
    assert verdicts() == ["deny budget_spent"]


def test_a_call_has_the_text_folder_and_mode_of_its_time(talk, home):
    talk.user("Go", permissionMode="plan")
    first = talk.use("Bash", {"command": "cd sub"}, "I will look.", "m1")
    second = talk.use("Task", {"prompt": "x"}, message="m1")
    start, talk.cwd = talk.cwd, f"{talk.cwd}/sub"
    talk.result(first, "").result(second, "").add("permission-mode", permissionMode="auto")
    talk.bash("ls").call("Bash", {"cmd": 1}, error="<tool_use_error>InputValidationError")
    calls = events(home, "PreToolUse")
    assert [(c.call.tool, c.call.reason, c.cwd, c.mode) for c in calls] == [
        ("Bash", "I will look.", start, "plan"),
        ("Agent", "I will look.", talk.cwd, "plan"),
        ("Bash", None, talk.cwd, "auto"),
    ]
    assert [len(e.endings) for e in events(home, "PostToolBatch")] == [2, 1]


def test_subagents_spend_the_requests_budget_in_time_order(talk):
    talk.user("Hello").call(FIND, {"n": 1})
    task, helper = talk.use("Agent", {"prompt": "Help"}), talk.subagent("Explore")
    talk.at = helper.user("Help").call(FIND, {"n": 2}).call(FIND, {"n": 3}).at
    talk.result(task, "done").user("Next").call(FIND, {"n": 4})
    for paths in ([], [talk.path]):
        (row,) = json_lines("replay", "--each", "--policy", "~/shop.yaml", *paths)
        assert (row["agent"], row["input"], row["code"]) == ("Explore", '{"n": 3}', "budget_spent")


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ({"error": OUTCOME_UNKNOWN}, ["ask outcome_unknown"]),
        ({"error": "The user …", "toolCallEnded": "stopped_during_run"}, ["ask outcome_unknown"]),
        (None, ["ask outcome_unknown"]),  # the client crashed
        ({"error": "No such order"}, []),
        ({"error": "The user doesn't want to proceed with this tool use."}, []),
        ({"error": "it timed out", "permissionDecision": {"decision": "reject"}}, []),
    ],
)
def test_an_unknown_outcome_holds_the_change_in_later_conversations(talk, home, ending, expected):
    Transcript(home, "0-later", START + 100).user("Go").call(REFUND, {})
    talk.user("Go").call(REFUND, {}, **ending) if ending else talk.user("Go").use(REFUND, {})
    assert verdicts() == expected


def test_a_call_that_the_policy_refuses_never_ran(talk, home):
    talk.user("look up 7").call(REFUND, {}, error=OUTCOME_UNKNOWN).user("purpose: lookup")
    Transcript(home, at=START + 100).user("Go").call(REFUND, {})
    assert verdicts() == ["reroute side_effect"]


def test_a_window_runs_on_the_transcripts_times_across_conversations(talk, home):
    policy = write_policy(home, SHOP.replace("{calls: 2}", "{calls: 1, within: 1h}"))
    talk.user("Go").call(FIND, {"n": 1})
    Transcript(home, at=START + 60).user("Go").call(FIND, {"n": 2})
    talk.at += 7200
    talk.call(FIND, {"n": 3})
    (row,) = json_lines("replay", "--each", "--policy", policy)
    assert (row["input"], row["code"]) == ('{"n": 2}', "budget_spent")


def test_entries_that_a_fork_or_a_resume_copied_count_once(talk, home):
    copied = talk.user("look up 7").bash("terraform plan").path.read_text()
    talk.path.write_text(copied * 2)
    fork = Transcript(home, "0-fork", talk.at)
    fork.path.write_text(copied.replace('"type":"a', '"requestSessionId":"x","type":"a'))
    os.utime(fork.path, (0, 0))
    fork.user("Hello").call(SEARCH, {})
    talk.call(SEARCH, {})  # only the original is still under the purpose
    rows = json_lines("replay", "--each", "--policy", "~/shop.yaml")
    assert [(row["session"], row["code"]) for row in rows] == [
        (talk.path.stem, "no-terraform"),
        (talk.path.stem, "wrong_target"),
    ]


def test_since_leaves_out_earlier_calls_but_not_their_purpose(talk):
    talk.user("look up 7").bash("terraform plan").at = time.time() - 60
    talk.call(SEARCH, {})
    assert verdicts("~/shop.yaml", "--since", "1h") == ["reroute wrong_target"]
    assert run("replay", "--since", "yesterday").exit_code == 2


def test_no_transcripts_and_a_broken_policy_are_errors(home):
    done = run("replay")
    assert done.exit_code == 2 and "No transcripts in" in done.stderr
    Transcript(home).user("Hello").bash("ls")
    done = run("replay", "--against", write_policy(home, "version: 1\nrulez: []\n"))
    assert done.exit_code == 2 and "other.yaml:2:1" in done.stderr


def test_each_conversation_is_judged_with_its_own_projects_layer(talk, home):
    talk.cwd = str(home / "elsewhere")
    (home / "elsewhere/.gatekeeper").mkdir(parents=True)
    (home / "elsewhere/.gatekeeper/team.yaml").write_text("version: 1\nrulez: []\n")
    talk.user("Hello").bash("ls")
    Transcript(home).user("Hello").bash("ls")
    assert verdicts() == ["deny gate_error"]
    assert "team.yaml:2:1" in run("replay").stdout


def test_a_builtin_tools_result_reaches_a_policy_that_looks_at_it(talk, home):
    """A skipped result would leave the call open, and the retry would go uncounted."""
    policy = write_policy(home, "version: 1\ntools: {Bash: {budget: {retries: 0}}}\n")
    for _ in range(2):
        talk.call("Bash", {"command": "make"}, error="Exit code 2")
    assert verdicts(policy) == ["deny budget_spent"]


def test_damaged_and_overlong_lines_are_counted_and_passed_over(talk, monkeypatch):
    monkeypatch.setattr(entries, "LONGEST_LINE", 200_000)
    talk.user("Hello").call("Write", {"file_path": "a", "content": "x" * 150_000})
    with talk.path.open("ab") as file:
        file.write(
            b'{"type":"user","mess\n\0\0\0\n\r\n{"type":"user","x":"' + b"y" * 10**6 + b'"}\n'
        )
    talk.bash("terraform plan")
    talk.path.write_bytes(b"\xef\xbb\xbf" + talk.path.read_bytes().replace(b"}\n", b"}\r\n"))
    told = report()
    assert (told["calls"], told["damaged_lines"], len(told["rules"])) == (2, 3, 1)


ODD = [None, 1, -1e308, True, "", "\ud800", "/\0", "9999-12-31T23:59:59-23:59", [], [[]], {}, [{}]]


def mutated(value, chance):
    if chance.random() < 0.04:
        return chance.choice(ODD)
    if isinstance(value, dict):
        return {k: mutated(each, chance) for k, each in value.items() if chance.random() > 0.02}
    return [mutated(each, chance) for each in value] if isinstance(value, list) else value


def test_any_bytes_are_survived(talk, home):
    talk.user("look up 7", permissionMode="plan").call(FIND, {}, [{"type": "text", "text": MIXED}])
    talk.call(REFUND, {}, said="Now", error=OUTCOME_UNKNOWN).bash("terraform plan")
    talk.add("attachment", attachment={"type": "queued_command", "prompt": [{"text": "more"}]})
    rows, chance = (
        [json.loads(line) for line in talk.path.read_text().splitlines()],
        random.Random(6),
    )
    for number in range(count := scaled(100)):
        fresh = [row | {"uuid": f"{number}-{index}"} for index, row in enumerate(rows)]
        data = bytearray("\n".join(json.dumps(mutated(row, chance)) for row in fresh).encode())
        for _ in range(number % 4):
            start = chance.randrange(len(data))
            data[start : start + chance.randrange(9)] = chance.randbytes(chance.randrange(9))
        talk.path.with_name(f"{'agent-' * (number % 7 == 0)}{number}.jsonl").write_bytes(data)
    talk.path.with_name("noise.jsonl").write_bytes(chance.randbytes(300_000))
    talk.path.with_name("deep.jsonl").write_text('{"type":"user","message":' + "[" * 10**5)
    told = report()
    assert told["calls"] > count and told["damaged_lines"] > count
    assert run("replay", "--policy", "~/shop.yaml", "--each").exit_code == 0


def test_it_counts_how_often_each_purpose_was_selected_confirmed_and_turned_down(talk, home):
    policy = write_policy(
        home,
        f"""
targets: {{orders: {{description: Orders}}}}
tools: {{{REFUND}: {{target: orders, effects: [write]}}}}
purposes: {{refund: {{prompt: [refund], permits: [{{target: orders, effects: [write]}}]}}}}
""",
    )
    talk.user("Refund order 7").call(REFUND, {"order": 7})
    talk.user("Give the rest back").call(REFUND, {"order": 8}).call(REFUND, {"order": 9})
    talk.user("Why no refund?").call(REFUND, {"order": 1}, error=REJECTED)
    (told,) = json_lines("replay", "--policy", policy)
    assert told["purposes"] == [{"purpose": "refund", "selected": 2, "confirmed": 1, "declined": 1}]
    assert told["totals"]["asked"]["count"] == 2
    assert "Turned down" in run("replay", "--policy", policy).stdout


def test_secrets_are_masked_wherever_a_call_is_quoted(talk, home):
    own, named = f"acme_{digest(32)}", noise(24)
    (home / "project/.env").write_text(f"DB_PASSWORD={PASSWORD}\n")
    policy = "undeclared_tools: ask\nrules: [{id: no, when: {command: deploy}, then: ask}]"
    policy = write_policy(home, policy + "\nsecrets: {patterns: {acme: 'acme_[0-9a-f]{32}'}}")
    talk.user("Hello").call("mcp__any__login", {"api_key": named})
    for value in (TOKEN, PASSWORD, own):
        for padding in (0, 0, 100, 150, 480):  # a quotation may end in the middle of the value
            talk.bash(f"deploy {'x' * padding} {value}")
    talk.bash("deploy it").bash("deploy it")
    for form in ([], ["--each"], ["--json"], ["--each", "--json"]):
        for policies in ([policy], ["builtin:coding", "--against", policy]):
            shown = run("replay", "--examples", 20, *form, "--policy", *policies).stdout
            assert "[masked-secret:DB_PASSWORD]" in shown and "[masked-secret:acme]" in shown
            assert not [each for each in (TOKEN, PASSWORD, own, named) if each[:8] in shown]
    (suggested,) = json_lines("replay", "--policy", policy)[0]["suggestions"]
    assert "deploy it" in suggested["yaml"]


def test_a_call_that_cannot_be_masked_is_not_quoted(talk, home):
    policy = write_policy(home, "secrets: {patterns: {slow: '(a|aa)+b'}}")
    talk.user("Hello").bash(f"deploy {TOKEN} b {'a' * 80}")
    (row,) = json_lines("replay", "--each", "--policy", policy)
    assert (row["code"], row["input"]) == ("gate_error", "…")
