"""One test in a pytest of its own, in a namespace.

Its process is forked from one that has done nothing but import, which spares a second for each.
"""

from __future__ import annotations

import gc
import multiprocessing
import os
import sys
import tempfile
from multiprocessing import forkserver
from pathlib import Path
from unittest.mock import patch

import pytest

from support import ROOT, isolation

_ENV = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": "/nonexistent"}
_IMPORTED = ["pytest", "_pytest.config", "click.testing", "gatekeeper.cli.install"]
_IMPORTED += ["gatekeeper.hosts.service", "gatekeeper.hosts.claude.hook", "http.server"]


def failure_of(test: str, env: dict[str, str]) -> str | None:
    """What pytest printed, unless the test passed."""
    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload(_IMPORTED)
    with patch.dict(os.environ, _ENV, clear=True):  # /proc shows what a process began with
        forkserver.ensure_running()
    with tempfile.TemporaryDirectory(prefix="gk") as scratch:
        process = forks.Process(target=_run, args=(test, Path(scratch), env))
        process.start()
        process.join()
        return Path(scratch, "output").read_text() if process.exitcode else None


def _run(test: str, scratch: Path, env: dict[str, str]) -> None:
    with (scratch / "output").open("w") as output:
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
    gc.freeze()
    os.environ.update(env, HOME=str(scratch))
    os.chdir(ROOT)
    isolation.enter(scratch)
    options = ["-q", f"--basetemp={scratch}/t", "-pno:cacheprovider", "--disable-plugin-autoload"]
    sys.exit(pytest.main([*options, test]))
