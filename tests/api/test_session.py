"""The public Python API, as a program with its own agent loop uses it."""

import json
import os
import runpy
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import ROOT

import gatekeeper
from gatekeeper import Gate, PolicyError

POLICY = """version: 1
targets: {orders: {description: Orders}}
grants: [{permissions: [refund], agents: [main]}]
tools:
  mcp__shop__find:
    target: orders
    effects: [read]
    returns: {schema: {properties: {state: {const: paid}}}}
  mcp__shop__refund: {target: orders, effects: [write], permissions: [refund], scope: [order]}
  mcp__shop__remind: {target: orders, effects: [log], budget: {calls: 3, within: 1h}}
  mcp__shop__close: {target: orders, effects: [write]}
rules:
  - {id: dry, when: {tool: mcp__shop__close}, then: reroute, set: {dry_run: true}}
  - {id: why, when: {tool: mcp__shop__find, reason: [curious]}, then: deny}
  - {id: make, when: {command: make}, then: allow}
  - {id: search, when: {tool: WebSearch}, then: reroute, to: mcp__shop__find}
"""
FIND, REFUND, REMIND = (f"mcp__shop__{name}" for name in ("find", "refund", "remind"))
SEVEN = {"order": 7}
PAID, DRAFT = {"state": "paid", "note": "支払済"}, {"state": "draft", "note": "CANARY"}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "project").mkdir()
    (tmp_path / "project/policy.yaml").write_text(POLICY)
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path


@pytest.fixture
def session():
    session = Gate.load("policy.yaml").session()
    session.prompt("Hello")
    return session


def test_the_package_offers_these_names_with_their_types():
    assert all(isinstance(getattr(gatekeeper, name), type) for name in gatekeeper.__all__)
    assert not hasattr(gatekeeper, "Nothing") and (ROOT / "gatekeeper/py.typed").exists()


@pytest.mark.parametrize(
    ("tool", "arguments", "options", "verdict", "code"),
    [
        (REFUND, SEVEN, {}, "pass", None),
        (REFUND, SEVEN, {"agent": "Explore"}, "deny", "no_permission"),
        (FIND, {}, {"reason": "Just curious"}, "deny", "why"),
        ("Bash", {"command": "make"}, {}, "allow", "make"),
        ("Bash", {"command": "cat .env"}, {}, "ask", "secrets"),
        ("WebSearch", {"query": "order 7"}, {}, "reroute", "search"),
        ("Read", {"file_path": 7}, {}, "deny", "gate_error"),
    ],
)
def test_each_verdict(session, tool, arguments, options, verdict, code):
    decision = session.before(tool, arguments, **options)
    assert (decision.verdict, decision.code, decision.arguments) == (verdict, code, arguments)
    assert bool(decision.message) == (verdict != "pass")


def test_the_tool_gets_rewritten_arguments_and_the_callers_stay(session):
    arguments = {"order": 7, "_reason": "It is done"}
    assert session.before("mcp__shop__close", arguments).arguments == {"order": 7, "dry_run": True}
    assert arguments == {"order": 7, "_reason": "It is done"}


def test_arguments_that_are_no_mapping_are_an_error(session):
    with pytest.raises(TypeError, match="must be a mapping"):
        session.before(REFUND, '{"order": 7}')


def as_text(records):
    return json.dumps(records, ensure_ascii=False)


@pytest.mark.parametrize(
    "shape", [list, as_text, lambda records: [{"type": "text", "text": as_text(records)}]]
)
def test_a_result_comes_back_in_its_own_shape(session, shape):
    ending = session.returned(session.before(FIND, {}), shape([PAID, DRAFT]))
    assert ending.result == shape([PAID])
    assert ending.message and "CANARY" not in ending.message
    sound = shape([PAID])
    ending = session.returned(session.before(FIND, SEVEN), sound)
    assert ending.result is sound and ending.message == ""


@pytest.mark.parametrize("result", [DRAFT, "CANARY"])
def test_a_result_with_nothing_to_show_is_none(session, result):
    ending = session.returned(session.before(FIND, {}), result)
    assert ending.result is None and ending.message and "CANARY" not in ending.message


@pytest.mark.parametrize(
    ("end", "code"),
    [
        (lambda session, call: session.returned(call, {}), None),
        (lambda session, call: session.failed(call, "No such order"), None),
        (lambda session, call: session.skipped(call), None),
        (lambda session, call: session.failed(call, "Request timed out"), "outcome_unknown"),
        (lambda session, call: session.lost(call), "outcome_unknown"),
        (lambda session, call: None, "in_flight"),
    ],
)
def test_how_a_change_ends_decides_whether_it_can_be_sent_again(session, end, code):
    end(session, session.before(REFUND, SEVEN))
    assert session.before(REFUND, SEVEN).code == code


