"""What the model is told about its request: with the prompt, and when a budget ends the search."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from gatekeeper.core.events import PURPOSE_ARGUMENT
from gatekeeper.core.model import ANY, DEFAULT_PURPOSE, Caller, Permit, Policy
from gatekeeper.core.names import with_other_names
from gatekeeper.core.purposes.permits import fitting
from gatekeeper.core.state import Request, Selection
from gatekeeper.core.verdicts import listing, printable

_MOST_TOOLS = 12
_MOST_PURPOSES = 6  # of those selected, that are told in full
_LONGEST_LIST = 900  # characters
_ONE_OF = "one of this request's purposes is"
_CARRIED = "tools that need a purpose stay under"


def aside(description: str) -> str:
    return f" ({description.rstrip('.')})" if description else ""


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
    """How to give a reason, with the words that it needs, so that the first try can pass."""
    contracts = [each for each in policy.contracts.values() if each.needs_reason]
    if not contracts:
        return []
    tools = sorted(each.name for each in contracts)
    ways = []
    if any(each.declared for each in contracts):
        ways.append("add a `_reason` argument to an MCP call (the gate removes it)")
    for each in contracts:
        if each.builtin and each.builtin.reason:
            ways.append(f"fill in the `{each.builtin.reason}` of {each.name}")
    text = (
        f"Say what each call of {listing(tools, 6)} is for: "
        f"{''.join(f'{way}, or ' for way in ways)}"
        "write one sentence just before the call. Name what you are looking for and where."
    )
    reached = {case.target for each in contracts for case in each.every_case}
    words = [
        f"{' or '.join(f'`{word}`' for word in target.words[:4])} for {name}"
        for name, target in policy.targets.items()
        if name in reached and target.words
    ]
    return [f"{text} Use a word for the target: {listing(words, 8, '; ')}." if words else text]


def brief(policy: Policy, request: Request, agent: Caller) -> list[str]:
    """The request's purposes, as they are told to one agent: one text, or none."""
    if request.problem:
        return [
            f"gatekeeper: this request has no purpose, because {request.problem}. "
            "Declared tools are refused until a prompt selects one. Tell the user."
        ]
    lines, selected = [], request.selected
    opening = "this request's purpose is" if len(selected) == 1 else _ONE_OF
    if request.follow_up:
        opening = _CARRIED
        selected = selected * any(each.needs_purpose for each in policy.contracts.values())
    for selection in selected[:_MOST_PURPOSES]:
        lines += _purpose_lines(policy, request, selection, opening, agent)
    if rest := [f"`{each.purpose}`" for each in selected[_MOST_PURPOSES:]]:
        lines.append(f"gatekeeper: also selected: {listing(rest, 20)}.")
    for selection in request.default:
        lines += _purpose_lines(policy, request, selection, "this request's purpose is", agent)
    for selection in request.confirmed:
        lines += _purpose_lines(policy, request, selection, "the user has confirmed", agent)
    lines += _other_purposes(policy, request)
    return [with_other_names(policy, "\n".join(lines + reason_convention(policy)))] if lines else []


def _other_purposes(policy: Policy, request: Request) -> list[str]:
    """Those that the model can put to the user. Descriptions go first when room runs out."""
    named = {DEFAULT_PURPOSE, *(each.purpose for each in request.selected if not request.follow_up)}
    others = [e for e in policy.purposes.values() if e.name not in named and e.confirm != "never"]
    if not others:
        return []
    names = [f"`{' '.join([each.name, *(f'{slot}=…' for slot in each.slots)])}`" for each in others]
    described = [name + aside(each.description) for name, each in zip(names, others, strict=True)]
    listed = described if len("; ".join(described)) <= _LONGEST_LIST else names
    most = sum(size <= _LONGEST_LIST for size in accumulate(len(each) + 2 for each in listed))
    return [
        f"gatekeeper: if the user wants something else, add `{PURPOSE_ARGUMENT}: NAME slot=value` "
        "to the call's arguments (for a built-in tool, start its reason with that), and they will "
        f"be asked. The purposes: {listing(listed, most, '; ')}."
    ]


def _purpose_lines(
    policy: Policy, request: Request, selection: Selection, opening: str, agent: Caller
) -> list[str]:
    if (purpose := policy.purposes.get(selection.purpose)) is None:
        return []
    lines = [f"gatekeeper: {opening} `{purpose.name}`. {purpose.description}".rstrip()]
    if said := conditions([selection]):
        lines.append(f"Conditions: {said}.")
    if governed := listing(sorted(purpose.governed), 8):
        lines.append(f"It restricts {governed}, and permits: {capabilities(policy, [selection])}.")
    if fits := [fit.describe() for fit in fitting(policy, request, [selection], agent)]:
        lines.append("Tools that fit:\n- " + listing(fits, _MOST_TOOLS, "\n- "))
    return lines


def hand_over(
    policy: Policy, request: Request, selections: Sequence[Selection], lacking: str, resume: str
) -> str:
    """The report that the model owes the user when the search ends unfinished."""
    purposes = [policy.purposes[each.purpose] for each in selections]
    wanted = " ".join(each.description for each in purposes if each.description)
    tried = listing([f"{tool} {end}" for tool, end in request.attempts.items()], 8, "; ")
    return (
        "Stop here; do not try another tool or guess the answer. Report to the user:\n"
        f"- The conditions confirmed: {conditions(selections) or 'those that you checked'}.\n"
        f"- What was not obtained: the rest of the task{aside(wanted)}."
        + (f" So far: {tried}." if tried else "")
        + f"\n- The capability lacking: {lacking}.\n"
        f"- What would let the work resume: {resume}."
    )
