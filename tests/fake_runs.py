"""Finished run folders, made without training."""

from pathlib import Path

import numpy as np

from euchre_agents.runs.curves import Curves
from euchre_agents.settings.files import config_text, load_config
from euchre_agents.support.tensor_file import read_tensors
from weights_files import write_tensors

WEIGHTS = Path(__file__).parent / "fixtures" / "run-v1" / "policy.safetensors"


def fake_run(folder, *settings, seed=0, noise=None, steps=1000, weights=WEIGHTS):
    """A run whose policy is `weights`, shaken a little by `noise`, or else by its seed."""
    folder = Path(folder)
    folder.mkdir(parents=True)
    config = load_config("smoke", ["total_steps=1000", f"seed={seed}", *settings])
    (folder / "config.yaml").write_text(config_text(config), "utf-8")
    (folder / "run.json").write_text('{"format": 1, "starts": []}')
    arrays, random = read_tensors(weights, "policy", 2)[0], np.random.default_rng(noise or seed)
    arrays["output.bias"] += random.normal(0, 0.05, 33).astype(np.float32)
    version = 2 if "traits" in arrays else 1
    write_tensors(folder / "policy.safetensors", "policy", version, arrays, {"steps": steps})
    curves = Curves(folder, {}, 0)
    for step in (0, 400 + 100 * seed, steps):
        curves.add(step, {"eval/win_rate_vs_club": step / 2000 + seed / 100})
    curves.save()
    curves.close()
    return folder
