"""What the rules that match a call say of it."""

from __future__ import annotations

from collections.abc import Iterator

from gatekeeper.core.acts import UNJUDGED
from gatekeeper.core.context import CallContext
from gatekeeper.core.matching import values_at
from gatekeeper.core.model import PROTECT_GATE, Rule
from gatekeeper.core.rules.index import Matched
from gatekeeper.core.schemas import brief
from gatekeeper.core.verdicts import Finding, Stage, Verdict, listing, printable

_PACK_STAGES = {Stage.DENY_RULES: Stage.PACK_DENY_RULES, Stage.ASK_RULES: Stage.PACK_ASK_RULES}
_PLAIN_MESSAGES = {  # for a rule that has no message of its own
    "deny": "The policy forbids this.",
    "ask": "The policy asks for the user's approval of this.",
    "allow": "The policy allows this.",
    "reroute": "The policy has another tool for this.",
}


def _rule_finding(context: CallContext, stage: Stage, verdict: Verdict, match: Matched) -> Finding:
    rule, acts = match
    stage = _PACK_STAGES.get(stage, stage) if rule.from_pack else stage
    seen = [act for act in acts if act.path or act.host or act.command or act.note]
    found = listing(list(dict.fromkeys(printable(act.describe()) for act in seen)), 3, "; ")
    found = found or printable(context.call.tool) + _arguments_seen(context, rule)
    parts = [rule.message.strip() or _PLAIN_MESSAGES[rule.then], f"Found: {found}."]
    if rule.to:
        other = context.policy.contract(rule.to)
        required = other.arguments.source.get("required") if other and other.arguments else None
        parts.append(
            f"Use {rule.to} instead" + (f", with {', '.join(required)}." if required else ".")
        )
        parts.append(other.description if other else "")
    elif verdict is Verdict.DENY:
        parts.append("Do not try to do the same in another way.")
    text = " ".join(filter(None, parts))
    return Finding(
        stage, verdict, PROTECT_GATE if context.layer.protects_gate else rule.id, text, rule.id
    )


def _arguments_seen(context: CallContext, rule: Rule) -> str:
    """The arguments that a rule is about. Other text than the rule's own may be a secret."""
    seen = {}
    for match in filter(None, (condition.args for condition in rule.when)):
        for path, expected in match.fields.items():
            values = values_at(context.call.args, path)
            plain = [v for v in values if isinstance(v, int | float) or v in expected.values]
            if values:
                seen[path] = f"{path} = {brief(plain[0])}" if len(plain) == 1 else f"its `{path}`"
    return f" with {listing(list(seen.values()), 4)}" if seen else ""


def deny_rules(context: CallContext) -> Iterator[Finding]:
    matches = [each for each in context.matched if each.rule.then == "deny" or each.rule.to]
    for match in matches:
        verdict = Verdict.REROUTE if match.rule.to else Verdict.DENY
        yield _rule_finding(context, Stage.DENY_RULES, verdict, match)
    if not matches and context.policy.rules and not context.layer.protects_gate:
        yield Finding(Stage.DENY_RULES, text="none matches")


def ask_rules(context: CallContext) -> Iterator[Finding]:
    stage = Stage.PROTECT_GATE if context.layer.protects_gate else Stage.ASK_RULES
    matches = [each for each in context.matched if each.rule.then == "ask"]
    for match in matches:
        yield _rule_finding(context, stage, Verdict.ASK, match)
    if unjudged := next((act for act in context.acts if UNJUDGED in act.tags), None):
        text = f"The gate could not judge this call: {unjudged.note}. Split it, or use a file."
        yield Finding(Stage.DENY_RULES, Verdict.ASK, "too_complex", text)
    elif not matches and context.policy.rules:
        yield Finding(stage, text="none matches")


def loosening_rules(context: CallContext) -> Iterator[Finding]:
    for match in context.matched:
        rule = match.rule
        if rule.then == "allow" and context.is_allowed:
            yield _rule_finding(context, Stage.OTHER_RULES, Verdict.ALLOW, match)
        elif rule.action:
            text = f"Rule `{rule.id}` offers this call to the action {rule.action}."
            yield Finding(Stage.OTHER_RULES, Verdict.ACTION, rule.action, text, rule.id)
