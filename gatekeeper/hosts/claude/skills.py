"""The files that Claude Code reads, with no event, when the model calls a skill or a command."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from gatekeeper.core.paths import ancestors
from gatekeeper.host import Folders
from gatekeeper.hosts.claude.settings import MANAGED_FOLDER
from gatekeeper.policy.files import Files

_MENTION = re.compile(r'(?<![\w@])@(?:"([^"\n]+)"|((?:\\ |\S)+))')
_PLACEHOLDER = re.compile(r"\$ARGUMENTS(?:\[(\d)\])?|\$(\d)")
_PLUGINS = ("cache/*/{}/*", "cache/{}", "marketplaces/*/*/{}", "marketplaces/{}", "repos/*/{}")


def mentioned_files(args: Mapping[str, Any], cwd: str, folders: Folders, config: str) -> list[str]:
    """Each file that an `@path` names in the skill's text, or in the words that it is given."""
    name, words = str(args.get("skill", "")).strip().lstrip("/"), str(args.get("args") or "")
    texts = [words]
    for file in _definitions(name, cwd, folders, config) if name.isprintable() else ():
        with suppress(OSError):
            text = Files().read(file).decode(errors="replace")
            text = text.replace("${CLAUDE_SKILL_DIR}", os.path.dirname(file))
            texts += [_filled(text, words, first) for first in (0, 1)]
    found = (
        each for text in texts for match in _MENTION.finditer(text) for each in _readings(match)
    )
    paths = (os.path.join(cwd, folders.home + e[1:] if e[:2] == "~/" else e) for e in found)
    return [path for path in dict.fromkeys(paths) if os.path.isfile(path)]


def _filled(text: str, words: str, first: int) -> str:
    """Releases differ on whether the words are counted from 0 or from 1."""
    each = [""] * first + words.split() + [""] * 10
    return _PLACEHOLDER.sub(lambda m: each[int(n)] if (n := m[1] or m[2]) else words, text)


def _readings(match: re.Match[str]) -> set[str]:
    spelt = match[1] or match[2].replace("\\ ", " ")
    return {spelt, spelt.partition("#")[0].rstrip(".,;:!?)]}'\"`*")} - {""}


def _definitions(name: str, cwd: str, folders: Folders, config: str) -> Iterator[str]:
    """Every file that may define it. Which of them wins is Claude Code's business."""
    near = dict.fromkeys((*ancestors(cwd), *ancestors(folders.start), MANAGED_FOLDER))
    bases = [glob.escape(each) for each in (config, *(f"{folder}/.claude" for folder in near))]
    plugin, colon, _ = name.partition(":")
    places = [e.format(glob.escape(plugin)) for e in _PLUGINS] if colon else ["cache/*/*/*"]
    bases += [f"{glob.escape(config)}/plugins/{place}" for place in places]
    last = name.rpartition(":")[2]
    for base in bases:
        yield from glob.iglob(f"{base}/commands/**/{glob.escape(last)}.md", recursive=True)
        for file in glob.iglob(f"{base}/skills/*/SKILL.md"):
            if os.path.basename(os.path.dirname(file)) == last or _is_named(file, last):
                yield file


def _is_named(file: str, name: str) -> bool:
    with suppress(OSError):
        head = Files().read(file)[:4096].decode(errors="replace")
        return bool(re.search(rf"(?m)^name:\s*['\"]?{re.escape(name)}['\"]?\s*$", head))
    return False
