"""The built-in program data: its format, and the example that each program carries."""

from collections import Counter
from importlib.resources import files

import pytest

from gatekeeper.policy.document import parse
from gatekeeper.policy.program_grammar import PROGRAM
from gatekeeper.policy.shapes import MapOf, Report
from gatekeeper.shell import catalog
from gatekeeper.shell.specs import families, split_names

ENTRIES = {
    key: data
    for family in families().values()
    for key, data in family.items()
    if not key.startswith(".")
}
NAMES = [name for key in ENTRIES for name in split_names(key)]


def read(text):
    report = Report()
    data = MapOf(PROGRAM).read(parse(text, "programs.yaml", report.problems), report)
    return data, [str(problem) for problem in report.problems]


def an_instance(name):
    return name.replace("[23]", "3").replace("[0-9]", "1").replace("*", "1")


@pytest.mark.parametrize("family", families())
def test_the_data_fits_the_format_that_admins_use(family):
    data, problems = read((files("gatekeeper.shell") / "programs" / family).read_bytes())
    assert not problems
    assert data.keys() == families()[family].keys()


def test_there_are_many_programs_and_none_is_described_twice():
    assert len(NAMES) > 900
    assert [name for name, count in Counter(NAMES).items() if count > 1] == []


def test_every_like_names_a_program():
    def likes(data):
        if isinstance(data, dict):
            yield from [data["like"]] if "like" in data else []
            for child in data.get("commands", {}).values():
                yield from likes(child)

    for like in {like for data in ENTRIES.values() for like in likes(data)}:
        assert catalog({}).layers({"like": like})[-1] != {"does": "execute"}, like


@pytest.mark.parametrize("key", ENTRIES, ids=lambda key: split_names(key)[0])
def test_example(key, found):
    """Each listed act is found, and so is no other kind of change."""
    examples = ENTRIES[key]["example"]
    for name in map(an_instance, split_names(key)):
        for example in [examples] if isinstance(examples, str) else examples:
            command, listed = example.replace("NAME", name).split(" => ")
            wanted, got = set(listed.split(", ")), found(command)
            effects = {act.split()[0] for act in got}
            assert wanted <= got | effects, command
            assert effects - {"read", "fetch"} <= {act.split()[0] for act in wanted}, command
            assert name in command or name in ("[", "[["), "the example must run this program"


IN_HOUSE = b"""
shipit:
  options: {text: -e|--env, upload: --bundle, host: --server}
  commands:
    status: fetch
    release: send publish
    gc: {does: destroy cloud, cases: [{flags: --dry-run, does: fetch}]}
k9: {like: kubectl}
peek: {operands: read..., closed: true, options: {flag: -n}}
git: {like: git, commands: {sync: "fetch, write"}}
"""


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("shipit --env gc status", {"fetch"}),
        ("shipit gc --server a.example", {"destroy a.example"}),
        ("shipit gc --dry-run", {"fetch"}),
        ("shipit release --bun=app.tgz", {"read app.tgz", "send"}),
        ("shipit other", {"execute"}),
        ("peek -n a", {"read a"}),
        ("peek -nx a", {"read a", "execute"}),
        ("peek $(cat b)", {"read", "read b", "unknown"}),
        ("shipit gc --dry", {"fetch"}),
        ("k9 delete ns a", {"destroy"}),
        ("git sync", {"fetch", "write"}),
        ("git reset --hard", {"destroy"}),
    ],
)
def test_an_admin_describes_a_program_in_the_same_format(found, command, expected):
    programs, problems = read(IN_HOUSE)
    assert not problems
    assert found(command, programs) == expected


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (b"a: {does: wirte}", "`write`"),
        (b"a: destroy clod", "`cloud`"),
        (b"a: {operands: raed...}", "`read`"),
        (b"a: {operands: read... write...}", "more than one role repeats"),
        (b"a: {options: {write: output}}", "is not an option"),
        (b"a: {cases: [{matching: '('}]}", "bad regular expression"),
    ],
)
def test_a_mistake_in_a_description_is_named(text, says):
    (problem,) = read(text)[1]
    assert says in problem


def test_a_program_like_an_unknown_one_is_not_a_read(found):
    assert found("a", {"a": {"like": "no-such-program"}}) == {"execute"}
    assert found("a", {"a": {"like": "b"}, "b": {"like": "a"}}) == {"execute"}


@pytest.mark.parametrize(
    "command",
    [
        "git remote add up https://me:pw@a.example/r.git",
        "git remote set-url --push origin me@a.example:r.git",
        "git submodule set-url lib https://a.example/r.git",
        "git config remote.origin.url https://a.example/r.git",
        "git config url.https://pw@a.example.insteadOf gh:",
        "git config http.https://a.example/.extraHeader 'X-Key: pw'",
        "npm config set //a.example/:_authToken pw",
        "yarn config set registry=https://pw@a.example",
        "pip config set global.index-url https://pw@a.example/simple",
        "poetry source add own https://pw@a.example/simple",
        "go env -w GOPROXY=https://pw@a.example,direct",
        "gem sources --add https://pw@a.example",
    ],
)
def test_a_stored_address_names_its_host(acts, command):
    kept = [(act.effect, act.target, act.host) for act in acts(command) if "sent-later" in act.tags]
    assert kept == [("write", "local", "a.example")]


@pytest.mark.parametrize("command", ["npm config get //a.example/:email", "git remote add up ../r"])
def test_no_address_is_stored(acts, command):
    assert not any(act.host for act in acts(command))


@pytest.mark.parametrize(
    ("patch", "written"),
    [
        ("--- a.txt\r\n+++ a.txt\r\n@@ -1 +1 @@\r\n", {"a.txt"}),
        ("*** a.txt\n--- a.txt\n***************\n*** 1 ****\n--- 1,2 ----\n", {"a.txt"}),
        ("--- /home/author/original/a.txt\t2020-01-01\n+++ a.txt\n", {"a.txt"}),
        ("--- /etc/passwd\n+++ a.txt\n", {"/etc/passwd", "a.txt"}),
        ("--- /srv/a.txt\n+++ /dev/null\n", {"/srv/a.txt"}),
    ],
)
def test_a_patch_writes_only_the_files_that_it_can_change(changes, patch, written):
    assert changes(f"patch -p0 <<< '{patch}'") == {"write", *(f"write {each}" for each in written)}
