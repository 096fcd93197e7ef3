"""Walks Python's statements as they would run, through imports, branches, loops and functions."""

from __future__ import annotations

import ast
import os
import warnings
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.languages.python.data import (
    NOTHING,
    Datum,
    Routine,
    Variables,
    either,
    listing,
)
from gatekeeper.shell.languages.python.expressions import BLANK, STEP, Expressions
from gatekeeper.shell.limits import MAX_DEPTH, LimitError
from gatekeeper.shell.values import HOLE, Value

_FILE_NAME = "<judged code>"
_MAX_TURNS = 256  # of the loops around a statement; past it, one turn stands for all

warnings.filterwarnings("ignore", module=_FILE_NAME)  # such as for an invalid escape


class Evaluator(Expressions):
    def __init__(self, call: ProgramCall, arguments: Sequence[Value], path: str | None) -> None:
        super().__init__(call, arguments, path)
        self._folder = os.path.dirname(path) if path else call.scope.folders[0]
        self._modules: dict[str, Datum] = {}
        self._commands: list[tuple[str, Routine]] = []  # those that a framework may call
        self._active: list[ast.AST] = []
        self._imported: dict[int, tuple[str, Variables]] = {}  # files, by their globals' id
        self._returned: list[Datum] = []
        self._turns = 1

    def main(self, text: str) -> bool:
        """Judge a program. False if it is not valid Python."""
        variables = self._globals("__main__", self.path)
        try:
            if not self.source(text, variables):
                return False
            words = {word.replace("-", "_") for word in self.command_line.words}
            for name, routine in self._commands[:]:
                if name in words or len(self._commands) == 1:
                    self.invoke(routine, self.command_line.operands(after=name), {})
        except RecursionError:
            raise LimitError("the code is nested too deeply") from None
        return True

    def source(self, text: str, variables: Variables) -> bool:
        self.call.findings.allowance.spend(text=len(text))
        try:
            tree = ast.parse(text.replace(HOLE, BLANK), _FILE_NAME)
        except (SyntaxError, ValueError):
            return False
        except MemoryError:
            raise LimitError("the code is nested too deeply") from None
        self.block(tree.body, variables)
        return True

    def invoke(self, routine: Routine, arguments: list[Datum], keywords: dict[str, Datum]) -> Datum:
        imported = self._imported.get(id(routine.variables.maps[-1]))
        if imported and not self.call.findings.scripts.open:  # inline code calls into a file
            with self._in_file(imported[0]):
                return self.invoke(routine, arguments, keywords)
            return NOTHING  # it was past a limit
        node, spec = routine.node, routine.node.args
        if node in self._active or len(self._active) > MAX_DEPTH:
            return NOTHING
        names = [parameter.arg for parameter in (*spec.posonlyargs, *spec.args)]
        defaults = [*zip(reversed(names), reversed(spec.defaults), strict=False)]
        defaults += [
            (p.arg, d) for p, d in zip(spec.kwonlyargs, spec.kw_defaults, strict=True) if d
        ]
        local = dict.fromkeys([*names, *(parameter.arg for parameter in spec.kwonlyargs)], NOTHING)
        local |= {name: self.value(default, routine.variables) for name, default in defaults}
        given = [*routine.bound, *arguments]
        local |= dict(zip(names, given, strict=False)) | keywords
        if spec.vararg:
            local[spec.vararg.arg] = listing(given[len(names) :])
        if spec.kwarg:
            local[spec.kwarg.arg] = Datum(fields={k: keywords[k] for k in keywords.keys() - names})
        variables = routine.variables.new_child(local)
        outer, self._returned = self._returned, []
        self._active.append(node)
        if isinstance(node, ast.Lambda):
            self._returned.append(self.value(node.body, variables))
        else:
            self.block(node.body, variables)
        self._active.pop()
        returned, self._returned = self._returned, outer
        return either(returned)

    def turns(self, sequence: Datum) -> Sequence[Datum]:
        items = sequence.items
        if items is None and sequence.fields and not sequence.name:
            items = tuple(Datum((key,)) for key in sequence.fields)
        is_few = items and len(items) * self._turns <= _MAX_TURNS
        return items if items and is_few else [sequence._replace(items=items).element()]

    def block(self, statements: list[ast.stmt], variables: Variables) -> None:
        for statement in statements:
            self._statement(statement, variables)

    def _statement(self, node: ast.stmt, variables: Variables) -> None:
        self.call.findings.allowance.spend(text=STEP)
        match node:
            case ast.Import() | ast.ImportFrom():
                self._import(node, variables)
            case ast.Assign(targets, value):
                datum = self.value(value, variables)
                for target in targets:
                    self.bind(target, datum, variables)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self.bind(target, self.value(value, variables), variables)
            case ast.AugAssign(target, operator, value):
                self.bind(
                    target, self.value(ast.BinOp(target, operator, value), variables), variables
                )
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._define(node, variables)
            case ast.ClassDef(name):
                inner = variables.new_child()
                self.block(node.body, inner)
                bases = [self.value(base, variables).fields or {} for base in node.bases]
                fields = dict(ChainMap(inner.maps[0], *bases))
                variables[name] = Datum(name=name, fields=fields)
            case ast.Return(ast.expr() as value) | ast.Expr(ast.Yield(ast.expr() as value)):
                self._returned.append(self.value(value, variables))
            case ast.If(test, body, otherwise):
                truth = self.value(test, variables).truth
                arms = [body, otherwise] if truth is None else [body if truth else otherwise]
                self._branches(arms, variables)
            case ast.For() | ast.AsyncFor():
                turns, outer = self.turns(self.value(node.iter, variables)), self._turns
                self._turns *= len(turns)
                for item in turns:
                    self.bind(node.target, item, variables)
                    self.block(node.body, variables)
                self._turns = outer
                self.block(node.orelse, variables)
            case ast.With(items) | ast.AsyncWith(items):
                for each in items:
                    datum = self.value(each.context_expr, variables)
                    if each.optional_vars:
                        self.bind(each.optional_vars, datum, variables)
                self.block(node.body, variables)
            case ast.Try() | ast.TryStar():
                self.block(node.body + node.orelse, variables)
                self._branches([[], *(handler.body for handler in node.handlers)], variables)
                self.block(node.finalbody, variables)
            case ast.Match(subject, cases):
                self.value(subject, variables)
                self._branches([[], *(case.body for case in cases)], variables)
            case _:
                for child in ast.iter_child_nodes(node):
                    if isinstance(child, ast.stmt):
                        self._statement(child, variables)
                    elif isinstance(child, ast.expr):
                        self.value(child, variables)

    def _branches(self, arms: list[list[ast.stmt]], variables: Variables) -> None:
        local = variables.maps[0]
        start, ends = dict(local), []
        for arm in arms:
            self.call.findings.allowance.spend(text=len(start) // 2)
            self.block(arm, variables)
            ends.append(dict(local))
            local.clear()
            local.update(start)
        for name in {name for end in ends for name in end if end[name] is not start.get(name)}:
            local[name] = either(end[name] for end in ends if name in end)

    def _define(self, node: ast.FunctionDef | ast.AsyncFunctionDef, variables: Variables) -> None:
        routine = Routine(node, variables)
        variables[node.name] = Datum(routine=routine)
        for decorator in node.decorator_list:
            called = decorator.func if isinstance(decorator, ast.Call) else decorator
            if self.value(called, variables).name.endswith(("command", ".task")):
                self._commands.append((node.name, routine))

    def _import(self, node: ast.Import | ast.ImportFrom, variables: Variables) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                module = self._module(alias.name)
                root = alias.name.partition(".")[0]
                variables[alias.asname or root] = module if alias.asname else self._module(root)
                continue
            module = self._module(node.module or "")
            if alias.name == "*":
                variables.update(module.fields or {})
                self.starred.append(module.name)
                continue
            inner = self._module(f"{module.name}.{alias.name}") if module.name else NOTHING
            datum = self.attribute(module, alias.name) if inner.fields is None else inner
            variables[alias.asname or alias.name] = datum

    def _module(self, name: str) -> Datum:
        """A module by its name. One that lies beside the script is judged with it."""
        self.effects.stores.mocks_cloud |= name == "moto"
        if name not in self._modules:
            self._modules[name] = Datum(name=name)
            stem = os.path.join(self._folder, *name.split("."))
            for path in (f"{stem}.py", f"{stem}/__init__.py") if name else ():
                if found := self.call.script_text(Value(path)):
                    variables = self._globals(name, path)
                    self.module(path, *found, variables)
                    self._modules[name] = Datum(name=name, fields=dict(variables))
                    break
        return self._modules[name]

    def module(self, path: str, text: str, on_disk: bool, variables: Variables) -> None:
        if on_disk:
            self._imported[id(variables.maps[-1])] = path, variables
        with self._in_file(path, on_disk=on_disk):
            self.source(text, variables)

    @contextmanager
    def _in_file(self, path: str, *, on_disk: bool = True) -> Iterator[None]:
        before = self.effects.is_file, self._commands, self._active, self._returned, self._turns
        self.effects.is_file, self._commands, self._active = True, [], self._active[:]
        try:
            with self.call.shell.inside(path, on_disk=on_disk):
                yield
        finally:
            self.effects.is_file, self._commands, self._active, self._returned, self._turns = before

    def _globals(self, name: str, path: str | None) -> Variables:
        return ChainMap({"__name__": Datum((name,)), "__file__": Datum((path,) if path else ())})
