"""A command's words, sorted into subcommands, options and operands."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Container, Sequence

from gatekeeper.shell.specs import Option, Spec
from gatekeeper.shell.values import HOLE, Value

SWITCHES = ("invert", "trace", "escapes", "exact-name")  # roles of options that take no value
_NO_VALUE = ("flag", "optional", *SWITCHES)
_AMOUNT = re.compile(r"\d{1,6}(?:\.\d+)?[a-zA-Z]{0,2}")
_OFF = ("false", "f", "0", "no", "off", "none")


class Arguments:
    """One reading of `words` by the grammar of `spec`.

    The word after an unknown option is in doubt. It is that option's value unless its place is in
    `kept`. With no `kept`, every such word stands on its own.
    """

    def __init__(
        self, spec: Spec, words: Sequence[Value], kept: Container[int] | None = None
    ) -> None:
        self.spec = spec  # of the innermost subcommand
        self.subcommands: list[str] = []
        self.operands: list[Value] = []
        self.flags: set[str] = set()
        self.values: list[tuple[Option, Value]] = []
        self.unlisted: list[str] = []  # the options that the description does not know
        self.doubts: list[int] = []  # the places at which another reading parts from this one
        self._kept = kept
        self._count = len(words)
        self._words = deque(words)
        if spec.style == "tar" and words and words[0].text.isalpha():
            self._bundle(self._words.popleft().text)
        while self._words:
            self._next(self._words.popleft())

    def _next(self, word: Value) -> None:
        text = word.text
        if text == "--":
            self.flags.add(text)
            if not self._subcommand_follows():  # a runner may keep the `--` before it for itself
                self._rest()
        elif text.startswith("-") and len(text) > 1:
            self._option(word)
        elif text[:1] == "+" and self.spec.rest_from == 0 and "-" + text[1:2] in self.spec.options:
            self._option(word.with_text("-" + text[1:]))  # a shell's +e
        elif option := self.spec.options.get(text[: text.find("=") + 1]):
            self._record(option, word.with_text(text.partition("=")[2]))
        elif not self.operands and (child := self.spec.subcommand(text)):
            self.spec = child
            self.subcommands.append(text)
        elif not (text.startswith("+") and self._subcommand_follows()):  # cargo +nightly build
            self.operands.append(word)
            if self.spec.rest_from is not None and len(self.operands) > self.spec.rest_from:
                self._rest()

    def _subcommand_follows(self) -> bool:
        return bool(not self.operands and self._words and self.spec.subcommand(self._words[0].text))

    def _doubt(self) -> bool:
        """Note a doubt here, and tell whether this reading departs from the plain one."""
        self.doubts.append(self._count - len(self._words))
        return self._kept is not None and self.doubts[-1] not in self._kept

    def _may_take_value(self) -> None:
        follows = self._words and not self._words[0].text.startswith("-")
        if not (follows and self.spec.is_positional):
            return
        wants_url = self.spec.behaviour.operands in (("url...",), ("saved-url...",))
        if (wants_url and _AMOUNT.fullmatch(self._words[0].text)) or self._doubt():
            self._words.popleft()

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
        option = option or self._complete(name)
        if option is None and name in self.spec.case_flags and equals:
            self._switch(frozenset({name}), attached)
        elif option is None:
            self._unlisted(name)
            if name.startswith("--no-"):
                self.flags -= self._spellings("--" + name.removeprefix("--no-"))
            if not equals and not self._is_switched_off(frozenset({name})):
                self._may_take_value()
        elif equals:
            self._record(option, word.with_text(attached))
        elif name in option.spellings or option.role in _NO_VALUE or not self._doubt():
            self._take(option)  # or else it only resembles the start of that option

    def _spellings(self, name: str) -> frozenset[str]:
        option = self.spec.options.get(name)
        return option.spellings if option else frozenset({name})

    def _switch(self, spellings: frozenset[str], setting: str) -> None:
        """`--dry-run=false`. A setting that only running would show may be either."""
        self.flags |= spellings
        if setting.lower() in _OFF or (HOLE in setting and self._doubt()):
            self.flags -= spellings

    def _is_switched_off(self, spellings: frozenset[str]) -> bool:
        """Some programs read `--dry-run false` as `--dry-run=false`."""
        if self._words and self._words[0].text == "false" and self._doubt():
            self._switch(spellings, self._words.popleft().text)
            return True
        return False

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
        if self.spec.style == "exact" or len(name) < 4 or name in self.spec.case_flags:
            return None
        found = {option for spelling, option in options.items() if spelling.startswith(name)}
        return found.pop() if len(found) == 1 else None

    def _cluster(self, word: Value) -> None:
        for end, letter in enumerate(word.text[1:], start=2):
            option = self.spec.options.get("-" + letter)
            if option is None:
                self.flags.add("-" + letter)
                self._unlisted("-" + letter)
                rest = word.text[end:]
                if not rest:
                    self._may_take_value()
                elif self.spec.cases and not rest.isalnum() and self._doubt():
                    return  # -T/tmp/run does not hold a -n
            elif option.role not in ("flag", *SWITCHES) and end < len(word.text):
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
        if option.role in SWITCHES:
            self.values.append((option, Value("")))
        elif option.role == "flag":
            self._is_switched_off(option.spellings)
        elif option.role not in _NO_VALUE and self._words:
            self._record(option, self._words.popleft())

    def _record(self, option: Option, value: Value) -> None:
        if option.role == "flag":
            self._switch(option.spellings, value.text)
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
