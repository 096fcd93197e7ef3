"""Adds up the audit log. The measures stay apart, since each has its own repair."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime

from gatekeeper.core.rules.checks import APPROVED
from gatekeeper.host import load_host
from gatekeeper.reports.purposes import PurposeCounts
from gatekeeper.store.audit import PROMPT, RESULT
from gatekeeper.store.log_lines import Json, LogLine, Ruling

MISMATCHES = ("no_purpose", "wrong_target", "side_effect", "argument_mismatch", "reason_mismatch")
OUTCOMES = ("passed", "asked", "refused", "served")
MOST_ROWS = 10
_SUCCESSES = ("returned", "empty", "settled")


def summarise(records: Iterable[LogLine], also: Callable[[LogLine], None] | None = None) -> Json:
    """`records` come oldest first. This is what `--json` prints, and the rest is made from.

    `also` is given each call and each result that is counted.
    """
    summary = _Summary()
    for record in records:
        if not record.is_probe and summary.add(record) and also:
            also(record)
    return summary.report()


def rate(count: int, calls: int) -> Json:
    return {"count": count, "per_100": round(100 * count / max(calls, 1), 2)}


def outcome_of(record: LogLine, ruling: Ruling) -> str:
    if ruling.verdict == "reroute" and _is_served(record, ruling):
        return "served"
    return {"ask": "asked", "deny": "refused", "reroute": "refused"}.get(ruling.verdict, "passed")


def interruptions(record: LogLine) -> list[tuple[Ruling, bool]]:
    """What stopped or withheld something, or would have; each with whether it was monitored."""
    rulings = ((record.ruling, False), *((each, True) for each in record.trials))
    return [e for e in rulings if e[0].is_loud and not _is_served(record, e[0])]


def _is_served(record: LogLine, ruling: Ruling) -> bool:
    """A reroute through an action interrupts nobody. It comes from the last of the checks."""
    return any(
        check.ruling == ruling and check.text("check") == "other rules" for check in record.checks
    )


class _Summary:
    def __init__(self) -> None:
        self.seen: set[tuple[str, str, str]] = set()
        self.sessions: set[str] = set()
        self.times: dict[str, str] = {}
        self.repeats = 0
        self.calls: Counter[str] = Counter()
        self.monitored: Counter[str] = Counter()
        self.answers: Counter[str] = Counter()
        self.days: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.first_choices: dict[tuple[str, int], bool] = {}
        self.mismatches: Counter[str] = Counter()
        self.results: Counter[str] = Counter()
        self.rules: Counter[tuple[Ruling, bool]] = Counter()
        self.confused: Counter[tuple[str, tuple[str, ...]]] = Counter()
        self.purposes = PurposeCounts()

    def add(self, record: LogLine) -> bool:
        """Whether it is a call or a result that had not been seen."""
        session, event = record.text("session"), record.text("event")
        self.answers["approved"] += record.data.get("approved") is True
        request = (session, event, str(record.number("request")))
        is_new_prompt = event == PROMPT and request not in self.seen
        self.seen.update([request] * is_new_prompt)
        selected = record.items("purposes") * is_new_prompt
        self.purposes.add(selected, record.items("confirmed"), record.items("declined"))
        if not record.is_call and event != RESULT:
            return False
        key = (session, event, record.text("call") or record.text("id"))
        if key in self.seen:  # hooks in two settings files each deliver it
            self.repeats += 1
            return False
        self.seen.add(key)
        self.sessions.add(session)
        for end, pick in (("from", min), ("to", max)):
            times = (self.times.get(end, ""), record.text("time"))
            self.times[end] = pick(filter(None, times), default="")
        if record.is_call:
            self._add_call(record)
        else:
            self._add_result(record)
        self.rules.update(interruptions(record))
        return True

    def _add_call(self, record: LogLine) -> None:
        outcome, would = outcome_of(record, record.ruling), record.monitored
        self.calls[outcome] += 1
        if outcome in ("passed", "served") and (spared := record.text("spared")):
            self.answers["remembered" if spared == APPROVED else spared] += 1
        if would and outcome_of(record, would) != outcome:
            self.monitored[outcome_of(record, would)] += 1
        if record.at:
            self.days[datetime.fromtimestamp(record.at).date().isoformat()][outcome] += 1
        if isinstance(fits := record.data.get("fits"), bool):
            self.first_choices.setdefault((record.text("session"), record.number("request")), fits)
        if fitting := tuple(map(str, record.items("fitting"))):
            self.confused[record.text("tool"), fitting] += 1
        if fitting or fits is False or any(c.text("code") in MISMATCHES for c in record.checks):
            self.mismatches[outcome if outcome in ("refused", "asked") else "let_through"] += 1

    def _add_result(self, record: LogLine) -> None:
        would = record.monitored
        is_withheld = record.ruling.verdict == "withhold"
        would_be = not is_withheld and would is not None and would.verdict == "withhold"
        is_declared = (
            record.text("state") in _SUCCESSES and record.text("tool") not in load_host().tools()
        )
        self.results["returned"] += is_withheld or would_be or is_declared
        self.results["monitored"] += would_be
        if is_withheld:
            self.results["withheld"] += 1
            self.results["wholly"] += not record.number("kept")
            self.results["records"] += record.number("withheld")

    def report(self) -> Json:
        calls, stopped = self.calls.total(), self.calls["asked"] + self.calls["refused"]
        return {
            "from": self.times.get("from"),
            "to": self.times.get("to"),
            "conversations": len(self.sessions),
            "calls": calls,
            "interruptions": rate(stopped, calls)
            | _counts(self.answers, ("approved", "remembered", "paused")),
            "repeated_deliveries": self.repeats,
            "outcomes": _counts(self.calls, OUTCOMES),
            "monitored": _counts(self.monitored, ("asked", "refused")),
            "first_choice": {
                "requests": len(self.first_choices),
                "fitted": sum(self.first_choices.values()),
            },
            "mismatches": {"total": self.mismatches.total()}
            | _counts(self.mismatches, ("refused", "asked", "let_through")),
            "results": _counts(
                self.results, ("returned", "withheld", "wholly", "records", "monitored")
            ),
            "noisiest": [
                ruling._asdict() | {"monitored": is_monitored} | rate(count, calls)
                for (ruling, is_monitored), count in self.rules.most_common(MOST_ROWS)
            ],
            "confused": [
                {"tool": tool, "fitting": list(fitting), "count": count}
                for (tool, fitting), count in self.confused.most_common(MOST_ROWS)
            ],
            "purposes": self.purposes.report(),
            "days": [{"day": day} | _counts(self.days[day], OUTCOMES) for day in sorted(self.days)],
        }


def _counts(counter: Counter[str], keys: Iterable[str]) -> Json:
    return {key: counter[key] for key in keys}
