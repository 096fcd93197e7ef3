"""The checks before a call, in their order. They read a hearing and change nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from gatekeeper.core import budgets, holds, origin_checks, purpose_checks
from gatekeeper.core.acts import UNJUDGED, Act
from gatekeeper.core.briefing import capabilities, hand_over, listing
from gatekeeper.core.hearing import Hearing
from gatekeeper.core.lifecycle import Phase
from gatekeeper.core.matching import values_at
from gatekeeper.core.model import Rule
from gatekeeper.core.permits import held_permissions
from gatekeeper.core.purposes import applying
from gatekeeper.core.rules import Matched
from gatekeeper.core.schemas import brief
from gatekeeper.core.verdicts import Finding, Stage, Verdict, printable

Check = Callable[[Hearing], Iterator[Finding]]
_PACK_STAGES = {Stage.DENY_RULES: Stage.PACK_DENY_RULES, Stage.ASK_RULES: Stage.PACK_ASK_RULES}
_PLAIN_MESSAGES = {  # for a rule that has no message of its own
    "deny": "The policy forbids this.",
    "ask": "The policy asks for the user's approval of this.",
    "allow": "The policy allows this.",
    "reroute": "The policy has another tool for this.",
}


def judge(hearing: Hearing, checks: tuple[Check, ...] | None = None) -> list[Finding]:
    """What one layer finds. A refusal ends the checks; an `ask` does not."""
    findings: list[Finding] = []
    for check in checks or CHECKS:
        found = list(check(hearing))
        findings += found
        if any(finding.verdict.refuses for finding in found):
            break
    return [_finish(hearing, finding) for finding in findings]


def _finish(hearing: Hearing, finding: Finding) -> Finding:
    text, layer = finding.text, hearing.layer
    if finding.verdict.refuses:
        meters = [*hearing.spending, *hearing.reselections]
        left = "" if finding.code == "budget_spent" else budgets.summary(meters)
        gap = "\n" if "\n" in text else " "
        text = f"Nothing ran. {text}{gap}{left}".rstrip()
    return finding._replace(text=text, layer=layer.name, monitored=layer.monitor)


def broken_policy(hearing: Hearing) -> Iterator[Finding]:
    layer = hearing.layer
    if not layer.broken:
        return
    cause = f"The {layer.name} policy is broken:\n" + listing(layer.broken, 5, "\n")
    if all(_is_repair(act, layer.broken_files) for act in hearing.acts):
        text = f"{cause}\nThis call could help to repair it."
        yield Finding(Stage.POLICY, Verdict.ASK, "gate_error", text)
    else:
        repair = (
            "Every call is refused until it is repaired. Tell the user. With their approval you "
            "can read and edit that file, and run `gatekeeper validate`."
        )
        yield Finding(Stage.POLICY, Verdict.DENY, "gate_error", f"{cause}\n{repair}")


def _is_repair(act: Act, files: tuple[str, ...]) -> bool:
    if (*act.command, *act.operands)[:2] == ("gatekeeper", "validate"):
        return True
    return act.effect in ("read", "write") and (act.path in files or act.real_path in files)


def _rule_finding(hearing: Hearing, stage: Stage, verdict: Verdict, match: Matched) -> Finding:
    rule, acts = match
    stage = _PACK_STAGES.get(stage, stage) if rule.from_pack else stage
    seen = [act for act in acts if act.path or act.host or act.command or act.note]
    found = listing(list(dict.fromkeys(printable(act.describe()) for act in seen)), 3, "; ")
    found = found or printable(hearing.call.tool) + _arguments_seen(hearing, rule)
    parts = [rule.message.strip() or _PLAIN_MESSAGES[rule.then], f"Found: {found}."]
    if rule.to:
        other = hearing.policy.contract(rule.to)
        required = other.arguments.source.get("required") if other and other.arguments else None
        parts.append(
            f"Use {rule.to} instead" + (f", with {', '.join(required)}." if required else ".")
        )
        parts.append(other.description if other else "")
    elif verdict is Verdict.DENY:
        parts.append("Do not try to do the same in another way.")
    text = " ".join(filter(None, parts))
    return Finding(stage, verdict, hearing.layer.code or rule.id, text, rule.id)


def _arguments_seen(hearing: Hearing, rule: Rule) -> str:
    """The arguments that a rule is about. Other text than the rule's own may be a secret."""
    seen = {}
    for match in filter(None, (condition.args for condition in rule.when)):
        for path, expected in match.fields.items():
            values = values_at(hearing.call.args, path)
            plain = [v for v in values if isinstance(v, int | float) or v in expected.values]
            if values:
                seen[path] = f"{path} = {brief(plain[0])}" if len(plain) == 1 else f"its `{path}`"
    return f" with {listing(list(seen.values()), 4)}" if seen else ""


