import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams.metadata import parse_session_start_info_plugin_data

from euchre_agents import load_bot, load_config
from euchre_agents.cli.main import main
from euchre_agents.network.policy_file import load_policy
from euchre_agents.runs.folder import stored_config
from euchre_env import Game
from tiny_runs import TINY, arguments, assert_same_run, curves, tiny, train_until, weights

FEW_GAMES = "evaluation={opponents: rules, games: 20, points: 6}"


def run(capsys, *words):
    with pytest.raises(SystemExit) as stop:
        main([str(word) for word in words])
    return stop.value.code, *capsys.readouterr()


def test_smoke_draws_every_curve_and_says_what_to_do_next(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    status, out, err = run(capsys, "train", "--config", "smoke", "--set", "ppo.clip=0.3")

    (folder,) = (tmp_path / "runs").glob("smoke-*")
    assert status == 0
    assert "tensorboard --logdir runs" in out
    assert re.search(rf"evaluate\S* runs.{folder.name} rules", out)
    assert re.search(r"k/s .* left .* vs rules", err)
    board = EventAccumulator(str(folder)).Reload()
    curve = board.Scalars("eval/win_rate_vs_rules")
    assert len(curve) >= 20
    assert curve[0].step == 0
    assert set(board.Tags()["scalars"]) >= {
        *(f"eval/win_rate_vs_{bot}" for bot in ("rules", "club")),
        *(f"hand_points/vs_{bot}" for bot in ("rules", "club")),
        *(f"policy_entropy/{phase}" for phase in ("round_1", "round_2", "discard", "play")),
        *(f"play/{habit}_rate" for habit in ("call", "euchre", "march", "loner", "thrown_in")),
        *("loss/policy", "ppo/kl", "reward/mean", "work/moves_simulated"),
        "speed/decisions_per_second",
    }
    (content,) = board.PluginTagToContent("hparams").values()
    columns = parse_session_start_info_plugin_data(content).hparams
    assert {key: columns[key].number_value for key in columns} == {"seed": 0, "ppo.clip": 0.3}
    assert run(capsys, "train", "--config", "smoke", "--resume", "--set", "ppo.clip=0.3")[0] == 0
    assert list((tmp_path / "runs").iterdir()) == [folder]


def test_the_folder_records_the_config_the_seed_and_the_versions(unbroken):
    record = json.loads((unbroken / "run.json").read_text())

    assert load_config(unbroken / "config.yaml") == tiny()
    assert record["seed"] == 0
    assert record["starts"][0]["precision"] in ("float32", "bfloat16")
    assert {"torch", "euchre-env"} <= set(record["starts"][0]["versions"])
    assert len(list(unbroken.glob("policies/*.safetensors"))) == 5


def test_a_critic_adds_its_own_curves(unbroken):
    assert {"loss/value", "ppo/explained_variance"} <= {tag for tag, _, _ in curves(unbroken)}


def test_the_best_policy_is_the_one_at_the_top_of_the_curve(unbroken):
    rates = {step: rate for tag, step, rate in curves(unbroken) if tag == "eval/win_rate_vs_rules"}

    assert load_policy(unbroken / "best.safetensors").info["steps"] == max(rates, key=rates.get)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ([], "already holds a run. Add --resume"),
        (["total_steps=5000", "--resume"], "total_steps 5,000: it has already done 12,"),
        (["seed=4", "ppo.clip=0.1", "--resume"], r"seed is 0 in the run, not 4; ppo.clip is 0.2"),
    ],
)
def test_a_used_folder_is_refused_and_left_alone(tmp_path, unbroken, capsys, extra, message):
    folder = shutil.copytree(unbroken, tmp_path / "run")

    status, _, err = run(capsys, *arguments(folder), *extra)

    assert status == 2
    assert re.search(message, err)
    assert (folder / "config.yaml").read_bytes() == (unbroken / "config.yaml").read_bytes()
    assert weights(folder) == weights(unbroken)


