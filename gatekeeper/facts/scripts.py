"""The text of a script that is about to run, and whether it is as it was committed."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from gatekeeper.core.acts import PathRoots
from gatekeeper.core.paths import is_within
from gatekeeper.facts.git import work_tree
from gatekeeper.facts.tracking import is_committed
from gatekeeper.shell import ReadScript, ScriptText

_MAX_BYTES = 4_000_000
_DEPENDENCIES = frozenset({"node_modules", "site-packages", "dist-packages"})
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/opt", "/etc", "/nix", "/snap", "/proc", "/sys")


def scripts_on_disk(roots: PathRoots, began: Callable[[], tuple[float, str | None]]) -> ReadScript:
    """For one call. `began` gives the conversation's start, and the project's commit then."""

    @cache
    def read(path: str) -> ScriptText | None:
        with suppress(OSError, ValueError):
            status, path = os.stat(path), os.path.realpath(path)
            if stat.S_ISREG(status.st_mode) and not _is_installed(path, roots):
                content = _content(path)
                time, commit = began()
                is_other = work_tree(path) not in [*map(os.path.realpath, roots.project[:1])]
                if is_other and status.st_ctime < time:
                    commit = "HEAD"  # of another repository, whose start was not noted
                is_trusted = bool(content) and is_committed(path, content, commit)
                return ScriptText(content.decode(errors="replace"), is_trusted)
        return None

    return read


def _content(path: str) -> bytes:
    """Nothing, of a compiled program."""
    with open(path, "rb") as file:
        head = file.read(200)
        return b"" if b"\0" in head else head + file.read(_MAX_BYTES)


def _is_installed(path: str, roots: PathRoots) -> bool:
    """Whether it is a dependency's, the system's, or a tool's in a hidden folder of the home."""
    environment = os.path.join(os.path.dirname(os.path.dirname(path)), "pyvenv.cfg")
    if not _DEPENDENCIES.isdisjoint(path.split("/")) or os.path.exists(environment):
        return True
    if any(is_within(path, folder) for folder in (*roots.project, *roots.claude)):
        return False
    is_hidden = any(path.startswith(f"{home}/.") for home in roots.home)
    return is_hidden or any(is_within(path, folder) for folder in _SYSTEM)
