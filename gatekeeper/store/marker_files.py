"""The names of the marker files, and how one is left.

`install` copies this module beside the hook client, so it imports nothing of the package.
"""

import os
import re
from contextlib import suppress

CHECKED = "checked"  # a folder with a marker for each tool whose results are checked
MISSED = "missed"  # one with a marker for each conversation whose last prompt the gate never saw
UNCLOSED = "unclosed"  # one with a marker for each call whose end did not reach the ledger
QUIET = "quiet"  # one with a marker for each conversation that has no call to follow
TOLD = "told"  # one with a marker for each conversation that knows its host is not supported
FOLLOWED = "followed"  # one with the open calls of each conversation, for hosts that need that
ONCE = "once"  # one with the questions that a host could not put, and their answers
LEDGER = "ledger.sqlite"


def marker_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", text)[:200]


def is_checked(state: str, tool: str) -> bool:
    return bool(tool) and os.path.exists(f"{state}/{CHECKED}/{marker_name(tool)}")


def note_missed_prompt(state: str, session: str) -> bool:
    """Without this, the purposes of the prompt before would stay in force."""
    return leave_marker(state, MISSED, marker_name(session))


def unclosed_name(session: str, call: str, ending: str) -> str:
    return f"{marker_name(session)[:100]}.{marker_name(call)[:100]}.{ending}"


def note_unclosed(state: str, session: str, call: str, ending: str) -> bool:
    """Without this, the end of its batch would take the call for one that never ran."""
    if not os.path.exists(f"{state}/{LEDGER}"):
        return False
    return leave_marker(state, UNCLOSED, unclosed_name(session, call, ending))


def leave_marker(state: str, kind: str, name: str) -> bool:
    """An empty file needs no room on the disk. Returns whether it is there."""
    with suppress(OSError):
        os.makedirs(state, 0o700, exist_ok=True)
        if os.stat(state).st_uid == os.geteuid():
            os.makedirs(f"{state}/{kind}", 0o700, exist_ok=True)
            os.close(os.open(f"{state}/{kind}/{name}", os.O_CREAT | os.O_NOFOLLOW, 0o600))
            return True
    return False
