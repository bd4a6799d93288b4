"""A user's own network and reward, through everything that the built-in ones get."""

import os
import pickle
import random
import re
import shutil
from base64 import b64encode
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch

import tiny_runs
from euchre_agents import estimate_moves, load_bot, load_config, play_match, save_policy, train
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.cli.main import main
from euchre_agents.network.trainable.inputs import Context
from euchre_agents.network.trainable.user_module import sample_views
from euchre_agents.runs.checkpoints import Checkpoint
from euchre_agents.runs.folder import stored_config
from euchre_agents.runs.snapshot import Input, Snapshot
from euchre_agents.settings.files import config_text
from euchre_agents.support.ranks import Ranks
from euchre_agents.support.user_code import Code
from euchre_env import OBSERVATION_LAYOUT, BatchEnv, EuchreError, Game
from euchre_env.engine.observation import observe_views
from euchre_env.engine.suits import renamed_actions
from playing import deal
from tiny_runs import assert_same_run, curves, train_until, trainer_of, weights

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


@pytest.mark.parametrize("name", ["mlp", "attention", "features", "transformer", "guess_cards"])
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
    assert next(here.glob("broken/inputs/*/net.py")).read_text() == NET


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


@pytest.mark.parametrize(
    "setting",
    [
        "reward=pay.py:pay",
        "pool.bots='exec:./absent'",
        "pool.bots=pay.py:pay",
        "evaluation.opponents=os:getcwd",
        "loss=pay.py:pay",
        "algorithm=pay.py:pay",
    ],
)
def test_code_that_only_a_stored_config_names_needs_trust(here, setting):
    Path("pay.py").write_text("open('ran', 'w').close()\npay = lambda hands: hands.dealer\n")
    Path("run").mkdir()
    Path("run/config.yaml").write_text(config_text(tiny(setting)))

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
    with trainer_of(config) as trainer:
        policy = trainer.policy()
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


@pytest.mark.parametrize(
    ("setting", "alone"),
    [
        ("seed=0", 27 + 31),
        ("network.tie_loners=no", 31),
        ("algorithm={}/reinforce.py:Reinforce", 31),
    ],
)
def test_ppo_alone_adds_the_calls_logit_to_the_lone_calls(here, root, setting, alone):
    settings = "network.suits=absolute", setting.format(root / "examples")
    config = with_class("self.layer(x) * 0 + torch.arange(33.0)", *settings)
    game = deal("Jh Jd Ah Ac 9s", upcard="9h", going_alone=True)

    with trainer_of(config) as trainer:
        logits = trainer.algorithm.network(trainer.run.inputs(game.view(game.to_act).record))

    assert logits[0, [24, 27, 31]].tolist() == [24, 27, alone]


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        ("self.layer(x)[:, :24]", r"mine.py, line 6\) returned \[3, 24\].*\[3, 33\]"),
        ("[self.layer(x)]", r"mine.py, line 6\) returned list"),
        ("self.layer(x).softmax(1)", "returns probabilities"),
        ("self.layer(x) + torch.randn(33)", "answers the same positions in two ways"),
        ("self.layer(x - x.mean(0))", "lets the rows of a batch affect each other"),
        ("self.layer(x).cumsum(0)", "lets the rows of a batch affect each other"),
        ("self.layer(x) + self.__dict__.setdefault('drawn', torch.randn(33))", "built again"),
        ("self.layer(x) / 0 * 0", r"mine.py, line 6\) gave a logit that is NaN"),
        ("self.layer(x[:, 1:])", r"raised RuntimeError(?s:.*)mine.py, line 8"),
        ("open('absent') if self.training else self.layer(x)", r"FileNotFound(?s:.*)line 8"),
        ("self.layer(x).sigmoid().mul_(2)", r"mine.py, line 6\), in its backward pass"),
    ],
)
def test_a_modules_fault_is_reported_with_its_file_and_line(here, returned, message):
    with pytest.raises(EuchreError, match=message):
        train(with_class(returned), "run")

    assert not Path("run").exists()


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


def test_a_module_and_its_inputs_are_put_on_the_device(here):
    # The "meta" device has shapes but no numbers, so the module can only say where it was asked.
    config = with_class(
        "self.layer(x) if x.is_cpu else exit(f'{x.device} {self.layer.weight.device}')"
    )

    with trainer_of(config) as trainer, pytest.raises(EuchreError, match="meta meta"):
        trainer.blueprint.build(Context(ranks=Ranks(torch.device("meta"))))


