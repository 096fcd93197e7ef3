"""Acts, the unit that rules judge, and the place in which they happen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from gatekeeper.core.git_use import GitUse

EFFECTS = ("read", "log", "write", "delete", "destroy", "fetch", "send", "execute", "unknown")
CHANGES = frozenset(EFFECTS) - {"read", "log", "fetch"}

LOCAL = "local"
WEB = "web"

# Tags that the core sets or reads. The shell's own are listed in `gatekeeper.shell.tags`.
NAMES_ONLY = "names-only"  # a read of names and sizes, not of contents
GUESSED = "guessed"  # not from this layer's own contract for the tool, so it can only restrict
NOT_KEPT = "not-kept"  # git cannot restore the file, and the gate could keep no copy
POSTED = "posted"  # local files or a command's output go into an issue, a comment or the like
FOREIGN = "foreign"  # a post to a repository that is neither a remote nor named by the user
SECRET_VALUE = "secret-value"  # a secret stands in what is sent, or written for git to take in
SENT_LATER = "sent-later"  # an address is stored, which a later command will use
INDIRECT = "indirect"  # what a command does to a declared target; only rules about targets see it
RESTATED = "restated"  # the command's own act, which an indirect one says again
UNJUDGED = "unjudged"  # the input is past a limit; the gate asks whatever the rules say
UNRESOLVED = "unresolved"  # the path or host is not known; only a rule that says so allows it


class Act(NamedTuple):
    """One effect on one path or host, by one command."""

    effect: str | None  # None for a tool that has no target or no contract
    target: str | None = LOCAL
    path: str | None = None  # absolute and normalised, with symlinks left as they were spelt
    real_path: str | None = None  # what the effect lands on, where symlinks make that differ
    tree: bool = False  # the effect reaches everything below the path
    host: str | None = None  # as `hosts.normalise_host` gives it
    command: tuple[str, ...] = ()  # the program and its known subcommands
    operands: tuple[str, ...] = ()  # the command's other words that are not options
    flags: frozenset[str] = frozenset()  # every spelling of each option given: -f and --force
    posted_to: str = ""  # the repository that an option names for a post
    tags: frozenset[str] = frozenset()  # finer kinds of effect, for a rule's `tag`
    note: str = ""  # a few words for people, such as why the effect is unknown
    source: str | None = None  # what is copied or unpacked to the path; "" if that is not known
    subject: str = ""  # of SQL: its kind, table and database; "" if one of them is not known
    script: str = ""  # the name of the script in whose text it was found
    line: str = ""  # the whole command that leads to it; "" if only running would show that
    git: GitUse | None = None
    excluded: tuple[str, ...] = ()  # globs of the files that are not staged; `!` takes one back
    # These two are filled in from the repository's state.
    branches: tuple[str, ...] = ()  # those that the act changes
    stake: str = ""  # a digest of what a discard would lose, or of the secrets sent; or ""

    @property
    def landing(self) -> str:
        """The path that the effect really reaches; "" if it has none."""
        return self.real_path or self.path or ""

    @property
    def is_elsewhere(self) -> bool:
        """Whether its path, if any, is not this machine's."""
        return bool(self.host) or "container" in self.tags

    def describe(self) -> str:
        """The act in a few words, such as `delete /srv/data (rm)`."""
        words = " ".join(word for word in (self.effect, self.path or self.host) if word)
        detail = ": ".join(part for part in (" ".join(self.command), self.note) if part)
        detail = f"{detail}, in {self.script}".removeprefix(", ") if self.script else detail
        return f"{words} ({detail})" if detail else words


@dataclass(frozen=True)
class PathRoots:
    """The folders that path patterns name. Each is listed as spelt and with symlinks resolved."""

    home: tuple[str, ...]  # ~
    project: tuple[str, ...] = ()  # {project}; the first is the repository or project folder
    tmp: tuple[str, ...] = ()  # {tmp}; the first is what $TMPDIR means
    claude: tuple[str, ...] = ()  # {claude}, the default host's configuration folder
    gate: tuple[str, ...] = ()  # {gate}: the gate's installation, state and policy files
    undo: tuple[str, ...] = ()  # {undo}: the copies that the gate keeps
    ignore_case: bool = False  # the file system takes .ENV for .env
