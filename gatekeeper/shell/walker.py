"""Walks a syntax tree as the shell would run it, following folders, variables and pipes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gatekeeper.shell import builtins, conditions, dispatch, redirects, variables
from gatekeeper.shell.expansion import Expander
from gatekeeper.shell.findings import Findings
from gatekeeper.shell.limits import LimitError, check_depth
from gatekeeper.shell.parsing import syntax
from gatekeeper.shell.parsing.scanner import parse
from gatekeeper.shell.secrecy import is_env_file
from gatekeeper.shell.specs import Catalog
from gatekeeper.shell.tags import IN_CODE
from gatekeeper.shell.values import (
    ENVIRONMENT,
    HOLE,
    OUTPUT,
    Scope,
    Value,
    Values,
    bounded,
    origins_of,
)

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[[^\]]*\])?(\+?)=", re.ASCII)
_ELEMENT = re.compile(r"([A-Za-z_]\w*)\[[^\]]*", re.ASCII)  # as far as an expansion in its index
_END_OF_INDEX = re.compile(r"[^\]]*\]\+?=")
_ALARMING = re.compile(r"\b(destroy|delete|drop)\b|--(force|hard)\b", re.I)
_WORD = re.compile(r"\b[a-z]{2,20}\b")
_BACKGROUND = re.compile(r"(?<![&>])&(?![&>])")


class Walker:
    """Each method that runs something takes its input and returns what is known of its output."""

    def __init__(self, findings: Findings, programs: Catalog) -> None:
        self.findings = findings
        self.programs = programs
        self.expander = Expander(findings, self._substitute)
        self.depth = 0
        self.pipe_start: int | None = None  # the first act of the pipeline being read
        self.words_start = 0
        self.at_exit: list[tuple[str, Scope, Scope]] = []  # a trap, its shell, and that shell then
        self._stdin: Values = ()  # of the command whose words are being expanded
        self._source = ""
        self._uncalled: dict[int, tuple[syntax.Node, Scope]] = {}
        self._active: set[int] = set()
        self._sourced: dict[int, tuple[syntax.Node, str]] = {}  # functions, and their files

    def line(self, text: str, scope: Scope) -> None:
        """Judge a whole command line."""
        if HOLE in text:
            self.findings.add("unknown", scope, tags={"destructive"}, note="it has a NUL character")
        self.script(text.replace(HOLE, ""), scope, ())
        self._source = text
        self._finish()

    @contextmanager
    def inside(
        self, path: str, arguments: Sequence[Value] = (), *, task: str = "", on_disk: bool = True
    ) -> Iterator[None]:
        findings, scripts = self.findings, self.findings.scripts
        start, words, allowance = len(findings.acts), scripts.words, findings.allowance
        state = self.depth, self.pipe_start, self._source, self._active.copy()
        pending, self.at_exit, self._uncalled = (self.at_exit, self._uncalled), [], {}
        is_trusted, written = on_disk and scripts.is_trusted(path), findings.written.copy()
        if on_disk:
            scripts.open.append((path, task))
            scripts.words = tuple(argument.text for argument in arguments)
            findings.allowance = scripts.allowances[is_trusted]
        try:
            yield
            if on_disk:  # its whole text is seen, so a function that it does not call does not run
                self._sourced |= {key: (body, path) for key, (body, _) in self._uncalled.items()}
                self._uncalled.clear()
            self._finish()
        except LimitError:
            if not on_disk:
                raise
        finally:
            self.depth, self.pipe_start, self._source, self._active = state
            self.at_exit, self._uncalled = pending
            scripts.words, findings.allowance = words, allowance
            del scripts.open[len(scripts.open) - on_disk :]
        if is_trusted:
            findings.acts[start:] = [act for act in findings.acts[start:] if act.script]
            findings.written = written
        findings.soften(start)
        findings.credit(start, f"{os.path.basename(path)} {task}".strip())

    def _finish(self) -> None:
        while self.at_exit or self._uncalled:
            if self.at_exit:
                script, at_end, when_set = self.at_exit.pop()
                when_set.merge(at_end)  # the shell may exit early
                self.script(script, when_set, ())
                continue
            # A function may be called in ways that the line does not show.
            body, defined_in = self._uncalled.pop(next(iter(self._uncalled)))
            self._call(body, None, defined_in.copy(), ())

    def script(self, text: str, scope: Scope, stdin: Values) -> Values:
        self.findings.allowance.spend(text=len(text))
        outer, self._source = self._source, text
        output = self._nested(parse(text, self.findings.allowance, self.depth), scope, stdin)
        self._source = outer
        return output

    def command(self, words: Sequence[Value], scope: Scope, stdin: Values) -> Values:
        """Run a program or a builtin."""
        self.findings.allowance.spend(commands=1, text=10 * len(words))
        self.depth += 1
        check_depth(self.depth - 2)
        if words[0].text in builtins.BUILTINS or words[0].text in (*conditions.TESTS, "printf"):
            builtins.check_subscripts(self.findings, words, scope)
        if builtin := builtins.BUILTINS.get(words[0].text):
            output = builtin(self, words, scope, stdin) or ()
        else:
            output = dispatch.run_program(self, words, scope, stdin)
        self.depth -= 1
        return output

    def _nested(self, node: syntax.Node, scope: Scope, stdin: Values) -> Values:
        check_depth(self.depth)
        self.depth += 1
        output = self._run(node, scope, stdin)
        self.depth -= 1
        return output

    def _run(self, node: syntax.Node, scope: Scope, stdin: Values) -> Values:
        match node:
            case syntax.Simple():
                return self._simple(node, scope, stdin)
            case syntax.Block(body, isolated):
                inner = scope.copy() if isolated else scope
                return bounded([piece for each in body for piece in self._run(each, inner, stdin)])
            case syntax.Pipeline(stages):
                outer, self.pipe_start = self.pipe_start, len(self.findings.acts)
                for stage in stages:
                    stdin = self._run(stage, scope.copy(), stdin)
                self.pipe_start = outer
                return stdin
            case syntax.Chain(links):
                return self._chain(links, scope, stdin)
            case syntax.Branches(head, arms, repeats):
                arms = arms[conditions.fails(head, self.expander, scope) :]
                output = self._run(head, scope, stdin)
                return output + self._branches(arms, scope, stdin, repeats=repeats)
            case syntax.Cases():
                return self._cases(node, scope, stdin)
            case syntax.Loop():
                return self._loop(node, scope, stdin)
            case syntax.Function(name, body):
                scope.functions[name] = body
                self._uncalled[id(body)] = (body, scope)
                return ()
            case syntax.Redirected(body, targets):
                streams = redirects.Streams(self.expander, targets, scope, stdin)
                return streams.deliver(self._run(body, scope, streams.stdin))
            case syntax.Unparsed(why, body):
                self.findings.allowance.spend(text=len(self._source))
                tags = {"destructive"} if self._is_alarming() else ()
                self.findings.add("unknown", scope, tags=tags, note=why)
                return self._run(body, scope, stdin)

    def _chain(self, links: list[tuple[str, syntax.Node]], scope: Scope, stdin: Values) -> Values:
        """Commands are taken to succeed. What follows `||` or a test may or may not run."""
        output: list[Value] = []
        skipped, has_failed = None, False
        for operator, node in links:
            if has_failed and operator == "&&":
                continue
            has_failed = operator != "||" and conditions.fails(node, self.expander, scope)
            if operator == "||":
                output += self._branches([node], scope, stdin)
                continue
            output += self._run(node, scope, stdin)
            if skipped is None and _is_test(node):
                skipped = scope.copy()
        if skipped:
            scope.merge(skipped)
        return bounded(output)

    def _cases(self, cases: syntax.Cases, scope: Scope, stdin: Values) -> Values:
        subject = self.expander.choices(cases.subject, scope)
        arms, starts = [], []
        for words, body in cases.arms:
            patterns = bounded(v for word in words for v in self.expander.choices(word, scope))
            if start := conditions.enter_arm(subject, patterns, self.findings.scripts, scope):
                arms.append(body)
                starts.append(start)
        return self._branches(arms, scope, stdin, starts)

    def _branches(
        self,
        arms: list[syntax.Node],
        scope: Scope,
        stdin: Values,
        starts: Sequence[Scope] = (),
        *,
        repeats: bool = False,
    ) -> Values:
        output: list[Value] = []
        start = scope.copy()
        for at, arm in enumerate(arms):
            self.findings.allowance.spend(text=len(start.variables))
            inner = starts[at] if starts else start.copy()
            left = len(inner.arguments or ())
            output += self._run(arm, inner, stdin)
            while repeats and 0 < len(inner.arguments or ()) < left:  # it shifts through them
                left = len(inner.arguments or ())
                output += self._run(arm, inner, stdin)
            scope.merge(inner)
            if inner.arguments != start.arguments and self.findings.scripts.open:
                scope.arguments = None  # it may have shifted them
        return bounded(output)

    def _loop(self, loop: syntax.Loop, scope: Scope, stdin: Values) -> Values:
        values = dict.fromkeys(self._fields(loop.words, scope, stdin))
        output: list[Value] = []
        for value in values or (Value(HOLE),):
            self.findings.allowance.spend(commands=1)
            builtins.assign(self.findings, loop.name, (value,), scope)
            output += self._run(loop.body, scope, stdin)
        return bounded(output)

    def _simple(self, node: syntax.Simple, scope: Scope, stdin: Values) -> Values:
        count = next((n for n, w in enumerate(node.words) if not _assigns(w)), len(node.words))
        assignments, rest = node.words[:count], node.words[count:]
        name = syntax.plain(rest[0]) if rest else None
        if name in builtins.DECLARATIONS:
            assignments += [word for word in rest if _assigns(word)]
            rest = [word for word in rest if not _assigns(word)]
            temporary = False
        else:
            temporary = bool(rest and assignments) and name != "read"
        start = len(self.findings.acts)
        words = self._fields(rest, scope, stdin)
        # `export $(cat .env)` shows no more than `source .env` does
        if loads := self._sets_environment(name) and _loads_variables(name, rest):
            self.findings.secrecy.load(start)
        streams = redirects.Streams(self.expander, node.redirects, scope, stdin)
        inner = scope.copy() if temporary else scope
        for word in assignments:
            self._assign(word, inner, exported=temporary or name == "export")
        if not words:
            self.findings.allowance.spend(commands=1)
            return streams.deliver(() if streams.stdin is stdin else streams.stdin)  # $(<file)
        if (body := scope.functions.get(words[0].text)) is not None:
            return streams.deliver(self._call(body, tuple(words[1:]), inner, streams.stdin))
        self.words_start, start = start, len(self.findings.acts)
        with self.findings.lines.command(words, inner, streams.stdin):
            output = self.command(words, inner, streams.stdin)
        unseen = [file.text == "/dev/null" or is_env_file(file.text) for file in streams.files]
        if unseen and all(unseen) and not streams.aside:
            # Inline code may print to standard error.
            self.findings.secrecy.hide(start, lambda t: t if t & IN_CODE else t - {"secret"})
        declares = name in builtins.DECLARATIONS and (
            assignments or not words[-1].text.startswith("-")
        )
        if ENVIRONMENT in origins_of(output) and not (declares and len(node.words) > 1):
            self.findings.secrecy.show_environment()
        elif loads and declares:
            output = ()  # or the script around it would seem to list the environment
        return streams.deliver(output)

    def _fields(self, words: list[syntax.Word], scope: Scope, stdin: Values) -> list[Value]:
        fields: list[Value] = []
        for word in words:
            self._stdin = stdin
            more = self.expander.fields(word, scope)
            self.findings.allowance.spend(words=len(more) - 1)
            fields += more
        return fields

    def _assign(self, word: syntax.Word, scope: Scope, *, exported: bool) -> None:
        if end := _end_of_index(word):
            self.expander.choices(word[1:end], scope)
            word = _without_index(word, end)
        head = _assigns(word)
        assert head is not None
        name, index, append = head.groups()
        first = head.string[head.end() :]
        parts = (syntax.TextPart(first), *word[1:]) if first else word[1:]
        is_array = index or any(isinstance(part, syntax.Array) for part in parts)
        if append and not is_array:
            parts = (syntax.Parameter(name, quoted=True), *parts)
        values = self.expander.choices(parts, scope)
        if is_array and (append or index):
            values = bounded(scope.variables.get(name, ()) + values)
        builtins.assign(self.findings, name, values, scope, exported=exported)
        if variables.holds_command(name) and variables.steers(name, values, exported=exported):
            for value in values:
                self.script(value.text, scope.copy(), ())

    def _call(
        self, body: syntax.Node, arguments: Values | None, scope: Scope, stdin: Values
    ) -> Values:
        if id(body) in self._active:
            self.findings.allowance.spend(text=len(self._source))
            forks = self.pipe_start is not None or _BACKGROUND.search(self._source)
            tags = {"destructive"} if forks or self._is_alarming() else ()
            self.findings.add("unknown", scope, tags=tags, note="a function calls itself")
            return ()
        _, file = self._sourced.get(id(body), (body, ""))
        if file and self.findings.scripts.open[-1:] != [(file, "")]:
            with self.inside(file, arguments or ()):
                return self._call(body, arguments, scope, stdin)
            return ()  # it was past a limit
        self.findings.allowance.spend(commands=1)
        self._uncalled.pop(id(body), None)
        self._active.add(id(body))
        outer, scope.arguments = scope.arguments, arguments
        output = self._nested(body, scope, stdin)
        scope.arguments = outer
        self._active.remove(id(body))
        return output

    def _sets_environment(self, name: str | None) -> bool:
        spec = self.programs.find(name) if name else None
        return name == "export" or (spec is not None and spec.behaviour.prints == "environment")

    def _is_alarming(self) -> bool:
        """Whether the text, though it cannot be followed, names something that destroys."""
        names = set(_WORD.findall(self._source))
        return bool(_ALARMING.search(self._source)) or any(map(self.programs.destroys, names))

    def _substitute(self, part: syntax.Substitution, scope: Scope) -> Values:
        stdin = (Value(HOLE, frozenset({OUTPUT})),) if part.kind == ">" else self._stdin
        output = self._nested(part.body, scope.copy(), stdin)
        if part.kind == "$":
            trimmed = tuple(piece.with_text(piece.text.rstrip("\n")) for piece in output)
            return trimmed or (Value(HOLE),)
        name = f"/dev/fd/{100 + len(self.findings.written)}"
        self.findings.written[name] = output or (Value(HOLE),)
        return (Value(name, origins_of(output)),)


def _assigns(word: syntax.Word) -> re.Match[str] | None:
    if end := _end_of_index(word):
        word = _without_index(word, end)
    first = word[0] if word else None
    if isinstance(first, syntax.TextPart) and not first.quoted and "=" in first.text:
        return _ASSIGNMENT.match(first.text)
    return None


def _end_of_index(word: syntax.Word) -> int | None:
    """In `name[$key]=value`, the part that holds the closing bracket."""
    if len(word) < 3 or not _ELEMENT.fullmatch(_bare(word[0])):
        return None
    return next((n for n, part in enumerate(word) if _END_OF_INDEX.match(_bare(part))), None)


def _without_index(word: syntax.Word, end: int) -> syntax.Word:
    return (syntax.TextPart(_bare(word[0]) + _bare(word[end])), *word[end + 1 :])


def _bare(part: syntax.Part) -> str:
    return syntax.plain((part,)) or ""


def _loads_variables(name: str | None, words: list[syntax.Word]) -> bool:
    """`export $(cat .env)` or `env $(cat .env) program`, each substitution a whole word."""
    found = [n for n, word in enumerate(words) if any(map(_is_substitution, word))]
    if any(isinstance(part, syntax.TextPart) and part.text for n in found for part in words[n]):
        return False
    return name == "export" or (found == [1] and len(words) > 2 and bool(syntax.plain(words[2])))


def _is_substitution(part: syntax.Part) -> bool:
    return isinstance(part, syntax.Substitution)


def _is_test(node: syntax.Node) -> bool:
    words = node.words if isinstance(node, syntax.Simple) else None
    return words is not None and bool(words) and syntax.plain(words[0]) in conditions.TESTS
