"""The server packs: their own tests, what they all promise, and the real servers behind them."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import EXAMPLES, ROOT, servers

from gatekeeper.authoring.suites import read_suite
from gatekeeper.authoring.testing import PolicyTester
from gatekeeper.gate import Gate
from gatekeeper.policy.server_packs import pack_by_launch, pack_by_tools, server_packs

PACKS = [pack.server for pack in server_packs()]
SUITES = [ROOT / f"policies/{name}.tests.yaml" for name in PACKS]
SUITES += [EXAMPLES / f"{name}/{name}.tests.yaml" for name in ("github", "postgres", "filesystem")]


@pytest.mark.parametrize("file", SUITES, ids=lambda file: str(file.relative_to(ROOT)))
def test_its_tests_and_examples_hold(home, file):
    suite = read_suite(str(file))
    tester = PolicyTester(suite.policy)
    outcomes = [*tester.run_examples(), *map(tester.run_test, suite.tests)]
    assert [each.failure for each in outcomes if each.failure] == []


@pytest.mark.parametrize("name", PACKS)
def test_a_pack_only_adds_to_what_held_without_it(home, name):
    (home / "p.yaml").write_text(f"extends: [builtin:{name}]\nundeclared_tools: deny\n")
    gate = Gate.load(home / "p.yaml", dry_run=True)
    policy = gate.workspace.policies.layers[0].policy
    assert name in policy.declared_targets and not policy.purposes
    assert gate.session().before("Read", {"file_path": "~/.ssh/id_rsa"}).code == "no-credentials"
    assert gate.session().before(f"mcp__{name}__get_more", {}).verdict == "deny"

    talk = Gate.load(f"builtin:{name}", dry_run=True).session()
    assert talk.before(f"mcp__{name}__get_more", {}).code == f"{name}-unreviewed"
    assert talk.before(f"mcp__{name}__read_more", {"path": "~/.ssh/id_rsa"}).verdict == "deny"


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (["uvx", "mcp-server-git"], "git"),
        (["npx", "mcp-server-github"], None),
        (["npx", "@playwright/mcp@latest"], "playwright"),
        (["docker", "run", "ghcr.io/github/github-mcp-server"], "github"),
    ],
)
def test_a_pack_is_known_by_the_whole_name_of_its_package(words, name):
    assert getattr(pack_by_launch(words), "server", None) == name


def test_one_common_tool_name_suggests_no_pack():
    assert pack_by_tools({"query"}) is None


class RefusingApi(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers["Content-Length"] or 0))
        said = {"object": "error", "code": "restricted_resource", "message": "No", "detail": "No"}
        self.send_response(403)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(said).encode())

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass


def real_servers(folder, address):
    """Each server, a call of it, and the gate's code for the real result."""
    entry, url = servers.entry, f"http://{address}"
    features = "--features=account,database,debugging,development,functions,branching,storage"
    capabilities = "--caps=vision,pdf,devtools,testing,network,storage,config"
    return {
        "filesystem": (
            entry("mcp-server-filesystem", folder),
            "list_directory",
            {"path": "."},
            None,
        ),
        "git": (entry("mcp-server-git"), "git_status", {"repo_path": "."}, None),
        "notion": (
            entry("notion-mcp-server", NOTION_TOKEN="dummy", BASE_URL=url),
            *("API-get-self", {}, "no_permission"),
        ),
        "playwright": (entry("playwright-mcp", capabilities), None, {}, None),
        "postgres": (entry("mcp-server-postgres", "postgresql://127.0.0.1/a"), None, {}, None),
        "sentry": (
            entry("sentry-mcp", "--access-token=dummy", f"--host={address}", "--insecure-http"),
            *("find_projects", {"organizationSlug": "a"}, "no_permission"),
        ),
        "slack": (
            entry("mcp-server-slack", SLACK_BOT_TOKEN="a", SLACK_TEAM_ID="T"),
            None,
            {},
            None,
        ),
        "sqlite": (
            entry("mcp-server-sqlite", "--db-path", folder / "a.db"),
            *("list_tables", {}, "no_results"),
        ),
        "supabase": (
            entry("mcp-server-supabase", "--access-token=dummy", f"--api-url={url}", features),
            *("execute_sql", {"project_id": "p", "query": "SELECT 1"}, "no_permission"),
        ),
    }


def arguments_named(contract):
    named = [*contract.paths, *contract.scope, *(each.path for each in contract.destinations)]
    named += contract.worst.sql.names if contract.worst.sql else ()
    named += (path for case in contract.cases for path in case.args.fields)
    return {path.partition(".")[0] for path in named}


@servers.needs_servers
@pytest.mark.isolated
def test_the_packs_fit_the_real_servers(home):
    with ThreadingHTTPServer(("127.0.0.1", 0), RefusingApi) as api:
        threading.Thread(target=api.serve_forever, args=(0.02,), daemon=True).start()
        found = real_servers(home, f"127.0.0.1:{api.server_port}")
        assert found.keys() == set(PACKS) - {"github"}
        for name, (server, tool, args, code) in found.items():
            gate = Gate.load(f"builtin:{name}", dry_run=True)
            with servers.started(server, home) as request:
                tools = request("tools/list")["tools"]
                result = request("tools/call", name=tool, arguments=args) if tool else None
            contracts = gate.workspace.policies.layers[0].policy.contracts
            for each in tools:
                named = arguments_named(contracts[f"mcp__{name}__{each['name']}"])
                assert named <= each["inputSchema"].get("properties", {}).keys(), each["name"]
            if result:
                talk = gate.session()
                call, blocks = talk.before(f"mcp__{name}__{tool}", args), result["content"]
                is_error = result.get("isError")
                end = (
                    talk.failed(call, blocks[0]["text"])
                    if is_error
                    else talk.returned(call, blocks)
                )
                assert end.detail.code == code, (name, result)
        api.shutdown()
