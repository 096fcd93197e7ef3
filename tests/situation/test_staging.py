"""Adding a folder stages the new files in it that git does not ignore."""

import pytest

from gatekeeper.core.acts import PathRoots
from gatekeeper.facts.situation import OnDisk, situate
from gatekeeper.shell import analyse, catalog


@pytest.mark.parametrize(
    ("command", "staged"),
    [
        ("git add .", {"src/new.key"}),
        ("git add -A", {"src/new.key"}),
        ("cd src && git add .", {"src/new.key"}),
        ("git add -f .", {"src/new.key", ".env"}),
        ("git add -u .", set()),
        ("git add README.md", set()),
    ],
)
def test_which_secrets_are_staged(repo, command, staged):
    repo.write({".env": "", "src/new.key": ""})
    acts = analyse(command, str(repo.root), PathRoots(home=(str(repo.root.parent),)), catalog({}))
    paths = {a.path for a in situate(acts, OnDisk(), None, branches=False) if "staged" in a.tags}
    assert {name for name in (".env", "src/new.key") if f"{repo.root}/{name}" in paths} == staged
