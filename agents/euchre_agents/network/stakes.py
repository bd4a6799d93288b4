"""Inputs for what is at stake: what each ending of the hand does to the chance of winning the game.

They mean the same at every score and in every length of game, so one lesson serves them all.
"""

import numpy as np
from numpy.typing import NDArray

from euchre_agents.analysis.win_chance import Chances, chance_after
from euchre_agents.network.clues import NUM_DETAILED_INPUTS
from euchre_agents.network.code import TRAITS_A_MOVE, Blocks, Code, add_amount, bit, set_trait
from euchre_agents.network.traits import NUM_TRAITS
from euchre_env.engine.bits import count
from euchre_env.engine.cards import CALL, CALL_ALONE, JACK, NONE, cards_above, suit_cards
from euchre_env.engine.jit import kernel
from euchre_env.engine.scoring import contract_points, majority
from euchre_env.engine.table import ROUND_1, Table, num_tricks, place_of

_NETS = (-4, -2, -1, 0, 1, 2, 4)
_STEPS = len(_NETS) - 1  # from each of those endings to the next
# A number from 0 to 1 is shared between the two nearest of this many inputs, so that the network
# can give it any shape, and treat "nothing at all" apart from "a little".
_BINS = 13
# Where a bid's traits go: its steps, then two bins each for a loner's gain and risk, then this.
_UPCARD_AT = TRAITS_A_MOVE + _STEPS + 4

_blocks = Blocks(NUM_DETAILED_INPUTS)
_STEP = _blocks.take(_STEPS, _BINS)
_MARCH_SHARE = _blocks.take(2, _BINS)  # whether they called
# An upcard that the other side would get can rule out a march, however strong our hand is.
_UPCARD = _blocks.take(4, 2, 3, 6)  # dealer, a jack, our trumps above it, our trumps
NUM_STAKE_INPUTS = _blocks.size

_blocks = Blocks(NUM_TRAITS)
_BID_STEP = _blocks.take(3, _STEPS)  # a pass, a call or a lone call
_LONE_GAIN = _blocks.take(_BINS)
_LONE_RISK = _blocks.take(_BINS)
_BID_UPCARD = _blocks.take(3, *_UPCARD.shape)
NUM_STAKE_TRAITS = _blocks.size


@kernel
def add_stakes(view: Table, code: Code, chances: Chances) -> None:
    if view.trump != NONE:
        _add_march_share(view, code, chances)
        return
    steps = _steps(view, chances)
    for step in range(_STEPS):
        _add_level(code, _STEP[step], _level(steps[step]))
    for choice in range(code.choices):
        kind = _kind_of_bid(code, choice)
        for step in range(_STEPS):
            amount = min(steps[step], 4)
            set_trait(code, choice, TRAITS_A_MOVE + step, _BID_STEP[kind, step], amount)
        if code.actions[choice] >= CALL_ALONE:
            _describe_loner(view, code, choice, steps)
    if view.phase == ROUND_1:
        _add_upcard(view, code)


@kernel
def _kind_of_bid(code: Code, choice: int) -> int:
    return bit(code.actions[choice] >= CALL) + bit(code.actions[choice] >= CALL_ALONE)


@kernel
def _steps(view: Table, chances: Chances) -> NDArray[np.float64]:
    """What each ending gains over the one before, where a point is usually worth about 1."""
    reach = 4 if view.rules.going_alone else 2
    after = np.empty(len(_NETS))
    for index, net in enumerate(_NETS):
        after[index] = chance_after(chances, view, view.viewer & 1, min(max(net, -reach), reach))
    swing = max(after[-2] - after[1], (after[-1] - after[0]) / 4, 1e-6)  # as the reward is scaled
    for step in range(_STEPS):
        after[step] = max(after[step + 1] - after[step], 0) * 4 / swing
    return after


@kernel
def _level(step: float) -> float:
    """A step, which is at most 16, on a scale of 0 to 1 that is finest near 0."""
    return float(np.sqrt(step) / 4)


@kernel
def _describe_loner(view: Table, code: Code, choice: int, steps: NDArray[np.float64]) -> None:
    at = TRAITS_A_MOVE + _STEPS
    risk = steps[0] if view.rules.loner_euchre_points == 4 else 0.0
    for bins, step in ((_LONE_GAIN, steps[_STEPS - 1]), (_LONE_RISK, risk)):
        lower, past = _between(_level(step))
        set_trait(code, choice, at, bins[lower], 1 - past)
        set_trait(code, choice, at + 1, bins[lower + 1], past)
        at += 2


@kernel
def _add_upcard(view: Table, code: Code) -> None:
    hand, trump = view.hands[view.viewer], view.upcard // 6
    above = min(count(hand & cards_above(view.upcard, trump)), 2)
    dealer, is_jack = place_of(view, view.dealer, view.viewer), bit(view.upcard % 6 == JACK)
    case = dealer, is_jack, above, count(hand & suit_cards(trump, trump))
    add_amount(code, _UPCARD[case], 1.0)
    for choice in range(code.choices):
        trait = _BID_UPCARD[_kind_of_bid(code, choice)][case]
        set_trait(code, choice, _UPCARD_AT, trait, 1.0)


@kernel
def _add_march_share(view: Table, code: Code, chances: Chances) -> None:
    """Three endings are left, so one number tells all: the share of the stakes in the march."""
    makers = view.maker & 1
    euchred = chance_after(chances, view, makers, contract_points(view, 0))
    made = chance_after(chances, view, makers, contract_points(view, majority(view)))
    march = chance_after(chances, view, makers, contract_points(view, num_tricks(view)))
    share = (march - made) / max(march - euchred, 1e-9)
    _add_level(code, _MARCH_SHARE[(view.maker ^ view.viewer) & 1], share)


@kernel
def _add_level(code: Code, bins: NDArray[np.uint16], level: float) -> None:
    lower, past = _between(level)
    add_amount(code, bins[lower], 1 - past)
    add_amount(code, bins[lower + 1], past)


@kernel
def _between(level: float) -> tuple[int, float]:
    """The bin at or below `level`, and how far past it towards the next `level` lies."""
    position = min(max(level, 0.0), 1.0) * (_BINS - 1)
    lower = min(int(position), _BINS - 2)
    return lower, position - lower
