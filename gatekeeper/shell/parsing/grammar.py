"""A skeleton's structure, by recursive descent."""

from __future__ import annotations

from collections import deque

from gatekeeper.shell.limits import check_depth
from gatekeeper.shell.parsing.skeleton import Skeleton
from gatekeeper.shell.parsing.syntax import (
    Block,
    Branches,
    Cases,
    Chain,
    Function,
    Loop,
    Node,
    Pipeline,
    Redirected,
    Simple,
    TextPart,
    Unparsed,
    Word,
    plain,
)

_END = ""
_ENDS_ARM = (";;", ";&", ";;&")
_ENDS_BLOCK = (_END, *_ENDS_ARM, ")", "}", "then", "elif", "else", "fi", "do", "done", "esac")


class _InvalidError(Exception):
    """The tokens are in an order that bash would not accept."""


def structure(skeleton: Skeleton, depth: int) -> Node:
    """The statements of a script. If it does not parse, its commands in the order written."""
    parser = _Parser(skeleton.tokens, depth)
    try:
        tree = parser.block()
        parser.expect(_END)
    except _InvalidError:
        runs: list[Node] = [token for token in skeleton.tokens if isinstance(token, Simple)]
        return Unparsed("it is not valid shell syntax", Block(runs))
    return tree.body[0] if len(tree.body) == 1 else tree


class _Parser:
    def __init__(self, tokens: list[str | Simple], depth: int) -> None:
        self.tokens = deque([*tokens, _END])
        self.depth = depth

    def accept(self, *wanted: str) -> str | None:
        token = self.tokens[0]
        if isinstance(token, Simple) or token not in wanted:
            return None
        self.tokens.popleft()
        return token

    def expect(self, wanted: str) -> None:
        if self.accept(wanted) is None:
            raise _InvalidError

    def run(self) -> Simple:
        token = self.tokens.popleft()
        if not isinstance(token, Simple):
            raise _InvalidError
        return token

    def block(self) -> Block:
        body: list[Node] = []
        while isinstance(self.tokens[0], Simple) or self.tokens[0] not in _ENDS_BLOCK:
            statement = self.chain()
            separator = self.accept(";", "&")
            body.append(Block([statement], isolated=True) if separator == "&" else statement)
            if not separator:
                break
        return Block(body)

    def block_until(self, closer: str) -> Block:
        block = self.block()
        self.expect(closer)
        return block

    def chain(self) -> Node:
        links = [("", self.pipeline())]
        while operator := self.accept("&&", "||"):
            links.append((operator, self.pipeline()))
        return Chain(links) if len(links) > 1 else links[0][1]

    def pipeline(self) -> Node:
        stages = [self.command()]
        while self.accept("|", "|&"):
            stages.append(self.command())
        return Pipeline(stages) if len(stages) > 1 else stages[0]

    def command(self) -> Node:
        token = self.tokens.popleft()
        if isinstance(token, Simple) and not self.accept("()"):
            node: Node = token
        else:
            self.depth += 1
            check_depth(self.depth)
            node = self.function(token) if isinstance(token, Simple) else self.compound(token)
            self.depth -= 1
        while self.accept(">"):
            run = self.run()
            if run.words:
                raise _InvalidError
            node = Redirected(node, run.redirects)
        return node

    def function(self, heading: Simple) -> Function:
        if isinstance(self.tokens[0], Simple):
            raise _InvalidError
        return Function(_name(heading), self.command())

    def compound(self, keyword: str) -> Node:
        match keyword:
            case "(":
                return Block(self.block_until(")").body, isolated=True)
            case "{":
                return self.block_until("}")
            case "while":
                return Branches(self.block_until("do"), [self.block_until("done")], repeats=True)
            case "until":
                return Branches(self.block_until("do"), [Block([]), self.block_until("done")])
            case "if":
                return self.conditional()
            case "for":
                return self.loop()
            case "case":
                return self.case()
        raise _InvalidError

    def conditional(self) -> Branches:
        head = self.block_until("then")
        arms: list[Node] = [self.block()]
        while self.accept("elif"):
            arms.append(Branches(self.block_until("then"), [self.block()]))
        if self.accept("else"):
            arms.append(self.block())
        self.expect("fi")
        return Branches(head, arms)

    def loop(self) -> Loop:
        name = _name(self.run())
        self.expect("in")
        words = self.run().words
        self.accept(";")
        if self.accept("{"):
            return Loop(name, words, self.block_until("}"))
        # zsh takes a single statement with no `do`.
        return Loop(name, words, self.block_until("done") if self.accept("do") else self.chain())

    def case(self) -> Cases:
        subject = tuple(part for word in self.run().words for part in word)
        self.expect("in")
        arms: list[tuple[list[Word], Node]] = []
        ending: str | None = ";;"
        while ending and not self.accept("esac"):
            self.accept("(")
            patterns: list[Word] = [(TextPart("*"),)] if ending == ";&" else []
            patterns += self.run().words
            while self.accept("|"):
                patterns += self.run().words
            self.expect(")")
            arms.append((patterns, self.block()))
            if not (ending := self.accept(*_ENDS_ARM)):
                self.expect("esac")
        return Cases(subject, arms)


def _name(run: Simple) -> str:
    name = plain(run.words[0]) if len(run.words) == 1 and not run.redirects else None
    if name is None:
        raise _InvalidError
    return name
