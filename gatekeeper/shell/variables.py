"""Variables that the gate can know, and those whose names tell what they are."""

from __future__ import annotations

import os
import re

from gatekeeper.core.acts import PathRoots
from gatekeeper.shell.values import HOLE, SECRET, UNKNOWN, Scope, Value, Values

_SECRET = re.compile(
    r"(?:^|_)(?:SECRET|TOKEN|PAT|CREDENTIALS|(?:API|ACCESS|PRIVATE|SECRET|MASTER|SIGNING"
    r"|ENCRYPTION|ROLE|STRIPE|OPENAI)_?KEY|SECRET_KEY_BASE)$|(?:_PASS|PASSW(?:OR)?D)$"
)
# Setting one of these makes a known program run other code.
_STEERING = re.compile(
    r"PATH|ENV|BASH_ENV|SHELLOPTS|PS4|PROMPT_COMMAND|(?:LD|DYLD)_\w+"
    r"|GIT_(?:SSH\w*|EXTERNAL_DIFF|EXEC_PATH|CONFIG\w*|ASKPASS|PROXY_COMMAND|\w*EDITOR)"
    r"|\w*PAGER|EDITOR|VISUAL|LESS(?:OPEN|CLOSE)|NODE_OPTIONS|PYTHON(?:STARTUP|HOME)|PERL5OPT"
    r"|RUBYOPT|RIPGREP_CONFIG_PATH|TAR_OPTIONS|HOME|XDG_CONFIG_HOME|LESS|PYTHONPATH"
)
# Any variable may mean something to a program that is given it. These are known to be harmless.
_COSMETIC = re.compile(
    r"LC_\w+|LANG(?:UAGE)?|TZ|TERM|COLUMNS|LINES|IFS|CI|DEBUG|(?:NO|FORCE|CLI)_?COLOR|\w+_COLORS"
    r"|TIME_STYLE|GIT_OPTIONAL_LOCKS|GIT_TERMINAL_PROMPT|PYTHON(?:UNBUFFERED|DONTWRITEBYTECODE)"
    r"|(?:NODE|RAILS)_ENV|(?!npm_|\w+_proxy)[a-z_]\w*"
)
_COMMAND = re.compile(
    r"\w*(?:PAGER|EDITOR)|VISUAL|PROMPT_COMMAND|GIT_(?:SSH_COMMAND|EXTERNAL_DIFF)"
)
_STEERING_GATE = re.compile(
    r"GATEKEEPER_\w+|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(?:SIMPLE|SAFE_MODE)|CO(?:DEX|PILOT)_HOME"
)
_INERT = frozenset({"", "cat", "less", "more", "true", ":"})
_NUMBERS = frozenset({"$", "!", "?", "#", "RANDOM", "PPID", "UID", "SECONDS", "LINENO", "BASHPID"})
_BELOW_HOME = {
    "HOME": "",
    "XDG_CACHE_HOME": "/.cache",
    "XDG_CONFIG_HOME": "/.config",
    "XDG_DATA_HOME": "/.local/share",
    "XDG_STATE_HOME": "/.local/state",
    "HISTFILE": "/.bash_history",
    "KUBECONFIG": "/.kube/config",
    "GOOGLE_APPLICATION_CREDENTIALS": "/.config/gcloud/application_default_credentials.json",
}

NUMBER = Value("0" + HOLE)  # unknown, but neither an option nor an absolute path


def is_secret(name: str) -> bool:
    return _SECRET.search(name) is not None


def steers_gate(name: str) -> bool:
    return _STEERING_GATE.fullmatch(name) is not None


def holds_command(name: str) -> bool:
    return _COMMAND.fullmatch(name) is not None


def steers(name: str, values: Values, *, exported: bool) -> bool:
    """Whether giving `name` these values may change what later commands do."""
    if not _STEERING.fullmatch(name):
        return steers_gate(name) or (exported and not _COSMETIC.fullmatch(name))
    return not name.endswith(("PAGER", "EDITOR")) or any(v.text not in _INERT for v in values)


def look_up(name: str, scope: Scope, place: PathRoots) -> Values | None:
    """The values that a variable may have, or None if the line does not tell."""
    if name in scope.variables:
        return scope.variables[name]
    if name == "PWD":
        return tuple(Value(folder) for folder in scope.folders)
    if name in _NUMBERS:
        return (NUMBER,)
    if scope.arguments is not None and name in ("@", "*"):
        return scope.arguments
    if scope.arguments is not None and name.isascii() and name.isdigit() and len(name) < 4:
        return scope.arguments[int(name) - 1 : int(name)] or (Value(""),)
    if name in _BELOW_HOME:
        return (Value(place.home[0] + _BELOW_HOME[name]),)
    known = {
        "TMPDIR": place.tmp,
        "CLAUDE_PROJECT_DIR": place.project,
        "CLAUDE_CONFIG_DIR": place.claude,
        "USER": (os.path.basename(place.home[0]),),
        "IFS": (" ",),
    }.get(name)
    return (Value(known[0]),) if known else None


def inherited(name: str) -> Values:
    """The value of a variable that comes from the environment."""
    return (Value(HOLE, frozenset({SECRET})),) if is_secret(name) else UNKNOWN
