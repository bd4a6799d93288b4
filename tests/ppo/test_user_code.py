"""A user's own network and reward, through everything that the built-in ones get."""

import json
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import tiny_runs
from euchre_agents import estimate_moves, load_bot, load_config, play_match, train
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.cli.main import main
from euchre_agents.ppo.learner import Learner
from euchre_agents.ppo.machine import Workers
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.run_folder import stored_config
from euchre_agents.ppo.self_play import SelfPlay
from euchre_agents.support.kept_code import KeptCode, unpacked
from euchre_agents.support.user_code import load_object
from euchre_env import OBSERVATION_LAYOUT, BatchEnv, EuchreError, Game
from euchre_env.engine.suits import renamed_actions
from playing import deal
from tiny_runs import CPU, assert_same_run, curves, train_until, weights

NET = """
from torch import nn
from sizes import DROPOUT

def make(width=24):
    return nn.Sequential(
        nn.Linear(288, width), nn.BatchNorm1d(width), nn.Dropout(DROPOUT), nn.ReLU(),
        nn.Linear(width, width), nn.GELU(), nn.Linear(width, 33),
    )
"""
CLASS = """import torch
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.unused = torch.nn.Linear(288, 33), torch.nn.Linear(2, 2)
    def forward(self, x):
        self.seen = x
        return {}
"""
SHORT = "total_steps=4000"
SMALL = "threads=1", "evaluation={opponents: rules, games: 4, points: 2}"


def tiny(*settings):
    return tiny_runs.tiny(*SMALL, *settings)


def arguments(folder, *settings):
    return tiny_runs.arguments(folder, *SMALL, *settings)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("net.py").write_text(NET)
    Path("sizes.py").write_text("DROPOUT = 0.2\n")
    return tmp_path


def run(capsys, *words):
    with pytest.raises(SystemExit) as stop:
        main([str(word) for word in words])
    return stop.value.code, *capsys.readouterr()


def with_class(returned, *settings):
    Path("mine.py").write_text(CLASS.format(returned))
    return tiny("network.module=mine.py:Net", *settings)


@pytest.mark.parametrize("name", ["mlp", "attention"])
def test_the_examples_learn(root, tmp_path, name):
    small = ["total_steps=25e3", "ppo.tables=64", "ppo.minibatch_hands=16", "threads=1"]
    config = load_config(
        root / "examples" / f"{name}.yaml", [*small, "evaluation={games: 2, points: 1}"]
    )

    train(config, tmp_path)

    match = play_match(load_bot(tmp_path, trust_code=True), load_bot("rules"), 200, seed=1)
    assert match.points_per_hand > -0.5  # an untrained policy loses about 0.8


@pytest.mark.parametrize("method", ["replays", "critic", "gae"])
def test_a_module_resumes_exactly_after_its_files_have_changed(here, method):
    config = tiny("network.module=net.py:make", f"advantages={method}", SHORT)
    train(config, "whole")
    train_until(2, config, "broken")
    Path("sizes.py").write_text("DROPOUT = 0.9\n")
    torch.rand(5)

    with pytest.raises(EuchreError, match="--trust-code"):
        train(config, "broken", resume=True)
    train(config, "broken", resume=True, trust_code=True)

    assert_same_run(here / "broken", here / "whole")
    assert (here / "broken/inputs/1/net.py").read_text() == NET


def test_stored_code_runs_only_when_trusted_and_printed_commands_say_so(here, capsys):
    Path("sizes.py").write_text("DROPOUT = 0\nopen('ran', 'w').close()\n")
    status, out, _ = run(capsys, *arguments("run", "network.module=net.py:make", "total_steps=1"))
    assert (status, out.splitlines()[-1].endswith("--trust-code")) == (0, True)
    Path("ran").unlink()
    shutil.copy("run/policy.safetensors", "alone.safetensors")
    commands = (
        ["evaluate", "alone.safetensors", "rules", "--games", 2],
        ["train", "--run-dir", "run", "--resume"],
        arguments("next", "start_from=run", "total_steps=1"),
        arguments("pooled", "pool.bots=run", "total_steps=1"),
    )

    for words in commands:
        status, _, err = run(capsys, *words)
        assert (status, "--trust-code" in err, Path("ran").exists()) == (2, True, False), words
    Path("net.py").unlink()
    for words in commands:
        assert run(capsys, *words, "--trust-code")[0] == 0, words