@pytest.mark.parametrize("state", [None, "state"])
@pytest.mark.parametrize(("applied", "code"), [(True, "already_applied"), (False, None)])
def test_a_program_settles_its_own_holds(home, state, applied, code):
    gate = Gate.load("policy.yaml", state=state and home / state)
    session = gate.session()
    assert gate.holds() == []
    told = session.lost(session.before(REFUND, SEVEN)).message
    (hold,) = gate.holds()
    assert (hold.tool, hold.scope, hold.session) == (REFUND, {"order": ["7"]}, session.id)
    refusal = session.before(REFUND, SEVEN)
    for text in (told, refusal.message):
        assert hold.id in text and "gatekeeper settle" not in text
    assert "gatekeeper log" not in refusal.notices[0]
    gate.settle(hold.id, applied=applied)
    assert gate.holds() == [] and session.before(REFUND, SEVEN).code == code
    with pytest.raises(LookupError, match=hold.id):
        gate.settle(hold.id, applied=applied)
    gate.close()


def test_a_program_puts_back_what_a_call_deleted(home):
    notes, gate = home / "project/notes.txt", Gate.load("policy.yaml", state=home / "state")
    notes.write_text("mine")
    os.utime(notes, (0, 0))
    session = gate.session()
    decision = session.before("Bash", {"command": "rm notes.txt"})
    assert decision.notices == [f"gatekeeper kept a copy of notes.txt. Its id is {decision.copy}"]
    notes.unlink()
    session.returned(decision, "")
    assert gate.undo(decision.copy) == {} and notes.read_text() == "mine"
    assert session.before("Bash", {"command": "ls"}).copy is None
    with pytest.raises(LookupError, match="no copy"):
        gate.undo("nothing")
    gate.close()


def test_a_gate_in_the_users_own_state_folder_names_their_commands(home):
    gate = Gate.load("policy.yaml", state=home / ".local/state/gatekeeper")
    session = gate.session()
    assert "gatekeeper settle" in session.lost(session.before(REFUND, SEVEN)).message
    gate.close()


def test_an_error_is_passed_on(session):
    assert session.failed(session.before(REFUND, SEVEN), "No such order").result == "No such order"


def test_a_prompt_gives_the_briefing_and_narrows_the_request(home):
    purposes = "purposes: {look: {prompt: [look], permits: [{target: orders, effects: [read]}]}}"
    (home / "project/policy.yaml").write_text(POLICY + purposes)
    session = Gate.load("policy.yaml").session()
    assert FIND in session.prompt("Look at order 7") and FIND in session.brief("Explore")
    assert session.before(REFUND, SEVEN).verdict in ("deny", "reroute")


def test_without_a_state_folder_nothing_is_written_or_shared(home, session):
    session.lost(session.before(REFUND, SEVEN))
    assert Gate.load("policy.yaml").session().before(REFUND, SEVEN).verdict == "pass"
    assert [path.name for path in home.rglob("*")] == ["project", "policy.yaml"]


def test_a_state_folder_makes_a_hold_last(home):
    gate = Gate.load("policy.yaml", state=home / "state")
    session = gate.session()
    session.before(REFUND, SEVEN)
    session.close()  # with the call still open
    gate.close()
    gate = Gate.load("policy.yaml", state=home / "state")
    assert gate.session().before(REFUND, SEVEN).verdict == "ask"
    assert gate.session(session.id).before(REFUND, SEVEN).verdict == "deny"
    gate.close()
    assert REFUND in (home / "state/audit.jsonl").read_text()


@pytest.mark.parametrize("state", [None, "state"])
def test_threads_share_a_gate_and_its_budgets(state):
    gate = Gate.load("policy.yaml", state=state)
    with ThreadPoolExecutor(4) as pool:
        verdicts = list(pool.map(lambda _: gate.session().before(REMIND, {}).verdict, range(8)))
    gate.close()
    assert sorted(verdicts) == ["deny"] * 5 + ["pass"] * 3


def test_a_broken_policy_raises_at_first_and_refuses_later(home, session):
    (home / "project/policy.yaml").write_text("version: 1\nrulez: []\n")
    with pytest.raises(PolicyError, match=r"policy\.yaml:2"):
        Gate.load("policy.yaml")
    with pytest.raises(PolicyError, match=r"missing\.yaml"):
        Gate.load("missing.yaml")
    assert session.before(FIND, {}).code == "gate_error"


def test_with_no_policy_it_has_the_layers_of_its_project(home):
    (home / "other/.gatekeeper").mkdir(parents=True)
    rules = "version: 1\nrules: [{id: no-helm, when: {command: helm}, then: deny}]\n"
    (home / "other/.gatekeeper/policy.yaml").write_text(rules)
    gates = [Gate.load(project=home / "other"), Gate.load(), Gate.load("builtin:coding")]
    codes = [gate.session().before("Bash", {"command": "helm list"}).code for gate in gates]
    assert codes == ["no-helm", None, None]


def test_the_example_runs(capsys):
    runpy.run_path(str(ROOT / "examples/agent-loop/loop.py"), run_name="__main__")
    found, asked, lost, refused = capsys.readouterr().out.split("\nmcp__shop__refund {")
    assert "'order': 7" in found and "'order': 8" not in found
    assert "That is a large refund." in asked and "The user said no." in asked
    assert "outcome_unknown" in lost and "deny [outcome_unknown]" in refused
