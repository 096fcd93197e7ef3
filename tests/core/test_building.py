"""A key fills the field of its name, so a misspelt field would leave a rule wider than written."""

import pytest

from gatekeeper.core.model import Condition
from gatekeeper.policy.build import build_rule
from gatekeeper.policy.grammar import CONDITION
from gatekeeper.policy.problems import Position
from gatekeeper.policy.shapes import Boolean
from gatekeeper.policy.sources import Item


@pytest.mark.parametrize("key", CONDITION.keys)
def test_every_key_of_a_condition_reaches_the_rule(key):
    is_boolean = isinstance(CONDITION.keys[key].shape, Boolean)
    value = False if is_boolean else {"a": None} if key == "args" else ["a"]
    written = {"id": "r", "then": "ask", "when": [{key: value}]}
    (condition,) = build_rule(Item(written, Position("p.yaml"), False), "/home/a").when
    assert condition != Condition()
