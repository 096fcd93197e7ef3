"""Which hooks in a host's settings are ours, and what they were installed with."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from gatekeeper.daemon.wire import NEEDS_MANAGED_POLICY

OPENING = "set -- "  # then the hook's arguments: event, policy, host and what it demands
# Codex gives a command to the user's own shell, which may not be a POSIX one.
IN_SH = "exec /bin/sh -c "
# For a host that does not say so itself: where it started the hook, and its own process.
HOOK_FOLDER, HOOK_PARENT = "GATEKEEPER_HOOK_FOLDER", "GATEKEEPER_HOOK_PARENT"
FROM_PATH = 'gatekeeper hook "$@"'


class HookEntry(NamedTuple):
    policy: str | None  # a relative path starts at the project
    needs_managed_policy: bool = False
    is_old: bool = False  # it has `args`, which other agents drop


def registered_policies(settings: Mapping[str, Any]) -> list[str | None]:
    """Each distinct --policy of our hooks in one settings file. None stands for a hook without."""
    return list(dict.fromkeys(entry.policy for entry in _entries(settings)))


def needs_managed_policy(settings: Mapping[str, Any]) -> bool:
    """Whether our hooks were installed beside a managed policy, which must then be there."""
    return any(entry.needs_managed_policy for entry in _entries(settings))


def handlers_in(settings: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any], Any]]:
    """Every handler, with its event and its group or itself. The settings may have any shape."""
    hooks = settings.get("hooks")
    for event, groups in hooks.items() if isinstance(hooks, dict) else ():
        for group in groups if isinstance(groups, list) else ():
            handlers = group.get("hooks", [group]) if isinstance(group, dict) else None
            for handler in handlers if isinstance(handlers, list) else ():
                yield event, group, handler


def command_of(handler: Mapping[str, Any]) -> Any:
    return handler.get("command", handler.get("bash"))


def entry_of(handler: Any) -> HookEntry | None:
    """None if the handler is not ours."""
    if not isinstance(handler, dict):
        return None
    command, arguments = command_of(handler), handler.get("args")
    if isinstance(arguments, list):
        return _old_entry(list(map(str, arguments)))
    if isinstance(command, str) and command.startswith((OPENING, IN_SH)) and FROM_PATH in command:
        return _entry(command)
    return None


def _entries(settings: Mapping[str, Any]) -> Iterator[HookEntry]:
    return filter(None, (entry_of(handler) for _, _, handler in handlers_in(settings)))


@lru_cache(maxsize=256)
def _entry(command: str) -> HookEntry | None:
    try:
        script = shlex.split(command)[-1] if command.startswith(IN_SH) else command
        lexer = shlex.shlex(script.removeprefix(OPENING), posix=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        _, policy, host = (lexer.get_token() or "" for _ in range(3))
        demand = "" if host.endswith(";") else lexer.get_token()
    except ValueError:
        return None
    if not script.startswith(OPENING):
        return None
    return HookEntry(policy or None, demand == f"{NEEDS_MANAGED_POLICY};")


def _old_entry(words: list[str]) -> HookEntry | None:
    """Its script is followed by a folder or a name, the event, and the policy if there is one."""
    for index, word in enumerate(words):
        if "import gatekeeper_client" in word or "exec gatekeeper hook" in word:
            return HookEntry("".join(words[index + 3 : index + 4]) or None, is_old=True)
    return None
