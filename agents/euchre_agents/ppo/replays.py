"""Advantages without a critic: replay the deal from a decision, with another move.

The same cards, players and random draws finish the hand, so a difference in the result is due to
the move alone. This is the "vine" estimate of Schulman et al. (2015).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from euchre_agents.bots.base import Bot
from euchre_agents.network.code import CODE, Codes
from euchre_agents.network.inputs import encode_for
from euchre_agents.network.layers import Floats
from euchre_agents.network.policy import Policy
from euchre_agents.outcome import OPEN, PROOF_DEPTH, certain_points, equal_moves, settled_points
from euchre_agents.ppo import hands
from euchre_agents.ppo.config import ReplayConfig
from euchre_agents.ppo.rollout import Decisions, play_hands
from euchre_env import BatchEnv
from euchre_env.batch_env import refusal
from euchre_env.engine.batch import mover_views, try_actions
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import NONE
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import apply_action, legal_actions
from euchre_env.engine.table import Ints, Tables
from euchre_env.engine.views import write_view

_THINNING = 16
# Cards that are equal in strength differ only in what they tell, which seldom changes the result.
_SHARE_OF_EQUALS = 0.25


@dataclass
class ReplayedDecisions(Decisions):
    weights: Floats  # each choice's advantage times its probability

    def thinned(self) -> tuple[Self, Floats]:
        """The decisions worth a pass through the network, and how many each stands for.

        At most decisions no replay ended differently. They matter only to the bonuses for
        exploring, and a sample of them serves for that.
        """
        telling = np.count_nonzero(self.weights, axis=1) > 0
        rows = np.flatnonzero(telling | (np.arange(len(self)) % _THINNING == 0))
        kept = type(self)(*(column.take(rows, axis=0) for column in vars(self).values()))
        return kept, np.where(telling[rows], 1, _THINNING).astype(np.float32)


def play_and_replay(
    env: BatchEnv,
    policy: Policy,
    strangers: Sequence[Bot],
    seating: Ints,
    stakes: hands.Doubles,
    config: ReplayConfig,
    random: np.random.Generator,
) -> ReplayedDecisions:
    """As `play_hands`, and then try the moves that the learner might have made instead."""
    seen: list[tuple[Ints, Tables]] = []

    def keep(rows: Ints) -> None:
        seen.append((rows, env.tables.take(rows).view(f"V{env.tables.itemsize}")))

    played = play_hands(env, policy, strangers, seating, stakes, config.sharpness, keep)
    rows, positions = (np.concatenate(column) for column in zip(*seen, strict=True))
    order = np.argsort(rows, kind="stable")
    rows, positions = rows[order], positions.take(order).view(env.tables.dtype)

    # An unlikely move is tried only now and then, and counts for more when it is.
    chances = np.minimum(played.probabilities / np.float32(config.always_above), 1)
    _spare_equals(positions, played.codes, played.chosen, chances)
    at, choices = np.nonzero(random.random(chances.shape, np.float32) < chances)
    tables, rows = positions.take(at), rows[at]
    moves = played.codes["actions"][at, choices].astype(np.int64)
    nets = finish_hands(tables, moves, policy, strangers, seating[rows], config.sharpness)

    gains = np.zeros_like(chances)  # over the move that was made
    rewards = stakes[rows, 4 + nets].astype(np.float32)
    gains[at, choices] = played.sides[at] * (rewards - played.rewards[at]) / chances[at, choices]
    gains -= np.einsum("ij,ij->i", played.probabilities, gains)[:, None]
    return ReplayedDecisions(**vars(played), weights=played.probabilities * gains)


def finish_hands(
    tables: Tables,
    moves: Ints,
    policy: Policy,
    strangers: Sequence[Bot],
    seating: Ints,
    sharpness: int,
) -> Ints:
    """Make one of `moves` at each table and play on. Returns team 0's net points."""
    nets = np.empty(len(tables), np.int64)
    rows = np.arange(len(tables))
    while len(rows):
        if (refused := try_actions(tables, rows, moves)) != NONE:
            raise refusal(tables, rows[refused], moves[refused])
        rows, movers = _skip_to_doubts(tables, rows, seating, nets)
        moves = np.empty(len(rows), np.int64)
        for index, stranger in enumerate(strangers):
            if (theirs := movers == index).any():
                moves[theirs] = stranger.act_batch(mover_views(tables, rows[theirs]))
        ours = movers == hands.LEARNER
        codes = np.empty(np.count_nonzero(ours), CODE)
        _encode_movers(tables, rows[ours], codes, policy.detailed)
        chosen = hands.sample_choices(tables, rows[ours], policy.probabilities(codes), sharpness)
        moves[ours] = codes["actions"][np.arange(len(codes)), chosen]
    return nets


@kernel
def _spare_equals(positions: Tables, codes: Codes, chosen: Ints, chances: Floats) -> None:
    """Lower the chances of the chosen move's equals, and clear its own."""
    for row in range(len(positions)):
        actions = codes[row].actions
        equals = equal_moves(positions[row], actions[chosen[row]])
        for choice in range(codes[row].choices):
            if equals >> actions[choice] & 1:
                chances[row, choice] *= _SHARE_OF_EQUALS
        chances[row, chosen[row]] = 0


@kernel
def _encode_movers(tables: Tables, rows: Ints, codes: Codes, detailed: bool) -> None:
    scratch = tables[:1].copy()
    for index in range(len(rows)):
        table = tables[rows[index]]
        write_view(table, table.to_act, scratch, 0)
        encode_for(scratch[0], codes[index], detailed)


@kernel
def _skip_to_doubts(tables: Tables, rows: Ints, seating: Ints, nets: Ints) -> tuple[Ints, Ints]:
    """As `hands.skip_to_decisions`, but a hand ends, in `nets`, once its points are certain."""
    open_rows, movers, size = np.empty_like(rows), np.empty_like(rows), 0
    line, untried = np.empty(PROOF_DEPTH, tables.dtype), np.empty(PROOF_DEPTH, np.int64)
    for row in rows:
        table = tables[row]
        net = settled_points(table)
        while net == OPEN:
            legal = legal_actions(table)
            if count(legal) > 1:
                net = certain_points(table, line, untried)
                break
            apply_action(table, first(legal))
            net = settled_points(table)
        nets[row] = net
        if net == OPEN:
            open_rows[size], movers[size] = row, seating[row, table.to_act]
            size += 1
    return open_rows[:size], movers[:size]
