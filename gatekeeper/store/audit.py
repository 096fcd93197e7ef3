"""The audit log: one JSON line for each decision, with no value that a contract does not name."""

from __future__ import annotations

import json
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from gatekeeper import system
from gatekeeper.core import events
from gatekeeper.core.approvals.telling import short_id
from gatekeeper.core.calls.holds import hold_id
from gatekeeper.core.decision import Decision, Details
from gatekeeper.core.policies import Policies
from gatekeeper.core.state import CallRecord
from gatekeeper.core.verdicts import Finding
from gatekeeper.folders import StateError, lock_file, make_private

VERSION = 1
FILE = "audit.jsonl"
ROTATE_BYTES = 16 * 1024 * 1024
KEPT_FILES = 8  # audit.jsonl.1 is the newest of them
NAMES = (FILE, *(f"{FILE}.{number}" for number in range(1, KEPT_FILES + 1)))
EXPORT = "export"  # once `gatekeeper export` has made this folder, old files wait there
MOST_SET_ASIDE = 55
HOLD = "hold"  # the event of a hold's beginning, narrowing or end
# The format's words for events, whichever host sent them.
CALL, INLINE_CALL = CALLS = ("PreToolUse", "PreSkillShellCommand")
RESULT, FAILURE, PROMPT = "PostToolUse", "PostToolUseFailure", "UserPromptSubmit"
_WORDS: dict[type, str] = {
    events.ConversationStarted: "SessionStart",
    events.ConversationEnded: "SessionEnd",
    events.AgentStarted: "SubagentStart",
    events.PromptSubmitted: PROMPT,
    events.TaskEnded: PROMPT,
    events.FolderAdded: "DirectoryAdded",
    events.HooksSwitchedOff: "ConfigChange",
    events.UserAsked: "PermissionRequest",
    events.ResultsSeen: "PostToolBatch",
    events.TurnEnded: "Stop",
    events.Interrupted: "Interrupt",
}
_LONGEST_VALUE = 2000
_LAST_TIME = 2**33  # in the year 2242; later than that, `datetime` may not show it
_BUSY_SECONDS = 1.5
_NOTHING: tuple[object, ...] = (None, "", [], {})
_dumps = json.JSONEncoder(separators=(",", ":"), default=str).encode


def log_files(folder: Path) -> list[Path]:
    """The log's files that exist, oldest first."""
    return [folder / name for name in reversed(NAMES) if (folder / name).exists()]


def set_aside_files(folder: Path) -> list[Path]:
    """Those that rotation would have dropped, and that may not have been exported. Oldest first."""
    return sorted((folder / EXPORT).glob(f"{'[0-9]' * 9}.jsonl"))


def moment(stamp: object) -> float:
    """An ISO time as seconds since 1970, or 0 if it is no time."""
    try:
        read = datetime.fromisoformat(stamp) if isinstance(stamp, str) else None
    except ValueError:
        return 0.0
    seconds = read.replace(tzinfo=read.tzinfo or UTC).timestamp() if read else 0.0
    return seconds if 0 < seconds < _LAST_TIME else 0.0


def word_for(event: events.Event) -> str:
    if isinstance(event, events.CallProposed):
        return INLINE_CALL if event.is_inline else CALL
    if isinstance(event, events.CallEnded):
        return RESULT if isinstance(event.outcome, events.Returned | events.Deferred) else FAILURE
    return _WORDS.get(type(event), "unreadable")


