"""One command in PowerShell: a cmdlet, or another program."""

from __future__ import annotations

import os
import re

from gatekeeper.core.acts import Act
from gatekeeper.shell.interpreter import Interpreter
from gatekeeper.shell.languages.powershell import cmdlets
from gatekeeper.shell.languages.powershell.cmdlets import NAMES, Passed
from gatekeeper.shell.limits import check_length
from gatekeeper.shell.specs import Spec
from gatekeeper.shell.values import (
    ANY_DEPTH,
    HOLE,
    UNKNOWN,
    Scope,
    Value,
    Values,
    bounded,
    concatenated,
    joined,
    origins_of,
)

_WINDOWS_PATH = re.compile(r"(?:\.\.?|~|[A-Za-z]:|/[^\\\s]*+)\\")


class CommandCaller:
    def __init__(self, shell: Interpreter, scope: Scope) -> None:
        self.shell, self.findings, self.scope = shell, shell.findings, scope
        self.home = self.findings.place.home[0]

    def run(self, typed: str, arguments: list[Passed], stdin: Values) -> Values:
        shared, lower = NAMES.data["shared"], typed.lower()
        name = cmdlets.by_name().get(lower.rpartition("\\")[2]) or shared.get(lower) or typed
        spec = self.shell.programs.find(name) if "-" in name and name[0].isupper() else None
        if spec is None:
            return self._program(name, arguments, stdin, has_paths=name == "mkdir")
        if lower in shared and not _is_for_cmdlet(spec, arguments, stdin):
            return self._program(
                lower, arguments, stdin, has_paths="url" not in spec.behaviour.operands
            )
        if any(a.parameter.lower() == "-whatif" and a.values != cmdlets.FALSE for a in arguments):
            self.findings.add("read", self.scope, Act(None, command=(name,)))
            return ()
        return self._cmdlet(name, spec, cmdlets.bind(spec, arguments, stdin), stdin)

    def _program(
        self, name: str, arguments: list[Passed], stdin: Values, *, has_paths: bool = False
    ) -> Values:
        words = [Value(name.replace("\\", "/"))]
        for values, parameter in arguments:
            texts = [value.text for value in values]
            if parameter or (texts[1:] and texts[0].startswith("-")):
                text = ":".join(filter(None, (parameter, ",".join(texts))))
                values = (Value(text, origins_of(values)),)
            for value in values:
                if has_paths or _WINDOWS_PATH.match(value.text):
                    value = cmdlets.as_path(value, self.home)
                words.append(value._replace(glob="*" in value.text))
        return self.shell.command(words, self.scope, stdin)

    def _cmdlet(
        self, name: str, spec: Spec, bound: list[tuple[str, Values]], stdin: Values
    ) -> Values:
        given: dict[str, Values] = {}
        roles = [spec.options[option].role if option else "text" for option, _ in bound]
        for role, (_, values) in zip(roles, bound, strict=True):
            if role in cmdlets.PATH_ROLES:
                values = tuple(cmdlets.as_path(value, self.home) for value in values)
            given[role] = given.get(role, ()) + values
        paths = [value for role in given if role in cmdlets.PATH_ROLES for value in given[role]]
        if paths and paths[0].text.lower().startswith("env:"):
            return self._environment(name, paths[0].text[4:].strip("/"))
        if builtin := NAMES.data["builtins"].get(name):
            return self.shell.command([Value(builtin), *paths], self.scope, ())
        if name == "Join-Path":
            parts = [stdin] * bool(stdin) + [values for _, values in bound]
            return glued([each for part in parts for each in (part, (Value("/"),))][:-1])
        if name == "Start-Process":
            self.findings.add("execute", self.scope, Act(None, command=(name,)))
            rest = joined(given.get("text", ())).text.split()
            return self._program(
                joined(paths).text or HOLE, [Passed((Value(w),)) for w in rest], ()
            )
        if name == "Rename-Item":
            folder = os.path.dirname((given.get("moved") or UNKNOWN)[0].text)
            given["destination"] = _within((Value(folder),), given.get("destination", UNKNOWN))
        if given.get("filter") and "delete" in given:
            given["delete"] = _narrowed(given["delete"], given["filter"])
        for path in given.get("read", ()):  # all that `Get-ChildItem -Recurse` lists
            if path.text.endswith(f"/{HOLE}") and ANY_DEPTH in path.origins:
                by = Act(None, command=(name,))
                self.findings.touch("read", Value(path.text[:-1]), self.scope, by, tree=True)
        words = [Value(name)]
        for role, (option, values) in zip(roles, bound, strict=True):
            named = [Value(option)] if option else []
            values = given[role] if role in cmdlets.PATH_ROLES else values
            words += [word for value in values for word in (*named, value)] or named
        output = self.shell.command(words, self.scope, stdin)
        for file in given.get("write", ()) if "text" in given else ():
            self.findings.remember(file, self.scope, given["text"])
        is_filtered = spec.behaviour.prints == "paths" and given.get("filter")
        return _narrowed(output, given["filter"]) if is_filtered else output

    def _environment(self, cmdlet: str, name: str) -> Values:
        """The drive `Env:` holds the variables."""
        if not cmdlet.startswith("Get-"):
            return ()
        if name.isidentifier():
            return self.shell.command([Value("printenv"), Value(name)], self.scope, ())
        listed = self.shell.command([Value("printenv")], self.scope, ())
        return self.shell.command([Value("grep"), Value(name.strip("*"))], self.scope, listed)


def glued(parts: list[Values]) -> Values:
    """As `concatenated`, where a part with no value is not known."""
    check_length(sum(len(value.text) + len(parts) // 100 for values in parts for value in values))
    return bounded(concatenated(values or UNKNOWN for values in parts))


def _is_for_cmdlet(spec: Spec, arguments: list[Passed], stdin: Values) -> bool:
    """Whether `rm` and its like are given what only the cmdlet of that name would take."""
    named = [argument.parameter for argument in arguments if argument.parameter]
    if not arguments:
        return bool(stdin)
    return any(len(name) > 3 and cmdlets.parameter(spec, name) for name in named)


def _within(folders: Values, names: Values) -> Values:
    return bounded(
        name.with_text(os.path.join(folder.text, name.text)) for folder in folders for name in names
    )


def _narrowed(paths: Values, globs: Values) -> Values:
    folders = tuple(Value(path.text.removesuffix(HOLE).removesuffix("*")) for path in paths)
    return _within(folders, tuple(glob._replace(glob=True) for glob in globs))
