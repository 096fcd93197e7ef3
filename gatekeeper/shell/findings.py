"""The acts found so far in one command line, and the files that it has written."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from gatekeeper.core.acts import NAMES_ONLY, UNJUDGED, UNRESOLVED, WEB, Act, PathRoots
from gatekeeper.core.paths import ancestors, is_within
from gatekeeper.shell import paths
from gatekeeper.shell.limits import Allowance
from gatekeeper.shell.lines import Lines
from gatekeeper.shell.script_files import ReadScript, ScriptFiles
from gatekeeper.shell.secrecy import Secrecy
from gatekeeper.shell.values import (
    ANY_DEPTH,
    DECODED,
    DOWNLOAD,
    EMPTY,
    FILE,
    HOLE,
    NAMED,
    NO_LINKS,
    NONE,
    Scope,
    Site,
    Value,
    Values,
)

_NOT_A_FILE = re.compile(r"-|/dev/(null|zero|u?random|tty|std(in|out|err)|fd/\d+)|")
_ASIDE = re.compile(r"/dev/(tty|stderr|fd/[2-9])")
_LOOPBACK = re.compile(r"(.+\.)?localhost|127(\.\d+){1,3}|0\.0\.0\.0|::1?|host\.docker\.internal")
_EVERYTHING = frozenset({"*", "**", ".*", "*.*", ".[!.]*", ".[^.]*", ".??*"})
_INSTALLER = re.compile(r"/(?:install|setup|bootstrap|configure)(?:\.\w+)?$")
_BLANK = Act(None)


def is_loopback(host: str | None) -> bool:
    return host is not None and _LOOPBACK.fullmatch(host) is not None


def is_aside(path: str) -> bool:
    """Whether what is written there is shown, though it is not the command's output."""
    return _ASIDE.fullmatch(path) is not None


