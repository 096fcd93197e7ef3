"""The ledger's side of the destination check: loads and saves a conversation's origins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gatekeeper.core import origin_checks
from gatekeeper.core.events import Call, Deferred, Failed, Outcome, Returned
from gatekeeper.core.hearing import Hearing
from gatekeeper.core.model import Layer
from gatekeeper.core.origins import (
    DIGEST_BYTES,
    MOST_DIGESTS,
    Origins,
    Pool,
    Reading,
    Sighting,
    hear_prompt,
    leaves,
)
from gatekeeper.core.state import State
from gatekeeper.core.verdicts import Decision, Verdict
from gatekeeper.hosts.claude.tools import own_tools
from gatekeeper.runtime.turn import Turn
from gatekeeper.store.sqlite.ledger import Page

# Beside the pools, which have one row each, these have a row for each call.
_SEEN = "seen"
_ASKED = "asked"
_MOST_CALLS = 500
_LONGEST_LABEL = 200
_OWN = "session = ? AND layer = ?"


class _Shelf:
    """The rows of one conversation in one layer."""

    def __init__(self, page: Page, layer: Layer) -> None:
        self.page, self.own = page, (page.session, layer.key)

    def load(self, *, with_sightings: bool = False) -> Origins:
        def keyed(text: str) -> bytes:  # with the session, so that conversations cannot be linked
            return bytes.fromhex(self.page.digest(f"{self.page.session}\0{text}"))

        origins = Origins(keyed)
        query = f"SELECT pool, digests FROM origins WHERE {_OWN} AND pool NOT IN (?, ?)"
        for pool, digests in self.page.execute(query, (*self.own, _SEEN, _ASKED)):
            origins.pools[Pool(pool)] = digests
        if with_sightings:
            query = f"SELECT tool, call, digests FROM origins WHERE {_OWN} AND pool = ?"
            rows = self.page.execute(f"{query} ORDER BY rowid", (*self.own, _SEEN))
            origins.sightings = [Sighting(*row) for row in rows]
        return origins

    @contextmanager
    def editing(self) -> Iterator[Origins]:
        origins = self.load()
        before = dict(origins.pools)
        yield origins
        for pool, digests in origins.pools.items():
            if digests != before.get(pool, b""):
                self._write("REPLACE", pool, "", "", digests)

    def add(self, pool: str, call: Call, digests: bytes) -> None:
        """Keep a row for this call, and drop the oldest of its kind that are past the bound."""
        self._write("IGNORE", pool, *_label(call), digests)
        self.page.execute(
            "DELETE FROM origins WHERE rowid IN (SELECT id FROM (SELECT rowid AS id, "
            "sum(length(digests)) OVER newer AS size, count(*) OVER newer AS calls FROM origins "
            f"WHERE {_OWN} AND pool = ? WINDOW newer AS (ORDER BY rowid DESC)) "
            "WHERE size > ? OR calls > ?)",
            (*self.own, pool, MOST_DIGESTS * DIGEST_BYTES, _MOST_CALLS),
        )

    def take(self, pool: str, call: Call) -> bytes:
        where = f"FROM origins WHERE {_OWN} AND pool = ? AND tool = ? AND call = ?"
        key = (*self.own, pool, *_label(call))
        if row := self.page.execute(f"SELECT digests {where}", key).fetchone():
            self.page.execute(f"DELETE {where}", key)
        return row[0] if row else b""

    def _write(self, on_clash: str, pool: str, tool: str, call: str, digests: bytes) -> None:
        row = (*self.own, str(pool), tool, call, self.page.now, digests)
        self.page.execute(f"INSERT OR {on_clash} INTO origins VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def _label(call: Call) -> tuple[str, str]:
    return call.tool[:_LONGEST_LABEL], call.id[:_LONGEST_LABEL]


def note_prompt(page: Page, layer: Layer, text: str) -> None:
    if layer.policy.destination_kinds:
        with _Shelf(page, layer).editing() as origins:
            hear_prompt(origins, text)


def for_call(page: Page, layer: Layer, tool: str) -> Origins | None:
    contract = layer.policy.contract(tool)
    has_any = contract is not None and contract.destinations
    return _Shelf(page, layer).load(with_sightings=True) if has_any else None


def note_question(turn: Turn, page: Page, hearings: Sequence[Hearing], decision: Decision) -> None:
    """Remember which destinations the user is shown. If the call then runs, they said yes."""
    if any(hearing.policy.destination_kinds for hearing in hearings):
        turn.markers.set_quiet(turn.event.session, False)  # any result may be a value's origin
    for hearing in hearings:
        if (origins := hearing.state.origins) is None:
            continue
        shelf, call = _Shelf(page, hearing.layer), hearing.call
        shelf.take(_ASKED, call)
        shown = [each.text for each in decision.told]
        is_shown = decision.verdict is Verdict.ASK and any(
            (each.layer, each.code) == (hearing.layer.name, origin_checks.CODE)
            and each.text in shown
            for each in decision.findings
        )
        if is_shown and (keys := origin_checks.asked_about(hearing)):
            shelf.add(_ASKED, call, origins.run(keys, call.tool))


def note_outcome(
    turn: Turn,
    page: Page,
    seats: Sequence[tuple[Layer, State]],
    outcome: Outcome,
    decision: Decision,
) -> None:
    call = turn.call(turn.event.args)
    for layer, state in seats:
        if not (kinds := layer.policy.destination_kinds):
            continue
        shelf, contract = _Shelf(page, layer), layer.policy.contract(call.tool)
        with shelf.editing() as origins:
            if approved := shelf.take(_ASKED, call):
                origins.add_each(Pool.APPROVED, approved)
            reading = Reading(origins, contract, call.args, _given(turn, outcome, decision))
            if isinstance(outcome, Returned) and not reading.reports_failure:
                reading.vouch()
                for purpose, trusted in origin_checks.trusting(
                    layer.policy, state.conversation, origins, call, _folders(turn)
                ):
                    reading.trust(purpose, trusted)
            reading.note_written()
            if seen := reading.sighting(kinds):
                shelf.add(_SEEN, call, seen)


def _given(turn: Turn, outcome: Outcome, decision: Decision) -> list[str]:
    """The texts that the model gets. What was withheld is the origin of nothing."""
    if isinstance(outcome, Failed):
        return [outcome.error]
    if isinstance(outcome, Deferred):
        return []
    if decision.result is not None:
        return decision.result
    if own := own_tools().get(turn.event.tool):
        is_edit = list(own.effects) == ["write"]  # its result repeats what the model wrote
        return [] if is_edit else ["\n".join(leaves(turn.event.payload.get("tool_response")))]
    return [text for text in outcome.texts if text is not None]


def _folders(turn: Turn) -> dict[str, str]:
    return {f"{turn.scene.home}/": "~/", f"{turn.scene.start}/": "", f"{turn.cwd}/": ""}
