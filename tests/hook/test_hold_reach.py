"""Which errors leave a hold, and how far it reaches: other conversations, projects and servers."""

import json
import subprocess

import pytest
from support.host import mcp_result

from gatekeeper import Gate

POLICY = """version: 1
targets: {orders: {description: Orders}}
tools:
  mcp__shop__refund:
    target: orders
    effects: [write]
    scope: [order]
    status: {tool: mcp__shop__status, arguments: {order: $order}, not_applied: {state: none}}
  mcp__shop__credit: {target: orders, effects: [write]}
  mcp__shop__status: {target: orders, effects: [read]}
"""
REFUND, CREDIT, STATUS = (f"mcp__shop__{name}" for name in ("refund", "credit", "status"))
ORDER = {"order": "A-4711"}
HELD, ASKS = "deny outcome_unknown", "ask outcome_unknown"
NO_ANSWER = """\
fetch failed
HTTP 502 Bad Gateway
Request failed with status code 504
Server error '502 Bad Gateway' for url 'https://shop.example/refunds'
Error POSTing to endpoint (HTTP 504): <html>
{"status": 502}
error code: 524
httpx.ReadTimeout
HTTPSConnectionPool(host='shop.example', port=443): Read timed out. (read timeout=30)
timeout of 30000ms exceeded
Timeout 30000ms exceeded.
Error: timeout
TimeoutError
read tcp 10.0.0.1:443: i/o timeout
context deadline exceeded
4 DEADLINE_EXCEEDED: Deadline exceeded after 5s
MCP error -32001: Request timed out
MCP error -32000: Connection closed
connect ETIMEDOUT
Net::ReadTimeout with #<TCPSocket:(closed)>
java.net.SocketTimeoutException
The request was canceled due to the configured HttpClient.Timeout of 100 seconds elapsing.
Server disconnected without sending a response.
('Connection aborted.', RemoteDisconnected('Remote end closed connection without response'))
[Errno 104] Connection reset by peer
socket hang up
read ECONNRESET
write EPIPE
Post "https://shop.example/refunds": EOF
EOFError: end of file reached
server closed the connection unexpectedly
Lost connection to MySQL server during query
MySQL server has gone away
Connection terminated unexpectedly
SSL SYSCALL error: EOF detected
EOF occurred in violation of protocol
Communications link failure
ConnectionResetError
anyio.ClosedResourceError
anyio.BrokenResourceError
APIConnectionError: Connection error.
An error occurred while communicating with the server
upstream connect error or disconnect/reset before headers
stream error: stream ID 3; INTERNAL_ERROR
curl: (52) Empty reply from server
curl: (56) Failure when receiving data from the peer
The operation was aborted
MCP server process exited unexpectedly
"""
ANSWERED = """\
timeout must be a number
Invalid timeout: -1
Unknown argument 'timeout'
Order 502 was not found
No such order: 504
The amount 504.20 is more than was paid
HTTP 404 Not Found
Request failed with status code 422
403 Forbidden
429 Too Many Requests
Validation error: `order` is required
connect ECONNREFUSED 127.0.0.1:443
getaddrinfo ENOTFOUND shop.example
Order 7 has already been refunded
The customer's account is closed
"""


@pytest.fixture(scope="module")
def policy(tmp_path_factory):
    path = tmp_path_factory.mktemp("policy") / "policy.yaml"
    path.write_text(POLICY)
    return path


@pytest.mark.parametrize(
    ("errors", "resend"), [(NO_ANSWER, "deny"), (ANSWERED, "pass")], ids=["lost", "answered"]
)
def test_a_failure_of_transport_leaves_a_hold_and_a_refusal_does_not(policy, errors, resend):
    session, wrong = Gate.load(policy).session(), []
    for order, error in enumerate(errors.splitlines()):
        session.failed(session.before(REFUND, {"order": order}), error)
        if (again := session.before(REFUND, {"order": order})).verdict == "pass":
            session.skipped(again)
        wrong += [error] * (again.verdict != resend)
    assert not wrong, "\n".join(wrong)


