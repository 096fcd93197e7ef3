"""Sends one call through an installed hook, as its host would."""

from __future__ import annotations

import json
import os
import subprocess
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from gatekeeper.core.model import Builtin
from gatekeeper.core.verdicts import printable
from gatekeeper.folders import state_folder
from gatekeeper.host import DEFAULT_HOST, Host, load_host
from gatekeeper.hosts.diagnosis.findings import ERROR, OK, WARNING, Diagnosis
from gatekeeper.hosts.installation import TIMEOUT
from gatekeeper.hosts.reading import text_at, value_at
from gatekeeper.hosts.registered import command_of
from gatekeeper.hosts.registrations import Registration
from gatekeeper.store.log_lines import PROBE_SESSION
from gatekeeper.store.log_reader import LogReader

_EVENT = "PreToolUse"
_LOOK_BACK = 1000  # records


def send_call(own: Registration, *, is_explained: bool) -> Diagnosis:
    """`is_explained`: an error has been found already that would account for a failure."""
    installation, repair = own.installation, own.repair
    host = load_host(installation.host)
    handler = own.handlers.get(_EVENT, [{}])[0]
    # A repository's settings are a stranger's text, so only what `install` writes is run.
    is_theirs = installation.scope in ("project", "local")
    written = replace(installation, scope="project").handler(_EVENT, own.entries[0])
    if not handler or (is_theirs and command_of(handler) != command_of(written)):
        text = f"No call was sent: {installation.path} lacks the hook that `install` writes."
        return Diagnosis(WARNING, "call_not_sent", text, repair)
    if cause := _failure(host, command_of(handler)):
        cause = printable(" ".join(cause.splitlines()), 400)
        text = f"A call through the hook in {installation.path} failed: {cause}"
        repair = "Repair the errors above first." if is_explained else repair
        return Diagnosis(ERROR, "call_failed", text, repair)
    whose = f" of {host.title}" * (installation.host != DEFAULT_HOST)
    text = f"A call went through the {installation.scope} hook{whose} and was logged."
    return Diagnosis(OK, "call", text)


def _failure(host: Host, command: str) -> str | None:
    call_id, folder = f"doctor-{os.urandom(6).hex()}", os.getcwd()
    event = {"hook_event_name": _EVENT, "session_id": PROBE_SESSION, "cwd": folder}
    call = {"tool_name": _idle_tool(host), "tool_input": {}, "tool_use_id": call_id}
    try:
        done = subprocess.run(
            command,
            shell=True,
            input=json.dumps(event | call).encode(),
            env={**os.environ, host.project_variable: folder},
            capture_output=True,
            timeout=TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        return "it did not answer in time."
    except (OSError, ValueError) as error:
        return f"it could not be started ({error})."
    if done.returncode:
        last = done.stderr.decode(errors="replace").strip().splitlines()[-1:]
        return " ".join([f"it ended with status {done.returncode}.", *last])
    try:
        reply = json.loads(done.stdout or "{}")
    except ValueError:
        return "its answer is not JSON, and the host would let the call run."
    reason = text_at(value_at(reply, "hookSpecificOutput") or reply, "permissionDecisionReason")
    if "[gate_error]" in reason:
        return reason
    return None if _is_logged(call_id) else "it answered, but the gate logged no decision."


def _idle_tool(host: Host) -> str:
    """One with no target meets no purpose, and spends no budget."""
    bare = (e for e in host.tools().values() if e.builtin == Builtin() and not e.worst.target)
    return next(bare).name


def _is_logged(call_id: str) -> bool:
    with suppress(OSError), LogReader(state_folder()) as log:
        return any(each.text("call") == call_id for each in islice(log.newest_first(), _LOOK_BACK))
    return False
