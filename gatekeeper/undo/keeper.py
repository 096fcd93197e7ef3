"""Keeps a copy before a call is judged, and tidies it once the call's fate is known."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gatekeeper.core import events
from gatekeeper.core.acts import Act
from gatekeeper.core.decision import Decision, Kept
from gatekeeper.core.model import Contract
from gatekeeper.core.verdicts import Verdict
from gatekeeper.facts.losses import Losses, may_lose
from gatekeeper.folders import StateError
from gatekeeper.store.copies import Copy, Origin, UndoStore
from gatekeeper.undo import keeping

_MOST_OPEN = 500
_QUICK = keeping.Room(8 * 2**20, 500)
_TURN_IS_OVER = (events.PromptSubmitted, events.Interrupted, events.ConversationEnded)


class _Open(NamedTuple):
    """The copy of a call whose end has not been heard."""

    copy: Copy
    kept: Kept
    agent_id: str
    was_asked: bool = False


def is_rewound(own: Contract | None, event: events.Event, acts: Sequence[Act]) -> bool:
    """Whether the host can take the edit back itself. It cannot where the file is a link."""
    whose = own.builtin.rewinds if own and own.builtin else None
    if whose != "main" or event.agent_id:
        return whose == "all"
    with suppress(OSError):
        statuses = (os.lstat(act.path) for act in acts if act.path)
        return not any(stat.S_ISLNK(each.st_mode) or each.st_nlink > 1 for each in statuses)
    return True


class Keeper:
    """With no `state` folder it only says what it would keep."""

    def __init__(self, state: Path | None, *, has_commands: bool = True) -> None:
        self.store = state and UndoStore(state)
        self._way_back = "Put back: gatekeeper undo" if has_commands else "Its id is"
        self._open: dict[tuple[str, str], _Open] = {}

    def before(
        self,
        event: events.CallProposed,
        acts: Sequence[Act],
        project: str,
        losses: Callable[[], Losses],
        began: Callable[[], float],
        ask_for_time: Callable[[], None],
    ) -> Kept:
        if known := self._open.get((event.session, event.call.id)):
            return known.kept._replace(notice="")  # a second hook has brought the same call
        plan = keeping.plan(losses())
        copy = None
        if self.store:
            if len(plan.entries) > _QUICK.files or sum(e.size for e in plan.entries) > _QUICK.size:
                ask_for_time()
            programs = dict.fromkeys(" ".join(act.command) for act in acts if may_lose(act))
            by = ", ".join(list(filter(None, programs))[:3]) or event.call.tool
            project = os.path.realpath(project)
            origin = Origin(by, project, event.session, event.call.id)
            copy, plan = keeping.keep(self.store, origin, plan)
        paths = tuple(each.path for each in plan.entries if each.kind in ("file", "link"))
        kept = Kept(paths, tuple(plan.acts()))
        if copy:
            notice = keeping.notice(copy, plan, began(), project)
            kept = kept._replace(
                id=copy.id, notice=notice and f"{notice} {self._way_back} {copy.id}"
            )
            if len(self._open) >= _MOST_OPEN:
                self._open = {}
            self._open[event.session, event.call.id] = _Open(copy, kept, event.agent_id)
        return kept

    def undo(self, id: str) -> dict[str, str]:
        from gatekeeper.undo.restoring import restore  # no hook needs it

        for copy in self.store.copies() if self.store else ():
            if self.store and copy.id == id:
                return {entry.path: why for entry, why in restore(self.store, copy).failed}
        raise LookupError(f"no copy has the id {id!r}")

    def after(self, event: events.Event, decision: Decision) -> None:
        """Call this with every decision."""
        if self._open or isinstance(event, events.ConversationStarted):
            with suppress(OSError, StateError):  # an untidy copy is still a copy
                self._tidy(event, decision)

    def _tidy(self, event: events.Event, decision: Decision) -> None:
        if isinstance(event, events.CallEvent):
            if (own := self._open.get(key := (event.session, event.call.id))) is None:
                return
            if isinstance(event, events.CallEnded):
                self._close(key, may_have_run=not isinstance(event.outcome, events.Skipped))
            elif isinstance(event, events.CallProposed) and decision.verdict.refuses:
                self._close(key, may_have_run=False)
            elif isinstance(event, events.CallProposed) and self.store:
                self._open[key] = own._replace(was_asked=decision.verdict is Verdict.ASK)
                self.store.prune()
        elif isinstance(event, events.ConversationStarted) and self.store:
            self.store.prune()
        elif isinstance(event, (*_TURN_IS_OVER, events.ResultsSeen)):
            for key, own in list(self._open.items()):
                if key[0] == event.session and own.agent_id == event.agent_id:
                    self._close(key, may_have_run=not own.was_asked)

    def _close(self, key: tuple[str, str], *, may_have_run: bool) -> None:
        if own := self._open.pop(key, None):
            is_sure = may_have_run and any(entry.sure for entry in own.copy.entries)
            if not is_sure and own.copy.is_needless():
                own.copy.remove()
            else:
                own.copy.note_untouched()
