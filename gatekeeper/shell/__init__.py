"""Shell command lines, broken into acts. Nothing here ever runs a command."""

from gatekeeper.shell.analysis import analyse, analyse_powershell
from gatekeeper.shell.paths import path_act
from gatekeeper.shell.specs import Catalog, catalog

__all__ = ["Catalog", "analyse", "analyse_powershell", "catalog", "path_act"]