def test_a_local_package_is_kept_whole_and_a_stored_name_cannot_leave_its_folder(here):
    Path("lab").mkdir()
    Path("lab/__init__.py").touch()
    Path("lab/nets.py").write_text("from lab.numbers import ONE\nmake = lambda: ONE\n")
    Path("lab/numbers.py").write_text("ONE = 1\n")
    code = Code.read("lab.nets:make")
    shutil.rmtree("lab")
    escaping = Input(Input.read("rules").meaning, {"../../escaped.py": b""})

    assert code.load()() == 1
    with pytest.raises(EuchreError, match="leads out"):
        Snapshot({"name": escaping}).store(here / "inputs")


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


ODD_MODULES = """
import torch
from torch import nn

class Odd(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.utils.spectral_norm(nn.Linear(288, 16))
        self.half_width = nn.Linear(16, 33, dtype=torch.bfloat16)
        self.upcard, self.lazy = nn.Embedding(24, 33, sparse=True), nn.LazyLinear(33)
        self.register_buffer("mask", torch.full([2], -torch.inf))
        self.calls = 0
    def get_extra_state(self):
        return {"version": 1}
    def set_extra_state(self, state):
        assert state == {"version": 1}
    def forward(self, x):
        self.units = self.first(x).relu()
        logits = self.half_width(self.units.bfloat16()) + self.upcard(x[:, 168:192].argmax(1))
        return logits + self.lazy(self.units)

def scripted():
    return torch.jit.script(nn.Linear(288, 33))

def plain(transposed=False):
    layer = nn.Linear(288, 33)
    if transposed:
        layer.weight = nn.Parameter(layer.weight.detach().t().contiguous().t())
    return layer
"""


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize("name", ["Odd", "scripted"])
def test_what_trains_in_a_plain_loop_trains_fills_the_pool_and_resumes_on_threads(here, name):
    Path("odd.py").write_text(ODD_MODULES)
    config = tiny(f"network.module=odd.py:{name}", SHORT, "threads=2", "ppo.tables=320")
    train(config, "whole")

    train_until(1, config, "broken")
    train(config, "broken", resume=True)

    assert_same_run(here / "broken", here / "whole")
    assert play_match(load_bot("whole", trust_code=True), load_bot("rules"), 2).games == 2


def test_a_weight_learns_alike_however_it_lies_in_memory(here):
    Path("odd.py").write_text(ODD_MODULES)

    for transposed in ("false", "true"):
        settings = "network.module=odd.py:plain", f"network.arguments.transposed={transposed}"
        train_until(1, tiny(*settings), transposed)

    usual, other = (load_bot(run, trust_code=True).policy.weights for run in ("false", "true"))
    assert other["weight"] == pytest.approx(usual["weight"], abs=2e-4)


def test_the_code_that_trains_is_the_code_that_is_stored_however_it_is_named(here):
    source = "import numpy\ndef pay(hands, bonus=0.0): return numpy.full(len(hands), {} + bonus)\n"
    paid = []

    for amount in (1, -2):
        Path("my_rewards.py").write_text(source.format(amount))
        config = tiny("reward=my_rewards:pay:bonus=0.5", "total_steps=1")
        paid.append(train(config, f"run{amount}").metrics["reward/mean"])

    assert paid == [1.5, -1.5]
    assert next(here.glob("run-2/inputs/*/my_rewards.py")).read_text() == source.format(-2)


@pytest.mark.skipif(os.name != "posix", reason="makes a link")
def test_a_network_named_through_a_link_loads_once_the_file_is_edited(here):
    Path("current.py").symlink_to("net.py")
    train(tiny("network.module=current.py:make", "total_steps=1"), "run")

    Path("net.py").write_text("raise SystemExit")

    assert load_bot("run", trust_code=True).policy.weights["0.weight"].shape == (24, 288)


def test_a_data_file_that_a_network_reads_is_named_at_the_start(here, capsys):
    Path("width.txt").write_text("7")
    Path("sizes.py").write_text("DROPOUT = float(open('width.txt').read()) / 100\n")

    train(tiny("network.module=net.py:make", "total_steps=1"), "run")

    assert f"reads {here / 'width.txt'}. No copy is kept" in capsys.readouterr().err


