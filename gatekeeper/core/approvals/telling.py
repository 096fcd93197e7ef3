"""What the person is told of a decision: how a question can be spared, and what the gate did."""

from __future__ import annotations

from hashlib import sha256

from gatekeeper.core.decision import Decision
from gatekeeper.core.events import CallEvent, CallProposed, Event
from gatekeeper.core.verdicts import Finding, Verdict, printable

_REFUSED = "Nothing ran. "
_LONGEST = 170  # characters, so that a notice stays a line or two


def short_id(event: CallEvent) -> str:
    """The start of the id of the call's record in the audit log, known before that is written."""
    named = f"{event.session}\0{event.call.id}"
    return sha256(named.encode(errors="surrogatepass")).hexdigest()[:8]


def tell(event: Event, decision: Decision, *, is_logged: bool) -> None:
    """Adds the last line of a question, or the notice of anything else that the gate did."""
    if not isinstance(event, CallEvent):
        return
    deciding, tool = decision.deciding, printable(event.call.tool, 60)
    details = f" (gatekeeper log {short_id(event)})" * is_logged
    if deciding.verdict is Verdict.ASK:
        decision.last_line = _last_line(event, decision, is_logged=is_logged)
    elif deciding.verdict.refuses and isinstance(event, CallProposed):
        what = deciding.brief or f"{tool}: {_first_sentence(deciding).replace(tool, 'it', 1)}"
        decision.notices.append(
            f"gatekeeper refused {printable(what, _LONGEST)} [{deciding.code}]{details}"
        )
    elif deciding.verdict is Verdict.WITHHOLD:
        what = deciding.brief or f"the result of {tool}, which it could not check"
        decision.notices.append(f"gatekeeper withheld {printable(what, _LONGEST)}{details}")
    elif deciding.verdict is Verdict.ACTION and deciding.brief:
        decision.notices.append(f"gatekeeper {deciding.brief}")


def _last_line(event: CallEvent, decision: Decision, *, is_logged: bool) -> str:
    """What a yes covers, and the command that ends such questions."""
    asks, parts = decision.questions, []
    covered = " and ".join(dict.fromkeys(name for each in asks for name in each.covers))
    if covered or all(each.grants for each in asks):
        parts.append(f"Yes covers {covered or 'repeats'} for this conversation.")
    if is_logged and event.transcript and all(each.is_users for each in asks):
        parts.append(f"To stop asking: gatekeeper allow {short_id(event)}")
    return " ".join(parts)


def _first_sentence(finding: Finding) -> str:
    text = finding.text.removeprefix(_REFUSED).partition("\n")[0]
    return text.partition(". ")[0].rstrip(".:")
