"""Reads words, quotes, expansions and heredocs as bash does, in one pass."""

from __future__ import annotations

import re

from gatekeeper.shell.limits import Allowance, check_depth
from gatekeeper.shell.parsing.grammar import structure
from gatekeeper.shell.parsing.skeleton import Skeleton
from gatekeeper.shell.parsing.syntax import (
    Arithmetic,
    Array,
    Node,
    Parameter,
    Part,
    Redirect,
    Substitution,
    TextPart,
    Unparsed,
    Word,
)

_TOKEN = re.compile(
    r"""(?:[ \t]|\\\n)*+(?:\#[^\n]*+)?(?:
        (?P<plain>[^ \t\n\r;&|<>()'"\\$`]++)(?=[ \t\n;&|)]|\Z)
      | (?P<descriptor>\d{1,4}|\{\w+\})?
        (?P<redirect><<<|<<-|<<|&?>>?&?!(?=[ \t~/$])|&>>|&>|>>\||>>|>&|<&|>\||<>|[<>](?!\())
      | (?P<operator>&&|\|\||;;&|;;|;&|\|&|\([ \t]*\)|[\n;&|()])
    )?""",
    re.VERBOSE,
)
_BLANKS = re.compile(r"(?:[ \t]|\\\n)*+")
_ARRAY_BLANKS = re.compile(r"(?:[ \t\n]|\\\n|#[^\n]*+)*+")
_BARE = re.compile(r"""[^ \t\n;&|<>()'"\\$`]+""")
_IN_QUOTES = re.compile(r'[^"\\$`]+')
_IN_HEREDOC = re.compile(r"[^\\$`]+")
_IN_BRACKETS = re.compile(r"""[^(){}\[\]'"\\$`]+""")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]")
_BRACED = re.compile(  # zsh's flags may come first, but not those that evaluate the value
    r"(?:\([^eP)]{1,20}\)|[=~^])?([#!]?)(\w+|[@*#?$!-])(\[(?:[@*]|\d+)\])?(:?[-=+?]|##?|%%?|//?)?"
)
_ESCAPED_UNTIL = {end: re.compile(rf"(?:[^\\{end}]|\\.)*+", re.DOTALL) for end in "'`"}
_EXTGLOB = re.compile(r"\([^ \t\n;&<>()'\"\\$`]*\)")
_ASSIGNS = re.compile(r"\w+\+?=")
_DELIMITER = re.compile(r"""(?:[^ \t\n;&|<>()'"\\]|\\.|'[^']*'|"[^"]*")++""")
_QUOTING = re.compile(r"""\\(.)|\$?'([^']*)'|\$?"([^"]*)\"""")
_C_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|[0-7]{1,3}|.)", re.DOTALL)
_C_LETTERS = dict(zip("abefnrtv\\'\"", "\a\b\x1b\f\n\r\t\v\\'\"", strict=True))


def parse(text: str, allowance: Allowance, depth: int = 0) -> Node:
    """The syntax tree of a script. Raises only `LimitError`."""
    scanner = _Scanner(text, allowance, depth)
    tree = scanner.script()
    return Unparsed(scanner.fault, tree) if scanner.fault else tree


