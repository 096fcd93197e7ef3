"""How a call ended, from the results and error texts that Claude Code reports."""

from __future__ import annotations

import html
import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gatekeeper.core.calls.lifecycle import Signal
from gatekeeper.core.calls.transport import leaves_doubt
from gatekeeper.core.events import Deferred, Failed, Lost, Outcome, Returned
from gatekeeper.core.results.documents import blocks_of
from gatekeeper.hosts.claude.host import HOST

_LARGEST_SAVED = 32 * 1024 * 1024
# Claude Code flags no timeout: only its wording says that the server may have acted.
_NO_ANSWER = re.compile(
    r"ended with no answer|no response or progress|POSTing to endpoint \(HTTP 5"
    r"|Tool call (?:interrupted|stopped while running)",
    re.IGNORECASE,
)
# A refusal may well say "timed out": of a hook, of an approval, or of auto mode's classifier.
_REFUSED = re.compile(
    r"PreToolUse:|gatekeeper |The user |(?!MCP )(?is:.*?\b(?:permission|approval|auto mode)\b)"
)
_DEFERRED = re.compile(r'MCP tool ".{1,3000}? the background as task (\w{1,32})\b')
_TASK_ENDED = re.compile(
    r"\s*<task-notification>\s*<task-id>(\w+)</task-id>.*?<status>(\w+)</status>"
    r"(?:.*?<result>(.*)</result>)?",
    re.DOTALL,
)
_SAVED = re.compile(r"Error: result \([^)]*\) exceeds .*? saved to (/.+)\.\nFormat: (JSON array)?")
_LONGEST_ERROR = 600  # characters; past that it is a tool's output, not the client's own words
_SAVED_FOLDER = "tool-results"


def failure(error: str, is_interrupt: bool = False) -> Failed | Lost:
    return Lost(error) if is_interrupt or _NO_ANSWER.search(error) else Failed(error)


def success(tool: str, response: Any, transcript: str) -> Returned | Deferred:
    """After two minutes, Claude Code answers an MCP call itself and lets it run on."""
    if (own := HOST.tools().get(tool)) and own.builtin and not own.builtin.declarable:
        path = response.get("persistedOutputPath") if isinstance(response, dict) else None
        return Returned((), response, path if isinstance(path, str) else "")
    if saved := SavedResult.named_by(response, transcript):
        return replace(saved.read(), saved=str(saved.path))
    result = _returned(response)
    notice = _DEFERRED.match(result.texts[0] or "") if result.texts else None
    return Deferred(notice[1]) if notice else result


def _returned(response: Any) -> Returned:
    """An MCP result is a list of blocks, or JSON text if the server sent `structuredContent`."""
    if isinstance(response, str):
        return Returned((response,), response)
    blocks = blocks_of(response)
    return Returned(blocks if blocks or response == [] else (json.dumps(response),), response)


def task_ending(prompt: str) -> tuple[str, Outcome] | None:
    """The background task whose end a notification tells, and that end."""
    if (found := _TASK_ENDED.match(prompt)) is None:
        return None
    task, status, text = found[1], found[2], html.unescape(found[3] or "").strip()
    if status == "completed":
        return task, Returned((text or None,), text)
    return task, failure(text, is_interrupt=status != "failed")


def batch_endings(payload: Mapping[str, Any]) -> dict[str, Signal]:
    calls = payload.get("tool_calls")
    return {
        str(call.get("tool_use_id")): ending(call.get("tool_response"))
        for call in (calls if isinstance(calls, list) else ())
        if isinstance(call, dict)
    }


def ending(response: Any) -> Signal:
    """What became of a call of a batch, if its closing event never reached the gate.

    A refusal is always plain text, so anything else shows that the call ran.
    """
    if isinstance(response, list | dict):
        return Signal.RESULT
    text = response if isinstance(response, str) else ""
    if text.startswith(("{", "<persisted-output>")) or _SAVED.match(text):
        return Signal.RESULT
    text = text[:_LONGEST_ERROR]
    is_lost = not _REFUSED.match(text) and (_NO_ANSWER.search(text) or leaves_doubt(text))
    return Signal.LOST if is_lost else Signal.SKIPPED


def is_incomplete(response: Any, transcript: str) -> bool:
    """Whether a transcript's result was too large for it, and cannot be had from elsewhere."""
    if (
        isinstance(response, str)
        and response.startswith("Error: result (")
        and "exceeds maximum" in response[:200]
    ):
        saved = SavedResult.named_by(response, transcript)
        return saved is None or not os.path.isfile(saved.path)
    return isinstance(response, str) and response.startswith("<persisted-output>")


class SavedResult:
    """A result too large to show, which Claude Code put in a file before the hook ran."""

    def __init__(self, path: Path, in_blocks: bool) -> None:
        self.path, self.in_blocks = path, in_blocks

    @classmethod
    def named_by(cls, response: Any, transcript: str) -> SavedResult | None:
        """A server can write such a notice too, so only the conversation's own folder counts."""
        if isinstance(response, list) and len(response) == 1:
            response = _returned(response).texts[0]
        if (
            not isinstance(response, str)
            or not (notice := _SAVED.match(response))
            or "\0" in notice[1] + transcript
        ):
            return None
        path = Path(os.path.realpath(notice[1]))
        folder = os.path.realpath(transcript.removesuffix(".jsonl"))
        is_ours = path.parent.name == _SAVED_FOLDER and path.is_relative_to(folder)
        return cls(path, bool(notice[2])) if is_ours and transcript else None

    def read(self) -> Returned:
        try:
            if self.path.stat().st_size > _LARGEST_SAVED:
                return Returned((None,))
            text = self.path.read_text(encoding="utf-8")
            return _returned(json.loads(text) if self.in_blocks else text)
        except (OSError, ValueError, RecursionError):
            return Returned((None,))
