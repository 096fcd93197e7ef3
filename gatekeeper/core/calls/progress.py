"""Moves calls through their states, and keeps the request's budgets and setbacks in step."""

from __future__ import annotations

from collections.abc import Mapping

from gatekeeper.core.calls import budgets
from gatekeeper.core.calls.lifecycle import Phase, Signal, advance
from gatekeeper.core.memory import LayerState, Memory
from gatekeeper.core.state import CallRecord, Changes, Setback, Snapshot

_MOST_REMEMBERED = 32  # tools in a request's hand-over, setbacks in a batch, background tasks
_ENDINGS = {
    Phase.EMPTY: "found nothing",
    Phase.FAILED: "failed",
    Phase.NEVER_RAN: "was not approved",
    Phase.UNKNOWN: "gave no answer",
    Phase.HELD: "has an unknown outcome",
}


def _note_setback(state: LayerState, record: CallRecord, ending: str) -> None:
    """Remember that a call did not help. It counts once its agent has seen the batch's results."""
    request = state.request
    if not state.is_current(record):
        return
    _note_attempt(state, record, ending)
    if record.budgets is not None:
        setbacks = request.unseen.setdefault(record.agent_id, [])
        setback = Setback(record.tool, record.budgets)
        if setback not in setbacks and len(setbacks) < _MOST_REMEMBERED:
            setbacks.append(setback)


def _note_attempt(state: LayerState, record: CallRecord, ending: str) -> None:
    attempts = state.request.attempts
    if record.tool in attempts or len(attempts) < _MOST_REMEMBERED:
        attempts[record.tool] = ending


def move(state: LayerState, record: CallRecord, signal: Signal, ending: str = "") -> bool:
    """Apply `signal` to a call. Returns whether that changed its state.

    `ending` says in what way the call was a setback, if its new state does not say enough.
    """
    before = record.phase
    record.phase = advance(before, signal, holdable=record.holdable)
    if record.phase is before:
        return False
    if record.phase is Phase.NEVER_RAN:
        budgets.refund(state, record)
        if record.proposal and record.may_decline and state.is_current(record):
            state.request.declined = sorted({*state.request.declined, record.proposal.purpose})
    elif before is Phase.NEVER_RAN and state.is_current(record):
        budgets.spend(state.request, record.charges)
    if record.phase in record.changes_if and state.is_current(record):
        state.request.changes += 1
        record.changes_seen += 1  # what it wrote itself is no change between two attempts
    if record.phase is Phase.HELD:
        record.held_at = state.now
        state.request.held += [record.id] * state.is_current(record)
    elif before is Phase.RUNNING and record.phase is not Phase.NEVER_RAN:
        record.forget_arguments()
    if before is Phase.HELD:
        _settled(state, record, signal)
    elif ending := ending or _ENDINGS.get(record.phase, ""):
        _note_setback(state, record, ending)
    elif state.is_current(record):
        _note_attempt(state, record, "returned a result")
    return True


def _settled(state: LayerState, record: CallRecord, signal: Signal) -> None:
    """Once a change is known to have been made, going on to another tool is no reselection."""
    request = state.request
    record.applied = record.phase is Phase.SETTLED and signal is not Signal.RELEASED
    if record.applied:
        request.applied.append(record.digest)
        for setbacks in (*request.seen.values(), *request.unseen.values()):
            setbacks[:] = [setback for setback in setbacks if setback.tool != record.tool]


def approved(state: LayerState, record: CallRecord) -> None:
    """A call has run, so the user approved whatever they were asked about it."""
    request, proposal = state.request, record.proposal
    if proposal and state.is_current(record) and proposal not in request.confirmed:
        request.confirmed = [*request.confirmed[-_MOST_REMEMBERED:], proposal._replace(pins={})]
        request.declined = [each for each in request.declined if each != proposal.purpose]
    for hold in state.holds:
        if hold.key in record.overrides and hold.phase is Phase.HELD:
            if hold.digest == record.digest:
                move(state, hold, Signal.RELEASED)
                hold.resent = hold.session != state.session
            else:
                hold.narrowed = sorted({*hold.narrowed, state.session})


def end_batch(state: LayerState, agent_id: str, endings: Mapping[str, Signal]) -> None:
    """Close the batch's calls that had no closing event, and let its agent see the setbacks."""
    for record in _in_foreground(state):
        if record.id in endings:
            move(state, record, endings[record.id])
    show_setbacks(state, agent_id)


def show_setbacks(state: LayerState, agent_id: str) -> None:
    request = state.request
    if setbacks := request.unseen.pop(agent_id, None):
        request.seen[agent_id] = setbacks


def running(state: LayerState) -> list[CallRecord]:
    return [record for record in state.records.values() if record.phase is Phase.RUNNING]


def _in_foreground(state: LayerState) -> list[CallRecord]:
    deferred = state.request.tasks.values()
    return [record for record in running(state) if record.id not in deferred]


def defer(state: LayerState, record: CallRecord, task: str) -> None:
    """The call runs on after its batch, as a background task."""
    tasks = state.request.tasks | {task: record.id}
    state.request.tasks = dict(list(tasks.items())[-_MOST_REMEMBERED:])


def lapse(state: LayerState) -> None:
    """Nothing more will be heard of the calls that are still open, nor of their batches."""
    for record in running(state):
        move(state, record, Signal.LOST)
    for agent_id in list(state.request.unseen):
        show_setbacks(state, agent_id)


def lose_open_calls(memory: Memory) -> list[str]:
    """In every layer. Returns those that are now held."""
    for state in memory.states.values():
        lapse(state)
    return held(memory)


def held(memory: Memory) -> list[str]:
    """Which of the calls that an event concerned are now held."""
    records = (each for state in memory.states.values() for each in state.records.values())
    return list(dict.fromkeys(each.id for each in records if each.phase is Phase.HELD))


def settle(snapshot: Snapshot, signals: Mapping[str, Signal]) -> Changes:
    """Give each of the snapshot's calls its signal. That needs no policy."""
    memory = Memory(snapshot)
    for state in map(memory.open, snapshot.layers):
        for record in state.records.values():
            move(state, record, signals[record.id])
    return memory.changes()


def prompted(state: LayerState, digest: str) -> None:
    """The host is asking the user about the call with this digest."""
    for record in running(state):
        record.prompted |= record.digest == digest


def refused_and_stopped(state: LayerState, agent_id: str) -> None:
    """The user refused a call and ended the turn, so its batch will never be reported."""
    open_calls = _in_foreground(state)
    asked = [record for record in open_calls if record.prompted]
    last = max(asked, key=lambda record: record.at, default=None)
    for record in [last] if last else [each for each in open_calls if each.agent_id == agent_id]:
        move(state, record, Signal.SKIPPED)
    show_setbacks(state, agent_id)
