import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from euchre_agents import compare, load_config, read_points, train
from euchre_agents.experiments import sweep
from euchre_agents.experiments.grid import plan
from euchre_agents.experiments.runs import steps_done
from euchre_env import EuchreError
from fake_runs import fake_run
from tiny_runs import weights

SMALL = ["total_steps=600", "ppo.tables=32", "evaluation={opponents: rules, games: 2, points: 1}"]
# Bots for `evaluation.opponents`, which every run meets before its first update.
FAULTY = """
import os
class Raises:
    def act(self, view):
        raise RuntimeError("no idea")
class Dies:
    def act(self, view):
        os._exit(9)
"""


def folders(runs):
    return [run.folder.as_posix() for run in runs]


def folders_on_disk():
    return sorted(path.parent.as_posix() for path in Path().rglob("config.yaml"))


def test_a_grid_has_every_combination_seed_by_seed():
    vary = [" PPO.Clip = .1, 2e-1", "network.actor=[8, 4],16"]

    runs = plan("smoke", vary, 2, "out", ["seed=7"])

    assert folders(runs) == [
        f"out/network.actor={actor}+ppo.clip={clip}/seed{seed}"
        for seed in (7, 8)
        for clip in (0.1, 0.2)
        for actor in ("8_4", "16")
    ]
    assert (runs[4].config.seed, runs[4].config.network.actor) == (8, (8, 4))
    as_mapping = {"ppo.clip": np.array([0.1, 0.2]), "network.actor": [(8, 4), np.int64(16)]}
    assert folders(plan("smoke", as_mapping, 2, "out", ["seed=7"])) == folders(runs)


def test_one_at_a_time_has_the_base_and_each_change():
    runs = plan("smoke", ["ppo.muon=yes,no", "ppo.clip=0.1"], 1, "o", one_at_a_time=True)

    assert folders(runs) == ["o/smoke/seed0", "o/ppo.muon=false/seed0", "o/ppo.clip=0.1/seed0"]


