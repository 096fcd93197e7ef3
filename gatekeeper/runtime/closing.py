"""After a call: its result or error, the end of its batch, and what stands in for those."""

from __future__ import annotations

from collections.abc import Callable

from gatekeeper.core import after, progress
from gatekeeper.core.events import Call, Outcome, Returned
from gatekeeper.core.state import State
from gatekeeper.core.verdicts import Decision
from gatekeeper.folders import replace_file
from gatekeeper.hosts.claude import outcomes
from gatekeeper.hosts.claude.events import POST_TOOL_USE
from gatekeeper.hosts.claude.tools import own_tools
from gatekeeper.runtime import origins, serving
from gatekeeper.runtime.turn import Turn
from gatekeeper.store.sqlite.ledger import Page

_LARGEST_INLINE = 40_000  # characters; Claude Code shows a result of this size whole


def after_call(turn: Turn) -> Decision:
    event, decision = turn.event, Decision()
    call = turn.call(event.args)
    saved = outcomes.SavedResult.named_by(event) if event.tool not in own_tools() else None
    if layers := turn.remembering():
        outcome = _outcome(turn, saved)
        with turn.open() as page:
            holds = page.holds()
            seats = [(layer, turn.state(page, layer)) for layer in layers]
            for layer, state in seats:
                state.records = page.calls(layer, [call.id])
                state.holds = turn.holds_of(layer, holds)
            decision = after.conclude(seats, call, outcome)
            origins.note_outcome(turn, page, seats, outcome, decision)
    if event.name != POST_TOOL_USE:
        return decision
    _withhold_if_broken(turn, event.tool, decision)
    if saved and decision.result is not None and turn.live:
        _rewrite(saved, decision)
    if decision.result is None and (rules := serving.waiting_rules(turn, call)):
        serving.replace_result(turn, call, rules, decision)
    return decision


def task_ended(turn: Turn) -> Decision:
    """A call that Claude Code moved to the background has no closing event but a notification."""
    if (ending := outcomes.task_ending(turn.event.text("prompt"))) is None:
        return Decision()
    task, outcome = ending
    with turn.open() as page:
        seats = [(layer, turn.state(page, layer)) for layer in turn.scene.stateful]
        for layer, state in seats:
            if call_id := state.conversation.tasks.get(task):
                state.records = page.calls(layer, [call_id])
                state.holds = turn.holds_of(layer, page.holds())
        if not (records := [each for _, state in seats for each in state.records.values()]):
            return Decision()
        call = Call(records[0].id, records[0].tool, {}, records[0].digest)
        seats = [(layer, state) for layer, state in seats if state.records and not layer.broken]
        decision = after.conclude(seats, call, outcome)
        for _, state in seats:
            progress.show_setbacks(state, records[0].agent_id)
    if isinstance(outcome, Returned):
        _withhold_if_broken(turn, call.tool, decision)
    decision.facts |= {"call": call.id, "tool": call.tool}
    return decision


def _withhold_if_broken(turn: Turn, tool: str, decision: Decision) -> None:
    if any(layer.broken for layer in turn.remembering()) and turn.markers.is_checked(tool):
        decision.findings.append(after.unreadable("a policy is broken (run `gatekeeper validate`)"))
        decision.result = []


def _outcome(turn: Turn, saved: outcomes.SavedResult | None) -> Outcome:
    if turn.event.name != POST_TOOL_USE:
        return outcomes.failure(turn.event)
    if turn.event.tool in own_tools():
        return Returned(())  # such a result is never looked into
    if saved:
        return saved.read()
    result = outcomes.returned(turn.event.payload.get("tool_response"))
    return outcomes.deferred(result) or result


def _rewrite(saved: outcomes.SavedResult, decision: Decision) -> None:
    """The model can read the saved file, so it must hold no more than the model may see."""
    text = "\n".join(decision.result or [decision.message])
    saved.path.unlink(missing_ok=True)  # first, in case the disk has no room for the new one
    replace_file(saved.path, text.encode(errors="backslashreplace"), 0o600)
    if len(text) > _LARGEST_INLINE:
        decision.result = [f"The remaining records are too many to show. They are in {saved.path}"]


def batch_ended(turn: Turn) -> Decision:
    if turn.scene.stateful:
        responses = outcomes.batch_responses(turn.event)
        with turn.open() as page:
            for layer in turn.scene.stateful:
                state = turn.state(page, layer)
                state.records = page.calls(layer, responses)
                open_ids = (record.id for record in progress.running(state))
                endings = {call: outcomes.ending(responses[call]) for call in open_ids}
                progress.end_batch(state, turn.event.text("agent_id"), endings)
    return Decision()


def permission_requested(turn: Turn) -> Decision:
    identity = turn.identity(turn.event.args)
    return with_open_calls(
        turn, lambda page, state: progress.prompted(state, page.digest(identity))
    )


def interrupted(turn: Turn) -> Decision:
    if turn.event.text("reason") != "permission_denied":
        return lapse(turn)
    agent_id = turn.event.text("agent_id")
    return with_open_calls(turn, lambda _, state: progress.refused_and_stopped(state, agent_id))


def lapse(turn: Turn) -> Decision:
    return with_open_calls(turn, lambda _, state: progress.lapse(state))


def with_open_calls(turn: Turn, change: Callable[[Page, State], None]) -> Decision:
    decision = Decision()
    if turn.scene.stateful:
        with turn.open() as page:
            for layer in turn.scene.stateful:
                state = turn.state(page, layer)
                state.records = page.running(layer)
                change(page, state)
                decision.facts |= progress.held_facts(state)
    return decision
