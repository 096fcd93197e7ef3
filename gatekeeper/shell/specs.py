"""Program data, built into look-up tables as each program is first met."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fnmatch import translate
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple, TypeAlias

import regex

from gatekeeper.shell.paths import has_wildcard
from gatekeeper.shell.vocabulary import load

Data: TypeAlias = Mapping[str, Any]

_TAKES_THE_REST = ("command...", "each...", "run", "shell-file", "script...")
_CHANGING_ROLES = ("write", "overwrite", "run", "hook", "each")
_MAX_LIKES = 8
_ANY_ORDER = ("", "read...", "list...", "write...", "delete...", "create...", "parameter...")


class Option(NamedTuple):
    role: str
    spellings: frozenset[str]


class Effect(NamedTuple):
    effect: str
    tags: frozenset[str]


class Behaviour:
    """What a command does, once its subcommand and its case are chosen."""

    def __init__(self, data: Data) -> None:
        self.does = tuple(_effects(data["does"])) if "does" in data else None
        self.operands: tuple[str, ...] = tuple(data.get("operands", "").split())
        self.default: str | None = data.get("default")
        self.recursive = _words(data, "recursive")
        self.stdin: str | None = data.get("stdin")
        self.prints: str | None = data.get("prints")
        self.inside: str | None = data.get("inside")
        self.ignores: str | None = data.get("ignores")
        self.tags = _words(data, "tags")
        self.runs = _words(data, "runs")
        self.repository: str | None = data.get("repository")


class ProgramCase:
    def __init__(self, case: Data, base: Data) -> None:
        self.flags = _words(case, "flags")
        self.without = _words(case, "without")
        self.verb = _globs(case["verb"]) if "verb" in case else None
        self.matching = regex.compile(case["matching"]) if "matching" in case else None
        self.line = regex.compile(case["line"]) if "line" in case else None
        self.exists: bool = case.get("exists", False)
        self.behaviour = Behaviour({**base, **case})


class Names:
    """A table whose keys are names or globs, several to a key: `python|python3.*`."""

    def __init__(self, entries: Data) -> None:
        self.exact: dict[str, Any] = {}
        self.globs: list[tuple[str, Any]] = []
        for key, data in entries.items():
            for name in split_names(key):
                if has_wildcard(name) and name not in ("[", "[["):
                    self.globs.append((name, data))
                else:
                    self.exact[name] = data

    def find(self, name: str) -> tuple[str, Any] | None:
        """The name or glob under which `name` is listed, and its data."""
        if name in self.exact:
            return name, self.exact[name]
        return next((entry for entry in self.globs if _globs(entry[0]).match(name)), None)


class Spec:
    """One program or subcommand."""

    def __init__(self, data: Data | str, programs: Catalog, parent: Spec | None = None) -> None:
        self.layers = programs.layers(data)  # its own data first, then what it is `like`
        self.programs = programs
        self.parent = parent
        self.data: Data = {k: v for layer in reversed(self.layers) for k, v in layer.items()}
        self.style: str = self.data.get("style", parent.style if parent else "gnu")
        self.closed: bool = self.data.get("closed", parent.closed if parent else False)
        self.reader: str | None = self.data.get("reader")
        self.behaviour = Behaviour(self.data)
        self._children: dict[str, Spec] = {}

    @cached_property
    def options(self) -> dict[str, Option]:
        options = dict(self.parent.options) if self.parent else {}
        for layer in reversed(self.layers):
            for role, groups in layer.get("options", {}).items():
                for group in groups.split():
                    spellings = frozenset(group.split("|"))
                    options.update(dict.fromkeys(spellings, Option(role, spellings)))
        return options

    @cached_property
    def cases(self) -> list[ProgramCase]:
        cases = (case for layer in self.layers for case in layer.get("cases", ()))
        return [ProgramCase(case, self.data) for case in cases]

    @cached_property
    def case_flags(self) -> frozenset[str]:
        """The options that choose among the cases."""
        return frozenset(flag for case in self.cases for flag in case.flags)

    @cached_property
    def reads_operands(self) -> bool:
        """Whether the text of an operand chooses what it does."""
        return self.commands is not None or any(case.verb or case.matching for case in self.cases)

    @cached_property
    def is_positional(self) -> bool:
        """Whether one operand more or less changes what the others mean."""
        behaviours = (self.behaviour, *(case.behaviour for case in self.cases))
        return self.reads_operands or any(
            " ".join(each.operands) not in _ANY_ORDER for each in behaviours
        )

    @cached_property
    def destroys(self) -> bool:
        """Whether it deletes, overwrites or destroys whatever it is given."""
        effects = {does.effect for does in self.behaviour.does or ()}
        roles = {option.role for option in self.options.values()}
        return "overwrite" in roles or not effects.isdisjoint({"delete", "destroy"})

    @cached_property
    def option_may_change(self) -> bool:
        """Whether some option can make it write or run something."""
        return self.closed or any(each.role in _CHANGING_ROLES for each in self.options.values())

    @cached_property
    def commands(self) -> Names | None:
        tables = [layer["commands"] for layer in reversed(self.layers) if "commands" in layer]
        return Names({k: v for table in tables for k, v in table.items()}) if tables else None

    @cached_property
    def rest_from(self) -> int | None:
        """The operand from which all words belong to something else that the program runs."""
        roles = self.behaviour.operands
        return next((n for n, role in enumerate(roles) if role in _TAKES_THE_REST), None)

    def subcommand(self, word: str) -> Spec | None:
        found = self.commands.find(word) if self.commands else None
        if found is None:
            return None
        key, data = found
        if key not in self._children:
            self._children[key] = Spec(data, self.programs, self)
        return self._children[key]


class Catalog:
    """The programs that the gate knows. Those of a policy come before the built-in ones."""

    def __init__(self, extra: Data) -> None:
        self._extra = Names(extra)
        self._specs: dict[str, Spec] = {}

    def find(self, name: str) -> Spec | None:
        found = self._extra.find(name) or _built_in_names().find(name)
        if found is None:
            return None
        key, data = found
        if key not in self._specs:
            self._specs[key] = Spec(data, self)
        return self._specs[key]

    def resolve(self, name: str) -> tuple[Spec, list[str]] | None:
        """The program that a command's name may start, and the words that the name stands for.

        macOS and Windows take `RM` for `rm`, and `git-push` is `git push`.
        """
        if name.startswith(".") and name != ".":
            return None
        for spelling in dict.fromkeys((name, name.lower().removesuffix(".exe"))):
            if spec := self.find(spelling):
                return spec, [spelling]
            program, _, subcommand = spelling.partition("-")
            spec = self.find(program) if subcommand else None
            if spec and spec.data.get("hyphenated") and spec.subcommand(subcommand):
                return spec, [program, subcommand]
        return None

    def destroys(self, name: str) -> bool:
        spec = self.find(name)
        return spec is not None and spec.destroys

    def layers(self, data: Data | str) -> list[Data]:
        """`data`, then the program that it is `like`, and so on."""
        layers = [_mapping(data)]
        while "like" in layers[-1] and len(layers) < _MAX_LIKES:
            name, *subcommands = layers[-1]["like"].split()
            found = self._extra.find(name)
            if found is None or any(found[1] is layer for layer in layers):
                found = _built_in_names().find(name)
            for word in subcommands:
                found = found and Names(_mapping(found[1]).get("commands", {})).find(word)
            if found is None:
                return [*layers, {"does": "execute"}]
            layers.append(_mapping(found[1]))
        return layers


def catalog(extra: Data) -> Catalog:
    """The built-in programs, and those of a policy's `programs` section."""
    return Catalog(extra) if extra else _BUILT_IN


def split_names(key: str) -> list[str]:
    return [name.strip() for name in key.split("|")]


@cache
def families() -> dict[str, Data]:
    """The built-in data, by the name of its file."""
    folder = files("gatekeeper.shell") / "programs"
    names = sorted(file.name for file in folder.iterdir() if file.name.endswith(".yaml"))
    return {name: load(f"programs/{name}") for name in names}


@cache
def _built_in_names() -> Names:
    return Names({key: data for family in families().values() for key, data in family.items()})


def _mapping(data: Data | str) -> Data:
    return {"does": data} if isinstance(data, str) else data


@lru_cache(maxsize=2048)
def _globs(globs: str) -> regex.Pattern[str]:
    return regex.compile("|".join(translate(glob) for glob in globs.split()))


def _effects(text: str) -> Iterable[Effect]:
    for effect, *tags in (entry.split() for entry in text.split(",") if entry.strip()):
        if effect != "nothing":
            yield Effect(effect, frozenset(tags))


def _words(data: Data, key: str) -> frozenset[str]:
    return frozenset(data.get(key, "").split())


PLAIN = Behaviour({})  # of a program that is not described
_BUILT_IN = Catalog({})
