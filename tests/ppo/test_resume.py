import errno
import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from euchre_agents import load_bot, load_config, train
from euchre_agents.network.policy_file import load_policy
from euchre_agents.ppo import algorithm
from euchre_agents.runs import recorder, snapshot
from euchre_agents.runs.folder import RunFolderError, stored_config
from euchre_agents.support.training_errors import TrainingStopped
from tiny_runs import (
    assert_same_run,
    curves,
    start,
    tiny,
    train_until,
    wait_for_update,
    weights,
    weights_files,
)

SHORT = "total_steps=4000"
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
    assert load_policy(tmp_path).info["steps"] < tiny().total_steps
    train(tiny(), tmp_path, resume=True)
    assert_same_run(tmp_path, unbroken)


def test_one_thread_learns_the_same_as_two(tmp_path, unbroken):
    train(tiny("threads=1"), tmp_path)

    assert_same_run(tmp_path, unbroken)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_run_of_replays_is_the_same_when_resumed_on_one_thread(tmp_path, precision):
    settings = "advantages=replays", "network.encoder=detailed", f"precision={precision}"
    train(tiny(*settings), tmp_path / "unbroken")

    train_until(5, tiny(*settings), tmp_path / "resumed")
    train(tiny(*settings, "threads=1"), tmp_path / "resumed", resume=True)

    assert_same_run(tmp_path / "resumed", tmp_path / "unbroken")


@pytest.mark.parametrize("method", ["replays", "critic", "gae"])
def test_any_number_of_threads_learns_the_same_weights(tmp_path, method):
    # Large enough for every part of the work to be cut up, and unevenly.
    settings = "ppo.tables=1000", "ppo.minibatch_hands=500", "total_steps=20000"
    network = ["network.actor=[96, 40]", "network.encoder=detailed"]
    network += ["network.critic=[96, 40]"] * (method != "replays")

    for threads in (1, 3, 7):
        config = tiny(*settings, *network, f"advantages={method}", f"threads={threads}")
        train(config, tmp_path / str(threads))

    assert_same_run(tmp_path / "3", tmp_path / "1")
    assert_same_run(tmp_path / "7", tmp_path / "1")


def test_a_stop_during_a_measurement_is_prompt_and_the_point_is_measured_on_resume(
    tmp_path, unbroken, monkeypatch
):
    stop, real, matches = threading.Event(), recorder.play_match, []

    def stopping(team, opponent, games, *rest, **options):
        matches.append(games)
        if len(matches) == 3:
            threading.Timer(0.1, stop.set).start()
            games = 10**9
        return real(team, opponent, games, *rest, **options)

    monkeypatch.setattr(recorder, "play_match", stopping)
    stopped = train(tiny(), tmp_path, stop=stop)
    train(tiny(), tmp_path, resume=True)

    assert 0 < stopped.steps < tiny().total_steps
    assert_same_run(tmp_path, unbroken)


def test_what_lost_updates_left_is_gone_after_a_resume_with_a_new_length(tmp_path):
    killed, straight = tmp_path / "killed", tmp_path / "straight"

    def kill(progress):
        if progress.updates == 2:
            raise SystemExit

    with pytest.raises(SystemExit):
        train(tiny("checkpoints.every_seconds=1000"), killed, watch=kill)
    train_until(1, tiny(), straight)
    for folder in (killed, straight):
        train(tiny("total_steps=7000"), folder, resume=True)

    assert_same_run(killed, straight)
    assert len({tuple(sorted(os.listdir(run / "policies"))) for run in (killed, straight)}) == 1


def test_watch_sees_the_curves_and_its_exception_saves_the_run(tmp_path, unbroken):
    seen = {}

    def prune(progress):
        seen[progress.steps] = progress.metrics
        if progress.updates == 5:
            raise FileNotFoundError("the watcher's own")

    with pytest.raises(FileNotFoundError, match="watcher"):
        train(tiny("checkpoints.every_seconds=1000"), tmp_path, watch=prune)

    assert load_policy(tmp_path).info["steps"] == max(seen)
    assert all(seen[step][tag] == pytest.approx(value) for tag, step, value in curves(tmp_path))
    train(tiny(), tmp_path, resume=True)
    assert_same_run(tmp_path, unbroken)


