"""Holds: changes whose outcome is unknown, what they cover, and the calls that ask about them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any

from gatekeeper.core.calls.budgets import duration
from gatekeeper.core.events import Call
from gatekeeper.core.matching import Match, values_at
from gatekeeper.core.memory import LayerState
from gatekeeper.core.model import Case, Contract, Policy, Status, server_of
from gatekeeper.core.names import ToolName
from gatekeeper.core.patterns import as_text, fold
from gatekeeper.core.state import EVERY_SESSION, CallRecord, Values
from gatekeeper.core.verdicts import printable


def hold_id(hold: CallRecord) -> str:
    """The short name by which a person settles it."""
    return sha256(hold.key.encode(errors="replace")).hexdigest()[:8]


def pick(args: Mapping[str, Any], names: Iterable[str]) -> Values:
    """The values of some arguments, as text."""
    found = {name: [v for v in values_at(args, name) if v is not None] for name in names}
    return {name: list(map(as_text, values)) for name, values in found.items() if values}


def is_on_a_namesake(hold: CallRecord, call: Call, session: str) -> bool:
    """Whether the hold is on another server, which shares only its name with the call's."""
    if hold.session == session or call.server is None:
        return False
    held, own = hold.server_home, call.server.home
    if held is None or own is None or set(held.split("\n")) & set(own.split("\n")):
        return False
    return (hold.like_server or server_of(hold.tool)) == call.server.prefix


def spares(hold: CallRecord, call: Call) -> bool:
    """Whether the call is plainly about something other than what the held call changes."""
    return _differs(hold, call, hold.scope)


def is_narrowed(hold: CallRecord, session: str) -> bool:
    """Whether the user has approved another change through its tool, in this conversation."""
    return session in hold.narrowed or EVERY_SESSION in hold.narrowed


def _differs(hold: CallRecord, call: Call, names: Iterable[str]) -> bool:
    return any(
        set(map(fold, values)).isdisjoint(map(fold, hold.scope[name]))
        for name, values in pick(call.args, names).items()
    )


def status_of(policy: Policy, hold: CallRecord) -> Status | None:
    contract = policy.contract(hold.tool)
    return contract.status if contract else None


def is_checked_by(policy: Policy, hold: CallRecord, call: Call, tool: ToolName) -> bool:
    """Whether the call asks about this hold: not about another thing, and not to make a change."""
    status = status_of(policy, hold)
    if (
        status is None
        or status.tool != tool.known
        or tool.like_server not in (None, hold.like_server)
    ):
        return False
    contract = tool.contract
    if contract and _asking_case(contract) and contract.case_for(call.args).is_change:
        return False
    others = hold.scope.keys() - status.arguments.fields.keys()
    return status.arguments.holds(call.args, hold.status_args) and not _differs(hold, call, others)


def _asking_case(contract: Contract) -> Case | None:
    """For a tool that does several things, the first way to use it that changes nothing."""
    return next((case for case in contract.every_case if not case.is_change), None)


def checks_key(hold: CallRecord) -> str:
    return f"checks of {hold_id(hold)}"


def spent_checks(policy: Policy, state: LayerState, hold: CallRecord) -> str | None:
    """The limit that forbids another status check, if any. Each request has its own `checks`."""
    if (status := status_of(policy, hold)) is None:
        return None
    used = state.request.counts.get(checks_key(hold), 0)
    if status.checks is not None and used >= status.checks:
        return f"`checks: {status.checks}`"
    age = state.now - (hold.held_at or hold.at)
    if status.within is not None and state.is_current(hold) and age > status.within:
        return f"`within: {duration(status.within)}`"
    return None


def name(hold: CallRecord) -> str:
    scope = ", ".join(f"{key} = {' and '.join(values)}" for key, values in hold.scope.items())
    return f"{hold.tool} ({printable(scope)})" if scope else hold.tool


def by_hand(state: LayerState, hold: CallRecord) -> str:
    step = f"run `gatekeeper settle {hold_id(hold)}` with `--applied` or `--not-applied`"
    step = step if state.has_commands else f"settle the hold {hold_id(hold)}"
    return (
        "Tell the user that its outcome is unknown. They can look at the system itself and then "
        f"{step}."
    )


def way_out(policy: Policy, state: LayerState, hold: CallRecord) -> str:
    """What the model should do about a hold."""
    if hold.resent:
        return "The user has since had it sent again from another conversation. Tell them."
    status = status_of(policy, hold)
    if status is None or spent_checks(policy, state, hold):
        return by_hand(state, hold)
    if any(not each.describe(hold.status_args) for each in status.arguments.fields.values()):
        return by_hand(state, hold)  # the held call lacked an argument that the check needs
    contract = policy.contract(status.tool)
    case = _asking_case(contract) if contract else None
    needed = Match({**(case.args.fields if case else {}), **status.arguments.fields})
    arguments = f" with {printable(needed.describe(hold.status_args))}" if needed.fields else ""
    return f"Call {status.tool}{arguments} to learn what became of it."
