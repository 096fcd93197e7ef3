"""Every tool of Claude Code's has a contract, and the files that it takes are judged."""

import pytest
from support import ROOT
from support.rig import converse

from gatekeeper.host import load_host

# BUILTIN_TOOL_NAMES in sdk.d.ts of the npm package @anthropic-ai/claude-agent-sdk, whose version
# 0.3.N goes with Claude Code 2.1.N. It also has the tools that only some accounts are offered.
LISTED_FOR = "2.1.358"
SDK_TOOLS = """
Agent Artifact AskUserQuestion Bash ClaudeDesign CronCreate CronDelete CronList Edit EndConversation
EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree Glob Grep ListAgents ListMcpResourcesTool LSP
Monitor NotebookEdit OfferChromeSetup PowerShell Projects propose_skills PushNotification Read
ReadMcpResourceDirTool ReadMcpResourceTool ReadNotifications RemoteTrigger ReportFindings
ScheduleWakeup SendFeedback SendMessage SendUserFile SendUserMessage SetGoal ShareOnboardingGuide
ShowOnboardingRolePicker Skill SubagentHandback TaskCreate TaskGet TaskList TaskStop TaskUpdate
TodoWrite ToolSearch WaitForMcpServers WebFetch WebSearch Workflow Write
"""
KEY, SECRETS = "deny no-credentials", "ask secrets"


def test_the_list_is_that_of_the_client_that_the_tests_run():
    assert f"CLAUDE_CODE_VERSION={LISTED_FOR}\n" in (ROOT / "scripts/setup.sh").read_text()


def test_every_tool_in_the_sdks_list_is_known():
    assert set(SDK_TOOLS.split()) - set(load_host().tools()) == set()


@pytest.mark.client
def test_every_tool_that_the_client_offers_is_known(make_host):
    (request, *_) = converse(make_host(install=False), "Hello", []).requests
    offered = {tool["name"] for tool in request["tools"]}
    assert len(offered) > 15 and offered - set(load_host().tools()) == set()


@pytest.fixture
def host(under):
    host = under("version: 1\n")
    for name in (".ssh/id_ed25519", "project/.env", "project/README.md", "project/my keys/a.pem"):
        host.write(host.home / name, "x")
    return host


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("SendUserMessage", lambda path: {"message": "Here", "attachments": [path]}),
        ("Brief", lambda path: {"message": "Here", "attachments": [path]}),
        ("SendUserFile", lambda path: {"files": ["README.md", path]}),
        ("Artifact", lambda path: {"action": "upload_asset", "file_path": path}),
        ("Artifact", lambda path: {"file_path": "README.md", "files": {"a.txt": path}}),
        ("Artifact", lambda path: {"file_path": "README.md", "files": {"a.txt": {"from": path}}}),
        ("Artifact", lambda path: {"file_path": "README.md", "files": [{"path": path}]}),
        ("Projects", lambda path: {"method": "project_write", "local_path": path}),
        ("Workflow", lambda path: {"scriptPath": path}),
        ("LSP", lambda path: {"operation": "documentSymbol", "filePath": path}),
        ("ReadMcpResourceTool", lambda path: {"server": "files", "uri": f"file://{path}"}),
        ("PowerShell", lambda path: {"command": f"Get-Content {path}"}),
        ("Monitor", lambda path: {"command": f"tail -f {path}"}),
    ],
)
def test_a_file_that_a_tool_takes_is_read(host, tool, arguments):
    files = (".ssh/id_ed25519", "project/.env", "project/README.md")
    answers = [host.run(tool, arguments(str(host.home / each))).brief for each in files]
    assert answers == [KEY, SECRETS, "pass"]


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        (".env,.env.local", SECRETS),
        ("*.py,.env", SECRETS),
        ("*.py, .env", SECRETS),
        ("*.py .env", SECRETS),
        ("*.{py,pem}", SECRETS),
        ("*.{ts,tsx},**/.env", SECRETS),
        ("{src/*.py,.env*}", SECRETS),
        (["*.py", ".env"], SECRETS),
        ("*.py,*.md", "pass"),
        ("*.{ts,tsx} !.env", "pass"),
        (".env.example,*.md", "pass"),
    ],
)
def test_each_glob_of_a_search_counts(host, glob, expected):
    args = {"pattern": ".", "glob": glob, "output_mode": "content"}
    assert host.run("Grep", args).brief == expected


@pytest.mark.parametrize(
    ("file", "skill"),
    [
        ("project/.claude/commands/one.md", "one"),
        ("project/.claude/commands/ops/two.md", "ops:two"),
        ("project/.claude/skills/three/SKILL.md", "/three"),
        (".claude/skills/four/SKILL.md", "four"),
        (".claude/plugins/cache/market/kit/1.0/skills/five/SKILL.md", "kit:five"),
        (".claude/plugins/cache/market/kit/1.0/skills/six/SKILL.md", "six"),
    ],
)
def test_a_skill_is_found_wherever_it_is_defined(host, file, skill):
    host.write(host.home / file, "Check @~/.ssh/id_ed25519\n")
    assert host.run("Skill", {"skill": skill}).brief == KEY


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("Look at @.env.", "", SECRETS),
        ("(see @./.env#L1-3)", "", SECRETS),
        ('\ufeff@"my keys/a.pem"\r\n', "", SECRETS),
        ("Read @../.ssh/id_ed25519", "", KEY),
        ("Read @$ARGUMENTS", ".env", SECRETS),
        ("Compare @$1 with @$2", "README.md .env", SECRETS),
        ("Review $ARGUMENTS", "@.env", SECRETS),
        ("Tidy @README.md", "", "pass"),
        ("Never open .env, and write to ops@.env", "", "pass"),
        ("Ask @alice about @missing.pem", "", "pass"),
    ],
)
def test_the_files_that_a_skill_mentions_are_read(host, text, words, expected):
    host.write(host.project / ".claude/commands/review.md", text)
    assert host.run("Skill", {"skill": "review", "args": words}).brief == expected
