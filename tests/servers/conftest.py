import pytest

from gatekeeper.gate import Gate


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "home/project/.git").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "home/project")
    return tmp_path / "home"


@pytest.fixture
def start(home):
    """Begins a conversation under a policy's text."""

    def start(policy, prompt="Go", **options):
        (home / "p.yaml").write_text(policy)
        talk = Gate.load(home / "p.yaml", **options).session()
        talk.prompt(prompt)
        return talk

    return start
