"""Walks PowerShell's statements, following variables, pipelines and script blocks."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gatekeeper.core.acts import Act
from gatekeeper.shell import builtins, variables
from gatekeeper.shell.interpreter import Interpreter
from gatekeeper.shell.languages.powershell import cmdlets
from gatekeeper.shell.languages.powershell.cmdlets import NAMES, Passed, is_among
from gatekeeper.shell.languages.powershell.commands import CommandCaller, glued
from gatekeeper.shell.languages.powershell.syntax import (
    COMMA,
    Lexer,
    Piece,
    PipeStage,
    PowerShellStatement,
    Term,
)
from gatekeeper.shell.limits import check_depth
from gatekeeper.shell.values import (
    HOLE,
    OUTPUT,
    SECRET,
    UNKNOWN,
    Scope,
    Value,
    Values,
    bounded,
    joined,
    origins_of,
)

_STARTS_A_VALUE = re.compile(r"[\[!+-]|[\d.]++(?:[kmgt]b)?$", re.IGNORECASE)
_MEMBER = re.compile(r"\[(?:\w+\.)*+(\w++)(?:\[\])?\](?:::(\w++))?|\.([A-Za-z]\w*+)|\[[^\]]*+\]")
_PARAMETER = re.compile(r"(-[A-Za-z]\w*+)(:?)")
_OPERATOR = re.compile(r"[-+*/%!]|-[A-Za-z]+")
_LOSES = re.compile(r"\b(?:remove-\w+|rm|del|ri|rd|erase)\b|--(?:force|hard)\b", re.IGNORECASE)


class Runner:
    """Each method that runs something returns what is known of its output."""

    def __init__(self, shell: Interpreter, scope: Scope) -> None:
        self.shell, self.findings, self.scope = shell, shell.findings, scope
        self.home = self.findings.place.home[0]
        self._commands = CommandCaller(shell, scope)
        self._functions: dict[str, list[Piece]] = {}
        self._waiting: list[Values] = []  # the arguments that parameters have yet to take
        self._named: dict[str, Values] = {}
        self._tables: dict[str, dict[str, Values]] = {}  # by the text that stands for each
        self._depth = 0

    def script(self, text: str) -> None:
        self.findings.allowance.spend(text=len(text))
        lexer = Lexer(text, self.findings.allowance)
        sentences = lexer.sentences()
        if not lexer.is_valid:
            tags = {"destructive"} if _LOSES.search(text) else ()
            self.findings.add("unknown", self.scope, tags=tags, note="it is not valid PowerShell")
        words = self.scope.variables.get("$args", ())
        self._take(
            [Passed((), w.text) if _PARAMETER.fullmatch(w.text) else Passed((w,)) for w in words]
        )
        with self.findings.scripts.nested():
            for sentence in sentences:
                shown = self._sentences([sentence])
                if any(v.origins & {SECRET, OUTPUT} == {SECRET} and HOLE in v.text for v in shown):
                    self.findings.add(
                        "read", self.scope, tags={"secret"}, note="it prints a secret"
                    )

    def _sentences(self, sentences: Sequence[PowerShellStatement]) -> Values:
        self._depth += 1
        check_depth(self._depth)
        output: list[Value] = []
        for target, stages in sentences:
            stream: Values = ()
            outer, self.shell.pipe_start = self.shell.pipe_start, len(self.findings.acts)
            for stage in stages:
                stream = self._stage(stage, stream)
            self.shell.pipe_start = outer
            if target.startswith("$"):
                self._assign(target, stream or UNKNOWN)
            else:
                output += stream
        self._depth -= 1
        return bounded(output)

    def _assign(self, target: str, values: Values) -> None:
        name = re.sub(r"[{}+]|(?i:global|script|local):", "", target)
        if name.lower().startswith("$env:"):
            builtins.assign(self.findings, name[5:], values, self.scope, exported=True)
        elif "." in name:  # a property, which may be a file's or a process's
            self.findings.add("execute", self.scope)
        else:
            before = self.scope.variables.get(name.lower(), ()) if target.endswith("+") else ()
            self.scope.variables[name.lower()] = bounded(before + values)

    def _variable(self, name: str) -> Values:
        drive, _, key = name.rpartition(":")
        lower = f"${key.lower()}"
        if drive.lower() == "env" or lower in ("$home", "$pwd"):
            key = key if key in self.scope.variables else key.upper()
            if folder := NAMES.data["folders"].get(key):
                return (Value(f"{self.home}/{folder}"),)
            usual = NAMES.data["variables"].get(key, key)
            known = variables.look_up(usual, self.scope, self.findings.place)
            return known or variables.inherited(key)
        if lower == "$profile":
            return (Value(f"{self.home}/.config/powershell/profile.ps1"),)
        if text := NAMES.data["automatic"].get(lower):
            return (Value(text),)
        return self.scope.variables.get("$_" if lower == "$psitem" else lower, UNKNOWN)

    def _stage(self, stage: PipeStage, stdin: Values) -> Values:
        self.findings.allowance.spend(commands=1)
        terms = stage.terms[_bare(stage.terms[:1]) == "return" :]
        first = terms[0][0] if terms else Piece("string")
        if first.kind == "bare" and is_among("keywords", first.text) and not stdin:
            output = self._keyword(first.text.lower(), [p for term in terms for p in term][1:])
        elif stage.is_called and first.kind == "block":
            output = self._sentences(first.body)
        elif terms and (
            stage.is_called or (first.kind == "bare" and not _STARTS_A_VALUE.match(first.text))
        ):
            output = self._command(terms, stdin)
        else:
            output = self._expression(terms)
        for term in stage.outputs:
            for file in (cmdlets.as_path(value, self.home) for value in self._term(term)):
                self.findings.touch("write", file, self.scope)
                self.findings.remember(file, self.scope, output)
        return () if stage.outputs else output

    def _keyword(self, keyword: str, pieces: list[Piece]) -> Values:
        if keyword in ("function", "filter") and pieces:
            self._functions[pieces[0].text.lower()] = pieces[1:]
            return ()
        output: list[Value] = []
        for piece in pieces:
            if piece.kind == "block":
                skipped = self.scope.copy()
                output += self._sentences(piece.body)
                self.scope.merge(skipped)
            elif piece.kind == "group":
                self._sentences(piece.body)
                if keyword == "param":
                    self._parameters(piece)
        return bounded(output)

    def _take(self, arguments: list[Passed]) -> None:
        self._waiting, self._named, name = [], {}, ""
        for argument in arguments:
            if name and not argument.parameter:
                self._named[name] = argument.values
            elif not argument.parameter:
                self._waiting.append(argument.values)
            name = argument.parameter.replace("-", "$").lower()

    def _parameters(self, group: Piece) -> None:
        for target, stages in group.body:
            pieces = (piece for term in stages[0].terms for piece in term)
            names = [target] if target else [f"${p.text}" for p in pieces if p.kind == "variable"]
            for name in map(str.lower, names):
                given = self._named.get(name) or (self._waiting.pop(0) if self._waiting else ())
                self.scope.variables[name] = given or self.scope.variables.get(name, UNKNOWN)

    def _expression(self, terms: list[Term]) -> Values:
        operators = {text for term in terms if _OPERATOR.fullmatch(text := _bare([term]))}
        parts = [self._term(term) for term in terms if _bare([term]) not in ("+", ",")]
        if operators == {"+"} and parts:
            return glued(parts)
        values = bounded(value for part in parts for value in part)
        return (Value(HOLE, origins_of(values) - {SECRET}),) if operators else values

    def _term(self, term: Term) -> Values:
        parts: list[Values] = []
        pending = term[::-1]
        while pending:
            piece = pending.pop()
            self.findings.allowance.spend(text=10 + len(piece.text) // 10)
            member = _MEMBER.match(piece.text) if piece.kind == "bare" else None
            follows_value = len(term) - len(pending) > 1 and term[0].kind != "bare"
            if member and (
                follows_value or member[2] or (member[1] and not parts) or term[0].text[:1] == "["
            ):
                if rest := piece.text[member.end() :]:
                    pending.append(Piece("bare", rest))
                is_called = not member[0].endswith("]") and pending and pending[-1].kind == "group"
                group = pending.pop() if is_called else None
                if member[2] or not member[1] or parts:  # all but a cast
                    parts = [self._member(member, glued(parts), group)]
                elif member[1].lower() == "bool":
                    self._term(pending[::-1])
                    return UNKNOWN
            else:
                parts.append(self._piece(piece))
        values = glued(parts)
        self.findings.allowance.spend(text=sum(len(value.text) for value in values))
        return values

    def _piece(self, piece: Piece) -> Values:
        if piece.kind == "variable":
            return self._variable(piece.text)
        if piece.kind == "table":
            table = {
                key: self._sentences([PowerShellStatement("", stages)])
                for key, stages in piece.body
            }
            text = ",".join(f'"{key}":"{joined(values).text}"' for key, values in table.items())
            self._tables[f"{{{text}}}"] = table
            return (Value(f"{{{text}}}", origins_of(v for each in table.values() for v in each)),)
        if piece.kind in ("group", "block"):
            return self._sentences(piece.body) or UNKNOWN
        return (Value(piece.text),)

    def _member(self, member: re.Match[str], receiver: Values, group: Piece | None) -> Values:
        name, methods = (member[2] or member[3] or "").lower(), cmdlets.by_method()
        stages = [stage for sentence in (group.body if group else ()) for stage in sentence.stages]
        lists = _split_at_commas([term for stage in stages[:1] for term in stage.terms])
        given = [self._stage(PipeStage(terms), ()) for terms in lists]
        given = given if len(stages) < 2 or not group else [self._sentences(group.body)]
        first = joined(given[0]).text if given else ""
        if like := methods.get(f"{member[1]}::{name}".lower()) or methods.get(name):
            names = [*like[1:], *[""] * len(given)]
            arguments = [Passed(values, name) for values, name in zip(given, names, strict=False)]
            return self._run(like[0], arguments, ())
        if name == "delete" and group:
            return self._run("Remove-Item", [Passed(receiver)], ())
        if name in ("getenvironmentvariable", "gettemppath"):
            return self._variable(f"env:{first or 'TEMP'}")
        if name == "getfolderpath":
            is_home = first.lower().endswith("userprofile")
            return (Value(self.home if is_home else f"{self.home}/{first.rpartition(':')[2]}"),)
        if is_among("same", name) or not name:
            return glued([receiver]) if not given or name != "getstring" else given[0]
        if group and not is_among("harmless", name):
            self.findings.add("execute", self.scope, Act(None, command=(member[0],)))
        origins = origins_of([*receiver, *(value for values in given for value in values)])
        return (Value(HOLE, origins - {SECRET}),)

    def _command(self, terms: list[Term], stdin: Values) -> Values:
        names = self._term(terms[0])
        outer = self.scope.variables.get("$_", UNKNOWN)
        self.scope.variables["$_"] = stdin or outer
        arguments = self._arguments(terms[1:])
        self.scope.variables["$_"] = outer
        output: list[Value] = []
        for name in names:
            if cmdlets.by_name().get(name.text.lower()) == "ForEach-Object":
                if not any(piece.kind == "block" for term in terms for piece in term):
                    member = _bare(terms[-1:]).lower()
                    if member != "name" and not is_among("same", member):
                        self.findings.add("execute", self.scope)
                    return stdin
                output += (value for argument in arguments for value in argument.values)
            elif HOLE in name.text:
                words = [value for argument in arguments for value in argument.values]
                output += self.shell.command([name, *words], self.scope, stdin)
            else:
                output += self._run(name.text, arguments, stdin)
        return bounded(output)

    def _arguments(self, terms: list[Term]) -> list[Passed]:
        arguments: list[Passed] = []
        for at, term in enumerate(terms):
            text = term[0].text if term[0].kind == "bare" else ""
            named = _PARAMETER.match(text)
            if term is COMMA:
                continue
            if at and terms[at - 1] is COMMA and arguments:
                last = arguments.pop()
                arguments.append(last._replace(values=last.values + self._term(term)))
            elif named and (named[2] or (named[0] == text and len(term) == 1)):
                rest = [Piece("bare", text[named.end() :])] * (named[0] != text) + term[1:]
                arguments.append(Passed(self._term(rest) if rest else (), named[1]))
            elif text.startswith("@") and (
                table := self._tables.get(self._variable(text[1:])[0].text)
            ):
                arguments += (Passed(values, f"-{key}") for key, values in table.items())
            else:
                arguments.append(Passed(self._term(term)))
        return arguments

    def _run(self, typed: str, arguments: list[Passed], stdin: Values) -> Values:
        if pieces := self._functions.pop(typed.lower(), None):  # it cannot now call itself
            self._take(arguments)
            output = self._keyword("param", pieces)
            self._functions[typed.lower()] = pieces
            return output
        return self._commands.run(typed, arguments, stdin)


def _bare(terms: list[Term]) -> str:
    """The text of a term that has no quotes and no variables."""
    return terms[0][0].text if terms and len(terms[0]) == 1 and terms[0][0].kind == "bare" else ""


def _split_at_commas(terms: list[Term]) -> list[list[Term]]:
    lists: list[list[Term]] = [[]]
    for term in terms:
        if term is COMMA:
            lists.append([])
        else:
            lists[-1].append(term)
    return list(filter(None, lists))
