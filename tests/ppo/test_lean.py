"""The lean inputs: that they stay in bounds, name no side suit, and never change."""

import zlib

import numpy as np
import pytest

from euchre_agents.bots.sampling import RandomBot
from euchre_agents.network.inputs import LEAN
from euchre_env import PASS, BatchEnv, parse_action
from euchre_env.engine.batch import legal_masks
from playing import RULE_MIXES, SMALL_MIXES, deal, play

CALLED = "pass,pass,pass,pass,call h"


def random_views():
    """From random play under every mix of house rules and every size of game."""
    mixes = 8 * [*RULE_MIXES, *SMALL_MIXES]
    env, views = BatchEnv(len(mixes), mixes, seed=0), []
    env.reset()
    for _ in range(60):
        views.append(env.views())
        passing = (legal_masks(views[-1]) >> PASS & 1) & (
            views[-1]["passes"] < np.arange(len(mixes)) % 9
        )
        env.step(np.where(passing, PASS, RandomBot().act_batch(views[-1])))
    return np.concatenate(views, dtype=views[0].dtype)


@pytest.fixture(scope="module")
def listed():
    codes = LEAN.encode(random_views())
    inputs = np.where(np.arange(100) < codes["size"][:, None], codes["inputs"], 0)
    return inputs, codes["traits"][np.arange(7) < codes["choices"][:, None]]


def described(game):
    """The position's inputs, and each legal card's traits."""
    code = LEAN.encode(game.view(game.to_act).record.copy())[0]
    traits = dict(zip(code["actions"][: code["choices"]], code["traits"].tolist(), strict=False))
    return sorted(code["inputs"][: code["size"]]), lambda card: traits[parse_action(card)]


def test_stored_weights_get_the_inputs_that_they_learned_from(listed):
    inputs, traits = listed

    assert inputs.max() < LEAN.num_inputs and traits.max() < LEAN.num_traits
    assert [zlib.crc32(part.tobytes()) for part in listed] == [2441173172, 604680106]


def test_exchanging_side_suits_changes_nothing_and_a_weaker_winning_card_does():
    def after(lead, hand, others):
        return described(play(deal(others, hand, upcard="9d"), f"{CALLED},{lead}"))

    inputs, traits = after("Ac", "As 9s Jh Jd Kh", "Ac Tc Ah Qh Th")
    twin_inputs, twin_traits = after("As", "Ac 9c Jh Jd Kh", "As Ts Ah Qh Th")

    assert inputs == twin_inputs and traits("9s") == twin_traits("9c") != twin_traits("Ac")
    assert inputs != after("Tc", "As 9s Jh Jd Kh", "Ac Tc Ah Qh Th")[0]
