import os
import subprocess
import sys

import numpy as np
import pytest

from euchre_agents.network.policy import Policy
from tiny_runs import arguments, start, wait_for_update, weights

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")

# Each rank leaves its last deals and its weights behind.
REPORT = """
import os, numpy
from euchre_agents.ppo import training
advance = training.advance
def reporting(learner, tables, *rest):
    figures = advance(learner, tables, *rest)
    dealt = tables.starts["upcard"]
    numpy.savez({!r} + os.environ["RANK"], dealt=dealt, **learner.state())
    return figures
training.advance = reporting
"""
# A thread of gloo's that is still there at exit aborts the process, but only now and then.
NO_THREADS_LEFT = """
import atexit, os, pathlib
names = lambda: [path.read_text() for path in pathlib.Path("/proc/self/task").glob("*/comm")]
atexit.register(lambda: any("gloo" in name for name in names()) and os._exit(9))
"""
LONG = "total_steps=40000"


def on_loopback(store):
    return os.environ | {"GLOO_SOCKET_IFNAME": "lo", "EUCHRE_INIT_METHOD": store.as_uri()}


def start_ranks(folder, store, prelude=""):
    env = on_loopback(store) | {"WORLD_SIZE": "2"}
    # Rank 1 is given a folder that does not exist, as on a host with its own disk.
    folders = folder, folder.with_name("elsewhere")
    prelude += NO_THREADS_LEFT
    return [start(folders[r], LONG, env=env | {"RANK": str(r)}, prelude=prelude) for r in range(2)]


def finish(ranks):
    for process in ranks:
        message = process.communicate(timeout=300)[1]
        assert process.returncode == 0, message


def test_two_ranks_agree_and_a_killed_one_leaves_a_run_that_resumes_exactly(tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    finish(start_ranks(whole, tmp_path / "store", prelude=REPORT.format(str(tmp_path / "rank"))))
    first, second = (dict(np.load(tmp_path / f"rank{rank}.npz")) for rank in range(2))
    assert (first.pop("dealt") != second.pop("dealt")).mean() > 0.7
    assert all((first[name] == second[name]).all() for name in first)
    assert not (tmp_path / "elsewhere").exists()

    survivor, victim = start_ranks(broken, tmp_path / "store-2")
    wait_for_update(broken, survivor)
    victim.kill()
    victim.communicate()
    message = survivor.communicate(timeout=60)[1]
    assert (survivor.returncode, "Lost contact" in message, "--resume" in message) == (
        1,
        True,
        True,
    )
    assert Policy.load(broken).info["steps"] < 40000

    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--rdzv-backend=c10d", "--rdzv-conf=store_type=file", "--local-addr=127.0.0.1"]
    command += [f"--rdzv-endpoint={tmp_path / 'meeting'}", "-m", "euchre_agents"]
    env = on_loopback(tmp_path / "store-3") | {"TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"}
    subprocess.run(
        [*command, *arguments(broken, LONG), "--resume"], env=env, check=True, timeout=300
    )
    assert weights(broken) == weights(whole)
