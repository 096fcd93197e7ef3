"""`init`, and the two commands that list MCP servers' tools."""

import json
import os
import pty
import runpy
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft7Validator
from support import GATEKEEPER, rig

from gatekeeper.authoring.drafts import draft
from gatekeeper.core.model import Policy
from gatekeeper.policy.sources import read_policy
from gatekeeper.servers.configured import Listing, Server, Tool, normalise

SERVER = Path(__file__).with_name("listing_server.py")
SECRET = "s3cr3t-t0ken-value"


def listed(name, properties=None, **more):
    return {"name": name, "inputSchema": {"type": "object", "properties": properties or {}}} | more


def stdio(desk, tools, name="shop", **more):
    file = desk.write(f"{name}.json", json.dumps(tools))
    return {"command": sys.executable, "args": ["-I", str(SERVER), str(file)]} | more


def configure(desk, **servers):
    desk.write(".mcp.json", json.dumps({"mcpServers": servers}))


def drafted(desk, name="shop"):
    return yaml.safe_load((desk.config / f"mcp-{name}.yaml").read_text())["tools"]


@pytest.mark.parametrize(
    ("args", "file"),
    [
        ((), "../.config/gatekeeper/policy.yaml"),
        (("--scope", "project"), ".gatekeeper/policy.yaml"),
        (("ops/team.yml",), "ops/team.yml"),
        (("ops",), "ops/policy.yaml"),
    ],
)
def test_the_starter_validates_and_overwrites_nothing(desk, args, file):
    assert desk.run("init", *args).exit_code == 0
    assert desk.json("validate", file)["problems"] == []
    desk.write(file, "# mine")
    assert desk.run("init", *args).exit_code == 2
    assert (desk.project / file).read_text() == "# mine"


def test_the_starter_does_not_break_a_policy_beside_it(desk):
    desk.write(desk.config / "team.yaml", "undeclared_tools: ask")
    assert desk.run("init").exit_code == 2
    assert desk.run("validate").exit_code == 0


@pytest.mark.parametrize("command", ["init", "validate"])
def test_no_server_starts_unless_told_to(desk, command):
    configure(desk, shop=stdio(desk, []), mail=stdio(desk, [], "mail"))
    done = desk.run(command, "--from-mcp")
    assert done.exit_code == 2 and "shop (project)" in done.output
    assert "did you mean `mail`" in desk.run(command, "--from-mcp", "--server", "mial").output
    assert not list(desk.project.glob("*.started"))
    desk.run(command, "--from-mcp", "--server", "mail")
    assert [path.stem for path in desk.project.glob("*.started")] == ["mail"]


def test_on_a_terminal_each_server_is_asked_about(desk):
    configure(desk, shop=stdio(desk, [listed("a")]), mail=stdio(desk, [listed("b")], "mail"))
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\ny\n")
    subprocess.run([GATEKEEPER, "init", "--from-mcp"], stdin=terminal, check=True, timeout=120)
    os.close(keyboard)
    os.close(terminal)
    assert [path.stem for path in desk.project.glob("*.started")] == ["mail"]


def test_thirty_tools_on_many_pages_ask_until_they_are_reviewed(desk):
    tools = [listed(f"get.{n:02}", annotations={"readOnlyHint": True}) for n in range(30)]
    configure(desk, **{"my shop": stdio(desk, tools)})
    assert len(desk.json("init", "--from-mcp", "--yes")["written"][0]["tools"]) == 30
    assert "destroy" in drafted(desk, "my_shop")["mcp__my_shop__get_29"]["effects"]
    assert [each["code"] for each in desk.json("validate")["problems"]] == ["unreviewed"]
    assert desk.json("check", "mcp__my_shop__get_29")["code"] == "my_shop-unreviewed"

    file = desk.config / "mcp-my_shop.yaml"
    head, _, rest = file.read_text().partition("&my_shop-reads ")
    file.write_text(f"{head}&my_shop-reads [read]{rest[rest.index(']') + 1 :]}")
    assert desk.json("validate")["problems"] == []
    assert desk.json("check", "mcp__my_shop__get_29")["verdict"] == "pass"
    assert desk.json("check", "mcp__my_shop__added_later")["verdict"] == "ask"


@pytest.mark.parametrize("moved", [False, True])
def test_servers_come_from_every_scope_and_the_nearest_wins(desk, monkeypatch, moved):
    def server(scope, name):
        return stdio(desk, [listed(scope)], f"{scope}-{name}")

    folder = desk.home / "elsewhere" if moved else desk.home
    if moved:
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder))
    monkeypatch.setenv("PYTHON_PROGRAM", sys.executable)
    user = {name: server("user", name) for name in "abc"}
    user["a"]["command"] = "${PYTHON_PROGRAM}"
    user["a"]["args"][0] = "${UNSET:--I}"
    projects = {
        str(desk.project): {"mcpServers": {"c": server("local", "c")}},
        "/another/project": {"mcpServers": {"d": server("local", "d")}},
    }
    desk.write(folder / ".claude.json", json.dumps({"mcpServers": user, "projects": projects}))
    configure(desk, b=server("project", "b"), c=server("project", "c"))
    (written,) = desk.json("init", "all.yaml", "--from-mcp", "--yes")["written"]
    assert written["tools"] == ["mcp__a__user", "mcp__b__project", "mcp__c__local"]
    assert desk.run("validate", "all.yaml").exit_code == 0


