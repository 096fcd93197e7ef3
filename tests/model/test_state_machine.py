"""Random orders of events, with duplicates, losses and restarts, against the reference model.

Two gates get every event, one with SQLite and one in memory. Their rules stand in different orders.
"""

import json
import tempfile
from collections import Counter
from itertools import count
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from support import reference
from support.host import HEADLINE, TIMEOUT, mcp_result
from support.mutation import scaled

from gatekeeper.daemon.wire import HookRequest
from gatekeeper.gate import Gate
from gatekeeper.hosts.claude import hook

SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],  # add Phase.shrink to shorten a failure; it takes minutes
    suppress_health_check=list(HealthCheck),
)
TOOLS = st.sampled_from(["refund", "refund", "ship", "label", "find"])
ORDERS = st.sampled_from([1, 1, 2, 3])
OUTCOMES = st.sampled_from(["returned", "failed", "failed", "timeout", "never ran"])
AGENTS = st.sampled_from([{}, {"agent_id": "a1", "agent_type": "Explore"}])


class Installation:
    """A gate in this process. Its state is in memory, or in a folder that outlives it."""

    def __init__(self, policy, clock=lambda: 1e9, lasts=False):
        self.folder = tempfile.TemporaryDirectory()
        self.home, self.clock = Path(self.folder.name), clock
        (self.home / "policy.yaml").write_text(policy)
        self.gate = Gate(self.home / "state" if lasts else None, clock=clock)

    def restart(self):
        self.gate.close()
        self.gate = Gate(self.home / "state", clock=self.clock)

    def remove(self):
        self.gate.close()
        self.folder.cleanup()

    def send(self, event):
        """The reply's verdict and code, such as `deny in_flight`."""
        raw, name = json.dumps(event | {"cwd": str(self.home)}).encode(), event["hook_event_name"]
        policy, env = str(self.home / "policy.yaml"), {"HOME": str(self.home)}
        reply = hook.answer(self.gate, HookRequest("claude", name, raw, policy, env=env))
        assert b"The gate could not" not in reply, reply
        output = json.loads(reply or "{}").get("hookSpecificOutput", {})
        headline = HEADLINE.match(output.get("permissionDecisionReason", ""))
        return " ".join(headline.groups()) if headline else "pass"


def closing_events(fields, outcome, result=None):
    """What Claude Code sends when a call ends that way, up to the end of its batch."""
    response = mcp_result(result or {})
    closing = {
        "returned": [{"hook_event_name": "PostToolUse", "tool_response": response}],
        "failed": [{"hook_event_name": "PostToolUseFailure", "error": "boom"}],
        "timeout": [{"hook_event_name": "PostToolUseFailure", "error": TIMEOUT}],
        "never ran": [],
    }[outcome]
    shared = {key: value for key, value in fields.items() if not key.startswith("tool_")}
    entry = {key: fields[key] for key in fields.keys() - shared.keys()} | {"tool_response": "..."}
    batch = shared | {"hook_event_name": "PostToolBatch", "tool_calls": [entry]}
    return [*(fields | event for event in closing), batch]


