"""A training run small enough to repeat many times, and ways to start and compare it."""

import subprocess
import sys
import time

import torch

from euchre_agents import load_config, train
from euchre_agents.ppo.curves import read_points
from euchre_agents.ppo.errors import StopTraining
from euchre_agents.ppo.ranks import Ranks

CPU = Ranks(torch.device("cpu"))

# Uses every piece of state that a resume could forget.
TINY = [
    "total_steps=12000",
    "rules=[basic, tournament]",
    "network={actor: [16, 8], critic: [16, 8]}",
    "ppo={tables: 64, minibatch_hands: 16}",
    "pool={bots: [snapshot, rules], opponent_share: 0.3, partner_share: 0.2, snapshot_every: 1500}",
    "evaluation={opponents: rules, games: 20, points: 6}",
    "checkpoints={every_seconds: 0}",
    "advantages=critic",
    "threads=2",
]


def tiny(*settings):
    return load_config("smoke", [*TINY, *settings])


def train_until(update, config, folder, resume=False, **options):
    def watch(progress):
        if progress.updates >= update:
            raise StopTraining

    return train(config, folder, resume, watch, **options)


def assert_same_run(folder, unbroken):
    assert weights(folder) == weights(unbroken)
    assert weights(folder, "best") == weights(unbroken, "best")
    assert curves(folder) == curves(unbroken)
    assert not list(folder.rglob("*.partial"))


def arguments(folder, *settings):
    return ["train", "--config", "smoke", "--run-dir", str(folder), "--set", *TINY, *settings]


def start(folder, *settings, prelude="", flags=(), env=None):
    """The real command in its own process, after running `prelude` there."""
    code = f"{prelude}\nfrom euchre_agents.cli.main import main\nmain()"
    command = [sys.executable, "-c", code, *arguments(folder, *settings), *flags]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env)


def wait_for_update(folder, process):
    deadline = time.monotonic() + 300
    while not any(int(path.stem[5:]) for path in folder.glob("checkpoints/*.safetensors")):
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.005)


def weights(folder, name="policy"):
    return (folder / f"{name}.safetensors").read_bytes()


def curves(folder):
    return [point for point in read_points(folder) if not point[0].startswith("speed/")]
