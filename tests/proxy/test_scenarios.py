"""The scenario files, with the main agent's MCP calls sent through the proxy.

The proxy sees no prompt, no subagent and no other tool, so those go straight to its gate.
"""

from dataclasses import replace
from functools import cache

import pytest
from support import ROOT
from support.host import HEADLINE
from support.proxy import YES, Wire, text_of

from gatekeeper.authoring import testing
from gatekeeper.authoring.suites import read_suite
from gatekeeper.core.events import CallProposed
from gatekeeper.session import CallDecision, CallEnding

FILES = [*ROOT.glob("tests/*/scenarios/*.tests.yaml"), *ROOT.glob("examples/*/*.tests.yaml")]
SUITES = [read_suite(str(path)) for path in sorted(FILES)]
bench = cache(testing.PolicyTester)


class Proxied(testing.Simulation):
    def __init__(self, *args):
        super().__init__(*args)
        self.wires, self.open, self.heard = {}, {}, []
        handle = self.gate.handle

        def noting(event, *more):
            self.heard.append((event, handle(event, *more)))
            return self.heard[-1][1]

        self.gate.handle = noting

    def before(self, tool, arguments, *, reason=None, agent="main"):
        if agent != "main" or not tool.startswith("mcp__"):
            self._up_to_date.clear()
            return super().before(tool, arguments, reason=reason, agent=agent)
        _, server, name = tool.split("__", 2)
        if server not in self.wires:
            self.wires[server] = Wire(self.gate, server, session=self.id)
        wire = self.wires[server]
        wire.guard._had_setback = True  # it may have come from another server's tool
        told = wire.call(name, ({"_reason": reason} if reason else {}) | dict(arguments))
        event, detail = next(e for e in reversed(self.heard) if isinstance(e[0], CallProposed))
        if told is None:
            word, text = "allow" if detail.verdict.word == "allow" else "pass", ""
        else:
            text = told["params"]["message"] if "method" in told else text_of(told)
            word = HEADLINE.match(text)[1]
        self.open[event.call.id] = wire, wire.id, told["id"] if word == "ask" else None
        args = dict(detail.args or event.call.args)
        args = wire.to_server[0]["params"]["arguments"] if told is None else args
        return CallDecision(word, detail.code, text, args, [], event.call, agent, "", detail)

    def _end(self, decision, outcome, result):
        if decision.call.id not in self.open:
            return super()._end(decision, outcome, result)
        wire, wire.id, question = self.open[decision.call.id]
        kind = type(outcome).__name__
        if question:
            wire.client(id=question, result={"action": "decline"} if kind == "Skipped" else YES)
        elif kind == "Skipped":  # the client's own question comes before the proxy has the call
            return super()._end(decision, outcome, result)
        if kind == "Lost":
            wire.take(wire.relay.server_closed())
        elif kind != "Skipped":
            wire.returns(result, isError=kind == "Failed")
        detail = replace(self.heard[-1][1], result=None)
        return CallEnding(text_of(wire.to_client[-1]), "", [], detail)


@pytest.mark.parametrize(
    ("suite", "test"),
    [pytest.param(each, test, id=test["name"]) for each in SUITES for test in each.tests],
)
def test_scenario(monkeypatch, suite, test):
    monkeypatch.setattr(testing, "Simulation", Proxied)
    assert bench(suite.policy).run_test(test, enforce=suite.enforce).failure == ""
