"""What is known of a Python value without running anything."""

from __future__ import annotations

import ast
from collections import ChainMap
from collections.abc import Iterable
from itertools import islice, product
from math import prod
from typing import NamedTuple, TypeAlias

from gatekeeper.shell.limits import MAX_CHOICES, check_length
from gatekeeper.shell.values import HOLE, NONE, UNFOLLOWED
from gatekeeper.shell.vocabulary import Vocabulary

NAMES = Vocabulary("python")
PATH = "pathlib.Path()"

# Origins, beside those of the shell's values.
ARGUMENT = "argument"  # the command line
CONNECTED = "connected"  # a connection that this code opened
FROM_SHELL = "from-shell"  # its holes are the shell's, as in python -c "remove('$x')"
SCRATCH = "scratch"  # a database in memory or in a temporary file

Variables: TypeAlias = "ChainMap[str, Datum]"


class Routine(NamedTuple):
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    variables: Variables
    bound: tuple[Datum, ...] = ()  # `self`


class Datum(NamedTuple):
    texts: tuple[str, ...] = ()  # the strings or paths that it may be
    name: str = ""  # how it was reached from an import: `redis.Redis().flushall`
    origins: frozenset[str] = NONE
    items: tuple[Datum, ...] | None = None  # of a list; one may stand for many
    fields: dict[str, Datum] | None = None  # of a dictionary, a module, a class or an object
    routine: Routine | None = None
    address: str = ""  # what a connection, a request or a subcommand's parser was made for
    truth: bool | None = None  # where the command line settles it

    @property
    def strings(self) -> tuple[str, ...]:
        return self.texts or (HOLE,)

    @property
    def text(self) -> str | None:
        """Its one value, if that is wholly known."""
        return self.texts[0] if len(self.texts) == 1 and HOLE not in self.texts[0] else None

    def element(self) -> Datum:
        """Any one of its items."""
        return either(self.items) if self.items else Datum(origins=self.origins)


NOTHING = Datum()


class PythonCall(NamedTuple):
    name: str
    receiver: Datum
    arguments: list[Datum]
    keywords: dict[str, Datum]

    @property
    def method(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def given(self) -> list[Datum]:
        return [*self.arguments, *self.keywords.values()]

    def is_one_that(self, *kinds: str) -> bool:
        return NAMES.any_of(*kinds).fullmatch(self.name) is not None

    def argument(self, position: int, *names: str) -> Datum:
        if 0 <= position < len(self.arguments):
            return self.arguments[position]
        return next((self.keywords[name] for name in names if name in self.keywords), NOTHING)


def sources(data: Iterable[Datum]) -> frozenset[str]:
    return NONE.union(*(datum.origins for datum in data))


def listing(items: Iterable[Datum]) -> Datum:
    items = tuple(items)
    return Datum(origins=sources(items), items=items)


def either(data: Iterable[Datum]) -> Datum:
    """A value that may be any of `data`."""
    data = list({id(datum): datum for datum in data}.values())
    if len(data) < 2:
        return data[0] if data else NOTHING
    texts = tuple(dict.fromkeys(text for datum in data for text in datum.texts))
    origins = sources(data) - {ARGUMENT}
    if any(CONNECTED in datum.origins and SCRATCH not in datum.origins for datum in data):
        origins -= {SCRATCH}
    richest = max(data, key=lambda d: (len(d.items or ()), bool(d.texts or d.fields), bool(d.name)))
    address = richest.address if len({datum.address for datum in data} - {""}) < 2 else HOLE
    return richest._replace(texts=texts, origins=origins, address=address, truth=None)


def concatenated(parts: list[Datum], separator: str = "") -> Datum:
    """Every way to join the parts. With `/` between them, an absolute part starts afresh."""
    choices = [part.strings for part in parts]
    check_length(sum(max(map(len, each)) + len(separator) for each in choices))
    origins = sources(parts) - {ARGUMENT}
    texts = []
    for row in islice(product(*choices), MAX_CHOICES):
        starts = [n for n, text in enumerate(row) if separator == "/" and text.startswith("/")]
        texts.append(separator.join(row[max(starts, default=0) :]))
    if prod(map(len, choices)) > MAX_CHOICES:
        return Datum((*texts, HOLE), origins=origins | {UNFOLLOWED})
    return Datum(tuple(dict.fromkeys(texts)), origins=origins)