def test_a_folder_of_other_files_is_refused_and_left_alone(tmp_path, capsys):
    (tmp_path / "thesis.txt").write_text("mine")

    status, _, err = run(capsys, *arguments(tmp_path), "--resume")

    assert (status, "is not empty" in err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("evaluation.opponents=clubb", "Did you mean 'club'"),
        ("pool.bots=[snapshot, rulez]", "Did you mean 'rules'"),
        ("start_from=nowhere.safetensors", "no file nowhere.safetensors"),
        ("advantages=replay", "Did you mean 'replays'"),
        ("network.encoder=detaled", "Did you mean 'detailed'"),
        ("evaluation.partner=clubb", "Did you mean 'club'"),
        (
            "network.critic=[8192, 8192, 8192]\nppo={tables: 262144, minibatch_hands: 262144}",
            "GB of memory",
        ),
        ("algorithm.name=pppo", "Did you mean 'ppo'"),
        ("algorithm.arguments.clip=1", "has no argument 'clip'"),
        ("ppo.anchor=club", "Name a trained policy"),
        ("start_from=club", "has no weights"),
        ("start_from=champion\nnetwork.actor=[5]", "the policy of start_from has [256, 256, 128]"),
        ("start_from=champion-1\nnetwork.beliefs=[5]", "no effect on the policy of start_from"),
        ("ppo.lerning_rate=1", "Did you mean 'learning_rate'"),
    ],
)
def test_bad_input_leaves_no_folder(tmp_path, capsys, setting, message):
    status, _, err = run(capsys, *arguments(tmp_path / "run", *setting.splitlines()))

    assert (status, message in err) == (2, True)
    assert not (tmp_path / "run").exists()


def test_help_and_configs_load_neither_torch_nor_numba(root):
    for words in (["--help"], ["--config", "quick", "--print-config"]):
        command = [sys.executable, "-X", "importtime", root / "train.py", *words]
        done = subprocess.run(command, capture_output=True, text=True, check=True)

        assert "config" in done.stdout or "total_steps" in done.stdout
        assert not re.search(r"\| +(torch|numba)$", done.stderr, re.MULTILINE)


def test_exploit_beats_random_and_reports_on_fresh_deals(tmp_path, capsys):
    words = ["--config", "smoke", "--games", 400, "--hands", 2, "--json", "--run-dir", tmp_path]

    status, out, _ = run(capsys, "exploit", "random", "--steps", "3e4", *words)

    report = json.loads(out)
    assert (status, report["games"]) == (0, 400)
    assert report["win_rate_ci"][0] > 0.8
    assert report["single_moves"]["hands"] == 2
    assert load_config(tmp_path / "config.yaml").pool.opponent_share == 1


def test_exploit_sets_aside_the_pool_of_its_config(tmp_path, capsys):
    words = [
        "--config",
        "strong",
        "--games",
        20,
        "--hands",
        0,
        "--set",
        FEW_GAMES,
        "--set",
        "ppo.tables=64",
    ]

    status, _, _ = run(capsys, "exploit", "club", "--steps", 1, *words, "--run-dir", tmp_path)

    pool = load_config(tmp_path / "config.yaml").pool
    assert (status, pool.bots, pool.opponent_share, pool.partner_share) == (0, ("club",), 1, 0)


def test_exploit_refuses_to_train_under_other_rules_than_it_measures(tmp_path, capsys):
    words = ["--steps", 1, "--set", "rules=tournament", "--run-dir", tmp_path / "run"]

    status, _, err = run(capsys, "exploit", "club", *words)

    assert (status, "--rules" in err, (tmp_path / "run").exists()) == (2, True, False)


@pytest.mark.parametrize("command", [["train"], ["exploit", "club"]])
def test_a_second_config_is_refused(capsys, command):
    status, _, err = run(capsys, *command, "--config", "smoke", "--config", "sprint")

    assert (status, "Give --config once" in err) == (2, True)


