"""All the layers that judge one conversation, and which of them must remember an event."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import sha256

from gatekeeper.core.acts import LOCAL, WEB, PathRoots
from gatekeeper.core.events import CallEvent, Event, FolderAdded, HooksSwitchedOff, PromptSubmitted
from gatekeeper.core.model import USER, Contract, Layer, Rule, names_tool
from gatekeeper.core.rules.index import RuleIndex


class Policies:
    def __init__(self, layers: Sequence[Layer], roots: PathRoots, project: str = "") -> None:
        self.layers, self.roots, self.project = tuple(layers), roots, project
        self.revision = "+".join(dict.fromkeys(each.revision for each in layers if each.revision))
        digests = "".join(layer.key + layer.digest for layer in layers)
        self.digest = sha256(digests.encode(errors="surrogateescape")).hexdigest()[:12]
        self.indexes = {
            layer: RuleIndex(layer.policy.rules, roots, layer.policy.exceptions) for layer in layers
        }
        self.keeping_state = [layer for layer in layers if layer.keeps_state]
        self.teams: dict[str, list[Layer]] = {}
        for layer in self.keeping_state:
            if layer.policy.team:
                self.teams.setdefault(layer.policy.team.name, []).append(layer)
        self.enforced = [layer for layer in layers if not layer.monitor]
        self.purpose_names = frozenset(name for each in layers for name in each.policy.purposes)
        # It looks after the holds of a policy that has since been moved or removed.
        self.orphan_owner = [layer for layer in self.enforced if layer.name == USER][-1]
        self._with_orphans = [e for e in layers if e.keeps_state or e is self.orphan_owner]
        rules = [rule for layer in layers for rule in layer.policy.rules]
        self.rewrites = any(rule.set is not None for rule in rules)
        self.names_branches = any(c.branches for r in rules for c in (*r.when, *r.unless))
        self.routed_programs = {each.words[0] for e in layers for each in e.policy.routes}
        self._following: dict[str, bool] = {}

    @property
    def protects_gate(self) -> bool:
        return any(layer.protects_gate for layer in self.layers)

    def builtin(self, tool: str) -> Contract | None:
        """The host's own contract for the tool, unless a policy has declared it in its place."""
        contracts = [layer.policy.contracts.get(tool) for layer in self.layers]
        return contracts[0] if all(each and each.builtin for each in contracts) else None

    def needing_state(self, event: Event) -> list[Layer]:
        """The layers whose state the event concerns.

        A policy about a server's tools leaves the editor and the shell free of the store.
        """
        match event:
            case CallEvent() if self.builtin(tool := event.call.tool):
                if tool not in self._following:
                    self._following[tool] = any(_follows(each, tool) for each in self.keeping_state)
                return self.keeping_state if self._following[tool] or event.call.is_routed else []
            case CallEvent() | PromptSubmitted():
                return self._with_orphans
            case FolderAdded() | HooksSwitchedOff():
                return []
        return self.keeping_state

    def action_rules(self, tool: str) -> list[Rule]:
        """The rules that might offer a call of `tool` to an action."""
        return [
            rule
            for layer in self.enforced
            for rule in layer.policy.rules
            if rule.action and any(not c.tools or names_tool(c.tools, tool) for c in rule.when)
        ]


def _follows(layer: Layer, tool: str) -> bool:
    """Whether earlier events can bear on a call of this tool of the host's, or it on later."""
    policy = layer.policy
    reached = {case.target for each in policy.declared for case in each.every_case}
    return bool(
        layer.broken
        or policy.purposes
        or policy.budget
        or policy.counts_changes
        or policy.destination_kinds
        or policy.contracts[tool].budget
        or not reached.isdisjoint((LOCAL, WEB))
    )
