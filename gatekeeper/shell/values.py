"""What is known of a word, a variable or a stream without running anything."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from gatekeeper.shell.limits import MAX_CHOICES, MAX_FOLDERS, LimitError
from gatekeeper.shell.parsing.syntax import Node

HOLE = "\0"  # stands for text that only running would show; no real word can hold a NUL

# Where a value came from.
ANY_DEPTH = "any-depth"  # a search that goes into every folder below
CONTENT = "content"  # a local file
DECODED = "decoded"  # base64 and its like
DIFF = "diff"  # the changes that are not yet committed
DOWNLOAD = "download"  # the network
EMPTY = "empty"  # a search for empty files and folders
ENVIRONMENT = "environment"  # a listing of all variables
FILE = "file "  # followed by the path of the file on disk of which this is the whole text
GATE = "gate"  # a search for the gate by name
NAMED = "named "  # followed by a path that the line spelt out, before a program reworked it
NO_LINKS = "no-links"  # a search that leaves symlinks out, as `find -type f` does
OUTPUT = "output"  # some program
PROCESSES = "processes"  # a list of running processes
RECODED = "recoded"  # unpacked or unscrambled
SECRET = "secret"  # a variable named like a credential, or a command that prints one
UNFOLLOWED = "unfollowed"  # the line spells it out, but past a limit
WHOLESALE = "wholesale"  # every process of some name
PRIVATE = frozenset({CONTENT, ENVIRONMENT, SECRET})

NONE: frozenset[str] = frozenset()


class Value(NamedTuple):
    text: str
    origins: frozenset[str] = NONE
    glob: bool = False

    def with_text(self, text: str) -> Value:
        return Value(text, self.origins, self.glob)

    @property
    def is_unseen(self) -> bool:
        """Whether the line spells out none of its text."""
        return not self.text.strip(HOLE + "\n ")

    @property
    def shown(self) -> str:
        """The text for people and for rules."""
        return self.text.replace(HOLE, "…")


# The pieces of a stream, the elements of an array, or the values that a variable may have.
Values: TypeAlias = tuple[Value, ...]

UNKNOWN: Values = (Value(HOLE),)


def origins_of(values: Iterable[Value]) -> frozenset[str]:
    return NONE.union(*(value.origins for value in values))


def naming(values: Iterable[Value]) -> frozenset[str]:
    """Origins that recall the absolute paths among `values`, for when their text is lost."""
    paths = (value.text for value in values if value.text.startswith("/") and len(value.text) > 1)
    return frozenset(NAMED + path for path in paths)


def is_local_data(values: Iterable[Value]) -> bool:
    """Text that the line spells out is the agent's own. A file or a command's output is not."""
    return any(
        not value.origins.isdisjoint(PRIVATE) or value.origins & {OUTPUT, DOWNLOAD} == {OUTPUT}
        for value in values
    )


def files_behind(values: Iterable[Value]) -> list[str]:
    """The files on disk whose text stands in `values`, as lines of their own."""
    whole = origins_of(value for value in values if HOLE in value.text.split("\n"))
    return sorted(origin.removeprefix(FILE) for origin in whole if origin.startswith(FILE))


def unfollowed(values: Iterable[Value] = ()) -> Value:
    """Stands for values that are past a limit. It may be printed, but not acted on."""
    return Value(HOLE, origins_of(values) | {UNFOLLOWED})


def check_followed(values: Iterable[Value]) -> None:
    if any(UNFOLLOWED in value.origins and HOLE in value.text for value in values):
        raise LimitError(f"a word is too long to follow, or has more than {MAX_CHOICES} values")


def bounded(values: Iterable[Value]) -> Values:
    """The distinct values; past the limit, one unknown value stands for the rest."""
    distinct = tuple(dict.fromkeys(values))
    if len(distinct) <= MAX_CHOICES:
        return distinct
    return (*distinct[: MAX_CHOICES - 1], unfollowed(distinct))


def split_lines(stream: Values, separator: str | None = "\n") -> Values:
    """The lines of a stream or, with no separator, its words."""
    return bounded(
        piece.with_text(text) for piece in stream for text in piece.text.split(separator) if text
    )


def joined(values: Iterable[Value], separator: str = " ") -> Value:
    """Words as one line."""
    values = list(values)
    text = separator.join(value.text for value in values)
    return Value(text, origins_of(values), any(value.glob for value in values))


def concatenated(parts: Iterable[Values]) -> Values:
    """Every way to join one value of each part, up to the limit. A part with none adds nothing."""
    rows: list[list[Value]] = [[]]
    for values in filter(None, parts):
        if len(rows) * len(values) > MAX_CHOICES:
            values = (unfollowed(values),)
        if len(values) > 1:
            rows = [[*row, value] for row in rows for value in values]
        else:
            for row in rows:
                row.append(values[0])
    return tuple(joined(row, "") for row in rows)


class Site(NamedTuple):
    """Another machine or a container, in which a nested command runs."""

    tag: str
    host: str | None = None
    mounts: tuple[tuple[str, str], ...] = ()  # a folder inside, and the local folder that it shows
    disposable: bool = False  # files outside the mounts vanish with the container
    volumes: tuple[str, ...] = ()  # the folders inside that outlast it
    name: str = ""  # the words that chose it


@dataclass(slots=True)
class Scope:
    """The state of one shell."""

    folders: tuple[str, ...]  # the working directory: several if a branch may have changed it
    variables: dict[str, Values] = field(default_factory=dict)
    functions: dict[str, Node] = field(default_factory=dict)
    arguments: Values | None = None  # $1 and on, where known
    site: Site | None = None
    switched: int = 0  # the last of the line's `git switch` commands that is sure to have run

    def copy(self) -> Scope:
        variables, functions = self.variables.copy(), self.functions.copy()
        return Scope(self.folders, variables, functions, self.arguments, self.site, self.switched)

    def move_to(self, folders: Iterable[str]) -> None:
        self.folders = tuple(dict.fromkeys(folders))
        if len(self.folders) > MAX_FOLDERS:
            raise LimitError(f"the command may be in any of more than {MAX_FOLDERS} folders")

    def merge(self, other: Scope) -> None:
        """Allow for `other` too: a branch that may or may not have run."""
        self.move_to(self.folders + other.folders)
        self.functions.update(other.functions)
        self.switched = min(self.switched, other.switched)
        home_may_stay = ("HOME" in self.variables) != ("HOME" in other.variables)
        for name, values in other.variables.items():
            if (own := self.variables.get(name, ())) is not values:
                self.variables[name] = bounded(own + values)
        if home_may_stay:
            self.variables["HOME"] = bounded((*self.variables["HOME"], Value("~")))
