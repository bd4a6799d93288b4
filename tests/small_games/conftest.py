import pytest

from euchre_agents.exact import optimal


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    """Keeps solved games out of the user's own cache."""
    monkeypatch.setattr(optimal, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"
