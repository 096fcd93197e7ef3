"""Passes one hook event to the resident gate and prints its reply.

It runs under `python -I -S` on every event, so it imports only what is built in or nearly so.

Arguments: its own folder, the event's name, and optionally the policy.
Request:   the header's length and a newline; the header (protocol, event, policy and variables,
           joined by NUL); the event's bytes, to the end of the stream. Of an event that is too
           large only the two ends are sent, and the header has the variable OVERSIZED.
Reply:     a `+` for each slow step that the gate begins; the JSON reply, if any; a newline.
"""

import _socket
import posix
import sys

PROTOCOL = b"1"
MAX_BYTES = 32 * 1024 * 1024
OVERSIZED = b"OVERSIZED"
DEADLINE = 10.0  # seconds without a sign of life; GATEKEEPER_DEADLINE can shorten it
SLOW_DEADLINE = 45.0  # once the gate has begun an action
_CHUNK = 65536
# All that the gate learns of the hook's environment, which also holds Claude Code's API key.
VARIABLES = {
    *b"HOME PATH TMPDIR XDG_CONFIG_HOME CLAUDE_PROJECT_DIR CLAUDE_CONFIG_DIR CLAUDE_PID".split(),
    *b"HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy".split(),
    *b"SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS".split(),
}


def encode(text: str) -> bytes:
    return text.encode(sys.getfilesystemencoding(), "surrogateescape")


def state_folder() -> bytes:
    base = posix.environ.get(b"XDG_STATE_HOME", b"")
    if not base.startswith(b"/"):
        base = posix.environ.get(b"HOME", b"") + b"/.local/state"
    return base + b"/gatekeeper"


def gate_name() -> str:
    """Each installation has its own resident gate."""
    return f"gate-{int.from_bytes(encode(sys.executable)) % 4294967291:08x}"


def deadline() -> float:
    try:
        seconds = float(posix.environ.get(b"GATEKEEPER_DEADLINE") or DEADLINE)
    except ValueError:
        return DEADLINE
    return seconds if 0 < seconds < DEADLINE else DEADLINE


def read_event() -> tuple[bytearray, bool]:
    """The event, and whether it is whole. Past the limit, only its ends stay: they hold its ids."""
    event, size = bytearray(), 0
    while chunk := posix.read(0, _CHUNK):
        event += chunk
        size += len(chunk)
        if size > MAX_BYTES:
            event = event[:_CHUNK] + event[-_CHUNK:]
    return event, size <= MAX_BYTES


def make_header(event: str, policy: str, is_whole: bool = True) -> bytes:
    fields = [PROTOCOL, encode(event), encode(policy)] + [OVERSIZED + b"=1"] * (not is_whole)
    for name, value in posix.environ.items():
        if name in VARIABLES or name.startswith(b"GATEKEEPER_"):
            fields.append(name + b"=" + value)
    header = b"\0".join(fields)
    return b"%d\n%b" % (len(header), header)


def enter_state_folder() -> None:
    """A socket's path has a short limit, so the socket is reached from inside its folder."""
    posix.chdir(state_folder())
    status = posix.stat(".")
    if status.st_uid != posix.geteuid() or status.st_mode & 0o077:
        raise PermissionError("the state folder is not private")


def exchange(header: bytes, event: bytes | bytearray) -> bytes:
    """The resident gate's reply. Raises OSError if there is none."""
    enter_state_folder()
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(deadline())
        connection.connect(gate_name() + ".sock")
        connection.sendall(header)
        connection.sendall(event)
        connection.shutdown(_socket.SHUT_WR)
        reply = bytearray()
        while not reply.endswith(b"\n"):
            if not (chunk := connection.recv(_CHUNK)):
                raise ConnectionResetError("the gate ended before it replied")
            connection.settimeout(SLOW_DEADLINE)
            reply += chunk
    finally:
        connection.close()
    return bytes(reply.lstrip(b"+"))


def deliver(name: str, header: bytes, event: bytes | bytearray) -> bytes:
    """The reply, from wherever one can be had."""
    try:
        if posix.environ.get(b"GATEKEEPER_RESIDENT") == b"0":
            raise PermissionError("no resident gate is wanted")
        return exchange(header, event)
    except OSError as error:
        rescue = __import__("gatekeeper_rescue").rescue
        return bytes(rescue(sys.modules[__name__], name, header, event, error))


def main() -> None:
    name, policy = [*sys.argv[2:], ""][:2]
    event, is_whole = read_event()
    reply = deliver(name, make_header(name, policy, is_whole), event)
    output = memoryview(reply if reply != b"\n" else b"")
    while output:
        output = output[posix.write(1, output) :]
    posix._exit(0)  # an orderly shutdown would cost a tenth of the whole hook
