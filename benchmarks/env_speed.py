"""Environment steps a second on one core, observations and masks included, beside their peers.

Every environment replays random legal moves recorded beforehand, so that no time goes to choosing
them. OpenSpiel's deals are replayed too, and only its players' moves count as steps.
PettingZoo's card games are measured if `rlcard` and `pygame-ce` are installed.
"""

import argparse
import copy
import random
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import pettingzoo
import pyspiel
from timing import median_rates

from euchre_agents.bots.sampling import RandomBot
from euchre_env import OBSERVATION_SIZE, BatchEnv, euchre_v0

Job = Callable[[], float]

RULES = "tournament"  # OpenSpiel's defaults
PEER = "OpenSpiel euchre, with its tensor"
CARD_GAMES = ("classic/leduc_holdem-v4", "classic/texas_holdem-v4")


def open_spiel_job(steps: int) -> Job:
    game, chance = pyspiel.load_game("euchre"), random.Random(0)
    hands, decisions = [], 0
    while decisions < steps:
        state, moves = game.new_initial_state(), []
        while not state.is_terminal():
            moves.append((chance.choice(state.legal_actions()), not state.is_chance_node()))
            state.apply_action(moves[-1][0])
        hands.append(moves)
        decisions += sum(is_decision for _, is_decision in moves)

    def replay() -> int:
        for moves in hands:
            state = game.new_initial_state()
            for action, is_decision in moves:
                if is_decision:
                    state.information_state_tensor()
                    state.legal_actions()
                state.apply_action(action)
        return decisions

    return replay


def aec_job(env: Any, steps: int) -> Job:
    chance = random.Random(0)
    episodes, decisions = [], 0
    while decisions < steps:
        env.reset(seed=None if episodes else 0)
        moves = []
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            legal = np.flatnonzero(seen["action_mask"]).tolist()
            moves.append(None if terminated or truncated else chance.choice(legal))
            env.step(moves[-1])
        episodes.append(moves)
        decisions += sum(move is not None for move in moves)

    def replay() -> int:
        for number, moves in enumerate(episodes):
            env.reset(seed=None if number else 0)
            for action in moves:
                env.last()
                env.step(action)
        return decisions

    return replay


def batch_job(tables: int, steps: int) -> Job:
    env, bot = BatchEnv(tables, RULES, seed=0), RandomBot()
    for _ in range(50):  # until the tables are out of step with each other, as in real use
        env.step(bot.act_batch(env.views()))
    start, moves = copy.deepcopy(env), []
    for _ in range(max(steps // tables, 2)):
        moves.append(bot.act_batch(env.views()))
        env.step(moves[-1])

    def replay() -> int:
        # Not through `tables`: an environment that has lent them checks them at every step.
        env._tables.view(np.uint8)[:] = start._tables.view(np.uint8)
        for actions in moves:
            step = env.step(actions)  # held through the next step, as a training loop holds it
        return len(step.seats) * len(moves)

    return replay


def writing_job(tables: int, steps: int) -> Job:
    """The floor that memory sets: filling arrays of that size with a constant."""
    buffers = np.ones((2, tables, OBSERVATION_SIZE), np.float32)
    rounds = max(steps // tables, 2)

    def fill() -> int:
        for number in range(rounds):
            buffers[number % 2].fill(0)
        return rounds * tables

    return fill


def vector_job(tables: int, steps: int) -> Job:
    """One step here is the learner's move and about three by the bots."""
    env = gymnasium.make_vec("euchre_env/Euchre-v0", tables, rules=RULES)
    chance, moves = np.random.default_rng(0), []
    _, info = env.reset(seed=0)
    for _ in range(max(steps // tables, 2)):
        masks = info["action_mask"]
        moves.append((chance.random(masks.shape) + masks).argmax(axis=1))
        *_, info = env.step(moves[-1])

    def replay() -> int:
        env.reset(seed=0)
        for actions in moves:
            env.step(actions)
        return tables * len(moves)

    return replay


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="check that it runs")
    quick = parser.parse_args().quick
    steps, repeats = (200, 1) if quick else (10_000, 7)
    sizes = (100, 1000) if quick else (1000, 10_000, 100_000)

    jobs = {PEER: open_spiel_job(steps)}
    for name in CARD_GAMES:
        try:
            jobs[f"PettingZoo {name}"] = aec_job(pettingzoo.make("aec", name), steps // 5)
        except pettingzoo.env_registry.exceptions.FailedToImport:
            print(f"Skipping {name}: pip install rlcard pygame-ce")
    jobs["euchre_v0.raw_env"] = aec_job(euchre_v0.raw_env(RULES), 2 * steps)
    jobs["euchre_v0.env"] = aec_job(euchre_v0.env(RULES), 2 * steps)
    jobs["make_vec, 1,000 tables, 3 bots each"] = vector_job(1000, 10 * steps)
    for tables in sizes:
        jobs[f"BatchEnv, {tables:,} tables"] = batch_job(tables, 200 * steps)
        jobs[f"  only filling {tables:,} observations"] = writing_job(tables, 200 * steps)

    rates = median_rates(jobs, repeats)
    print(f"{'':40}{'steps/s':>12}{'ns/step':>10}{'x OpenSpiel':>13}")
    for name, rate in rates.items():
        print(f"{name:40}{rate:12,.0f}{1e9 / rate:10,.0f}{rate / rates[PEER]:13.1f}")
    fewest, most = (rates[f"BatchEnv, {tables:,} tables"] for tables in (sizes[0], sizes[-1]))
    print(f"Cost of a step at {sizes[-1]:,} tables over that at {sizes[0]:,}: {fewest / most:.2f}")


if __name__ == "__main__":
    main()
