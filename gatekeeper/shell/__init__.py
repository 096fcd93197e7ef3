"""Shell command lines, broken into acts. Nothing here ever runs a command."""

from gatekeeper.shell.analysis import analyse, analyse_sql
from gatekeeper.shell.paths import path_act
from gatekeeper.shell.script_files import ReadScript, ScriptText
from gatekeeper.shell.specs import Catalog, catalog

__all__ = [
    "Catalog",
    "ReadScript",
    "ScriptText",
    "analyse",
    "analyse_sql",
    "catalog",
    "path_act",
]
