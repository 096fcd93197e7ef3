"""How a call ended, from the results and error texts that Claude Code reports."""

from __future__ import annotations

import html
import json
import os
import re
from pathlib import Path
from typing import Any

from gatekeeper.core.events import NO_ANSWER, Deferred, Failed, Returned
from gatekeeper.core.lifecycle import Signal
from gatekeeper.hosts.claude.events import MAX_BYTES, HookEvent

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
_SAVED_FOLDER = "tool-results"


def failure(event: HookEvent) -> Failed:
    """Claude Code flags no timeout: only the wording says that the server may have acted."""
    error = event.text("error")
    return Failed(error, event.payload.get("is_interrupt") is True or bool(NO_ANSWER.search(error)))


def returned(response: Any) -> Returned:
    """An MCP result is a list of blocks, or JSON text if the server sent `structuredContent`."""
    if isinstance(response, str):
        return Returned((response,))
    if isinstance(response, list) and all(isinstance(b, dict) and "type" in b for b in response):
        return Returned(tuple(map(_block_text, response)))
    return Returned((json.dumps(response),))


def deferred(result: Returned) -> Deferred | None:
    """After two minutes, Claude Code answers an MCP call itself and lets it run on."""
    notice = _DEFERRED.match(result.texts[0] or "") if result.texts else None
    return Deferred(notice[1]) if notice else None


def task_ending(prompt: str) -> tuple[str, Returned | Failed] | None:
    """The background task whose end a notification tells, and that end."""
    if (found := _TASK_ENDED.match(prompt)) is None:
        return None
    task, status, text = found[1], found[2], html.unescape(found[3] or "").strip()
    if status == "completed":
        return task, Returned((text or None,))
    return task, Failed(text, status != "failed" or bool(NO_ANSWER.search(text)))


def _block_text(block: dict[str, Any]) -> str | None:
    holder = block["resource"] if isinstance(block.get("resource"), dict) else block
    return text if isinstance(text := holder.get("text"), str) else None


def batch_responses(event: HookEvent) -> dict[str, Any]:
    """What the model got from each call of a batch, by the call's id."""
    calls = event.payload.get("tool_calls")
    return {
        str(call.get("tool_use_id")): call.get("tool_response")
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
    is_lost = NO_ANSWER.search(text) and not _REFUSED.match(text)
    return Signal.LOST if is_lost else Signal.SKIPPED


class SavedResult:
    """A result too large to show, which Claude Code put in a file before the hook ran."""

    def __init__(self, path: Path, in_blocks: bool) -> None:
        self.path, self.in_blocks = path, in_blocks

    @classmethod
    def named_by(cls, event: HookEvent) -> SavedResult | None:
        """A server can write such a notice too, so only the conversation's own folder counts."""
        response = event.payload.get("tool_response")
        if isinstance(response, list) and len(response) == 1:
            response = returned(response).texts[0]
        if not isinstance(response, str) or not (notice := _SAVED.match(response)):
            return None
        path = Path(os.path.realpath(notice[1]))
        folder = os.path.realpath(event.text("transcript_path").removesuffix(".jsonl"))
        is_ours = path.parent.name == _SAVED_FOLDER and path.is_relative_to(folder)
        return cls(path, bool(notice[2])) if is_ours and event.text("transcript_path") else None

    def read(self) -> Returned:
        try:
            if self.path.stat().st_size > MAX_BYTES:
                return Returned((None,))
            text = self.path.read_text(encoding="utf-8")
            return returned(json.loads(text) if self.in_blocks else text)
        except (OSError, ValueError, RecursionError):
            return Returned((None,))
