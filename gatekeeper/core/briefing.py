"""What the model is told about its request: with the prompt, and when a budget ends the search."""

from __future__ import annotations

from collections.abc import Sequence

from gatekeeper.core.events import Call
from gatekeeper.core.model import ANY, Permit, Policy
from gatekeeper.core.permits import Fit, fitting
from gatekeeper.core.purposes import applying
from gatekeeper.core.state import Conversation, Selection
from gatekeeper.core.verdicts import printable

_MOST_TOOLS = 12
HOW_TO_REASON = (
    "Say what each call of {tools} is for: add a `_reason` argument to an MCP call (the gate "
    "removes it), or write one sentence just before the call. Name what you are looking for "
    "and where."
)


def listing(items: Sequence[str], most: int, separator: str = ", ") -> str:
    more = f"{separator}and {len(items) - most} more" if len(items) > most else ""
    return separator.join(items[:most]) + more


def capability(permit: Permit) -> str:
    """Such as `log, read on documents`."""
    targets = "any target" if ANY in permit.targets else " or ".join(permit.targets)
    tools = f" through {listing(permit.tools, 4)}" if permit.tools else ""
    return f"{', '.join(sorted(permit.effects))} on {targets}{tools}"


def capabilities(policy: Policy, selections: Sequence[Selection]) -> str:
    permits = (permit for each in selections for permit in policy.purposes[each.purpose].permits)
    return listing(list(dict.fromkeys(map(capability, permits))), 6, "; ") or "nothing"


def conditions(selections: Sequence[Selection]) -> str:
    """What the user said, such as `product = P, edition = 3`."""
    said = (f"{n} = {' or '.join(v)}" for each in selections for n, v in each.slots.items())
    return printable(", ".join(dict.fromkeys(said)))


def reason_convention(policy: Policy) -> list[str]:
    tools = sorted(each.name for each in policy.contracts.values() if each.needs_reason)
    return [HOW_TO_REASON.format(tools=listing(tools, 6))] if tools else []


def brief(policy: Policy, request: Conversation, agent: Call) -> str:
    """The request's purposes, for the agent that would make the call `agent`."""
    if request.problem:
        return (
            f"gatekeeper: this request has no purpose, because {request.problem}. "
            "Declared tools are refused until a prompt selects one. Tell the user."
        )
    lines = []
    needy = any(each.needs_purpose for each in policy.contracts.values())
    shown = request.selected * (needy or not request.follow_up) + request.default
    for selection in shown:
        if (purpose := policy.purposes.get(selection.purpose)) is None:
            continue
        carried = request.follow_up and selection in request.selected
        opening = "tools that need a purpose stay under" if carried else "this request's purpose is"
        lines.append(f"gatekeeper: {opening} `{purpose.name}`. {purpose.description}".rstrip())
        if said := conditions([selection]):
            lines.append(f"Conditions: {said}.")
        governed = listing(sorted(purpose.governed), 8)
        lines.append(f"On {governed} it permits only: {capabilities(policy, [selection])}.")
        fits = [
            fit
            for fit in fitting(policy, [selection], agent)
            if selection in applying(policy, request, fit.contract)
        ]
        lines += _tool_lines(fits)
    return "\n".join(lines + reason_convention(policy)) if lines else ""


def _tool_lines(fits: list[Fit]) -> list[str]:
    if not fits:
        return []
    return [f"Tools that fit:\n- {listing([fit.describe() for fit in fits], _MOST_TOOLS, _ITEM)}"]


_ITEM = "\n- "


def hand_over(
    policy: Policy,
    request: Conversation,
    selections: Sequence[Selection],
    lacking: str,
    resume: str,
) -> str:
    """The report that the model owes the user when the search ends unfinished."""
    purposes = [policy.purposes[each.purpose] for each in selections]
    wanted = " ".join(each.description for each in purposes if each.description).rstrip(".")
    tried = listing([f"{tool} {end}" for tool, end in request.attempts.items()], 8, "; ")
    return (
        "Stop here; do not try another tool or guess the answer. Report to the user:\n"
        f"- The conditions confirmed: {conditions(selections) or 'those that you checked'}.\n"
        f"- What was not obtained: whatever is still missing{' for: ' * bool(wanted)}{wanted}."
        + (f" So far: {tried}." if tried else "")
        + f"\n- The capability lacking: {lacking}.\n"
        f"- What would let the work resume: {resume}."
    )
