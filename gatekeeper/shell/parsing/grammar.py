"""A skeleton's structure, from tree-sitter-bash, with a guard that no command is lost."""

from __future__ import annotations

import tree_sitter
import tree_sitter_bash

from gatekeeper.shell.limits import check_depth
from gatekeeper.shell.parsing.skeleton import Skeleton
from gatekeeper.shell.parsing.syntax import (
    Block,
    Branches,
    Chain,
    Function,
    Loop,
    Node,
    Pipeline,
    Redirect,
    Redirected,
    Simple,
    Unparsed,
    plain,
)

_BASH = tree_sitter.Language(tree_sitter_bash.language())
_CLAUSES = ("elif_clause", "else_clause")


class _MisreadError(Exception):
    """The tree has a shape that no valid skeleton gives."""


def structure(skeleton: Skeleton, depth: int) -> Node:
    """The statements of a script. If it does not parse, its commands in the order written."""
    if skeleton.tokens == ["c0"]:
        return skeleton.runs[0]
    # A parser holds state, so threads cannot share one.
    root = tree_sitter.Parser(_BASH).parse(" ".join(skeleton.tokens).encode() + b"\n").root_node
    if not root.has_error:
        reader = _Reader(skeleton.runs)
        try:
            tree = reader.statement(root, depth)
        except _MisreadError:
            pass
        else:
            if not reader.unused:
                return tree
    return Unparsed("it is not valid shell syntax", Block(list(skeleton.runs)))


class _Reader:
    """Turns tree-sitter's nodes into ours, and ticks off each run of words as it is placed."""

    def __init__(self, runs: list[Simple]) -> None:
        self.unused = {f"c{number}".encode(): run for number, run in enumerate(runs)}

    def run(self, node: tree_sitter.Node | None) -> Simple:
        if node is None or node.text not in self.unused:
            raise _MisreadError
        return self.unused.pop(node.text)

    def name(self, node: tree_sitter.Node | None) -> str:
        run = self.run(node)
        name = plain(run.words[0]) if len(run.words) == 1 and not run.redirects else None
        if name is None:
            raise _MisreadError
        return name

    def block(self, nodes: list[tree_sitter.Node], depth: int) -> Block:
        body: list[Node] = []
        for node in nodes:
            if node.is_named:
                body.append(self.statement(node, depth))
            elif node.type == "&" and body:
                body[-1] = Block([body[-1]], isolated=True)
        return Block(body)

    def statement(self, node: tree_sitter.Node | None, depth: int) -> Node:
        if node is None:
            raise _MisreadError
        kind, field = node.type, node.child_by_field_name
        if kind == "command":
            return self.run(node)
        check_depth(depth)
        if kind in ("program", "do_group", "else_clause", "elif_clause"):
            return self.block(node.children, depth)
        if kind == "pipeline":
            return Pipeline([self.statement(stage, depth) for stage in node.named_children])
        if kind == "list":
            return self.chain(node, depth)
        if kind == "redirected_statement":
            return _redirect_last(self.statement(field("body"), depth), self.redirects(node))
        return self.compound(node, depth + 1)

    def compound(self, node: tree_sitter.Node, depth: int) -> Node:
        kind, field = node.type, node.child_by_field_name
        if kind in ("subshell", "compound_statement"):
            return Block(self.block(node.children, depth).body, isolated=kind == "subshell")
        if kind == "for_statement":
            name, words = self.name(field("variable")), self.run(field("value")).words
            return Loop(name, words, self.statement(field("body"), depth))
        if kind == "function_definition":
            name, body = self.name(field("name")), self.statement(field("body"), depth)
            return Function(name, Redirected(body, self.redirects(node)))
        if kind == "while_statement":
            head = self.block(node.children[:-1], depth)
            return Branches(head, [self.statement(field("body"), depth)])
        if kind == "if_statement":
            return self.conditional(node.children, depth)
        if kind == "case_statement":
            return self.case(node, depth)
        raise _MisreadError

    def redirects(self, node: tree_sitter.Node) -> list[Redirect]:
        runs = [
            self.run(child.child_by_field_name("destination"))
            for child in node.children
            if child.type == "file_redirect"
        ]
        if any(run.words for run in runs):
            raise _MisreadError
        return [redirect for run in runs for redirect in run.redirects]

    def chain(self, node: tree_sitter.Node, depth: int) -> Chain:
        links = []
        while node.type == "list":  # nested to the left, as deep as the chain is long
            node, operator, right = node.children
            links.append((operator.type, self.statement(right, depth)))
        links.append(("", self.statement(node, depth)))
        return Chain(links[::-1])

    def conditional(self, children: list[tree_sitter.Node], depth: int) -> Branches:
        then = [child.type for child in children].index("then")
        first = [child for child in children[then:] if child.type not in _CLAUSES]
        others = [self.statement(child, depth) for child in children if child.type in _CLAUSES]
        return Branches(self.block(children[:then], depth), [self.block(first, depth), *others])

    def case(self, node: tree_sitter.Node, depth: int) -> Branches:
        words = list(self.run(node.child_by_field_name("value")).words)
        arms: list[Node] = []
        for item in node.named_children[1:]:
            patterns = item.children_by_field_name("value")
            for pattern in patterns:
                words += self.run(pattern).words
            arms.append(self.block(item.named_children[len(patterns) :], depth))
        return Branches(Loop("_", words, Block([])), arms)


def _redirect_last(node: Node, redirects: list[Redirect]) -> Node:
    """tree-sitter hangs a redirection on a whole list; the shell gives it to the last command."""
    if isinstance(node, Pipeline):
        node.stages[-1] = _redirect_last(node.stages[-1], redirects)
    elif isinstance(node, Chain):
        operator, last = node.links[-1]
        node.links[-1] = (operator, _redirect_last(last, redirects))
    else:
        return Redirected(node, redirects)
    return node
