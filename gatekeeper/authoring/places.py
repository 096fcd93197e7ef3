"""Which layer a file named on the command line belongs to."""

from __future__ import annotations

import os

from gatekeeper import folders
from gatekeeper.core.model import MANAGED, PROJECT, USER
from gatekeeper.facts import project
from gatekeeper.host import load_host
from gatekeeper.policy.files import Files
from gatekeeper.policy.layers import MANAGED_FOLDER, PROJECT_FOLDER, Loaded, Source, load
from gatekeeper.policy.sources import PACK, is_policy_file


def layer_folder(scope: str) -> str:
    """Where a hook in the working folder would look for that layer's policies."""
    if scope != PROJECT:
        return MANAGED_FOLDER if scope == MANAGED else folders.config_folder(os.environ)
    start = os.path.abspath(load_host().project(os.environ) or os.getcwd())
    root = project.repository(start, folders.home_of(os.environ), Files())
    return os.path.join(root, PROJECT_FOLDER)


def role_of(folder: str) -> str | None:
    """The layer whose folder this is, if any."""
    if os.path.basename(folder) == PROJECT_FOLDER:
        return PROJECT
    return next((role for role in (MANAGED, USER) if folder == layer_folder(role)), None)


def whole_policy(path: str) -> str:
    """A file in a layer's folder stands for the folder, as the gate never reads it alone."""
    if path.startswith(PACK):
        return path
    path = os.path.abspath(os.path.expanduser(path))
    folder, name = os.path.split(path)
    return folder if role_of(folder) and is_policy_file(name) and os.path.isfile(path) else path


def load_layer(source: Source) -> Loaded:
    return load(source, folders.home_of(os.environ), load_host().tools())


def source_of(path: str) -> Source:
    path = whole_policy(path)
    return Source(role_of(path) or USER, path, required=True)
