"""`gatekeeper pull`: installs a policy from a git repository, if it proves sound."""

from __future__ import annotations

import tempfile
from contextlib import chdir
from pathlib import Path

import click

from gatekeeper.authoring.places import layer_folder
from gatekeeper.cli.common import Failure, json_option, plural, print_json, print_problems, say
from gatekeeper.core.model import MANAGED, USER
from gatekeeper.policy.problems import PolicyError
from gatekeeper.pull.repository import Fetched, PullError
from gatekeeper.pull.swap import Swap
from gatekeeper.workspace import workspace_here

_STAYS = "The policy in force is unchanged."


@click.command("pull")
@click.argument("url")
@click.option("--ref", default="HEAD", help="A branch, a tag or a commit's full id.")
@click.option("--path", default=".", help="The policy's file or folder in the repository.")
@click.option(
    "--scope",
    type=click.Choice((USER, MANAGED)),
    default=USER,
    help="For you (the default), or for everyone on this machine.",
)
@click.option(
    "--signers",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Require a commit signed by a key in this file: SSH public keys, or OpenPGP ones.",
)
@json_option
def command(url: str, ref: str, path: str, scope: str, signers: Path | None, as_json: bool) -> None:
    """Install a policy from a git repository, if it is valid and passes its tests.

    Otherwise the status is 2, and the last good one stays. Nothing in the repository is run.

    \b
    Examples:
      gatekeeper pull git@example.com:it/policies.git
      sudo gatekeeper pull https://example.com/it.git --path gate --scope managed --signers keys
    """
    folder = layer_folder(scope)
    with tempfile.TemporaryDirectory(prefix="gatekeeper-") as scratch:
        try:
            fetched = Fetched(url, ref, Path(scratch))
            if signers:
                fetched.require_signature(signers)
            swap = Swap(fetched, path, Path(folder), scope)
            tests, is_new = swap.prove(), swap.install()
        except PullError as error:
            raise Failure(f"Nothing was installed: {error}. {_STAYS}") from None
        except PolicyError as error:
            with chdir(swap.tree):
                print_problems(error.problems)
            commit = fetched.revision.commit[:12]
            raise Failure(f"Revision {commit} was not installed. {_STAYS}") from None
    commit = fetched.revision.commit
    if as_json:
        print_json({"revision": commit, "changed": is_new, "tests": tests, "folder": folder})
    elif is_new:
        say(f"Installed revision {commit[:12]} in {folder}; {plural(tests, 'test')} passed.")
    else:
        say(f"Revision {commit[:12]} is still the latest.")
    if all(each.source.path != folder for each in workspace_here(None).loaded):
        advice = "`gatekeeper install --no-policy` makes them"
        say(f"Your hooks have a --policy, so they do not read it. {advice}.", stderr=True)
