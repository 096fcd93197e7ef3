"""The repository's state and the copies, through the hooks. A call's effect is acted out."""

import json
import os
import shutil
import subprocess

import pytest
from support.repository import Repo

NOT_MAIN = (
    "rules: [{id: not-main, when: {command: git push, branch: [main, release/*]}, then: deny}]\n"
)


@pytest.fixture
def start(make_host):
    def start(policy=None):
        host = make_host(policy, in_process=True)
        shutil.rmtree(host.project / ".git")
        host.repo = Repo(host.project)
        host.repo.write({"src/app.py": "work\n", "drafts/spec.md": "# Draft\n"})
        os.utime(host.project / "drafts/spec.md", (1, 1))
        host.new_conversation()
        return host

    return start


def bash(host, command, **more):
    return host.before("Bash", {"command": command}, **more)


def copies(host):
    return list(host.state.glob("undo/*"))


def test_a_deletion_passes_with_one_line_and_comes_back(start):
    host = start()
    answer = bash(host, "rm -r drafts")
    name = answer.notice.split()[-1]
    assert answer.brief == "pass" and "drafts/spec.md" in answer.notice
    assert host.audit()[-1]["copy"] == name
    assert not host.decide(answer.call).notice and len(copies(host)) == 1
    shutil.rmtree(host.project / "drafts")
    host.returned(answer.call, {"stdout": "", "stderr": ""})
    assert host.cli("undo", name).returncode == 0
    assert (host.project / "drafts/spec.md").read_text() == "# Draft\n"


def test_the_agent_s_own_file_is_kept_in_silence(start):
    host = start()
    host.repo.write({"scratch.py": "1"})
    os.utime(host.project / "scratch.py", (2**32, 2**32))
    assert not bash(host, "rm scratch.py").notice and copies(host)


def test_an_approved_discard_is_kept_and_a_refused_one_leaves_nothing(start):
    host = start()
    answer = bash(host, "git reset --hard")
    assert answer.brief == "ask uncommitted-work" and "src/app.py" in answer.message
    host.refused(answer.call)
    host.prompt("No")
    assert not copies(host)
    answer = bash(host, "git reset --hard")
    host.repo.git("reset", "--hard")
    host.returned(answer.call, {"stdout": "", "stderr": ""})
    assert bash(host, "git reset --hard").brief == "pass"
    host.cli("undo", "--last")
    assert (host.project / "src/app.py").read_text() == "work\n"


def test_a_denied_call_and_a_dry_run_keep_nothing(start):
    host = start()
    denied = bash(host, "rm -r drafts; cat ~/.ssh/id_rsa")
    assert denied.verdict == "deny" and "kept a copy" not in denied.notice
    assert (
        "would be kept of drafts/spec.md"
        in host.cli("check", "Bash", "command=rm -r drafts").stdout
    )
    report = json.loads(host.cli("check", "--json", "Bash", "command=git reset --hard").stdout)
    assert report["keeps"] == [str(host.project / "src/app.py")] and not copies(host)


def test_only_edits_that_the_client_cannot_rewind_are_kept(start):
    host = start()
    write = {"file_path": str(host.project / "drafts/spec.md"), "content": "x"}
    host.before("Write", write)
    host.before("Edit", write | {"old_string": "D", "new_string": "d"}, agent="Explore")
    assert not copies(host)
    host.before("Write", write, agent="Explore")
    (host.project / "link").symlink_to("drafts/spec.md")
    host.before("Write", write | {"file_path": str(host.project / "link")})
    assert len(copies(host)) == 2


@pytest.mark.parametrize(
    ("tool", "args", "count"),
    [
        ("mcp__files__delete_directory", {"path": "drafts"}, 1),
        ("mcp__files__write_file", {"path": "drafts/spec.md", "content": "x"}, 1),
        ("mcp__files__move_file", {"source": "README.md", "destination": "drafts/spec.md"}, 1),
        ("mcp__shell__run", {"command": "rm -r drafts"}, 1),
        ("mcp__files__read_file", {"path": "drafts/spec.md"}, 0),
        ("mcp__own__wipe", {"where": "drafts"}, 1),
    ],
)
def test_a_server_s_tools(start, tool, args, count):
    host = start("tools: {mcp__own__wipe: {target: local, effects: [delete], paths: [where]}}\n")
    assert host.before(tool, args).brief == "pass" and len(copies(host)) == count


def test_what_is_too_large_is_a_question(start):
    host = start()
    with (host.project / "drafts/scan.bin").open("wb") as sparse:
        sparse.truncate(2**34)
    answer = bash(host, "rm -r drafts")
    assert answer.brief == "ask no-copy" and "scan.bin" in answer.message


def test_the_agent_cannot_read_or_clear_the_store_unasked(start):
    host = start()
    bash(host, "rm -r drafts")
    content = copies(host)[0] / "content"
    for command in (
        f"cat {content}",
        "cat ~/.local/state/gatekeeper/*/*/*",
        "grep -ra Draft ~/.local/state",
        "cp -r ~/.local/state/gatekeeper .",
        f"python3 -c \"print(open('{content}').read())\"",
        "rm -r ~/.local/state/gatekeeper/undo",
        "gatekeeper undo --clear --all",
        "gatekeeper undo --last",
    ):
        assert bash(host, command).brief == "ask protect_gate", command
    assert host.before("Read", {"file_path": str(content)}).brief == "ask protect_gate"
    assert bash(host, "tail ~/.local/state/gatekeeper/audit.jsonl").brief == "pass"


