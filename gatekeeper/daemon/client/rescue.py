"""What the client does when the resident gate gives no reply.

It starts a gate; failing that, it runs the same code in a process of its own; failing that too,
it answers by itself, and restricts.
"""

import fcntl
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from importlib import import_module
from typing import Any

_PYTHON = (sys.executable, "-E", "-P", "-X", "utf8", "-m")
_KEPT = ("HOME", "PATH", "XDG_STATE_HOME", "XDG_DATA_HOME", "PYTHONUSERBASE")
# Left to itself, glibc keeps a large event's memory for ever, and reserves 64 MB for each thread.
_MALLOC = {
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(1 << 19),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 21),
}
_PIPE_BYTES = 4096  # what any pipe takes without a wait for its reader
_ATTEMPTS = 3
_WAIT = 5.0  # seconds for a gate that another client is starting


def rescue(client: Any, name: str, header: bytes, event: bytes, error: OSError) -> bytes:
    """`client` is the client's module, and `error` what its first attempt met."""
    is_wanted = os.environ.get("GATEKEEPER_RESIDENT") != "0"
    is_wanted &= any(map(os.environ.get, ("HOME", "XDG_STATE_HOME")))
    reply = _from_resident(client, name, header, event, error) if is_wanted else None
    if reply is None:
        reply, cause = _from_own_process(client, header, event)
    if reply is None:
        state, host = map(os.fsdecode, (client.state_folder(), header.split(b"\0")[3]))
        reply = import_module(client.host().LAST_RESORT).answer(state, host, name, event, cause)
    return reply


def _from_resident(
    client: Any, name: str, header: bytes, event: bytes, error: OSError
) -> bytes | None:
    """Sending an event again is safe: a second delivery counts once."""
    deadline, starts = time.monotonic() + _WAIT, 0
    can_go_on = len(header) + len(event) <= _PIPE_BYTES and client.host().can_go_on(name, event)
    first = header + event if can_go_on else b""
    while time.monotonic() < deadline and starts < _ATTEMPTS:
        try:
            os.makedirs(client.state_folder(), 0o700, exist_ok=True)
            client.enter_state_folder()
            if isinstance(error, TimeoutError):
                _end_hung_gate(client)
                return None
            if _start(client.gate_name(), client.host().SERVICE, first):
                if first:
                    return b"\n"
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


def _start(gate: str, service: str, first: bytes) -> bool:
    """Start the gate, unless one holds the lock.

    It inherits the lock and a listening socket, and reads any `first` request from its input.
    """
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
                [*_PYTHON, service, gate, *map(str, inherited)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                env=_environment(),
                pass_fds=inherited,
                start_new_session=True,
            )
        assert process.stdin
        with process.stdin:
            process.stdin.write(first)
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
            [*_PYTHON, client.host().SERVICE],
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
