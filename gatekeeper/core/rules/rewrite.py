"""Rules with `set`: the arguments that a call is given before it is judged."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from gatekeeper.core.context import CallContext
from gatekeeper.core.facts import Rewrite
from gatekeeper.core.model import Rule
from gatekeeper.core.schemas import brief
from gatekeeper.core.verdicts import Finding, Stage, Verdict, headline


def rewrite(contexts: Sequence[CallContext]) -> Rewrite:
    """Apply the `set` rules that match, unless a `deny` rule holds on the call as it came."""
    setting = [(h, m.rule) for h in contexts for m in h.matched if m.rule.set is not None]
    enforced = [context for context in contexts if not context.layer.monitor]
    if not setting or any(m.rule.then == "deny" for h in enforced for m in h.matched):
        return Rewrite(None, [], [])
    args = deepcopy(dict(contexts[0].call.args))
    setters: dict[str, Rule] = {}
    findings, told_model = [], []
    for context, rule in setting:
        layer, changes = context.layer, rule.set or {}
        told = ", ".join(f"{path} = {brief(value)}" for path, value in changes.items())
        text = f"sets {told}"
        findings.append(
            Finding(Stage.OTHER_RULES, Verdict.PASS, None, text, rule.id, layer.name, layer.monitor)
        )
        if layer.monitor:
            continue
        for path, value in changes.items():
            other = setters.setdefault(path, rule)
            if (other.set or {})[path] != value:
                return Rewrite(None, [_conflict(other, rule, path)], [])
            _assign(args, path, value)
        said = f"The call's arguments were changed to {told}. {rule.message}".strip()
        told_model.append(headline("reroute", rule.id, said))
    if args == contexts[0].call.args:
        return Rewrite(None, findings, [])
    return Rewrite(args, findings, list(dict.fromkeys(told_model)))


def _conflict(one: Rule, other: Rule, path: str) -> Finding:
    text = (
        f"Nothing ran. The rules `{one.id}` and `{other.id}` set `{path}` to different values. "
        "Tell the user that an admin must keep only one of them."
    )
    return Finding(Stage.POLICY, Verdict.DENY, "gate_error", text)


def _assign(args: dict[str, Any], path: str, value: object) -> None:
    *parents, last = path.split(".")
    for name in parents:
        if not isinstance(args.get(name), dict):
            args[name] = {}
        args = args[name]
    args[last] = deepcopy(value)
