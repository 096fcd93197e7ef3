"""The index only makes matching faster: it must find what trying every rule would find."""

from hypothesis import given, settings
from hypothesis import strategies as st
from support.mutation import scaled

from gatekeeper.core.acts import Act, PathRoots
from gatekeeper.core.events import Call
from gatekeeper.core.model import Caller, Condition, Rule
from gatekeeper.core.rules.index import CallView, RuleIndex, _Bound

PLACE = PathRoots(home=("/h",), project=("/h/p",), tmp=("/tmp",))
PATTERNS = ["~/.ssh/**", "{project}/**", "**/.env", "/srv/*/a", "/h/p/a", "{tmp}/**", "/**"]
PATHS = [None, "/", "/h", "/h/.ssh/k", "/h/p", "/h/p/a", "/h/p/.env", "/srv/x/a", "/tmp/a"]
EFFECTS = ["read", "write", "fetch"]


def some(values, kind=tuple):
    return st.one_of(st.just(()), st.lists(st.sampled_from(values), max_size=2)).map(kind)


conditions = st.builds(
    Condition,
    tools=some(["Bash", "Read", "B*"]),
    effects=some(EFFECTS, frozenset),
    paths=some(PATTERNS),
    hosts=some(["*", "a.example"]),
    commands=some([("git",), ("git", "push"), ("rm",)]),
    tags=some(["secret", "cloud"], frozenset),
)
acts = st.builds(
    Act,
    effect=st.sampled_from(EFFECTS),
    path=st.sampled_from(PATHS),
    real_path=st.sampled_from(PATHS),
    tree=st.booleans(),
    host=st.sampled_from([None, "a.example"]),
    command=st.sampled_from([(), ("git", "push"), ("rm",)]),
    tags=some(["secret", "cloud"], frozenset),
)


@settings(max_examples=scaled(100), derandomize=True, deadline=None)
@given(st.lists(conditions, min_size=1, max_size=8), st.lists(acts, min_size=1, max_size=4))
def test_the_index_loses_no_rule(whens, found):
    rules = [Rule(f"r{number}", (when,), "deny") for number, when in enumerate(whens)]
    subject = CallView("Bash", Call("t", "Bash", {}), Caller(), None, frozenset(), {}, {})
    naive = [
        rule.id
        for rule in rules
        if any(_Bound(rule.when[0], PLACE, True).holds(act, subject) for act in found)
    ]
    assert [each.rule.id for each in RuleIndex(rules, PLACE).matching(found, subject)] == naive
