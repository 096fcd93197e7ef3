"""The patches of the `apply_patch` tool, as a call of Edit or Write on each file that they name."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from gatekeeper.core.events import BadEvent

# The hosts forgive space around a header, so a line of context that looks like one counts too.
_HEADER = re.compile(r"\s*\*\*\* (Add File|Update File|Delete File|Move to):(.*)", re.DOTALL)


def patch_call(patch: object) -> tuple[str, dict[str, Any]]:
    """Edit if it only changes lines. Write if it adds, deletes or moves a file, which can lose one.

    The arguments are those of that tool, with `deleted` and `moved` for the paths that go.
    """
    if not isinstance(patch, str):
        raise BadEvent("the patch is missing, or is not text")
    named: dict[str, list[str]] = {"file_path": [], "deleted": [], "moved": []}
    lines: dict[str, list[str]] = {"+": [], "-": []}
    kinds = set()
    for line in patch.split("\n"):
        if header := _HEADER.fullmatch(line):
            kinds.add(kind := header[1])
            if kind == "Move to":
                named["moved"] += named["file_path"][-1:]
            named["deleted" if kind == "Delete File" else "file_path"].append(header[2].strip())
        elif line[:1] in lines:
            lines[line[0]].append(line[1:])
    if not kinds:
        raise BadEvent("the patch names no file; it needs a line such as `*** Update File: PATH`")
    args: dict[str, Any] = {key: paths for key, paths in named.items() if paths}
    if len(named["file_path"]) == 1:
        args["file_path"] = named["file_path"][0]
    added, removed = "\n".join(lines["+"]), "\n".join(lines["-"])
    if kinds == {"Update File"}:
        return "Edit", args | {"old_string": removed, "new_string": added}
    return "Write", args | {"content": added, "old_string": removed}


def paths_that_go(args: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each with an effect. What is moved can be read under its new name, so that is a read too."""
    effects = (("delete", "deleted"), ("read", "moved"), ("delete", "moved"))
    listed = ((effect, args.get(key)) for effect, key in effects)
    return [(e, str(path)) for e, paths in listed if isinstance(paths, list) for path in paths]
