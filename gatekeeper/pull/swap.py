"""Proves a fetched policy, and puts it into a layer's folder with one rename.

Each revision has a folder of its own below `.pulled/`, and `pulled.yaml` extends the current one.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from gatekeeper.authoring.lint import Subject, lint
from gatekeeper.authoring.places import load_layer
from gatekeeper.authoring.suites import Suite, files_below, read_suite
from gatekeeper.authoring.testing import PolicyTester
from gatekeeper.core.model import USER
from gatekeeper.folders import home_of, lock_file, replace_file
from gatekeeper.policy.files import Files
from gatekeeper.policy.layers import Loaded, Source, load
from gatekeeper.policy.problems import PolicyError, Problem
from gatekeeper.policy.pulled import POINTER, pointer, revision_in
from gatekeeper.policy.sources import PACK
from gatekeeper.pull.repository import Fetched, PullError

_REVISIONS = ".pulled"
_WAIT_SECONDS = 300  # for another pull


class Swap:
    """The methods raise PullError, or PolicyError with places in `tree`."""

    def __init__(self, fetched: Fetched, path: str, folder: Path, role: str) -> None:
        self.fetched, self.folder, self.role = fetched, folder, role
        self.path = os.path.normpath(path.lstrip("/"))
        name = f"{fetched.revision.commit[:12]}-{sha256(os.fsencode(self.path)).hexdigest()[:6]}"
        self.home, self.tree = folder / _REVISIONS / name, fetched.scratch.resolve() / "tree"
        self.policy = os.path.normpath(self.tree / self.path)

    def prove(self) -> int:
        """Validate the policy and run its tests. Returns how many there are."""
        self.fetched.write_files(self.tree)
        if not self._is_inside(self.policy) or not os.path.exists(self.policy):
            raise PullError(f"the repository has no YAML file at or below `{self.path}`")
        self.loaded = self._load(self.policy)
        if not self.loaded.files.contents:
            raise PullError(f"there is no policy in `{self.path}`. Name its place with --path")
        if errors := [e for e in lint(Subject(self.loaded, home_of(os.environ))) if not e.warning]:
            raise PolicyError(errors)
        outcomes = list(PolicyTester(self.policy).run_examples())
        for suite in self._suites():
            if not suite.policy.startswith(PACK):
                self._load(suite.policy)
            tester = PolicyTester(suite.policy)
            outcomes += [tester.run_test(each, enforce=suite.enforce) for each in suite.tests]
        if failed := [each for each in outcomes if each.failure]:
            raise PolicyError([Problem(e.at, f"`{e.name}` fails: {e.failure}") for e in failed])
        return len(outcomes)

    def install(self) -> bool:
        """Returns whether the policy in force is now another."""
        target = os.path.normpath(self.home.relative_to(self.folder) / self.path)
        data = pointer(self.fetched.revision, target, monitors=self.loaded.draft.monitors)
        file = self.folder / POINTER
        with self._exclusively():
            before = file.read_bytes() if file.exists() else None
            if before is not None and not revision_in(before):
                raise PullError(f"{file} was not written by `pull`. Rename it")
            self._copy()
            if data == before:
                os.utime(file)
                return False
            self._require_fit(data)
            replace_file(file, data)
            for each in self.home.parent.iterdir():  # a gate may still be reading the last one
                if each.is_dir() and each.name.encode() not in data + (before or b""):
                    shutil.rmtree(each)
        return True

    def _suites(self) -> Iterator[Suite]:
        """Those in the policy's folder, and those elsewhere that test it or a part of it."""
        is_folder = os.path.isdir(self.policy)
        near = files_below(self.policy if is_folder else os.path.dirname(self.policy))
        for path in dict.fromkeys([*near, *files_below(str(self.tree))]):
            try:
                suite = read_suite(path)
            except PolicyError:
                if path in near:
                    raise
                continue  # another policy's, for all that anyone can tell
            tests_it = suite.policy in (self.policy, *self.loaded.files.contents)
            if tests_it or (is_folder and path in near):
                yield suite

    def _is_inside(self, path: str) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.tree)

    def _load(self, policy: str) -> Loaded:
        loaded = load_layer(Source(self.role, policy, required=True))
        for path in (policy, *loaded.files.folders, *loaded.files.contents):
            if not self._is_inside(path):
                raise PullError(f"it names {path}, which is not in the repository")
        return loaded

    def _copy(self) -> None:
        """Only the files that the policy reads. One that was changed by hand is put back."""
        for path in self.loaded.files.folders:
            (self.home / Path(path).relative_to(self.tree)).mkdir(parents=True, exist_ok=True)
        for path, data in self.loaded.files.contents.items():
            file = self.home / Path(path).relative_to(self.tree)
            if not file.exists() or file.read_bytes() != data:
                replace_file(file, data)

    def _require_fit(self, data: bytes) -> None:
        """With the folder's other files, which may name what only the last revision defined."""
        source, files = Source(self.role, str(self.folder)), Files()
        files.suppose(f"{self.folder}/{POINTER}", data)
        errors = load(source, home_of(os.environ), self.loaded.draft.builtins, files).errors
        if new := set(errors) - set(load_layer(source).errors):
            raise PolicyError(sorted(new))

    @contextmanager
    def _exclusively(self) -> Iterator[None]:
        mask = os.umask(0o077 if self.role == USER else 0o022)  # every user's gate reads the other
        try:
            self.home.parent.mkdir(parents=True, exist_ok=True)
            with (self.home.parent / "lock").open("w") as lock:
                os.fchmod(lock.fileno(), 0o600)
                lock_file(lock.fileno(), _WAIT_SECONDS)
                yield
        finally:
            os.umask(mask)
