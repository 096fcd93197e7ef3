"""The manual's policies load, its links lead somewhere, and it leaves no key or code out."""

import re
from pathlib import Path

import pytest
import yaml

from gatekeeper.authoring.testing import PolicyTester
from gatekeeper.policy import grammar
from gatekeeper.policy.shapes import Object

ROOT = Path(__file__).parents[2]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")])
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def policies():
    """The YAML blocks that are whole policies. The tutorial's own test runs its files."""
    for page in PAGES:
        blocks = re.findall(r"^```yaml\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)
        for number, block in enumerate(blocks if page.name != "tutorial.md" else (), 1):
            data = yaml.safe_load(block)
            if isinstance(data, list) and all("then" in rule for rule in data):
                data = {"rules": data}
                block = yaml.safe_dump(data)
            if isinstance(data, dict) and data.keys() <= grammar.POLICY.keys.keys():
                yield pytest.param(block, id=f"{page.name}-{number}")


@pytest.mark.parametrize("text", list(policies()))
def test_a_policy_in_the_manual_loads_and_its_examples_hold(text, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    (tmp_path / "policy.yaml").write_text(text, encoding="utf-8")
    outcomes = PolicyTester(str(tmp_path / "policy.yaml")).run_examples()
    assert [outcome.failure for outcome in outcomes if outcome.failure] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "x", page.read_text(encoding="utf-8"), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_policy_key_is_documented():
    records = [shape for shape in vars(grammar).values() if isinstance(shape, Object)]
    keys = {key for record in records for key in record.keys}
    assert len(keys) > 50
    assert [key for key in keys if not re.search(rf"[`.]{key}[`.]|\b{key}:", MANUAL)] == []


def test_every_code_is_documented():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("gatekeeper/**/*.py"))
    codes = set(re.findall(r'(?:Verdict\.[A-Z]+,|refusal\(|_say\()\s*"(\w+)",', source))
    listed = (ROOT / "docs/codes.md").read_text(encoding="utf-8")
    assert len(codes) > 15
    assert [code for code in codes if f"| `{code}` |" not in listed] == []


def test_each_guarantee_names_a_test_that_exists():
    named = set(re.findall(r"`(tests/[\w/]+\.py)::(\w+)`", MANUAL))
    assert len(named) > 15
    for file, name in named:
        assert re.search(rf"\b{name}\b", (ROOT / file).read_text(encoding="utf-8")), (file, name)
