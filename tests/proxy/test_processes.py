"""The command itself, between the official SDK's client and real servers."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import anyio
import pytest
from support import GATEKEEPER, mock_mcp, servers
from support.faults import wait_for
from support.proxy import POLICY, code_of, text_of

SHOP = [sys.executable, str(Path(__file__).with_name("shop_server.py"))]
PLAIN = [sys.executable, "-I", mock_mcp.__file__]  # it starts at once, and runs any tool
HELLO = {"protocolVersion": "2025-11-25", "clientInfo": {"name": "t", "version": "1"}}


@pytest.fixture
def host(make_host):
    return make_host(POLICY, install=False)


def proxy(host, *server):
    return [GATEKEEPER, "proxy", "--server", "shop", *host.policy_option, *server]


class Talk:
    """A client that writes JSON-RPC by hand. `heard` has whatever was not an answer."""

    ANSWERS = (
        ("roots/list", {"roots": [{"uri": "file:///srv", "name": "srv"}]}),
        ("elicitation/create", {"action": "decline"}),
        (
            "sampling/createMessage",
            {"role": "assistant", "model": "m", "content": {"type": "text", "text": "sampled"}},
        ),
    )

    def __init__(self, process):
        self.process, self.heard, self.id = process, [], 0

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def begin(self, **capabilities):
        hello = self.request("initialize", **HELLO, capabilities=capabilities)
        self.send(method="notifications/initialized")
        return hello

    def request(self, method, **params):
        self.id += 1
        self.send(id=self.id, method=method, params=params)
        for message in map(json.loads, self.process.stdout):
            if "method" not in message:
                return message
            self.heard.append(message)
            if "id" in message:
                self.send(id=message["id"], result=dict(self.ANSWERS)[message["method"]])
        raise AssertionError("it ended with no answer")

    def call(self, name, **arguments):
        meta = {"progressToken": "p"}
        return self.request("tools/call", name=name, arguments=arguments, _meta=meta)


@contextmanager
def talking(host, argv, **env):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(
        argv, cwd=host.project, env=host.env | env, text=True, **pipes
    ) as process:
        try:
            yield Talk(process)
        finally:
            process.terminate()


async def use_the_shop(host, argv, mode):
    from mcp import Client, StdioServerParameters, types  # it takes a second

    questions, steps = [], []

    async def approve(context, params):
        questions.append(params.message)
        return types.ElicitResult(action="accept", content={"approve": True})

    async def progress(done, total, message):
        steps.append(done)

    server = StdioServerParameters(command=argv[0], args=argv[1:], env=host.env, cwd=host.project)
    async with Client(server, mode=mode, elicitation_callback=approve) as client:
        assert (client.protocol_version >= "2026") is (mode == "auto")
        assert [each.name for each in (await client.list_tools()).tools] == ["find", "refund"]
        found = await client.call_tool("find", {"kinds": ["public", "private"], "_reason": "r"})
        assert found.structured_content == {"result": [{"id": "0", "kind": "public"}]}
        done = await client.call_tool("refund", {"order": "big"}, progress_callback=progress)
        assert done.content[0].text == "refunded big" and len(questions) == 1 and steps == [1]
        assert (await client.call_tool("wipe", {})).is_error


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client_and_server(host, mode):
    anyio.run(use_the_shop, host, proxy(host, "--", *SHOP), mode)


@pytest.mark.isolated
def test_a_server_at_a_url(host):
    url = ["--url", "http://127.0.0.1:8123/mcp"]
    with subprocess.Popen([*SHOP, "8123"], env=host.env) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", 8123)) == 0:
                        break
                time.sleep(0.05)
            for mode in ("auto", "legacy"):
                anyio.run(use_the_shop, host, proxy(host, *url), mode)
            with talking(host, proxy(host, *url)) as talk:
                talk.begin()
                assert code_of(talk.call("refund", order="crash")) == "outcome_unknown"
                assert "ConnectError" in text_of(talk.request("ping"))
        finally:
            server.kill()


@pytest.mark.isolated
def test_http_statuses_are_named_and_only_a_servers_fault_leaves_a_hold(host):
    tokens = []

    class Refuser(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            tokens.append(self.headers["Authorization"])
            self.send_error(sent["params"]["arguments"]["order"])

    with HTTPServer(("127.0.0.1", 0), Refuser) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        argv = proxy(host, "--url", url, "--header", "Authorization: Bearer ${TOKEN}")
        with talking(host, argv, TOKEN="t") as talk:
            refused = text_of(talk.call("refund", order=401))
            assert "HTTP 401" in refused and "outcome_unknown" not in refused
            assert code_of(talk.call("refund", order=500)) == "outcome_unknown"
        server.shutdown()
    assert tokens == ["Bearer t"] * 2


def test_a_server_that_dies_in_a_change_leaves_a_hold(host):
    with talking(host, proxy(host, "--", *PLAIN)) as talk:
        talk.process.stdin.write("\ufeffnot JSON\r\n\n")
        talk.begin()
        assert code_of(talk.call("refund", outcome="crash")) == "outcome_unknown"
        assert talk.process.wait(30) == 2
    assert "mcp__shop__refund" in host.cli("settle").stdout


@pytest.mark.parametrize("ending", [None, signal.SIGTERM])
def test_a_client_that_leaves_in_a_change_leaves_a_hold_and_no_process(host, ending):
    with talking(host, proxy(host, "--", *PLAIN)) as talk:
        talk.begin()
        talk.send(id=2, method="tools/call", params={"name": "refund", "arguments": {"sleep": 60}})
        wait_for((host.home / "mcp-calls.jsonl").exists)
        os.kill(talk.process.pid, ending) if ending else talk.process.stdin.close()
        assert talk.process.wait(30) == 0
    assert "mcp__shop__refund" in host.cli("settle").stdout and not host.gate_pids()


@servers.needs_servers
@pytest.mark.isolated
def test_the_everything_server_is_the_same_through_the_proxy(host):
    direct = [servers.entry("mcp-server-everything")["command"], "stdio"]
    rule = "{id: no-env, when: {tool: mcp__shop__get-env}, then: deny}"
    host.write(host.policy_file, f"version: 1\nrules: [{rule}]\n")
    seen = []
    for argv in (direct, proxy(host, "--", *direct)):
        with talking(host, argv, PATH="/usr/local/bin:/usr/bin:/bin") as talk:
            answers = [talk.begin(sampling={}, elicitation={}, roots={})]
            answers += [resources := talk.request("resources/list"), talk.request("prompts/list")]
            prompt = {"type": "ref/prompt", "name": "completable-prompt"}
            argument = {"name": "department", "value": "E"}
            answers += [
                talk.request("resources/read", uri=resources["result"]["resources"][0]["uri"]),
                talk.request("resources/templates/list"),
                talk.request("prompts/get", name="simple-prompt"),
                talk.request("completion/complete", ref=prompt, argument=argument),
                talk.request("logging/setLevel", level="debug"),
                talk.call("echo", message="héllo"),
                talk.call("get-tiny-image"),
                talk.call("get-structured-content", location="Chicago"),
                talk.call("trigger-long-running-operation", duration=1, steps=2),
                talk.call("trigger-sampling-request", prompt="Hi"),
                talk.call("trigger-elicitation-request"),
                talk.call("get-roots-list"),
            ]
            assert not [e for e in answers if "error" in e or e["result"].get("isError")]
            answers += [talk.request("acme/unheard-of"), talk.call("get-sum", a="one")]
            tools = {each["name"] for each in talk.request("tools/list")["result"]["tools"]}
            seen.append((answers, {each["method"] for each in talk.heard}, tools))
    (answers, heard, tools), proxied = seen
    assert proxied == (answers, heard, tools - {"get-env"}) and "get-env" in tools
    notices = {f"notifications/{each}" for each in ("progress", "message", "tools/list_changed")}
    assert heard >= {*notices, *dict(Talk.ANSWERS)}


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ("--server shop", "Give either"),
        ("--server shop --url http://localhost/ -- true", "Give either"),
        ("--server a__b -- true", "single `_`"),
        ("--server shop --url localhost:80", "give an address"),
        ("--server shop --header A:b -- true", "needs --url"),
        ("--server shop --url http://localhost/ --header secret", "'Name: value'"),
        ("--server shop --url http://localhost/ --header A:${UNSET}", "UNSET is not set"),
        ("--server shop --policy missing.yaml -- true", "missing.yaml"),
        ("--server shop --purpose refunds -- true", "the policy has none"),
    ],
)
def test_bad_input_is_named(host, words, error):
    done = host.cli("proxy", *words.split())
    assert done.returncode == 2 and error in done.stderr and not done.stdout


def test_a_server_that_cannot_be_started_is_named(host):
    done = subprocess.run(
        proxy(host, "--", "./absent"),
        cwd=host.project,
        env=host.env,
        input=b"",
        capture_output=True,
    )
    assert done.returncode == 2 and b"./absent: No such file" in done.stderr and not done.stdout


def test_validate_lists_what_the_proxy_cannot_enforce(host):
    done = host.cli("validate", "--host", "proxy", *host.policy_option)
    assert "`big`: this refuses in a client that cannot ask" in done.stdout + done.stderr
