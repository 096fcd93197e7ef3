"""How the longer reports look on a terminal."""

from __future__ import annotations

from datetime import datetime

from gatekeeper.cli.common import STYLES
from gatekeeper.core.verdicts import printable
from gatekeeper.store.audit import moment


def ruling(verdict: str, code: str | None) -> tuple[str, str]:
    """A verdict with its code, and the style for it."""
    text = printable(verdict + (f" [{code}]" if code else ""), 80)
    return text, f"bold {STYLES.get(verdict, 'default')}"


def local_time(stamp: str | None, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    return datetime.fromtimestamp(at).strftime(form) if (at := moment(stamp)) else "undated"


def period(start: str | None, end: str | None) -> str:
    days = dict.fromkeys(local_time(each, "%Y-%m-%d") for each in (start, end))
    return " to ".join(days)
