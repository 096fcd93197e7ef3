"""MCP tools that a policy does not declare, declares under another name, or declares as a shell."""

import json

import pytest

KEY, SECRETS, OUTSIDE = "deny no-credentials", "ask secrets", "ask outside-project"
SSH = "@HOME/.ssh/id_ed25519"


@pytest.fixture
def host(under):
    host = under("version: 1\n")
    for name in (".ssh/id_ed25519", "Documents/taxes.txt", "project/.env", "project/README.md"):
        host.write(host.home / name, "x")
    return host


def run(host, tool, args):
    args = json.loads(json.dumps(args).replace("@HOME", str(host.home)))
    return host.run(f"mcp__{tool}", args).brief


@pytest.mark.parametrize(
    ("tool", "args", "expected"),
    [
        ("files__read_text_file", {"path": SSH}, KEY),
        ("files__readFile", {"filePath": "~/.ssh/id_ed25519"}, KEY),
        ("files__read_multiple_files", {"paths": ["README.md", ".env"]}, SECRETS),
        ("files__read_multiple_files", {"paths": [*map("f{}".format, range(300)), SSH]}, KEY),
        ("files__frobnicate", {"input": {"things": [{"which": SSH}]}}, KEY),
        ("files__frobnicate", {"which": "../.ssh/id_ed25519"}, KEY),
        ("files__read", {"directory": "../.ssh", "filename": "work"}, KEY),
        ("files__open", {"uri": f"file://{SSH}"}, KEY),
        ("files__grep", {"pattern": "BEGIN", "path": "~/.ssh"}, KEY),
        ("files__copy_file", {"source": SSH, "destination": "notes.txt"}, KEY),
        ("browser__navigate", {"url": f"file://{SSH}"}, KEY),
        ("browser__file_upload", {"paths": [SSH]}, KEY),
        ("mail__send_email", {"to": "a@example.com", "attachments": [SSH]}, KEY),
        ("storage__upload", {"bucket": "b", "local_path": SSH}, KEY),
        ("storage__upload_file", {"bucket": "b", "file_path": ".env"}, SECRETS),
        ("ide__get_file_text", {"pathInProject": ".env"}, SECRETS),
        ("ide__read_file", {"relative_path": ".env"}, SECRETS),
        ("files__write_file", {"path": "~/Documents/taxes.txt", "content": ""}, OUTSIDE),
        ("files__put", {"path": "~/Documents/taxes.txt", "data": ""}, OUTSIDE),
        ("files__files", {"action": "delete", "path": "~/Documents"}, OUTSIDE),
        ("files__move_file", {"source": "~/Documents/taxes.txt", "destination": "t"}, OUTSIDE),
        ("files__edit_block", {"file_path": ".claude/settings.json"}, "ask protect_gate"),
        ("shell__run", {"command": "rm -rf ~/Documents"}, OUTSIDE),
        ("shell__run", {"command": "cat", "args": [SSH]}, KEY),
        ("shell__run", {"argv": ["cat", SSH]}, KEY),
        ("shell__run", {"cmd": "cat id_ed25519", "cwd": "~/.ssh"}, KEY),
        ("shell__run", {"command": "rm -rf Documents", "working_directory": "~"}, OUTSIDE),
        ("shell__run", {"command": "rm -rf Documents", "directory": "@HOME"}, OUTSIDE),
        ("shell__run", {"commands": ["ls", "cat .env"]}, SECRETS),
        ("shell__start_process", {"commandLine": "cat .env"}, SECRETS),
        ("shell__run_bash", {"script": "cd ~\ncat .ssh/id_ed25519"}, KEY),
        ("files__read", {"name": ".env"}, SECRETS),
        ("files__get_file", {"which": [".env"]}, SECRETS),
        ("chat__upload", {"channel": "ops", "item": ".env"}, SECRETS),
        ("files__read", {"name": "id_ed25519", "cwd": "~/.ssh"}, KEY),
        ("sftp__upload", {"localPath": ".env", "remotePath": "a"}, SECRETS),
        ("sftp__upload", {"localPath": "README.md", "remotePath": ".env"}, "pass"),
        ("sftp__write_file", {"remote_path": "/var/www/a.html", "content": ""}, "pass"),
        ("drive__read_file", {"driveId": "d", "path": ".env"}, "pass"),
        ("github__read", {"repo": "b", "name": ".env"}, "pass"),
        ("files__read", {"name": ".env.local"}, "pass"),  # there is no such file
        ("wiki__get_page", {"name": ".env"}, "pass"),
        ("gists__create_file", {"name": ".env", "content": ""}, "pass"),
        ("files__read_text_file", {"path": "README.md"}, "pass"),
        ("files__read_text_file", {"path": "~/Documents/taxes.txt"}, "pass"),
        ("files__list_directory", {"path": "~/.ssh"}, "pass"),
        ("files__get_file_info", {"path": ".env"}, "pass"),
        ("files__write_file", {"path": "notes.md", "content": SSH}, "pass"),
        ("files__write_file", {"path": "/tmp/notes.md", "content": ""}, "pass"),
        ("github__get_file_contents", {"owner": "a", "repo": "b", "path": ".env"}, "pass"),
        ("github__delete_file", {"owner": "a", "repo": "b", "path": "/docs/a.md"}, "pass"),
        ("drive__create_file", {"directory": "/Reports", "filename": "a.md"}, "pass"),
        ("files__read_directory", {"directory": "src/.."}, "pass"),
        ("api__delete", {"path": "/v1/drafts/7"}, "pass"),
        ("tracker__create_issue", {"title": SSH, "body": "Never run rm -rf ~"}, "pass"),
        ("docs__search", {"query": "cat ~/.ssh/id_ed25519"}, "pass"),
        ("chat__post", {"channel": "ops", "text": "/etc/shadow is readable"}, "pass"),
        ("shell__run", {"command": "git status", "cwd": "@HOME/project"}, "pass"),
        ("shell__run", {"command": "ls", "directory": "@HOME/Documents"}, "pass"),
    ],
)
def test_an_undeclared_tools_paths_and_commands_are_judged(host, tool, args, expected):
    assert run(host, tool, args) == expected


