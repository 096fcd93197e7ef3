"""The shape of the policy's `secrets` key."""

from __future__ import annotations

from gatekeeper.policy.shapes import Key, ListOf, MapOf, Name, Object, Text
from gatekeeper.policy.values import Regex, path_fault

SECRETS = Object(
    {
        "patterns": Key(
            MapOf(Regex(cased=True)),
            "Your own formats, by name. If a regex has a group, the first is the secret.",
        ),
        "exempt_paths": Key(
            ListOf(Text(path_fault)), "Files that may be read unmasked, and may take a secret."
        ),
        "exempt_tools": Key(
            ListOf(Name("tool")), "Tools that may give and take secrets; globs work."
        ),
    }
)
