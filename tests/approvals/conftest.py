import pytest
from support.host import BASH_OUTPUT
from support.repository import Repo


class Person:
    """At the keyboard of a host. A call is a command line, or a tool with its arguments."""

    def __init__(self, host):
        (host.project / ".git/HEAD").write_text("ref: refs/heads/main\n")
        self.host, self.repo = host, Repo(host.project)

    def propose(self, call):
        return self.host.before(*(("Bash", {"command": call}) if isinstance(call, str) else call))

    def approves(self, call):
        answer = self.propose(call)
        assert answer.decision == "ask", answer
        self.host.returned(answer.call, BASH_OUTPUT)
        return answer

    def refuses(self, call):
        answer = self.propose(call)
        assert answer.decision == "ask", answer
        self.host.refused(answer.call)
        return answer

    def gets(self, call):
        answer = self.propose(call)
        self.host.refused(answer.call)
        return answer.decision

    def types(self, *words, status=0):
        done = self.host.cli(*words)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr


@pytest.fixture
def make_person(make_host):
    return lambda policy=None: Person(make_host(policy, in_process=True))


@pytest.fixture
def person(make_person):
    return make_person()
