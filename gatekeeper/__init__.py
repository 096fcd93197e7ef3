"""A policy gate for Claude Code's tool calls."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gatekeeper.version import __version__ as __version__

if TYPE_CHECKING:
    from gatekeeper.gate import Gate
    from gatekeeper.policy.problems import PolicyError
    from gatekeeper.session import CallDecision, CallEnding, Hold, Session

__all__ = ["CallDecision", "CallEnding", "Gate", "Hold", "PolicyError", "Session"]
_MODULES = {"Gate": "gate", "PolicyError": "policy.problems"}


def __getattr__(name: str) -> Any:
    """The public API is imported on first use, since every part of the package passes here."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'session')}"), name)
