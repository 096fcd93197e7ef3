"""Every scenario file gives the same verdicts and results through each adapter.

A test is first run as `gatekeeper test` runs it. Its events are then told again as the host's.
"""

from functools import cache

import pytest
from support import ROOT
from support.agents import CodexSide, CopilotSide

from gatekeeper.authoring.suites import read_suite
from gatekeeper.authoring.testing import PolicyTester, Simulation
from gatekeeper.core import events
from gatekeeper.gate import Gate
from gatekeeper.hosts.once import Questions
from gatekeeper.workspace import Invocation, Workspaces

PLACES = ("tests/core/scenarios/*", "examples/*/*", "policies/**/*")
SUITES = [read_suite(str(p)) for each in PLACES for p in sorted(ROOT.glob(f"{each}.tests.yaml"))]
COPILOTS = {"file_path": "path", "content": "file_text", "old_string": "old_str", "path": "paths"}
bench, workspaces, stories = cache(PolicyTester), Workspaces(frozen=True), {}


def story_of(policy, test, monkeypatch):
    """Each event with its decision, its repository and its person."""
    story, handle = [], Simulation.handle

    def recording(talk, event):
        decision = handle(talk, event)
        story.append((event, decision, talk.gate.stated, talk.gate.invocation.person()))
        return decision

    monkeypatch.setattr(Simulation, "handle", recording)
    assert not bench(policy).run_test(test).crashed
    return story


def differs(side, event):
    """Whether the manual's table says that this host cannot do the same."""
    if not isinstance(event, events.CallEvent):
        return False
    call, is_error = event.call, isinstance(getattr(event, "outcome", None), events.Failed)
    if side is CodexSide:
        return call.tool in ("WebFetch", "WebSearch") or (is_error and not call.server)
    is_said = call.reason and not call.is_stripped and call.reason_field not in call.args
    return is_said or call.tool in ("WebFetch", "ReadMcpResourceTool")


def propose(agent, event):
    call, more = event.call, {}
    if event.agent_id:
        more = {"agent_id": event.agent_id, "agent_type": event.agent}
    own = {"_reason": call.reason, "_purpose": call.claim} if call.is_stripped else {}
    args = {**call.args, **{key: value for key, value in own.items() if value}}
    if agent.name == "copilot" and call.tool in ("Read", "Write", "Edit", "Grep", "Glob"):
        args = {COPILOTS.get(key, key): value for key, value in args.items()}
    if agent.name == "codex" and call.tool == "Bash":
        args.pop("description", None)
    return agent.before(call.tool, args, "" if call.is_stripped else call.reason or "", **more)


def finish(agent, sent, outcome, decision):
    match outcome:
        case events.Returned():
            shown = agent.returned(sent, outcome.texts[0])
            expected = [outcome.texts[0]] if decision.result is None else decision.result
            assert decision.masked or shown.startswith("\n".join(expected))
            assert all(f"[{each.code}]" in shown for each in decision.findings if each.verdict)
            assert decision.result is None or (outcome.texts[0] or "\0") not in shown
        case events.Failed():
            agent.failed(sent, outcome.error)
        case events.Lost():
            agent.lost(sent)
        case events.Skipped():
            agent.refused(sent)


@pytest.mark.parametrize("side", [CodexSide, CopilotSide], ids=lambda side: side.name)
@pytest.mark.parametrize(
    ("policy", "test"),
    [pytest.param(each.policy, test, id=test["name"]) for each in SUITES for test in each.tests],
)
def test_scenario(side, policy, test, tmp_path_factory, monkeypatch):
    home = tmp_path_factory.getbasetemp() / "same-verdicts/home"
    (home / "project").mkdir(parents=True, exist_ok=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.chdir(home / "project")
    story = stories[id(test)] = stories.get(id(test)) or story_of(policy, test, monkeypatch)
    state = tmp_path_factory.mktemp("state")
    skipped = {e.call.id for e, *_ in story if getattr(e, "outcome", None) == events.Skipped()}
    gate, calls = Gate(state, dry_run=True), {}
    gate.workspaces, agent = workspaces, side(gate, home, policy)
    del agent.env["TMPDIR"]
    for event, decision, gate.stated, person in story:
        monkeypatch.setattr(Invocation, "person", lambda _, person=person: person)
        if differs(side, event):
            break
        match event:
            case events.PromptSubmitted():
                agent.prompt(event.text)
            case events.Interrupted():
                agent.fire("Interrupt" if side is CodexSide else "SessionEnd")
            case events.CallEnded():
                if (sent := calls[event.call.id]).decision != "deny":
                    finish(agent, sent, event.outcome, decision)
            case events.CallProposed():
                sent = calls[event.call.id] = propose(agent, event)
                word = "deny" if decision.verdict.refuses else decision.verdict.word
                if side is CodexSide and word in ("allow", "ask"):
                    word = {"allow": "pass", "ask": "deny"}[word]
                assert sent.brief == (word if word == "pass" else f"{word} {decision.code}")
                is_approved = decision.verdict.word == "ask" and event.call.id not in skipped
                if side is CodexSide and is_approved:
                    assert Questions(state).answer(sent.question)
                    calls[event.call.id] = propose(agent, event)
                    assert calls[event.call.id].brief == "pass"
                    if any(each.grants for each in decision.findings):
                        break  # a yes would cover later calls, and --once does not
    gate.close()
