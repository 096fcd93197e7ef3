"""A summary over a folder of many people's logs."""

import json


def test_a_folder_is_added_up_by_person_and_by_rule(make_host, tmp_path):
    policy = """rules:
  - {id: no-terraform, when: {command: terraform}, then: deny}
  - {id: no-helm, when: {command: helm}, then: deny, mode: monitor}
"""
    host, logs = make_host(policy, in_process=True), tmp_path / "logs"
    for command in ("terraform", "helm", "ls", "terraform", "terraform", "helm"):
        host.before("Bash", {"command": command})
    records = host.audit()
    old = [{k: v for k, v in each.items() if k not in ("user", "machine")} for each in records[5:]]
    files = {
        "a/audit.jsonl.1": [each | {"user": "ann"} for each in records[:3]],
        "a/copy.jsonl": [records[0] | {"user": "ann"}],
        "b.jsonl": [each | {"user": "<b>"} for each in records[3:5]],
        "cy/state/audit.jsonl": old,
    }
    for name, lines in files.items():
        host.write(logs / name, "\ufeff" + "\r\n".join(map(json.dumps, lines)))
    summary = json.loads(host.cli("log", "--summary", logs, "--json").stdout)
    assert summary["calls"] == 6
    assert [list(each.values()) for each in summary["people"]] == [
        ["<b>", 1, 2, 0, 2, 0],
        ["ann", 1, 3, 0, 1, 1],
        ["cy", 0, 1, 0, 0, 1],
    ]
    assert [(each["code"], each["monitored"], each["people"]) for each in summary["rules"]] == [
        ("no-terraform", False, {"<b>": 2, "ann": 1}),
        ("no-helm", True, {"ann": 1, "cy": 1}),
    ]
    assert "By person" in host.cli("log", "--summary", logs).stdout
    host.cli("log", "--html", tmp_path / "page.html", logs)
    assert "<td>&lt;b&gt;</td>" in (tmp_path / "page.html").read_text()
    assert "no *.jsonl file" in host.cli("log", "--summary", host.project).stderr
