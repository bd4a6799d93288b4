import pytest

from euchre_agents import train
from tiny_runs import tiny


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    train(tiny(), folder)
    return folder
