"""What the client does when the resident gate gives no reply.

It starts a gate; failing that, it runs the same code in a process of its own; failing that too,
it answers by itself, and restricts.
"""

import fcntl
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

CHECKED = "checked"  # a folder with a marker for each tool whose results are checked
MISSED = "missed"  # one with a marker for each conversation whose last prompt the gate never saw
UNCLOSED = "unclosed"  # one with a marker for each call whose end did not reach the ledger
LEDGER = "ledger.sqlite"
_SERVER = ("-E", "-P", "-X", "utf8", "-m", "gatekeeper.runtime.server")
_KEPT = ("HOME", "PATH", "XDG_STATE_HOME", "XDG_DATA_HOME", "PYTHONUSERBASE")
# Left to itself, glibc keeps a large event's memory for ever, and reserves 64 MB for each thread.
_MALLOC = {
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(1 << 19),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 21),
}
_ATTEMPTS = 3
_WAIT = 5.0  # seconds for a gate that another client is starting


def marker_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", text)[:200]


def field_in(event: bytes, name: str) -> str:
    """A text field of an event that may be too large or too broken to parse.

    A call's id comes after its arguments and its result, and the other fields before them.
    """
    start = max(event.rfind(b'"tool_use_id"'), 0) if name == "tool_use_id" else 0
    pattern = re.compile(rb'"%b"\s*:\s*"([^"\\]{1,1000})"' % name.encode())
    found = pattern.search(event, start)
    return found[1].decode(errors="replace") if found else ""


def rescue(client: Any, name: str, header: bytes, event: bytes, error: OSError) -> bytes:
    """`client` is the client's module, and `error` what its first attempt met."""
    is_wanted = os.environ.get("GATEKEEPER_RESIDENT") != "0"
    is_wanted &= any(map(os.environ.get, ("HOME", "XDG_STATE_HOME")))
    reply = _from_resident(client, header, event, error) if is_wanted else None
    if reply is None:
        reply, cause = _from_own_process(client, header, event)
    return reply if reply is not None else _last_resort(client, name, event, cause)


def _from_resident(client: Any, header: bytes, event: bytes, error: OSError) -> bytes | None:
    """Sending an event again is safe: a second delivery counts once."""
    deadline, starts = time.monotonic() + _WAIT, 0
    while time.monotonic() < deadline and starts < _ATTEMPTS:
        try:
            os.makedirs(client.state_folder(), 0o700, exist_ok=True)
            client.enter_state_folder()
            if isinstance(error, TimeoutError):
                _end_hung_gate(client)
                return None
            if _start(client.gate_name()):
                starts += 1
            else:
                time.sleep(0.02)
        except OSError:
            return None
        try:
            return bytes(client.exchange(header, event))
        except OSError as again:
            error = again
            deadline += client.SLOW_DEADLINE * isinstance(error, TimeoutError)
    return None


def _environment() -> dict[str, str]:
    return {name: os.environ[name] for name in _KEPT if name in os.environ} | _MALLOC


def _start(gate: str) -> bool:
    """Start the gate, unless one holds the lock. It inherits the lock and a listening socket."""
    with open(os.open(f"{gate}.lock", os.O_RDWR | os.O_CREAT, 0o600), "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        lock.truncate()
        with suppress(FileNotFoundError):
            os.unlink(f"{gate}.sock")
        with socket.socket(socket.AF_UNIX) as listener, open(f"{gate}.err", "wb") as errors:
            listener.bind(f"{gate}.sock")
            listener.listen(512)
            inherited = (listener.fileno(), lock.fileno())
            process = subprocess.Popen(
                [sys.executable, *_SERVER, gate, *map(str, inherited)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                env=_environment(),
                pass_fds=inherited,
                start_new_session=True,
            )
        lock.write(signature(process.pid))
    return True


def signature(process: int) -> str:
    """What a gate's lock file holds."""
    return f"{process}\n{_process_table()}"


def _process_table() -> str:
    """A container that shares the home folder gives the same numbers to other processes."""
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""


def holder(path: str) -> int | None:
    """The gate that holds this lock. A lock that nobody holds names no process of ours."""
    with suppress(OSError), open(path) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            process, _, table = lock.read().partition("\n")
            return int(process) if process.isdecimal() and table == _process_table() else None
    return None


def _end_hung_gate(client: Any) -> None:
    """End the process that holds the lock, unless it is too young to be the one that hung."""
    lock = f"{client.gate_name()}.lock"
    process = holder(lock)
    if process and not 0 <= time.time() - os.stat(lock).st_mtime < 0.9 * client.deadline():
        os.kill(process, signal.SIGKILL)


def _from_own_process(client: Any, header: bytes, event: bytes) -> tuple[bytes | None, str]:
    """The reply, or else why there is none."""
    try:
        done = subprocess.run(
            [sys.executable, *_SERVER],
            input=header + event,
            capture_output=True,
            cwd="/",
            env=_environment(),
            timeout=client.SLOW_DEADLINE,
        )
    except subprocess.TimeoutExpired:
        return None, "it did not answer in time"
    except OSError as error:
        return None, str(error)
    if done.returncode == 0 and done.stdout.endswith(b"\n"):
        return done.stdout.lstrip(b"+"), ""
    lines = done.stderr.decode(errors="replace").strip().splitlines()
    return None, lines[-1][:300] if lines else f"it ended with status {done.returncode}"


def _last_resort(client: Any, name: str, event: bytes, cause: str) -> bytes:
    problem = (
        f"the gate does not run ({cause}). The user must reinstall gatekeeper and run "
        "`gatekeeper install`, or remove its hooks from Claude Code's settings."
    )
    state = os.fsdecode(client.state_folder())
    output: dict[str, Any] = {"hookEventName": name}
    is_closing = name in ("PostToolUse", "PostToolUseFailure")
    if is_closing and field_in(event, "tool_name").startswith("mcp__"):
        note_unclosed(state, field_in(event, "session_id"), field_in(event, "tool_use_id"), "lost")
    if name in ("PreToolUse", "PreSkillShellCommand"):
        output["permissionDecision"] = "deny"
        text = f"gatekeeper deny [gate_error]: Nothing ran, because {problem}"
        output["permissionDecisionReason"] = text
    elif name == "PostToolUse" and _is_checked(state, field_in(event, "tool_name")):
        _remove_saved_result(event)
        text = "gatekeeper withhold [result_unreadable]: The call ran, but its result was withheld"
        output["updatedToolOutput"] = [{"type": "text", "text": f"{text}, because {problem}"}]
    elif name == "UserPromptSubmit":
        note_missed_prompt(state, field_in(event, "session_id"))
        return json.dumps({"systemMessage": f"gatekeeper: {problem}"}).encode() + b"\n"
    else:
        return b"\n"
    return json.dumps({"hookSpecificOutput": output}).encode() + b"\n"


def _is_checked(state: str, tool: str) -> bool:
    return bool(tool) and os.path.exists(f"{state}/{CHECKED}/{marker_name(tool)}")


def _remove_saved_result(event: bytes) -> None:
    """Claude Code saves an oversized result in the conversation's folder, for the model to read."""
    folder = field_in(event, "transcript_path").removesuffix(".jsonl").encode() + b"/tool-results/"
    if saved := re.search(rb"saved to (%b[\w.-]+\.txt)" % re.escape(folder), event):
        with suppress(OSError):
            os.unlink(saved[1])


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
