"""A policy means the same however it was saved, and the schema agrees with the loader."""

import json

import pytest
from jsonschema import Draft7Validator
from support import EXAMPLES, ROOT

from gatekeeper.policy import document
from gatekeeper.policy.sources import PACKS_FOLDER

POLICY = """\
rules:
  - id: no-prices
    when: {effect: read, path: "**/価格/**"}
    then: deny
    message: |
      Ask the café
      for prices.
"""
TESTS = """\
policy: policy
tests:
  - name: prices
    steps:
      - call: Read
        args: {file_path: /srv/価格/a}
        expect: deny
        says: "café\\nfor"
"""
SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "markers": lambda text: f"%YAML 1.2\n---\n{text}...\n".encode(),
    "a marker at the end": lambda text: f"{text}---\n".encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "empty sections": lambda text: f"define:\n{text}".encode(),
    "a quoted number": lambda text: f'version: "1"\n{text}'.encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("suffix", ["yaml", "yml"])
def test_the_way_of_saving_changes_nothing(desk, saving, suffix):
    empty = "tools:\ngrants:\nbudget:\n" * (saving == "empty sections")
    desk.write(f"policy/p.{suffix}", "").write_bytes(SAVINGS[saving](empty + POLICY))
    desk.write(f"p.tests.{suffix}", "").write_bytes(SAVINGS[saving](TESTS))
    assert desk.run("test", f"p.tests.{suffix}").output == "1 passed, 0 failed\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#" * (document.MAX_BYTES + 1), "over 2 MB"),
        ("define: " + "[" * 5000, "48 levels"),
        (
            "define:\n  - &a0 [x]\n"
            + "".join(f"  - &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(20)),
            "200,000 values",
        ),
        (f"rules: [{{id: a, then: ask, when: {{path: '/{'{a,b}' * 11}'}}}}]", "1,000 paths"),
        (f"rules: [{{id: a, then: ask, when: {{path: '/{'{' * 2000}{'}' * 2000}'}}}}]", "braces"),
        ("mode: enforce\n---\nmode: monitor", "second YAML document"),
    ],
    ids=["size", "depth", "aliases", "alternatives", "braces", "documents"],
)
def test_a_file_past_a_limit_is_refused(desk, text, cause):
    (problem,) = desk.problems(text)
    assert cause in problem["message"] + problem["hint"]


def validator(desk, *options):
    return Draft7Validator(json.loads(desk.run("schema", *options).stdout))


def plain(data):
    return document.parse(data, "", []).plain()


def test_the_schemas_accept_all_that_ships(desk):
    policies, tests = validator(desk), validator(desk, "--tests")
    paths = [*EXAMPLES.glob("*/*.yaml"), *PACKS_FOLDER.glob("*.yaml")]
    assert len(paths) > 10
    for path in [*paths, ROOT / "gatekeeper/authoring/starter.yaml"]:
        (tests if ".tests." in path.name else policies).validate(plain(path.read_bytes()))


@pytest.mark.parametrize(
    "text",
    [
        "mdoe: monitor",
        "mode: watch",
        "budget: {calls: -1}",
        "budget: {calls: 1, within: soon}",
        "rules: [{id: a, when: {tool: Read}}]",
        "rules: [{id: a, when: {effect: []}, then: ask}]",
        "rules: [{id: a, when: {args: {a: {patern: x}}}, then: ask}]",
        "tools: {mcp__a__b: {target: local, effects: [raed]}}",
        "tools: {Read: {arguments: {properties: {limit: {maximun: 1}}}}}",
        "purposes: {a: {prompt: [x]}}",
    ],
)
def test_the_schema_refuses_what_the_loader_does(desk, text):
    assert not validator(desk).is_valid(plain(text.encode()))
    assert desk.run("validate", desk.write("p.yaml", text)).exit_code == 2


@pytest.mark.parametrize("options", [(), ("--tests",)])
def test_the_schema_is_valid_and_describes_every_key(desk, options):
    schema = validator(desk, *options).schema
    Draft7Validator.check_schema(schema)
    keys = schema["properties"]
    assert keys and all(key["description"] for key in keys.values())