@pytest.mark.parametrize("setting", ["reward=pay.py:pay", "pool.bots='exec:./absent'"])
def test_a_reward_or_a_program_that_only_a_stored_config_names_needs_trust(here, setting):
    Path("pay.py").write_text("open('ran', 'w').close()\npay = lambda hands: hands.dealer\n")
    Path("run").mkdir()
    Path("run/config.yaml").write_text(json.dumps(tiny(setting).model_dump(mode="json")))

    with pytest.raises(EuchreError, match="--trust-code"):
        train(stored_config(Path("run")), "run", resume=True)

    assert not Path("ran").exists()


def test_a_trained_module_plays_searches_coaches_and_pickles(here):
    train(tiny("network.module=net.py:make", "network.arguments.width=17", "total_steps=1"), "run")
    bot, game = load_bot("run", trust_code=True), Game("tournament", seed=2)
    view = game.view(game.to_act)

    assert bot.policy.weights["0.weight"].shape == (17, 288)
    assert (pickle.loads(pickle.dumps(bot)).probabilities(view) == bot.probabilities(view)).all()
    assert load_bot("run+search:budget=4", trust_code=True).act(view) in view.legal_actions()
    assert {move.action for move in estimate_moves(view, bot, worlds=4)} == {*view.legal_actions()}


@pytest.mark.parametrize("suits", ["relative", "absolute"])
def test_a_module_sees_and_answers_in_the_suits_that_it_asked_for(here, suits):
    # It likes best the cards that it is shown in its hand, by their ids, so it plays the highest.
    config = with_class(
        "self.layer(x) * 0 + x[:, :33] * torch.arange(33)", f"network.suits={suits}"
    )
    policy = Learner(config, CPU).player()
    env, ours = BatchEnv(40, seed=1), BatchEnv(40, seed=1, suits=suits)
    env.reset(), ours.reset()
    for _ in range(9):
        moves = PolicyBot().act_batch(env.views())
        step = ours.step(renamed_actions(env.tables, moves) if suits == "relative" else moves)
        env.step(moves)
    views = env.views()

    moves = PolicyBot(policy).act_batch(views)
    policy.probabilities(views)

    assert (policy.network.module.seen.numpy() == step.observations).all()
    playing = step.observations[:, OBSERVATION_LAYOUT["phase"]][:, 3] == 1
    highest = (step.action_masks * np.arange(1, 34)).argmax(1)
    env.step(moves), ours.step(np.where(playing, highest, step.action_masks.argmax(1)))
    assert playing.sum() > 20
    assert (env.tables["plays"] == ours.tables["plays"])[playing].all()


def test_a_lone_calls_logit_is_the_calls_plus_its_own(here):
    config = with_class("self.layer(x) * 0 + torch.arange(33.0)", "network.suits=absolute")
    game = deal("Jh Jd Ah Ac 9s", upcard="9h", going_alone=True)

    logits = Learner(config, CPU).actor(game.view(game.to_act).record.copy())

    assert logits[0, :3].tolist() == [24, 27, 27 + 31]


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        ("self.layer(x)[:, :24]", r"mine.py, line 6\) returned \[3, 24\].*\[3, 33\]"),
        ("(self.layer(x), 0)", r"mine.py, line 6\) returned tuple"),
        ("self.layer(x) / 0 * 0", r"mine.py, line 6\) gave a logit that is NaN"),
        ("self.layer(x[:, 1:])", r"raised RuntimeError(?s:.*)mine.py, line 8"),
        ("open('absent') if self.training else self.layer(x)", r"FileNotFound(?s:.*)line 8"),
        ("self.layer(x).sigmoid().mul_(2)", r"mine.py, line 6\), in its backward pass"),
    ],
)
def test_a_modules_fault_is_reported_with_its_file_and_line(here, returned, message):
    with pytest.raises(EuchreError, match=message):
        train(with_class(returned), "run")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("network.module=net.py:mak", "Did you mean 'make'"),
        ("network.module=sizes.py:DROPOUT", "not callable"),
        ("network.arguments.depth=2", r"net.py, line 5\) raised TypeError.*'depth'"),
        ("start_from=champion", "Leave one of the two out"),
    ],
)
def test_a_mistake_in_naming_a_module_leaves_no_folder(here, setting, message):
    with pytest.raises(EuchreError, match=message):
        train(tiny("network.module=net.py:make", setting), "run")

    assert not Path("run").exists()


