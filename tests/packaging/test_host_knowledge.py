"""What is particular to a host stays in its folder. Comments and docstrings may name one."""

import ast
import re
import tomllib
from pathlib import Path

import pytest
from support import ROOT

import gatekeeper
from gatekeeper.host import HOSTS, load_host
from gatekeeper.hosts.claude.events import EVENTS
from gatekeeper.hosts.installation import installation_of

PACKAGE = Path(gatekeeper.__file__).parent
_SHARED_EVENTS = {event for name in HOSTS[1:] for event in installation_of(name).events}
# These stand in tools' names only, where `Read` or `Agent` is also a plain word.
_TOOLS = [each for each in load_host().tools() if re.search("[a-z][A-Z]|Bash", each)]
_TOOLS.remove("PowerShell")  # a language too

# Each kind of knowledge, its words, and the folders or files that may have them.
KNOWLEDGE = {
    "Claude Code's variables, files and name": (
        r"CLAUDE|Claude|\.claude\b(?!\.last_resort)|claude[. ](ai|mcp)|claudecode|tool-results",
        ["hosts/claude/"],
    ),
    "Claude Code's own fields": (
        "permission_mode'|updatedToolOutput|bypassPermissions|prompt_id|additionalDirectories",
        # Copilot's events are told by the fields that they lack.
        ["hosts/claude/", "hosts/copilot/host.py"],
    ),
    "Claude Code's own events": (
        "|".join(rf"\b{each}\b" for each in set(EVENTS) - _SHARED_EVENTS - {"PermissionRequest"}),
        ["hosts/claude/", "store/audit.py"],  # audit log 1 stores them
    ),
    "the hook format that three hosts share": (
        "hookSpecificOutput|hook_event_name|tool_use_id|tool_input|PreToolUse|UserPromptSubmit",
        ["hosts/", "store/audit.py"],
    ),
    "the tools' names that policies use": (
        "|".join(rf"\b{each}\b" for each in _TOOLS),
        [f"hosts/{name}/" for name in (*HOSTS, "proxy")],
    ),
    "Codex's variables and files": (r"CODEX_|[.-]codex\b", ["hosts/codex/"]),
    "Copilot's variables and files": (r"COPILOT_|\.copilot\b", ["hosts/copilot/"]),
}


def texts_in(source):
    """Its literals, quoted, and the modules that it imports."""
    tree = ast.parse(source)
    prose = {id(e.value) for e in ast.walk(tree) if isinstance(e, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and id(node) not in prose:
            yield repr(node.value)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{each.name}" for each in node.names)
        elif isinstance(node, ast.Import):
            yield from (each.name for each in node.names)


@pytest.fixture(scope="module")
def texts():
    files = sorted(PACKAGE.rglob("*.py"))
    return {str(e.relative_to(PACKAGE)): "\n".join(texts_in(e.read_bytes())) for e in files}


@pytest.mark.parametrize("kind", KNOWLEDGE)
def test_it_is_known_only_where_it_belongs(texts, kind):
    words, places = KNOWLEDGE[kind]
    found = {name: match[0] for name, text in texts.items() if (match := re.search(words, text))}
    assert found, "these words are out of date"
    assert {k: v for k, v in found.items() if not k.startswith(tuple(places))} == {}


def test_the_import_contract_covers_every_host():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    protected = {name for e in contracts["contracts"] for name in e.get("protected_modules", ())}
    assert protected == {f"gatekeeper.hosts.{name}" for name in HOSTS}
