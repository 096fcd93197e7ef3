"""What each statement does: queries by their trees, and commands by their leading keywords."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from sqlglot import exp

from gatekeeper.shell.languages.sql.splitting import Lexeme, SqlSource, split
from gatekeeper.shell.languages.sql.statement import Statement
from gatekeeper.shell.limits import Allowance, check_depth
from gatekeeper.shell.values import HOLE
from gatekeeper.shell.vocabulary import Vocabulary

_SQL = Vocabulary("sql")
_BLANK = "__HOLE__"  # a name that stands for a hole
_STARTS = _SQL["starts"] | _SQL["runs_text"]
_READING_PRAGMA = re.compile(r"\w+_(?:X?INFO|LIST|CHECK) [^=]*|(?!OPTIMIZE|WAL_|INCR)\w+")
_LOSES = re.compile(r"\b(?:drop|truncate|delete|update)\b", re.IGNORECASE)


class SqlReader:
    """Reads the statements of one session."""

    def __init__(self, allowance: Allowance) -> None:
        self.allowance = allowance
        self.context = ""
        self.temporary: set[str] = set()  # the tables that go when the session ends
        self._inserts: set[tuple[str, tuple[str, ...]]] = set()  # a dump repeats each

    def script(self, text: str, depth: int = 0) -> Iterator[Statement]:
        sources = split(text.replace(HOLE, _BLANK), self.allowance)
        if sources is None:
            yield Statement("unknown", "", is_alarming=_LOSES.search(text) is not None)
        for source in sources or ():
            for found in self.statement(source, depth):
                is_scratch = found.effect == "destroy" and found.table in self.temporary
                yield found._replace(
                    effect="write" if is_scratch else found.effect,
                    table=found.table.replace(_BLANK, HOLE),
                    context=self.context.replace(_BLANK, HOLE),
                )

    def statement(self, source: SqlSource, depth: int) -> Iterator[Statement]:
        check_depth(depth)
        head, *rest = words = source.words
        if head in _SQL["parsed"]:
            yield from self.query(source, depth)
        elif head in _SQL["explains"]:
            yield Statement("read", head)
            if not {"ANALYZE", "ANALYSE"}.isdisjoint(rest):  # it runs what it explains
                yield from self.inner(source, depth)
        elif head in _SQL["runs_text"]:
            yield Statement("write", head)
            yield from self.inner(source, depth)
            yield from self.quoted(source, depth)
        elif head in _SQL["controls"] or (head == "ANALYZE" and not _STARTS.isdisjoint(rest)):
            yield from list(self.inner(source, depth)) or [Statement("read", head)]
        elif head == "ALTER":
            yield from _alter(source)
        elif head in ("DROP", "TRUNCATE"):
            yield from _drop(source)
        elif head == "COPY":
            yield from self.copy(source, depth)
        elif head.startswith(_BLANK):
            yield Statement("unknown", HOLE, is_alarming=_may_lose(words))
        else:
            yield self.command(source)
            if head not in ("CREATE", "GRANT", "REVOKE", "SHOW") and _may_lose(words):
                yield Statement("unknown", "", is_alarming=True)  # T-SQL needs no semicolons

    def command(self, source: SqlSource) -> Statement:
        head, *rest = words = source.words
        if head == "USE" or (head == "SET" and not {"SEARCH_PATH", "SCHEMA"}.isdisjoint(rest[:2])):
            self.context += "".join(f" {lexeme.text}" for lexeme in source.lexemes[1:])
            self.context = self.context.strip()
        if head in ("USE", "SET"):
            lasts = not {"GLOBAL", "PERSIST", "PERSIST_ONLY", "PASSWORD"}.isdisjoint(rest[:3])
            return Statement("write" if lasts else "read", head)
        if head == "PRAGMA":
            return Statement("read" if _READING_PRAGMA.fullmatch(" ".join(rest)) else "write", head)
        if head == "CREATE":
            return self.create(source)
        if head in ("FLUSHALL", "FLUSHDB") or "DETACH DELETE" in " ".join(words):
            return Statement("destroy", head if head.startswith("FLUSH") else "DETACH DELETE")
        if head in _SQL["harmless"] or head in _SQL["changing"]:
            table = _names(source.lexemes[1:])[0] if head in ("REPLACE", "UPSERT") else ""
            return Statement("read" if head in _SQL["harmless"] else "write", head, table)
        return Statement("unknown", "")

    def create(self, source: SqlSource) -> Statement:
        words = source.words
        at = next(
            (n for n, w in enumerate(words) if n and w not in _SQL["before_a_name"] - {"TABLE"}), 0
        )
        kind, name = words[at], _names(source.lexemes[at + 1 :])[0]
        if kind == "TABLE" and not {"TEMP", "TEMPORARY"}.isdisjoint(words[:at]):
            self.temporary.add(name)
        replaces = "REPLACE" in words[:at] and kind in ("TABLE", "SCHEMA", "DATABASE")
        sources = _files(source.tree(self.allowance)) if "SELECT" in words else ()
        if replaces:
            return Statement("destroy", f"CREATE OR REPLACE {kind}", name, sources=sources)
        return Statement("write", f"CREATE {kind}", name, sources=sources)

    def copy(self, source: SqlSource, depth: int) -> Iterator[Statement]:
        words = source.words
        is_shown = "TO STDOUT" in " ".join(words)
        quoted = (pair for pair in pairwise(source.lexemes) if pair[1].is_string)
        file = {before.word: name.text.replace(_BLANK, HOLE) for before, name in quoted}
        if {("TO", "PROGRAM"), ("FROM", "PROGRAM")}.intersection(pairwise(words)):
            yield Statement("unknown", "PROGRAM")
        else:
            sources = (file["FROM"],) if "FROM" in file else ()
            effect = "read" if is_shown else "write"
            yield Statement(effect, "COPY", sources=sources, output=file.get("TO", ""))
        ends = [n for n, word in enumerate(words) if word == "TO" and words[n - 1] == ")"]
        if words[1:2] == ["("] and ends and ends[-1] > 3:
            yield from self.statement(source.before(ends[-1] - 1).after(2), depth + 1)

    def inner(self, source: SqlSource, depth: int) -> Iterator[Statement]:
        """The statement that follows `EXPLAIN ANALYZE`, `PREPARE name AS` or `IF … THEN`."""
        words, level = source.words, 0
        starts = []
        for at, word in enumerate(words):
            level += (word == "(") - (word == ")")
            if at and not level and word in _STARTS:
                starts.append(at)
        in_loop = [at for at in starts if words[at - 1] == "LOOP"]  # after the loop's own query
        if starts:
            yield from self.statement(source.after((in_loop or starts)[0]), depth + 1)

    def quoted(self, source: SqlSource, depth: int) -> Iterator[Statement]:
        """The losses in SQL that stands in quotes, to which more may be joined."""
        for at, lexeme in enumerate(source.lexemes):
            if lexeme.is_string and _LOSES.search(lexeme.text):
                goes_on = [each.word for each in source.lexemes[at + 1 : at + 2]] == ["||"]
                text = re.sub(r"%[IsL]", HOLE, lexeme.text) + HOLE * goes_on
                found = self.script(text, depth + 1)
                is_block = source.words[0] == "DO"
                yield from (
                    f for f in found if f.effect == "destroy" or (is_block and f.is_alarming)
                )

    def query(self, source: SqlSource, depth: int) -> Iterator[Statement]:
        words = source.words
        if words[0] == "INSERT" and "VALUES" in words and {"SELECT", "UPDATE"}.isdisjoint(words):
            source = _first_row(source)
            head = tuple(lexeme.text for lexeme in source.lexemes[: words.index("VALUES")])
            if (self.context, head) in self._inserts and not _may_lose(words):
                return
            self._inserts.add((self.context, head))
        tree = source.tree(self.allowance)
        if tree is None:
            yield Statement("unknown", "", is_alarming=_may_lose(words))
            return
        changes = [change for node in tree.walk() for change in _changes(node)]
        if any(change.kind.startswith("dblink") for change in changes):
            yield from self.quoted(source, depth)
        files = _files(tree)
        for found in changes or [Statement("read", "SELECT")]:
            yield found._replace(sources=files)


def _first_row(source: SqlSource) -> SqlSource:
    """A dump's rows are many, and tell nothing more than the first."""
    words = source.words
    rows = range(words.index("VALUES"), len(words) - 2)
    end = next((at for at in rows if words[at : at + 3] == [")", ",", "("]), None)
    is_flat = end and words[: end + 1].count("(") == words[: end + 1].count(")")
    return source.before(end + 1) if end and is_flat and not _may_lose(words) else source