def deny_rules(hearing: Hearing) -> Iterator[Finding]:
    matches = [each for each in hearing.matched if each.rule.then == "deny" or each.rule.to]
    for match in matches:
        verdict = Verdict.REROUTE if match.rule.to else Verdict.DENY
        yield _rule_finding(hearing, Stage.DENY_RULES, verdict, match)
    if not matches and hearing.policy.rules and not hearing.layer.code:
        yield Finding(Stage.DENY_RULES, text="none matches")


def has_contract(hearing: Hearing) -> Iterator[Finding]:
    policy, tool = hearing.policy, hearing.call.tool
    if hearing.contract or hearing.layer.code:
        return
    verdict = Verdict[policy.undeclared_tools.upper()]
    text = f"{printable(tool)} has no contract, so the gate cannot tell what it reaches or changes."
    request = hearing.request
    siblings = policy.declared_on(hearing.call.server) if hearing.call.server else []
    if any(request.problem or applying(policy, request, each) for each in siblings):
        verdict = max(verdict, Verdict.ASK)
        text += " Other tools of its server are restricted in this request."
    if verdict is Verdict.DENY:
        text += " Use a declared tool, or tell the user that an admin must declare this one."
    yield Finding(Stage.CONTRACT, verdict, "undeclared_tool" if verdict else None, text)


def earlier_calls(hearing: Hearing) -> Iterator[Finding]:
    policy, state, twin = hearing.policy, hearing.state, hearing.state.twin

    def refusal(code: str, text: str) -> Finding:
        return Finding(Stage.HOLDS, Verdict.DENY, code, text)

    spent = [hold for hold in hearing.asked_about if state.is_current(hold)]
    if hearing.checking:
        yield Finding(Stage.HOLDS, text=f"a status check on {holds.name(hearing.checking[0])}")
    elif spent:
        limit, hold = holds.spent_checks(policy, state, spent[0]), spent[0]
        text = f"The status checks on {holds.name(hold)} have run out ({limit}). Do not resend it."
        yield refusal("budget_spent", f"{text} {holds.by_hand(hold)}")
    elif hearing.blocking:
        hold = hearing.blocking[0]
        yield refusal(
            "outcome_unknown",
            f"An earlier call of {holds.name(hold)} may or may not have taken effect, so it must "
            f"not be resent and {' and '.join(hold.targets)} must be left alone. "
            + holds.way_out(policy, state, hold),
        )
    elif hearing.call.digest in hearing.request.applied or (twin and twin.applied):
        text = "This same call has already taken effect. Sending it again would make the change"
        yield refusal("already_applied", f"{text} twice. Go on to the next step.")
    elif hearing.overridden:
        hold = hearing.overridden[0]
        text = (
            f"An earlier call of {holds.name(hold)} ended with its outcome unknown, so this one "
            "might make the change twice. Approve it only if you have checked "
            f"(`gatekeeper settle` lists it as {holds.hold_id(hold)})."
        )
        yield Finding(Stage.HOLDS, Verdict.ASK, "outcome_unknown", text)
    if hearing.declared and twin and twin.phase is Phase.RUNNING and not hearing.blocking:
        yield refusal("in_flight", "This same call is still running. Wait for its result.")


def _out_of_budget(
    hearing: Hearing, stage: Stage, cause: str, lacking: str, resume: str
) -> Finding:
    report = hand_over(hearing.policy, hearing.request, hearing.selections, lacking, resume)
    return Finding(stage, Verdict.DENY, "budget_spent", f"{cause} {report}")