class Calls(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.model, self.ids = reference.Reference(), count()
        self.session = "first"
        self.gates = []
        self.open = {}  # the fields of each call that no event has closed yet
        self.sent = []  # events that may come again, with their answers

    @initialize(rules=st.permutations(reference.RULES))
    def install(self, rules):
        for order in (rules, rules[::-1]):
            policy = reference.CONTRACTS + "".join(order)
            self.gates.append(Installation(policy, lambda: self.model.now, lasts=not self.gates))
        self.prompt()

    def teardown(self):
        for gate in self.gates:
            gate.remove()

    def send(self, event, repeatable=True):
        event = {"session_id": self.session, "prompt_id": f"p{self.model.request}"} | event
        first, second = (gate.send(event) for gate in self.gates)
        assert first == second, "the order of rules changed a verdict"
        if repeatable:
            self.sent.append((event, first))
        return first

    def propose(self, tool, order, agent):
        fields = agent | {
            "session_id": self.session,
            "tool_name": f"mcp__shop__{tool}",
            "tool_input": {"order": order},
            "tool_use_id": f"t{next(self.ids)}",
        }
        return fields, self.send(fields | {"hook_event_name": "PreToolUse"})

    def finish(self, call, outcome, batch_is_lost=False):
        events = closing_events(self.open.pop(call), outcome)
        for event in events[:1] if batch_is_lost else events:
            self.send(event)
        if outcome == "timeout":
            self.model.lose(call)
        else:
            call.state = outcome

    def running(self):
        return [call for call in self.open if call.state == "running"]

    def overdue(self):
        return [call for call in self.open if call.request != self.model.request]

    def held_refunds(self):
        return [hold for hold in self.model.holds() if hold.tool == "refund" and hold.order != 3]

    @rule(tool=TOOLS, order=ORDERS, agent=AGENTS, outcomes=st.lists(OUTCOMES, max_size=3))
    def call(self, tool, order, agent, outcomes):
        """The same call, once for each outcome. With none it is left running."""
        for outcome in outcomes or [None]:
            fields, answer = self.propose(tool, order, agent)
            assert answer == self.model.verdict(tool, order)
            if answer.startswith("deny"):
                self.send(closing_events(fields, "never ran")[0])
                continue
            asked = answer.startswith("ask")
            held = any((hold.tool, hold.order) == (tool, order) for hold in self.model.holds())
            assert asked or not held, "a held change was resent unasked"
            call = self.model.admit(tool, order)
            self.open[call] = fields
            if asked and outcome not in (None, "never ran"):
                self.model.approve(call)
            if outcome or asked:
                self.finish(call, outcome or "never ran")

    @precondition(running)
    @rule(data=st.data(), outcome=OUTCOMES, batch_is_lost=st.booleans())
    def close(self, data, outcome, batch_is_lost):
        self.finish(data.draw(st.sampled_from(self.running())), outcome, batch_is_lost)

    @precondition(overdue)
    @rule(data=st.data())
    def late_result(self, data):
        call = data.draw(st.sampled_from(self.overdue()))
        state, session = call.state, self.open[call]["session_id"]
        self.finish(call, "returned")
        if state in ("held", "applied"):
            call.state = "applied"
        if state == "held" and session == self.session:
            call.checked_in = self.model.request

    @precondition(held_refunds)
    @rule(data=st.data(), state=st.sampled_from(["applied", "failed", "pending"]))
    def check_status(self, data, state):
        hold = data.draw(st.sampled_from(self.held_refunds()))
        fields, answer = self.propose("status", hold.order, {})
        assert answer == "pass"
        for event in closing_events(fields, "returned", {"state": state}):
            self.send(event)
        if state != "pending":
            hold.state, hold.checked_in = state, self.model.request

    @precondition(lambda self: self.sent)
    @rule(data=st.data())
    def duplicate(self, data):
        event, answer = data.draw(st.sampled_from(self.sent))
        assert self.send(event, repeatable=False) == answer

    @rule()
    def prompt(self):
        self.model.new_request()
        self.send({"hook_event_name": "UserPromptSubmit", "prompt": "Go on"}, repeatable=False)

    @rule()
    def notification(self):
        text = "<task-notification>\n<summary>Done</summary>\n</task-notification>"
        prompt_id = f"n{next(self.ids)}"
        self.send({"hook_event_name": "UserPromptSubmit", "prompt": text, "prompt_id": prompt_id})

    @precondition(running)
    @rule()
    def interrupt(self):
        self.model.lose_all()
        self.send({"hook_event_name": "Interrupt", "reason": "stop"}, repeatable=False)

    @rule()
    def new_conversation(self):
        self.send({"hook_event_name": "SessionEnd", "reason": "other"})
        self.session = f"s{next(self.ids)}"
        self.model.conversation += 1
        self.prompt()

    @rule(seconds=st.sampled_from([0, 0, 0, 1900]))
    def restart_and_wait(self, seconds):
        self.gates[0].restart()
        self.model.now += 0 if self.running() else seconds

    @invariant()
    def no_budget_is_exceeded(self):
        retries = Counter((c.tool, c.order) for c in self.model.of_request() if c.retry)
        assert len(self.model.of_request()) <= reference.REQUEST_CALLS
        assert len(self.model.of_request("refund")) <= reference.REFUND_CALLS
        assert self.model.labels_this_hour() <= reference.LABELS_AN_HOUR
        assert max(retries.values(), default=0) <= reference.RETRIES


TestCalls = Calls.TestCase
TestCalls.settings = settings(SEEDED, max_examples=scaled(40), stateful_step_count=40)

RESELECTIONS = """version: 1
extends: []
budget: {reselections: 2}
targets: {orders: {description: Orders}}
tools: {"mcp__shop__*": {target: orders, effects: [read]}}
"""
STEPS = st.tuples(st.sampled_from("abc"), AGENTS, OUTCOMES, st.booleans())


@settings(SEEDED, max_examples=scaled(40))
@given(st.lists(STEPS, min_size=6, max_size=16))
def test_no_agent_turns_to_another_tool_more_often_than_the_budget_allows(steps):
    gate, turns, setbacks = Installation(RESELECTIONS), 0, {}
    gate.send({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Go"})
    for number, (tool, agent, outcome, twice) in enumerate(steps):
        turns += setbacks.pop(agent.get("agent_id"), tool) != tool
        fields = agent | {"session_id": "s", "tool_name": f"mcp__shop__{tool}", "tool_input": {}}
        fields["tool_use_id"] = f"t{number}"
        for _ in range(1 + twice):
            answer = gate.send(fields | {"hook_event_name": "PreToolUse"})
            assert answer == ("deny budget_spent" if turns > 2 else "pass")
        for event in closing_events(fields, "never ran" if turns > 2 else outcome) * (1 + twice):
            gate.send(event)
        if outcome != "returned":
            setbacks[agent.get("agent_id")] = tool
    gate.remove()