def test_a_run_keeps_its_pool_when_that_changes_and_the_run_is_moved(
    tmp_path, unbroken, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(unbroken, "rival")
    config = tiny("pool.bots=rival", "evaluation.opponents=rival@best", "total_steps=5000")
    train(config, tmp_path / "whole")
    train_until(2, config, tmp_path / "broken")
    train(tiny("total_steps=14000"), "rival", resume=True)

    moved = shutil.move("broken", tmp_path / "moved")
    monkeypatch.chdir(unbroken)
    train(stored_config(moved), moved, resume=True)

    assert_same_run(moved, tmp_path / "whole")
    next(moved.glob("inputs/*/policy.safetensors")).write_bytes(weights(unbroken, "best") + b" ")
    with pytest.raises(
        RunFolderError, match=r"copy of rival .* has changed, and so has the original"
    ):
        train(config, moved, resume=True)


def test_champion_keeps_the_meaning_that_it_had_when_the_run_began(tmp_path, monkeypatch):
    config, whole, broken = tiny("pool.bots=champion", SHORT), tmp_path / "a", tmp_path / "b"
    with monkeypatch.context() as earlier:
        earlier.setattr(snapshot, "PACKAGED_POLICIES", ("champion", "champion-1"))
        train(config, whole)
        train_until(2, config, broken)
    shutil.rmtree(broken / "inputs")

    train(config, broken, resume=True)

    assert_same_run(broken, whole)
    assert '"champion-1"' in (broken / "inputs/index.json").read_text()
    newest = snapshot.Input.read("champion").meaning.target
    assert load_bot(newest).policy.sha256 == load_bot("champion").policy.sha256


@pytest.mark.parametrize(
    ("missing", "told"),
    [
        ("events.*", ""),
        ("metrics.csv", "metrics.csv is missing, and is written again from the event files"),
        ("run.json", ""),
        ("inputs", "has no whole copy of"),
        ("*.safetensors", ""),
    ],
)
def test_a_run_that_has_lost_a_part_ends_as_an_unbroken_one(tmp_path, root, capsys, missing, told):
    config = tiny(SHORT, f"pool.bots='{root}/tests/fixtures/run-v1'", "threads=1")
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    train(config, whole)
    train_until(3, config, broken)
    for path in broken.glob(missing):
        shutil.rmtree(path) if path.is_dir() else path.unlink()

    train(config, broken, resume=True)

    assert told in capsys.readouterr().err
    assert weights_files(broken) == weights_files(whole)
    assert [pytest.approx(point) for point in curves(broken)] == curves(whole)


def test_weights_from_after_a_lost_checkpoint_are_kept(tmp_path, unbroken, capsys):
    folder = shutil.copytree(unbroken, tmp_path / "run")
    (folder / "mine.safetensors").write_bytes(weights(folder))
    checkpoints(folder)[-1].unlink()

    train_until(0, tiny(), folder, resume=True)

    (aside,) = folder.glob("before-resume-*")
    assert aside.name in capsys.readouterr().err
    assert weights(aside) == weights(folder, "mine") == weights(unbroken) != weights(folder)
    assert len(list(folder.rglob("policies/*"))) == 5
    assert curves(aside) == curves(unbroken)


def test_runs_on_two_threads_each_learn_what_they_would_alone(tmp_path):
    configs = [tiny(SHORT, f"seed={seed}") for seed in (0, 1)]
    for seed, config in enumerate(configs):
        train(config, tmp_path / f"alone-{seed}")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(train, configs, [tmp_path / "0", tmp_path / "1"]))

    for seed in "01":
        assert_same_run(tmp_path / seed, tmp_path / f"alone-{seed}")


def test_another_seed_learns_other_weights(tmp_path, unbroken):
    train(tiny("seed=1"), tmp_path)

    assert (load_policy(tmp_path).weights["input"] != load_policy(unbroken).weights["input"]).all()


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
    real = algorithm.policy_loss

    def poisoned(*args):
        loss = real(*args)
        return loss._replace(total=loss.total * torch.nan)

    def poison(progress):
        if progress.updates == 4:
            monkeypatch.setattr(algorithm, "policy_loss", poisoned)

    with pytest.raises(TrainingStopped, match="a weight is no longer finite"):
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
    assert progress.earlier_lengths == [[load_policy(unbroken).info["steps"], 12000]]
    assert len(checkpoints(folder)) == tiny().checkpoints.keep


def test_a_new_run_starts_from_a_policy_which_waits_for_its_critic(tmp_path, unbroken):
    config = tiny(f"start_from='{unbroken}'", "ppo.critic_warmup=2000")

    train_until(1, config, tmp_path)
    warming_up = load_policy(tmp_path).weights["input"]
    train(config, tmp_path, resume=True)

    assert (warming_up == load_policy(unbroken).weights["input"]).all()
    assert (warming_up != load_policy(tmp_path).weights["input"]).any()


def test_a_run_keeps_its_default_sizes_when_it_is_extended(tmp_path):
    settings = "evaluation={games: 2, points: 1}", "threads=1"
    train_until(1, load_config("quick", [*settings, "total_steps=1e5"]), tmp_path)

    train_until(2, load_config("quick", settings), tmp_path, resume=True)

    assert (stored_config(tmp_path).ppo.tables, stored_config(tmp_path).total_steps) == (256, 26e6)