@dataclass(frozen=True)
class AuditEntry:
    """One line, as docs/storage.md describes it. What is empty is left out."""

    event: str
    session: str = ""
    call: str = ""
    tool: str = ""
    agent: str = ""
    verdict: str = "pass"
    code: str | None = None
    policy: str | None = None
    revision: str = ""
    project: str = ""
    id: str = ""  # its start; the rest is random
    checks: list[dict[str, Any]] = field(default_factory=list)
    monitor: dict[str, Any] | None = None
    details: Details = field(default_factory=Details)
    # Of a line about a hold, or a recovery:
    hold: str = ""
    layer: str = ""
    targets: list[str] = field(default_factory=list)
    monitored: bool | None = None
    narrowed: bool | None = None
    outcome: str = ""
    folder: str = ""

    @classmethod
    def of(cls, event: events.Event, decision: Decision, policies: Policies | None) -> AuditEntry:
        call = event.call if isinstance(event, events.CallEvent) else None
        deciding, would = decision.deciding, decision.would_be
        return cls(
            word_for(event),
            event.session,
            *((call.id, call.tool, event.agent) if call else ("", "", "")),
            verdict=deciding.verdict.word,
            code=deciding.code,
            policy=policies.digest if policies else None,
            revision=policies.revision if policies else "",
            project=(policies and policies.project) or event.cwd,
            id=short_id(event) if isinstance(event, events.CallEvent) else "",
            checks=[_check(each) for each in decision.findings if each.verdict or each.rule],
            monitor={"verdict": would.verdict.word, "code": would.code}
            if would.monitored
            else None,
            details=decision.details,
        )

    def line(self) -> bytes:
        now = time.time()
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)) + f".{int(now % 1 * 1000):03}Z"
        said: dict[str, Any] = {"version": VERSION, "id": "", "time": stamp}
        said |= {"user": system.user_name(), "machine": system.machine_name()}
        for key, value in (*vars(self).items(), *vars(self.details).items()):
            if key == "code" or (key != "details" and (value or value not in _NOTHING)):
                said[key] = _short(value) if isinstance(value, str) else value
        said["id"] = (self.id + os.urandom(6).hex())[:12]
        if self.details.fields:
            said["fields"] = {name: _short(each) for name, each in self.details.fields.items()}
        return f"{_dumps(said)}\n".encode()


def _check(finding: Finding) -> dict[str, Any]:
    """A finding without its text, which may quote the call."""
    check = {"layer": finding.layer, "check": finding.stage.label, "verdict": finding.verdict.word}
    extra = {"code": finding.code, "rule": finding.rule, "monitored": finding.monitored}
    return check | {key: value for key, value in extra.items() if value}


def _short(value: Any) -> Any:
    return value if len(text := str(value)) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"


class AuditLog:
    """Appends each line in one write, under a lock that other processes take too."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, str(folder / FILE)
        self.rotated = False
        self._turn = threading.Lock()  # threads queue here, and need not poll the file's lock

    def has_rotated(self) -> bool:
        """Whether this log began a new file since it was last asked."""
        rotated, self.rotated = self.rotated, False
        return rotated

    def record_hold(self, hold: CallRecord) -> None:
        """The state of a hold. These lines are the second copy from which a ledger is recovered."""
        entry = AuditEntry(
            HOLD,
            hold.session,
            hold.id,
            hold.tool,
            details=Details(state=str(hold.phase)),
            hold=hold_id(hold),
            layer=hold.layer,
            targets=hold.targets,
            monitored=hold.monitored or None,
            narrowed=bool(hold.narrowed) or None,
        )
        self.record(entry)

    def record(self, entry: AuditEntry) -> None:
        """Raises StateError if the line cannot be written."""
        line = entry.line()
        try:
            with self._turn:
                try:
                    self._append(line)
                except FileNotFoundError:
                    make_private(self.folder)
                    self._append(line)
        except OSError as error:
            cause = f"the audit log {self.path} cannot be written ({error.strerror})"
            raise StateError(f"{cause}. Check the disk and the folder's permissions") from None

    def _append(self, data: bytes) -> None:
        descriptor = os.open(self.path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            lock_file(descriptor, _BUSY_SECONDS)
            status = os.fstat(descriptor)
            if status.st_size > ROTATE_BYTES and not self._is_current(status):
                return self._append(data)  # readers take a file that has a successor for complete
            if status.st_size and os.pread(descriptor, 1, status.st_size - 1) != b"\n":
                data = b"\n" + data  # a line that a power cut tore must not swallow this one
            if (written := os.write(descriptor, data)) < len(data):
                try:
                    os.write(descriptor, data[written:])  # this raises the disk's own error
                except OSError:
                    os.ftruncate(descriptor, status.st_size)
                    raise
            if status.st_size > ROTATE_BYTES:
                self._rotate()
        finally:
            os.close(descriptor)

    def _is_current(self, opened: os.stat_result) -> bool:
        return os.path.exists(self.path) and os.path.samestat(opened, os.stat(self.path))

    def _rotate(self) -> None:
        names = [self.folder / name for name in NAMES]
        with suppress(FileNotFoundError):
            waiting = set_aside_files(self.folder)
            number = int(waiting[-1].stem) + 1 if waiting else 1
            names[-1].rename(self.folder / EXPORT / f"{number:09}.jsonl")
            for each in waiting[: 1 - MOST_SET_ASIDE]:
                each.unlink()
        for newer, older in reversed(list(pairwise(names))):
            if os.path.exists(newer):
                os.replace(newer, older)
        self.rotated = True