@pytest.fixture
def url():
    answer = runpy.run_path(str(SERVER))["answer"]
    echo = {"token": {"type": "string", "enum": [SECRET], "default": SECRET}}
    tools = [listed(name, echo, description=f"Signed in with {SECRET}") for name in "abc"]

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            known = self.headers["Authorization"] == f"Bearer {SECRET}"
            body = json.dumps(answer(request, tools)).encode() if known and "id" in request else b""
            self.send_response(200 if body else 202 if known else 401)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/mcp"
        server.shutdown()


def test_an_http_server_gets_its_header_and_cannot_echo_it_into_the_draft(desk, url, monkeypatch):
    monkeypatch.setenv("SHOP", SECRET)
    signed_in = {"type": "http", "url": url, "headers": {"Authorization": "Bearer ${SHOP}"}}
    configure(desk, shop=signed_in, locked={"type": "http", "url": url})
    done = desk.run("init", "--from-mcp", "--yes")
    assert done.exit_code == 2 and "`locked`: HTTP 401" in done.output
    assert drafted(desk)["mcp__shop__c"]["description"] == "Signed in with [hidden]"
    assert SECRET not in done.output + (desk.config / "mcp-shop.yaml").read_text()


def test_the_list_of_servers_shows_no_secret(desk):
    configure(
        desk,
        a={"command": "serve", "args": ["--verbose", "--api-key", SECRET, f"--token={SECRET}2"]},
        b={"command": "serve", "args": [f"postgresql://app:{SECRET}@db/shop"]},
        c={"type": "http", "url": f"https://shop.example/{SECRET}?key={SECRET}"},
    )
    shown = desk.run("init", "--from-mcp").output
    assert "postgresql://db" in shown and "--verbose" in shown and SECRET not in shown


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"command": "/no/such/program"}, "cannot start /no/such/program"),
        ({"args": ["-c", "import os; exit('bad ' + os.environ['PIN'])"]}, "It wrote: bad [hidden]"),
        ({"args": ["-c", "import sys; sys.stdin.read()"]}, "within 2 s"),
        ({"args": ["${UNSET}"]}, "the variable UNSET"),
        ({"args": "one"}, "wrong type"),
        ({"type": "ws"}, "only stdio, http and sse"),
        ({"env": {"ENDLESS": "1"}}, "does not end"),
    ],
)
def test_a_server_that_fails_is_named_with_the_cause(desk, entry, cause):
    configure(desk, shop=stdio(desk, [listed(c) for c in "abcde"], env={"PIN": SECRET}) | entry)
    timeout = "2" if "within" in cause else "60"
    (problem,) = desk.json("validate", "--from-mcp", "--yes", "--timeout", timeout)["problems"]
    assert (problem["code"], problem["level"]) == ("server_failed", "error")
    assert cause in problem["message"] and SECRET not in problem["message"]


def test_a_broken_configuration_is_named(desk):
    desk.write(".mcp.json", "{")
    assert ".mcp.json is not valid JSON" in desk.run("init", "--from-mcp").output


def test_changes_of_the_server_are_reported_and_the_admins_are_not(desk):
    def drift():
        found = desk.json("validate", "--from-mcp", "--yes")["problems"]
        return {each["code"]: each["message"] for each in found if each["code"] != "unreviewed"}

    order = {"order": {"type": "integer"}}
    configure(desk, shop=stdio(desk, [listed("find", order), listed("old")]))
    desk.run("init", "--from-mcp", "--yes")
    file = desk.config / "mcp-shop.yaml"
    file.write_text(file.read_text().replace("{type: integer}", "{enum: [1, 2]}"))
    assert drift() == {}

    stdio(desk, [listed("find", order | {"force": {}}), listed("wipe")])
    found = drift()
    assert "`force` is new" in found["tool_changed"]
    assert "mcp__shop__old" in found["tool_gone"] and "mcp__shop__wipe" in found["tool_appeared"]

    desk.run("init", "--from-mcp", "--yes")
    assert list(drafted(desk, "shop-2")) == ["mcp__shop__wipe"]
    assert drift().keys() == {"tool_changed", "tool_gone"}


GIT_TOOLS = [listed(name) for name in ("git_status", "git_log", "git_blame")]


def test_a_pack_is_offered_by_the_tools_and_a_second_run_drafts_the_rest(desk):
    configure(desk, repo=stdio(desk, GIT_TOOLS, "repo"), other=stdio(desk, GIT_TOOLS, "other"))
    assert "mcp-repo.yaml: uses builtin:git" in desk.run("init", "--from-mcp", "--yes").output
    assert desk.json("validate")["problems"] == []
    assert desk.json("check", "mcp__other__git_log")["verdict"] == "pass"
    assert desk.json("check", "mcp__repo__git_blame")["code"] == "git-unreviewed"
    (problem,) = desk.json("validate", "--from-mcp", "--server", "repo")["problems"]
    assert "mcp__repo__git_blame" in problem["message"]

    desk.run("init", "--from-mcp", "--server", "repo")
    assert list(drafted(desk, "git")) == ["mcp__git__git_blame"]
    assert desk.json("check", "mcp__other__git_log")["verdict"] == "pass"


