"""SQL text to statements, and a statement to its tree, with no word of which database reads it."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import sqlglot
from sqlglot import Token, TokenType, exp
from sqlglot.errors import SqlglotError

from gatekeeper.shell.limits import Allowance, LimitError

# They differ on quotes, escapes and comments, and so on where a statement ends.
_LEXERS = ("postgres", "mysql", "sqlite")
_DISPUTED = re.compile(r"[\\#$`\[]|/\*|--\S")
_PARSERS = ("postgres", "mysql", "sqlite", "duckdb", "tsql")
_RUN_BY_MYSQL = re.compile(r"/\*M?!\d*+((?:[^*]|\*(?!/))*+)(?:\*/)?")
_DOLLAR_QUOTE = re.compile(r"\$[a-zA-Z_]*\$")
_ROUTINES = frozenset({"TRIGGER", "PROCEDURE", "FUNCTION", "EVENT"})
_COST = 10  # of parsing a character of SQL, in characters of shell text

logging.getLogger("sqlglot").setLevel(logging.CRITICAL)  # it warns of each unknown statement


class Lexeme(NamedTuple):
    word: str  # a keyword, a bare name or a sign, in upper case; "" for what stands in quotes
    text: str  # as written, less its quotes
    start: int
    is_string: bool


class SqlSource(NamedTuple):
    """One statement."""

    script: str  # the whole text that holds it
    end: int
    lexemes: list[Lexeme]
    dialect: str

    @property
    def words(self) -> list[str]:
        return [lexeme.word for lexeme in self.lexemes]

    def after(self, count: int) -> SqlSource:
        return self._replace(lexemes=self.lexemes[count:])

    def before(self, count: int) -> SqlSource:
        return self._replace(lexemes=self.lexemes[:count], end=self.lexemes[count].start)

    def tree(self, allowance: Allowance) -> exp.Expr | None:
        text = self.script[self.lexemes[0].start : self.end]
        for dialect in dict.fromkeys((self.dialect, *_PARSERS)):
            allowance.spend(text=_COST * len(text))
            try:
                tree = sqlglot.parse_one(text, read=dialect)
            except RecursionError:
                raise LimitError("the SQL is nested too deeply") from None
            except Exception:  # on odd input, sqlglot raises more than its own errors
                continue
            if not isinstance(tree, exp.Command | exp.Alias | exp.Block):
                return tree
        return None


def split(text: str, allowance: Allowance) -> list[SqlSource] | None:
    """The statements by each database's reading that makes sense. None if none can read it."""
    readings = []
    for dialect in _LEXERS if _DISPUTED.search(text) else _LEXERS[:1]:
        script = _RUN_BY_MYSQL.sub(r" \1 ", text) if dialect == "mysql" else text
        with suppress(SqlglotError):
            readings.append(list(_statements(script, dialect, allowance)))
    if not readings:
        return None
    sensible = [each for each in readings if all(map(_makes_sense, each))]
    chosen = sensible or readings
    distinct = {
        tuple((each.word or each.text) for each in source.lexemes): source
        for reading in reversed(chosen)
        for source in reading
    }
    in_order = [source for reading in chosen for source in reading]
    kept = set(map(id, distinct.values())) | set(map(id, chosen[0]))
    return [source for source in in_order if id(source) in kept]


def _makes_sense(source: SqlSource) -> bool:
    words = source.words
    return (
        (words[0] == "(" or words[0].isidentifier())
        and words.count("(") == words.count(")")
        and not any(_DOLLAR_QUOTE.search(word) for word in words if "$" in word)
    )


def _statements(script: str, dialect: str, allowance: Allowance) -> Iterator[SqlSource]:
    lexemes: list[Lexeme] = []
    for lexeme in _lexemes(script, dialect, allowance):
        if lexeme.word != ";" or _is_in_body(lexemes, allowance):
            lexemes.append(lexeme)
        elif lexemes:
            yield SqlSource(script, lexeme.start, lexemes, dialect)
            lexemes = []
    if lexemes:
        yield SqlSource(script, len(script), lexemes, dialect)


def _is_in_body(lexemes: list[Lexeme], allowance: Allowance) -> bool:
    """Whether a trigger's or a procedure's `BEGIN` is still open. Its body runs later, if ever."""
    head = [lexeme.word for lexeme in lexemes[:12]]
    if head[:1] != ["CREATE"] or _ROUTINES.isdisjoint(head):
        return False
    allowance.spend(text=len(lexemes))
    depth = 0
    for before, word in pairwise(lexeme.word for lexeme in lexemes):
        if before == "END":
            depth += word in ("IF", "LOOP", "WHILE", "REPEAT")
        else:
            depth += word in ("BEGIN", "CASE")
        depth -= word == "END"
    return depth > 0 and any(lexeme.word == "BEGIN" for lexeme in lexemes)


def _lexemes(script: str, dialect: str, allowance: Allowance, offset: int = 0) -> Iterator[Lexeme]:
    allowance.spend(text=2 * len(script))
    tokens = sqlglot.tokenize(script, read=dialect)
    commands = sqlglot.Dialect.get_or_raise(dialect).tokenizer_class.COMMANDS
    for at, token in enumerate(tokens):
        is_first = at < 2 or tokens[at - 2].token_type in (TokenType.SEMICOLON, TokenType.BEGIN)
        if at and is_first and tokens[at - 1].token_type in commands and _is_string(token):
            # The tokenizer gives all that follows `EXPLAIN` and its like as one string.
            start = tokens[at - 1].end + 1
            end = tokens[at + 1].start if at + 1 < len(tokens) else len(script)
            _, *rest = _lexemes("_ " + script[start:end], dialect, allowance, offset + start - 2)
            yield from rest
        elif _is_string(token) or token.token_type == TokenType.IDENTIFIER:
            yield Lexeme("", token.text, offset + token.start, _is_string(token))
        else:
            for word in token.text.split():
                yield Lexeme(word.upper(), word, offset + token.start, False)


def _is_string(token: Token) -> bool:
    return token.token_type.name.endswith("STRING")
