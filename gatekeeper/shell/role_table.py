"""What a word is to its program: a file to read, a URL, a command to run, and so on."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from gatekeeper.shell.call import ProgramCall
from gatekeeper.shell.languages import awk, database, inline, scripts, sed
from gatekeeper.shell.roles import (
    files,
    network,
    patches,
    posting,
    processes,
    running,
    settings,
    sharing,
)
from gatekeeper.shell.values import Value, check_followed, joined, origins_of


class Role(NamedTuple):
    meaning: str
    judge: Callable[[ProgramCall, list[Value]], None] | None = None


# In the order in which they are judged: folders and hosts first, then what depends on them.
ROLES: dict[str, Role] = {
    "flag": Role("An option with no value."),
    "optional": Role("An option whose value, if any, is attached: `-i.bak`."),
    "invert": Role("An option with no value: print what the `pattern` does not match."),
    "trace": Role("An option with no value: print each command of the `script`."),
    "escapes": Role("An option with no value: backslashes in the operands are escapes."),
    "exact-name": Role("An option with no value: the `destination` is not a folder to go into."),
    "text": Role("A value that touches nothing."),
    "pair": Role("An option with two such values."),
    "argument": Role("`$0`, `$1` and on, for a `script`."),
    "result": Role("A variable that takes what it would print."),
    "api-path": Role("A path in the web API that the program calls."),
    "api-field": Role("`name=text`, sent to that API.", posting.texts),
    "placeholder": Role("The text that `each` replaces."),
    "strip": Role("How many folders to drop from the paths in a `patch`."),
    "destination": Role("Where `source`, `moved` or `linked` files go."),
    "into": Role("The folder that files are copied to, packed from or unpacked in."),
    "workdir": Role("The folder in which a container's command starts."),
    "address": Role("The address at which a `served` folder is offered."),
    "forge": Role("The repository that a `post` goes to, as `owner/name` or a URL."),
    "directory": Role("The folder in which the program works.", files.directory),
    "assignment": Role("`NAME=value`, for the command that it runs.", running.assignments),
    "setting": Role("`key=value`, where some keys name a command to run.", settings.given),
    "stored": Role("A setting's key and then its value, kept for later.", settings.stored),
    "remote": Role("A new remote's name and then its URL.", settings.remote),
    "kept": Role("Part of a stored setting, which may hold a URL.", settings.addresses),
    "mount": Role("`local:inside`, a folder shown to a container.", files.mounts),
    "host": Role("A host, or `user@host`.", network.hosts),
    "database": Role("A database's name, URL or settings.", database.connect),
    "url": Role("A URL to fetch.", network.urls),
    "saved-url": Role("A URL to save under its own name.", network.saved_urls),
    "repository": Role("A remote's name, a path or a URL.", network.repositories),
    "pushed-to": Role("The same, where the repository is sent.", network.pushed_to),
    "image": Role("A name that may start with its registry's host.", network.images),
    "pattern": Role("A search pattern.", files.patterns),
    "pattern-file": Role("A file of search patterns.", files.read),
    "filter": Role("A glob that narrows a search to some files.", files.filters),
    "variable": Role("An environment variable to print.", files.variables),
    "process": Role("A process's id.", processes.ids),
    "process-name": Role("A name, for all the processes that have it.", processes.names),
    "process-pattern": Role("A pattern for processes' command lines.", processes.patterns),
    "package": Role("A package to replace or remove, which may be the gate.", files.packages),
    "installer": Role("A package or build file, which may have been downloaded.", files.installed),
    "read": Role("A file whose contents are read.", files.read),
    "named-file": Role("An option with a name and then such a file.", files.read),
    "parameter": Role("Text, or a file to read: `@path` or `file://path`.", files.parameters),
    "options-file": Role("A file of options, whose bad lines it prints.", files.option_files),
    "keyed-file": Role("`key=path`, where the file is read.", files.keyed_files),
    "list": Role("A path of which only names, sizes or counts are read.", files.listed),
    "staged": Role("A path that is added to the next commit.", sharing.staged),
    "served": Role("A folder that a web server offers.", sharing.served),
    "revision": Role("A commit, a path, or `commit:path`.", files.revisions),
    "source": Role("A file to copy.", files.copied),
    "moved": Role("A file to move.", files.moved),
    "linked": Role("What a new symlink points to.", files.linked),
    "packed": Role("A path that goes into the `archive`.", files.packed),
    "archive": Role("An archive: written if paths are `packed`, else read.", files.archives),
    "unpacked": Role("A member to take out of an archive.", files.unpacked),
    "write": Role("A file that is written or changed.", files.written),
    "overwrite": Role("The same, and as risky as a deletion if unknown.", files.overwritten),
    "create": Role("A path that is made if it is missing.", files.created),
    "delete": Role("A path that is deleted.", files.deleted),
    "endpoint": Role("Sources and then a destination, local or `host:path`.", network.transfer),
    "mirror": Role("The same, where the destination loses its other files.", network.mirror),
    "upload": Role("A file that is sent.", network.uploads),
    "data": Role("A request's body: text, or `@file`.", network.bodies),
    "field": Role("An HTTPie item: a header, a parameter or part of the body.", network.fields),
    "header": Role("A request's header, or `@file`.", network.headers),
    "cookies": Role("`name=value` for a request, or a file of cookies.", network.cookies),
    "lookup": Role("A name to look up in DNS.", network.lookups),
    "post": Role("The text of an issue, a pull request or a comment.", posting.texts),
    "post-file": Role("A file that holds such text.", posting.files),
    "ftp": Role("Commands for an FTP client.", network.ftp),
    "sql": Role("SQL.", database.sql),
    "sql-file": Role("A file of SQL.", database.sql_files),
    "redis": Role("A Redis command.", database.redis),
    "mongo": Role("A MongoDB script.", database.mongo),
    "sed": Role("A sed script.", sed.judge),
    "awk": Role("An awk program.", awk.judge),
    "code": Role("Inline code in a general language.", inline.judge),
    "python": Role("Python.", scripts.python_code),
    "powershell": Role("PowerShell.", scripts.powershell_code),
    "encoded-powershell": Role("The same, in base64.", scripts.encoded_powershell),
    "task": Role("The name of a task or script that the project defines.", scripts.tasks),
    "run": Role("A file that is run. Later words are its own.", scripts.files),
    "shell-file": Role("A shell script that is run.", scripts.shell_files),
    "script": Role("Shell text. Several operands are joined by blanks.", running.scripts),
    "script-list": Role("Lines of shell text, as `commands=[…]` or JSON.", running.script_lists),
    "hook": Role("Shell text that the program runs on the side.", running.hooks),
    "at-exit": Role("Shell text that runs when this shell exits.", running.at_exit),
    "command": Role("A command and all its words.", running.command),
    "each": Role("A command that is run on each path or line of input.", running.each),
    "inputs-first": Role("Words, `--`, and a command to run on them.", running.inputs_first),
    "patch-file": Role("A file that holds a patch to apply.", patches.files),
    "patch": Role("On standard input: a patch to apply.", patches.applied),
    "undone": Role("On standard input: a patch that is applied in reverse.", patches.undone),
    "credential": Role("On standard input: a password, which is used and not shown."),
}
_ORDER = {role: number for number, role in enumerate(ROLES)}
_CODE = ("run", "shell-file", "script", "command", "code", "python", "powershell", "sql-file")
_STDIN = ("-", "/dev/stdin")  # how a word starts when it is not a file of code


def perform(call: ProgramCall) -> None:
    """Report the acts that follow from the roles of a command's words and of its input."""
    role = call.behaviour.stdin
    if role == "credential":
        files.use_credential(call)
    elif role == "data":
        call.roles.setdefault(role, []).extend(call.stdin)
    elif role and call.stdin and _has_no_code(call, role):
        for replaced in _CODE:
            call.roles.pop(replaced, None)
        lines = Value(joined(call.stdin, "\n").text, origins_of(call.stdin).union(call.origins))
        call.roles[role], call.stdin = [lines], ()
    for role in sorted(call.roles, key=_ORDER.__getitem__):
        if (judge := ROLES[role].judge) and call.roles[role]:
            check_followed(call.roles[role])
            judge(call, call.roles[role])
    if "keys-only" in call.behaviour.tags:
        files.hide_values(call)
    scripts.unasked(call)


def _has_no_code(call: ProgramCall, role: str) -> bool:
    """Whether the program takes its code from its input: no word gives any, or one says so."""
    for name in (role, *_CODE):
        is_file = name in ("run", "shell-file", "sql-file")
        if any(not (is_file and v.text.startswith(_STDIN)) for v in call.values(name)):
            return False
    return True
