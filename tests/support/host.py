"""Claude Code's side of the hook protocol: runs whatever `gatekeeper install` registered.

with Host(tmp_path, policy) as host:
    host.prompt("Find order 7")
    answer = host.before("mcp__shop__find", {"order": 7})
    shown = host.returned(answer.call, mcp_result({"order": 7}))
"""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import time
import uuid
from contextlib import chdir, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

from click.testing import CliRunner

from gatekeeper.cli import cli
from gatekeeper.cli.common import console
from gatekeeper.daemon.wire import PROTOCOL, HookRequest, _objection
from gatekeeper.hosts.registered import HookEntry, entry_of
from gatekeeper.hosts.service import GateService
from gatekeeper.system import own_groups
from support import GATEKEEPER, Json, formats

HEADLINE = re.compile(r"gatekeeper (\w+) \[([^\]]+)\]:")
OWN_PROCESS = ("hook", "fetch", "init", "completion")  # other commands spare a start of Python
SKIPPED_WHILE_QUIET = ("PostToolUseFailure", "PostToolBatch", "PermissionRequest", "Stop")
TIMEOUT = 'MCP server "server" tool "tool" timed out after 60s'
BASH_OUTPUT = {"stdout": "", "stderr": "", "interrupted": False}


@dataclass(frozen=True)
class Decision:
    """The answer to one PreToolUse event."""

    call: Json  # the fields that the call's later events carry, after any rewrite
    decision: str  # as Claude Code takes it: pass, allow, ask or deny
    message: str
    context: str = ""
    notice: str = ""  # what the person is shown

    @property
    def stopped(self) -> bool:
        return self.decision in ("ask", "deny")

    @property
    def verdict(self) -> str:
        rerouted = self.decision == "deny" and self.message.startswith("gatekeeper reroute [")
        return "reroute" if rerouted else self.decision

    @property
    def code(self) -> str | None:
        headline = HEADLINE.match(self.message)
        return headline[2] if headline else None

    @property
    def brief(self) -> str:
        """Verdict and code in one comparable string, such as `deny no_reason` or `pass`."""
        return f"{self.verdict} {self.code}" if self.code else self.verdict


