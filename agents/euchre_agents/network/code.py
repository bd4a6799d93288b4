"""A position as the network takes it: a short list of active inputs, and the choices on offer.

Suits are numbered from trump (in bidding, from the upcard): 0 is trump, 1 the other suit of its
colour, and 2 and 3 the rest, the one we hold more of first. Seats are counted from the mover.
In play a card is named by its *place*: its suit and its standing among that suit's live cards,
so "the best club left" is one input and one output whichever card it happens to be.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import ACE, JACK, NONE, cards_above, suit_cards, suit_of
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.suits import RENAMED_ACTIONS, main_suit
from euchre_env.engine.table import (
    ROUND_1,
    Floats,
    Ints,
    Table,
    Tables,
    all_played,
    deck,
    was_ordered_up,
)
from euchre_env.errors import EuchreError

MAX_INPUTS = 100  # at most 38 clues, 21 cards, 9 voids and 31 others
TRAITS_A_MOVE = 6
MAX_CHOICES = 7  # round 2: pass, or three suits with or without the partner

# For a belief network, at the lead to trick 2. For each other seat: 16 unseen cards, 4 suits,
# 3 ruffs and our 4 cards.
MAX_QUESTIONS = 3 * (16 + 4 + 3 + 4)
NO_ROW = 2**16 - 1  # as an input or a trait: none


def _code_type(inputs: int, traits: int, outputs: int, has_amounts: bool) -> np.dtype[Any]:
    fields = [
        ("inputs", np.uint16, (inputs,)),
        ("traits", np.uint16, (MAX_CHOICES, traits)),  # inputs that describe one choice
        ("size", np.uint8),  # inputs in use
        ("choices", np.uint8),  # the legal moves, which are listed in the order of their ids
        ("outputs", np.uint8, (outputs,)),  # the network's output for each choice
        ("actions", np.uint8, (MAX_CHOICES,)),  # its public action id
        ("slots", np.uint8, (4,)),  # each suit's number, as above
        ("amounts", np.float32, (inputs * has_amounts,)),
        ("trait_amounts", np.float32, (MAX_CHOICES, traits * has_amounts)),
    ]
    return np.dtype(fields, align=True)


CODE = _code_type(MAX_INPUTS, TRAITS_A_MOVE, MAX_CHOICES, has_amounts=False)
# Roomier and slower, and each input and trait has an amount, where in `CODE` that is always 1.
GRADED_CODE = _code_type(144, 21, MAX_QUESTIONS, has_amounts=True)

Code: TypeAlias = Any
Codes: TypeAlias = NDArray[Any]

# Where each suit's places start: trump has seven cards, and the suit of its colour five.
PLACE_START = (0, 7, 12, 18)


class Blocks:
    """Hands out input numbers in blocks, each an array with an axis for each thing it tells.

    With `block = blocks.take(4, 24)`, the input for a seat and a card is `block[seat, card]`.
    """

    def __init__(self, start: int = 0) -> None:
        self.size = start

    def take(self, *shape: int) -> NDArray[np.uint16]:
        start = self.size
        self.size += math.prod(shape)
        return np.arange(start, self.size, dtype=np.uint16).reshape(shape)


def checked_codes(codes: Codes, kind: np.dtype[Any] = CODE) -> Codes:
    if not isinstance(codes, np.ndarray) or codes.dtype != kind or codes.ndim != 1:
        raise EuchreError(
            "A network takes the codes that its encoder makes of views. To ask about views "
            "themselves, use PolicyBot(policy).probabilities(views)."
        )
    return np.ascontiguousarray(codes)


@kernel
def add(code: Code, number: int) -> None:
    """Make an input active. Any that the code has no room for are dropped."""
    if code.size < len(code.inputs):
        code.inputs[code.size] = number
        code.size += 1


@kernel
def clear_amounts(code: Code) -> None:
    """Ready a graded code to be written as a plain one is, with its extra traits unused."""
    for at in range(len(code.amounts)):
        code.amounts[at] = 1
    for choice in range(MAX_CHOICES):
        for at in range(code.traits.shape[1]):
            set_trait(code, choice, at, NO_ROW, 1.0)


@kernel
def add_amount(code: Code, number: int, amount: float) -> None:
    if amount > 0 and code.size < len(code.inputs):
        code.amounts[code.size] = amount
        add(code, number)


@kernel
def set_trait(code: Code, choice: int, at: int, number: int, amount: float) -> None:
    code.traits[choice, at], code.trait_amounts[choice, at] = number, amount


@kernel
def bit(flag: bool) -> int:
    """`flag` as an index into a block. In a kernel, `int(flag)` would stay a boolean."""
    return 1 if flag else 0


@kernel
def number_suits(code: Code, view: Table) -> None:
    main = main_suit(view)
    longer, shorter = main ^ 1, main ^ 2
    if _suit_order(view, shorter) > _suit_order(view, longer):
        longer, shorter = shorter, longer
    code.slots[main], code.slots[main ^ 3], code.slots[longer], code.slots[shorter] = 0, 1, 2, 3


@kernel
def _suit_order(view: Table, suit: int) -> int:
    """Ranks two side suits by all that the viewer knows of them, so that their names never do."""
    held = view.hands[view.viewer] >> 6 * suit & 63
    played = all_played(view) >> 6 * suit & 63
    return int(count(held) << 13 | held << 7 | played << 1 | (view.upcard // 6 == suit))


@kernel
def renamed(code: Code, card: int) -> int:
    """`card` with its printed suit renumbered."""
    return int(6 * code.slots[card // 6] + card % 6)


@kernel
def live_cards(view: Table) -> int:
    """Mask of the cards that, for all the viewer knows, can still take a trick."""
    live = deck(view) & ~all_played(view)
    for index in range(view.num_plays - view.trick_size, view.num_plays):
        live |= 1 << view.plays[index]
    if not was_ordered_up(view):
        live &= ~(1 << view.upcard)
    if view.discard != NONE:
        live &= ~(1 << view.discard)
    return live


@kernel
def place(code: Code, card: int, live: int, trump: int) -> int:
    start = PLACE_START[code.slots[suit_of(card, trump)]]
    return int(start) + count(cards_above(card, trump) & live)


@kernel
def describe_side_suit(best_card: int, hand: int, out: int, trump: int) -> tuple[int, int, int]:
    """The suit's cards that are out, our others in it, and those out above our `best_card`."""
    suit, higher = suit_cards(best_card // 6, trump), cards_above(best_card, trump)
    return min(count(out & suit), 3), min(count(hand & suit), 3) - 1, min(count(out & higher), 3)


@kernel
def hand_if_called(view: Table) -> int:
    """The viewer's cards, with the upcard if its own call would give it that."""
    takes_upcard = view.viewer == view.dealer and view.phase == ROUND_1
    return int(view.hands[view.viewer] | bit(takes_upcard) << view.upcard)


@kernel
def trumps_if_called(hand: int, suit: int) -> int:
    """Seven bits: the cards of `hand` printed in `suit`, and then its left bower."""
    return hand >> 6 * suit & 63 | (hand >> 6 * (suit ^ 3) + JACK & 1) << 6


@kernel
def shape_if_called(hand: int, suit: int) -> tuple[int, int]:
    """How many side suits and side aces `hand` would have, if `suit` were trump."""
    side, suits, aces = hand & ~suit_cards(suit, suit), 0, 0
    for other in range(4):
        suits += side >> 6 * other & 63 != 0
        aces += side >> 6 * other + ACE & 1
    return suits, aces


@kernel
def choice_actions(tables: Tables, relative: bool) -> Ints:
    """The action id of each choice at each table or mover's view, padded with NONE."""
    actions = np.empty((len(tables), MAX_CHOICES), np.int64)
    for row in range(len(tables)):
        legal, main = legal_actions(tables[row]), main_suit(tables[row]) * relative
        for choice in range(MAX_CHOICES):
            actions[row, choice] = RENAMED_ACTIONS[main, first(legal)] if legal else NONE
            legal &= legal - 1
    return actions


@kernel
def draw_choice(weights: Floats, row: int, choices: int, draw: float) -> int:
    """One of `choices`, drawn in proportion to `weights[row]` by a `draw` from 0 to 1."""
    total = 0.0
    for choice in range(choices):
        total += weights[row, choice]
    chosen, left = 0, draw * total
    for choice in range(choices):
        chosen = choice if (weights[row, choice] > 0) & (left >= 0) else chosen
        left -= weights[row, choice]
    return chosen
