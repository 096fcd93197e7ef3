"""Saved pages on disk: their names, their header, and when they are pruned."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import re
import tempfile
import time
import unicodedata
import zlib
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from gatekeeper.web.credentials import redacted
from gatekeeper.web.types import URL_LIMIT, Job

KEEP_DAYS = 30
KEEP_FILES = 500  # in one folder

_FORMAT = "saved-by: gatekeeper/2"
# Format 1 has no `id`, and its `source` is the whole address.
_HEADER = re.compile(
    rb"---\ntitle: .*\nsource: (.*)\n(?:.*\n){1,5}?(?:id: (.*)\n)?saved-by: gatekeeper/"
)
_NAME_BYTES = 120
_FOLDER_LENGTH = 150
_UNFINISHED = ".unfinished-"


def folder_for(pages: str, cwd: str) -> Path:
    """The folder for one working directory, named after its path."""
    name = re.sub(r"[^A-Za-z0-9]", "-", cwd) or "-"
    if len(name) > _FOLDER_LENGTH or not cwd.isascii():  # too much was lost to tell folders apart
        name = f"{name[-_FOLDER_LENGTH:]}-{zlib.crc32(os.fsencode(cwd)):08x}"
    return Path(pages, name)


def page_id(source: str, content: str = "") -> str:
    """What owns a file: an address, and its content too if no other may take that one's place."""
    digest = hashlib.sha256(f"{_spelt(source)}\n{content}".encode(errors="replace"))
    return f"p{digest.hexdigest()[:20]}"  # the letter keeps it text in YAML


def header(title: str, source: str, final_url: str, owner: str, now: datetime) -> str:
    """YAML front matter. `owner` is a `page_id`."""
    source, final_url = (_spelt(redacted(url))[:URL_LIMIT] for url in (source, final_url))
    lines = [f"title: {json.dumps(title, ensure_ascii=False)}", f"source: {source}"]
    if final_url.rstrip("/") != source.rstrip("/"):
        lines.append(f"found-at: {final_url}")
    lines += [f"fetched: {now:%Y-%m-%dT%H:%M:%SZ}", f"id: {owner}", _FORMAT]
    return "\n".join(["---", *lines, "---", "", ""])


def write(job: Job, title: str, owner: str, content: bytes) -> Path:
    """Replace the file of `owner`, or make a new one; then prune."""
    folder = Path(job.folder)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _locked(folder.parent):
        folder.mkdir(mode=0o700, exist_ok=True)
        path = _file_of(folder, owner) or _free_name(folder, file_stem(title, job.reserved_names))
        descriptor, unfinished = tempfile.mkstemp(prefix=_UNFINISHED, dir=folder)
        try:
            with open(descriptor, "wb") as file:
                file.write(content)
            os.replace(unfinished, path)
        finally:
            Path(unfinished).unlink(missing_ok=True)
        prune(folder.parent, time.time())
    return path


def file_stem(title: str, reserved: Container[str] = ()) -> str:
    """A name that is safe in a path, a glob and a quoted shell word."""
    kept = (
        char if unicodedata.category(char)[0] in "LMN" or char in "-_.,+" else " "
        for char in unicodedata.normalize("NFC", title)
    )
    stem = re.sub(r"\.{2,}", ".", " ".join("".join(kept).split())).lstrip(" .-")
    stem = stem.encode()[:_NAME_BYTES].decode(errors="ignore").rstrip(" .").removesuffix(".md")
    return f"{stem} page" if stem.upper() in reserved else stem or "page"


def prune(root: Path, now: float) -> None:
    """Delete pages older than `KEEP_DAYS`, and all but a folder's newest `KEEP_FILES`."""
    for folder in root.iterdir():
        with suppress(OSError):
            if not folder.is_symlink():
                _prune_folder(folder, now - KEEP_DAYS * 86_400)
                folder.rmdir()  # fails unless it is empty


def _prune_folder(folder: Path, oldest: float) -> None:
    for unfinished in folder.glob(f"{_UNFINISHED}*"):
        unfinished.unlink()
    pages = sorted(((path.lstat().st_mtime, path) for path in folder.glob("*.md")), reverse=True)
    for rank, (modified, path) in enumerate(pages):
        if (rank >= KEEP_FILES or modified < oldest) and _owner_of(path):
            path.unlink()


def _spelt(url: str) -> str:
    return "".join(char if char.isprintable() else f"%{ord(char):02X}" for char in url)


def _owner_of(path: Path) -> str | None:
    """None for a file that the action did not write."""
    with suppress(OSError), path.open("rb") as file:
        if found := _HEADER.match(file.read(8 * URL_LIMIT)):
            source, owner = (part.decode(errors="replace") for part in found.groups(b""))
            return owner or page_id(source)
    return None


def _file_of(folder: Path, owner: str) -> Path | None:
    return next((path for path in folder.glob("*.md") if _owner_of(path) == owner), None)


def _free_name(folder: Path, stem: str) -> Path:
    paths = (folder / (f"{stem}.md" if n == 1 else f"{stem} {n}.md") for n in count(1))
    return next(path for path in paths if not os.path.lexists(path))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Parallel calls must not choose the same name, nor prune a file that is being written."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
