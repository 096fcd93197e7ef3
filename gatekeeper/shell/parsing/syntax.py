"""The syntax tree: words, and the statements made of them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias


class TextPart(NamedTuple):
    text: str
    quoted: bool = False


class Parameter(NamedTuple):
    """`$name`, or `${name OPERATOR argument}`. Also the operators `length` and `opaque`."""

    name: str
    quoted: bool
    operator: str = ""
    argument: Word = ()


class Substitution(NamedTuple):
    """`$(…)` or backticks (kind `$`), `<(…)` or `>(…)`."""

    kind: str
    body: Node
    quoted: bool = False


class Arithmetic(NamedTuple):
    inner: Word


class Array(NamedTuple):
    words: tuple[Word, ...]


Part: TypeAlias = TextPart | Parameter | Substitution | Arithmetic | Array
Word: TypeAlias = tuple[Part, ...]


@dataclass(slots=True)
class Redirect:
    """A redirection. For a heredoc, `target` is its body."""

    operator: str
    descriptor: str
    target: Word


@dataclass(slots=True)
class Simple:
    words: list[Word] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)
    negated: bool = False


class Block(NamedTuple):
    """Statements in order. What an `isolated` block sets does not outlast it."""

    body: list[Node]
    isolated: bool = False


class Pipeline(NamedTuple):
    stages: list[Node]


class Chain(NamedTuple):
    """Statements joined by `&&` and `||`; each link has the operator before it."""

    links: list[tuple[str, Node]]


class Branches(NamedTuple):
    """`if` and `while`: after `head`, any of `arms` may run; the first only if it succeeds."""

    head: Node
    arms: list[Node]
    repeats: bool = False


class Cases(NamedTuple):
    """Each arm has its patterns, and `*` too if the arm before it runs on into it."""

    subject: Word
    arms: list[tuple[list[Word], Node]]


class Loop(NamedTuple):
    name: str
    words: list[Word]
    body: Node


class Function(NamedTuple):
    name: str
    body: Node


class Redirected(NamedTuple):
    body: Node
    redirects: list[Redirect]


class Unparsed(NamedTuple):
    """Text that failed a guard. `body` holds the commands that could still be made out."""

    why: str
    body: Node


Node: TypeAlias = (
    Simple | Block | Pipeline | Chain | Branches | Cases | Loop | Function | Redirected | Unparsed
)


def plain(word: Word) -> str | None:
    """The text of a word that has no quotes and no expansions."""
    if len(word) == 1 and isinstance(word[0], TextPart) and not word[0].quoted:
        return word[0].text
    return None
