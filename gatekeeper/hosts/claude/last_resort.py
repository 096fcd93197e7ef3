"""What is particular to Claude Code in the hook client's own answer. `install` copies this file."""

import os
import re
from contextlib import suppress
from typing import Any

from gatekeeper.hosts.client.last_resort import field_in

BEFORE_A_CALL = ("PreToolUse", "PreSkillShellCommand")


def in_place_of_result(event: bytes, text: str) -> dict[str, Any] | None:
    """An oversized result also lies in the conversation's folder, for the model to read."""
    folder = field_in(event, "transcript_path").removesuffix(".jsonl").encode() + b"/tool-results/"
    if saved := re.search(rb"saved to (%b[\w.-]+\.txt)" % re.escape(folder), event):
        with suppress(OSError):
            os.unlink(saved[1])
    if not field_in(event, "tool_use_id"):  # another agent has run this hook
        return None
    return {"updatedToolOutput": [{"type": "text", "text": text}]}
