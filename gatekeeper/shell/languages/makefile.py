"""Simple Make targets: explicit rules, their prerequisites, and plain variables."""

from __future__ import annotations

import os
import re
from collections import defaultdict

from gatekeeper.shell import variables
from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.limits import check_depth
from gatekeeper.shell.paths import normalise
from gatekeeper.shell.values import HOLE, Value
from gatekeeper.shell.vocabulary import COMMANDS

_ASSIGNMENT = re.compile(r"(?:(?:export|override)\s++)*+([\w.-]++)\s*+(:{1,3}|[?+!]|)=\s*+(.*)")
_RULE = re.compile(r"([^:=]++)::?([^;=]*+)(?:;(.*))?")
_REFERENCE = re.compile(r"\$(?:[({]([\w.-]++)[)}]|([({])|(.))", re.DOTALL)
_EQUALITY = re.compile(r"if(n?)eq\s*+\(([^,]*+),(.*)\)")


def judge(call: ProgramCall) -> None:
    named = call.values("installer")
    for file in named or map(Value, COMMANDS.data["make_files"]):
        path = normalise(call.absolute(file)[0])
        if found := call.script_text(file, trusted_too=True):
            goals = call.texts("task")
            task = " ".join(goals)
            if (path, task) not in call.findings.scripts.open:
                with call.shell.inside(path, task=task, on_disk=found[1]):
                    _Makefile(call, goals).run(found[0])
        if not named and (found or os.path.lexists(path)):
            return


class _Makefile:
    def __init__(self, call: ProgramCall, words: list[str]) -> None:
        self.call = call
        self.goals = [word for word in words if "=" not in word]
        self.fixed = dict(word.split("=", 1) for word in words if "=" in word)
        here = call.scope.folders[0]
        self.variables = {**COMMANDS.data["make_variables"], "CURDIR": here, "PWD": here}
        self.needs: dict[str, list[str]] = defaultdict(list)
        self.recipes: dict[str, list[str]] = defaultdict(list)
        self.included: dict[str, tuple[str, bool]] = {}  # a recipe's file, and if it is on disk
        self.done: set[str] = set()

    def run(self, text: str) -> None:
        self.read(text, 0)
        first = [target for target in self.needs if target[0] != "." and "%" not in target][:1]
        for goal in self.goals or self.expand("$(.DEFAULT_GOAL)").strip(HOLE).split() or first:
            self.make(goal, 0)

    def read(self, text: str, depth: int) -> None:
        check_depth(depth)
        self.call.findings.allowance.spend(text=len(text))
        targets: list[str] = []
        conditions: list[bool | None] = []  # None for one that only running would settle
        text = re.sub(r"^define .*?(?:^endef\b|\Z)", "", text, flags=re.DOTALL | re.MULTILINE)
        for line in re.sub(r"\\\n[ \t]*+", " ", text).split("\n"):
            if line.startswith("\t") and targets:
                for target in targets if False not in conditions else ():
                    self.recipes[target].append(line)
                continue
            line = line.partition("#")[0].strip()
            keyword, _, rest = line.replace("(", " (", 1).partition(" ")
            if keyword in ("ifeq", "ifneq", "ifdef", "ifndef"):
                conditions.append(self.holds(line))
            elif keyword == "else" and conditions:
                last = conditions.pop()
                conditions.append(False if last else None if last is None or rest else True)
            elif keyword == "endif":
                conditions = conditions[:-1]
            elif False in conditions:
                continue
            elif assignment := _ASSIGNMENT.fullmatch(line):
                self.assign(*assignment.groups(), is_sure=None not in conditions)
            elif keyword in ("include", "-include", "sinclude"):
                for name in self.expand(line.partition(" ")[2]).split():
                    self.include(Value(name), depth + 1)
            elif rule := _RULE.fullmatch(line):
                targets = self.expand(rule[1]).split()
                needs = self.expand(rule[2]).split()
                self.call.findings.allowance.spend(text=len(targets) * len(needs))
                for target in targets:
                    self.needs[target] += needs
                    self.recipes[target] += [rule[3]] if rule[3] else []

    def include(self, file: Value, depth: int) -> None:
        if found := self.call.script_text(file, trusted_too=True):
            before = {target: len(lines) for target, lines in self.recipes.items()}
            self.read(found[0], depth)
            path = normalise(self.call.absolute(file)[0])
            for target, lines in self.recipes.items():
                if len(lines) > before.get(target, 0):
                    self.included.setdefault(target, (path, found[1]))

    def holds(self, condition: str) -> bool | None:
        if not (match := _EQUALITY.fullmatch(condition)):
            return None
        left, right = self.expand(match[2]).strip(), self.expand(match[3]).strip()
        return None if HOLE in left + right else (left == right) != bool(match[1])

    def assign(self, name: str, operator: str, text: str, *, is_sure: bool) -> None:
        if operator == "?" and (name in self.variables or name in self.call.scope.variables):
            return
        if operator == "+":
            text = f"{self.variables.get(name, '')} {text}"
        elif operator.startswith(":"):
            text = self.expand(text).replace("$", "$$")
        self.variables[name] = text if is_sure and operator != "!" else HOLE

    def expand(self, text: str, depth: int = 0) -> str:
        """Make's functions, and variables that nothing sets, leave holes."""
        check_depth(depth)
        self.call.findings.allowance.spend(text=len(text) + 10)
        pieces, at = [], 0
        while match := _REFERENCE.search(text, at):
            pieces.append(text[at : match.start()])
            at = _closing(text, match.end()) if match[2] else match.end()
            name = match[1] or match[3]
            pieces.append(self.value(name, depth) if name else HOLE)
        return "".join(pieces) + text[at:]

    def value(self, name: str, depth: int) -> str:
        if name == "$":
            return name
        if (text := self.fixed.get(name, self.variables.get(name))) is not None:
            return self.expand(text, depth + 1)
        known = variables.look_up(name, self.call.scope, self.call.findings.place)
        return known[0].text if known and len(known) == 1 and name.isidentifier() else HOLE

    def make(self, target: str, depth: int) -> None:
        if target in self.done or target not in self.needs:
            return
        self.done.add(target)
        check_depth(depth)
        needs = [need for need in self.needs[target] if need != "|"]
        for need in needs:
            self.make(need, depth + 1)
        self.variables |= {"@": target, "<": "".join(needs[:1]), "^": " ".join(needs)}
        if target in self.included:
            path, on_disk = self.included[target]
            with self.call.shell.inside(path, task=target, on_disk=on_disk):
                self.run_recipe(target)
        else:
            self.run_recipe(target)

    def run_recipe(self, target: str) -> None:
        lines = [self.expand(line).lstrip("\t @+-") for line in self.recipes[target]]
        for line in ["\n".join(lines)] if ".ONESHELL" in self.needs else lines:
            scope = self.call.scope.copy()
            scope.variables.update((name, (Value(text),)) for name, text in self.fixed.items())
            self.call.shell.script(line, scope, ())


def _closing(text: str, at: int) -> int:
    """Just past the bracket that closes the one before `at`."""
    level = 1
    while level and at < len(text):
        level += (text[at] in "({") - (text[at] in ")}")
        at += 1
    return at
