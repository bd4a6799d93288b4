"""What a hand is worth when everyone sees all the cards, from any phase."""

from euchre_agents.search.alpha_beta import Solver, can_take
from euchre_env.engine.bidding import apply_bid, apply_discard, legal_bids, legal_discards
from euchre_env.engine.bits import first
from euchre_env.engine.cards import NONE, PASS
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import apply_action
from euchre_env.engine.scoring import contract_points, majority
from euchre_env.engine.table import DISCARD, HAND_OVER, Table, num_players, num_tricks

_WORST = -5  # below every outcome


@kernel
def open_points(solver: Solver, table: Table, team: int) -> int:
    """The net points of `team` in this hand, if all play for points with open cards."""
    if table.phase >= HAND_OVER:
        return int(table.points[team] - table.points[1 - team])
    if table.maker != NONE:
        points = _makers_best(solver, table, _WORST)
        return points if table.maker & 1 == team else -points
    # Work back from a thrown-in hand: each bidder takes a call only if it beats passing.
    solver.bidding = table
    bidding, points = solver.bidding, 0
    for passes in range(2 * num_players(table) - 1, table.passes - 1, -1):
        solver.bidding = table
        while bidding.passes < passes:
            apply_bid(bidding, PASS)
        bids = legal_bids(bidding)
        points = -points if bids >> PASS & 1 else _WORST
        bids &= ~(1 << PASS)
        while bids:
            solver.contract = bidding
            apply_bid(solver.contract, first(bids))
            points = _makers_best(solver, solver.contract, points)
            bids &= bids - 1
    return points if table.to_act & 1 == team else -points


@kernel
def points_after(solver: Solver, table: Table, action: int) -> int:
    """`open_points` for the team of the seat to act, if it makes the legal move `action`."""
    solver.after_move = table
    apply_action(solver.after_move, action)
    return open_points(solver, solver.after_move, table.to_act & 1)


@kernel
def open_tricks(solver: Solver, table: Table) -> int:
    """The makers' tricks in all, if both sides play for tricks. Trump must have been made."""
    tricks = 0
    while tricks < num_tricks(table) and _can_make(solver, table, tricks + 1):
        tricks += 1
    return tricks


@kernel
def _makers_best(solver: Solver, table: Table, floor: int) -> int:
    """The makers' points, or `floor` if that is more, which may spare a search."""
    most, every = majority(table), num_tricks(table)
    made, march = contract_points(table, most), contract_points(table, every)
    if floor < made and not _can_make(solver, table, most):
        return max(floor, contract_points(table, 0))
    return march if floor < march and _can_make(solver, table, every) else max(floor, made)


@kernel
def _can_make(solver: Solver, table: Table, target: int) -> bool:
    """`can_take`, with the dealer's choice of discard if that is still to come."""
    if table.phase != DISCARD:
        return can_take(solver, table, target)
    wanted, discards = table.dealer & 1 == table.maker & 1, legal_discards(table)
    if table.dealer == table.sitting_out:
        discards &= -discards
    while discards:
        solver.discarding = table
        apply_discard(solver.discarding, first(discards))
        if can_take(solver, solver.discarding, target) == wanted:
            return bool(wanted)
        discards &= discards - 1
    return not wanted
