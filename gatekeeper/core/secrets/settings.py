"""What the policies say about secrets, over all their layers."""

from __future__ import annotations

import re

from gatekeeper.core.acts import Act
from gatekeeper.core.events import Call
from gatekeeper.core.model import Caller, names_tool
from gatekeeper.core.paths import PathSet
from gatekeeper.core.policies import Policies
from gatekeeper.core.rules.index import CallView

_ALWAYS = re.compile(
    r"\.env(?!.*(example|sample|template|dist|default))([.-].*)?|\.(npm|pypi|net)rc"
)
# In code, `token = read()` names no value.
_CODE = re.compile(r"\.(py[ci]?|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|php|[ch](pp)?|cs|md|html|css)$")
_ANY_CALL = CallView("", Call("", "", {}), Caller(), None, frozenset(), {}, {})


class SecretSettings:
    def __init__(self, policies: Policies) -> None:
        said = [layer.policy.secrets for layer in policies.enforced]
        self.patterns = [pattern for each in said for pattern in each.patterns]
        self._tools = tuple(tool for each in said for tool in each.exempt_tools)
        self._paths = PathSet((p for each in said for p in each.exempt_paths), policies.roots)
        self._indexes = [policies.indexes[e] for e in policies.enforced if not e.protects_gate]

    def exempts_tool(self, tool: str) -> bool:
        return bool(self._tools) and names_tool(self._tools, tool)

    def exempts(self, act: Act) -> bool:
        return bool(self._paths.by_folder) and self._paths.covers(act)

    def protects(self, path: str) -> bool:
        """Whether a rule stops a read of this file for its path, or it is a usual place."""
        act = Act("read", path=path)
        if _CODE.search(path) or self.exempts(act):
            return False
        return bool(_ALWAYS.fullmatch(path.rpartition("/")[2])) or any(
            rule.then in ("ask", "deny") and any(each.paths for each in rule.when)
            for index in self._indexes
            for rule, _ in index.matching([act], _ANY_CALL)
        )
