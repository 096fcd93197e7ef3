"""Which budgets cover a call, what they have left, and spending and returning it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from gatekeeper.core.memory import LayerState
from gatekeeper.core.model import Budget, Contract, Policy
from gatekeeper.core.state import CallRecord, Request, Setback

TOP = "policy"


class Meter(NamedTuple):
    """One limit of one budget."""

    kind: str  # calls, retries or reselections
    owner: str  # `policy`, `purpose NAME` or `tool NAME`
    limit: int
    used: int
    within: float | None = None

    @property
    def key(self) -> str:
        return f"{self.kind} of {self.owner}"

    @property
    def left(self) -> int:
        return max(self.limit - self.used, 0)

    def __str__(self) -> str:
        span = "for each distinct call" if self.kind == "retries" else "per request"
        span = f"within {duration(self.within)}" if self.within else span
        return f"`{self.kind}: {self.limit}` {span}, set on the {self.owner}"


def duration(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds % length == 0:
            return f"{int(seconds // length)}{unit}"
    return f"{seconds:g}s"


def owners(contract: Contract | None, purposes: Iterable[str], has_target: bool) -> list[str]:
    """Whose budgets cover a call. `purposes` are those that govern a target of it."""
    tool = [f"tool {contract.name}"] if contract else []
    return [TOP] * has_target + [f"purpose {name}" for name in purposes] + tool


def budget_of(policy: Policy, owner: str) -> Budget | None:
    kind, _, name = owner.partition(" ")
    if kind == TOP:
        return policy.budget
    holder = policy.purposes.get(name) if kind == "purpose" else policy.contracts.get(name)
    return holder.budget if holder else None


def windows(policy: Policy, contract: Contract | None) -> dict[str, float]:
    """The sliding windows that a call under `contract` might count in, for the store to look up."""
    budgets = {o: budget_of(policy, o) for o in owners(contract, policy.purposes, True)}
    return {owner: budget.within for owner, budget in budgets.items() if budget and budget.within}


def meters(policy: Policy, state: LayerState, kind: str, covering: Iterable[str]) -> list[Meter]:
    """The `calls` or `reselections` limits of the budgets of `covering`."""
    found = []
    for owner in dict.fromkeys(covering):
        budget = budget_of(policy, owner)
        if budget is None or (limit := getattr(budget, kind)) is None:
            continue
        if kind == "calls" and budget.within:
            found.append(
                Meter(kind, owner, limit, state.stored.windows.get(owner, 0), budget.within)
            )
        else:
            used = state.request.counts.get(f"{kind} of {owner}", 0)
            found.append(Meter(kind, owner, limit, used))
    return found


def retry_meters(policy: Policy, covering: list[str], declared: bool, used: int) -> list[Meter]:
    """Running the tests again is ordinary: the host's tools count only under their own limit."""
    return [
        Meter("retries", owner, budget.retries, used)
        for owner in covering
        if (declared or owner.startswith("tool "))
        and (budget := budget_of(policy, owner))
        and budget.retries is not None
    ]


def reselection_owners(setbacks: list[Setback], tool: str, covering: list[str]) -> list[str]:
    """Whose `reselections` a call of `tool` spends: nobody's, unless it turns to another tool."""
    if not setbacks or any(setback.tool == tool for setback in setbacks):
        return []
    away_from = [owner for setback in setbacks for owner in setback.budgets]
    return away_from + [owner for owner in covering if not owner.startswith("tool ")]


def spend(request: Request, keys: Iterable[str], amount: int = 1) -> None:
    for key in keys:
        request.counts[key] = max(request.counts.get(key, 0) + amount, 0)


def refund(state: LayerState, record: CallRecord) -> None:
    """Give back what a call that never ran had reserved. The store frees its windows."""
    if not state.is_current(record):
        return
    request = state.request
    spend(request, record.charges, -1)
    for selection in (*request.selected, *request.default, *request.confirmed):
        for purpose, slot in record.pinned:
            if purpose == selection.purpose:
                selection.pins.pop(slot, None)


def summary(covering: Iterable[Meter]) -> str:
    """Such as `Budget left: 2 calls, 1 reselection.`; empty when nothing is limited."""
    least: dict[str, int] = {}
    for meter in covering:
        least[meter.kind] = min(meter.left, least.get(meter.kind, meter.left))
    singular = {"calls": "call", "retries": "retry", "reselections": "reselection"}
    parts = [f"{left} {singular[kind] if left == 1 else kind}" for kind, left in least.items()]
    return f"Budget left: {', '.join(parts)}." if parts else ""
