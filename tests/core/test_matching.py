import pytest

from gatekeeper.core.acts import Act, PathRoots
from gatekeeper.core.hosts import host_matches, url_host
from gatekeeper.core.matching import Expected, Match
from gatekeeper.core.paths import PathSet
from gatekeeper.core.schemas import Schema

PLACE = PathRoots(home=("/tmp/t/home",), project=("/tmp/t/home/app [1]",), tmp=("/tmp",))
PROJECT = PLACE.project[0]


def matches(pattern, path, place=PLACE):
    return PathSet([pattern], place).matches(path)


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("~/.ssh/**", "/tmp/t/home/.ssh/keys/a", True),
        ("~/.ssh/**", "/tmp/t/home/.ssh", True),
        ("~/.ssh/**", "/tmp/t/home/.sshx/a", False),
        ("{project}/**", f"{PROJECT}-archive/a", False),
        ("{project}/src/*.py", f"{PROJECT}/src/.a.py", True),
        ("{project}/src/*.py", f"{PROJECT}/src/a/b.py", False),
        ("src/**", f"{PROJECT}/src/a", True),
        ("src/**", "/srv/src/a", False),
        ("*.pem", "/srv/a/b.pem", True),
        ("*.pem", "/srv/a\nb.pem", True),
        ("secrets/", "/srv/secrets/a", True),
        ("**/.git/**", "/srv/a/.git", True),
        ("**/.env{,.local}", "/.env", True),
        ("/**", "/", True),
        ("/srv/{a,b/**}", "/srv/b", True),
        ("**/id_[re]sa?", "/srv/id_rsa2", True),
        ("**/a\\*b", "/srv/a*b", True),
        ("**/a\\*b", "/srv/axb", False),
        ("{tmp}/**", "/tmp/build", True),
        ("{tmp}/**", "/tmp/t/home/Documents", False),
    ],
)
def test_path_patterns(pattern, path, expected):
    assert matches(pattern, path) is expected


def test_case_counts_only_where_the_file_system_minds_it():
    assert not matches(".env", "/a/.ENV")
    assert matches(".env", "/a/.ENV", PathRoots(home=("/Users/a",), ignore_case=True))


def test_a_tree_reaches_an_anchored_pattern_below_it_but_not_a_floating_one():
    tree = Act("read", path="/tmp/t/home", tree=True)
    assert PathSet(["~/.ssh/**"], PLACE).touches(tree)
    assert not PathSet(["~/.ssh/**"], PLACE).touches(tree._replace(tree=False))
    assert not PathSet(["**/.env"], PLACE).touches(tree._replace(path="/"))


def test_an_exemption_looks_only_at_where_a_symlink_leads():
    link = Act("write", path=f"{PROJECT}/link", real_path="/etc/hosts")
    inside = PathSet(["{project}/**"], PLACE)
    assert inside.touches(link) and not inside.covers(link)


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://Docs.Example.com./a", "docs.example.com"),
        ("https://good.example.com@evil.example.net/", "evil.example.net"),
        ("https://evil.example.net\\@good.example.com/", "evil.example.net"),
        ("https:example.com", "example.com"),
        ("example.com:8080/a", "example.com"),
        ("http://[::1]:80/", "::1"),
        ("http://bücher.example/", "xn--bcher-kva.example"),
        ("http://[", None),
    ],
)
def test_a_url_names_the_host_that_a_browser_would_contact(url, host):
    assert url_host(url) == host


def test_a_wildcard_host_covers_whole_labels():
    assert host_matches("a.b.example.com", ["*.example.com"])
    assert not host_matches("badexample.com", ["*.example.com"])


@pytest.mark.parametrize(
    ("value", "restricting", "permitting"),
    [
        ({"to": "a"}, True, True),
        ({"to": ["a", "b"]}, True, False),
        ({"to": ["a", ["a"]]}, True, True),
        ({"to": []}, False, False),
        ({}, False, False),
    ],
)
def test_a_restriction_needs_one_element_and_a_permit_all(value, restricting, permitting):
    match = Match({"to": Expected(("a",))})
    assert match.holds(value, restricting=True) is restricting
    assert match.holds(value) is permitting


def test_a_quoted_value_slips_past_no_restriction_and_earns_no_permit():
    match = Match({"force": Expected((True,))})
    assert match.holds({"force": "true"}, restricting=True)
    assert not match.holds({"force": "true"}) and not match.holds({"force": 1})


def test_a_schema_s_dollar_does_not_accept_a_final_newline():
    schema = Schema({"pattern": r"^[a-z$]+\$?$"})
    assert schema.accepts("a$b") and not schema.accepts("ab\n")


def test_a_fault_never_quotes_the_value():
    schema = Schema({"properties": {"pin": {"maxLength": 2, "enum": ["a"], "pattern": "^x"}}})
    faults = schema.faults({"pin": "hunter2"})
    assert len(faults) == 3 and "hunter2" not in str(faults)
