"""The gate in an agent loop of your own. A fixed list of calls stands in for the model."""

from pathlib import Path
from typing import Any

from gatekeeper import Gate, Session


def find() -> list[dict[str, Any]]:
    return [{"order": 7, "state": "paid"}, {"order": 8, "state": "draft"}]


def refund(order: int, amount: int) -> None:
    raise TimeoutError


def user_approves(question: str) -> bool:
    print(f"  user is asked: {question}\n  user says no")
    return False


TOOLS: dict[str, Any] = {"mcp__shop__find": find, "mcp__shop__refund": refund}
CALLS: list[tuple[str, dict[str, Any]]] = [
    ("mcp__shop__find", {}),  # the draft is withheld
    ("mcp__shop__refund", {"order": 7, "amount": 500}),  # the user is asked
    ("mcp__shop__refund", {"order": 7, "amount": 20}),  # no answer comes
    ("mcp__shop__refund", {"order": 7, "amount": 20}),  # so this one is refused
]


def call_tool(session: Session, tool: str, arguments: dict[str, Any]) -> str:
    """Run one call through the gate. Returns all that the model is to be told."""
    decision = session.before(tool, arguments)
    if decision.verdict in ("deny", "reroute"):
        return decision.message
    if decision.verdict == "ask" and not user_approves(decision.message):
        session.skipped(decision)
        return f"The user said no. {decision.advice}"
    try:
        result = TOOLS[tool](**decision.arguments)
    except (TimeoutError, ConnectionError):
        ending = session.lost(decision)
    except Exception as error:
        ending = session.failed(decision, str(error))
    else:
        ending = session.returned(decision, result)
    return ending.message if ending.result is None else f"{ending.result} {ending.message}"


def main() -> None:
    gate = Gate.load(Path(__file__).with_name("shop.policy.yaml"))
    session = gate.session()
    session.prompt("Refund order 7")  # give the model what this returns, with the prompt
    for tool, arguments in CALLS:
        print(f"{tool} {arguments}")
        print(f"  model is told: {call_tool(session, tool, arguments)}")
    for notice in session.answered():  # once the model has given its answer
        print(f"user is told: {notice}")
    for hold in gate.holds():
        print(f"user finds that {hold.tool} {hold.scope} did not take effect")
        gate.settle(hold.id, applied=False)  # so it may be sent again
    session.close()


if __name__ == "__main__":
    main()
