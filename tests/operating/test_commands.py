"""What holds for every command: help, JSON, colour, inert text and completion."""

import json
import re
import shlex
import shutil
import subprocess

import click
import pytest
from operating.tools import FIND, SHOP, Transcript, on_a_terminal, run
from support import GATEKEEPER

from gatekeeper.cli import cli

COMMANDS = cli.list_commands(click.Context(cli))
# What these print is their product, not a report.
NO_JSON = {"completion", "hook", "init", "schema", "allow", "pause", "resume", "proxy"}
NOT_RUN_HERE = {"export", "pull"}  # they need a collector and a repository
RUNS = {
    "status": [],
    "check": ["Bash", "command=terraform plan"],
    "doctor": [],
    "fetch": ["file:///nothing"],
    "install": ["--policy", "../policy.yaml"],
    "log": [],
    "replay": [],
    "settle": [],
    "stop": [],
    "test": ["../policy.tests.yaml"],
    "undo": [],
    "uninstall": ["--scope", "project"],
    "validate": [],
}
COLOUR = re.compile(r"\x1b\[[0-9;]*m")
HOSTILE = "a\x1b]0;title\x07\x1b[2J\x9b1m\u202e\r\nforged [bold]b"


@pytest.fixture(scope="module")
def host(make_module_host):
    host = make_module_host(SHOP, in_process=True)
    host.env["PATH"] = str(host.tmp)
    step = "{call: Bash, args: {command: ls}, expect: pass}"
    suite = f"policy: policy.yaml\ntests: [{{name: ls, steps: [{step}]}}]"
    host.write(host.home / "policy.tests.yaml", suite)
    host.prompt("look up 7")
    host.call = host.run(FIND, {"note": HOSTILE}, agent=HOSTILE.replace("/", "")).call
    host.run(f"mcp__shop__{HOSTILE}", {})
    Transcript(host.home).user("Go").bash(f"cat ~/.ssh/id_rsa '{HOSTILE}'")
    return host


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_that_parses(name):
    text, command = run(name, "--help").stdout, cli.get_command(click.Context(cli), name)
    assert re.search(r"Examples?:\n", text) and f"gatekeeper {name}" in text.partition("Example")[2]
    options = {option for each in command.params for option in each.opts + each.secondary_opts}
    for example in re.findall(rf"gatekeeper {name} (.*)", text.partition("Example")[2]):
        assert set(re.findall(r"(?<= )--[a-z-]+", re.sub("'.*?'", "", f" {example}"))) <= options
    assert name in NO_JSON or ("--json" in options and name in RUNS.keys() | NOT_RUN_HERE)


@pytest.mark.parametrize("name", RUNS)
def test_a_report_comes_as_json_and_respects_no_color(host, name):
    done = host.cli(name, *RUNS[name], "--json")
    assert done.returncode in (0, 1), done.stderr
    assert all(isinstance(json.loads(line), dict) for line in done.stdout.splitlines())
    assert done.stdout or name in ("settle", "undo")
    plain = on_a_terminal(host, name, *RUNS[name], NO_COLOR="1")
    assert plain.strip() and not COLOUR.search(plain)


def test_a_terminal_gets_colour_and_progress_and_a_pipe_neither(host):
    shown = on_a_terminal(host, "replay")
    assert COLOUR.search(shown) and "Replaying" in shown
    done = host.cli("replay")
    assert "\x1b" not in done.stdout and not done.stderr


def test_text_from_calls_cannot_drive_a_terminal(host):
    call = host.call["tool_use_id"]
    for command in (["log"], ["log", call], ["log", "--json"], ["replay", "--each"]):
        shown = on_a_terminal(host, *command, NO_COLOR="1").replace("\r\n", "\n")
        assert "[bold]b" in shown and "\nforged" not in shown, command
        assert shown.replace("\n", "").isprintable(), command


def complete(shell, words, folder):
    """What the shell itself offers, once it has loaded the script."""
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    line = " ".join(words).replace(" : ", ":").replace(" :", ":")
    scripts = {
        "bash": f'eval "$(gatekeeper completion bash)"; COMP_WORDS=({shlex.join(words)}); '
        f"COMP_CWORD={len(words) - 1}; _gatekeeper_completion gatekeeper; "
        "printf '%s\\n' \"${COMPREPLY[@]}\"",
        # Outside its line editor zsh has no completion builtins, so these print in their place.
        "zsh": "compdef() { :; }; compadd() { print -l $completions; }; "
        "_describe() { print -l ${completions_with_descriptions%%:*}; }; "
        f'eval "$(gatekeeper completion zsh)"; words=({line}); CURRENT=$#words; '
        "_gatekeeper_completion",
        "fish": f"gatekeeper completion fish | source; complete -C '{line}' | cut -f1",
    }
    env = {"HOME": str(folder), "PATH": f"{GATEKEEPER.rpartition('/')[0]}:/usr/bin:/bin"}
    argv = [shutil.which(shell), "-c", scripts[shell]]
    return subprocess.run(argv, env=env, cwd=folder, capture_output=True, text=True).stdout.split()


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion(shell, tmp_path):
    def offered(line):
        return complete(shell, ["gatekeeper", *line.split()], tmp_path)

    assert offered("doc") == ["doctor"]
    assert sorted(offered("check Web")) == ["WebFetch", "WebSearch"]
    # Bash splits the word at the colon, and replaces only the last part.
    pack = "read-only" if shell == "bash" else "builtin:read-only"
    assert offered("replay --against builtin : re") == [pack]
