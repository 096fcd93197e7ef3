"""The acts found so far in one command line, and the files that it has written."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from itertools import islice

from gatekeeper.core.acts import WEB, Act, Place
from gatekeeper.core.paths import ancestors
from gatekeeper.shell import paths
from gatekeeper.shell.limits import Allowance
from gatekeeper.shell.values import DOWNLOAD, HOLE, NONE, Scope, Site, Value, Values

_NOT_A_FILE = re.compile(r"-|/dev/(null|zero|u?random|tty|std(in|out|err)|fd/\d+)|")
_LOOPBACK = re.compile(r"(.+\.)?localhost|127(\.\d+){1,3}|0\.0\.0\.0|::1?|host\.docker\.internal")
_EVERYTHING = frozenset({"*", "**", ".*", "*.*", ".[!.]*", ".[^.]*", ".??*"})
_INSTALLER = re.compile(r"/(?:install|setup|bootstrap|configure)(?:\.\w+)?$")
_BLANK = Act(None)


def is_loopback(host: str | None) -> bool:
    return host is not None and _LOOPBACK.fullmatch(host) is not None


class Findings:
    """Collects acts. In each method, `by` is a template that holds the command and its flags."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.allowance = Allowance()
        self.acts: list[Act] = []
        self.written: dict[str, Values] = {}

    def add(
        self,
        effect: str,
        scope: Scope,
        by: Act = _BLANK,
        *,
        tags: Iterable[str] = NONE,
        host: str | None = None,
        note: str = "",
    ) -> None:
        """An act on no particular file."""
        self.allowance.spend(words=1)
        tags = by.tags.union(tags)
        if scope.site:
            tags |= {scope.site.tag}
            host = host or scope.site.host
        if is_loopback(host):
            tags |= {"loopback"}
        target = WEB if host or effect in ("fetch", "send") or "cloud" in tags else by.target
        self.acts.append(
            Act(
                effect,
                target,
                None,
                None,
                False,
                host,
                by.command,
                by.operands,
                by.flags,
                tags,
                note,
            )
        )

    def touch(
        self,
        effect: str,
        value: Value,
        scope: Scope,
        by: Act = _BLANK,
        *,
        tree: bool = False,
        tags: Iterable[str] = NONE,
    ) -> None:
        """The acts on the file or files that `value` names."""
        if _NOT_A_FILE.fullmatch(value.text) and (effect != "delete" or len(value.text) < 2):
            return
        tags = by.tags.union(tags)
        for path in self.absolute(value, scope):
            if path.startswith(HOLE):
                self._unresolved(effect, path, scope, by, tags)
                continue
            if value.glob and _covers_folder(effect, path):
                self._file(effect, os.path.dirname(path.rstrip("/")) + "/", scope, by, True, tags)
            self._file(effect, path.replace(HOLE, "*"), scope, by, tree, tags)
            if value.glob and not scope.site and "names-only" not in tags:
                for match in paths.matches(path.replace(HOLE, "*"), self.allowance):
                    self._file(effect, match, scope, by, tree, tags)

    def absolute(self, value: Value, scope: Scope) -> list[str]:
        """Where `value` may point. A path that starts with a hole could be anywhere."""
        text = paths.expand_home(value.text, self.place)
        if text.startswith(("/", HOLE)):
            return [text]
        return [os.path.join(folder, text) for folder in scope.folders]

    def remember(self, value: Value, scope: Scope, content: Values) -> None:
        """Note what a file now holds, in case the same line goes on to run it."""
        if not _NOT_A_FILE.fullmatch(value.text):
            for path in self.absolute(value, scope):
                self.written[paths.normalise(path)] = content

    def recall(self, value: Value, scope: Scope) -> Values:
        """What this line put in a file, or unpacked from a download into a folder above it."""
        for path in self.absolute(value, scope) if self.written else ():
            path = paths.normalise(path)
            if path in self.written:
                return self.written[path]
            for level, folder in enumerate(islice(ancestors(os.path.dirname(path)), 4)):
                content = self.written.get(folder, ())
                # Below the project's root, most files were there before the download.
                is_new = not level or folder not in self.place.project or _INSTALLER.search(path)
                if is_new and any(DOWNLOAD in piece.origins for piece in content):
                    return content
        return ()

    def _unresolved(
        self, effect: str, path: str, scope: Scope, by: Act, tags: frozenset[str]
    ) -> None:
        tags |= {"unresolved"}
        if effect in ("write", "delete"):
            risk = {"destructive"} if effect == "delete" else NONE
            note = f"the path to {effect} is not known until it runs"
            self.add("unknown", scope, by, tags=tags | risk, note=note)
        elif effect == "read" and "/" in path:
            # The folder is unknown, but a name such as .env is telling wherever it lies.
            guess = paths.normalise("/" + path.replace(HOLE, "…"))
            self.acts.append(by._replace(effect=effect, path=guess, tags=tags))
        else:
            self.add(effect, scope, by, tags=tags)

    def _file(
        self, effect: str, path: str, scope: Scope, by: Act, tree: bool, tags: frozenset[str]
    ) -> None:
        self.allowance.spend(words=1, text=len(path))
        site = scope.site
        if site and (local := _mounted(paths.normalise(path), site)):
            path, site = local, None
        if site and site.disposable:
            return
        normal = real = paths.normalise(path)
        if site:
            tags |= {site.tag}
        else:
            real = paths.landing(path, follow=effect != "delete")
        host = site.host if site else None
        self.acts.append(
            Act(
                effect,
                WEB if host else by.target,
                normal,
                None if real == normal else real,
                tree,
                host,
                by.command,
                by.operands,
                by.flags,
                tags,
            )
        )


def _covers_folder(effect: str, pattern: str) -> bool:
    """Whether a glob is as good as its folder: `rm *`, or `cat ~/.aws/*` in a hidden folder."""
    folder, name = os.path.split(pattern.rstrip("/"))
    hidden = os.path.basename(os.path.normpath(folder)).startswith(".")
    return name in _EVERYTHING and (effect == "delete" or hidden)


def _mounted(path: str, site: Site) -> str | None:
    for inside, outside in site.mounts:
        if (path + "/").startswith(inside + "/"):
            return outside + path[len(inside) :]
    return None
