"""The values of Python's expressions, as far as the text makes them plain."""

from __future__ import annotations

import ast
import builtins
from abc import ABC, abstractmethod
from collections.abc import Sequence

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.languages.python import effects, library
from gatekeeper.shell.languages.python.command_line import CommandLine
from gatekeeper.shell.languages.python.data import (
    ARGUMENT,
    FROM_SHELL,
    NAMES,
    NOTHING,
    PATH,
    Datum,
    PythonCall,
    Routine,
    Variables,
    concatenated,
    either,
    listing,
    sources,
)
from gatekeeper.shell.roles import running
from gatekeeper.shell.values import DECODED, DOWNLOAD, ENVIRONMENT, HOLE, Value, files_behind

BLANK = "__HOLE__"  # a name that stands for a hole
STEP = 20  # what one node of the tree costs, in characters of shell text
_MAPS = ("map", "imap", "imap_unordered")


class Expressions(ABC):
    def __init__(self, call: ProgramCall, arguments: Sequence[Value], path: str | None) -> None:
        self.call = call
        self.path = path  # None for inline code
        self.command_line = CommandLine(arguments)
        self.effects = effects.Effects(call, is_file=path is not None)
        self.starred: list[str] = []  # the modules from which it imported `*`

    @abstractmethod
    def source(self, text: str, variables: Variables) -> bool: ...

    @abstractmethod
    def module(self, path: str, text: str, on_disk: bool, variables: Variables) -> None: ...

    @abstractmethod
    def invoke(
        self, routine: Routine, arguments: list[Datum], keywords: dict[str, Datum]
    ) -> Datum: ...

    @abstractmethod
    def turns(self, sequence: Datum) -> Sequence[Datum]:
        """What a loop's variable is in each turn."""

    def value(self, node: ast.expr, variables: Variables) -> Datum:
        datum = self._value(node, variables)
        size = sum(map(len, datum.texts)) // 8 + len(datum.items or ())
        self.call.findings.allowance.spend(text=STEP + size)
        return datum

    def _value(self, node: ast.expr, variables: Variables) -> Datum:
        match node:
            case ast.Constant(str() | bytes() as constant):
                text = constant if isinstance(constant, str) else constant.decode("latin-1")
                origins = frozenset({FROM_SHELL} if BLANK in text else ())
                return Datum((text.replace(BLANK, HOLE),), origins=origins)
            case ast.Constant(int() as number) if not isinstance(number, bool) and number < 2**64:
                return Datum((str(number),), "int()")
            case ast.Name(name):
                return variables.get(name) or Datum(name=self._unbound(name))
            case ast.Attribute(owner, name):
                return self.attribute(self.value(owner, variables), name)
            case ast.Call():
                return self._call(node, variables)
            case ast.JoinedStr(parts):
                return concatenated([self.value(part, variables) for part in parts])
            case ast.FormattedValue(inner) | ast.Await(inner) | ast.Starred(inner):
                return self.value(inner, variables)
            case ast.NamedExpr(target, inner):
                variables[target.id] = self.value(inner, variables)
                return variables[target.id]
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return listing(self._spread(items, variables))
            case ast.Dict(keys, values):
                names = [self.value(key, variables).strings[0] if key else HOLE for key in keys]
                data = [self.value(value, variables) for value in values]
                for datum in data:
                    self.effects.stores.setting(datum)
                return Datum(origins=sources(data), fields=dict(zip(names, data, strict=True)))
            case ast.BinOp(left, operator, right):
                return _operate(self.value(left, variables), operator, self.value(right, variables))
            case ast.Subscript(owner, index):
                return self._subscript(self.value(owner, variables), index, variables)
            case ast.Lambda():
                return Datum(routine=Routine(node, variables))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return listing(self._comprehend(node.elt, node.generators, variables.new_child()))
            case ast.DictComp(key, value, generators):
                pair = ast.Tuple([key, value])
                made = self._comprehend(pair, generators, variables.new_child())
                return Datum(origins=sources(made))
            case ast.IfExp(test, body, otherwise):
                truth = self.value(test, variables).truth
                arms = [body, otherwise] if truth is None else [body if truth else otherwise]
                return either(self.value(arm, variables) for arm in arms)
            case ast.BoolOp(operator, operands):
                data = [self.value(operand, variables) for operand in operands]
                decides, truths = isinstance(operator, ast.Or), {datum.truth for datum in data}
                truth = decides if decides in truths else None if None in truths else not decides
                return either(data)._replace(truth=truth)
            case ast.UnaryOp(ast.Not(), operand):
                truth = self.value(operand, variables).truth
                return NOTHING if truth is None else Datum(truth=not truth)
            case ast.Compare(left, [comparison], [right]):
                return Datum(truth=self._compare(left, comparison, right, variables))
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.value(child, variables)
        return NOTHING

    def attribute(self, owner: Datum, name: str) -> Datum:
        if owner.fields and name in owner.fields:
            field = owner.fields[name]
            if field.routine and owner.name.endswith("()"):
                return field._replace(routine=field.routine._replace(bound=(owner,)))
            return field
        dotted = f"{owner.name}.{name}".removeprefix("builtins.")[-200:]
        if dotted == "sys.argv":
            return self.command_line.argv(self.path or "-c")
        origins = owner.origins
        if dotted == "os.environ":
            origins |= {ENVIRONMENT}
        elif dotted == "sys.stdin":
            origins |= self.call.origins & {DOWNLOAD, DECODED}
        part = library.attribute(owner, name)
        return part or Datum(name=dotted, origins=origins, address=owner.address)

    def bind(self, target: ast.expr, datum: Datum, variables: Variables) -> None:
        match target:
            case ast.Name(name):
                variables[name] = datum
            case ast.Tuple(targets) | ast.List(targets):
                items = datum.items if datum.items and len(datum.items) == len(targets) else None
                unknown = Datum(name=f"{datum.name}[]", origins=datum.origins)
                for at, each in enumerate(targets):
                    self.bind(each, items[at] if items else unknown, variables)
            case ast.Attribute(owner, name):
                if (fields := self.value(owner, variables).fields) is not None:
                    fields[name] = datum
            case ast.Subscript(owner, index):
                self.effects.stores.setting(datum)
                key = self.value(index, variables).strings[0]
                if (fields := self.value(owner, variables).fields) is not None:
                    fields[key] = datum

    def _unbound(self, name: str) -> str:
        """The full name of one that is built in, or came with `import *`."""
        if not self.starred or hasattr(builtins, name):
            return name
        names = [f"{module}.{name}" for module in self.starred]
        is_known = NAMES.pattern(r"{deletes}|{copies}|{moves}|{runs}|pathlib\.Path").fullmatch
        return next(filter(is_known, names), names[-1])

    def _spread(self, nodes: list[ast.expr], variables: Variables) -> list[Datum]:
        data: list[Datum] = []
        for node in nodes:
            datum = self.value(node, variables)
            is_spread = isinstance(node, ast.Starred)
            data += datum.items if is_spread and datum.items is not None else [datum]
        return data

    def _subscript(self, owner: Datum, index: ast.expr, variables: Variables) -> Datum:
        key = self.value(index, variables)
        if owner.name == "os.environ":
            return library.environment(self.call, key)
        if owner.fields is not None:
            return owner.fields.get(key.text or HOLE, Datum(origins=owner.origins))
        match index:
            case ast.Constant(int() as at) if owner.items is not None:
                return owner.items[at] if at < len(owner.items) else NOTHING
            case ast.Slice(ast.Constant(int() as at), None, None) if owner.items is not None:
                return listing(owner.items[at:] if ARGUMENT in owner.origins else owner.items)
            case ast.Slice():
                return owner if owner.items else Datum(origins=owner.origins - {"secret"})
        unknown = Datum(name=f"{owner.name}[]", origins=owner.origins, address=owner.address)
        return owner.element() if owner.items else unknown

    def _comprehend(
        self, element: ast.expr, loops: list[ast.comprehension], variables: Variables
    ) -> list[Datum]:
        if not loops:
            return [self.value(element, variables)]
        sequence, found = self.value(loops[0].iter, variables), []
        for item in self.turns(sequence) if len(loops) == 1 else [sequence.element()]:
            self.bind(loops[0].target, item, variables)
            self._spread(loops[0].ifs, variables)
            found += self._comprehend(element, loops[1:], variables)
        return found

    def _compare(
        self, left: ast.expr, comparison: ast.cmpop, right: ast.expr, variables: Variables
    ) -> bool | None:
        """The outcome, where it depends only on how the script was started."""
        one, other = self.value(left, variables), self.value(right, variables)
        is_positive = isinstance(comparison, ast.Eq | ast.In)
        if not is_positive and not isinstance(comparison, ast.NotEq | ast.NotIn):
            return None
        if other.text == "__main__" and one.text is not None:
            return (one.text == other.text) == is_positive
        if ARGUMENT in other.origins and other.items:  # "--all" in sys.argv
            wanted: Sequence[Datum] = [one]
        elif ARGUMENT in one.origins and one.text in self.command_line.words:
            wanted = other.items or ([other] if isinstance(comparison, ast.Eq | ast.NotEq) else [])
        else:
            return None
        return not is_positive if wanted and all(map(self.command_line.lacks, wanted)) else None

    def _call(self, node: ast.Call, variables: Variables) -> Datum:
        receiver = NOTHING
        if isinstance(node.func, ast.Attribute):
            receiver = self.value(node.func.value, variables)
            function = self.attribute(receiver, node.func.attr)
        else:
            function = self.value(node.func, variables)
        keywords: dict[str, Datum] = {}
        arguments = self._spread(node.args, variables)
        for keyword in node.keywords:
            datum = self.value(keyword.value, variables)
            keywords |= {keyword.arg: datum} if keyword.arg else datum.fields or {}
        match node.func:
            case ast.Attribute(owner, "append" | "add" | "extend" as how) if (
                receiver.items is not None and arguments and isinstance(owner, ast.Name)
            ):
                more = arguments[0].items or [arguments[0].element()]
                more = more if how == "extend" else arguments
                variables[owner.id] = listing([*receiver.items, *more])
                return NOTHING
        return self._apply(
            function, PythonCall(function.name, receiver, arguments, keywords), variables
        )

    def _apply(self, function: Datum, made: PythonCall, variables: Variables) -> Datum:
        first = made.argument(0)
        if function.routine:
            return self.invoke(function.routine, made.arguments, made.keywords)
        if function.fields is not None:  # a class
            instance = Datum(name=f"{function.name}()", fields=function.fields | made.keywords)
            if start := self.attribute(instance, "__init__").routine:
                self.invoke(start, made.arguments, made.keywords)
            return instance
        match made.name:
            case "__import__" | "importlib.import_module":
                return Datum(name=first.text or "")
            case "getattr":
                return self.attribute(first, made.argument(1).text or "")
            case "compile":
                return first
            case "exec" | "eval":
                self._execute(first, variables)
                return NOTHING
        if made.name.startswith("argparse.") and (parsed := self.command_line.call(made)):
            return parsed
        if known := library.result(self.call, made):
            return known
        if made.method in (*_MAPS, "submit") and len(made.arguments) > 1:
            rest = made.arguments[1:]
            given = [datum.element() for datum in rest] if made.method in _MAPS else rest
            return listing(
                [self._apply(first, PythonCall(first.name, NOTHING, given, {}), variables)]
            )
        for callback in filter(None, (datum.routine for datum in made.given)):
            self.invoke(callback, list(made.argument(-1, "args").items or ()), {})
        return self.effects.perform(made)

    def _execute(self, code: Datum, variables: Variables) -> None:
        unseen = Value(HOLE, code.origins)
        if code.text is None:
            running.check_hidden(self.call, [unseen])
        with self.call.findings.scripts.nested():
            for text in code.texts:
                self.source(text, variables)
            for path in files_behind([unseen]) if not code.texts else ():
                if found := self.call.script_text(Value(path)):
                    self.module(path, *found, variables)


def _operate(left: Datum, operator: ast.operator, right: Datum) -> Datum:
    if "int()" in (left.name, right.name) and not isinstance(operator, ast.Mod):
        return NOTHING
    match operator:
        case ast.Add() if left.items is not None or right.items is not None:
            sides = (side.items if side.items is not None else [side] for side in (left, right))
            return listing(item for side in sides for item in side)
        case ast.Add():
            return concatenated([left, right])
        case ast.Div():
            return concatenated([left, right], "/")._replace(name=PATH)
        case ast.Mod() if left.texts and left.name != "int()":
            return library.formatted(left, right)
    return Datum(origins=sources([left, right]))
