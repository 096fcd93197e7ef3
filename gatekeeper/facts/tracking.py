"""What git knows of single files, and where it pushes. With no answer, each takes the worse one."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress

from gatekeeper.facts.git import Git, NoAnswer, work_tree


def head_commit(folder: str) -> str | None:
    """The commit that is checked out in `folder`."""
    with suppress(NoAnswer):
        if work_tree(folder):
            return Git(folder).ask("rev-parse", "--verify", "HEAD").strip()
    return None


def is_committed(path: str, content: bytes, commit: str | None) -> bool:
    """Whether `commit` has this very content at `path`, line endings apart."""
    blob = committed_blob(path, commit)
    return bool(blob) and (is_blob(content, blob) or is_blob(content.replace(b"\r\n", b"\n"), blob))


def committed_blob(path: str, commit: str | None) -> str:
    """Git's name for what `commit` has at `path`. Empty if it has nothing there."""
    folder, name = os.path.split(os.path.realpath(path))
    with suppress(NoAnswer):
        if commit and work_tree(folder):
            return Git(folder).ask("rev-parse", "--verify", f"{commit}:./{name}").strip()
    return ""


def is_blob(content: bytes, blob: str) -> bool:
    """Whether `blob` is git's name for `content`."""
    digest = hashlib.sha1 if len(blob) == 40 else hashlib.sha256
    return digest(b"blob %d\0%b" % (len(content), content)).hexdigest() == blob


def is_ignored(path: str) -> bool | None:
    """Whether git ignores `path`, which need not exist. None outside a repository."""
    path = os.path.realpath(path)
    if (root := work_tree(os.path.dirname(path))) is None:
        return None
    with suppress(NoAnswer):
        return bool(Git(root).ask("check-ignore", "-z", "--stdin", stdin=f"{path}\0", ok=(0, 1)))
    return False


def remotes(folder: str) -> dict[str, list[str]]:
    """Each remote of the repository that holds `folder`, with its URLs."""
    found: dict[str, list[str]] = {}
    with suppress(NoAnswer):
        for key, values in Git(folder).settings.items() if work_tree(folder) else ():
            name, _, last = key.removeprefix("remote.").rpartition(".")
            if key.startswith("remote.") and last in ("url", "pushurl"):
                found.setdefault(name, []).extend(values)
    return found
