"""Our `dmc` and `nfsp` beside RLCard's and OpenSpiel's agents, on our game and one thread.

All have two hidden layers of 128 on the observation. Each peer learns from minibatches as large and
as frequent as ours. A decision is an unforced move, except that OpenSpiel's forced ones count too.
`--check` also trains OpenSpiel's NFSP and ours on `tiny`, and gives their exact exploitability.
"""

import argparse
import contextlib
import inspect
import io
import random
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch
from torch import nn
from training_rate import decisions_a_second

from euchre_agents import Config, exploitability, load_config, train
from euchre_agents.learners.dmc import DeepMonteCarlo
from euchre_agents.learners.nfsp import NFSP
from euchre_env import NUM_ACTIONS, OBSERVATION_SIZE, Game
from euchre_env.engine.observation import observe_views

WIDTH = 128
DECISIONS_A_HAND = 14
DMC_ARGUMENTS, NFSP_ARGUMENTS = (
    {name: each.default for name, each in inspect.signature(ours).parameters.items()}
    for ours in (DeepMonteCarlo, NFSP)
)
DMC_MINIBATCH = DECISIONS_A_HAND * DMC_ARGUMENTS["hands"] // DMC_ARGUMENTS["minibatches"]
NFSP_EVERY = DECISIONS_A_HAND * NFSP_ARGUMENTS["hands"] // NFSP_ARGUMENTS["steps"]  # decisions


