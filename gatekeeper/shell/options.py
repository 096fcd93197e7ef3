"""A command's words, sorted into subcommands, options and operands."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from gatekeeper.shell.specs import Option, Spec
from gatekeeper.shell.values import Value

_NO_VALUE = ("flag", "optional")


class Arguments:
    """The result of reading `words` by the grammar of `spec`."""

    def __init__(self, spec: Spec, words: Sequence[Value]) -> None:
        self.spec = spec  # of the innermost subcommand
        self.subcommands: list[str] = []
        self.operands: list[Value] = []
        self.flags: set[str] = set()
        self.values: list[tuple[Option, Value]] = []
        self.unlisted: list[str] = []  # the options that the description does not know
        self._words = deque(words)
        self._doubtful = False  # the last word was an unknown option, which may take a value
        if spec.style == "tar" and words and words[0].text.isalpha():
            self._bundle(self._words.popleft().text)
        while self._words:
            self._next(self._words.popleft())

    def _next(self, word: Value) -> None:
        text = word.text
        doubtful, self._doubtful = self._doubtful, False
        if text == "--":
            self.flags.add(text)
            self._rest()
        elif text.startswith("-") and len(text) > 1:
            self._option(word)
        elif "=" in text and (option := self.spec.options.get(text[: text.index("=") + 1])):
            self._record(option, word.with_text(text.partition("=")[2]))
        elif not self.operands and (child := self.spec.subcommand(text)):
            self.spec = child
            self.subcommands.append(text)
        elif not (self.spec.commands and not self.operands and self._skippable(text, doubtful)):
            self.operands.append(word)
            if self.spec.rest_from is not None and len(self.operands) > self.spec.rest_from:
                self._rest()

    def _skippable(self, text: str, doubtful: bool) -> bool:
        """Whether a word before the subcommand is an option's value, or `+nightly`."""
        if not self._words or not (doubtful or text.startswith("+")):
            return False
        return self.spec.subcommand(self._words[0].text) is not None

    def _rest(self) -> None:
        self.operands += self._words
        self._words.clear()

    def _option(self, word: Value) -> None:
        name, equals, attached = word.text.partition("=")
        option = self.spec.options.get(name)
        if option is None and not name.startswith("--") and self.spec.style != "long":
            self._cluster(word)
            return
        self.flags.add(name)
        if option is None:
            option = self._complete(name)
        if option is None:
            self._doubtful = not equals
            self._unlisted(name)
        elif equals:
            self._record(option, word.with_text(attached))
        else:
            self._take(option)

    def _unlisted(self, name: str) -> None:
        """An option with no role. It may still be one that a case names, or be short for it."""
        named = self.spec.case_flags
        if name in named:
            return
        if self.spec.style == "gnu" and len(name) > 3:
            self.flags.update(flag for flag in named if flag.startswith(name))
        self.unlisted.append(name)

    def _complete(self, name: str) -> Option | None:
        """The option that `name` is short for, or that has one dash more or less."""
        options = self.spec.options
        if self.spec.style == "long":
            return options.get(name[1:]) or options.get("-" + name)
        if self.spec.style == "exact" or len(name) < 4:
            return None
        found = {option for spelling, option in options.items() if spelling.startswith(name)}
        return found.pop() if len(found) == 1 else None

    def _cluster(self, word: Value) -> None:
        for end, letter in enumerate(word.text[1:], start=2):
            option = self.spec.options.get("-" + letter)
            if option is None:
                self.flags.add("-" + letter)
                self._unlisted("-" + letter)
                self._doubtful = True
            elif option.role != "flag" and end < len(word.text):
                self._record(option, word.with_text(word.text[end:]))
                return
            else:
                self._take(option)
        self.flags.add(word.text)  # a rule may name `-rf`, or an option such as `-name`

    def _bundle(self, letters: str) -> None:
        """`tar czf out.tgz`: options with no dash, whose values follow in order."""
        for letter in letters:
            self._take(
                self.spec.options.get("-" + letter, Option("flag", frozenset({"-" + letter})))
            )

    def _take(self, option: Option) -> None:
        self.flags |= option.spellings
        if option.role in ("pair", "named-file") and self._words:
            self._words.popleft()
        if option.role not in _NO_VALUE and self._words:
            self._record(option, self._words.popleft())

    def _record(self, option: Option, value: Value) -> None:
        if option.role == "flag" and value.text.lower() in ("false", "none"):
            self.flags -= option.spellings  # --dry-run=false
            return
        self.flags |= option.spellings
        self.values.append((option, value))
        if option.role in ("command", "each"):
            self.values += [(option, word) for word in self._words]
            self._words.clear()


def assign_roles(roles: Sequence[str], operands: Sequence[Value]) -> list[tuple[str, Value]]:
    """Pair operands with roles such as `text read... write`, where one role may repeat."""
    many = next((n for n, role in enumerate(roles) if role.endswith("...")), None)
    if many is None:
        return list(zip(roles, operands, strict=False))
    after = roles[many + 1 :]
    least = 1 if after and roles[many] != "text..." else 0  # the `a` of `cp a` is a source
    count = max(len(operands) - many - len(after), least)
    spread = [*roles[:many], *[roles[many].removesuffix("...")] * count, *after]
    return list(zip(spread, operands, strict=False))
