"""The checks before a call, in their order. They read a context and change nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from gatekeeper.core import names
from gatekeeper.core.acts import Act
from gatekeeper.core.calls import budgets
from gatekeeper.core.calls import checks as calls
from gatekeeper.core.context import CallContext
from gatekeeper.core.destinations import checks as destinations
from gatekeeper.core.purposes import checks as purposes
from gatekeeper.core.purposes.permits import held_permissions
from gatekeeper.core.purposes.selection import applying
from gatekeeper.core.rules import checks as rules
from gatekeeper.core.state import Answer
from gatekeeper.core.verdicts import Finding, Stage, Verdict, listing, printable

Check = Callable[[CallContext], Iterator[Finding]]


def judge(context: CallContext) -> list[Finding]:
    """What one layer finds. A refusal ends the checks; an `ask` does not."""
    findings: list[Finding] = []
    for check in CHECKS:
        if found := list(check(context)):
            findings += found
            if any(finding.verdict.refuses for finding in found):
                break
    return [_finish(context, finding) for finding in findings]


def answer_of(findings: Iterable[Finding]) -> list[Answer]:
    """The objections, in the form in which they are kept for a second delivery of the call."""
    objections = (each for each in findings if each.verdict >= Verdict.ASK)
    return [Answer(each.stage.name, each.verdict.name, each.code, each.rule) for each in objections]


def judge_again(context: CallContext, answer: Iterable[Answer]) -> list[Finding]:
    """The objections of the first delivery, whatever has happened since, in fresh words."""
    fresh = [finding for check in CHECKS for finding in check(context)]
    worded = {(e.stage.name, e.verdict.name, e.code, e.rule): e for e in reversed(fresh)}
    texts = {(each.stage.name, each.code, each.rule): each.text for each in reversed(fresh)}
    findings = [each for each in fresh if each.verdict in (Verdict.ALLOW, Verdict.ACTION)]
    findings += [each for each in fresh if each.code in rules.SPARED and not each.verdict]
    for stage, verdict, code, rule in answer:
        text = texts.get((stage, code, rule), "This call has been given this answer before.")
        plain = Finding(Stage[stage], Verdict[verdict], code, text, rule)
        findings.append(worded.get((stage, verdict, code, rule), plain))
    return [_finish(context, finding) for finding in findings]


def _finish(context: CallContext, finding: Finding) -> Finding:
    text, layer, tool = finding.text, context.layer, context.tool
    if finding.verdict.refuses:
        meters = [*context.spending, *context.reselections_left]
        left = "" if finding.code == "budget_spent" else budgets.summary(meters)
        gap = "\n" if "\n" in text else " "
        text = f"Nothing ran. {text}{gap}{left}".rstrip()
    text = tool.as_called(text)
    if not context.call.tool.startswith("mcp__"):
        text = names.with_other_names(context.policy, text)
    return finding._replace(text=text, layer=layer.name, monitored=layer.monitor)


def broken_policy(context: CallContext) -> Iterator[Finding]:
    layer = context.layer
    if not layer.broken:
        return
    cause = f"The {layer.name} policy is broken:\n" + listing(layer.broken, 5, "\n")
    if all(_is_repair(act, layer.broken_files) for act in context.acts):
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


def has_contract(context: CallContext) -> Iterator[Finding]:
    """A like name has none of its own, and neither has a built-in tool's way into a server."""
    policy, request, call = context.policy, context.request, context.call
    own = context.contract if context.tool.alias else policy.contract(call.tool)
    own = None if own and own.is_stand_in else own
    if context.layer.protects_gate or (own and (own.declared or not call.server)):
        return
    verdict = Verdict[policy.undeclared_tools.upper()]
    tool = printable(call.tool)
    text = f"{tool} has no contract, so the gate cannot tell what it reaches or changes."
    if context.declared and context.tool.like_server:
        text = f"{tool} has no contract of its own, and is restricted as its namesake is."
    elif call.server and not context.declared:
        servers = (call.server.prefix, *names.like_servers(policy, call.server))
        siblings = (each for server in servers for each in policy.declared_on(server))
        if any(request.problem or applying(policy, request, each) for each in siblings):
            verdict = max(verdict, Verdict.ASK)
            text += " Other tools of its server are restricted in this request."
    if verdict is Verdict.DENY:
        text += " Use a declared tool, or tell the user that an admin must declare this one."
    yield Finding(Stage.CONTRACT, verdict, "undeclared_tool" if verdict else None, text)


def permissions(context: CallContext) -> Iterator[Finding]:
    call, needed = context.call, context.case.permissions if context.case else frozenset()
    missing = sorted(needed - held_permissions(context.policy, context.caller)) if needed else []
    closed = [target for target in context.reach if target in context.request.forbidden]
    if missing:
        text = (
            f"{call.tool} needs the permission `{'` and `'.join(missing)}`, which agent "
            f"`{printable(context.caller.agent)}` of user `{context.caller.user}` does not hold."
        )
    elif closed:
        text = f'The target {closed[0]} has already answered "not permitted" in this request.'
    else:
        if needed:
            yield Finding(Stage.PERMISSION, text=f"holds {', '.join(sorted(needed))}")
        return
    advice = "Do not get round it with another tool. Tell the user which access is missing."
    yield Finding(Stage.PERMISSION, Verdict.DENY, "no_permission", f"{text} {advice}")


def contract_arguments(context: CallContext) -> Iterator[Finding]:
    if context.contract is None or (schema := context.contract.arguments) is None:
        return
    if faults := schema.faults(context.call.args):
        found = "; ".join(printable(str(fault)) for fault in faults)
        text = f"The arguments do not fit the contract of {context.call.tool}: {found}."
        text += " Correct them and call it again."
        yield Finding(Stage.ARGUMENTS, Verdict.DENY, "bad_arguments", text)
    else:
        yield Finding(Stage.ARGUMENTS, text="fit the contract")


CHECKS: tuple[Check, ...] = (
    broken_policy,
    rules.deny_rules,
    has_contract,
    calls.earlier_calls,
    calls.reselections,
    purposes.turned_down,
    purposes.has_purpose,
    purposes.target_and_effects,
    permissions,
    contract_arguments,
    purposes.request_arguments,
    purposes.reason,
    calls.call_budgets,
    rules.ask_rules,
    purposes.confirmation,
    purposes.scheduled_or_typed,
    destinations.destinations_in_order,
    rules.loosening_rules,
)
