"""The arguments of a Python script, as `argparse` hands them over."""

from __future__ import annotations

from collections.abc import Sequence

from gatekeeper.shell.languages.python.data import ARGUMENT, NOTHING, Datum, PythonCall, listing
from gatekeeper.shell.values import HOLE, Value


class CommandLine:
    def __init__(self, arguments: Sequence[Value]) -> None:
        self.words = [value.text for value in arguments]
        self.is_known = not any(word.startswith(HOLE) for word in self.words)
        self._options: dict[str, Datum] = {}
        self._operands: list[tuple[str, PythonCall]] = []
        self._taken: set[int] = set()  # the words that are options' values

    def argv(self, script: str) -> Datum:
        return listing(map(_given, (script, *self.words)))

    def operands(self, after: str) -> list[Datum]:
        """What a framework passes to the command `after`, where no option makes that doubtful."""
        words = [word for word in self.words if word.replace("-", "_") != after]
        return [] if any(word.startswith("-") for word in words) else list(map(_given, words))

    def lacks(self, datum: Datum) -> bool:
        """Whether `datum` is text that is plainly none of the words."""
        return self.is_known and datum.text is not None and datum.text not in self.words

    def call(self, call: PythonCall) -> Datum | None:
        """The result of a parser's method, if it is one that matters."""
        chosen = call.receiver.address in ("", *self.words) or not self.is_known
        if call.method == "add_parser":
            return Datum(name=f"{call.name}()", address=call.argument(0).text or "")
        if call.method == "parse_args":
            return Datum(fields=self._options | self._assign_operands())
        if call.method == "add_subparsers":
            self._operands.append((call.argument(-1, "dest").text or "", call))
        elif call.method == "add_argument" and chosen:
            self._add(call)
        elif call.method == "set_defaults" and chosen:
            self._options |= call.keywords
        is_parser = call.method.startswith(("add_", "set_"))
        return Datum(name=f"{call.name}()", address=call.receiver.address) if is_parser else None

    def _add(self, call: PythonCall) -> None:
        flags = [argument.text or "" for argument in call.arguments] or [""]
        name = call.argument(-1, "dest").text or max(flags, key=len).lstrip("-").replace("-", "_")
        if not flags[0].startswith("-"):
            self._operands.append((name, call))
            return
        found = [n for n, word in enumerate(self.words) if _spells(word.partition("=")[0], flags)]
        action = call.argument(-1, "action").text
        value = call.argument(-1, "default")
        if not self.is_known or action not in (None, "store", "store_true"):
            value = NOTHING
        elif action == "store_true":
            value = Datum(truth=bool(found))
        elif found and "=" in self.words[found[-1]]:
            value = _given(self.words[found[-1]].partition("=")[2])
        elif found:
            self._taken.add(found[-1] + 1)
            value = _given([*self.words, HOLE][found[-1] + 1])
        elif "default" not in call.keywords:
            value = Datum(truth=False)
        self._options[name] = _typed(value, call)

    def _assign_operands(self) -> dict[str, Datum]:
        words = [w for n, w in enumerate(self.words) if n not in self._taken and w[:1] != "-"]
        found = {}
        for name, call in self._operands:
            if call.argument(-1, "nargs").text in ("*", "+"):
                found[name], words = listing(_typed(_given(word), call) for word in words), []
            else:
                value = _given(words.pop(0)) if words else call.argument(-1, "default")
                found[name] = _typed(value, call)
        return found


def _spells(word: str, flags: list[str]) -> bool:
    if word.startswith("--"):
        return len(word) > 2 and any(flag.startswith(word) for flag in flags)
    return word.startswith("-") and any(len(flag) == 2 and flag[1] in word for flag in flags)


def _given(word: str) -> Datum:
    return Datum((word,), origins=frozenset({ARGUMENT}))


def _typed(value: Datum, call: PythonCall) -> Datum:
    kind = call.argument(-1, "type").name
    return value._replace(name=f"{kind}()") if kind == "pathlib.Path" else value
