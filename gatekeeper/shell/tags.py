"""The finer kinds of effect that the shell puts on acts, for a rule's `tag`."""

from gatekeeper.core.acts import NAMES_ONLY, UNJUDGED, UNRESOLVED

TAGS: dict[str, str] = {
    NAMES_ONLY: "A read of names, sizes or counts, not of contents.",
    UNJUDGED: "The command is past a limit of size or nesting.",
    UNRESOLVED: "The path or host depends on something that only running would show.",
    "argument": "The path is an argument of an unknown program.",
    "backup": "The file is copied or moved within the project, by its name or as another `.env`.",
    "cloud": "The effect is on a cloud, cluster or hosted resource.",
    "container": "The act happens inside a container.",
    "creates": "A write that adds something new and replaces nothing.",
    "database": "The effect is on a database, queue or volume.",
    "destructive": "What could not be worked out may delete or overwrite.",
    "destructive-name": "Unseen code is asked to do something named like `destroy` or `db:drop`.",
    "disk": "The effect is on a disk, partition or file system.",
    "downloaded": "The code that runs came from the network.",
    "gate": "The command changes the gate or runs Claude Code without it.",
    "history": "Commits, branches, tags or backups are lost or rewritten.",
    "in-code": "The path or the deletion was found in inline code, such as `python -c`.",
    "keys-only": "Of lines such as `KEY=value`, no value is shown.",
    "local-data": "Files, command output or secrets are in what is sent.",
    "loopback": "The host is this machine.",
    "privileged": "The command runs as another user.",
    "publish": "A package, image or site is released.",
    "remote": "The act happens on another machine.",
    "secret": "A token, password or key is printed.",
    "served": "The file is offered by a web server beyond this machine.",
    "staged": "The file is added to the next commit.",
    "system": "Accounts, services, schedules, the firewall or the power state are changed.",
    "uncommitted": "Work that was never committed is lost.",
    "wholesale": "Processes are stopped by a name that other people's may have too.",
}
