"""The audit log: one JSON line for each decision, with no value that a contract does not name."""

from __future__ import annotations

import os
import threading
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import structlog
from structlog.typing import EventDict, Processor

from gatekeeper.core.holds import hold_id
from gatekeeper.core.state import Record
from gatekeeper.core.verdicts import Decision, Finding
from gatekeeper.folders import StateError, lock_file, make_private
from gatekeeper.hosts.claude.events import HookEvent

VERSION = 1
FILE = "audit.jsonl"
ROTATE_BYTES = 16 * 1024 * 1024
KEPT_FILES = 8  # audit.jsonl.1 is the newest of them
HOLD = "hold"  # the event of a hold's beginning, narrowing or end
_LONGEST_VALUE = 2000
_BUSY_SECONDS = 1.5
_NOTHING: tuple[object, ...] = (None, "", [], {})


def log_files(folder: Path) -> list[Path]:
    """The log's files that exist, oldest first."""
    names = [f"{FILE}.{number}" for number in range(KEPT_FILES, 0, -1)] + [FILE]
    return [folder / name for name in names if (folder / name).exists()]


class AuditLog:
    def __init__(self, folder: Path) -> None:
        render = structlog.processors.JSONRenderer(separators=(",", ":"))
        steps: list[Processor] = [_stamp, _shorten, render]
        self._appender = _Appender(folder)
        self._logger = structlog.wrap_logger(self._appender, processors=steps).bind()

    def has_rotated(self) -> bool:
        """Whether this log began a new file since it was last asked."""
        rotated, self._appender.rotated = self._appender.rotated, False
        return rotated

    def record_hold(self, hold: Record) -> None:
        """The state of a hold. These lines are the second copy from which a ledger is recovered."""
        call = {"session_id": hold.session, "tool_name": hold.tool, "tool_use_id": hold.id}
        facts = {"hold": hold_id(hold), "state": str(hold.phase), **place_of(hold)}
        self.record(HookEvent(HOLD, call), Decision(facts=facts), None)

    def record(self, event: HookEvent, decision: Decision, policy: str | None) -> None:
        """Raises StateError if the line cannot be written."""
        deciding = decision.deciding
        entry: dict[str, Any] = {
            "session": event.session,
            "call": event.text("tool_use_id"),
            "tool": event.tool,
            "agent": event.agent if event.tool else None,
            "verdict": deciding.verdict.word,
            "code": deciding.code,
            "policy": policy,
            "checks": [_check(f) for f in decision.findings if f.verdict or f.rule],
            **decision.facts,
            "fields": decision.fields,
        }
        if (would := decision.would_be) != deciding and would.monitored:
            entry["monitor"] = {"verdict": would.verdict.word, "code": would.code}
        said = {k: v for k, v in entry.items() if v or k == "code" or v not in _NOTHING}
        self._logger.info(event.name, **said)


def place_of(record: Record) -> dict[str, Any]:
    """What a hold on this call covers, without any of its values."""
    flags = {name: True for name in ("monitored", "narrowed") if getattr(record, name)}
    return {"layer": record.layer, "targets": record.targets, **flags}


def _check(finding: Finding) -> dict[str, Any]:
    """A finding without its text, which may quote the call."""
    check = {"layer": finding.layer, "check": finding.stage.label, "verdict": finding.verdict.word}
    extra = {"code": finding.code, "rule": finding.rule, "monitored": finding.monitored}
    return check | {key: value for key, value in extra.items() if value}


def _stamp(_: Any, __: str, entry: EventDict) -> EventDict:
    now = time.time()
    stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)) + f".{int(now % 1 * 1000):03}Z"
    head = {"version": VERSION, "id": os.urandom(6).hex(), "time": stamp, "event": entry["event"]}
    return head | dict(entry)


def _shorten(_: Any, __: str, entry: EventDict) -> EventDict:
    for holder in (entry, entry.get("fields", {})):
        for key, value in holder.items():
            if (holder is not entry or isinstance(value, str)) and len(str(value)) > _LONGEST_VALUE:
                holder[key] = str(value)[:_LONGEST_VALUE] + "…"
    return entry


class _Appender:
    """Appends each line in one write, under a lock that other processes take too."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, str(folder / FILE)
        self.rotated = False
        self._turn = threading.Lock()  # threads queue here, and need not poll the file's lock

    def info(self, line: str) -> None:
        try:
            with self._turn:
                try:
                    self._append(f"{line}\n".encode())
                except FileNotFoundError:
                    make_private(self.folder)
                    self._append(f"{line}\n".encode())
        except OSError as error:
            cause = f"the audit log {self.path} cannot be written ({error.strerror})"
            raise StateError(f"{cause}. Check the disk and the folder's permissions") from None

    def _append(self, data: bytes) -> None:
        descriptor = os.open(self.path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            lock_file(descriptor, _BUSY_SECONDS)
            status = os.fstat(descriptor)
            if status.st_size and os.pread(descriptor, 1, status.st_size - 1) != b"\n":
                data = b"\n" + data  # a line that a power cut tore must not swallow this one
            if (written := os.write(descriptor, data)) < len(data):
                try:
                    os.write(descriptor, data[written:])  # this raises the disk's own error
                except OSError:
                    os.ftruncate(descriptor, status.st_size)
                    raise
            if status.st_size > ROTATE_BYTES:
                self._rotate(status)
        finally:
            os.close(descriptor)

    def _rotate(self, written: os.stat_result) -> None:
        if not os.path.exists(self.path) or not os.path.samestat(written, os.stat(self.path)):
            return  # another writer has rotated it
        names = [self.path] + [f"{self.path}.{number}" for number in range(1, KEPT_FILES + 1)]
        for newer, older in reversed(list(pairwise(names))):
            if os.path.exists(newer):
                os.replace(newer, older)
        self.rotated = True
