"""Roles of words that configure a program: some name a command to run, or a place to push to."""

from __future__ import annotations

import re

from gatekeeper.core.acts import SENT_LATER
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.roles import network, running
from gatekeeper.shell.roles.git import NAMES
from gatekeeper.shell.values import HOLE, Value

_URL_IN_SETTING = re.compile(r"(?:^|\b(?:https?|ssh|git):)//([^\s,/]++)")
_REMOTE_URL = re.compile(r"remote\.(.+)\.(?:push)?url", re.IGNORECASE)


def given(call: ProgramCall, values: list[Value]) -> None:
    for value in values:
        key, _, text = value.text.partition("=")
        _judge_loss(call, value.text if "=" in value.text else f"{key}=true")
        if not NAMES.has("harmless", key.lower()) and text not in ("", "cat", "true", "false"):
            call.add("execute", note=f"the setting {Value(key).shown[:60]} may name a command")
            _follow(call, key, value.with_text(text))


def stored(call: ProgramCall, values: list[Value]) -> None:
    """A stored command is judged now, as the gate will not see it when it runs."""
    if len(values) > 1:
        _judge_loss(call, f"{values[-2].text}={values[-1].text}")
        _follow(call, values[-2].text, values[-1])
        addresses(call, values)


def remote(call: ProgramCall, values: list[Value]) -> None:
    if len(values) > 1:
        call.findings.remotes[values[0].text] = values[1]
        _keep(call, values[1].text if network.is_remote(values[1]) else "")


def addresses(call: ProgramCall, values: list[Value]) -> None:
    for value in values if call.declares("write") else ():
        for url in _URL_IN_SETTING.findall(value.text):
            _keep(call, "https://" + NAMES.pattern(r"(?i)\.{follows_url}$").sub("", url))


def _keep(call: ProgramCall, address: str) -> None:
    """A plain `git push` or `npm install` will send any secret that is stored with the address."""
    if host := address and network.host_of(address):
        call.findings.add("write", call.scope, call.by, tags={SENT_LATER}, host=host)
        call.findings.acts[-1] = call.findings.acts[-1]._replace(target=call.by.target)


def _judge_loss(call: ProgramCall, setting: str) -> None:
    """Some settings do what `push --force` or `gc --prune=now` does."""
    if NAMES.has("loses_history", setting.lower()):
        call.add("destroy", {"history"}, f"it sets {Value(setting).shown[:60]}")


def _follow(call: ProgramCall, key: str, value: Value) -> None:
    if url := _REMOTE_URL.fullmatch(key):
        call.findings.remotes[url[1]] = value
    elif value.text.startswith(HOLE):
        return
    elif value.text.startswith("!") or NAMES.has("holds_command", key.lower()):
        running.hooks(call, [value.with_text(value.text.removeprefix("!"))])
    elif key.lower().startswith("alias."):
        running.hooks(call, [value.with_text(f"{call.by.command[0]} {value.text}")])
