import json
import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from euchre_agents.network.policy_file import load_policy
from euchre_agents.support.ranks import Ranks, find_device, uses_bfloat16
from euchre_env import EuchreError
from tiny_runs import arguments, start, wait_for_update, weights

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")

# Each rank leaves its last deals and its weights behind.
REPORT = """
import os, numpy
from euchre_agents.runs.trainer import Trainer
update = Trainer.update
def reporting(trainer):
    metrics, run = update(trainer), trainer.run
    dealt = run.tables._last.starts["upcard"]
    numpy.savez({!r} + os.environ["RANK"], dealt=dealt, **trainer.checkpoint(b"").algorithm)
    return metrics
Trainer.update = reporting
"""
# A thread of gloo's that is still there at exit aborts the process, but only now and then.
NO_THREADS_LEFT = """
import atexit, os, pathlib
names = lambda: [path.read_text() for path in pathlib.Path("/proc/self/task").glob("*/comm")]
atexit.register(lambda: any("gloo" in name for name in names()) and os._exit(9))
"""
# Rank 1 seems to have a GPU, which rank 0 lacks, and its weights drift as on another processor.
UNLIKE_HOST = """
import os, torch
from euchre_agents.ppo.algorithm import PPO
from euchre_agents.support import ranks
if os.environ["RANK"] == "1":
    os.chdir("/")
    ranks.find_device, usual = lambda name: torch.device("cuda", 0), PPO.update
    def drifting(ppo):
        next(ppo.network.parameters()).data += 1e-4
        return usual(ppo)
    PPO.update = drifting
"""
DIES_ONCE = """
import os
from euchre_agents.cli.main import main
from euchre_agents.ppo.algorithm import PPO
usual, first = PPO.update, []
def dying(ppo):
    first.append(ppo.run.updates)
    if os.environ["RANK"] + os.environ["TORCHELASTIC_RESTART_COUNT"] == "10" and len(first) == 3:
        os._exit(1)
    return usual(ppo)
PPO.update = dying
main()
"""
LONG = "total_steps=30000", "advantages=replays", "threads=1"


def on_loopback(store):
    return os.environ | {"GLOO_SOCKET_IFNAME": "lo", "EUCHRE_INIT_METHOD": store.as_uri()}


def start_ranks(folder, store, settings=LONG, prelude=""):
    env = on_loopback(store) | {"WORLD_SIZE": "2"}
    # Rank 1 is given a folder that does not exist, as on a host with its own disk.
    folders = folder, folder.with_name("elsewhere")
    prelude += NO_THREADS_LEFT
    return [
        start(folders[r], *settings, env=env | {"RANK": str(r)}, prelude=prelude) for r in range(2)
    ]


def finish_and_agree(ranks, reports):
    messages = [process.communicate(timeout=300)[1] for process in ranks]
    assert [process.returncode for process in ranks] == [0, 0], messages
    first, second = (dict(np.load(f"{reports}{rank}.npz")) for rank in range(2))
    assert (first.pop("dealt") != second.pop("dealt")).mean() > 0.7
    assert all((first[name] == second[name]).all() for name in first)
    return messages[0]


def test_two_ranks_agree_and_a_killed_one_leaves_a_run_that_resumes_exactly(tmp_path):
    whole, broken, reports = tmp_path / "whole", tmp_path / "broken", str(tmp_path / "rank")
    ranks = start_ranks(whole, tmp_path / "store", prelude=REPORT.format(reports))
    assert "do not match" not in finish_and_agree(ranks, reports)
    assert not (tmp_path / "elsewhere").exists()

    survivor, victim = start_ranks(broken, tmp_path / "store-2")
    wait_for_update(broken, survivor)
    victim.kill()
    victim.communicate()
    message = survivor.communicate(timeout=60)[1]
    assert survivor.returncode == 1
    assert "Lost contact" in message and "--resume" in message
    assert load_policy(broken).info["steps"] < 20000

    (tmp_path / "dies.py").write_text(DIES_ONCE)
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--rdzv-backend=c10d", "--rdzv-conf=store_type=file", "--local-addr=127.0.0.1"]
    command += [f"--rdzv-endpoint={tmp_path / 'meeting'}", "--max-restarts=1", tmp_path / "dies.py"]
    env = on_loopback(tmp_path / "store-3") | {"TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"}
    subprocess.run(
        [*command, *arguments(broken, *LONG), "--resume"], env=env, check=True, timeout=300
    )
    assert weights(broken) == weights(whole)
    assert len(json.loads((broken / "run.json").read_text())["starts"]) == 3


def test_unlike_hosts_share_a_module_a_device_and_their_weights(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # which rank 1 leaves
    (tmp_path / "net.py").write_text(
        "from torch import nn\n"
        "make = lambda: nn.Sequential(nn.Linear(288, 8), nn.BatchNorm1d(8), nn.Linear(8, 33))\n"
    )
    settings = "network.module=net.py:make", "device=auto", "threads=1", "total_steps=4000"
    reports = str(tmp_path / "rank")
    prelude = REPORT.format(reports) + UNLIKE_HOST

    ranks = start_ranks(tmp_path / "run", tmp_path / "store", settings, prelude)

    assert "weights do not match" in finish_and_agree(ranks, reports)


def test_more_ranks_than_gpus_is_refused_in_words(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setenv("LOCAL_RANK", "1")
    assert find_device("auto") == torch.device("cuda", 1)

    monkeypatch.setenv("LOCAL_WORLD_SIZE", "3")
    with pytest.raises(EuchreError, match="3 ranks and 2 GPUs"):
        find_device("cuda")


@pytest.mark.parametrize(("others_can", "expected"), [(1, True), (0, False)])
def test_auto_precision_takes_bfloat16_only_if_every_rank_can(monkeypatch, others_can, expected):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: True)
    monkeypatch.setattr(Ranks, "total", lambda self, counts: counts + others_can)

    assert uses_bfloat16("auto", Ranks(torch.device("cuda"), 0, 2)) == expected
    assert not uses_bfloat16("auto", Ranks(torch.device("cpu"), 0, 2))


def test_mps_with_too_old_a_torch_is_refused_with_the_version_that_it_needs(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch, "__version__", torch.torch_version.TorchVersion("2.9.1"))

    with pytest.raises(EuchreError, match=r"needs torch 2\.10 or newer, and this is 2\.9\.1"):
        find_device("mps")
