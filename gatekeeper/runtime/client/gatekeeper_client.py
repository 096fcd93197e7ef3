"""Passes one hook event to the resident gate and prints its reply.

It runs under `python -I -S` on every event, so it imports only what is built in or nearly so.

Arguments: its own folder, the event's name, and optionally the policy.
Request:   the header's length and a newline; the header (protocol, event, policy and variables,
           joined by NUL); the event's bytes, to the end of the stream.
Reply:     a `+` for each slow step that the gate begins; the JSON reply, if any; a newline.
"""

import _socket
import posix
import sys

PROTOCOL = b"1"
MAX_BYTES = 32 * 1024 * 1024
DEADLINE = 10.0  # seconds without a sign of life
SLOW_DEADLINE = 45.0  # once the gate has begun an action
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


def read_event() -> bytes:
    """Past the limit the rest is read and dropped; the gate refuses the event by its length."""
    chunks, size = [], 0
    while chunk := posix.read(0, 65536):
        if size <= MAX_BYTES:
            chunks.append(chunk)
            size += len(chunk)
    return b"".join(chunks)


def make_header(event: str, policy: str) -> bytes:
    fields = [PROTOCOL, encode(event), encode(policy)]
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


def exchange(header: bytes, event: bytes) -> bytes:
    """The resident gate's reply. Raises OSError if there is none."""
    enter_state_folder()
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(DEADLINE)
        connection.connect(gate_name() + ".sock")
        connection.sendall(header)
        connection.sendall(event)
        connection.shutdown(_socket.SHUT_WR)
        reply = b""
        while not reply.endswith(b"\n"):
            if not (chunk := connection.recv(262144)):
                raise ConnectionResetError("the gate ended before it replied")
            connection.settimeout(SLOW_DEADLINE)
            reply += chunk
    finally:
        connection.close()
    return reply.lstrip(b"+")


def main() -> None:
    name, policy = [*sys.argv[2:], ""][:2]
    header, event = make_header(name, policy), read_event()
    try:
        if posix.environ.get(b"GATEKEEPER_RESIDENT") == b"0":
            raise PermissionError("no resident gate is wanted")
        reply = exchange(header, event)
    except OSError as error:
        rescue = __import__("gatekeeper_rescue").rescue
        reply = rescue(sys.modules[__name__], name, header, event, error)
    output = memoryview(reply if reply != b"\n" else b"")
    while output:
        output = output[posix.write(1, output) :]
    posix._exit(0)  # an orderly shutdown would cost a tenth of the whole hook
