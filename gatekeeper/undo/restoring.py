"""Puts a copy's files back, after keeping what they replace."""

from __future__ import annotations

import os
import secrets
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from gatekeeper.core.paths import ancestors
from gatekeeper.facts.git import Git, NoAnswer, environment
from gatekeeper.facts.listing import is_folder
from gatekeeper.facts.repository import Repository
from gatekeeper.facts.tracking import head_commit, is_blob
from gatekeeper.folders import StateError
from gatekeeper.store.copies import Copy, KeptPath, Origin, UndoStore, entry_of, stamp_of

_CHUNK = 2**20


class Restored(NamedTuple):
    done: list[KeptPath]
    failed: list[tuple[KeptPath, str]]  # each with the reason
    replaced: Copy | None  # undoing this one undoes the undo


def pending(copy: Copy) -> Iterator[KeptPath]:
    """The entries that an undo would act on now."""
    untouched = copy.untouched
    for number, entry in enumerate(copy.entries):
        if number in untouched and os.path.lexists(entry.path):
            continue
        if not _is_in_place(copy, entry):
            yield entry


def restore(store: UndoStore, copy: Copy) -> Restored:
    entries = sorted(pending(copy), key=lambda entry: (bool(entry.text), entry.path))
    files = [entry for entry in entries if entry.kind != "stash"]
    replaced, unread = store.keep(Origin(f"undo {copy.id}", copy.origin.project), _present(files))
    if unread:
        if replaced:
            replaced.remove()
        raise StateError(f"{unread[0].path} cannot be read, so it could not be kept. Move it away")
    result = Restored([], [], replaced)

    def put(entries: Iterable[KeptPath], exported: dict[str, str]) -> None:
        for entry in entries:
            try:
                _put(copy, entry, exported)
                result.done.append(entry)
            except (OSError, StateError, NoAnswer) as error:
                result.failed.append((entry, getattr(error, "strerror", None) or str(error)))

    put((each for each in reversed(entries) if each.kind == "absent"), {})
    put((each for each in entries if each.kind not in ("absent", "committed")), {})
    committed = [each for each in entries if each.kind == "committed"]
    with tempfile.TemporaryDirectory(dir=store.folder, prefix=".") as scratch:
        put(committed, _export(committed, copy.origin.project, scratch))  # a submodule is back now
    for entry in reversed(result.done):  # last, as a folder's own mode may forbid writing in it
        if entry.kind == "folder":
            os.chmod(entry.path, entry.mode)
    return result


def _is_in_place(copy: Copy, entry: KeptPath) -> bool:
    if entry.kind == "stash":
        with suppress(NoAnswer):
            return any(each.id == entry.text for each in Repository(entry.path).stashes())
        return False
    try:
        status = os.lstat(entry.path)
        now = entry_of(entry.path, status)
        if entry.kind == "link":
            return os.readlink(entry.path) == entry.text
        if entry.kind == "folder":
            return now.kind == "folder"
        if entry.kind == "absent" or not stat.S_ISREG(status.st_mode) or now.mode != entry.mode:
            return False
        if stamp_of(status) == entry.stamp:
            return True
        with open(entry.path, "rb") as file:
            if entry.kind == "committed":
                return now.size == entry.stamp[0] and is_blob(file.read(), entry.text)
            same = (file.read(len(chunk)) == chunk for chunk in copy.content(entry))
            return now.size == entry.size and all(same)
    except (OSError, StateError):
        return entry.kind == "absent"


def _present(entries: Iterable[KeptPath]) -> list[KeptPath]:
    """What is now at those paths, and in the way of their folders."""
    found: dict[str, KeptPath] = {}
    for entry in entries:
        if blocker := _blocker(entry.path):
            found[blocker] = entry_of(blocker, os.lstat(blocker))
        elif not os.path.lexists(entry.path):
            found[entry.path] = KeptPath(entry.path, "absent")
        else:
            # A folder that an undo made goes only if it is empty, so its files need no copy.
            is_tree = is_folder(entry.path) and entry.kind != "absent"
            for path in (entry.path, *map(str, Path(entry.path).rglob("*") if is_tree else ())):
                status = os.lstat(path)
                if stat.S_IFMT(status.st_mode) in (stat.S_IFREG, stat.S_IFLNK, stat.S_IFDIR):
                    found[path] = entry_of(path, status)
    return list(found.values())