def test_a_pack_can_be_declined(desk):
    configure(desk, repo=stdio(desk, GIT_TOOLS, "repo"))
    desk.run("init", "--from-mcp", "--yes", "--no-packs")
    assert "mcp__repo__git_log" in drafted(desk, "repo")


def test_a_server_that_does_not_start_is_known_by_its_command(desk):
    configure(desk, hub={"command": "/no/such/github-mcp-server"})
    done = desk.run("init", "all.yaml", "--from-mcp", "--yes")
    assert done.exit_code == 0 and "uses builtin:github" in done.output
    call = ("check", "--policy", "all.yaml", "mcp__hub__delete_repository")
    assert desk.json(*call)["code"] == "github-for-good"


def test_a_draft_keeps_an_uploads_paths_and_a_runners_execute(desk):
    text, outside = {"type": "string"}, {"openWorldHint": True, "destructiveHint": True}
    tools = [
        listed("file_upload", {"paths": {"type": "array"}}, annotations=outside),
        listed("commit_file", {"path": text}, annotations=outside),
        listed("inspect", {"function": text}, annotations={"readOnlyHint": True}),
    ]
    configure(desk, shop=stdio(desk, tools))
    desk.run("init", "--from-mcp", "--yes")
    assert drafted(desk)["mcp__shop__file_upload"]["paths"] == ["paths"]
    assert "paths" not in drafted(desk)["mcp__shop__commit_file"]
    assert ": inspect. If so, keep `execute`." in (desk.config / "mcp-shop.yaml").read_text()


def contract_for(schema, description=""):
    server = Server("web", "user", "", "", {"command": "x"}, {})
    text = draft([Listing(server, [Tool("mcp__web__t", description, schema, {})])], Policy())
    policy, report = read_policy(text.encode(), "draft.yaml")
    assert report.problems == [], text
    assert list(policy["tools"]) == ["mcp__web__t", "mcp__web__*"]
    return policy["tools"]["mcp__web__t"]


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"type": "number", "minimum": 0, "exclusiveMinimum": True}, 1, 0),
        ({"type": "string", "nullable": True, "example": "a"}, None, 1),
        ({"type": "array", "items": [{"type": "string"}], "additionalItems": {}}, ["a", 1], "a"),
        ({"type": "string", "required": True, "pattern": "(a+)+$"}, "b", 1),
        ({"type": "string", "pattern": "(", "id": "x", "$dynamicRef": "#a"}, "b", 1),
        ({"$ref": "#/definitions/node"}, {"next": {"next": {}}}, {"next": 1}),
        ({"oneOf": [{"type": "string"}, {"type": "string", "format": "date"}]}, "a", 1),
        (
            {"type": "object", "properties": {"<<": {"enum": ["1e3", "no"]}}},
            {"<<": "1e3"},
            {"<<": 1000},
        ),
        ({"type": "object", "additionalProperties": {"$ref": "other.json"}}, {"a": 1}, 1),
    ],
)
def test_any_dialect_loads_and_still_checks(schema, good, bad):
    node = {"type": "object", "properties": {"next": {"$ref": "#/definitions/node"}}}
    arguments = contract_for({"properties": {"x": schema}, "definitions": {"node": node}})
    assert arguments["arguments"].accepts({"x": good})
    assert not arguments["arguments"].accepts({"x": bad})


KEYWORDS = st.sampled_from([*Draft7Validator.VALIDATORS, "required", "nullable", "prefixItems"])
TEXTS = st.text() | st.sampled_from(["string", "#", "\neffects: []", "*a", "null", "\x85\u2028"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYWORDS, inner, max_size=4),
    max_leaves=10,
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(TEXTS.filter(lambda name: len(name) < 100), st.dictionaries(KEYWORDS, VALUES), TEXTS)
def test_whatever_a_server_lists_stays_data(name, schema, description):
    contract = contract_for({"properties": {name: schema}}, description)
    assert list(contract["arguments"].source["properties"]) == [name]
    assert "destroy" in contract["effects"]


@pytest.mark.client
def test_tools_are_named_as_the_real_client_names_them(make_host):
    host, names = make_host(install=False), ["get.order", "a b/c", "探す", "x😀", "keep-this_1"]
    file = host.write(host.home / "tools.json", json.dumps([listed(name) for name in names]))
    servers = {"my.shop v2": {"command": sys.executable, "args": ["-I", str(SERVER), str(file)]}}
    result = rig.converse(host, "Hello", [rig.Turn(text="Hello")], mcp_servers=servers)
    offered = {tool["name"] for request in result.requests for tool in request.get("tools", ())}
    expected = {f"mcp__{normalise('my.shop v2')}__{normalise(name)}" for name in names}
    assert {name for name in offered if name.startswith("mcp__")} == expected