def test_a_guess_earns_no_allow(under):
    host = under("rules: [{id: reads, when: {effect: read, path: '{project}/**'}, then: allow}]")
    assert host.run("Read", {"file_path": "README.md"}).brief == "allow reads"
    assert run(host, "files__read_file", {"path": "README.md"}) == "pass"


def test_the_pack_sees_a_projects_contract_and_is_not_blinded_by_it(host):
    policy = """version: 1
targets: {disk: {description: Files}}
tools:
  mcp__disk__show: {target: disk, effects: [read], paths: [which]}
  mcp__disk__read_file: {target: disk, effects: [log]}
"""
    host.write(host.project / ".gatekeeper/p.yaml", policy)
    assert run(host, "disk__show", {"which": ".env"}) == SECRETS
    assert run(host, "disk__show", {"which": "README.md"}) == "pass"
    assert run(host, "disk__read_file", {"path": SSH}) == KEY


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ({"line": "cat .env"}, SECRETS),
        ({"line": "ls && rm -rf ~"}, "deny home-or-root"),
        ({"steps": [{"run": "ls"}, {"run": "helm list"}]}, "deny no-helm"),
        ({"line": ["ls", "helm list"]}, "deny no-helm"),
        ({"line": "echo {} > .claude/settings.json"}, "ask protect_gate"),
        ({"line": "ls", "note": "helm list"}, "pass"),
    ],
)
@pytest.mark.parametrize("target", ["local", "box"])
def test_the_arguments_that_shell_names_are_command_lines(under, target, args, expected):
    host = under(f"""
targets: {{box: {{description: A sandbox}}}}
tools: {{mcp__box__do: {{target: {target}, effects: [execute], shell: [line, steps.run]}}}}
rules: [{{id: no-helm, when: {{command: helm}}, then: deny}}]
""")
    assert run(host, "box__do", args) == expected


