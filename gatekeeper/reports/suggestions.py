"""The exceptions that would have saved the most questions in a replay."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from typing import Any

from gatekeeper.core.approvals.narrowest import conditions_for
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import CallProposed
from gatekeeper.core.verdicts import Verdict
from gatekeeper.policy.allowed import as_line
from gatekeeper.reports.quotation import Quotation
from gatekeeper.workspace import Workspace

_MOST = 5
_FEWEST_SAVED = 2


class Suggestions:
    """A question counts only for an exception that would spare it whole, and holds no secret."""

    def __init__(self) -> None:
        self.saved: Counter[str] = Counter()
        self.projects: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, event: CallProposed, decision: Decision, workspace: Workspace) -> None:
        asks = [each for each in decision.findings if each.verdict is Verdict.ASK]
        if decision.would_be.verdict is not Verdict.ASK or not all(e.is_users for e in asks):
            return
        if len({each.rule for each in asks}) == 1:
            acts = [act for each in asks for act in each.acts]
            when = conditions_for(acts, decision.acts, event.call, workspace.roots, widely=True)
            key = json.dumps({"rule": asks[0].rule, "when": when if when[1:] else when[0]})
            if key in self.saved or Quotation(event, [workspace]).masked(when) == when:
                self.saved[key] += 1
                self.projects[key].add(workspace.folders.root)

    def report(self) -> list[dict[str, Any]]:
        rows = []
        for key, count in self.saved.most_common(_MOST):
            first, *others = self.projects[key]
            exception = json.loads(key) | ({} if others else {"project": first})
            exception["why"] = f"It was asked {count} times."
            rows.append({"saves": count, "exception": exception, "yaml": as_line(exception)})
        return [row for row in rows if row["saves"] >= _FEWEST_SAVED]
