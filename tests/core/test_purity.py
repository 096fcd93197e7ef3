import ast
from pathlib import Path

import gatekeeper.core

IMPURE = {"os", "io", "sys", "time", "pathlib", "socket", "sqlite3", "subprocess", "random"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_the_core_imports_nothing_that_does_io():
    files = list(Path(gatekeeper.core.__file__).parent.rglob("*.py"))
    names = {name for path in files for name in imports(path)}
    outside = {
        n for n in names if n.startswith("gatekeeper") and not n.startswith("gatekeeper.core")
    }
    assert files and not outside and IMPURE.isdisjoint(name.split(".")[0] for name in names)
