"""What a decision says of masks, and what it remembers of the secrets that may be shown."""

from __future__ import annotations

from collections.abc import Sequence

from gatekeeper.core.acts import NAMES_ONLY, Act
from gatekeeper.core.context import CallContext
from gatekeeper.core.decision import Decision
from gatekeeper.core.facts import Facts
from gatekeeper.core.model import Condition
from gatekeeper.core.rules.checks import APPROVED, EXCEPTED
from gatekeeper.core.verdicts import Finding, Stage, Verdict

SHOWN = "shown:"  # a note for a call: digests of the files whose secrets its result may show
EVERYTHING = "*"


def written_mask(facts: Facts) -> list[Finding]:
    if facts.written_mask is None:
        return []
    text = (
        f"Nothing ran. [{facts.written_mask}] is a mask that stands for a secret you were not "
        "shown, and this would put it in place of the real value. Edit around it: replace only "
        "text that holds no mask, or append. To carry the value over, copy the file or refer to "
        "its variable."
    )
    brief = "a call that would put a mask in place of a secret"
    return [Finding(Stage.ARGUMENTS, Verdict.DENY, "masked_secret", text, brief=brief)]


def note_shown(facts: Facts, contexts: Sequence[CallContext], decision: Decision) -> None:
    """The user agrees to what a question names, now or earlier, and to what they have excepted."""
    memory, shown = contexts[0].memory, {EVERYTHING} if facts.reads_exempt_files else set()
    agreed = {
        (each.layer, each.rule)
        for each in decision.findings
        if not each.monitored and (each.verdict is Verdict.ASK or each.code in (APPROVED, EXCEPTED))
    }  # a pause is no yes
    for context in contexts if agreed else ():
        for rule, acts in (*context.matched, *((e, context.acts) for e in context.excepted)):
            if (context.layer.name, rule.id) in agreed and any(map(_guards_reading, rule.when)):
                for act in filter(_shows, acts):
                    shown.add(memory.digest(act.path) if act.path else EVERYTHING)
    if shown:
        memory.notes.set(SHOWN + contexts[0].call.id, sorted(shown))


def _shows(act: Act) -> bool:
    if not act.path:
        return "secret" in act.tags
    return act.effect in ("read", "execute") and not act.tree and NAMES_ONLY not in act.tags


def _guards_reading(condition: Condition) -> bool:
    may_read = not condition.effects or not condition.effects.isdisjoint(("read", "execute"))
    return "secret" in condition.tags or (bool(condition.paths) and may_read)
