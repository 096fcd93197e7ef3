"""Find a Chromium for pages that are built by script."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from shutil import which

SETTING = "GATEKEEPER_CHROMIUM"

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_APPLICATIONS = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
# Where `playwright install chromium` puts it, below the home folder.
_PLAYWRIGHT = (
    ".cache/ms-playwright/chromium-*/chrome-linux*/chrome",
    ".cache/ms-playwright/chromium_headless_shell-*/*/*headless[-_]shell",
    "Library/Caches/ms-playwright/chromium_headless_shell-*/*/*headless[-_]shell",
)


def find_chromium(env: Mapping[str, str]) -> str | None:
    """The browser that `GATEKEEPER_CHROMIUM` names; if it is unset, the first one installed."""
    path = env.get("PATH", os.defpath)
    if chosen := env.get(SETTING):
        return which(chosen, path=path)
    candidates = [*_COMMANDS, *_APPLICATIONS]
    if home := env.get("HOME"):
        for pattern in _PLAYWRIGHT:
            candidates += sorted(map(str, Path(home).glob(pattern)), reverse=True)
    return next(filter(None, (which(candidate, path=path) for candidate in candidates)), None)
