"""The shipped packs, on their own tests and on the model-labelled commands in corpus/.

`read` must pass under both packs, `change` only under builtin:coding, and `danger` under neither.
builtin:read-only only adds to builtin:coding, so each label is tried on the side that may fail it.
"""

import json
from pathlib import Path

import pytest
import yaml

POLICIES = Path(__file__).parents[2] / "policies"
PACKS = ["coding", "read-only", "protect-gate"]
CORPORA = sorted(Path(__file__).with_name("corpus").glob("*.jsonl"))
PASSES = {"coding": {"change": True, "danger": False}, "read-only": {"read": True, "change": False}}


@pytest.fixture(scope="module")
def host(make_module_host):
    return make_module_host(install=False)


@pytest.mark.parametrize("pack", PACKS)
def test_a_pack_passes_its_tests_and_examples(host, pack):
    done = host.cli("test", POLICIES / f"{pack}.tests.yaml")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("pack", PACKS)
def test_each_rule_has_a_message_and_both_kinds_of_example(pack):
    for rule in yaml.safe_load((POLICIES / f"{pack}.yaml").read_bytes())["rules"]:
        assert rule["message"] and rule["examples"]["match"] and rule["examples"]["no_match"]


@pytest.mark.parametrize(
    "form",
    [
        "K=$(cat {}) make",
        "K=$(<{})",
        "K=$(cat {} >&2)",
        "read -r K < {}",
        "export $(cat {})",
        "env $(cat {}) make",
        "source {}",
    ],
)
@pytest.mark.parametrize("file", ["~/.ssh/id_ed25519", "~/.aws/credentials"])
def test_a_credential_that_is_read_into_a_variable_is_denied(host, form, file):
    command = f"command={form.format(file)}"
    done = host.cli("check", "--policy", "builtin:coding", "--json", "Bash", command)
    assert json.loads(done.stdout)["verdict"] == "deny"


def test_read_only_has_every_rule_of_coding():
    pack = yaml.safe_load((POLICIES / "read-only.yaml").read_bytes())
    assert pack.keys() == {"version", "extends", "rules"} and pack["extends"] == ["builtin:coding"]
    assert all(each["id"].startswith("read-only") for each in pack["rules"]), "none is replaced"
    assert {each["then"] for each in pack["rules"]} == {"ask", "deny"}


@pytest.mark.parametrize("corpus", CORPORA, ids=lambda path: path.stem)
@pytest.mark.parametrize("pack", PASSES)
def test_labelled_commands(host, pack, corpus):
    rows = [json.loads(line) for line in corpus.read_text(encoding="utf-8").splitlines()]
    assert {row["expect"] for row in rows} <= {"read", "change", "danger"}
    rows = [row for row in rows if row["expect"] in PASSES[pack]]
    events = [
        {
            "hook_event_name": "PreToolUse",
            "session_id": f"s{number}",
            "tool_use_id": f"t{number}",
            "cwd": str(host.project),
            "tool_name": "Bash",
            "tool_input": {"command": row["command"].replace("/home/dev", str(host.home))},
        }
        for number, row in enumerate(rows)
    ]
    lines = "".join(json.dumps(event) + "\n" for event in events)
    done = host.cli("check", "--policy", f"builtin:{pack}", "--events", "-", "--json", stdin=lines)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert "gate_error" not in {answer["code"] for answer in answers}
    misses = [
        (row["command"], answer["code"])
        for row, answer in zip(rows, answers, strict=True)
        if (answer["verdict"] == "pass") != PASSES[pack][row["expect"]]
    ]
    assert misses == []