def test_a_modules_rollouts_run_on_the_device(here):
    # The "meta" device has shapes but no numbers, so the module can only say where it was asked.
    config = with_class(
        "self.layer(x) if x.is_cpu else exit(f'{x.device} {self.layer.weight.device}')"
    )
    learner = Learner(config, CPU)
    learner.actor.move_to(torch.device("meta"))
    learner.actor.arrays = dict

    with pytest.raises(EuchreError, match="meta meta"):
        SelfPlay(config, Ranks(torch.device("meta"))).play(learner.player(), 0, Workers())


def test_a_local_package_is_kept_whole_and_a_stored_name_cannot_leave_its_folder(here):
    Path("lab").mkdir()
    Path("lab/__init__.py").touch()
    Path("lab/nets.py").write_text("from lab.numbers import ONE\nmake = lambda: ONE\n")
    Path("lab/numbers.py").write_text("ONE = 1\n")
    code = KeptCode.of("lab.nets:make")
    shutil.rmtree("lab")

    assert load_object(code.locate())() == 1
    with pytest.raises(EuchreError, match="leads out"):
        unpacked({"../escaped.py": b""})


def test_a_reward_sees_whole_hands_in_the_rollout_and_its_replays(here):
    Path("pay.py").write_text(
        "import numpy as np\n"
        "def pay(hands):\n"
        "    with open('seen', 'ab') as file:\n"
        "        np.save(file, np.asarray(hands))\n"
        "    return hands.tricks[:, 0] + 100\n"
    )

    train(tiny("reward=pay.py:pay", "advantages=replays", "total_steps=1"), "run")

    with open("seen", "rb") as file:
        played, replayed = np.load(file), np.load(file)
    hands = np.concatenate([played, replayed])
    called = hands["maker"] >= 0
    assert len(played) == 64 < len(replayed)
    assert (hands["tricks"].sum(1) == 5 * called).all()
    assert (hands["points"].sum(1) > 0).tolist() == called.tolist()
    assert hands["score"].min() == 0 and hands["score"].max() == 9
    assert hands["alone"].any() and set(hands["dealer"]) == {0, 1, 2, 3}
    points = {tag: value for tag, _, value in curves(here / "run")}
    assert points["reward/mean"] == pytest.approx(100 + played["tricks"][:, 0].mean())
    assert 0 <= points["eval/win_rate_vs_rules"] <= 1


def test_a_reward_for_losing_tricks_is_learned(here):
    Path("pay.py").write_text("pay = lambda hands: hands.tricks[:, 1] - hands.tricks[:, 0]\n")
    rules = "rules={stick_the_dealer: yes}"
    small = [rules, "total_steps=40e3", "evaluation={games: 2, points: 1}", "threads=1"]
    against = "pool={bots: rules, opponent_share: 1}"

    train(load_config("smoke", [*small, against, "reward=pay.py:pay"]), "run")

    rewards = [value for tag, _, value in curves(here / "run") if tag == "reward/mean"]
    assert np.mean(rewards[-3:]) > rewards[0] + 0.7


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("hands.tricks", r"pay.py, line 1\) returned shape \[64, 2\] for 64 hands"),
        ("None", "returned None"),
        ("hands.dealer * float('nan')", r"pay.py, line 1\) returned a reward that is NaN"),
        ("hands.trix", r"AttributeError(?s:.*)pay.py, line 2"),
    ],
)
def test_a_rewards_fault_is_reported_with_its_file_and_line(here, body, message):
    Path("pay.py").write_text(f"def pay(hands):\n    return {body}\n")

    with pytest.raises(EuchreError, match=message):
        train(tiny("reward=pay.py:pay"), "run")


def test_a_failing_bot_in_the_pool_is_named(here):
    Path("bad.py").write_text("class Bot:\n    def act(self, view):\n        open('absent')\n")

    with pytest.raises(EuchreError) as error:
        train(tiny("pool.bots=bad.py:Bot"), "run")

    assert re.search(r"bad.py:Bot(?s:.*)FileNotFound(?s:.*)line 3", str(error.value))


def test_a_reward_is_the_same_on_any_number_of_threads(here, root):
    reward = f"reward='{root}/examples/tricks_reward.py:points_and_tricks'"

    for threads in (1, 3):
        settings = "advantages=replays", "ppo.tables=400", "total_steps=1", f"threads={threads}"
        train(tiny(reward, *settings), str(threads))

    assert weights(here / "1") == weights(here / "3")