def reselections(hearing: Hearing) -> Iterator[Finding]:
    over = next((meter for meter in hearing.turning if not meter.left), None)
    if over or (hearing.counted and hearing.request.closed):
        cause = (
            f"Turning to another tool goes over the budget ({over}), so this request is closed."
            if over
            else "This request is closed, because it went over its budget of reselections."
        )
        lacking = "a tool that gives what was asked for"
        if hearing.selections:
            lacking += f" ({capabilities(hearing.policy, hearing.selections)})"
        resume = "a new prompt from the user, naming the source to use or correcting a condition"
        yield _out_of_budget(hearing, Stage.RESELECTIONS, cause, lacking, resume)
    elif hearing.turning:
        yield Finding(Stage.RESELECTIONS, text="spends one reselection")


def permissions(hearing: Hearing) -> Iterator[Finding]:
    call, needed = hearing.call, hearing.case.permissions if hearing.case else frozenset()
    missing = sorted(needed - held_permissions(hearing.policy, call)) if needed else []
    closed = [target for target in hearing.reach if target in hearing.request.forbidden]
    if missing:
        text = (
            f"{call.tool} needs the permission `{'` and `'.join(missing)}`, which agent "
            f"`{printable(call.agent)}` of user `{call.caller.user}` does not hold."
        )
    elif closed:
        text = f'The target {closed[0]} has already answered "not permitted" in this request.'
    else:
        if needed:
            yield Finding(Stage.PERMISSION, text=f"holds {', '.join(sorted(needed))}")
        return
    advice = "Do not get round it with another tool. Tell the user which access is missing."
    yield Finding(Stage.PERMISSION, Verdict.DENY, "no_permission", f"{text} {advice}")


def contract_arguments(hearing: Hearing) -> Iterator[Finding]:
    if hearing.contract is None or (schema := hearing.contract.arguments) is None:
        return
    if faults := schema.faults(hearing.call.args):
        found = "; ".join(printable(str(fault)) for fault in faults)
        text = f"The arguments do not fit the contract of {hearing.call.tool}: {found}."
        text += " Correct them and call it again."
        yield Finding(Stage.ARGUMENTS, Verdict.DENY, "bad_arguments", text)
    else:
        yield Finding(Stage.ARGUMENTS, text="fit the contract")


def call_budgets(hearing: Hearing) -> Iterator[Finding]:
    meters = hearing.spending
    if spent := next((meter for meter in meters if not meter.left), None):
        wait = "waiting until earlier calls leave the window"
        resume = f"{wait if spent.within else 'a new prompt from the user'}, or a larger budget"
        lacking = f"budget for more {spent.kind}"
        yield _out_of_budget(
            hearing, Stage.BUDGET, f"The budget is spent: {spent}.", lacking, resume
        )
    elif meters:
        yield Finding(Stage.BUDGET, text=budgets.summary(meters))


def ask_rules(hearing: Hearing) -> Iterator[Finding]:
    stage = Stage.PROTECT_GATE if hearing.layer.code else Stage.ASK_RULES
    matches = [each for each in hearing.matched if each.rule.then == "ask"]
    for match in matches:
        yield _rule_finding(hearing, stage, Verdict.ASK, match)
    if unjudged := next((act for act in hearing.acts if UNJUDGED in act.tags), None):
        text = f"The gate could not judge this command: {unjudged.note}. Split it, or use a file."
        yield Finding(Stage.DENY_RULES, Verdict.ASK, "too_complex", text)
    elif not matches and hearing.policy.rules:
        yield Finding(stage, text="none matches")


def loosening_rules(hearing: Hearing) -> Iterator[Finding]:
    for match in hearing.matched:
        rule = match.rule
        if rule.then == "allow" and hearing.is_allowed:
            yield _rule_finding(hearing, Stage.OTHER_RULES, Verdict.ALLOW, match)
        elif rule.action:
            text = f"Rule `{rule.id}` offers this call to the action {rule.action}."
            yield Finding(Stage.OTHER_RULES, Verdict.ACTION, rule.action, text, rule.id)


CHECKS: tuple[Check, ...] = (
    broken_policy,
    deny_rules,
    has_contract,
    earlier_calls,
    reselections,
    purpose_checks.has_purpose,
    purpose_checks.target_and_effects,
    permissions,
    contract_arguments,
    purpose_checks.request_arguments,
    purpose_checks.reason,
    call_budgets,
    ask_rules,
    purpose_checks.confirmation,
    origin_checks.destinations_in_order,
    loosening_rules,
)
# For a layer that has only rules, the other checks can find nothing.
RULE_CHECKS = (deny_rules, has_contract, ask_rules, loosening_rules)
