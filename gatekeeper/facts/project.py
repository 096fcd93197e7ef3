"""Finds the folders that `{project}` and `{tmp}` stand for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from gatekeeper.core.paths import ancestors, is_within
from gatekeeper.policy.files import Files


class Worktrees(NamedTuple):
    """Of a conversation that began in a linked worktree."""

    own: tuple[str, ...]  # each as it is spelt, and with its symlinks resolved
    others: tuple[str, ...]

    def with_own(self, folder: str) -> Worktrees:
        own = spellings([folder]) if os.path.isfile(f"{folder}/.git") else ()
        return Worktrees(self.own + own, tuple(each for each in self.others if each not in own))


def spellings(paths: Iterable[str]) -> tuple[str, ...]:
    """Each path as it is spelt, and with its symlinks resolved."""
    both = (each for path in paths for each in (os.path.normpath(path), os.path.realpath(path)))
    return tuple(dict.fromkeys(both))


def narrow(folders: Iterable[str], home: str) -> tuple[str, ...]:
    """The spellings of those folders that are neither the home folder nor above it."""
    real_home = os.path.realpath(home)
    return spellings(
        folder
        for folder in folders
        if "\0" not in folder and not is_within(real_home, os.path.realpath(folder).rstrip("/"))
    )


def repository(folder: str, home: str, files: Files) -> str:
    """The repository that holds `folder`, or else `folder`. One at the home folder is ignored."""
    for each in ancestors(folder):
        if not narrow([each or "/"], home):
            break
        try:
            files.read(f"{each}/.git")
        except IsADirectoryError:
            return each
        except OSError:
            continue
        return each
    return folder


def is_in_a_repository(folder: str, home: str, files: Files) -> bool:
    """Not counting hidden ones, in which programs keep their own code, settings and passwords."""
    real = os.path.realpath(folder.replace("\0", ""))
    below_home = real.removeprefix(os.path.realpath(home))
    root = repository(real, home, files)
    return "/." not in below_home and os.path.isdir(real) and os.path.lexists(f"{root}/.git")


def _git_folder(root: str, files: Files) -> str:
    with suppress(OSError):  # in a linked worktree `.git` is a file that points to the main one
        own = _pointed_to(files, f"{root}/.git", root)
        if _pointed_to(files, f"{own}/gitdir", own) == os.path.realpath(f"{root}/.git"):
            return _pointed_to(files, f"{own}/commondir", own)
    return f"{root}/.git"


def main_worktree(root: str, files: Files) -> str:
    return os.path.realpath(_git_folder(root, files).removesuffix("/.git"))


def worktrees(root: str, files: Files) -> list[str]:
    """The other working trees of the repository at `root`."""
    git = _git_folder(root, files)
    found = [os.path.dirname(git)] * (os.path.basename(git) == ".git")
    with suppress(OSError):
        for name in files.names(f"{git}/worktrees"):
            with suppress(OSError):
                entry = f"{git}/worktrees/{name}"
                link = _pointed_to(files, f"{entry}/gitdir", entry)
                # Both ends must agree, or one planted file would make any folder the project's.
                if _pointed_to(files, link, os.path.dirname(link)) == os.path.realpath(entry):
                    found.append(os.path.dirname(link))
    return found


def linked_worktrees(root: str, files: Files) -> Worktrees | None:
    """None unless `root` is a linked worktree."""
    own = spellings([root])
    others = [each for each in spellings(worktrees(root, files)) if each not in own]
    return Worktrees(own, tuple(others)) if others and os.path.isfile(f"{root}/.git") else None


def _pointed_to(files: Files, file: str, base: str) -> str:
    target = os.fsdecode(files.read(file)).replace("\0", "").removeprefix("gitdir:").strip()
    return os.path.realpath(os.path.join(base, target))


def temporary_folders(env: Mapping[str, str], home: str) -> tuple[str, ...]:
    own = env.get("TMPDIR", "")
    folders = (*narrow([own] * own.startswith("/"), home), *spellings(["/tmp", "/var/tmp"]))
    return tuple(dict.fromkeys(folders))
