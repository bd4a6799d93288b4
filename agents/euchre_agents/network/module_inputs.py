"""Kernels for a user's module: the inputs that it can ask for, and the reading of its logits."""

import numpy as np
from numpy.typing import NDArray

from euchre_agents.network.code import Codes
from euchre_env.engine.cards import CALL, CALL_ALONE, NONE, PASS
from euchre_env.engine.jit import kernel
from euchre_env.engine.observation import OBSERVATION_LAYOUT, OBSERVATION_SIZE, write_observation
from euchre_env.engine.table import MAX_PASSES, MAX_PLAYS, Floats, Ints, Tables, is_alone, place_of

HISTORY_LENGTH = MAX_PASSES + 1 + MAX_PLAYS  # the bids, a discard and the cards
# Up to here an observation's numbers are whole fifths, from 0 to 1. Those after it are any size.
FIFTHS = OBSERVATION_LAYOUT["score"].start


@kernel
def compact_observations(views: Tables) -> NDArray[np.uint8]:
    """In under a third of the bytes, for a GPU: the fifths as counts, and the rest as they are."""
    out = np.empty((len(views), FIFTHS + 4 * (OBSERVATION_SIZE - FIFTHS)), np.uint8)
    observation = np.empty((1, OBSERVATION_SIZE), np.float32)
    for row in range(len(views)):
        write_observation(views[row], int(views[row].viewer), observation, 0)
        for column in range(FIFTHS):
            out[row, column] = 5 * observation[0, column] + 0.5
        for at, byte in enumerate(observation[0, FIFTHS:].view(np.uint8)):
            out[row, FIFTHS + at] = byte
    return out


@kernel
def histories(views: Tables) -> Ints:
    """Each view's moves in order, as (seat counted from the viewer, action id), then NONE."""
    moves = np.full((len(views), HISTORY_LENGTH, 2), NONE, np.int64)
    for row in range(len(views)):
        view, size = views[row], int(views[row].passes)
        seats, actions = moves[row, :, 0], moves[row, :, 1]
        for turn in range(size):
            seats[turn], actions[turn] = place_of(view, view.dealer + 1 + turn, view.viewer), PASS
        if view.maker != NONE:
            seats[size] = place_of(view, view.maker, view.viewer)
            actions[size] = (CALL_ALONE if is_alone(view) else CALL) + view.trump
            size += 1
        if view.discard != NONE:  # only the dealer's view has it
            seats[size], actions[size] = 0, view.discard
            size += 1
        for at in range(view.num_plays):
            seats[size + at] = place_of(view, view.players[at], view.viewer)
            actions[size + at] = view.plays[at]
    return moves


@kernel
def flat_features(
    codes: Codes, actions: Ints, traits_a_move: int
) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
    """The fields of `Features`. `actions` has the id of each choice of each code."""
    num_inputs = num_moves = 0
    for row in range(len(codes)):
        num_inputs += codes[row].size
        num_moves += codes[row].choices
    inputs, offsets = np.empty(num_inputs, np.int64), np.empty(len(codes), np.int64)
    moves, traits = np.empty((3, num_moves), np.int64), np.empty((num_moves, traits_a_move), "i8")
    start = move = 0
    for row in range(len(codes)):
        code, offsets[row] = codes[row], start
        for at in range(code.size):
            inputs[start + at] = code.inputs[at]
        start += code.size
        for choice in range(code.choices):
            moves[0, move], moves[1, move] = row, actions[row, choice]
            moves[2, move] = code.outputs[choice]
            for at in range(traits_a_move):
                traits[move, at] = code.traits[choice, at]
            move += 1
    return inputs, offsets, moves[0], moves[1], moves[2], traits


@kernel
def softmax_of_choices(logits: Floats, actions: Ints) -> Floats:
    """The softmax over each row's `actions`, whose padding is NONE and gets zeros."""
    out = np.zeros(actions.shape, np.float32)
    for row in range(len(actions)):
        choices, top, total = 0, np.float32(-np.inf), np.float32(0)
        while choices < actions.shape[1] and actions[row, choices] != NONE:
            top = max(top, logits[row, actions[row, choices]])
            choices += 1
        for choice in range(choices):
            out[row, choice] = np.exp(logits[row, actions[row, choice]] - top)
            total += out[row, choice]
        for choice in range(choices):
            out[row, choice] /= total
    return out
