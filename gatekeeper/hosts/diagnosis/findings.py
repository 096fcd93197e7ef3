"""What one check of `doctor` found."""

from __future__ import annotations

from typing import NamedTuple

OK, WARNING, ERROR = "ok", "warning", "error"


class Diagnosis(NamedTuple):
    level: str
    code: str  # public, like a verdict's
    text: str
    repair: str = ""