def test_values_that_make_one_folder_name_get_two_folders():
    vary = [f"start_from=a/b,a_b,A_B,../../x,{'é' * 300}"]

    runs = plan("smoke", vary, 1, "out")

    assert len({str(run.folder).lower() for run in runs}) == 5
    assert all(len(run.folder.parts) == 3 and len(bytes(run.folder)) < 200 for run in runs)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--vary ppo.clip=0.1,7", "ppo.clip"),
        ("--vary ppo.clpi=0.1,0.2", "Did you mean"),
        ("--vary ppo.clip", "write KEY=A,B"),
        ("--vary ppo.clip=0.1,", "write KEY=A,B"),
        ("--vary ppo.clip=0.1,.10", "the same setting"),
        ("--vary ppo.clip=0.1 --vary PPO.clip=0.2", "varied twice"),
        ("--vary seed=1,2", "--seeds"),
        ("--seeds 0", "1 or more"),
        ("--seeds 1000000000", "from 1 to 1,000 runs"),
        (" ".join(f"--vary k{n}=1,2" for n in range(60)), "from 1 to 1,000 runs"),
        ("--out used/smoke/seed0", "a single run's folder"),
        ("--out used --set total_steps=1000 ppo.clip=0.3", "ppo.clip is 0.2"),
        ("--out used --set total_steps=2000", "total_steps is 1000"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_input_is_refused_before_any_run(euchre, arguments, cause):
    fake_run("used/smoke/seed0")

    status, _, message = euchre("sweep", "--config", "smoke", "--out", "new", *arguments.split())

    assert status == 2 and cause in message
    assert folders_on_disk() == ["used/smoke/seed0"]


@pytest.mark.parametrize("flags", [["--dry-run"], ["--jobs", 1]])
def test_a_mistyped_bot_in_the_last_setting_is_found_before_the_first_trains(euchre, flags):
    vary = ["--vary", "evaluation.opponents=rules,clubb"]

    status, output, message = euchre("sweep", "--config", "smoke", "--out", "o", *vary, *flags)

    assert (status, output) == (2, "") and "Did you mean 'club'" in message
    assert not Path("o").exists()


def test_the_commands_of_a_dry_run_make_the_runs_that_the_sweep_would(euchre):
    arguments = ["sweep", "--config", "smoke", "--vary", "network.actor=[8, 4],16", "--seeds", 1]
    arguments += ["--out", "a b", "--set", *SMALL, "threads=1"]

    _, commands, _ = euchre(*arguments, "--dry-run")
    assert not list(Path().iterdir())
    statuses = [euchre(*shlex.split(line)[1:])[0] for line in commands.splitlines()]

    assert statuses == [0, 0]
    assert "2 already finished" in euchre(*arguments)[1]


def test_a_run_that_fails_or_dies_stops_no_other_and_a_worker_leaves_no_trace():
    Path("faulty.py").write_text(FAULTY)
    vary = {"evaluation.opponents": ["faulty.py:Raises", "rules", "random", "faulty.py:Dies"]}

    states = sweep("smoke", vary, 1, out="out", settings=SMALL, jobs=1)

    assert [state.status for state in states] == ["failed", "finished", "finished", "failed"]
    assert "no idea" in states[0].error and "status 9" in states[3].error
    third = plan("smoke", vary, 1, "out", [*SMALL, "threads=1"])[2]
    train(third.config, "alone")
    assert weights(third.folder) == weights(Path("alone"))


def test_a_run_takes_no_more_threads_than_its_config_file_says(monkeypatch):
    monkeypatch.setattr("euchre_agents.experiments.sweeps.usable_cores", lambda: 3)
    Path("one.yaml").write_text("extends: smoke\nthreads: 1\nseed: 1\n")

    states = sweep(["one.yaml", "smoke"], seeds=1, out="out", settings=SMALL, jobs=1)

    described = [json.loads((state.folder / "run.json").read_text()) for state in states]
    assert [each["starts"][0]["threads"] for each in described] == [1, 3]


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_a_sweep_that_is_killed_and_then_interrupted_resumes_and_leaves_no_process():
    settings = [*SMALL, "total_steps=1e9", "checkpoints.every_seconds=0"]
    command = [sys.executable, "-m", "euchre_agents", "sweep", "--config", "smoke", "--out", "out"]
    run = Path("out/smoke/seed0")

    def stopped_by(send, number):
        before, deadline = steps_done(run, 10**9), time.monotonic() + 300
        process = subprocess.Popen(
            [*command, "--seeds", "2", "--jobs", "1", "--set", *settings],
            stderr=subprocess.PIPE,
            process_group=0,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        try:
            while (steps := steps_done(run, 10**9)) <= before:
                assert steps == before and process.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            send(process.pid, number)
            # This returns only when every process that shares the pipe has ended.
            assert b"Traceback" not in process.communicate(timeout=120)[1]
        finally:
            process.kill()
        return process.returncode

    assert stopped_by(os.kill, signal.SIGKILL) == -signal.SIGKILL
    assert stopped_by(os.killpg, signal.SIGINT) == 130  # as a terminal sends it
    assert folders_on_disk() == [run.as_posix()]


def test_a_network_that_was_edited_is_another_setting_and_needs_trust(euchre):
    arguments = ["--config", "smoke", "--seeds", 1, "--set", *SMALL, "network.module=net.py:make"]
    for seed, out in enumerate(["before", "after"]):
        Path("net.py").write_text(f"import torch\nmake = lambda: torch.nn.Linear(288, 33)  # {out}")
        command = euchre("sweep", *arguments, f"seed={seed}", "--out", out, "--dry-run")[1]
        assert euchre(*shlex.split(command)[1:])[0] == 0

    again = euchre("sweep", *arguments, "--out", "before")
    untrusted = euchre("compare", "before", "after", "--games", 2)
    trusted = euchre("compare", "before", "after", "--games", 2, "--trust-code")

    assert again[0] == 2 and 'net.py:make" has been edited' in again[2]
    assert untrusted[0] == 2 and "--trust-code" in untrusted[2]
    assert "about before/smoke or after/smoke" in trusted[1]


def test_a_shared_setting_is_left_out_where_it_has_no_effect_but_needs_one_somewhere():
    runs = plan("smoke", ["pool.opponent_share=0,0.5"], 1, "o", ["pool.bots=club"])

    assert [run.config.pool.members for run in runs] == [(), ("club",)]
    with pytest.raises(EuchreError, match=r"pool\.bots has no effect"):
        plan("smoke", ["ppo.clip=0.1,0.2"], 1, "o", ["pool.bots=club"])


def test_every_run_trains_on_the_files_as_they_were_when_the_sweep_began():
    source = "import numpy\npay = lambda hands: numpy.full(len(hands), {})\n"
    Path("pay.py").write_text(source.format(1))

    def edit(states):
        Path("pay.py").write_text(source.format(2))

    states = sweep(
        "smoke", seeds=2, out="o", settings=[*SMALL, "reward=pay.py:pay"], jobs=1, watch=edit
    )

    paid = {
        point[2] for s in states for point in read_points(s.folder) if point[0] == "reward/mean"
    }
    assert paid == {1}


@pytest.mark.parametrize("use", [["start_from=base"], ["pool={bots: base, opponent_share: 1}"]])
def test_runs_are_known_by_the_content_of_their_weights_and_not_by_its_path(use):
    def retrain(seed):
        shutil.rmtree("base", ignore_errors=True)
        train(load_config("smoke", [*SMALL, "threads=1", f"seed={seed}"]), "base")

    def run(seed, name="base"):
        settings = [each.replace("base", name) for each in use]
        config = load_config("smoke", [*SMALL, "threads=1", f"seed={seed}", *settings])
        train(config, f"out/smoke/seed{seed}")

    retrain(0)
    run(0)
    run(1, shutil.copytree("base", "copy"))
    assert {s.status for s in sweep("smoke", seeds=2, out="out", settings=SMALL + use)} == {
        "skipped"
    }
    retrain(1)
    run(2)

    with pytest.raises(EuchreError, match="has been edited"):
        sweep("smoke", seeds=1, out="out", settings=SMALL + use)
    assert [setting.seeds for setting in compare("out", games=2).settings] == [2, 1]


def test_an_extended_run_does_not_pass_for_an_unbroken_one():
    for seed, lengths in enumerate([[1200], [600, 1200]]):
        for length in lengths:
            settings = [*SMALL, "threads=1", f"seed={seed}", f"total_steps={length}"]
            train(load_config("smoke", settings), f"out/smoke/seed{seed}", resume=True)

    assert [setting.seeds for setting in compare("out", games=2).settings] == [1, 1]
    with pytest.raises(EuchreError, match="its length was changed"):
        sweep("smoke", seeds=2, out="out", settings=[*SMALL, "total_steps=1200"])
