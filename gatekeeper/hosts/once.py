"""A question that a host cannot put, and the person's answer: `gatekeeper allow ID --once`.

Each is a file with digests of the call and of the question. An answer is a change of its name,
and so is its use, so that of two calls only one can have it.
"""

from __future__ import annotations

import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gatekeeper.core.approvals.telling import short_id
from gatekeeper.core.decision import Decision
from gatekeeper.core.events import CallEnded, CallProposed
from gatekeeper.core.names import identity
from gatekeeper.core.verdicts import Finding, Verdict
from gatekeeper.folders import make_private, replace_file
from gatekeeper.hosts.following import digest_of
from gatekeeper.store.marker_files import ONCE

VERSION = 1
LASTS = 3600  # seconds for which an answer waits for its call


class UnputQuestion(NamedTuple):
    tool: str
    codes: list[str]
    call: str  # a digest of the tool, its arguments and its folder
    gist: str  # one of what was asked and what is at stake
    version: int = VERSION

    @classmethod
    def of(cls, event: CallProposed, decision: Decision) -> UnputQuestion:
        asks = _asks(decision)
        said = sorted({(str(each.code), re.sub(r"\d+", "", each.text)) for each in asks})
        stakes = sorted({act.stake for act in decision.acts})
        codes = sorted({code for code, _ in said})
        return cls(event.call.tool, codes, _call_digest(event), digest_of(said, stakes))


def _asks(decision: Decision) -> list[Finding]:
    return [e for e in decision.findings if e.verdict is Verdict.ASK and not e.monitored]


def _call_digest(event: CallProposed) -> str:
    return digest_of(identity(event.call.tool, event.call), event.cwd)


def stands_in_for_a_question(decision: Decision) -> bool:
    """Whether nothing refuses the call but the host's want of a way to ask."""
    refusals = [e for e in decision.findings if e.verdict.refuses and not e.monitored]
    return len(refusals) == 1 and refusals[0].code in {each.code for each in _asks(decision)}


class Questions:
    def __init__(self, state: Path) -> None:
        self.folder = state / ONCE

    def keep(self, event: CallProposed, decision: Decision) -> str:
        """Returns its id, which is also that of its record in the log."""
        question, id = UnputQuestion.of(event, decision), short_id(event)
        path = make_private(self.folder) / f"asked-{id}"
        replace_file(path, json.dumps(question._asdict()).encode(), 0o600)
        return id

    def last(self) -> str | None:
        newest = max(self.folder.glob("asked-*"), key=os.path.getmtime, default=None)
        return newest.name.removeprefix("asked-") if newest else None

    def answer(self, id: str) -> UnputQuestion | None:
        """None if no such question waits."""
        path = self.folder / f"asked-{id[:8].lower()}"
        if not id.isalnum() or (question := _read(path)) is None:
            return None
        path.touch()
        path.replace(self.folder / f"answered-{question.call}")
        return question

    def take_answer(self, event: CallProposed) -> UnputQuestion | None:
        """The question that has been answered for this call. A second hook finds it too."""
        if not self.folder.is_dir():
            return None
        call = _call_digest(event)
        taken = self.folder / f"taken-{call}-{short_id(event)}"
        with suppress(FileNotFoundError):
            (self.folder / f"answered-{call}").replace(taken)
        question = _read(taken)
        return question if question and abs(time.time() - taken.stat().st_mtime) < LASTS else None

    def end_answer(self, event: CallEnded) -> None:
        """The call has run, so its id is worth nothing any more."""
        if self.folder.is_dir():
            for path in self.folder.glob(f"taken-*-{short_id(event)}"):
                path.unlink(missing_ok=True)


def _read(path: Path) -> UnputQuestion | None:
    with suppress(OSError, ValueError, TypeError):
        question = UnputQuestion(**json.loads(path.read_bytes()))
        return question if question.version == VERSION else None
    return None
