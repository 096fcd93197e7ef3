"""PowerShell text to statements, pipelines and words."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from gatekeeper.shell.limits import Allowance, check_depth


class Piece(NamedTuple):
    kind: str  # bare, string, variable, group, block or table
    text: str = ""
    body: tuple[PowerShellStatement, ...] = ()


Term: TypeAlias = list[Piece]  # pieces with no blank between them

COMMA: Term = [Piece("bare", ",")]


@dataclass(slots=True)
class PipeStage:
    terms: list[Term] = field(default_factory=list)
    outputs: list[Term] = field(default_factory=list)  # the files after `>`
    is_called: bool = False  # it starts with `&` or `.`


class PowerShellStatement(NamedTuple):
    """A pipeline, and what it is assigned to: `$name`, `$name+`, a key, or nothing."""

    target: str
    stages: list[PipeStage]


_BLANKS = re.compile(r"(?:[ \t\r\ufeff]|`\r?\n|<#(?:[^#]|#(?!>))*+(?:#>)?|#[^\n]*+)*+")
_VARIABLE = re.compile(r"\$(?:\{([^}]*+)\}|((?:\w++:(?=\w))?\w++|[?$^]))")
_ASSIGNED = re.compile(
    r"(?:\[[\w.\[\]]{1,80}\]\s*+)?(\$\{[^}]*+\}|\$[\w:]++(?:\.\w++|\[[^\]\n]{0,80}\])*+)"
    r"(?:[ \t]*+(\+)?=|\s++in\s)"
)
_KEY = re.compile(r"""(['"]?[\w. -]{1,80}+['"]?)[ \t]*+=()""")
_REDIRECT = re.compile(r"[\d*]?>(?:&\d|>?)")
_BARE = re.compile(r"""(?:[^\s;|&(){},'"$`>@]|@(?![({'"]))++|.""", re.DOTALL)
_HERE = re.compile(r"""@(['"])[ \t\r]*+\n""")
_LITERAL = re.compile(r"'((?:[^']|'')*+)('?)")
_IN_QUOTES = re.compile(r'[^"$`]++|.', re.DOTALL)
_QUOTES = str.maketrans("‘’“”–—", "''\"\"--")  # PowerShell takes these for the plain ones
_OPENERS = {"(": "group", "$(": "group", "@(": "group", "{": "block", "@{": "table"}


class Lexer:
    def __init__(self, text: str, allowance: Allowance, depth: int = 0) -> None:
        self.text, self.allowance, self.depth = text.translate(_QUOTES), allowance, depth
        self.at = 0
        self.is_valid = True

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def skip(self, *literals: str) -> str:
        found = next((each for each in literals if self.text.startswith(each, self.at)), "")
        self.at += len(found)
        return found

    def sentences(
        self, closer: str = "", *, is_table: bool = False
    ) -> tuple[PowerShellStatement, ...]:
        found: list[PowerShellStatement] = []
        while self.take(_BLANKS) and self.at < len(self.text):
            self.allowance.spend(words=1)
            if end := self.skip(")", "}"):
                self.is_valid &= end == closer
                if closer:
                    return tuple(found)
            elif not self.skip(";", "\n", "&&", "||", ","):
                head = self.take(_KEY if is_table else _ASSIGNED)
                target = head[1].strip("'\" ") + (head[2] or "") if head else ""
                found.append(PowerShellStatement(target, self.stages()))
        self.is_valid &= not closer
        return tuple(found)

    def stages(self) -> list[PipeStage]:
        stages = [PipeStage()]
        while self.take(_BLANKS) and self.at < len(self.text):
            self.allowance.spend(words=1)
            stage, rest = stages[-1], self.text[self.at : self.at + 2]
            if rest[0] == "\n" and (not stage.terms or stage.terms[-1] is COMMA):
                self.at += 1
            elif rest[0] in ";\n)}" or rest in ("&&", "||"):
                break
            elif self.skip("|"):
                stages.append(PipeStage())
            elif not stage.terms and self.skip("&", ". "):
                stage.is_called = True
            elif self.skip("&"):
                break
            elif self.skip(","):
                if _ASSIGNED.match(self.text[self.at : self.at + 200].lstrip()):
                    break  # the next of a list of parameters
                stage.terms.append(COMMA)
            elif redirect := self.take(_REDIRECT):
                self.take(_BLANKS)
                stage.outputs += [] if "&" in redirect[0] else [self.term()]
            else:
                stage.terms.append(self.term() or [Piece("bare", self.skip(rest[0]))])
        return stages

    def term(self) -> Term:
        pieces: Term = []
        while self.at < len(self.text):
            character = self.text[self.at]
            if character.isspace() or character in ";|&)},>":
                break
            self.allowance.spend(text=20)
            if here := self.take(_HERE):
                pieces += self.here_string(here[1])
            elif literal := self.take(_LITERAL):
                self.is_valid &= bool(literal[2])
                pieces.append(Piece("string", literal[1].replace("''", "'")))
            elif self.skip('"'):
                pieces += self.quoted('"')
            elif opener := self.skip(*_OPENERS):
                pieces.append(self.nested(opener))
            elif self.skip("`\n", "`\r\n"):
                break
            elif special := self.special():
                pieces.append(special._replace(kind=special.kind.replace("string", "bare")))
            elif bare := self.take(_BARE):
                pieces.append(Piece("bare", bare[0]))
        return pieces

    def special(self) -> Piece | None:
        if variable := self.take(_VARIABLE):
            return Piece("variable", variable[1] or variable[2] or "")
        if self.skip("`"):
            self.at += 1
            return Piece("string", self.text[self.at - 1 : self.at])
        return None

    def nested(self, opener: str) -> Piece:
        self.depth += 1
        check_depth(self.depth)
        body = self.sentences(")" if opener[-1] == "(" else "}", is_table=opener == "@{")
        self.depth -= 1
        return Piece(_OPENERS[opener], body=body)

    def quoted(self, closer: str) -> Term:
        pieces = [Piece("string")]
        while self.at < len(self.text):
            self.allowance.spend(text=20)
            if escape := self.skip('""', "`n"):
                pieces.append(Piece("string", '"' if escape == '""' else "\n"))
            elif closer and self.skip(closer):
                return pieces
            elif self.skip("$("):
                pieces.append(self.nested("$("))
            elif special := self.special():
                pieces.append(special)
            elif text := self.take(_IN_QUOTES):
                pieces.append(Piece("string", text[0]))
        self.is_valid &= not closer
        return pieces

    def here_string(self, quote: str) -> Term:
        end = self.text.find(f"\n{quote}@", self.at - 1)
        self.is_valid &= end >= 0
        end = len(self.text) if end < 0 else end
        text, self.at = self.text[self.at : end], end + 3
        if quote == "'":
            return [Piece("string", text)]
        check_depth(self.depth + 1)
        return Lexer(text, self.allowance, self.depth + 1).quoted("")
