import subprocess
import sys
import threading
from unittest.mock import Mock, call

from gatekeeper.daemon import server

START = """
import sys
from gatekeeper.hosts.service import GateService, HookRequest

service, event = GateService(), b'{"session_id": "s", "prompt": "Hello"}'
for name in ("SessionStart", "UserPromptSubmit"):
    assert service.answer(HookRequest("claude", name, event, env={"HOME": sys.argv[1]})) == b""
print(*sys.modules)
service.warm_up()
print(*sys.modules)
"""


def test_the_first_prompt_does_not_wait_for_what_only_a_call_needs(tmp_path):
    command, env = [sys.executable, "-c", START, tmp_path], {"HOME": str(tmp_path)}
    printed = subprocess.check_output(command, env=env, cwd=tmp_path, text=True)
    before, after = (set(line.split()) for line in printed.splitlines())
    assert "gatekeeper.shell.walker" in after - before
    assert after.isdisjoint({"click", "httpx", "jsonschema", "lxml", "mcp", "psycopg", "sqlglot"})


OVERLAP = """
import sys, time
from concurrent.futures import ThreadPoolExecutor
from gatekeeper import Gate, shell

pool, others = ThreadPoolExecutor(1), []

def overlap(event, args):
    if event == "import" and args[0].endswith("powershell.runner") and not others:
        others.append(pool.submit(lambda: shell.analyse))
        time.sleep(0.3)

sys.addaudithook(overlap)
Gate.load("policy.yaml")
assert others[0].result()
"""


def test_a_policy_with_programs_loads_while_another_thread_imports_the_analysis(tmp_path):
    (tmp_path / "policy.yaml").write_text("programs: {deploy: write}")
    command, env = [sys.executable, "-c", OVERLAP], {"HOME": str(tmp_path)}
    subprocess.run(command, env=env, cwd=tmp_path, check=True, timeout=60)


def test_the_server_warms_up_and_prepares_only_while_no_request_is_served(tmp_path, monkeypatch):
    for name in ("_PAUSE", "_LULL"):
        monkeypatch.setattr(server, name, 0.01)
    service = Mock()
    resident = server.ResidentServer(service, str(tmp_path / "gate"), None, 0)
    resident.busy = 1
    (thread := threading.Thread(target=resident._get_ready)).start()
    thread.join(0.1)
    assert service.mock_calls == []
    resident.busy = 0
    thread.join(60)
    assert service.mock_calls == [call.warm_up(), call.prepare()]
