import ast
from collections import defaultdict
from pathlib import Path

import gatekeeper


def test_no_two_classes_share_a_name():
    package, files = Path(gatekeeper.__file__).parent, defaultdict(list)
    for path in package.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                files[node.name].append(str(path.relative_to(package)))
    assert "Gate" in files
    assert {name: found for name, found in files.items() if len(found) > 1} == {}
