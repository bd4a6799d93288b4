"""The `optimal` bot: an equilibrium of one hand of a small game.

It is found by CFR+: regrets floored at zero, alternating updates and a linear average.
"""

import itertools
import threading
import zlib
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from platformdirs import user_cache_path

from euchre_agents.bots.sampling import SamplingBot
from euchre_agents.exact.sequence_form import Reals, best_values, ending_values, plan_of
from euchre_agents.exact.tree import Tree, check_solvable, game_tree, position_keys, swap_suits
from euchre_agents.support.outputs import say
from euchre_env.engine.batch import legal_masks
from euchre_env.engine.cards import NUM_ACTIONS, NUM_SUITS
from euchre_env.engine.jit import kernel
from euchre_env.engine.suits import RENAMED_ACTIONS
from euchre_env.engine.table import Ints, Tables
from euchre_env.files import replacing
from euchre_env.position import unpacked_rules
from euchre_env.rules import Rules

_TARGET = 0.0005  # points a hand of exploitability
_FORMAT_VERSION = 1  # of the cached solutions; it covers `position_keys` and the target too
_solving = threading.Lock()  # so that threads wait for one solution

_CHECK_EVERY = 20  # iterations


class _Solution(NamedTuple):
    keys: Ints  # of the positions, sorted
    starts: Ints  # where each one's moves start in `strategy`
    strategy: Reals


class OptimalBot(SamplingBot):
    """Samples from an equilibrium for the hand's points, whatever the score."""

    def check_rules(self, rules: Rules) -> None:
        check_solvable(rules, "The bot optimal")

    def probabilities_unchecked(self, views: Tables) -> Reals:
        found, waiting = np.zeros((len(views), NUM_ACTIONS)), np.ones(len(views), np.bool_)
        while waiting.any():  # once for each rule set
            packed = views["rules"][waiting.argmax()]
            rows = np.flatnonzero(views["rules"] == packed)
            rules = unpacked_rules(packed.item())
            self.check_rules(rules)
            with _solving:
                solution = _solution(replace(rules, target_score=1, hands=None))
            found[rows], waiting[rows] = _look_up(views.take(rows), solution), False
        return found


def _look_up(views: Tables, solution: _Solution) -> Reals:
    suits = views["upcard"].astype(np.int64) // 6
    in_clubs = swap_suits(views, suits)
    legal = legal_masks(in_clubs)[:, None] >> np.arange(NUM_ACTIONS) & 1
    has_choice = legal.sum(axis=1) > 1  # the solution has no forced moves
    positions = np.searchsorted(solution.keys, position_keys(in_clubs)[has_choice])
    sequences = solution.starts[positions, None] + legal[has_choice].cumsum(axis=1) - 1
    found = legal.astype(np.float64)
    found[has_choice] *= solution.strategy[sequences]
    return np.take_along_axis(found, RENAMED_ACTIONS[suits], axis=1)


@cache
def _solution(rules: Rules) -> _Solution:
    """From the user's cache folder. Without a sound copy there, the game is solved again."""
    name = f"optimal-{_FORMAT_VERSION}-{zlib.crc32(rules.name.encode()):08x}.npz"
    path = user_cache_path("euchre", appauthor=False) / name
    # The archive has checksums, but a damaged one can raise an error of almost any kind.
    with suppress(Exception), np.load(path) as stored:
        return _Solution(*(stored[field] for field in _Solution._fields))
    say("Solving this game for the bot optimal, once. That takes up to a minute.")
    tree = game_tree(rules)
    keys = position_keys(tree.views)
    order = keys.argsort()
    solution = _Solution(keys[order], tree.starts[order], equilibrium(tree, _TARGET))
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            np.savez(file, **solution._asdict())
    return solution


def equilibrium(tree: Tree, target: float) -> Reals:
    """A strategy for both seats whose exploitability is under `target` points a hand."""
    seats = tree.views["viewer"].astype(np.int64)
    strategy = _shares(tree, np.ones(len(tree.actions)))
    plan, regrets, total = plan_of(tree, strategy), np.zeros_like(strategy), strategy * 0
    for iteration in itertools.count(1):
        total += iteration * plan
        for seat in range(2):
            values = ending_values(tree, plan)
            _update(tree.parents, tree.starts, seats == seat, values, regrets, strategy)
            plan = plan_of(tree, strategy)
        if iteration % _CHECK_EVERY == 0:
            won = best_values(tree, total / total[0])[:2].mean()
            if won * NUM_SUITS / tree.deals < target:
                break
    return _shares(tree, total)


def _shares(tree: Tree, weights: Reals) -> Reals:
    """Each sequence's share of its position's weight."""
    return np.asarray(weights / np.add.reduceat(weights, tree.starts[:-1])[tree.positions])


@kernel
def _update(
    parents: Ints, starts: Ints, chosen: Ints, values: Reals, regrets: Reals, strategy: Reals
) -> None:
    """Back `values` up through the `chosen` positions, add the regrets, and match them."""
    for position in range(len(parents) - 1, -1, -1):
        if not chosen[position]:
            continue
        start, end, expected, total = starts[position], starts[position + 1], 0.0, 0.0
        for sequence in range(start, end):
            expected += strategy[sequence] * values[sequence]
        values[parents[position]] += expected
        for sequence in range(start, end):
            regrets[sequence] = max(regrets[sequence] + values[sequence] - expected, 0.0)
            total += regrets[sequence]
        for sequence in range(start, end):
            strategy[sequence] = regrets[sequence] / total if total else 1 / (end - start)