def test_a_released_run_resumes_with_the_command_that_began_it(root, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    folder = Path(shutil.copytree(root / "tests/fixtures/run-v1", "runs/quick-20260101-000000"))
    stored = stored_config(folder).flat()  # `quick` has had another recipe since
    words = ["train", "--config", "quick", "--resume", "--set", f"seed={stored['seed']}"]

    status, _, err = run(capsys, *words, "total_steps=4000")

    assert status == 0, err
    after = stored_config(folder).flat()
    assert {key for key in stored if after[key] != stored[key]} == {"total_steps"}
    assert load_policy(folder).info["steps"] >= 4000
    assert run(capsys, *words)[0] == 0
    assert run(capsys, *words, "ppo.clip=0.15")[0] == 2


@pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("bash"), reason="needs bash, and names of any bytes"
)
@pytest.mark.parametrize("name", ["champion", "-x", "a,b", "caf\udce9", "[b]: x"])
def test_any_folder_name_serves_and_printed_commands_mean_it(tmp_path, monkeypatch, capsys, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["euchre"])
    small = ["--config", "smoke", "--set", "ppo.tables=32", "--set", FEW_GAMES]

    status, out, err = run(capsys, "train", f"--run-dir={name}", *small, "total_steps=1")

    assert status == 0, err
    line = out.splitlines()[-1].replace("euchre", "printf '%s\\n'", 1)
    meant = os.fsdecode(subprocess.check_output(["bash", "-c", line]).splitlines()[1])
    assert load_bot(meant).policy.sha256 == load_policy(tmp_path / name).sha256
    words = [meant, "--start-from", meant, "--steps", 1, "--games", 2, "--hands", 0]
    assert run(capsys, "exploit", *words, *small, "--run-dir", "next")[0] == 0
    assert run(capsys, "train", "--run-dir", "next", "--resume")[0] == 0


def test_a_restart_by_torchrun_goes_on_from_the_checkpoint(tmp_path, unbroken, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "runs" / "smoke-20260101-000000"
    train_until(3, tiny(), folder)
    monkeypatch.setenv("TORCHELASTIC_RESTART_COUNT", "1")

    assert run(capsys, "train", "--config", "smoke", "--set", *TINY)[0] == 0
    assert run(capsys, *arguments(folder))[0] == 0

    assert list(folder.parent.iterdir()) == [folder]
    assert_same_run(folder, unbroken)


def test_exploit_turns_minutes_into_decisions(tmp_path, capsys):
    words = [
        "--config",
        "smoke",
        "--games",
        20,
        "--hands",
        0,
        "--set",
        FEW_GAMES,
        "--run-dir",
        tmp_path,
    ]

    status, out, _ = run(
        capsys, "exploit", "rules", "--minutes", 0.002, "--start-from", "champion", *words
    )

    assert (status, "of 20 games against rules" in out) == (0, True)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_stored_runs_and_weights_of_every_format_still_work(root, tmp_path, capsys, version):
    folder = shutil.copytree(root / "tests" / "fixtures" / f"run-v{version}", tmp_path / "run")
    expected = json.loads((folder / "moves.json").read_text())
    bot, game, moves = load_bot(folder / "policy.safetensors"), Game("tournament", seed=1), []
    while not game.is_over:
        moves.append(bot.act(game.view(game.to_act)))
        game.apply(moves[-1])
    before = load_policy(folder).info["steps"]

    status, _, _ = run(
        capsys, "train", "--run-dir", folder, "--resume", "--set", f"total_steps={before + 1}"
    )

    assert moves == expected
    assert status == 0
    assert before < load_policy(folder).info["steps"] < before + 2000


def test_exploit_plays_the_rules_that_a_policy_learned_and_says_so_of_others(capsys, tmp_path):
    run(capsys, *arguments(tmp_path, "rules=tiny", "pool={}", "total_steps=1"))

    own = json.loads(run(capsys, "exploit", tmp_path, "--exact", "--json")[1])
    other = run(capsys, "exploit", tmp_path, "--exact", "--rules", "tiny,must_hold_trump")[1]

    assert (own["rules"], own["notes"]) == ("tiny", [])
    assert "was trained under 'tiny'" in other