class Findings:
    """Collects acts. In each method, `by` is a template that holds the command and its flags."""

    def __init__(self, place: PathRoots, read_script: ReadScript | None = None) -> None:
        self.place = place
        self.scripts = ScriptFiles(read_script)
        self.allowance = Allowance()
        self.acts: list[Act] = []
        self.secrecy = Secrecy(self.acts, self.allowance)
        self.lines = Lines(self.acts, place)
        self.written: dict[str, Values] = {}
        self.links: dict[str, str] = {}  # the symlinks that the line made, and their targets
        self.remotes: dict[str, Value] = {}  # the remotes that it named, and their URLs
        self.switches: list[tuple[str | None, tuple[str, ...]]] = []  # a folder, and its new branch
        self.git_changed = NONE  # what the first `git_seen` acts may have changed in a repository
        self.git_seen = 0
        self.wrappers: list[str | None] = []  # the `repository` of each program around this command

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
        self.acts.append(by._replace(effect=effect, target=target, host=host, tags=tags, note=note))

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
        if effect == "write" and is_aside(value.text):
            self.secrecy.sent_aside()
        if _NOT_A_FILE.fullmatch(value.text) and (effect != "delete" or len(value.text) < 2):
            return
        tags = by.tags.union(tags, ["keeps-content"] * (EMPTY in value.origins))
        deep = {"any-depth"} if ANY_DEPTH in value.origins else NONE
        for path in self.absolute(value, scope):
            if path.startswith(HOLE):
                self._unresolved(effect, path, scope, by, tags)
                if effect == "read" and NAMES_ONLY not in tags:
                    self._trace(value, scope, by, tags)
                continue
            if HOLE in path:
                tags |= {UNRESOLVED}
            if value.glob and _covers_folder(effect, path):
                self._file(effect, os.path.dirname(path.rstrip("/")) + "/", scope, by, True, tags)
            self._file(effect, path.replace(HOLE, "*"), scope, by, tree, tags | deep)
            # An unknown folder is looked for on disk. An unknown name would match too much.
            is_pattern = value.glob or (HOLE in path and HOLE not in os.path.basename(path))
            if is_pattern and not scope.site and NAMES_ONLY not in tags:
                for match in paths.matches(path.replace(HOLE, "*"), self.allowance):
                    if not (NO_LINKS in value.origins and os.path.islink(match)):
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

    def link(self, link: Value, target: Value, scope: Scope) -> None:
        """Note a new symlink, in case the same line goes on to use it."""
        for path in map(paths.normalise, self.absolute(link, scope)):
            leads_to = os.path.join(os.path.dirname(path), target.text)
            if HOLE not in leads_to and not scope.site:
                self.links[path] = self._through_links(leads_to, follow=True)

    def recall(self, value: Value, scope: Scope) -> Values:
        """What this line put in a file, or unpacked from a download into a folder above it."""
        for path in self.absolute(value, scope) if self.written else ():
            path = paths.normalise(path)
            if path in self.written:
                return self.written[path]
            if os.path.lexists(path) and not _INSTALLER.search(path):
                continue  # it was there before any download
            for level, folder in enumerate(ancestors(os.path.dirname(path))):
                content = self.written.get(folder, ())
                # Below the project's root, most files were there before the download.
                is_new = not level or folder not in self.place.project or _INSTALLER.search(path)
                if is_new and any(DOWNLOAD in piece.origins for piece in content):
                    return content
        return ()

    def on_disk(self, value: Value, scope: Scope, *, expand: bool = False) -> Values:
        """Stands for the text that a file has now, which is fetched only if it is run."""
        is_file = not (scope.site or _NOT_A_FILE.fullmatch(value.text))
        found = [p for p in self.absolute(value, scope) if HOLE not in p] if is_file else []
        if expand and value.glob:
            found = [match for path in found for match in paths.matches(path, self.allowance)]
        return (Value(HOLE, frozenset(FILE + paths.normalise(path) for path in found)),)

    def soften(self, start: int) -> None:
        """Of the acts from `start` on, what was not plain is only code that runs."""
        for at, act in enumerate(self.acts[start:], start):
            if act.effect == "unknown" and "decoded" not in act.tags:
                tags = act.tags - {"destructive", UNJUDGED}
                self.acts[at] = act._replace(effect="execute", tags=tags)

    def credit(self, start: int, script: str) -> None:
        """Say in which script the acts from `start` on were found."""
        for at, act in enumerate(self.acts[start:], start):
            if not act.script:
                self.acts[at] = act._replace(script=Value(script[:80]).shown)

    def _trace(self, value: Value, scope: Scope, by: Act, tags: frozenset[str]) -> None:
        """An unknown path is taken to be those from which the line made it."""
        for origin in sorted(value.origins):
            if origin.startswith(NAMED):
                path = origin.removeprefix(NAMED).replace(HOLE, "*")
                self._file("read", path, scope, by, False, tags | {UNRESOLVED})
        if DECODED in value.origins:
            note = "the path to read is encoded"
            self.add("unknown", scope, by, tags={UNRESOLVED, "destructive"}, note=note)

    def _unresolved(
        self, effect: str, path: str, scope: Scope, by: Act, tags: frozenset[str]
    ) -> None:
        tags |= {UNRESOLVED}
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
        if site and site.disposable and not any(is_within(path, kept) for kept in site.volumes):
            return
        normal = real = paths.normalise(path)
        if site:
            tags |= {site.tag}
        else:
            follow = effect != "delete"
            real = paths.landing(self._through_links(path, follow=follow), follow=follow)
        host = site.host if site else None
        self.acts.append(
            by._replace(
                effect=effect,
                target=WEB if host else by.target,
                path=normal,
                real_path=None if real == normal else real,
                tree=tree,
                host=host,
                tags=tags,
            )
        )

    def _through_links(self, path: str, *, follow: bool) -> str:
        """`path`, by way of the symlinks that this line made and the disk does not have yet."""
        if not self.links:
            return path
        *folders, name = path.split("/")
        reached = "/"
        for part in folders:
            self.allowance.spend(text=len(reached))
            reached = os.path.join(reached, part)
            reached = self.links.get(paths.normalise(reached), reached)
        reached = os.path.join(reached, name)
        return self.links.get(paths.normalise(reached), reached) if follow else reached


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
