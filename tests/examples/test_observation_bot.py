"""A policy of observations, as a bot."""

import copy
import time

import numpy as np
import pytest

from euchre_agents import load_bot
from euchre_agents.arena.match import play_match
from euchre_agents.bots.observing import ObservationBot
from euchre_env import OBSERVATION_SIZE, EuchreError, Game, action_name, euchre_v0

WEIGHTS = np.random.default_rng(0).integers(-9, 9, (OBSERVATION_SIZE, 33))


def linear(observation, mask):
    """Works on one observation or on many, in whole numbers so that both agree exactly."""
    return np.where(mask, np.rint(10 * observation).astype(int) @ WEIGHTS, -(10**9)).argmax(axis=-1)


@pytest.mark.parametrize("batched", [False, True])
def test_the_bot_moves_as_its_policy_does_in_the_environment(batched):
    env, bot = euchre_v0.raw_env("tournament"), copy.deepcopy(ObservationBot(linear, batched))
    env.reset(seed=0)

    while not env.game.is_over:
        seen = env.last()[0]
        action = linear(seen["observation"], seen["action_mask"])
        assert bot.act(env.game.view(env.game.to_act)) == action
        env.step(action)


def test_the_policy_is_never_called_from_two_threads_at_once():
    inside, most = [], []

    def slow(observations, masks):
        inside.append(1)
        time.sleep(0.0005)
        most.append(len(inside))
        inside.pop()
        return linear(observations, masks)

    play_match(
        ObservationBot(slow, True), load_bot("random"), 8, {"hands": 2}, threads=2, batch_size=2
    )

    assert max(most) == 1


@pytest.mark.parametrize(
    ("policy", "batched", "message"),
    [
        (lambda observation, mask: 0, False, "cannot play '9c'"),
        (lambda observation, mask: 1.5, False, "whole numbers"),
        (lambda observation, mask: (24, None), False, "shape"),
        (lambda observations, masks: 24, True, "shape"),
        ("model.zip", False, "A policy is a function"),
    ],
)
def test_a_faulty_policy_stops_the_match_with_the_cause(policy, batched, message):
    with pytest.raises(EuchreError, match=message):
        play_match(ObservationBot(policy, batched), load_bot("random"), 4, threads=1)


@pytest.mark.parametrize("batched", [False, True])
def test_with_relative_suits_it_plays_alike_whatever_the_suits_are_called(batched):
    bot = copy.deepcopy(ObservationBot(linear, batched, suits="relative"))
    hands = ["Jh Ah Kh As 9c", "Jd Ac Kc Td 9s", "Th Qc Ad Kd Ts", "Qh Jc Qd Ks Qs"]
    swap = str.maketrans("cdhs", "hscd")  # the upcard's suit becomes clubs, and colours stay paired
    hearts = Game.from_deal(hands, "9h", 3, rules="tournament")
    clubs = Game.from_deal([hand.translate(swap) for hand in hands], "9c", 3, rules="tournament")
    hearts.apply("call h")
    clubs.apply("call c")

    while not hearts.history:
        plain = ObservationBot(linear).act(clubs.view(clubs.to_act))
        move = bot.act(hearts.view(hearts.to_act))
        assert action_name(move).translate(swap) == action_name(plain)
        hearts.apply(move)
        clubs.apply(plain)