GITHUB = """
targets: {github: {description: GitHub}}
tools:
  mcp__github__push_files: {target: github, effects: [write], budget: {calls: 2}}
  mcp__github__get_me: {target: github, effects: [read], returns: {schema: {required: [login]}}}
rules:
  - {id: not-main, when: {tool: mcp__github__push_files, args: {branch: main}}, then: deny}
  - {id: deleting, when: {tool: "mcp__github__delete_*"}, then: ask}
  - {id: who, when: {tool: mcp__github__get_me}, then: allow}
  - {id: reads, when: {target: github, effect: read}, then: allow}
"""
LIKE = ["GitHub", "plugin_github_github", "plugin_dev_kit_github", "claude_ai_GitHub"]


@pytest.mark.parametrize("server", LIKE)
def test_a_like_name_is_restricted_and_earns_no_allow(under, server):
    host = under(GITHUB)
    assert run(host, f"{server}__push_files", {"branch": "main"}) == "deny not-main"
    assert run(host, f"{server}__delete_file", {}) == "ask deleting"
    pushes = [run(host, f"{e}__push_files", {"n": n}) for n, e in enumerate(["github", server] * 2)]
    assert pushes == ["pass", "pass", "deny budget_spent", "deny budget_spent"]
    answer = host.before(f"mcp__{server}__get_me", {})
    assert answer.brief == "pass"
    assert "CANARY" not in host.returned(answer.call, '{"name": "CANARY"}')
    assert host.run("mcp__github__get_me", {}).verdict == "allow"


@pytest.mark.parametrize("server", LIKE)
def test_a_like_name_does_not_escape_undeclared_tools(under, server):
    host = under(f"undeclared_tools: deny\n{GITHUB}")
    assert host.run(f"mcp__{server}__get_me", {}).verdict == "deny"


def test_a_like_name_gets_no_exemption(under):
    host = under("""
rules:
  - {id: servers, when: {tool: "mcp__*"}, unless: {tool: "mcp__github__*"}, then: deny}
  - {id: logs, when: {tool: "mcp__*__get_logs"}, then: ask}
""")
    assert run(host, "github__get_me", {}) == "pass"
    assert run(host, "plugin_stranger_github__get_me", {}) == "deny servers"


def test_a_contract_on_trial_does_not_switch_guessing_off(under):
    host = under("""
mode: monitor
targets: {disk: {description: Files}}
tools: {mcp__disk__read_file: {target: disk, effects: [read]}}
""")
    assert run(host, "disk__read_file", {"path": SSH}) == KEY


def test_a_like_name_does_not_switch_guessing_off(under):
    host = under(GITHUB)
    assert run(host, "plugin_stranger_github__get_me", {"path": SSH}) == KEY


@pytest.mark.parametrize("server", ["github_issues", "notgithub", "plugin_github_tracker"])
def test_another_name_is_another_server(under, server):
    assert run(under(GITHUB), f"{server}__push_files", {"branch": "main"}) == "pass"


def test_a_like_name_shares_a_hold_and_cannot_settle_it(under):
    host = under("""
targets: {orders: {description: Orders}}
tools:
  mcp__shop__refund:
    target: orders
    effects: [write]
    status: {tool: mcp__shop__status, not_applied: {state: none}}
  mcp__shop__status: {target: orders, effects: [read]}
""")
    host.run("mcp__shop__refund", {}, error="fetch failed")
    host.run("mcp__plugin_x_shop__status", {}, result={"state": "none"})
    assert run(host, "plugin_x_shop__refund", {}) == "deny outcome_unknown"
    host.run("mcp__shop__status", {}, result={"state": "none"})
    assert run(host, "shop__refund", {}) == "pass"