def _changes(node: exp.Expr) -> Iterator[Statement]:
    if isinstance(node, exp.Anonymous) and _SQL.has("changing_functions", node.name.lower()):
        yield Statement("write", f"{node.name.lower()}()")
    elif isinstance(node, exp.Into):
        yield Statement("write", "SELECT INTO", _table(node.this))
    elif isinstance(node.parent, exp.When):
        return  # part of a MERGE
    elif isinstance(node, exp.Insert) and node.args.get("overwrite"):
        yield Statement("destroy", "INSERT OVERWRITE", _table(node.this))
    elif isinstance(node, exp.Insert | exp.Merge):
        yield Statement("write", node.key.upper(), _table(node.this))
    elif isinstance(node, exp.Delete | exp.Update):
        target = node.this or next(iter(node.args.get("tables") or ()), None)
        joins = (target and target.args.get("joins")) or ()
        is_joined = any(join.args.get("on") or join.args.get("using") for join in joins)
        table = ", ".join(map(_table, target.find_all(exp.Table))) if target else ""
        where = node.args.get("where")
        if is_joined or node.args.get("limit") or (where and not _is_always_true(where.this)):
            yield Statement("write", node.key.upper(), table)
        else:
            yield Statement("destroy", f"{node.key.upper()} of every row", table)


