"""Roles of words that are posted to a repository's issues, pull requests or comments."""

from __future__ import annotations

from gatekeeper.core.acts import POSTED
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.values import HOLE, Value, is_local_data


def texts(call: ProgramCall, values: list[Value] | tuple[Value, ...]) -> None:
    if is_local_data(values):
        _post(call)


def files(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        call.read(value, tags={POSTED})
        if content := call.contents(value):
            texts(call, content)
        elif value.text != "-":
            _post(call)


def _post(call: ProgramCall) -> None:
    if not call.declares("send"):
        return
    named = call.values("forge")[-1:] or call.scope.variables.get("GH_REPO", ())
    for repository in [value.text.replace(HOLE, "…") for value in named] or [""]:
        by = call.by._replace(posted_to=repository)
        call.findings.add("send", call.scope, by, tags={POSTED})
    call.effects.add("send")