def _blocker(path: str) -> str | None:
    """A file or link that stands where one of the path's folders was."""
    folder = os.path.dirname(path)
    if os.path.realpath(folder) == folder and os.path.isdir(folder):
        return None
    above = (each for each in reversed(ancestors(folder)) if each)
    return next((each for each in above if os.path.lexists(each) and not is_folder(each)), None)


def _put(copy: Copy, entry: KeptPath, exported: dict[str, str]) -> None:
    path = entry.path
    if entry.kind == "stash":
        Git(path).ask("stash", "store", "-m", entry.detail, entry.text)
        return
    if entry.kind == "absent":
        if not _blocker(path):
            with suppress(OSError) if is_folder(path) else suppress(FileNotFoundError):
                (os.rmdir if is_folder(path) else os.unlink)(path)
        return
    if blocker := _blocker(path):
        os.unlink(blocker)
    if entry.kind == "folder":
        if os.path.lexists(path) and not is_folder(path):
            os.unlink(path)
        os.makedirs(path, exist_ok=True)
        return
    os.makedirs(os.path.dirname(path), exist_ok=True)
    new = f"{os.path.dirname(path)}/.gatekeeper-undo-{secrets.token_hex(4)}"
    try:
        _make(copy, entry, new, exported)
        if is_folder(path):
            shutil.rmtree(path)
        if _has_other_names(path) and entry.kind != "link" and _is_same_file(path, entry):
            shutil.copy(new, path)  # so that its hard links get the old content too
        else:
            os.replace(new, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(new)


def _has_other_names(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path) and os.stat(path).st_nlink > 1


def _is_same_file(path: str, entry: KeptPath) -> bool:
    return os.stat(path).st_ino == entry.stamp[-1] and not (entry.kind == "file" and entry.text)


def _make(copy: Copy, entry: KeptPath, new: str, exported: dict[str, str]) -> None:
    if entry.kind == "link":
        os.symlink(entry.text, new)
        return
    if entry.kind == "file" and entry.text and _is_in_place(copy, entry._replace(path=entry.text)):
        os.link(entry.text, new)
        return
    with open(new, "xb", opener=partial(os.open, mode=0o600)) as file:
        if entry.kind == "file":
            file.writelines(copy.content(entry))
        elif os.path.isfile(exported[entry.path]):
            with open(exported[entry.path], "rb") as source:
                shutil.copyfileobj(source, file, _CHUNK)
        else:
            raise StateError("git no longer has it")
        os.fchmod(file.fileno(), entry.mode)


def _export(entries: list[KeptPath], project: str, scratch: str) -> dict[str, str]:
    """Where git has written each committed file, with the line endings and filters of a checkout.

    The person has asked for this, so here the repository's filters do run. Its index is not used.
    """
    places: dict[str, str] = {}
    by_root = groupby(sorted(entries, key=lambda entry: entry.detail), lambda entry: entry.detail)
    for number, (root, group) in enumerate(by_root):
        names = {entry.path[len(root) + 1 :]: entry for entry in group}
        places |= {entry.path: f"{scratch}/{number}/{name}" for name, entry in names.items()}
        listed = "".join(f"100644 {entry.text}\t{name}\0" for name, entry in names.items())
        env = environment() | {"GIT_INDEX_FILE": f"{scratch}/{number}.index"}
        # A worktree that has been removed shared its objects with the project.
        folder = root if head_commit(root) and os.path.lexists(f"{root}/.git") else project
        git = ["git", "-C", folder, "-c", "core.splitIndex=false", "-c", "core.fsmonitor="]
        run = partial(subprocess.run, env=env, capture_output=True)
        with suppress(OSError):
            run([*git, "update-index", "-z", "--index-info"], input=os.fsencode(listed))
            run([*git, "checkout-index", "--all", f"--prefix={scratch}/{number}/"])
    return places