def _is_always_true(condition: exp.Expr) -> bool:
    condition = condition.unnest()
    if isinstance(condition, exp.And | exp.Or):
        combine = all if isinstance(condition, exp.And) else any
        return combine(map(_is_always_true, condition.flatten()))
    if isinstance(condition, exp.EQ | exp.GTE | exp.LTE):
        is_open = condition.find(exp.Placeholder) or _BLANK in condition.sql()
        return bool(condition.left == condition.right and not is_open)
    if isinstance(condition, exp.Like):
        return bool(condition.expression.name == "%" and not condition.args.get("negate"))
    if isinstance(condition, exp.Not) and isinstance(condition.this, exp.Boolean):
        return not condition.this.this
    if isinstance(condition, exp.NEQ | exp.GT | exp.LT):
        sides = condition.left, condition.right
        return all(isinstance(side, exp.Literal) for side in sides) and sides[0] != sides[1]
    if isinstance(condition, exp.Boolean):
        return bool(condition.this)
    return isinstance(condition, exp.Literal) and condition.name != "0"


def _table(node: exp.Expr | None) -> str:
    table = node.find(exp.Table) if node else None
    return ".".join(part.name for part in table.parts) if table else ""


def _files(tree: exp.Expr | None) -> tuple[str, ...]:
    """The files and URLs that stand for tables, or that a function reads."""
    names = []
    for node in tree.walk() if tree else ():
        if isinstance(node, exp.Anonymous) and _SQL.has("reading_functions", node.name.lower()):
            names += [each.name for each in node.expressions[:1] if each.is_string]
        elif isinstance(node, exp.Table) and isinstance(node.this, exp.Expr):
            first = node.this.find(exp.Literal, exp.Identifier)
            is_reader = isinstance(node.this, exp.Identifier) or "read" in node.this.sql().lower()
            names += [first.name] if first and is_reader else []
    return tuple(name.replace(_BLANK, HOLE) for name in names if "/" in name or "." in name)


def _drop(source: SqlSource) -> Iterator[Statement]:
    head, *rest = source.words
    what = rest[0] if rest and head == "DROP" else ""
    cascades = "CASCADE" in rest
    keeps_data = what in _SQL["hold_no_data"] or (
        what in _SQL["take_data_in_cascade"] and not cascades
    )
    kind = " ".join(filter(None, (head, what.replace(_BLANK, "…"), "CASCADE" * cascades)))
    skipped = 2 if what in ("MATERIALIZED", "FOREIGN", "OWNED") else bool(what)
    for name in _names(source.lexemes[1 + skipped :]):
        yield Statement("write" if keeps_data else "destroy", kind, name)
    if keeps_data and _may_lose(rest):
        yield Statement("unknown", "", is_alarming=True)


def _alter(source: SqlSource) -> Iterator[Statement]:
    words = [*source.words, "", ""]
    table = _names(source.lexemes[2:])[0]
    losses = []
    for at, word in enumerate(words[:-2] if words[1] == "TABLE" else ()):
        part = words[at + 1]
        if word == "DROP" and part not in _SQL["parts_with_no_data"]:
            losses.append("DROP PARTITION" if part == "PARTITION" else "DROP COLUMN")
        elif word == "DROP" and part == "CONSTRAINT" and "CASCADE" in words[at : at + 6]:
            losses.append("DROP CONSTRAINT CASCADE")
        elif word == "TRUNCATE":
            losses.append("TRUNCATE PARTITION")
    yield from (Statement("destroy", loss, table) for loss in losses)
    if not losses:
        yield Statement("write", f"ALTER {words[1]}", table)


def _names(lexemes: list[Lexeme]) -> list[str]:
    """The names in `IF EXISTS a.b, c …`. There is always one, which may be empty."""
    names, wants_name = [""], True
    for lexeme in lexemes:
        if wants_name and lexeme.word in _SQL["before_a_name"]:
            continue
        if wants_name:
            names[-1] += lexeme.text
        elif lexeme.word == ".":
            names[-1] += "."
        elif lexeme.word == ",":
            names.append("")
        else:
            break
        wants_name = not wants_name
    return names


def _may_lose(words: list[str]) -> bool:
    """Whether a statement that was not understood has the words of one that loses data."""
    padded = ["", *words, ""]
    for before, word, after in zip(padded, words, padded[2:], strict=False):
        if before in _SQL["before_a_mention"] or after == "(":
            continue
        if word in ("DROP", "TRUNCATE") or (word in ("DELETE", "UPDATE") and "WHERE" not in words):
            return True
    return False
