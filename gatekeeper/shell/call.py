"""One run of a known program: its sorted words, and the ways to report what it does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from gatekeeper.core.acts import UNRESOLVED, Act
from gatekeeper.shell.interpreter import Interpreter
from gatekeeper.shell.paths import normalise
from gatekeeper.shell.specs import Behaviour
from gatekeeper.shell.values import (
    CONTENT,
    DECODED,
    DOWNLOAD,
    FILE,
    HOLE,
    NONE,
    Scope,
    Value,
    Values,
    files_behind,
    origins_of,
)


class ProgramCall:
    def __init__(
        self, shell: Interpreter, by: Act, behaviour: Behaviour, scope: Scope, stdin: Values
    ) -> None:
        self.shell = shell
        self.findings = shell.findings
        self.by = by  # the command, operands and flags that each of its acts carries
        self.behaviour = behaviour
        self.scope = scope
        self.stdin = stdin
        self.operands: Sequence[Value] = ()
        self.roles: dict[str, list[Value]] = {}
        self.hosts: list[str | None] = []  # None for one that is not known
        self.mounts: list[tuple[str, str]] = []
        self.volumes: list[str] = []
        # Those of everything that has gone into it.
        self.origins = {each for each in origins_of(stdin) if not each.startswith(FILE)}
        self.effects: set[str] = set()  # those reported so far
        self.output: Values | None = None  # set when it runs another command
        self._added: set[tuple[str, frozenset[str], str, int]] = set()

    @property
    def recursive(self) -> bool:
        flags = self.behaviour.recursive
        return "always" in flags or not flags.isdisjoint(self.by.flags)

    def declares(self, effect: str) -> bool:
        """Whether its description gives it this effect, whatever its words are."""
        return any(does.effect == effect for does in self.behaviour.does or ())

    def values(self, *roles: str) -> list[Value]:
        return [value for role in roles for value in self.roles.get(role, ())]

    def texts(self, *roles: str) -> list[str]:
        return [value.text for value in self.values(*roles)]

    def absolute(self, file: Value) -> list[str]:
        return self.findings.absolute(file, self.scope)

    def scripts_in(self, *values: Value, trusted_too: bool = False) -> Iterator[tuple[str, str]]:
        """The path and text of each file on disk that stands in `values`, and is to be judged."""
        for path in files_behind(values):
            if text := self.findings.scripts.read(path, trusted_too=trusted_too):
                yield path, text

    def contents(self, file: Value) -> Values:
        """What the line put in a file, or piped in if the file is the standard input."""
        if file.text in ("-", "/dev/stdin", "/dev/fd/0"):
            return self.stdin
        return self.findings.recall(file, self.scope)

    def text_of(self, file: Value) -> Values:
        """The same or, failing that, what stands for the text that it has on disk."""
        return self.contents(file) or self.findings.on_disk(file, self.scope, expand=True)

    def script_text(self, file: Value, *, trusted_too: bool = False) -> tuple[str, bool] | None:
        """The text of a file that is to be judged, and whether it comes from the disk."""
        written = self.findings.recall(file, self.scope)
        paths = files_behind(written or self.findings.on_disk(file, self.scope))
        trusted_too &= not written
        found = (self.findings.scripts.read(path, trusted_too=trusted_too) for path in paths[:1])
        texts = list(filter(None, found))
        texts += [piece.text for piece in written if piece.text.strip(HOLE)]
        return ("\n".join(texts), not written) if texts else None

    def add(self, effect: str, tags: Iterable[str] = NONE, note: str = "") -> None:
        """An act on each host that the command names, or on none."""
        self.effects.add(effect)
        key = (effect, frozenset(tags), note, len(self.hosts))
        if key in self._added:
            return
        self._added.add(key)
        remote = effect in ("fetch", "send", "destroy")
        if not (remote and self.hosts):
            self.add_at(None, effect, tags, note)
            return
        for host in dict.fromkeys(self.hosts):
            self.add_at(host, effect, tags if host else {*tags, UNRESOLVED}, note)

    def add_at(
        self, host: str | None, effect: str, tags: Iterable[str] = NONE, note: str = ""
    ) -> None:
        """One act, whatever hosts the command's words name."""
        self.findings.add(effect, self.scope, self.by, tags=tags, host=host, note=note)

    def touch(
        self,
        effect: str,
        value: Value,
        *,
        tree: bool = False,
        tags: Iterable[str] = NONE,
        source: Value | None = None,
    ) -> None:
        count, by = len(self.findings.acts), self.by
        if source is not None:
            path, *others = self.absolute(source)
            by = by._replace(source="" if others or HOLE in path else normalise(path))
        if effect != "read":
            tags = self.behaviour.tags.intersection({"keeps-content", "owner-only"}).union(tags)
        self.findings.touch(effect, value, self.scope, by, tree=tree, tags=tags)
        if len(self.findings.acts) > count:
            self.effects.add(effect)

    def read(self, value: Value, *, tree: bool = False, tags: Iterable[str] = NONE) -> None:
        """Take in a file's contents."""
        self.touch("read", value, tree=tree, tags=self.behaviour.tags.union(tags))
        if value.text != "-":
            origins = origins_of(self.findings.recall(value, self.scope))
            self.origins |= {CONTENT, *(each for each in origins if not each.startswith(FILE))}

    def write(self, value: Value, tags: Iterable[str] = NONE, source: Value | None = None) -> None:
        self.touch("write", value, tags=tags, source=source)
        if self.behaviour.prints == "input" and self.stdin:  # tee
            self.findings.remember(value, self.scope, self.stdin)
        elif DOWNLOAD in self.origins or self.behaviour.prints == "decoded":
            origin = DOWNLOAD if DOWNLOAD in self.origins else DECODED
            self.findings.remember(value, self.scope, (Value(HOLE, frozenset({origin})),))
        elif source is not None and not source.glob:  # a copy
            content = self.contents(source) or self.findings.on_disk(source, self.scope)
            self.findings.remember(value, self.scope, content)

    def ran(self, output: Values) -> None:
        """Note the output of a command that this one ran."""
        self.output = (self.output or ()) + output
