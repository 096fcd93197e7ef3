"""Shell command lines, broken into acts. Nothing here ever runs a command."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gatekeeper.shell.paths import path_act
from gatekeeper.shell.script_files import ReadScript, ScriptText
from gatekeeper.shell.specs import Catalog, catalog

if TYPE_CHECKING:
    from gatekeeper.shell.analysis import analyse, analyse_sql

__all__ = [
    "Catalog",
    "ReadScript",
    "ScriptText",
    "analyse",
    "analyse_sql",
    "catalog",
    "path_act",
]


def __getattr__(name: str) -> Any:
    """The analysis is slow to import, and the first prompt of a cold gate does not need it."""
    if name not in ("analyse", "analyse_sql"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.analysis"), name)
    return globals()[name]
