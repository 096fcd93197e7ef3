"""The text of a script that is about to run, and whether it is as it was committed."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache

from gatekeeper.core.acts import PathRoots
from gatekeeper.core.paths import is_within
from gatekeeper.facts.tracking import is_committed
from gatekeeper.shell import ReadScript, ScriptText

_MAX_BYTES = 4_000_000
_DEPENDENCIES = frozenset({"node_modules", "site-packages", "dist-packages"})
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/opt", "/etc", "/nix", "/snap", "/Applications")


def scripts_on_disk(roots: PathRoots, first_commit: Callable[[str], str | None]) -> ReadScript:
    """For one call. `first_commit` gives, for a file, the commit that the conversation began at."""

    @cache
    def read(path: str) -> ScriptText | None:
        path = os.path.realpath(path)
        content = None if _is_installed(path, roots) else _content(path)
        if content is None:
            return None
        is_trusted = is_committed(path, content, first_commit(path))
        return ScriptText(content.decode(errors="replace"), is_trusted)

    return read


def stated_scripts(root: str, texts: Mapping[str, str]) -> ReadScript:
    """Only these, by their paths from `root`."""
    return {
        os.path.normpath(os.path.join(root, name)): ScriptText(text) for name, text in texts.items()
    }.get


def _content(path: str) -> bytes | None:
    with suppress(OSError, ValueError):
        if stat.S_ISREG(os.stat(path).st_mode) and not is_within(path, "/proc"):
            with open(path, "rb") as file:
                head = file.read(200)
                return None if b"\0" in head else head + file.read(_MAX_BYTES)
    return None


def _is_installed(path: str, roots: PathRoots) -> bool:
    """Whether it is a dependency's, the system's, or a tool's in a hidden folder of the home."""
    environment = os.path.join(os.path.dirname(os.path.dirname(path)), "pyvenv.cfg")
    if not _DEPENDENCIES.isdisjoint(path.split("/")) or os.path.exists(environment):
        return True
    if any(is_within(path, folder) for folder in (*roots.project, *roots.claude)):
        return False
    is_hidden = any(path.startswith(f"{home}/.") for home in roots.home)
    return is_hidden or any(is_within(path, folder) for folder in _SYSTEM)
