"""What prompts, approvals and results add to a conversation's origins."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from gatekeeper.core import names
from gatekeeper.core.context import CallContext
from gatekeeper.core.decision import Decision
from gatekeeper.core.destinations import checks
from gatekeeper.core.destinations.origins import Origins, Pool, ResultOrigins, leaves
from gatekeeper.core.events import Call, Failed, Lost, Outcome, Returned
from gatekeeper.core.memory import LayerState, Memory
from gatekeeper.core.model import Layer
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


def read_outcome(
    layer: Layer, call: Call, outcome: Outcome, replacement: Sequence[str] | None
) -> ResultOrigins:
    """Of the texts that the model gets. What was withheld is the origin of nothing."""
    contract = names.resolve(layer.policy, call).contract
    texts: Sequence[str] = ()
    if isinstance(outcome, Failed | Lost):
        texts = [outcome.error]
    elif isinstance(outcome, Returned) and replacement is not None:
        texts = replacement
    elif isinstance(outcome, Returned) and contract and contract.builtin:
        is_edit = contract.worst.effects == ("write",)  # its result repeats what the model wrote
        texts = [] if is_edit else ["\n".join(leaves(outcome.value))]
    elif isinstance(outcome, Returned):
        texts = [text for text in outcome.texts if text is not None]
    return ResultOrigins(contract, call.args, texts)


def note_outcome(
    layer: Layer,
    memory: Memory,
    state: LayerState,
    call: Call,
    result: ResultOrigins,
    *,
    succeeded: bool,
    spellings: Mapping[str, str],
) -> None:
    origins, policy = Origins.of(memory, state), layer.policy
    if approved := memory.notes.get(_question(layer, call)):
        origins.add_each(Pool.APPROVED, bytes.fromhex(approved))
        memory.notes.drop(_question(layer, call))
    if succeeded and not result.reports_failure and not names.resolve(policy, call).like_server:
        result.vouch(origins)
        for purpose, kinds in checks.trusting(policy, state.request, origins, call, spellings):
            result.trust(origins, purpose, kinds)
    result.note_written(origins)
    if seen := result.sighting(origins, policy.destination_kinds):
        state.sighting = Sighting(call.tool[:_LONGEST_LABEL], call.id[:_LONGEST_LABEL], seen)
