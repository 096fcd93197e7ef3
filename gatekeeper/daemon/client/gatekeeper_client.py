"""Passes one hook event to the resident gate and prints its reply.

It runs under `python -I -S` on every event, so it imports only what is built in or nearly so.
native.c does the same sooner, where it has been built, and leaves all that is unusual to this.

Arguments: its own folder; then the hook's four: event, policy, host and what the hook demands.
           Any but the first may be empty or left out.
Request:   the header's length and a newline; the header (the protocol, the hook's four arguments,
           its group ids and its variables, joined by NUL); the event's bytes, to the end of the
           stream. Of an event that is too large only the two ends are sent, and the header has
           the variable OVERSIZED.
Reply:     a `+` for each slow step that the gate begins; the JSON reply, if any; a newline.
"""

import _socket
import posix
import sys

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from types import ModuleType

PROTOCOL = b"2"
MAX_BYTES = 32 * 1024 * 1024
OVERSIZED = b"OVERSIZED"
DEADLINE = 10.0  # seconds without a sign of life; GATEKEEPER_DEADLINE can shorten it
SLOW_DEADLINE = 45.0  # once the gate has begun an action
_CHUNK = 65536
# With its host's, all that the gate learns of an environment that also holds an API key.
VARIABLES = {
    *b"HOME PATH TMPDIR XDG_CONFIG_HOME".split(),
    *b"HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy".split(),
    *b"SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS".split(),
}


def host() -> "ModuleType":
    """The module that the host's installer puts beside this one."""
    return __import__("gatekeeper_host")


def encode(text: str) -> bytes:
    return text.encode(sys.getfilesystemencoding(), "surrogateescape")


def state_folder() -> bytes:
    base = posix.environ.get(b"XDG_STATE_HOME", b"")
    if not base.startswith(b"/"):
        base = posix.environ.get(b"HOME", b"") + b"/.local/state"
    return base + b"/gatekeeper"


def group_ids() -> bytes:
    return b",".join(b"%d" % number for number in (posix.getegid(), *posix.getgroups()))


def gate_name() -> str:
    """A gate serves only hooks with its own installation, groups, files and network.

    A container that shares the home folder sees the same sockets, but other projects.
    """
    root = posix.stat("/")
    parts = [encode(sys.executable), group_ids(), b"%d:%d" % (root.st_dev, root.st_ino)]
    for link in (b"/proc/self/ns/mnt", b"/proc/self/ns/net"):
        try:
            parts.append(posix.readlink(link))
        except OSError:
            continue
    return f"gate-{int.from_bytes(b''.join(parts)) % 4294967291:08x}"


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


def make_header(arguments: list[str], is_whole: bool = True) -> bytes:
    fields = [PROTOCOL, *map(encode, [*arguments, "", "", ""][:4]), group_ids()]
    fields += [OVERSIZED + b"=1"] * (not is_whole)
    wanted = {*VARIABLES, *host().VARIABLES}
    for name, value in posix.environ.items():
        if name in wanted or name.startswith(b"GATEKEEPER_"):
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
        if posix.environ.get(b"GATEKEEPER_TIMED_OUT"):
            raise TimeoutError("the native client has waited already")
        return exchange(header, event)
    except OSError as error:
        from gatekeeper.daemon.client.rescue import rescue

        return rescue(sys.modules[__name__], name, header, bytes(event), error)


def main(arguments: list[str] | None = None) -> None:
    arguments = arguments or sys.argv[2:]
    event, is_whole = read_event()
    reply = deliver(arguments[0], make_header(arguments, is_whole), event)
    output = memoryview(reply if reply != b"\n" else b"")
    while output:
        output = output[posix.write(1, output) :]
    posix._exit(0)  # an orderly shutdown would cost a tenth of the whole hook
