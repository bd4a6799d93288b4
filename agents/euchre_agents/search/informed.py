"""The default form of `search`, which weighs deals by the moves seen and plays for the game.

Open-hand values overrate whoever has a guess to make: every finesse works, no defender keeps the
wrong card, and a pass is answered by bids that never fail. So later bids are made by club players
who see only their own cards, and each open-hand value is blended with their playouts.
"""

import numpy as np
from numpy.typing import NDArray

from euchre_agents.analysis.outcome import MOST_POINTS
from euchre_agents.analysis.win_chance import NETS, Chances, chance_after
from euchre_agents.bots.club import club_move
from euchre_agents.bots.club_bidding import best_suit, loner_can_help, surplus
from euchre_agents.search.alpha_beta import Solver
from euchre_agents.search.inference import likelihood
from euchre_agents.search.open_hand import open_points
from euchre_agents.search.sampler import fill_worlds
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import CALL, CALL_ALONE, NUM_ACTIONS, NUM_SUITS, PASS
from euchre_env.engine.chance import mix, uniform
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import apply_action, legal_actions
from euchre_env.engine.scoring import is_settled
from euchre_env.engine.table import DISCARD, HAND_OVER, PLAY, Table, Tables
from euchre_env.engine.views import write_view

DRAWS_PER_WORLD = 8  # deals that are drawn and weighed for each one that is solved

# Each pair is for a card, and for a bid.
_OPEN_SHARE = (0.4, 0.25)  # of a move's value; the rest comes from the playouts
_PLAYOUTS_PER_WORLD = (4, 8)
_CLUB_BONUS = (0.005, 0.1)  # the points by which a move must beat the club player's to replace it

_HOPELESS = 40  # a bid this many points short of what a club player needs is not examined
_POINTS_SHARE = 0.02  # points count a little too, or a decided game would be played at random


@kernel
def informed_move(
    solver: Solver, view: Table, key: int, chances: Chances, pool: Tables, scratch: Tables
) -> int:
    """The best move on average. `pool` has `DRAWS_PER_WORLD` rows a world, and `scratch` two."""
    is_bid = int(view.phase < DISCARD)
    if is_settled(view):
        return club_move(view)
    moves = _sensible_bids(view) if is_bid else legal_actions(view)
    if count(moves) == 1:
        return first(moves)
    if not fill_worlds(view, key, pool):
        return club_move(view)  # an impossible view
    weights = np.array([likelihood(pool[row], view.viewer, scratch) for row in range(len(pool))])

    worlds, offset = len(pool) // DRAWS_PER_WORLD, uniform(mix(key, len(pool)))
    open_share = _OPEN_SHARE[is_bid]
    playouts = worlds * _PLAYOUTS_PER_WORLD[is_bid]
    solved, played = _resampled(weights, worlds, offset), _resampled(weights, playouts, offset)
    utility, team = _utilities(view, chances), view.viewer & 1
    values = np.zeros(NUM_ACTIONS)
    values[club_move(view)] = _CLUB_BONUS[is_bid]
    for row in range(len(pool)):
        waiting = moves if solved[row] or played[row] else 0
        while waiting:
            move = first(waiting)
            waiting &= waiting - 1
            scratch[1] = pool[row]
            table = scratch[1]
            apply_action(table, move)
            _play_as_club(table, PLAY, scratch)
            if solved[row]:
                points = open_points(solver, table, team)
                values[move] += open_share * solved[row] * utility[MOST_POINTS + points]
            _play_as_club(table, HAND_OVER, scratch)
            points = table.points[team] - table.points[1 - team]
            values[move] += (1 - open_share) * played[row] * utility[MOST_POINTS + points]
    return best_move(values, moves)


@kernel
def best_move(values: NDArray[np.float64], moves: int) -> int:
    best = first(moves)
    for move in range(best + 1, NUM_ACTIONS):
        if moves >> move & 1 and values[move] > values[best]:
            best = move
    return best


@kernel
def _sensible_bids(view: Table) -> int:
    """The legal bids without the hopeless ones, and without loners that cannot help."""
    legal, hand = legal_actions(view), view.hands[view.viewer]
    bids = legal & 1 << PASS
    best = best_suit(view, hand, legal)[1]
    for suit in range(NUM_SUITS):
        if surplus(view, hand, suit, 0) + _HOPELESS < (max(best, 0) if bids & 1 << PASS else best):
            continue
        bids |= legal & 1 << (CALL + suit)
        hopeful = loner_can_help(view) and surplus(view, hand, suit, 1) + _HOPELESS >= 0
        if hopeful or not legal >> (CALL + suit) & 1:
            bids |= legal & 1 << (CALL_ALONE + suit)
    return bids


@kernel
def _resampled(weights: NDArray[np.float64], draws: int, offset: float) -> NDArray[np.float64]:
    """Systematic resampling: each row's share of `draws` picks, so that most rows get none."""
    shares, step = np.zeros(len(weights)), weights.sum() / draws
    reached, taken = offset, 0
    for row in range(len(weights)):
        reached += weights[row] / step
        shares[row], taken = (int(reached) - taken) / draws, int(reached)
    return shares


@kernel
def _utilities(view: Table, chances: Chances) -> NDArray[np.float64]:
    """What netting -4 to +4 points does for the chance of winning, on about the scale of points."""
    utility = np.array([chance_after(chances, view, view.viewer & 1, int(net)) for net in NETS])
    euchred, middle, marched = utility[MOST_POINTS - 2 : MOST_POINTS + 3 : 2]
    per_point = (marched - euchred) / 4 + 1e-6  # they lie four points apart
    return np.asarray((utility - middle) / per_point + _POINTS_SHARE * NETS)


@kernel
def _play_as_club(table: Table, until_phase: int, scratch: Tables) -> None:
    """Let four club players go on, each seeing only its own view."""
    while table.phase < until_phase:
        legal = legal_actions(table)
        if count(legal) > 1:
            write_view(table, table.to_act, scratch, 0)
            apply_action(table, club_move(scratch[0]))
        else:
            apply_action(table, first(legal))
