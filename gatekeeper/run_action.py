"""Runs the actions that `reroute` rules name. One that fails hands the call back to its tool."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import replace

from gatekeeper.actions import TIME_LIMIT, ActionCall, HandedBack, Served, load_action
from gatekeeper.core import offers
from gatekeeper.core.acts import WEB, Act
from gatekeeper.core.calls.lifecycle import Signal
from gatekeeper.core.context import CallContext
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import Call, CallEnded, CallEvent, Returned
from gatekeeper.core.facts import Facts
from gatekeeper.core.hosts import url_host
from gatekeeper.core.memory import Memory
from gatekeeper.core.model import Rule
from gatekeeper.core.policies import Policies
from gatekeeper.core.state import Note
from gatekeeper.core.verdicts import Finding, Stage, Verdict
from gatekeeper.gathering import Surroundings

_FAILED = HandedBack("action_failed")
_DRY_RUN = Served("The action would serve this call; a dry run does not.")


def offer(around: Surroundings, facts: Facts, event: CallEvent, decision: Decision) -> None:
    """Before the call, unless the user is to be asked first; or after it, in its result's place."""
    call, ledger = event.call, around.ledger
    if isinstance(event, CallEnded):
        _try(around, facts, event, decision)
        decision.result = [] if decision.verdict is Verdict.ACTION else None  # the message itself
    elif decision.verdict is Verdict.ACTION:
        findings = decision.findings
        decision.findings = [e for e in findings if e.monitored or e.verdict is not Verdict.ACTION]
        if again := _try(around, facts, event, decision):
            ledger.note(event.session, {offers.waiting_key(call, e): Note(True) for e in again})
        elif decision.verdict is Verdict.ACTION and around.workspace.policies.needing_state(event):
            # The host reports a served call as refused, but it has spent its budget.
            ledger.close_call(event.session, call.id, Signal.RESULT)


def _try(around: Surroundings, facts: Facts, event: CallEvent, decision: Decision) -> list[Rule]:
    """Try each rule's action until one serves the call. Returns the rules that want it again."""
    memory, details = around.look(event, facts), decision.details
    again: list[Rule] = []
    gave_up = set()
    for rule in decision.actions:
        if (name := str(rule.action)) in gave_up:
            continue
        outcome = _run(around, name, _action_call(around, facts, memory, event, rule))
        details.action, details.fallback = name, None
        if isinstance(outcome, Served):
            served = Finding(Stage.OTHER_RULES, Verdict.ACTION, name, outcome.text, rule.id)
            decision.findings.append(served._replace(brief=outcome.notice))
            return []
        details.fallback = outcome.why
        decision.context += filter(None, [outcome.note])
        text = f"{name} hands the call to the tool ({outcome.why})"
        if outcome.again:
            text += ", and is offered its result"
            again.append(rule)
        else:
            gave_up.add(name)
        decision.findings.append(Finding(Stage.OTHER_RULES, text=text, rule=rule.id))
    return [rule for rule in again if rule.action not in gave_up]


def _run(around: Surroundings, name: str, call: ActionCall) -> Served | HandedBack:
    outcomes: list[Served | HandedBack] = []

    def work() -> None:
        try:
            action = load_action(name)
            declined = getattr(action, "declines", lambda call: None)(call)
            outcome = declined or (_DRY_RUN if around.dry_run else action.run(call))
        except (Exception, SystemExit):
            outcome = None
        outcomes.append(outcome if isinstance(outcome, Served | HandedBack) else _FAILED)

    around.ask_for_time()
    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(TIME_LIMIT)
    return outcomes[0] if outcomes else HandedBack("action_timed_out")


def _action_call(
    around: Surroundings, facts: Facts, memory: Memory, event: CallEvent, rule: Rule
) -> ActionCall:
    workspace, snapshot = around.workspace, memory.snapshot
    outcome = event.outcome if isinstance(event, CallEnded) else None
    result = outcome if isinstance(outcome, Returned) else Returned(())
    return ActionCall(
        tool=event.call.tool,
        args=event.call.args,
        options=rule.options,
        cwd=around.cwd(event),
        place=workspace.roots,
        permission_mode=event.mode,
        permission_rules=workspace.settings.permission_rules,
        web=workspace.settings.web,
        env=around.invocation.env,
        objection=objector(workspace.policies, memory, event.call, facts),
        fetched=lambda host: offers.fetched_key(snapshot, event.mode, host) in snapshot.notes,
        ran=outcome is not None,
        response=result.value,
        summary=workspace.host.text_of(result),
    )


def objector(
    policies: Policies, memory: Memory, call: Call, facts: Facts
) -> Callable[[str], str | None]:
    """Gives `deny` or `ask`, if a rule would say that to the same call with another address."""

    def objection(url: str) -> str | None:
        other = replace(call, args={**call.args, "url": url})
        acts = {layer: [Act("fetch", WEB, host=url_host(url))] for layer in policies.enforced}
        verdicts = {
            "deny" if rule.to else rule.then
            for layer in policies.enforced
            for rule, _ in CallContext(
                layer, policies.indexes[layer], memory, other, replace(facts, acts=acts)
            ).matched
        }
        return next((verdict for verdict in ("deny", "ask") if verdict in verdicts), None)

    return objection
