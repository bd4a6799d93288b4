import shutil

import numpy as np
import pytest

from bot_tools import HOUSE_RULES, new_tables, steps
from euchre_agents import load_bot
from euchre_agents.cli.main import main
from euchre_env import Rules
from euchre_env.engine.observation import observe_views


@pytest.fixture
def euchre(capfd):
    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        return stop.value.code, *capfd.readouterr()

    return run


@pytest.fixture(scope="package")
def views():
    """Under every mix of house rules, and in games of other lengths and sizes."""
    others = [Rules(hands=3), Rules(target_score=3), "mini", "two-handed"]
    games = steps([load_bot("random")] * 2, new_tables(len(HOUSE_RULES) + 4, HOUSE_RULES + others))
    return np.concatenate([each for _, each, _ in games])[::7].copy()


@pytest.fixture
def examples(root):
    if not (shutil.which("node") and (root / "node_modules/onnxruntime-web").is_dir()):
        pytest.skip("needs node, and onnxruntime-web, which `make test` installs with npm")
    return root / "examples"


@pytest.fixture
def run_file():
    """Gives an ONNX file's probabilities at some views, and its metadata."""

    def run(file, views):
        session = pytest.importorskip("onnxruntime").InferenceSession(file)
        feed = dict(zip(("observations", "action_masks"), observe_views(views), strict=True))
        return session.run(["probabilities"], feed)[0], session.get_modelmeta().custom_metadata_map

    return run