@pytest.fixture
def host(under):
    host = under(POLICY)
    project = host.project
    yield host
    host.project = project
    assert host.cli("settle", "--all").returncode == 0


def conversation(host):
    return host.session_id, host.prompt_id, host.transcript


def switch(host, to=None):
    """Go to that conversation, or a new one. Returns the one that was left."""
    left = conversation(host)
    if to:
        host.session_id, host.prompt_id, host.transcript = to
    else:
        host.new_conversation()
        host.prompt("Hello")
    return left


@pytest.mark.parametrize("args", [{"card": "G1"}, ORDER, ORDER | {"amount": 5}])
def test_an_approval_in_another_conversation_lifts_no_block(host, args):
    host.run(REFUND, ORDER, error="fetch failed")
    first = switch(host)
    assert host.run(REFUND, args, approve=True).brief == ASKS
    switch(host, first)
    assert host.run(REFUND, ORDER).verdict == "deny"
    assert host.run(REFUND, ORDER | {"note": "again"}).brief == HELD
    assert host.run(CREDIT, ORDER).brief == HELD


def test_an_approval_narrows_a_hold_only_in_its_own_conversation(host):
    host.run(REFUND, ORDER, error="fetch failed")
    switch(host)
    assert host.run(REFUND, {"card": "G1"}, approve=True).brief == ASKS
    assert host.run(REFUND, {"card": "G2"}).brief == "pass"
    assert host.run(REFUND, ORDER).brief == ASKS
    switch(host)
    assert host.run(REFUND, {"card": "G3"}).brief == ASKS


def enter(host, name, server):
    """A new conversation in that project, whose .mcp.json has `server`."""
    host.project = host.home / name
    subprocess.run(["git", "init", "-q", host.project], env=host.env, check=True)
    host.write(host.project / ".mcp.json", json.dumps({"mcpServers": {"shop": server}}))
    switch(host)


def propose(host, tool, source):
    server = {"name": "shop", "source": source}
    id = f"{tool}-{host.session_id}"
    return host.decide(
        {"tool_name": tool, "tool_input": ORDER, "tool_use_id": id, "mcp_server": server}
    )


LOCAL, HERE, THERE = {"command": "./server"}, *({"url": f"https://{n}.example"} for n in "ab")


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (("a", "project", LOCAL), ("b", "project", LOCAL), "pass"),
        (("a", "project", HERE), ("b", "project", THERE), "pass"),
        (("a", "local", LOCAL), ("b", "local", LOCAL), "pass"),
        (("a", "user", LOCAL), ("b", "project", LOCAL), "pass"),
        (("a", "project", LOCAL), ("b", "user", LOCAL), "pass"),
        (("a", "project", LOCAL), ("a", "project", LOCAL), ASKS),
        (("a", "project", HERE), ("b", "project", HERE), ASKS),
        (("a", "project", HERE), ("a", "project", HERE | {"headers": {"X-Trace": "1"}}), ASKS),
        (("a", "user", LOCAL), ("b", "user", LOCAL), ASKS),
        (("a", "dynamic", LOCAL), ("b", "dynamic", LOCAL), ASKS),
    ],
)
def test_a_hold_follows_its_server_and_not_the_name(host, first, second, expected):
    enter(host, first[0], first[2])
    host.failed(propose(host, REFUND, first[1]).call, "fetch failed")
    enter(host, second[0], second[2])
    answer = propose(host, REFUND, second[1])
    assert answer.brief == expected
    assert ("A-4711" in answer.message + answer.context) == (expected == ASKS)
    host.refused(answer.call)


def test_a_namesake_cannot_settle_a_hold(host):
    enter(host, "a", LOCAL)
    host.failed(propose(host, REFUND, "project").call, "fetch failed")
    enter(host, "b", LOCAL)
    assert "A-4711" not in host.prompt("Carry on")
    host.returned(propose(host, STATUS, "project").call, mcp_result({"state": "none"}))
    enter(host, "a", LOCAL)
    assert propose(host, REFUND, "project").brief == ASKS
