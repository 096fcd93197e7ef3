import os

import pytest
from web.sites import Site

from gatekeeper.actions import ActionCall
from gatekeeper.core.acts import PathRoots


@pytest.fixture
def serve():
    """Starts sites on loopback, and stops them after the test."""
    sites = []

    def start(routes, **options):
        sites.append(Site(routes, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def make_call(tmp_path):
    """Makes a WebFetch call whose pages are saved under `tmp_path`."""

    def make(url, hosts=("127.0.0.1",), *, prompt="Read it", options=None, env=None, **fields):
        defaults = {"permission_mode": "default", "permission_rules": {}}
        defaults["objection"] = lambda url: None
        return ActionCall(
            tool="WebFetch",
            args={"url": url, "prompt": prompt},
            options={"hosts": list(hosts), **(options or {})},
            cwd="/srv/shop",
            place=PathRoots(home=(str(tmp_path),)),
            env={"PATH": os.environ["PATH"], "HOME": str(tmp_path), **(env or {})},
            **defaults | fields,
        )

    return make
