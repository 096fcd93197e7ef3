"""Install the hook into a scratch home and play an agent's calls through it.

This script stands in for Claude Code: it runs the hooks that `gatekeeper install` registered,
and sends the MCP calls that they admit to server.py. Other calls are judged and never run.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, StdioServerParameters
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

Json = dict[str, Any]

HERE = Path(__file__).resolve().parent
PREFIX = "mcp__corp__"
COLOURS = {"deny": "red", "ask": "yellow", "withhold": "magenta", "pass": "green"}
console = Console(highlight=False)


class Hooks:
    """One conversation's view of the hooks that are installed in `home`."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.project = home / "project"
        self.project.mkdir()
        self.env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        self.session_id = str(uuid.uuid4())
        self.gatekeeper("install", "--policy", str(HERE / "spec-lookup.policy.yaml"))
        self.registered = json.loads((home / ".claude/settings.json").read_text())["hooks"]

    def gatekeeper(self, *args: str) -> None:
        command = [str(Path(sys.executable).with_name("gatekeeper")), *args]
        subprocess.run(command, cwd=self.project, env=self.env, check=True, stdout=subprocess.PIPE)

    def fire(self, event: str, **fields: object) -> Json:
        handler = self.registered[event][0]["hooks"][0]
        common = {
            "hook_event_name": event,
            "session_id": self.session_id,
            "transcript_path": str(self.home / "transcript.jsonl"),
            "cwd": str(self.project),
            "permission_mode": "default",
        }
        reply = subprocess.check_output(
            handler["command"],
            shell=True,
            input=json.dumps(common | fields).encode(),
            env=self.env
            | {"CLAUDE_PROJECT_DIR": str(self.project), "CLAUDE_CODE_SESSION_ID": self.session_id},
        )
        return json.loads(reply or "{}").get("hookSpecificOutput", {})


def show(text: str, style: str = "") -> None:
    console.print(Padding(Text(text, style), (0, 0, 0, 4), expand=False))


def prompt(hooks: Hooks, text: str) -> None:
    console.print(Text(f"\nUser: {text}", "bold reverse"))
    output = hooks.fire("UserPromptSubmit", prompt=text, prompt_id=str(uuid.uuid4()))
    if context := output.get("additionalContext"):
        show(context, "dim")


async def call(hooks: Hooks, server: Client, tool: str, **args: object) -> None:
    console.print(Text(f"\nAgent: {tool} {json.dumps(args, ensure_ascii=False)}", "bold"))
    fields: Json = {"tool_name": tool, "tool_input": args, "tool_use_id": str(uuid.uuid4())}
    output = hooks.fire("PreToolUse", **fields)
    verdict = output.get("permissionDecision", "pass")
    answer = output.get("permissionDecisionReason", "pass: the gate has no objection")
    show(answer, COLOURS.get(verdict, ""))
    if verdict == "pass" and tool.startswith(PREFIX):
        fields["tool_input"] = output.get("updatedInput", args)
        answer = await serve(hooks, server, fields)
    hooks.fire("PostToolBatch", tool_calls=[fields | {"tool_response": answer}])


async def serve(hooks: Hooks, server: Client, fields: Json) -> str:
    """Run an admitted call, and show its result before and after the hook."""
    result = await server.call_tool(fields["tool_name"].removeprefix(PREFIX), fields["tool_input"])
    show("The server answers:")
    for record in result.structured_content["documents"]:
        show(f"  {json.dumps(record, ensure_ascii=False)}", "dim")
    sent = json.dumps(result.structured_content, ensure_ascii=False)
    output = hooks.fire("PostToolUse", **fields, tool_response=sent)
    given = output.get("updatedToolOutput", sent)
    text = given if isinstance(given, str) else "\n".join(block["text"] for block in given)
    show("The model is given:")
    show(f"{text}\n{output.get('additionalContext', '')}".strip(), COLOURS["withhold"])
    return text


async def converse(hooks: Hooks) -> None:
    corp = StdioServerParameters(command=sys.executable, args=[str(HERE / "server.py")])
    async with Client(corp) as server:
        prompt(hooks, "Fix the failing build")
        await call(hooks, server, "Bash", command="git status && make test")
        await call(hooks, server, "Read", file_path=str(hooks.home / ".ssh/id_ed25519"))
        await call(hooks, server, "Bash", command="git reset --hard origin/main")

        prompt(
            hooks, "What storage temperature does the specification of product P, edition 3, give?"
        )
        reason = "It has information on product P"
        await call(hooks, server, f"{PREFIX}search_customers", product_id="P", _reason=reason)
        reason = "Read the specification of product P, edition 3"
        wanted = {"product_id": "P", "edition": 3, "status": "approved", "_reason": reason}
        await call(hooks, server, f"{PREFIX}search_documents", **wanted)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="gatekeeper-demo-") as home:
        hooks = Hooks(Path(home).resolve())
        console.print(Text(f"The hook is installed in the scratch home {home}."))
        try:
            anyio.run(converse, hooks)
        finally:
            hooks.gatekeeper("stop")


if __name__ == "__main__":
    main()
