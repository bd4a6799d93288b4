"""A user's own algorithm gets all that PPO gets."""

import re
from pathlib import Path

import pytest
import torch

from euchre_agents import (
    PolicyBot,
    compare,
    exploitability,
    load_bot,
    load_config,
    play_match,
    sweep,
    train,
)
from euchre_agents.network.trainable.user_module import sample_views
from euchre_agents.support.ranks import Ranks
from euchre_env import EuchreError
from tiny_runs import assert_same_run, curves, train_until, trainer_of

SMALL = "threads=1", "network.actor=[16]", "evaluation={opponents: rules, games: 4, points: 2}"

# Every attribute bears on the next step, so one that is lost or stale changes the weights.
HOARDER = """
import copy, random
from collections import Counter, defaultdict, deque, namedtuple
import numpy as np, torch
from euchre_agents import Buffer, Mixture, Player

Note = namedtuple("Note", "step value")

class Hoarder:
    def __init__(self, run):
        self.run, self.network = run, run.make_network()
        self.best = self.network
        self.head = torch.nn.Sequential(torch.nn.Linear(288, 1), torch.nn.Dropout(0.5))
        self.scale = torch.nn.Parameter(torch.ones(()))
        weights = [*self.network.parameters(), *self.head.parameters(), self.scale]
        self.optimizer = torch.optim.Adam(weights, 1e-2)
        self.schedule = torch.optim.lr_scheduler.StepLR(self.optimizer, 2, 0.5)
        self.past, self.heads, self.buffers, self.last = [], {}, [], None
        self.notes, self.counts, self.lists = deque(maxlen=2), Counter(), defaultdict(list)
        self.total, self.trace = np.float32(0), np.zeros(2)
        self.dice, self.device, self.seen = np.random.default_rng(1), run.device, set()

    @property
    def plays_as(self):
        return Mixture([Player(each) for each in [self.network, *self.past]])

    def update(self):
        run, old = self.run, [Player(each, frozen=True) for each in self.past]
        batch = run.play(Mixture([self.network, *old]), 32)
        self.buffers.append(Buffer(40, reservoir=True, keep_next=True))
        for buffer in self.buffers:
            buffer.add(batch)
        rows = self.buffers[0].sample(16).next + (self.last or batch)
        self.heads[run.updates] = copy.deepcopy(self.head).eval()
        baseline = self.head(rows.observations) + self.heads[0](rows.observations)
        noise = run.rng.random() + self.dice.random() + random.random() + np.random.rand()
        noise += self.total + self.trace[0] + sum(note.value for note in self.notes)
        noise += len(self.seen) + self.counts["updates"] + len(self.lists[0, "key"])
        values = self.network(rows.inputs) + self.best(rows.inputs)
        chosen = values.gather(1, rows.actions[:, None])
        loss = (self.scale * chosen + baseline - rows.rewards[:, None] - noise).square().mean()
        loss.backward()
        if run.updates % 2:  # so gradients outlast an update
            self.optimizer.step()
            self.optimizer.zero_grad()
            self.schedule.step()
            self.best = copy.deepcopy(self.network).requires_grad_(False)
        if run.updates == 3:
            self.optimizer = torch.optim.SGD(self.network.parameters(), 1e-4, 0.9)
        self.past.append(copy.deepcopy(self.network))
        self.last, self.total, self.trace = batch[:9], self.total + 1, self.trace + 0.5
        self.notes.append(Note(run.steps, run.updates / 10))
        self.counts["updates"] += 1
        self.lists[0, "key"].append(float("inf"))
        self.seen.add(run.updates)
        return {"loss/value": loss}
"""
BARE = """
import threading, torch
class Mine:
    {}
    def __init__(self, run, hands=8):
        self.run, self.network, self.hands = run, run.make_network(), hands
        {}
    def update(self):
        batch = self.run.play(self.network, self.hands)
        {}
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def config_of(source, name, *settings):
    Path("mine.py").write_text(source)
    return load_config("quick", [*SMALL, f"algorithm=mine.py:{name}", "total_steps=900", *settings])


def bare(body="pass", update="pass", top="pass", *settings):
    return config_of(BARE.format(top, body, update), "Mine", *settings)


def example(root, name, *settings):
    return load_config(root / "examples" / f"{name}.yaml", [*SMALL, *settings])


@pytest.mark.parametrize(
    ("name", "team"), [("reinforce", ["run"]), ("two_partners", ["run@first", "run@second"])]
)
def test_the_examples_learn(root, name, team):
    rate = "algorithm.arguments.learning_rate=1e-2"

    train(example(root, name, "total_steps=300e3", rate), "run")

    bots = [load_bot(member) for member in team]
    assert play_match(bots, load_bot("rules"), 400, seed=1).points_per_hand > -0.5  # from -0.8
    assert len({bot.policy.sha256 for bot in bots}) == len(team)
    assert {"reward/mean", "work/moves_simulated"} <= {tag for tag, _, _ in curves(Path("run"))}


@pytest.mark.filterwarnings("ignore:Detected call of")
def test_every_kind_of_attribute_resumes_exactly_after_any_update():
    config = config_of(HOARDER, "Hoarder", "total_steps=1100")
    updates = train(config, "whole").updates

    for update in range(updates + 1):
        train_until(update, config, "broken", resume=True)

    assert updates > 6
    assert_same_run(Path("broken"), Path("whole"))
    bot = load_bot("whole")
    assert (len(bot.policy.members), bot.temperature) == (updates + 1, 1)


@pytest.mark.parametrize(
    ("body", "update", "message"),
    [
        ("self.lock = threading.Lock()", "pass", "self.lock is a lock,"),
        ("pass", "self.parts = {'f': [lambda: 1]}", r"self.parts\['f'\]\[0\] is a function"),
        ("pass", "self.late = torch.nn.Linear(2, 2)", "self.late is a Linear that __init__ does"),
        ("self.sgd = torch.optim.SGD([torch.zeros(1)])", "pass", "self.sgd optimises a tensor"),
        ("self.network = torch.nn.Linear(2, 2)", "pass", "must set self.network"),
        ("self.networks = {'best': self.network}", "pass", "the key 'best'"),
        ("self.plays_as = 'club'", "pass", "cannot play"),
        ("pass", "return 3", "Return a dict of numbers"),
        ("pass", "batch.rewardz", r"AttributeError(?s:.*)mine.py, line 10"),
        ("pass", "self.network(batch.observations)", "takes batch.inputs"),
        ("self.update = lambda: None; self.not_kept = ['update']", "pass", "would never end"),
    ],
)
def test_a_mistake_is_refused_by_name_within_the_first_update(body, update, message):
    seen = []

    with pytest.raises(EuchreError, match=message):
        train(bare(body, update), "run", watch=lambda progress: seen.append(progress.steps))

    assert not any(seen)


@pytest.mark.parametrize(
    "top",
    [
        "not_kept = ['lock']",
        "state_dict = lambda self: {'n': self.n}\n"
        "    load_state_dict = lambda self, state: vars(self).update(state)",
    ],
)
def test_an_algorithm_can_say_what_to_keep(top):
    config = bare(
        "self.lock, self.n = threading.Lock(), 0", "self.n += 1; return {'n': self.n}", top
    )

    train_until(2, config, "run")
    progress = train(config, "run", resume=True)

    assert progress.metrics["n"] == progress.updates > 2


def test_arguments_are_checked_and_whole_numbers_stay_whole():
    train_until(
        1, bare("assert type(hands) is int", "pass", "pass", "algorithm.arguments.hands=2e1"), "a"
    )

    for setting, message in ("hand=3", "Did you mean 'hands'"), ("hands=few", "must be a number"):
        with pytest.raises(EuchreError, match=message):
            train(bare("pass", "pass", "pass", f"algorithm.arguments.{setting}"), "b")


def test_it_gets_the_pool_or_is_refused_one_that_it_would_ignore():
    pool = "pool={bots: snapshot, opponent_share: 1}"
    train_until(2, bare("pass", "assert not (batch.seats % 2).any()", "pass", pool), "a")

    source = BARE.format(*["pass"] * 3).replace("play(self.network", "play([self.network] * 4")
    with pytest.raises(EuchreError, match="the pool has no effect"):
        train(config_of(source, "Mine", pool), "b")


def test_only_the_first_network_takes_start_from():
    Path("mine.py").write_text(BARE.format("pass", "self.other = run.make_network()", "pass"))
    config = load_config("quick", ["algorithm=mine.py:Mine", "start_from=champion-1", "threads=1"])

    with trainer_of(config) as trainer:
        first, other = trainer.algorithm.network.policy(), trainer.algorithm.other.policy()

    assert first.sha256 == load_bot("champion-1").policy.sha256 != other.sha256
    assert other.sizes == first.sizes


def test_it_is_refused_under_torchrun_unless_it_shares_its_gradients():
    with (
        pytest.raises(EuchreError, match="does not share its gradients"),
        trainer_of(bare(), Ranks(torch.device("cpu"), 0, 2)),
    ):
        pass


def test_a_ppo_policy_can_be_measured_and_saved_as_it_samples():
    train(load_config("smoke", [*SMALL, "total_steps=1", "evaluation.temperature=1"]), "run")

    moves = [load_bot(name).act_batch(sample_views()) for name in ("run", "run:temperature=0")]

    assert load_bot("run@best").temperature == 1
    assert (moves[0] != moves[1]).any()


def test_its_arguments_are_swept_and_it_is_compared_beside_ppo(root):
    vary, small = {"algorithm.arguments.learning_rate": [1e-3, 1e-2]}, [*SMALL, "total_steps=1"]

    sweep(root / "examples/reinforce.yaml", vary, seeds=1, out="runs", settings=small, jobs=1)
    train(load_config("smoke", small), "runs/ppo")

    settings = compare("runs", games=2).settings
    assert [setting.changes["algorithm.arguments.learning_rate"] for setting in settings] == [
        1e-3,
        1e-2,
        None,
    ]
    assert re.search("reinforce.py:Reinforce", settings[0].changes["algorithm.name"])


@pytest.mark.filterwarnings("ignore:Detected call of")
def test_a_small_game_has_a_curve_of_exploitability_which_follows_how_the_policy_plays():
    metrics = train(config_of(HOARDER, "Hoarder", "rules=tiny", "total_steps=200"), "run").metrics

    members = load_bot("run").policy.members
    sampled, likeliest = ([PolicyBot(each, heat) for each in members] for heat in (1, 0))
    assert curves(Path("run"))[2][::2] == ("eval/exploitability", pytest.approx(1.2425, abs=0.01))
    assert metrics["eval/exploitability"] == pytest.approx(exploitability(sampled, "tiny"))
    assert metrics["eval/exploitability_likeliest"] == pytest.approx(
        exploitability(likeliest, "tiny")
    )
