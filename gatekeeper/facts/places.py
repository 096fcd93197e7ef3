"""What the disk says of the files that a call writes."""

from __future__ import annotations

import os
from collections.abc import Iterable

from gatekeeper.core.acts import UNRESOLVED, Act, PathRoots
from gatekeeper.core.paths import ancestors, is_within_any

_MOST_FILES = 64  # past that, the rest count as existing, which only restricts


def written_files(acts: Iterable[Act]) -> list[str]:
    plain = (e for e in acts if e.effect == "write" and not e.is_elsewhere and not e.tree)
    paths = (each.landing for each in plain if UNRESOLVED not in each.tags)
    return list(dict.fromkeys(path for path in paths if path and "*" not in path))[:_MOST_FILES]


def new_files(paths: Iterable[str]) -> frozenset[str]:
    return frozenset(path for path in paths if not os.path.lexists(path))


def other_repositories(paths: Iterable[str], roots: PathRoots) -> frozenset[str]:
    """Those that hold a file outside the project."""
    outside = (path for path in paths if not is_within_any(path, roots.project))
    folders = {folder for path in outside for folder in ancestors(path)[1:-1][-16:]}
    return frozenset(each for each in folders if os.path.lexists(f"{each}/.git"))
