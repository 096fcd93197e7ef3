"""Runs the actions that `reroute` rules name. One that fails hands the call back to its tool."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from gatekeeper.actions import TIME_LIMIT, ActionCall, HandedBack, Served, load_action
from gatekeeper.core import progress
from gatekeeper.core.acts import WEB, Act
from gatekeeper.core.events import Call
from gatekeeper.core.hearing import Hearing
from gatekeeper.core.hosts import url_host
from gatekeeper.core.lifecycle import Signal
from gatekeeper.core.model import Layer, Rule
from gatekeeper.core.state import State
from gatekeeper.core.verdicts import Decision, Finding, Stage, Verdict
from gatekeeper.runtime.scene import Scene
from gatekeeper.runtime.turn import Turn

_FAILED = HandedBack("action_failed")


def offer(turn: Turn, call: Call, decision: Decision) -> None:
    """Before the call. If the user is to be asked first, the actions wait for its result."""
    later = decision.actions
    if decision.verdict is Verdict.ACTION:
        decision.findings = [
            each
            for each in decision.findings
            if each.monitored or each.verdict is not Verdict.ACTION
        ]
        later = _try(turn, call, decision.actions, decision, ran=False)
        if decision.verdict is Verdict.ACTION and turn.scene.stateful:
            _close(turn, call)
    if later:
        turn.markers.set_quiet(turn.event.session, False)
        with turn.open() as page:
            for rule in later:
                page.mark(_waiting(call, rule))


def waiting_rules(turn: Turn, call: Call) -> list[Rule]:
    """The rules whose actions asked to see this call again once its tool had run."""
    if not (rules := turn.scene.action_rules(call.tool)):
        return []
    with turn.open() as page:
        return [rule for rule in rules if page.is_marked(_waiting(call, rule))]


def replace_result(turn: Turn, call: Call, rules: list[Rule], decision: Decision) -> None:
    _try(turn, call, rules, decision, ran=True)
    if decision.verdict is Verdict.ACTION:
        decision.result = []  # the message itself


def _waiting(call: Call, rule: Rule) -> str:
    return f"action {rule.id} {call.id}"


def _close(turn: Turn, call: Call) -> None:
    """Claude Code reports a served call as refused, but it has spent its budget."""
    with turn.open() as page:
        for layer in turn.scene.stateful:
            state = turn.state(page, layer)
            for record in page.calls(layer, [call.id]).values():
                progress.move(state, record, Signal.RESULT)


def _try(turn: Turn, call: Call, rules: list[Rule], decision: Decision, *, ran: bool) -> list[Rule]:
    """Try each rule's action until one serves the call. Returns the rules that want it again."""
    again: list[Rule] = []
    gave_up = set()
    for rule in rules:
        if (name := str(rule.action)) in gave_up:
            continue
        outcome = _run(turn, name, _action_call(turn, call, rule, ran))
        decision.facts["action"] = name
        if isinstance(outcome, Served):
            decision.facts.pop("fallback", None)
            served = Finding(Stage.OTHER_RULES, Verdict.ACTION, name, outcome.text, rule.id)
            decision.findings.append(served)
            return []
        decision.facts["fallback"] = outcome.why
        text = f"{name} hands the call to the tool ({outcome.why})"
        if outcome.again:
            text += ", and is offered its result"
            again.append(rule)
        else:
            gave_up.add(name)
        decision.findings.append(Finding(Stage.OTHER_RULES, text=text, rule=rule.id))
    return [rule for rule in again if rule.action not in gave_up]


def _run(turn: Turn, name: str, call: ActionCall) -> Served | HandedBack:
    outcomes: list[Served | HandedBack] = []

    def work() -> None:
        try:
            action = load_action(name)
            declined = getattr(action, "declines", lambda call: None)(call)
            if declined or not turn.live:
                outcome = declined or Served(
                    "The action would serve this call; a dry run does not."
                )
            else:
                outcome = action.run(call)
        except (Exception, SystemExit):
            outcome = None
        outcomes.append(outcome if isinstance(outcome, Served | HandedBack) else _FAILED)

    turn.ask_for_time()
    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(TIME_LIMIT)
    return outcomes[0] if outcomes else HandedBack("action_timed_out")


def _action_call(turn: Turn, call: Call, rule: Rule, ran: bool) -> ActionCall:
    states = {}
    if with_purposes := [layer for layer in turn.scene.layers if layer.policy.purposes]:
        with turn.open() as page:
            states = {layer: turn.state(page, layer) for layer in with_purposes}
    return ActionCall(
        tool=call.tool,
        args=call.args,
        options=rule.options,
        cwd=turn.cwd,
        place=turn.scene.place,
        permission_mode=turn.event.text("permission_mode"),
        permission_rules=turn.scene.permissions.rules,
        env=turn.env,
        objection=partial(objection, turn.scene, states, call),
        ran=ran,
        response=turn.event.payload.get("tool_response"),
    )


def objection(scene: Scene, states: Mapping[Layer, State], call: Call, url: str) -> str | None:
    """`deny` or `ask`, if a rule would say that to the same call with another address."""
    call = replace(call, args={**call.args, "url": url})
    acts = [Act("fetch", WEB, host=url_host(url))]
    verdicts = {
        "deny" if rule.to else rule.then
        for layer, index in scene.indexes.items()
        if not layer.monitor
        for rule, _ in Hearing(layer, index, states.get(layer), call, acts).matched
    }
    return next((verdict for verdict in ("deny", "ask") if verdict in verdicts), None)
