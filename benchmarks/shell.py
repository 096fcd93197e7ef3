"""What judging a shell command costs, and how that grows with its length. Nothing is run.

python benchmarks/shell.py
"""

from __future__ import annotations

import json
import shlex
from collections.abc import Callable
from contextlib import suppress

from harness import ROOT, cpu_timed

from gatekeeper.core.acts import PathRoots
from gatekeeper.shell import analyse, catalog

CORPUS = ROOT / "tests/shell/corpus/development.jsonl"
PLACE = PathRoots(home=("/home/dev",), project=("/home/dev/project",), tmp=("/tmp",))
SHAPES: dict[str, Callable[[int], str]] = {
    "list": lambda size: "ls a && " * size + "ls",
    "pipeline": lambda size: "grep a | " * size + "wc",
    "operands": lambda size: "rm" + " a" * size,
    "heredoc": lambda size: "cat <<E\n" + "a line with $x in it\n" * size + "E",
    "inline code": lambda size: "python -c '" + 'print("a", b)\n' * size + "'",
}


def judge(command: str) -> None:
    analyse(command, PLACE.project[0], PLACE, catalog({}))


def split(command: str) -> None:
    with suppress(ValueError):
        shlex.split(command)


def cost(work: Callable[[str], None], commands: list[str]) -> float:
    """The least CPU time for one command, in seconds, over five rounds."""
    return min(cpu_timed(list, map(work, commands)) for _ in range(5)) / len(commands)


def main() -> None:
    commands = [json.loads(line)["command"] for line in CORPUS.read_bytes().splitlines()]
    ours, baseline = cost(judge, commands), cost(split, commands)
    print(f"an ordinary command: {ours * 1e3:.2f} ms, {ours / baseline:.1f} times shlex.split")
    for name, shape in SHAPES.items():
        growth = cost(judge, [shape(2000)]) / cost(judge, [shape(200)])
        print(f"{name}, ten times as long: {growth:.1f} times the time")


if __name__ == "__main__":
    main()
