"""A resident gate serves hooks that were started later, and with other groups than its own."""

import grp

from support import host as support_host

POLICY = """
targets: {{orders: {{description: Orders}}}}
tools: {{mcp__shop__refund: {{target: orders, effects: [write], permissions: [refund]}}}}
grants: [{{permissions: [refund], groups: [{0}]}}]
rules: [{{id: no-helm, when: {{command: helm, groups: [{0}]}}, then: deny}}]
"""


def test_groups_are_those_of_the_calling_client(under, monkeypatch):
    own = support_host.own_groups()
    group = next(each for each in grp.getgrall() if each.gr_gid not in own)
    host = under(POLICY.format(group.gr_name))
    for groups, is_member in ((own, False), (own | {group.gr_gid}, True), (own, False)):
        monkeypatch.setattr(support_host, "own_groups", lambda groups=groups: groups)
        host.prompt("Carry on")
        assert host.run("mcp__shop__refund", {}).stopped != is_member
        assert host.run("Bash", {"command": "helm list"}).stopped == is_member
