"""Which branches of a remote a push changes."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from gatekeeper.core.git_use import ANY_BRANCH, REMOTES, GitUse

Settings = Mapping[str, Sequence[str]]


class Update(NamedTuple):
    remote: str
    source: str  # what is pushed; nothing for a deletion
    branch: str
    forced: bool = False  # by a `+`, whatever the lease says


def is_guarded(use: GitUse, changes: Sequence[Update], defaults: Collection[str]) -> bool:
    """Whether the push spares the default branch, and replaces only what the gate can see."""
    is_leased = "--force-with-lease" in use.flags
    return bool(changes and REMOTES not in use.earlier) and all(
        each.branch not in (*defaults, ANY_BRANCH)
        and not each.forced
        and (is_leased or not each.source)
        for each in changes
    )


def updates(use: GitUse, settings: Settings) -> Iterator[Update]:
    """`use.current` must hold real names, and be empty if HEAD is detached."""

    def setting(*keys: str) -> str:
        return next((settings[key][-1] for key in keys if key in settings), "")

    for current in use.current or ("",):
        own = f"branch.{current}"
        remote = use.remote or setting(f"{own}.pushremote", "remote.pushdefault", f"{own}.remote")
        remote, mode = remote or "origin", setting("push.default")
        refspecs = use.refspecs or settings.get(f"remote.{remote}.push", ())
        takes_all = setting(f"remote.{remote}.mirror") == "true" or (
            mode == "matching" and not refspecs
        )
        if takes_all or not use.flags.isdisjoint({"--all", "--branches", "--mirror"}):
            refspecs = (":",)
        elif not refspecs and "--tags" not in use.flags:
            refspecs = (current,) if current else ()
        for spec in refspecs[: refspecs.index("tag")] if "tag" in refspecs else refspecs:
            source, colon, end = spec.removeprefix("+").partition(":")
            if "--delete" in use.flags:
                source, end = "", source
            elif not colon:
                name = current if source in ("HEAD", "@") else source.removeprefix("refs/heads/")
                follows = mode in ("upstream", "tracking") and source not in ("HEAD", "@")
                end = (follows and setting(f"branch.{name}.merge")) or name
            end = end.removeprefix("refs/").removeprefix("heads/") if "heads/" in end[:11] else end
            if source in ("HEAD", "@") and current:
                source = current
            if "*" in end or spec.removeprefix("+") == ":":
                end = end if end.startswith("refs/") else ANY_BRANCH
            if end and not end.startswith("refs/"):
                yield Update(remote, source, end, spec.startswith("+"))
