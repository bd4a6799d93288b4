"""How well a world explains the moves seen, taking the other seats for fallible club players."""

from math import exp

from euchre_agents.bots.club import club_move
from euchre_agents.bots.club_bidding import best_suit, loner_can_help, surplus
from euchre_agents.search.rewinding import move_at, rewind, turns_taken
from euchre_env.engine.bits import count
from euchre_env.engine.cards import CALL, CALL_ALONE, NONE, PASS
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import apply_action, legal_actions
from euchre_env.engine.table import DISCARD, Table, Tables
from euchre_env.engine.views import write_view

_BID_NOISE = 8.0  # players disagree on a hand's strength by about this many of `club`'s points
_RANDOM_BID = 0.01  # the least chance of a bid, so that an odd one cannot rule out the true deal
_NEVER_ALONE = 0.2  # the share of players who keep their partner with any hand
_RANDOM_DISCARD = 0.25  # the share of discards and of cards that are taken to be random
_RANDOM_CARD = 0.4


@kernel
def likelihood(world: Table, viewer: int, scratch: Tables) -> float:
    """The chance that the other seats bid and played as they did, had they held these cards.

    The hand is replayed on `scratch`, which needs two rows.
    """
    rewind(world, 0, scratch, 1)
    replay, chance = scratch[1], 1.0
    for turn in range(turns_taken(world)):
        move = move_at(world, turn)
        if replay.to_act != viewer:
            chance *= move_chance(replay, move, scratch)
        apply_action(replay, move)
    return chance


@kernel
def move_chance(table: Table, move: int, scratch: Tables) -> float:
    """The chance that a fallible club player makes `move`. It overwrites `scratch[0]`."""
    if move < PASS:
        return _card_chance(table, move, scratch)
    if move == PASS:
        return _pass_chance(table)
    return _call_chance(table, (move - CALL) & 3, move >= CALL_ALONE)


@kernel
def _call_probability(spare: int) -> float:
    """The chance of a call from a hand that is worth `spare` points more than it needs."""
    return _RANDOM_BID + (1 - 2 * _RANDOM_BID) / (1 + exp(-spare / _BID_NOISE))


@kernel
def _pass_chance(table: Table) -> float:
    legal, hand = legal_actions(table), table.hands[table.to_act]
    suit, spare = best_suit(table, hand, legal)
    if suit != NONE and not legal >> (CALL + suit) & 1:
        spare = surplus(table, hand, suit, 1)
    return 1 - _call_probability(spare)


@kernel
def _call_chance(table: Table, trump: int, alone: bool) -> float:
    legal, hand = legal_actions(table), table.hands[table.to_act]
    spare = surplus(table, hand, trump, 0)
    chance = _call_probability(spare) if legal >> PASS & 1 else 1.0
    others = legal & ~((1 << CALL | 1 << CALL_ALONE) << trump)
    chance *= _call_probability(spare - best_suit(table, hand, others)[1])
    if alone:
        chance *= _call_probability(surplus(table, hand, trump, 1))
    elif legal >> (CALL_ALONE + trump) & 1 and loner_can_help(table):
        chance *= max(1 - _call_probability(surplus(table, hand, trump, 1)), _NEVER_ALONE)
    return chance


@kernel
def _card_chance(table: Table, card: int, scratch: Tables) -> float:
    choices = count(legal_actions(table))
    if choices == 1:
        return 1.0
    write_view(table, table.to_act, scratch, 0)
    random = _RANDOM_DISCARD if table.phase == DISCARD else _RANDOM_CARD
    return random / choices + (1 - random if club_move(scratch[0]) == card else 0.0)
