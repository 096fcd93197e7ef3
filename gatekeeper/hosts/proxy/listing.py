"""A server's list of tools, as the model is to see it."""

from __future__ import annotations

from dataclasses import replace

from gatekeeper.core import names
from gatekeeper.core.acts import Act, PathRoots
from gatekeeper.core.events import PURPOSE_ARGUMENT, REASON_ARGUMENT, Call
from gatekeeper.core.model import Caller, Case, Condition, Layer, Rule
from gatekeeper.core.policies import Policies
from gatekeeper.core.purposes.permits import held_permissions
from gatekeeper.core.rules.index import CallView, RuleIndex
from gatekeeper.core.verdicts import listing
from gatekeeper.hosts.proxy.messages import Json, part

_REASON = "What this call is for, in one sentence: what you are looking for, and where."
_PURPOSE = "Leave this out unless gatekeeper has told you to set it, as `NAME slot=value`."


class ToolList:
    def __init__(self, policies: Policies, caller: Caller) -> None:
        self.caller = caller
        self.refusing = {each: _refusing(each, policies.roots) for each in policies.enforced}

    def is_always_denied(self, call: Call) -> bool:
        """Whatever the arguments, the purpose and the calls before it."""
        return any(self._denies(layer, call) for layer in self.refusing)

    def _denies(self, layer: Layer, call: Call) -> bool:
        policy, tool = layer.policy, names.resolve(layer.policy, call)
        contract, held = tool.contract, held_permissions(policy, self.caller)
        if policy.undeclared_tools == "deny" and (contract is None or contract.is_stand_in):
            return True
        views = [
            CallView(name, call, self.caller, policy.contract(name), frozenset(), {}, {})
            for name in (call.tool, *tool.likes)
        ]

        def refuses(*acts: Act) -> bool:
            return any(self.refusing[layer].matching(acts, view) for view in views)

        def is_denied(case: Case) -> bool:
            if not case.permissions <= held:
                return True
            if (contract and contract.shell) or not case.effects:
                return refuses(Act(None, None))
            combine = all if case.sql else any  # a statement has only some of the effects
            return combine(refuses(Act(effect, case.target)) for effect in case.effects)

        if contract is None:
            return refuses(Act(None, None))
        return all(map(is_denied, (contract.worst, *contract.cases)))

    def with_gate_arguments(self, listed: Json, call: Call) -> Json:
        """A client may refuse an argument that the tool's schema does not have."""
        added = {
            REASON_ARGUMENT: {"type": "string", "description": self._about_reason(call)},
            PURPOSE_ARGUMENT: {"type": "string", "description": _PURPOSE},
        }
        schema = part(listed, "inputSchema") or {"type": "object"}
        return listed | {"inputSchema": schema | {"properties": part(schema, "properties") | added}}

    def _about_reason(self, call: Call) -> str:
        """It is never `required`, as a hook in front of the proxy takes it out."""
        for layer in self.refusing:
            contract = names.resolve(layer.policy, call).contract
            if contract and contract.needs_reason:
                reached = {case.target for case in (contract.worst, *contract.cases)}
                targets = (each for name, each in layer.policy.targets.items() if name in reached)
                words = listing([word for each in targets for word in each.words], 12)
                return f"Required. {_REASON}" + (f" Use one of: {words}." if words else "")
        return f"Optional. {_REASON}"


def _refusing(layer: Layer, roots: PathRoots) -> RuleIndex:
    """The rules that refuse a tool by what is the same for all its calls."""
    rules: list[Rule] = []
    excepted = {each.rule for each in layer.policy.exceptions}
    for rule in layer.policy.rules:
        is_firm = rule.id not in excepted and all(map(_is_fixed, rule.unless))
        if is_firm and (rule.then == "deny" or rule.to):
            rules.append(replace(rule, when=tuple(filter(_is_fixed, rule.when))))
    return RuleIndex(rules, roots)


def _is_fixed(condition: Condition) -> bool:
    fixed = ("tools", "targets", "effects", "agents", "users", "groups", "declared", "contract")
    return condition == Condition(**{name: getattr(condition, name) for name in fixed})
