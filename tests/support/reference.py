"""A naive model of budgets and holds under one fixed policy, written from the manual.

It keeps every call in a list and counts again for each question.
"""

from __future__ import annotations

from dataclasses import dataclass, field

REQUEST_CALLS, REFUND_CALLS, RETRIES, LABELS_AN_HOUR = 6, 3, 1, 3
CONTRACTS = f"""version: 1
extends: []
budget: {{calls: {REQUEST_CALLS}, retries: {RETRIES}}}
targets: {{orders: {{description: Orders}}}}
tools:
  mcp__shop__find: {{target: orders, effects: [read]}}
  mcp__shop__status: {{target: orders, effects: [read]}}
  mcp__shop__ship: {{target: orders, effects: [write], scope: [order]}}
  mcp__shop__label:
    target: orders
    effects: [write]
    idempotent: true
    budget: {{calls: {LABELS_AN_HOUR}, within: 1h}}
  mcp__shop__refund:
    target: orders
    effects: [write]
    budget: {{calls: {REFUND_CALLS}}}
    status:
      tool: mcp__shop__status
      arguments: {{order: $order}}
      applied: {{state: applied}}
      not_applied: {{state: failed}}
      checks: 1000
      within: 1000h
rules:
"""
RULES = [
    "  - {id: a, when: {tool: mcp__shop__find}, then: allow}\n",
    "  - {id: b, when: {args: {order: 3}}, then: ask, message: Check with the user.}\n",
    "  - {id: c, when: {args: {order: 3}, tool: mcp__shop__label}, then: deny, message: Shut.}\n",
]


@dataclass(eq=False)
class Call:
    """An admitted call."""

    tool: str
    order: int
    request: int
    time: float
    retry: bool
    state: str = "running"  # or returned, failed, never ran, held, applied
    narrowed_in: int | None = None  # the conversation where it covers only the same call
    checked_in: int | None = None  # the request in which its outcome was learnt


@dataclass
class Reference:
    request: int = 0
    conversation: int = 0
    now: float = 1e9
    calls: list[Call] = field(default_factory=list)

    def of_request(self, tool: str | None = None, order: int | None = None) -> list[Call]:
        """This request's calls that ran, or may yet."""
        return [
            call
            for call in self.calls
            if call.request == self.request
            and call.state != "never ran"
            and tool in (None, call.tool)
            and order in (None, call.order)
        ]

    def holds(self) -> list[Call]:
        return [call for call in self.calls if call.state == "held"]

    def labels_this_hour(self) -> int:
        ran = [call for call in self.calls if call.tool == "label" and call.state != "never ran"]
        return sum(call.time > self.now - 3600 for call in ran)

    def _holds_over(self, order: int) -> list[Call]:
        return [
            hold
            for hold in self.holds()
            if hold.order == order
            or not (hold.tool == "ship" or hold.narrowed_in == self.conversation)
        ]

    def _is_retry(self, tool: str, order: int) -> bool:
        same = self.of_request(tool, order)
        return bool(same) and same[-1].state == "failed"

    def _spent(self, tool: str, order: int) -> bool:
        retries = sum(call.retry for call in self.of_request(tool, order))
        return (
            len(self.of_request()) >= REQUEST_CALLS
            or (tool == "refund" and len(self.of_request(tool)) >= REFUND_CALLS)
            or (tool == "label" and self.labels_this_hour() >= LABELS_AN_HOUR)
            or (self._is_retry(tool, order) and retries >= RETRIES)
        )

    def verdict(self, tool: str, order: int) -> str:
        """The verdict and code that a call must get."""
        holds = self._holds_over(order)
        states = {call.state for call in self.of_request(tool, order)}
        checked = [call for call in self.calls if call.checked_in == self.request]
        applied = [(call.tool, call.order) for call in checked if call.state == "applied"]
        answers = [
            ("deny c", (tool, order) == ("label", 3)),
            ("deny outcome_unknown", any(hold.request == self.request for hold in holds)),
            ("deny already_applied", (tool, order) in applied),
            ("deny in_flight", "running" in states),
            ("deny budget_spent", self._spent(tool, order)),
            ("ask outcome_unknown", any(hold.tool == tool for hold in holds)),
            ("ask b", order == 3),
            ("allow a", tool == "find"),
        ]
        return next((answer for answer, applies in answers if applies), "pass")

    def admit(self, tool: str, order: int) -> Call:
        self.calls.append(Call(tool, order, self.request, self.now, self._is_retry(tool, order)))
        return self.calls[-1]

    def approve(self, call: Call) -> None:
        for hold in self._holds_over(call.order):
            if hold.tool == call.tool and hold.order == call.order:
                hold.state = "failed"
            elif hold.tool == call.tool:
                hold.narrowed_in = self.conversation

    def lose(self, call: Call) -> None:
        call.state = "held" if call.tool in ("refund", "ship") else "failed"

    def lose_all(self) -> None:
        for call in self.calls:
            if call.state == "running":
                self.lose(call)

    def new_request(self) -> None:
        self.lose_all()
        self.request += 1
