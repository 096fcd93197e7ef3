"""`gatekeeper schema`: the file formats as JSON Schema, for editors."""

from __future__ import annotations

import json

import click

from gatekeeper.authoring.suites import SUITE
from gatekeeper.policy.grammar import POLICY
from gatekeeper.policy.shapes import json_schema


@click.command("schema")
@click.option("--tests", is_flag=True, help="The format of *.tests.yaml files.")
@click.option("--json", is_flag=True, expose_value=False, help="The output is always JSON.")
def command(tests: bool) -> None:
    """Print the JSON Schema of a policy, so that an editor can complete and check it.

    \b
    Example:
      gatekeeper schema > policy.schema.json
    and as the policy's first line:
      # yaml-language-server: $schema=policy.schema.json
    """
    shape, title = (SUITE, "gatekeeper policy tests") if tests else (POLICY, "gatekeeper policy")
    click.echo(json.dumps(json_schema(shape, title), indent=2))
