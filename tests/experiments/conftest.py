import pytest

from euchre_agents.cli.main import main


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def euchre(capfd):
    """Run a command here, for its status, its output and its messages."""

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        return stop.value.code, *capfd.readouterr()

    return run
