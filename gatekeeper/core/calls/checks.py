"""The checks that hold a call against earlier ones: holds and budgets."""

from __future__ import annotations

from collections.abc import Iterator

from gatekeeper.core.calls import budgets, holds
from gatekeeper.core.calls.lifecycle import Phase
from gatekeeper.core.context import CallContext
from gatekeeper.core.purposes.briefing import capabilities, hand_over
from gatekeeper.core.verdicts import Finding, Stage, Verdict


def earlier_calls(context: CallContext) -> Iterator[Finding]:
    policy, state, previous = context.policy, context.state, context.previous_attempt

    def refusal(code: str, text: str) -> Finding:
        return Finding(Stage.HOLDS, Verdict.DENY, code, text)

    spent = [hold for hold in context.asked_about if state.is_current(hold)]
    if context.checking:
        yield Finding(Stage.HOLDS, text=f"a status check on {holds.name(context.checking[0])}")
    elif spent:
        limit, hold = holds.spent_checks(policy, state, spent[0]), spent[0]
        text = f"The status checks on {holds.name(hold)} have run out ({limit}). Do not resend it."
        yield refusal("budget_spent", f"{text} {holds.by_hand(state, hold)}")
    elif context.blocking:
        hold = context.blocking[0]
        yield refusal(
            "outcome_unknown",
            f"An earlier call of {holds.name(hold)} may or may not have taken effect, so it must "
            f"not be resent and {' and '.join(hold.targets)} must be left alone. "
            + holds.way_out(policy, state, hold),
        )
    elif context.digest in context.request.applied or (previous and previous.applied):
        text = "This same call has already taken effect. Sending it again would make the change"
        yield refusal("already_applied", f"{text} twice. Go on to the next step.")
    elif context.overridden:
        hold = context.overridden[0]
        listed = "`gatekeeper settle` lists it as" if state.has_commands else "it is the hold"
        text = (
            f"An earlier call of {holds.name(hold)} ended with its outcome unknown, so this one "
            "might make the change twice. Approve it only if you have checked "
            f"({listed} {holds.hold_id(hold)})."
        )
        yield Finding(Stage.HOLDS, Verdict.ASK, "outcome_unknown", text)
    if context.declared and previous and previous.phase is Phase.RUNNING and not context.blocking:
        yield refusal("in_flight", "This same call is still running. Wait for its result.")


def _out_of_budget(
    context: CallContext, stage: Stage, cause: str, lacking: str, resume: str
) -> Finding:
    report = hand_over(context.policy, context.request, context.selections, lacking, resume)
    return Finding(stage, Verdict.DENY, "budget_spent", f"{cause} {report}")


def reselections(context: CallContext) -> Iterator[Finding]:
    over = next((meter for meter in context.reselection_meters if not meter.left), None)
    if over or (context.counts_reselections and context.request.closed):
        cause = (
            f"Turning to another tool goes over the budget ({over}), so this request is closed."
            if over
            else "This request is closed, because it went over its budget of reselections."
        )
        lacking = "a tool that gives what was asked for"
        if context.selections:
            lacking += f" ({capabilities(context.policy, context.selections)})"
        resume = "a new prompt from the user, naming the source to use or correcting a condition"
        yield _out_of_budget(context, Stage.RESELECTIONS, cause, lacking, resume)
    elif context.reselection_meters:
        yield Finding(Stage.RESELECTIONS, text="spends one reselection")


def call_budgets(context: CallContext) -> Iterator[Finding]:
    meters = context.spending
    if spent := next((meter for meter in meters if not meter.left), None):
        wait = "waiting until earlier calls leave the window"
        resume = f"{wait if spent.within else 'a new prompt from the user'}, or a larger budget"
        lacking = f"budget for more {spent.kind}"
        yield _out_of_budget(
            context, Stage.BUDGET, f"The budget is spent: {spent}.", lacking, resume
        )
    elif meters:
        yield Finding(Stage.BUDGET, text=budgets.summary(meters))
