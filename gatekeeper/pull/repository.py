"""Takes a commit's policy files from a repository. Nothing is checked out, so nothing runs."""

from __future__ import annotations

import os
import re
import subprocess
from io import BytesIO
from pathlib import Path

from gatekeeper.policy.pulled import Revision

_SECONDS = 120  # for each git command
_MOST_BYTES = 64 * 1024 * 1024
_MOST_FILES = 10_000
_SUFFIXES = (b".yaml", b".yml", b".json")
# Whoever runs `pull` chooses how git connects, but not which repository it works in.
_KEPT = ("GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_PROXY", "GIT_CONFIG_", "GIT_EXEC_PATH")
_VARIABLES = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", "GIT_TERMINAL_PROMPT": "0"}


class PullError(Exception):
    """Why a revision is not installed."""


def without_secrets(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@|(?<=\w)\?[^\s']*", "", text)


class Fetched:
    """The commit that `ref` names, in a bare repository in the empty folder `scratch`."""

    def __init__(self, url: str, ref: str, scratch: Path) -> None:
        self.scratch = scratch
        self._env = {k: v for k, v in os.environ.items() if k[:4] != "GIT_" or k.startswith(_KEPT)}
        self._env |= _VARIABLES | {"GIT_DIR": str(scratch / "repository")}
        if re.search(r"^[-+^]|[:*]", ref) or not ref:
            raise PullError(f"`{ref}` is not the name of a branch, a tag or a commit")
        self._git("init", "--quiet", "--bare", "--template=")
        self._git("fetch", "--quiet", "--depth=1", "--no-tags", "--", url, ref)
        commit = self._git("rev-parse", "--verify", "FETCH_HEAD^{commit}").decode().strip()
        committed = self._git("log", "-1", "--no-show-signature", "--format=%ct", commit).strip()
        self.revision = Revision(without_secrets(url), commit, float(committed or 0))

    def require_signature(self, signers: Path) -> None:
        """By one of these keys and no other: the user's own keyring and settings do not count."""
        keys, keyring = (
            signers.read_text(encoding="utf-8-sig", errors="replace"),
            self.scratch / "gpg",
        )
        keyring.mkdir(0o700)
        env = self._env | {"GNUPGHOME": str(keyring), "GIT_CONFIG_GLOBAL": os.devnull}
        if "BEGIN PGP PUBLIC KEY BLOCK" in keys:
            _run(["gpg", "--batch", "--no-autostart", "--import"], env, keys.encode())
            keys = ""
        allowed = self.scratch / "allowed-signers"
        allowed.write_text(re.sub(r"(?m)^(?=(ssh|ecdsa|sk)-\S+ AAAA)", "* ", keys), "utf-8")
        setting = f"gpg.ssh.allowedSignersFile={allowed}"
        try:
            _run(["git", "-c", setting, "verify-commit", self.revision.commit], env)
        except PullError as error:
            commit, cause = self.revision.commit[:12], f" ({error})" * bool(str(error))
            raise PullError(f"commit {commit} is not signed by a key in {signers}{cause}") from None

    def write_files(self, folder: Path) -> None:
        """Its YAML and JSON files. A link becomes a copy, and must stay inside the repository."""
        commit, size, paths = self.revision.commit.encode(), 0, []
        for entry in self._git("ls-tree", "-r", "-l", "-z", commit.decode()).split(b"\0")[:-1]:
            about, _, path = entry.partition(b"\t")
            _, kind, _, length = about.split()
            if kind == b"blob" and path.endswith(_SUFFIXES):
                if b"\n" in path or {b"", b".", b".."} & set(path.split(b"/")):
                    raise PullError(f"no file can have the name {os.fsdecode(path)!r}")
                size += int(length)
                paths.append(path)
        if size > _MOST_BYTES or len(paths) > _MOST_FILES:
            limit = f"{_MOST_FILES:,} YAML and JSON files or {_MOST_BYTES >> 20} MB"
            raise PullError(f"the repository has over {limit}. Give the policy one of its own")
        wanted = b"".join(commit + b":" + path + b"\n" for path in paths)
        answers = BytesIO(self._git("cat-file", "--batch", "--follow-symlinks", stdin=wanted))
        folder.mkdir()
        for path in paths:
            *header, length = answers.readline().split()
            data = answers.read(int(length) + 1)[:-1] if length.isdigit() else b""
            file = folder / os.fsdecode(path)
            file.parent.mkdir(parents=True, exist_ok=True)
            if header[1:] == [b"blob"]:
                file.write_bytes(data)
            else:  # if the policy needs it, loading says that it leads nowhere
                file.symlink_to(f"{file.name}.outside-the-repository")

    def _git(self, *words: str, stdin: bytes = b"") -> bytes:
        return _run(["git", "-c", f"core.hooksPath={os.devnull}", *words], self._env, stdin)


def _run(argv: list[str], env: dict[str, str], stdin: bytes = b"") -> bytes:
    try:
        done = subprocess.run(argv, input=stdin, capture_output=True, env=env, timeout=_SECONDS)
    except FileNotFoundError:
        raise PullError(f"{argv[0]} is not installed") from None
    except subprocess.TimeoutExpired:
        raise PullError(f"{argv[0]} did not finish in {_SECONDS} s") from None
    if done.returncode:
        said = [line for line in done.stderr.decode(errors="replace").splitlines() if line.strip()]
        raise PullError(without_secrets(" ".join(said[:3]))[:500].rstrip("."))
    return done.stdout