def test_a_rule_about_branches(start):
    host = start(NOT_MAIN)
    for command in ("git push", "git push origin HEAD:release/1", "git push origin $B"):
        assert bash(host, command).brief == "deny not-main", command
    assert bash(host, "git switch -c fix && git push -u origin HEAD").brief == "pass"
    assert "branch main" in host.cli("check", "Bash", "command=git push").stdout


def test_an_allow_needs_every_branch_to_be_known_and_to_fit(start):
    host = start("rules: [{id: mine, when: {command: git push, branch: dev/*}, then: allow}]\n")
    assert bash(host, "git push origin dev/a").verdict == "allow"
    for command in ("git push origin dev/a main", "git push origin dev/$X", "git push --tags"):
        assert bash(host, command).verdict == "pass", command


def test_validate_knows_the_condition(start):
    host = start()
    for when, says in (
        ("{branch: refs/heads/main}", "not a branch's name"),
        ("{tool: Read, branch: main}", "can never fire"),
    ):
        file = host.write(host.home / "p.yaml", f"rules: [{{id: a, when: {when}, then: deny}}]\n")
        done = host.cli("validate", "--policy", file)
        assert says in done.stdout + done.stderr


def test_a_conversation_in_a_linked_worktree(start):
    host = start()
    main = host.project
    host.repo.git("worktree", "add", "-q", "../linked")
    assert bash(host, "touch ../linked/a").brief == "pass"
    host.project = host.home / "linked"
    host.new_conversation()
    assert bash(host, "touch a && git commit -am x").brief == "pass"
    write = {"file_path": str(main / "README.md"), "content": "x"}
    assert host.before("Write", write).brief == "ask other-worktree"
    host.repo.git("worktree", "add", "-q", "../third")
    call = bash(host, "touch a", agent="Explore").call | {"cwd": str(host.home / "third")}
    assert host.decide(call).brief == "pass"


SUITE = """
policy: policy.yaml
tests:
  - name: nothing is known
    steps:
      - {call: Bash, args: {command: git checkout -- README.md}, expect: ask}
      - {call: Bash, args: {command: git push}, expect: deny}
  - name: stated
    repository: {branch: fix, untracked: [notes/a.md], ignored: [.env], unpushed: [An idea]}
    steps:
      - {call: Bash, args: {command: git push --force-with-lease}, expect: pass}
      - {call: Bash, args: {command: git reset --hard}, expect: pass}
      - {call: Bash, args: {command: git reset --hard HEAD~}, expect: ask, says: An idea}
      - {call: Bash, args: {command: git clean -fd src}, expect: pass}
      - {call: Bash, args: {command: git clean -fdx}, expect: ask, says: [notes/a.md, .env]}
      - {call: Bash, args: {command: git push origin -d old}, expect: ask}
      - {call: Bash, args: {command: git push origin :a}, repository: {merged: [a]}, expect: pass}
"""


def test_policy_tests_and_replay_never_ask_git(start, monkeypatch):
    host = start("extends: [builtin:coding]\n" + NOT_MAIN)
    suite = host.write(host.home / "policy.tests.yaml", SUITE)
    rows = [
        {
            "type": "assistant",
            "uuid": branch + command,
            "cwd": str(host.project),
            "gitBranch": branch,
            "message": {
                "id": branch + command,
                "content": [
                    {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}}
                ],
            },
        }
        for branch, command in (
            ("fix", "git push"),
            ("main", "git push"),
            ("main", "git checkout -- README.md"),
            ("main", "rm -r drafts"),
        )
    ]
    past = host.write(host.home / "past.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    monkeypatch.setattr(subprocess, "run", lambda *words, **_: pytest.fail(f"it ran {words}"))
    done = host.cli("test", suite)
    assert done.returncode == 0, done.stdout
    each = host.cli("replay", past, "--each", "--json").stdout
    assert [json.loads(line)["verdict"] for line in each.splitlines()] == ["deny", "ask"]


def test_a_call_that_needs_no_look_starts_no_process(start, monkeypatch):
    host = start()
    monkeypatch.setattr(subprocess, "run", lambda *words, **_: pytest.fail(f"it ran {words}"))
    for command in (
        "git commit -am x && git push",
        "ls > new.txt",
        "rm -rf node_modules",
        "date >> README.md",
    ):
        assert bash(host, command).brief == "pass", command


@pytest.mark.parametrize("is_new", [False, True])
def test_adding_a_folder_asks_about_the_secrets_that_would_go_in(start, is_new):
    host = start()
    host.repo.write({".env": "", "api/.env.local": ""})
    if is_new:
        shutil.rmtree(host.project / ".git")
    for command, asks in {
        "git add .": True,
        "git add -A && git commit -m Start": True,
        "git add src": False,
        "git add . ':!api'": False,
        "git add -- ':(exclude)api/.env.local'": False,
        "git add . ':!src'": True,
        "echo '.env*' >> .gitignore && git add .": False,
        "echo api/ >> .gitignore && git add -A": False,
        "echo '.env*' >> .gitignore && git add -f .": True,
        "echo '*.log' >> .gitignore && git add .": True,
        "echo '.env*' >> src/.gitignore && git add .": True,
        "printf '.env*\\n!.env.local\\n' >> .gitignore && git add .": True,
        "git add . && echo '.env*' >> .gitignore": True,
    }.items():
        answer = bash(host, "git init && " * is_new + command)
        assert answer.brief == ("ask staged-secrets" if asks else "pass"), command
