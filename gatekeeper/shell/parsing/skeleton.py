"""A script as keywords, operators and runs of words: `RUN && if RUN ; then RUN ; fi > RUN`."""

from __future__ import annotations

from gatekeeper.shell.parsing.syntax import Parameter, Redirect, Simple, TextPart, Word, plain

_CLOSERS = frozenset({"fi", "done", "esac", "}"})
_HEADINGS = frozenset({"for", "select", "case", "function"})
_DIVIDERS = _CLOSERS | {"then", "elif", "else", "do"}
_KEYWORDS = _DIVIDERS | _HEADINGS | {"if", "while", "until", "{"}
_PREFIXES = frozenset({"!", "time", "coproc"})  # they change nothing about what runs


class Skeleton:
    """Collects the words and operators of one script, as the scanner meets them."""

    def __init__(self) -> None:
        self.tokens: list[str | Simple] = []
        self.in_test = False  # inside [[ ]], where < and && are not operators
        self.in_pattern = False  # before the ) of a case item
        self.parentheses = 0
        self._run: Simple | None = None
        self._heading = ""  # the keyword whose name, or whose `in`, is still to come
        self._ended = False  # a whole statement stands before this point
        self._timed = False
        self._negated = False
        self._foreach: list[bool] = []  # zsh's open `foreach … end` loops: has the body begun?
        self._in_list = False  # between the parentheses of zsh's `for x (a b)`

    @property
    def at_start(self) -> bool:
        """Whether the next word would be the first of its run."""
        return self._run is None

    def word(self, word: Word) -> None:
        text = plain(word)
        if self._heading:
            self._heading_word(word, text)
        elif self._run is not None:
            self._run.words.append(word)
            self.in_test = self.in_test and text != "]]"
        elif self.in_pattern and text != "esac":
            self._open().words.append(word)
        elif text == "foreach":
            self._foreach.append(False)
            self._keyword("for")
        elif text == "end" and self._foreach:
            self._foreach.pop()
            self._keyword("done")
        elif text in _KEYWORDS:
            self._keyword(text)
        elif text in _PREFIXES or (self._timed and text == "-p"):
            self._timed = text == "time"
            self._negated ^= text == "!"
        else:
            self._open().words.append(word)
            self.in_test = text == "[["

    def arithmetic(self, word: Word) -> None:
        """`(( … ))`, as a command or as the head of a loop."""
        if self._heading == "for":
            self.word((TextPart("_"),))
            self.word((TextPart("in"),))
        else:
            self.word((TextPart(":"),))
        self.word(word)
        self._run = None

    def redirect(self, redirect: Redirect) -> None:
        if self._run is None and self._ended:
            self.tokens.append(">")  # it belongs to the statement before it
        (self._run or self._open()).redirects.append(redirect)

    def operator(self, operator: str) -> None:
        if operator in ("\n", ";") and self._heading:
            return
        if operator == "(" and self._heading == "for" and self._run:
            self._heading_word((), "in")
            self._in_list = True
            self.parentheses += 1
            return
        self._run = None
        if operator == ")" and self._in_list:
            self._in_list = self._ended = False
            self.parentheses -= 1
            if self._foreach[-1:] == [False]:
                self._foreach[-1] = True
                self._keyword("do")
            return
        if operator == "\n":
            if self._ended and not self.in_pattern:
                self.tokens.append(";")
        elif operator != "()" or self.tokens[-1:] != ["()"]:
            self.tokens.append(operator)
        self._ended = operator == ")" and not self.in_pattern
        if self.in_pattern:
            self.in_pattern = operator != ")"
        elif operator in (";;", ";&", ";;&"):
            self.in_pattern = True
        else:
            self.parentheses += (operator == "(") - (operator == ")")

    def _open(self) -> Simple:
        self._run = Simple(negated=self._negated)
        self.tokens.append(self._run)
        self._ended, self._timed, self._negated = True, False, False
        return self._run

    def _keyword(self, keyword: str) -> None:
        if self._ended and keyword in _DIVIDERS:
            self.tokens.append(";")
        keyword = "for" if keyword == "select" else keyword
        if keyword != "function":
            self.tokens.append(keyword)
        self._heading = keyword if keyword in _HEADINGS else ""
        self._ended = keyword in _CLOSERS
        self.in_pattern = False

    def _heading_word(self, word: Word, text: str | None) -> None:
        if self._run is None:
            self._open().words.append(word)
            if self._heading == "function":
                self._heading = ""
                self.operator("()")
            return
        heading, self._heading, self._run = self._heading, "", None
        self.tokens.append("in")
        self._ended = False
        if heading == "case":
            self.in_pattern = True
        else:  # with no `in`, a loop takes the arguments
            self._open().words += [] if text == "in" else [(Parameter("@", quoted=True),)]
        if text != "in":
            self._run = None
            self.word(word)
