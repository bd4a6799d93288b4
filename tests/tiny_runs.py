"""A training run small enough to repeat many times, and ways to start and compare it."""

import subprocess
import sys
import time

import torch

from euchre_agents import StopTraining, load_config, read_points, train
from euchre_agents.runs.snapshot import Snapshot
from euchre_agents.runs.trainer import started
from euchre_agents.settings.unused_keys import UnusedKeyError
from euchre_agents.support.ranks import Ranks

CPU = Ranks(torch.device("cpu"))

# Uses every piece of state that a resume could forget.
TINY = [
    "total_steps=12000",
    "rules=[basic, tournament]",
    "advantages=critic",
    "threads=2",
    *("network.actor=[16, 8]", "network.critic=[16, 8]", "network.encoder=plain"),
    *("ppo.tables=64", "ppo.minibatch_hands=16"),
    "pool={bots: [snapshot, rules], opponent_share: 0.3, partner_share: 0.2}",
    "pool.snapshot_every=1500",
    "evaluation={opponents: rules, games: 20, points: 6}",
    "checkpoints={every_seconds: 0}",
]


def with_tiny(*settings):
    """`settings`, after those of TINY that still have an effect beside them."""
    base = TINY
    if any(each.startswith("start_from") for each in settings):
        base = [each for each in base if not each.startswith(("network.actor", "network.encoder"))]
    try:
        load_config("smoke", [*base, *settings])
    except UnusedKeyError as error:
        base = [each for each in base if each.partition("=")[0] not in error.keys]
    except ValueError:
        pass  # a mistake, which the test is about
    return [*base, *settings]


def tiny(*settings):
    return load_config("smoke", with_tiny(*settings))


def trainer_of(config, ranks=CPU):
    """`with trainer_of(config) as trainer:` is a new run as `train` starts it, with no folder."""
    return started(config, Snapshot().of(config), ranks)


def train_until(update, config, folder, resume=False, **options):
    def watch(progress):
        if progress.updates >= update:
            raise StopTraining

    return train(config, folder, resume, watch, **options)


def assert_same_run(folder, unbroken):
    assert weights_files(folder) == weights_files(unbroken)
    assert curves(folder) == curves(unbroken)
    assert not list(folder.rglob("*.partial"))


def arguments(folder, *settings):
    return ["train", "--config", "smoke", "--run-dir", str(folder), "--set", *with_tiny(*settings)]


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


def weights_files(folder):
    paths = [*folder.glob("*.safetensors"), *folder.glob("policies/*"), *folder.glob("networks/*")]
    assert paths
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def curves(folder):
    return [point for point in read_points(folder) if not point[0].startswith("speed/")]