def unescape(text: str) -> str:
    """Backslash escapes as `$'…'` and `printf` read them."""

    def character(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "xu" and len(code) > 1:
            return chr(int(code[1:], 16))
        return chr(int(code, 8)) if code[0] in "01234567" else _C_LETTERS.get(code, match[0])

    return _C_ESCAPE.sub(character, text)


class _Scanner:
    def __init__(self, text: str, allowance: Allowance, depth: int) -> None:
        self.text, self.allowance, self.depth = text, allowance, depth
        self.at = 0
        self.fault = ""
        self.heredocs: list[tuple[Redirect, str]] = []  # those whose body starts on the next line

    def take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.at)
        if not match:
            return ""
        self.at = match.end()
        return match[0]

    def skip(self, literal: str) -> bool:
        found = self.text.startswith(literal, self.at)
        self.at += len(literal) * found
        return found

    def close(self, closer: str) -> None:
        if not self.skip(closer):
            self.fault = f"a closing {closer} is missing"
            self.at = len(self.text)

    def descend(self) -> None:
        self.depth += 1
        check_depth(self.depth)

    def script(self, *, nested: bool = False) -> Node:
        """Statements up to the end of the text or, if `nested`, up to the closing parenthesis."""
        skeleton = Skeleton()
        while token := _TOKEN.match(self.text, self.at):
            self.at = token.end()
            self.allowance.spend(words=1)
            operator = token["operator"]
            if token["plain"]:
                skeleton.word((TextPart(token["plain"]),))
            elif skeleton.in_test and token.lastgroup:
                continue
            elif token["redirect"]:
                skeleton.redirect(self.redirect(token["redirect"], token["descriptor"] or ""))
            elif operator == ")" and nested and not (skeleton.parentheses or skeleton.in_pattern):
                self.at -= 1
                break
            elif operator:
                self.operator(operator, skeleton)
            elif self.at >= len(self.text):
                break
            elif skeleton.at_start and self.text.startswith("!(", self.at):
                self.at += 1
            else:
                skeleton.word(self.word())
        if skeleton.in_test:
            self.fault = "a closing ]] is missing"
        return structure(skeleton, self.depth)

    def operator(self, operator: str, skeleton: Skeleton) -> None:
        if operator == "(" and (sum_ := self.arithmetic()):
            skeleton.arithmetic((sum_,))
            return
        skeleton.operator("()" if operator[0] == "(" and operator != "(" else operator)
        check_depth(self.depth + skeleton.parentheses)
        if operator == "\n":
            pending, self.heredocs = self.heredocs, []
            for redirect, delimiter in pending:
                redirect.target = self.heredoc(delimiter, strip_tabs=redirect.operator == "<<-")

    def redirect(self, operator: str, descriptor: str) -> Redirect:
        self.take(_BLANKS)
        redirect = Redirect(operator, descriptor, ())
        if operator in ("<<", "<<-"):
            self.heredocs.append((redirect, self.take(_DELIMITER)))
        else:
            redirect.target = self.word()
            if not redirect.target:
                self.fault = f"{operator} has no target"
        return redirect

    def heredoc(self, delimiter: str, *, strip_tabs: bool) -> Word:
        name = _QUOTING.sub(lambda match: match[1] or match[2] or match[3] or "", delimiter)
        if "\r" in name:
            self.fault = "it has a carriage return"
        lines = []
        while self.at < len(self.text):
            end = self.text.find("\n", self.at)
            end = len(self.text) if end < 0 else end
            start, self.at = self.at, min(end + 1, len(self.text))
            line = self.text[start:end].lstrip("\t" if strip_tabs else "")
            if line == name:
                break
            if self.depth and line.startswith(name + ")"):  # bash lets `EOF)` end both
                self.at = end - len(line) + len(name)
                break
            lines.append(line + "\n")
        if name != delimiter:
            return (TextPart("".join(lines), quoted=True),)
        inner = _Scanner("".join(lines), self.allowance, self.depth + 1)
        parts = inner.quoted(_IN_HEREDOC, "$`\\")
        self.fault = self.fault or inner.fault
        return tuple(parts)

    def word(self) -> Word:
        parts: list[Part] = []
        while self.at < len(self.text):
            if bare := self.take(_BARE):
                if "\r" in bare:
                    self.fault = "it has a carriage return"
                self.bare(bare, parts)
            elif self.text.startswith(("<(", ">("), self.at):
                self.at += 2
                parts.append(self.substitution(self.text[self.at - 2], quoted=False))
            elif self.skip("\\\n"):
                continue
            elif self.text[self.at] in "'\"\\$`":
                parts += self.special(quoted=False)
            else:
                break
        return tuple(parts)

    def bare(self, text: str, parts: list[Part]) -> None:
        if not parts and _ASSIGNS.fullmatch(text) and self.skip("("):
            parts += [TextPart(text), self.array()]
            return
        if text[-1] in "?*+@!" and self.take(_EXTGLOB):
            text = text[:-1] + "*"
        elif "*" in text:
            self.take(_EXTGLOB)  # zsh's qualifiers only narrow a glob
        if len(parts) == 1 and isinstance(parts[0], TextPart) and not parts[0].quoted:
            text = parts[0].text + text  # a line continuation split the word
            parts.clear()
            self.allowance.spend(text=len(text))
        parts.append(TextPart(text))

    def array(self) -> Array:
        self.descend()
        words = []
        self.take(_ARRAY_BLANKS)
        while word := self.word():
            words.append(word)
            self.take(_ARRAY_BLANKS)
        self.close(")")
        self.depth -= 1
        return Array(tuple(words))

    def special(self, *, quoted: bool) -> list[Part]:
        """The quotation, escape or expansion that starts here."""
        self.allowance.spend(text=20)
        character = self.text[self.at]
        self.at += 1
        if character == "$":
            return self.dollar(quoted=quoted)
        if character == "`":
            return [self.backticks(quoted=quoted)]
        if character == '"':
            parts = self.quoted(_IN_QUOTES, '$`\\"')
            self.close('"')
            return parts or [TextPart("", quoted=True)]
        start = self.at
        if character == "\\":
            self.at = min(start + 1, len(self.text))
            return [TextPart(self.text[start : self.at], quoted=True)]
        end = self.text.find("'", start)
        self.at = end = len(self.text) if end < 0 else end
        self.close("'")
        return [TextPart(self.text[start:end], quoted=True)]

    def quoted(self, ordinary: re.Pattern[str], escapable: str) -> list[Part]:
        """The inside of double quotes, or the body of an unquoted heredoc."""
        parts: list[Part] = []
        while self.at < len(self.text):
            if text := self.take(ordinary):
                parts.append(TextPart(text, quoted=True))
            elif self.text[self.at] == '"':
                break
            elif self.skip("\\\n"):
                continue
            elif (
                self.text[self.at] == "\\" and self.text[self.at + 1 : self.at + 2] not in escapable
            ):
                self.at += 1
                parts.append(TextPart("\\", quoted=True))
            else:
                parts += self.special(quoted=True)
        return parts

    def dollar(self, *, quoted: bool) -> list[Part]:
        while self.skip("\\\n"):
            pass
        if self.skip("("):
            return [self.arithmetic() or self.substitution("$", quoted=quoted)]
        if self.skip("{"):
            return [self.parameter(quoted=quoted)]
        if name := self.take(_NAME):
            return [Parameter(name, quoted)]
        if not quoted and self.skip("'"):
            text = self.take(_ESCAPED_UNTIL["'"])
            self.close("'")
            return [TextPart(unescape(text), quoted=True)]
        if not quoted and self.text.startswith('"', self.at):
            return self.special(quoted=False)
        return [TextPart("$", quoted=True)]

    def substitution(self, kind: str, *, quoted: bool) -> Substitution:
        self.descend()
        outer, self.heredocs = self.heredocs, []
        body = self.script(nested=True)
        self.heredocs[:0] = outer
        self.close(")")
        self.depth -= 1
        return Substitution(kind, body, quoted)

    def backticks(self, *, quoted: bool) -> Substitution:
        text = self.take(_ESCAPED_UNTIL["`"])
        self.close("`")
        check_depth(self.depth + 1)
        text = re.sub(r'\\([$`\\"])' if quoted else r"\\([$`\\])", r"\1", text)
        return Substitution("$", parse(text, self.allowance, self.depth + 1), quoted)

    def arithmetic(self) -> Arithmetic | None:
        """After one `(`: the rest of `((…))`, unless that turns out to be a nested subshell."""
        start, fault = self.at, self.fault
        if not self.skip("("):
            return None
        inner = self.balanced("(", ")", quoted=True)
        if self.skip("))"):
            return Arithmetic(inner)
        self.allowance.spend(text=10 * (self.at - start))  # this stretch will be read again
        self.at, self.fault = start, fault
        return None

    def parameter(self, *, quoted: bool) -> Parameter:
        head = _BRACED.match(self.text, self.at)
        prefix, name, _, operator = head.groups("") if head else ("!", "", "", "")
        self.at = head.end() if head else self.at
        if not head:
            self.fault = "it has an expansion that bash would not accept"
        argument = self.balanced("", "}", quoted=quoted)
        self.close("}")
        if prefix == "#":
            operator = "length"
        elif prefix or (argument and not operator):
            operator = "opaque"
        return Parameter(name, quoted, operator, argument)

    def balanced(self, opener: str, closer: str, *, quoted: bool) -> Word:
        """Everything up to the unmatched `closer`, with the expansions in it."""
        self.descend()
        parts: list[Part] = []
        level = 0
        while self.at < len(self.text):
            character = self.text[self.at]
            if text := self.take(_IN_BRACKETS):
                parts.append(TextPart(text))
            elif character == closer and not level:
                break
            elif character in "(){}[]" or (character == "'" and quoted):
                level += (character == opener) - (character == closer)
                parts.append(TextPart(character))
                self.at += 1
            else:
                parts += self.special(quoted=quoted)
        self.depth -= 1
        return tuple(parts)
