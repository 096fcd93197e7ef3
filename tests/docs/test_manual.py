"""The manual's policies load, its links lead somewhere, and it leaves no key or code out."""

import re
import runpy
import shlex
from dataclasses import fields
from pathlib import Path

import pytest
import yaml

from gatekeeper.authoring.testing import PolicyTester
from gatekeeper.core.decision import Details
from gatekeeper.policy import grammar
from gatekeeper.policy.shapes import Object
from gatekeeper.store.audit import AuditEntry

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "gatekeeper"
TABLES = runpy.run_path(str(ROOT / "tests/docs/tables.py"))
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")])
MANUAL = "\n".join(e.read_text(encoding="utf-8") for e in PAGES if e.name != "CHANGELOG.md")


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
    for file, anchor in re.findall(r"\]\((?!https?:)([^)# ]*)#?([^) ]*)", prose):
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
    assert [code for code in codes if f"`{code}`" not in listed] == []


@pytest.mark.parametrize("pack", ["coding", "read-only"])
def test_every_rule_of_a_pack_is_listed_with_its_verdict(pack):
    rules = yaml.safe_load((ROOT / f"policies/{pack}.yaml").read_text(encoding="utf-8"))["rules"]
    assert [e["id"] for e in rules if f"| `{e['id']}` | {e['then']} |" not in MANUAL] == []


def test_every_finding_of_doctor_is_documented():
    source = "".join(path.read_text() for path in ROOT.glob("gatekeeper/hosts/**/*.py"))
    codes = set(re.findall(r'Diagnosis\(\s*(?:ERROR|WARNING|level),\s*"(\w+)"', source))
    assert len(codes) > 15
    assert [code for code in codes if f"`{code}`" not in MANUAL] == []


def test_every_field_of_the_audit_log_is_documented():
    names = {each.name for record in (AuditEntry, Details) for each in fields(record)} - {"details"}
    page = (ROOT / "docs/storage.md").read_text(encoding="utf-8")
    assert [name for name in names if f"`{name}`" not in page] == []


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/*.md")), ids=lambda page: page.name)
def test_generated_tables_are_current(page):
    text = page.read_text(encoding="utf-8")
    assert text == TABLES["updated"](text), "run scripts/update-docs"


def test_each_guarantee_names_a_test_that_exists():
    named = re.findall(r'\(\.\./(tests/[\w/]+\.py) "(\w+)"\)', MANUAL)
    named += re.findall(r"`(tests/[\w/]+\.py)::(\w+)`", MANUAL)
    assert len(named) > 15
    for file, name in named:
        assert re.search(rf"\b{name}\b", (ROOT / file).read_text(encoding="utf-8")), (file, name)


def test_the_architecture_page_names_files_that_exist():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    paths = set(re.findall(r"`([a-z_/-]+(?:/|\.py|\.yaml))`", page))
    assert len(paths) > 25
    assert [e for e in paths if not (ROOT / e).exists() and not any(PACKAGE.rglob(e))] == []


@pytest.mark.parametrize("name", ["README.md", "docs/concepts.md"])
def test_the_first_examples_work_as_written(name, make_host, monkeypatch):
    host, page = make_host(install=False), (ROOT / name).read_text(encoding="utf-8")
    for file, text in re.findall(r'```yaml title="(.+?)"\n(.*?)```', page, re.S):
        host.write(host.project / file, text)
    checks = re.findall(r"^\$ gatekeeper (check .*)\n(.*)", page, re.M)
    assert checks
    for command, shown in checks:
        assert shown in host.cli(*shlex.split(command)).stdout.splitlines()
    monkeypatch.setenv("HOME", str(host.home))
    monkeypatch.chdir(host.project)
    for code in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(code, {})


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [each.name for each in ROOT.glob("docs/*.md") if f"docs/{each.name}" not in readme] == []