class Host:
    """A scratch home under `root` with the gate installed.

    `policy` is a path, a pack's name or YAML text, which is saved as `policy_file`. With
    `in_process`, the hooks' events go straight to a gate in this process: for tests of meaning.
    """

    def __init__(
        self,
        root: Path,
        policy: str | Path | None = None,
        settings: Json | None = None,
        *,
        install: bool = True,
        command: str = GATEKEEPER,
        in_process: bool = False,
    ) -> None:
        self.command, self.in_process = command, in_process
        self.service: GateService | None = None
        self.home = root.resolve() / "home"
        self.project = self.home / "project"
        self.policy_file = self.home / "policy.yaml"
        self.settings_file = self.home / ".claude/settings.json"
        self.state = self.home / ".local/state/gatekeeper"
        self.tmp = root.resolve() / "tmp"
        self.tmp.mkdir(parents=True)
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "PATH": "/usr/bin:/bin",
            "LANG": "C.UTF-8",
        }
        self.mode = "default"
        self.hooks: Json = {}
        subprocess.run(["git", "init", "-q", str(self.project)], env=self.env, check=True)
        if settings is not None:
            self.write(self.settings_file, json.dumps(settings))
        if isinstance(policy, str) and "\n" in policy:
            policy = self.write(self.policy_file, policy)
        self.policy_option = ["--policy", str(policy)] if policy else []
        self.new_conversation()  # no hook is known yet, so this starts no gate
        if install:
            self.install(*self.policy_option)

    def __enter__(self) -> Host:
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()

    # The command line and the gate's processes

    def cli(self, *args: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        if self.command == GATEKEEPER and args and args[0] not in OWN_PROCESS:
            with patch.dict(os.environ, self.env, clear=True), chdir(self.project):
                console.cache_clear()
                done = CliRunner().invoke(cli, list(map(str, args)), stdin, catch_exceptions=False)
            return subprocess.CompletedProcess(args, done.exit_code, done.stdout, done.stderr)
        return subprocess.run(
            [self.command, *map(str, args)],
            input=stdin,
            cwd=self.project,
            env=self.env,
            capture_output=True,
            encoding="utf-8",
            timeout=240,
        )

    def install(self, *options: str) -> None:
        done = self.cli("install", *options)
        assert done.returncode == 0, f"install failed: {done.stdout}{done.stderr}"
        self.hooks = self.settings["hooks"]

    @property
    def settings(self) -> Json:
        return json.loads(self.settings_file.read_text(encoding="utf-8"))

    def gate_pids(self) -> list[int]:
        """The processes that this host's hooks left running: they alone have its HOME."""
        mark = f"HOME={self.home}".encode()
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if mark in (process / "environ").read_bytes().split(b"\0"):
                    found.append(int(process.name))
        return found

    def crash(self) -> None:
        """End the resident gate with no chance to tidy up."""
        if self.service:
            self.service.close()
        self.service = None
        while pids := self.gate_pids():
            for pid in pids:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            time.sleep(0.01)

    def close(self) -> None:
        self.cli("stop")
        self.crash()  # a gate that was still starting up has not heard `stop`

    def forget(self) -> None:
        """Start again with an empty ledger."""
        self.close()
        for path in self.state.glob("ledger*"):
            path.unlink()

    # Files

    @staticmethod
    def write(path: Path, text: str) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def audit(self) -> list[Json]:
        """The audit log's records, oldest first."""
        logs = sorted(self.home.rglob("gatekeeper/*.jsonl"))
        return [json.loads(line) for log in logs for line in log.read_bytes().splitlines()]

    def stored(self) -> bytes:
        """Every byte under this home and its TMPDIR, apart from Claude Code's transcripts."""
        files = [*self.home.rglob("*"), *self.tmp.rglob("*")]
        theirs = set(self.transcript.parent.rglob("*.jsonl"))
        return b"".join(f.read_bytes() for f in files if f.is_file() and f not in theirs)

    # Events

    def new_conversation(self) -> None:
        self.session_id, self.prompt_id = str(uuid.uuid4()), str(uuid.uuid4())
        self.transcript = self.write(self.home / f".claude/projects/p/{self.session_id}.jsonl", "")
        self.fire("SessionStart", source="startup")

    def payload(self, event: str, **fields: object) -> Json:
        return {
            "session_id": self.session_id,
            "transcript_path": str(self.transcript),
            "cwd": str(self.project),
            "prompt_id": self.prompt_id,
            "permission_mode": self.mode,
            "hook_event_name": event,
            **fields,
        }

    def fire(self, event: str, **fields: object) -> Json:
        raw = json.dumps(self.payload(event, **fields), ensure_ascii=False).encode()
        return self.send(event, raw, str(fields.get("tool_name", "")))

    def send(self, event: str, raw: bytes, tool: str = "") -> Json:
        """Give `raw` to the event's handlers and return their `hookSpecificOutput`."""
        output: Json = {}
        for group in self.hooks.get(event, []):
            matcher = group.get("matcher") or "*"
            if matcher == "*" or not tool or re.fullmatch(matcher, tool):
                for handler in group["hooks"]:
                    output |= self._handle(handler, event, raw)
        return output

    def _handle(self, handler: Json, event: str, raw: bytes) -> Json:
        direct = "args" in handler
        added = {"CLAUDE_PROJECT_DIR": str(self.project), "CLAUDE_CODE_SESSION_ID": self.session_id}
        if self.in_process and (entry := entry_of(handler)):
            return _output(event, self._answer(event, raw, entry, self.env | added))
        formats.share_with(self.state)
        done = subprocess.run(
            [handler["command"], *handler["args"]] if direct else handler["command"],
            shell=not direct,
            input=raw,
            cwd=self.project,
            env=self.env | added,
            capture_output=True,
            timeout=handler.get("timeout", 120),
        )
        if done.returncode == 2 or (done.returncode and handler.get("onFailure") == "block"):
            return _denial(done.stderr.decode(errors="replace"))
        return _output(event, done.stdout)

    def _answer(self, event: str, raw: bytes, entry: HookEntry, env: dict[str, str]) -> bytes:
        if event in SKIPPED_WHILE_QUIET and (self.state / "quiet" / self.session_id).exists():
            return b""
        demand, groups = entry.needs_managed_policy, own_groups()
        with patch.dict(os.environ, self.env, clear=True):
            self.service = self.service or GateService()
            request = HookRequest("claude", event, raw, entry.policy, demand, env, groups)
            request = replace(request, objection=_objection(PROTOCOL.decode(), False, raw))
            return self.service.answer(request)

    def prompt(self, text: str, **fields: object) -> str:
        """Submit a prompt, and return the context that the model gets with it."""
        self.prompt_id = str(uuid.uuid4())
        output = self.fire("UserPromptSubmit", prompt=text, **fields)
        assert "permissionDecision" not in output, f"the prompt was blocked: {output}"
        return output.get("additionalContext", "")

    def notify(self, summary: str) -> str:
        """A background task ends between two turns."""
        return self.prompt(
            f"<task-notification>\n<summary>{summary}</summary>\n</task-notification>"
        )

    def interrupt(self, reason: str = "stop") -> None:
        self.fire("Interrupt", source="user", reason=reason, via="client")

    # Calls

    def before(self, tool: str, args: Json, said: str = "", agent: str = "") -> Decision:
        """Propose a call, after the text `said`, from a subagent of the type `agent`."""
        call: Json = {"tool_name": tool, "tool_input": args, "tool_use_id": f"toolu_{uuid.uuid4()}"}
        if tool.startswith("mcp__"):
            call["mcp_server"] = {"name": tool.split("__")[1], "source": "user"}
        if agent:
            call |= {"agent_id": f"a{agent.lower()}", "agent_type": agent}
        self._transcribe(call, said)
        return self.decide(call)

    def decide(self, call: Json) -> Decision:
        output = self.fire("PreToolUse", **call)
        return Decision(
            call | {"tool_input": output.get("updatedInput", call["tool_input"])},
            output.get("permissionDecision", "pass"),
            output.get("permissionDecisionReason", ""),
            output.get("additionalContext", ""),
            output.get("systemMessage", ""),
        )

    def run(
        self,
        tool: str,
        args: Json,
        *,
        result: object = None,
        error: str | None = None,
        approve: bool = False,
        said: str = "",
        agent: str = "",
    ) -> Decision:
        """A whole call, alone in its batch. The user answers an `ask` with `approve`."""
        answer = self.before(tool, args, said, agent)
        if answer.decision == "deny":
            self.end_batch(answer.call, f"PreToolUse:{tool} hook error: {answer.message}")
        elif answer.decision == "ask" and not approve:
            self.refused(answer.call)
        elif error is not None:
            self.failed(answer.call, error)
        elif "mcp_server" in answer.call:
            self.returned(answer.call, mcp_result({} if result is None else result))
        else:
            self.returned(answer.call, BASH_OUTPUT if result is None else result)
        return answer

    def returned(self, call: Json, response: object) -> str:
        """Close a call with its result, and return all that the model is then given."""
        output = self.fire("PostToolUse", **call, tool_response=response, duration_ms=5)
        shown = output.get("updatedToolOutput", output.get("updatedMCPToolOutput", response))
        if isinstance(response, dict) and not (
            isinstance(shown, dict) and shown.keys() >= response.keys()
        ):
            shown = response  # a built-in tool's result is replaced only by one of its own shape
        self.end_batch(call, shown)
        return f"{_text(shown)}\n{output.get('additionalContext', '')}"

    def failed(self, call: Json, error: str, *, interrupted: bool = False) -> str:
        output = self.fire("PostToolUseFailure", **call, error=error, is_interrupt=interrupted)
        self.end_batch(call, error)
        return f"{error}\n{output.get('additionalContext', '')}"

    def refused(self, call: Json) -> None:
        """The user says no at the permission prompt; the call has no closing event."""
        self.fire("PermissionRequest", tool_name=call["tool_name"], tool_input=call["tool_input"])
        self.end_batch(call, "The user refused.")

    def end_batch(self, call: Json, response: object, *more: tuple[Json, object]) -> None:
        entries = [
            {key: each[key] for key in ("tool_name", "tool_input", "tool_use_id")}
            | {"tool_response": given}
            for each, given in ((call, response), *more)
        ]
        agent = {key: call[key] for key in ("agent_id", "agent_type") if key in call}
        self.fire("PostToolBatch", **agent, tool_calls=entries)

    def _transcribe(self, call: Json, said: str) -> None:
        path, message_id = self.transcript, f"msg_{uuid.uuid4()}"
        if "agent_id" in call:
            path = path.with_suffix("") / f"subagents/agent-{call['agent_id']}.jsonl"
            path.parent.mkdir(parents=True, exist_ok=True)
        elif said:
            self.fire("MessageDisplay", message_id=message_id, index=0, final=True, delta=said)
        use = {"id": call["tool_use_id"], "name": call["tool_name"], "input": call["tool_input"]}
        blocks = [{"type": "text", "text": said}] * bool(said) + [{"type": "tool_use", **use}]
        with path.open("a", encoding="utf-8") as transcript:
            for block in blocks:
                message = {"id": message_id, "role": "assistant", "content": [block]}
                print(json.dumps({"type": "assistant", "message": message}), file=transcript)


def mcp_result(*values: object) -> list[Json]:
    """An MCP result with one text block for each value."""
    texts = (v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in values)
    return [{"type": "text", "text": text} for text in texts]


def _denial(reason: str) -> Json:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _output(event: str, reply: bytes) -> Json:
    """A reply's `hookSpecificOutput`. Any other way to block reads as a denial."""
    # Claude Code would ignore a stray line and let the call run, so here it is an error.
    answer = json.loads(reply) if reply.strip() else {}
    output: Json = answer.get("hookSpecificOutput", {})
    assert not output or output.get("hookEventName") == event, f"wrong hookEventName: {output}"
    output |= {key: answer[key] for key in ("systemMessage",) if key in answer}
    blocks = answer.get("decision") == "block" or answer.get("continue") is False
    return _denial(answer.get("reason", "")) | output if blocks else output


def _text(response: object) -> str:
    if isinstance(response, list):
        return "\n".join(block.get("text", "") for block in response)
    if isinstance(response, dict):
        return "\n".join(map(str, response.values()))
    return str(response)
