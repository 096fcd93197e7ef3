"""What prompts, approvals and results add to a conversation's origins."""

from __future__ import annotations

from gatekeeper.core import names
from gatekeeper.core.context import CallContext
from gatekeeper.core.decision import Decision
from gatekeeper.core.destinations import checks
from gatekeeper.core.destinations.origins import Origins, Pool
from gatekeeper.core.events import Call, Outcome, Returned, Skipped
from gatekeeper.core.facts import Facts
from gatekeeper.core.memory import Memory
from gatekeeper.core.model import Layer
from gatekeeper.core.policies import Policies
from gatekeeper.core.state import Sighting
from gatekeeper.core.verdicts import Verdict

QUESTION = "destinations"  # a note of those that the user is asked about in one call
_LONGEST_LABEL = 200


def _question(layer: Layer, call: Call) -> str:
    return f"{QUESTION}:{layer.key}:{call.id}"


def note_question(context: CallContext, decision: Decision) -> None:
    """Remember which destinations the user is shown. If the call then runs, they said yes."""
    if not (context.contract and context.contract.destinations):
        return
    shown = [each.text for each in decision.told]
    is_shown = decision.verdict is Verdict.ASK and any(
        (each.layer, each.code) == (context.layer.name, checks.CODE) and each.text in shown
        for each in decision.findings
    )
    keys = checks.asked_about(context) if is_shown else []
    run = Origins.of(context.memory, context.state).run(keys, context.tool.known)
    context.memory.notes.set(_question(context.layer, context.call), run.hex() or None)


def note_outcome(
    policies: Policies, facts: Facts, memory: Memory, call: Call, outcome: Outcome
) -> None:
    if facts.screened is None or isinstance(outcome, Skipped):
        return
    for layer, state in memory.states_of(policies.layers):
        if (result := facts.screened.origins.get(layer.key)) is None:
            continue
        origins, policy = Origins.of(memory, state), layer.policy
        if approved := memory.notes.get(_question(layer, call)):
            origins.add_each(Pool.APPROVED, bytes.fromhex(approved))
            memory.notes.drop(_question(layer, call))
        succeeded = isinstance(outcome, Returned) and not result.reports_failure
        if succeeded and not names.resolve(policy, call).like_server:
            result.vouch(origins)
            for purpose, kinds in checks.trusting(
                policy, state.request, origins, call, facts.spellings
            ):
                result.trust(origins, purpose, kinds)
        result.note_written(origins)
        if seen := result.sighting(origins, policy.destination_kinds):
            state.sighting = Sighting(call.tool[:_LONGEST_LABEL], call.id[:_LONGEST_LABEL], seen)
