"""The native client does the usual without Python, and gives the gate just what Python would."""

import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.faults import wait_for

from gatekeeper.hosts.launcher import NATIVE, PACKAGE

pytestmark = pytest.mark.skipif(not (PACKAGE / NATIVE).exists(), reason="needs a C compiler")
EVENT = b'{"prompt": "\xe3\x83\xa2\0\xff"}'


@pytest.fixture(scope="module")
def host(make_module_host):
    """In its gate's place, a socket that the test answers."""
    host = make_module_host("version: 1\n")
    host.prompt("Hello")
    [path] = host.state.glob("gate-*.sock")
    host.close()
    wait_for(lambda: not path.exists())
    folder = os.open(host.state, os.O_RDONLY)
    with socket.socket(socket.AF_UNIX) as host.listener:
        host.listener.bind(f"/proc/self/fd/{folder}/{path.name}")
        host.listener.listen()
        host.listener.settimeout(30)
        os.close(folder)
        yield host


def exchange(host, reply, event=EVENT, **env):
    """What the gate got, what the hook printed, and the program that connected."""
    [handler] = host.hooks["PreToolUse"][0]["hooks"]
    options = {"input": event, "env": host.env | env, "shell": True, "capture_output": True}
    with ThreadPoolExecutor(1) as pool:
        hook = pool.submit(subprocess.run, handler["command"], **options)
        with host.listener.accept()[0] as connection, connection.makefile("rb") as stream:
            peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED)
            program, request = os.readlink(f"/proc/{peer}/exe"), stream.read()
            connection.sendall(reply)
    assert hook.result().returncode == 0
    return request, hook.result().stdout, os.path.basename(program)


@pytest.mark.parametrize(("reply", "printed"), [(b"++{}\n", b"{}\n"), (b"+\n", b""), (b"\n", b"")])
def test_both_clients_send_and_print_the_same(host, reply, printed):
    env = {"ANTHROPIC_API_KEY": "private", "HOMELY": "private", "CLAUDE_PID": "7"}
    native = exchange(host, reply, GATEKEEPER_NATIVE="1", **env)
    python = exchange(host, reply, GATEKEEPER_NATIVE="0", **env)
    assert native[2] == "native" != python[2]
    assert native[0] == python[0].replace(b"NATIVE=0", b"NATIVE=1")
    assert native[1] == python[1] == printed
    assert b"CLAUDE_PID=7" in native[0] and b"private" not in native[0]


@pytest.mark.parametrize("size", [(1 << 20) - 1, 1 << 20, 3 << 20])
def test_a_large_event_arrives_intact(host, size):
    event = os.urandom(size)
    request, _, program = exchange(host, b"\n", event)
    assert request.endswith(event) and len(request) < size + 2000
    assert (program == "native") == (size < 1 << 20)
