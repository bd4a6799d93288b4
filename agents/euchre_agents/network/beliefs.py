"""Inputs for who holds what, from a second network that learns to tell from the play so far.

That *belief network* is a built-in network whose outputs are facts about the other three hands. It
is asked only about the facts that the rules leave open, and only after the first trick: before
that there is little to go on. Its chances become inputs to the policy, and traits of each move.
"""

import numpy as np

from euchre_agents.network.code import (
    MAX_QUESTIONS,
    TRAITS_A_MOVE,
    Blocks,
    Code,
    Codes,
    add_amount,
    bit,
    live_cards,
    place,
    set_trait,
)
from euchre_agents.network.layers import STATE_VALUE, Layers, logits_of
from euchre_agents.network.stakes import NUM_STAKE_INPUTS, NUM_STAKE_TRAITS
from euchre_env.engine.bits import first
from euchre_env.engine.cards import NUM_SUITS, cards_above, suit_cards, suit_of
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Floats, Ints, Table, Tables, num_players, seat_at
from euchre_env.engine.views import may_hold

# The facts, numbered after the outputs for moves. Seats are the mover's left, partner and right.
_facts = Blocks(STATE_VALUE + 1)
_HOLDS = _facts.take(3, 24)  # seat, place
_HAS_SUIT = _facts.take(3, 4)
_CAN_RUFF = _facts.take(3, 4)  # void in the suit, and holding a trump
_NUM_READ = _facts.size  # those before are inputs; the rest are only traits
_OVERTAKES = _facts.take(3, 24)  # holds a higher card in the suit of our card at this place
NUM_FACTS = _facts.size

_blocks = Blocks(NUM_STAKE_INPUTS)
_FACT = _blocks.take(_NUM_READ)
NUM_BELIEF_INPUTS = _blocks.size

_blocks = Blocks(NUM_STAKE_TRAITS)
_THREAT = _blocks.take(3, 2, 3, 5)  # (lead, follow, renounce), trump or not, seat, which fact
NUM_BELIEF_TRAITS = _blocks.size

_AT_ONCE = 32  # positions, so that their questions stay in the cache
_CERTAIN = 3  # the amount of a certain fact. Above 1, the policy learns to use beliefs sooner.


@kernel
def add_beliefs(views: Tables, codes: Codes, network: Layers) -> None:
    late = late_rows(views)
    for start in range(0, len(late), _AT_ONCE):
        rows = late[start : start + _AT_ONCE]
        questions = ask(views, codes, rows)
        _tell(views, codes, rows, questions, logits_of(questions, network, MAX_QUESTIONS))


@kernel
def late_rows(views: Tables) -> Ints:
    """Which of `views` the belief network is asked about."""
    rows, size = np.empty(len(views), np.int64), 0
    for row in range(len(views)):
        rows[size] = row
        size += views[row].tricks[0] + views[row].tricks[1] > 0
    return rows[:size]


@kernel
def ask(views: Tables, codes: Codes, rows: Ints) -> Codes:
    """For each of `rows`, a code with the same inputs, whose choices are the open facts."""
    questions = np.empty(len(rows), codes.dtype)
    for index, row in enumerate(rows):
        view, code, question = views[row], codes[row], questions[index]
        question.size, question.choices = code.size, 0
        for at in range(code.size):
            question.inputs[at], question.amounts[at] = code.inputs[at], code.amounts[at]
        for at in range(MAX_QUESTIONS):
            question.outputs[at] = 0
        live = live_cards(view)
        for other in range(num_players(view) - 1):
            _ask_of_seat(view, code, live, other, question)
    return questions


@kernel
def _ask_of_seat(view: Table, code: Code, live: int, other: int, question: Code) -> None:
    possible = cards = may_hold(view, seat_at(view, 1 + other, view.viewer))
    trump = view.trump
    while cards:
        _ask_if(question, _HOLDS[other, place(code, first(cards), live, trump)], 1)
        cards &= cards - 1
    for suit in range(NUM_SUITS):
        slot = code.slots[suit]
        _ask_if(question, _HAS_SUIT[other, slot], possible & suit_cards(suit, trump))
        if suit != trump:
            _ask_if(question, _CAN_RUFF[other, slot], possible & suit_cards(trump, trump))
    for choice in range(code.choices):
        higher = possible & cards_above(code.actions[choice], trump)
        _ask_if(question, _OVERTAKES[other, code.outputs[choice]], higher)


@kernel
def _ask_if(question: Code, fact: int, cards: int) -> None:
    """Ask about `fact` if there are any `cards` that would make it true."""
    if cards:
        question.outputs[question.choices] = fact
        question.choices += 1


@kernel
def _tell(views: Tables, codes: Codes, rows: Ints, questions: Codes, logits: Floats) -> None:
    """Add the belief network's answers to the codes that it was asked about."""
    amounts = np.empty(NUM_FACTS, np.float32)
    for index, row in enumerate(rows):
        code, question = codes[row], questions[index]
        amounts[:] = 0
        for at in range(question.choices):
            fact = question.outputs[at]
            amounts[fact] = _CERTAIN / (1 + np.exp(-logits[index, at]))
            if fact < _NUM_READ:
                add_amount(code, _FACT[fact], amounts[fact])
        for choice in range(code.choices):
            _describe_threats(views[row], code, choice, amounts)


@kernel
def _describe_threats(view: Table, code: Code, choice: int, amounts: Floats) -> None:
    """What each seat can do about this card, and about the suit led or else a lead of trump."""
    suit = suit_of(code.actions[choice], view.trump)
    led = view.led_suit if view.trick_size else view.trump
    threats = _THREAT[bit(view.trick_size > 0) * (1 + bit(suit != led)), bit(suit == view.trump)]
    for other in range(3):
        facts = (
            _OVERTAKES[other, code.outputs[choice]],
            _HAS_SUIT[other, code.slots[suit]],
            _CAN_RUFF[other, code.slots[suit]],
            _HAS_SUIT[other, code.slots[led]],
            _CAN_RUFF[other, code.slots[led]],
        )
        for which, fact in enumerate(facts):
            at = TRAITS_A_MOVE + len(facts) * other + which
            set_trait(code, choice, at, threats[other, which], amounts[fact])


@kernel
def answers(tables: Tables, views: Tables, codes: Codes, questions: Codes) -> Floats:
    """1 for each question that is true of the whole table, else 0. All rows must be late."""
    found = np.zeros((len(tables), MAX_QUESTIONS), np.float32)
    is_true = np.empty(NUM_FACTS, np.bool_)
    for row in range(len(tables)):
        code, live, trump = codes[row], live_cards(views[row]), views[row].trump
        is_true[:] = False
        for other in range(3):
            seat = seat_at(views[row], 1 + other, views[row].viewer)
            hand = cards = int(tables[row].hands[seat])
            while cards:
                is_true[_HOLDS[other, place(code, first(cards), live, trump)]] = True
                cards &= cards - 1
            for suit in range(NUM_SUITS):
                has_suit, slot = hand & suit_cards(suit, trump) != 0, code.slots[suit]
                is_true[_HAS_SUIT[other, slot]] = has_suit
                is_true[_CAN_RUFF[other, slot]] = not has_suit and hand & suit_cards(trump, trump)
            for choice in range(code.choices):
                higher = hand & cards_above(code.actions[choice], trump)
                is_true[_OVERTAKES[other, code.outputs[choice]]] = higher != 0
        for at in range(questions[row].choices):
            found[row, at] = is_true[questions[row].outputs[at]]
    return found
