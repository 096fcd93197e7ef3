"""What the rules that match a call say of it."""

from __future__ import annotations

from collections.abc import Iterator

from gatekeeper.core.acts import UNJUDGED
from gatekeeper.core.approvals import wording
from gatekeeper.core.approvals.remembering import digests, is_approved, pause_left
from gatekeeper.core.approvals.things import thing_of
from gatekeeper.core.context import CallContext
from gatekeeper.core.matching import values_at
from gatekeeper.core.model import PROTECT_GATE, Rule
from gatekeeper.core.rules.index import Matched
from gatekeeper.core.schemas import brief
from gatekeeper.core.verdicts import Finding, Stage, Verdict, listing, printable

# The codes of a rule that matches, and does not ask.
APPROVED, PAUSED = SPARED = ("approved", "paused")
EXCEPTED = "excepted"

_MOST_COVERED = 3  # folders or hosts that a question names; a yes covers no other
_SPLIT = "Split it, or use a file."
_PLAIN_MESSAGES = {  # for a rule that has no message of its own
    "deny": "The policy forbids this.",
    "ask": "The policy asks for your approval.",
    "allow": "The policy allows this.",
    "reroute": "The policy has another tool for this.",
}


def _rule_finding(context: CallContext, stage: Stage, verdict: Verdict, match: Matched) -> Finding:
    rule, acts = match
    seen = [act for act in acts if act.path or act.host or act.command or act.note]
    found = listing(list(dict.fromkeys(printable(act.describe()) for act in seen)), 3, "; ")
    found = found or printable(context.call.tool) + _arguments_seen(context, rule)
    parts = [_why(rule), rule.advice.strip(), f"Found: {found}."]
    if rule.to:
        other = context.policy.contract(rule.to)
        required = other.arguments.source.get("required") if other and other.arguments else None
        how = f", with {', '.join(required)}" if required else ""
        parts += [f"Use {rule.to} instead{how}.", other.description if other else ""]
    elif verdict is Verdict.DENY:
        parts.append("Do not try to do the same in another way.")
    text = " ".join(filter(None, parts))
    brief = f"a call that {_what(context, match)}"
    return Finding(stage, verdict, _code(context, rule), text, rule.id, brief=brief)


def _code(context: CallContext, rule: Rule) -> str:
    return PROTECT_GATE if context.layer.protects_gate else rule.id


def _why(rule: Rule) -> str:
    return rule.message.strip() or _PLAIN_MESSAGES[rule.then]


def _what(context: CallContext, match: Matched) -> str:
    tool = printable(context.call.tool) + _arguments_seen(context, match.rule)
    return wording.what_happens(match.acts, context) or f"uses {tool}"


def _question(context: CallContext, stage: Stage, match: Matched) -> Finding:
    """About the acts that are not yet approved. With none, or in a pause, it is a pass."""
    rule, layer = match.rule, context.layer
    remember = "" if layer.protects_gate else rule.remember
    things = {act: thing_of(act, remember, context) for act in match.acts}
    acts = [act for act, thing in things.items() if not is_approved(context, rule, thing)]
    if not acts:  # a file that is made in an approved folder may then be changed
        made = (e for act, e in things.items() if e and wording.is_new(act, context))
        grants = digests(context, rule, (each.grants[0] for each in made))
        text = "it was approved earlier in this conversation"
        return Finding(stage, Verdict.PASS, APPROVED, text, rule.id, grants=grants)
    if layer.is_users and pause_left(context.memory.snapshot.notes, context.facts.time):
        return Finding(stage, Verdict.PASS, PAUSED, "its questions are paused", rule.id)
    known = [thing for thing in things.values() if thing]
    known = known if len(known) == len(things) else []
    shown = list(dict.fromkeys(thing.words for thing in known if thing.words))[:_MOST_COVERED]
    known = [thing for thing in known if thing.words in ("", *shown)]
    return Finding(
        stage,
        Verdict.ASK,
        _code(context, rule),
        f"This {_what(context, Matched(rule, acts))}. {' '.join(_why(rule).split())}",
        rule.id,
        advice=" ".join(rule.advice.split()),
        acts=tuple(acts),
        gravity=max(map(wording.gravity, acts)),
        grants=digests(context, rule, (key for thing in known for key in thing.grants)),
        covers=tuple(shown),
        is_users=layer.is_users,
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
        stage = Stage.PACK_DENY_RULES if match.rule.from_pack else Stage.DENY_RULES
        verdict = Verdict.REROUTE if match.rule.to else Verdict.DENY
        yield _rule_finding(context, stage, verdict, match)
    if not matches and context.policy.rules and not context.layer.protects_gate:
        yield Finding(Stage.DENY_RULES, text="none matches")


def ask_rules(context: CallContext) -> Iterator[Finding]:
    stage = Stage.PROTECT_GATE if context.layer.protects_gate else Stage.ASK_RULES
    matches = [each for each in context.matched if each.rule.then == "ask"]
    for match in matches:
        is_packs = match.rule.from_pack and not context.layer.protects_gate
        yield _question(context, Stage.PACK_ASK_RULES if is_packs else stage, match)
    for rule in context.excepted:
        yield Finding(stage, Verdict.PASS, EXCEPTED, "an exception covers it", rule.id)
    if unjudged := next((act for act in context.acts if UNJUDGED in act.tags), None):
        text, advice = f"The gate could not judge this call: {unjudged.note}.", _SPLIT
        yield Finding(Stage.DENY_RULES, Verdict.ASK, "too_complex", text, advice=advice)
    elif not matches and not context.excepted and context.policy.rules:
        yield Finding(stage, text="none matches")


def loosening_rules(context: CallContext) -> Iterator[Finding]:
    for match in context.matched:
        rule = match.rule
        if rule.then == "allow" and context.is_allowed:
            yield _rule_finding(context, Stage.OTHER_RULES, Verdict.ALLOW, match)
        elif rule.action:
            text = f"Rule `{rule.id}` offers this call to the action {rule.action}."
            yield Finding(Stage.OTHER_RULES, Verdict.ACTION, rule.action, text, rule.id)
