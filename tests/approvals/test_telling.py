import json

from support.host import TIMEOUT, mcp_result
from support.made_up import PASSWORD, TOKEN

from gatekeeper import Gate

SHOP = """targets: {orders: {}}
tools:
  mcp__shop__find: {target: orders, effects: [read]}
  mcp__shop__refund: {target: orders, effects: [write]}
purposes:
  lookup:
    prompt: [look up]
    slots: {order: ['order (\\d+)']}
    permits: [{target: orders, effects: [read], results: {id: $order}}]
"""


def test_a_question_is_for_the_person_with_the_worst_first(person):
    answer = person.propose("cat .env; pkill node; echo x > ~/notes/a.md; dropdb shop")
    first, second, last = answer.message.splitlines()
    assert first.startswith("gatekeeper ask [destroy-data]: This runs `dropdb shop`.")
    assert "creates ~/notes/a.md" in second and "reads .env" in second
    assert last.rpartition(" ")[0].endswith("gatekeeper allow")
    assert ".env.example" in answer.context and ".env.example" not in answer.message


def test_a_new_file_is_no_overwrite(person):
    write = ("Write", {"file_path": str(person.host.home / "a.md"), "content": "x"})
    for call in (write, "echo x > ~/a.md"):
        message = person.propose(call).message
        assert "creates ~/a.md" in message and "overwrit" not in message
    person.host.write(person.host.home / "a.md", "old")
    assert "overwrites ~/a.md" in person.propose("echo x > ~/a.md").message


def test_a_denial_is_one_line_that_leads_to_the_call(person):
    notice = person.propose("cd ~/.ssh && cat id_ed25519").notice
    assert notice.startswith("gatekeeper refused a call that reads ~/.ssh/id_ed25519 [no-cred")
    assert "cd ~/.ssh && cat id_ed25519" in person.types("log", notice.split()[-1].rstrip(")"))
    assert "id_ed25519" not in json.dumps(person.host.audit())


def test_the_log_shows_no_secret_of_a_call(person):
    person.host.write(person.host.project / ".env", f"DB_PASSWORD={PASSWORD}\n")
    call = person.refuses(f"dropdb shop {TOKEN} {PASSWORD}").call["tool_use_id"]
    page = person.host.home / "summary.html"
    explained = [person.types("log", call), person.types("log", call, "--json")]
    assert all("[masked-secret:DB_PASSWORD]" in each for each in explained)
    listed = [person.types("log", "--json"), person.types("log", "--json", "--html", str(page))]
    for shown in (*explained, *listed, page.read_text()):
        assert TOKEN[:12] not in shown and PASSWORD[:8] not in shown


def test_the_log_says_whether_a_question_was_approved(person):
    refused, approved = person.refuses("crontab -r"), person.approves("crontab -r")
    person.gets("crontab -r")
    assert ", approved" in person.types("log", approved.call["tool_use_id"])
    assert ", approved" not in person.types("log", refused.call["tool_use_id"])
    _, _, lead, detail, *rest = person.types("log", "--summary").splitlines()
    assert lead == "Interruptions: 2 (66.67 per 100 calls)" and "earlier yes: 1" in detail
    assert "First tool" not in "".join(rest)


def test_a_request_with_no_matching_record_ends_unconfirmed(make_person):
    host = make_person(SHOP).host

    def ends(*results):
        host.prompt("Look up order 7")
        for each in results:
            host.returned(host.before("mcp__shop__find", {"n": len(each)}).call, mcp_result(each))
        return host.fire("Stop").get("systemMessage", "")

    assert "unconfirmed" in ends([{"id": 8}]) and not host.fire("Stop")
    assert "unconfirmed" in ends([])
    assert not ends([], [{"id": 7}]) and not ends([{"id": 7}], [{"id": 8}, {"id": 9}])
    call = host.before("mcp__shop__find", {}).call
    output = host.fire("PostToolUse", **call, tool_response=mcp_result([{"id": 7}, {"id": 8}]))
    assert output["systemMessage"].startswith("gatekeeper withheld 1 of 2 records")


def test_a_program_with_its_own_loop_gets_the_advice_and_the_last_notice(tmp_path):
    (tmp_path / "p.yaml").write_text(SHOP)
    session = Gate.load(tmp_path / "p.yaml", project=tmp_path).session()
    question = session.before("Bash", {"command": "cat .env"})
    assert ".env.example" in question.advice and "gatekeeper allow" not in question.message
    session.prompt("Look up order 7")
    session.returned(session.before("mcp__shop__find", {}), [{"id": 8}])
    assert "unconfirmed" in session.answered()[0]


def test_status_tells_of_holds_and_of_a_gate_that_is_off_or_broken(make_person):
    person = make_person(SHOP)
    host = person.host
    host.prompt("Refund it")
    host.failed(host.before("mcp__shop__refund", {}).call, TIMEOUT)
    assert "on · holding 1 call" in person.types("status")
    host.policy_file.write_text("rules: 7")
    assert "broken" in person.types("status")
    person.types("uninstall")
    assert person.types("status").startswith("gatekeeper: off")
