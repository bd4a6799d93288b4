import errno
import os
import shutil
import signal
import threading

import pytest
import torch

from euchre_agents.network.policy import Policy
from euchre_agents.ppo import learner
from euchre_agents.ppo.errors import TrainingStopped
from euchre_agents.ppo.run_folder import RunFolderError
from euchre_agents.ppo.training import train
from tiny_runs import curves, start, tiny, wait_for_update, weights

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

# A real SIGKILL, at the moment when the nth checkpoint is half written.
KILL_WHILE_SAVING = """
import os, pathlib, signal
saves, replace = 0, os.replace
def kill_or_replace(source, target):
    global saves
    saves += pathlib.Path(target).parent.name == "checkpoints"
    if saves == {}:
        os.truncate(source, 1000)
        os.kill(os.getpid(), signal.SIGKILL)
    replace(source, target)
os.replace = kill_or_replace
"""


def train_until(update, config, folder, resume=False):
    stop = threading.Event()
    return train(config, folder, resume, lambda now: now.updates >= update and stop.set(), stop)


def assert_same_run(folder, unbroken):
    assert weights(folder) == weights(unbroken)
    assert weights(folder, "best") == weights(unbroken, "best")
    assert curves(folder) == curves(unbroken)
    assert not list(folder.rglob("*.partial"))


def checkpoints(folder):
    return sorted(folder.glob("checkpoints/*.safetensors"))


@posix
def test_a_run_killed_again_and_again_ends_as_an_unbroken_one(tmp_path, unbroken):
    before_any = start(tmp_path, prelude=KILL_WHILE_SAVING.format(1))
    before_any.communicate()
    assert before_any.returncode == -signal.SIGKILL
    assert not checkpoints(tmp_path)

    while_saving = start(tmp_path, prelude=KILL_WHILE_SAVING.format(7), flags=["--resume"])
    while_saving.communicate()
    assert while_saving.returncode == -signal.SIGKILL

    train(tiny("checkpoints.every_seconds=1000"), tmp_path, resume=True)

    assert_same_run(tmp_path, unbroken)


@posix
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT", "SIGTERM"])
def test_a_signal_from_outside_loses_nothing(tmp_path, unbroken, name):
    slowly = (
        "import os, time\nsync = os.fsync\nos.fsync = lambda file: time.sleep(0.1) or sync(file)"
    )
    process, number = start(tmp_path, prelude=slowly), getattr(signal, name)
    wait_for_update(tmp_path, process)
    with pytest.raises(RunFolderError, match="Another process"):
        train(tiny(), tmp_path, resume=True)

    process.send_signal(number)
    message = process.communicate()[1]

    if name != "SIGKILL":
        assert process.returncode == 128 + number
        assert f"train --run-dir {tmp_path} --resume" in message
        assert "Traceback" not in message
    assert Policy.load(tmp_path).info["steps"] < tiny().total_steps
    train(tiny(), tmp_path, resume=True)
    assert_same_run(tmp_path, unbroken)


def test_one_thread_learns_the_same_as_two(tmp_path, unbroken):
    train(tiny("threads=1"), tmp_path)

    assert_same_run(tmp_path, unbroken)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_run_of_replays_is_the_same_when_resumed_on_one_thread(tmp_path, precision):
    settings = "replays.enabled=yes", "network.detailed=yes", f"precision={precision}"
    train(tiny(*settings), tmp_path / "unbroken")

    train_until(5, tiny(*settings), tmp_path / "resumed")
    train(tiny(*settings, "threads=1"), tmp_path / "resumed", resume=True)

    assert_same_run(tmp_path / "resumed", tmp_path / "unbroken")


def test_another_seed_learns_other_weights(tmp_path, unbroken):
    train(tiny("seed=1"), tmp_path)

    assert (Policy.load(tmp_path).weights["input"] != Policy.load(unbroken).weights["input"]).all()


@pytest.mark.parametrize("damage", ["flip", "cut"])
def test_a_damaged_checkpoint_is_named_and_the_one_before_used(tmp_path, unbroken, capsys, damage):
    train_until(9, tiny(), tmp_path)
    newest = checkpoints(tmp_path)[-1]
    content = bytearray(newest.read_bytes())
    content[-100] ^= 1
    newest.write_bytes(content if damage == "flip" else content[:500])

    train(tiny(), tmp_path, resume=True)

    assert f"{newest} is damaged" in capsys.readouterr().err
    assert_same_run(tmp_path, unbroken)


def test_a_run_with_no_sound_checkpoint_is_not_started_over(tmp_path, unbroken):
    folder = shutil.copytree(unbroken, tmp_path / "run")
    for path in checkpoints(folder):
        path.write_bytes(b"")

    with pytest.raises(RunFolderError, match="all damaged"):
        train(tiny(), folder, resume=True)

    assert weights(folder) == weights(unbroken)


def test_a_full_disk_stops_the_run_with_its_checkpoints_whole(tmp_path, unbroken, monkeypatch):
    def full(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    def fill_disk(progress):
        if progress.updates == 4:
            monkeypatch.setattr(os, "fsync", full)

    with pytest.raises(TrainingStopped, match="No space left"):
        train(tiny(), tmp_path, watch=fill_disk)
    monkeypatch.undo()

    train(tiny(), tmp_path, resume=True)
    assert_same_run(tmp_path, unbroken)


def test_a_loss_that_is_not_finite_stops_the_run_unsaved(tmp_path, unbroken, monkeypatch):
    real = learner.actor_loss

    def poisoned(*args):
        loss, figures = real(*args)
        return loss * torch.nan, figures

    def poison(progress):
        if progress.updates == 4:
            monkeypatch.setattr(learner, "actor_loss", poisoned)

    with pytest.raises(TrainingStopped, match="actor's loss is no longer finite"):
        train(tiny(), tmp_path, watch=poison)
    monkeypatch.undo()

    train(tiny(), tmp_path, resume=True)
    assert_same_run(tmp_path, unbroken)


def test_a_finished_run_can_be_extended(tmp_path, unbroken):
    folder = shutil.copytree(unbroken, tmp_path / "run")

    progress = train(tiny("total_steps=16000"), folder, resume=True)

    steps = [step for tag, step, _ in curves(folder) if tag == "eval/win_rate_vs_rules"]
    assert progress.steps >= 16000
    assert steps == sorted(set(steps))
    assert steps[-1] == progress.steps
    assert len(checkpoints(folder)) == tiny().checkpoints.keep


def test_a_new_run_starts_from_weights_of_any_shape(tmp_path, unbroken):
    config = tiny(f"start_from='{unbroken}'", "network.actor=[5]", "ppo.critic_warmup=2000")

    train_until(1, config, tmp_path)
    warming_up = Policy.load(tmp_path).weights["input"]
    train(config, tmp_path, resume=True)

    assert (warming_up == Policy.load(unbroken).weights["input"]).all()
    assert (warming_up != Policy.load(tmp_path).weights["input"]).any()
