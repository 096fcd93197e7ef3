"""What names mean in a language or to a family of programs, as the files of `names/` list them."""

from __future__ import annotations

import re
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import yaml

_KIND = re.compile(r"\{([a-z_]+)\}")


def load(path: str, package: str = "gatekeeper.shell") -> Any:
    """One of the package's own YAML files."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load((files(package) / path).read_bytes(), loader)


class Vocabulary:
    """Kinds of name, each with its names or regexes between blanks. It is read when first used."""

    def __init__(self, name: str) -> None:
        self._file = f"names/{name}.yaml"
        self._sets = cache(self._names)
        self.pattern = cache(self._pattern)
        self.any_of = cache(self._any_of)

    @cached_property
    def data(self) -> Any:
        return load(self._file)

    def __getitem__(self, kind: str) -> frozenset[str]:
        """The names of a kind that lists no regex."""
        return self._sets(kind)

    def has(self, kind: str, name: str) -> bool:
        return self.any_of(kind).fullmatch(name) is not None

    def _names(self, kind: str) -> frozenset[str]:
        return frozenset(self.data[kind].split())

    def _any_of(self, *kinds: str) -> re.Pattern[str]:
        return re.compile("|".join(name for kind in kinds for name in self.data[kind].split()))

    def _pattern(self, template: str) -> re.Pattern[str]:
        """A regex in which `{kind}` stands for any name of that kind."""
        return re.compile(_KIND.sub(lambda m: f"(?:{'|'.join(self.data[m[1]].split())})", template))


COMMANDS = Vocabulary("commands")