@pytest.mark.parametrize("part", ["design", "index"])
def test_a_checkpoint_cannot_bring_code_that_the_user_did_not_name(here, part):
    Path("pay.py").write_text("pay = lambda hands: hands.dealer\n")
    Path("theirs.py").write_text(marker := "open('ran', 'w').close()")
    config = tiny("network.module=net.py:make", "reward=pay.py:pay", SHORT)
    train_until(1, config, "run")
    path = max(here.glob("run/checkpoints/*"))
    checkpoint = Checkpoint.read(path.read_bytes(), path)
    if part == "design":
        checkpoint.blueprint.design["files"]["sizes.py"] = b64encode(marker.encode()).decode()
    else:
        checkpoint.inputs[-1]["meaning"] |= {"kind": "built-in", "target": "theirs:pay"}
        checkpoint.inputs[-1]["sha256"] = {}
    path.write_bytes(checkpoint.content())

    with pytest.raises(EuchreError, match=r"--trust-code|not of Python code"):
        train(config, "run", resume=True)

    assert not Path("ran").exists()


def test_a_bot_with_memory_is_refused_in_the_pool(here):
    Path("bot.py").write_text(
        "class Bot:\n    act = lambda self, view: view.legal_actions()[0]\n"
        "    hand_over = lambda self, view: None\n"
    )

    with pytest.raises(EuchreError, match="keeps memory"):
        train(tiny("pool.bots=bot.py:Bot"), "run")


def test_a_pool_bot_that_uses_random_gives_one_result_and_leaves_the_callers_draws_alone(here):
    Path("bot.py").write_text(
        "import random\nclass Bot:\n    act = lambda _, view: random.choice(view.legal_actions())\n"
    )
    before = random.getstate()

    for folder in "ab":
        train_until(1, tiny("pool.bots=bot.py:Bot"), folder)
        assert random.getstate() == before

    assert weights(here / "a") == weights(here / "b")


def test_a_users_loss_teaches_a_second_head_and_is_drawn(tmp_path, root):
    small = ["total_steps=6000", "ppo.tables=64", "ppo.minibatch_hands=8", *SMALL]

    train(load_config(root / "examples/guess_cards.yaml", small), tmp_path)

    losses = [value for tag, _, value in curves(tmp_path) if tag == "loss/cards"]
    assert losses[-1] < 0.8 * losses[0] < 0.5 * np.log(2)


@pytest.mark.parametrize(
    ("body", "message"),
    [("logits.sum()", r"Return \{name: a scalar"), ("extra.sum()", r"NoneType(?s:.*)line 2")],
)
def test_a_losss_fault_is_reported_with_its_file_and_line(here, body, message):
    Path("loss.py").write_text(f"def mine(batch, logits, extra):\n    return {body}\n")

    with pytest.raises(EuchreError, match=message):
        train(tiny("loss=loss.py:mine"), "run")


def test_the_anchor_holds_a_policy_near_another(here):
    def drift(*settings):
        config = tiny("start_from=champion-1", "advantages=replays", "total_steps=1e6", *settings)
        with trainer_of(config) as trainer:
            for _ in range(12):
                trainer.update()
            return abs(PolicyBot(trainer.policy()).probabilities(views) - before).sum(1).mean()

    views = sample_views()
    before = load_bot("champion-1").probabilities(views)

    anchored = drift("ppo.entropy_start=1", "ppo.anchor=champion-1", "ppo.anchor_weight=10")
    assert anchored < drift("ppo.entropy_start=1") / 2


@pytest.mark.parametrize("form", ["clone.pt", "clone.safetensors", "policy.safetensors"])
def test_a_module_trained_elsewhere_starts_a_run_and_plays_as_it_did(here, form):
    Path("odd.py").write_text(ODD_MODULES)
    module = torch.nn.Linear(288, 33)
    torch.save(module.state_dict(), "clone.pt")
    safetensors.torch.save_file(module.state_dict(), "clone.safetensors")
    save_policy(module, "policy.safetensors", "odd.py:plain")
    config = tiny("network.module=odd.py:plain", "network.suits=absolute", f"start_from={form}")
    observations, masks = observe_views(sample_views())
    logits = module(torch.tensor(observations)).masked_fill(torch.tensor(masks == 0), -torch.inf)

    with trainer_of(config) as trainer:
        bots = PolicyBot(trainer.policy()), load_bot("policy.safetensors", trust_code=True)
        for bot in bots:
            found = bot.probabilities(sample_views())
            assert found == pytest.approx(logits.softmax(1).detach().numpy(), abs=1e-5)


def test_a_pickle_that_is_more_than_weights_is_not_unpickled(here):
    torch.save(torch.nn.Linear(288, 33), "whole.pt")

    with pytest.raises(EuchreError, match="not a state_dict of tensors alone"):
        train(tiny("network.module=net.py:make", "start_from=whole.pt"), "run")