def mlp() -> nn.Module:
    hidden = nn.Linear(OBSERVATION_SIZE, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
    return nn.Sequential(*hidden, nn.Linear(WIDTH, NUM_ACTIONS))


def with_mlp(name: str, *settings: str) -> Config:
    module = f"network.module={Path(__file__).resolve()}:mlp"
    return load_config(name, ["threads=1", module, *settings])


def rlcard_hand(agents: list[Any]) -> list[tuple[list[Any], float]]:
    """For each seat, its states and moves in one hand, and its net points."""
    game, turns = Game("basic", seed=random.getrandbits(32)), [[], [], [], []]
    while not game.history:
        seat, legal = game.to_act, game.legal_actions()
        move = legal[0]
        if len(legal) > 1:
            seen = observe_views(game.view(seat).record)[0][0]
            state = {"obs": seen, "legal_actions": dict.fromkeys(legal)}
            turns[seat].append((state, move := int(agents[seat].step(state))))
        game.apply(move)
    first, second = game.history[0].points
    return list(zip(turns, [first - second, second - first] * 2, strict=True))


def rlcard_dmc() -> Iterator[int]:
    """Each peer yields the number of decisions in each hand that it plays and learns from."""
    from rlcard.agents.dmc_agent.model import DMCAgent
    from rlcard.agents.dmc_agent.trainer import learn

    agent = DMCAgent([OBSERVATION_SIZE], [NUM_ACTIONS], [WIDTH, WIDTH], device="cpu")
    optimizer, rows = torch.optim.RMSprop(agent.parameters(), 1e-4), []
    while True:
        hand = rlcard_hand([agent] * 4)
        rows += [(state["obs"], move, points) for turns, points in hand for state, move in turns]
        if len(rows) >= DMC_MINIBATCH:
            seen, moves, points = (torch.tensor(np.array(x))[None] for x in zip(*rows, strict=True))
            batch = {"state": seen, "action": torch.eye(NUM_ACTIONS)[moves], "done": points != 0}
            batch |= dict.fromkeys(("target", "episode_return"), points.float())
            learn(0, {}, agent, batch, optimizer, "cpu", 40, defaultdict(list), threading.Lock())
            rows = []
        yield sum(len(turns) for turns, _ in hand)


def rlcard_nfsp() -> Iterator[int]:
    from rlcard.agents.nfsp_agent import NFSPAgent

    size, widths = NFSP_ARGUMENTS["minibatch"], [WIDTH, WIDTH]
    options = {"hidden_layers_sizes": widths, "q_mlp_layers": widths, "device": "cpu"}
    options |= {"batch_size": size, "q_batch_size": size, "q_replay_memory_init_size": size}
    options |= {"train_every": NFSP_EVERY, "q_train_every": NFSP_EVERY, "rl_learning_rate": 1e-3}
    options |= {"anticipatory_param": NFSP_ARGUMENTS["anticipation"]}
    agent = NFSPAgent(NUM_ACTIONS, [OBSERVATION_SIZE], **options)
    while True:
        agent.sample_episode_policy()
        hand = rlcard_hand([agent] * 4)
        with contextlib.redirect_stdout(io.StringIO()):  # it prints every loss
            for turns, points in hand:
                for number, (state, move) in enumerate(turns, 1):
                    done = number == len(turns)
                    agent.feed((state, move, points * done, turns[number - done][0], done))
        yield sum(len(turns) for turns, _ in hand)


class OpenSpielNFSP:
    """An agent for each seat, playing through our bridge. Together they are a policy."""

    def __init__(self, rules: str, minibatch: int, learn_every: int) -> None:
        from open_spiel.python.pytorch import nfsp
        from open_spiel.python.rl_environment import Environment

        from euchre_env.openspiel import EuchreGame

        self.game, self.modes = EuchreGame({"rules": rules}), nfsp.MODE
        self.table, self.probe = Environment(self.game), Environment(self.game)
        self.table.seed(0)
        shapes = OBSERVATION_SIZE, NUM_ACTIONS, [WIDTH, WIDTH], 200_000
        options = {"batch_size": minibatch, "learn_every": learn_every, "optimizer_str": "adam"}
        options |= {"rl_learning_rate": 1e-3, "sl_learning_rate": 1e-3}
        options |= {"epsilon_start": 0.1, "epsilon_end": 0.01, "update_target_network_every": 128}
        self.agents = [
            nfsp.NFSP(seat, *shapes, NFSP_ARGUMENTS["anticipation"], **options)
            for seat in range(self.game.num_players())
        ]
        self.unforced = 0

    def __next__(self) -> int:
        step, moves = self.table.reset(), 0
        while not step.last():
            seat, moves = step.current_player(), moves + 1
            self.unforced += len(step.observations["legal_actions"][seat]) > 1
            step = self.table.step([int(self.agents[seat].step(step).action)])
        for agent in self.agents:
            agent.step(step)
        return moves

    def action_probabilities(self, state: Any) -> dict[int, float]:
        self.probe.set_state(state)
        agent = self.agents[state.current_player()]
        with agent.temp_mode_as(self.modes.AVERAGE_POLICY):
            return dict(enumerate(agent.step(self.probe.get_time_step(), True).probs))


def rate_of(peer: Iterator[int], decisions: int) -> Callable[[], float]:
    def rate() -> float:
        done, start = 0, time.process_time()
        while done < decisions or time.process_time() == start:
            done += next(peer)
        return done / (time.process_time() - start)

    return rate


def compare_speeds(quick: bool) -> None:
    def ours(config: Config) -> Callable[[], float]:
        return lambda: decisions_a_second(config, 1 if quick else 8, time.process_time)

    decisions, jobs = 10 if quick else 2 * max(DMC_MINIBATCH, NFSP_EVERY), {}
    for name in ("dmc", "nfsp"):
        jobs[name, "ours"] = ours(with_mlp(name))
        jobs[name, "ours, built-in network"] = ours(load_config(name, ["threads=1"]))
    if find_spec("rlcard") and find_spec("git"):
        jobs["dmc", "RLCard"] = rate_of(rlcard_dmc(), decisions)
        jobs["nfsp", "RLCard"] = rate_of(rlcard_nfsp(), decisions)
    if find_spec("tree") and find_spec("pyspiel"):
        peer = OpenSpielNFSP("basic", NFSP_ARGUMENTS["minibatch"], NFSP_EVERY)
        jobs["nfsp", "OpenSpiel"] = rate_of(peer, decisions)
    if len(jobs) < 7:
        print("Some peers are missing: pip install '.[bench]'")

    rounds = [{key: job() for key, job in jobs.items()} for _ in range(1 if quick else 5)]
    rates = {key: median(each[key] for each in rounds) for key in sorted(jobs)}
    print(f"{'':30}{'decisions/s':>12}{'ours / this':>13}")
    for (name, who), rate in rates.items():
        print(f"{name:6}{who:24}{rate:12,.0f}{rates[name, 'ours'] / rate:13.1f}")


def check_nfsp(decisions: int) -> None:
    """Both see suits as printed, and take about ten steps on 128 rows for every 64 hands.

    Our learning rate falls to zero, so it starts at twice the peer's.
    """
    from euchre_agents.openspiel import OpenSpielBot

    peer = OpenSpielNFSP("tiny", minibatch=128, learn_every=64)
    while peer.unforced < decisions:
        next(peer)
    print(f"OpenSpiel's NFSP: {exploitability(OpenSpielBot(peer.game, peer), 'tiny'):.3f}")
    arguments = (
        "{hands: 64, steps: 10, minibatch: 128, learning_rate: 2e-3, average_learning_rate: 2e-3}"
    )
    settings = ["rules=tiny", "reward=points", "network.suits=absolute", "evaluation.points=1"]
    settings += [f"total_steps={decisions}", f"algorithm.arguments={arguments}"]
    with tempfile.TemporaryDirectory() as folder:
        metrics = train(with_mlp("nfsp", *settings), folder).metrics
    print(f"Ours: {metrics['eval/exploitability']:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", type=int, metavar="DECISIONS", help="in place of the timing")
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    options = parser.parse_args()
    torch.set_num_threads(1)
    if options.check:
        check_nfsp(options.check)
    else:
        compare_speeds(options.quick)
