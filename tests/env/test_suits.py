"""`suits="relative"`: the same games, with suits counted from trump."""

import gymnasium
import numpy as np
import pytest

from euchre_agents import load_bot
from euchre_env import OBSERVATION_LAYOUT, STATE_LAYOUT, BatchEnv, EuchreError, euchre_v0
from playing import RULE_MIXES, masked_choice

ID = "euchre_env/Euchre-v0"
BY_CARD = ["hand", "played_by", "trick_number", "current_trick", "upcard", "discard"]
BY_CARD += ["other_hands", "dealer_discard"]
BY_SUIT = ["voids", "trump", "led_suit"]
HANDS = ["Jh Jd Ah Kh Qh", "9c Tc Jc Qc Kc", "9d Td Qd Kd Ad", "9s Ts Js Qs Ks"]
DEAL = {"hands": HANDS, "upcard": "9h", "dealer": 3}


def main_suit(seen):
    trump, upcard = seen[OBSERVATION_LAYOUT["trump"]], seen[OBSERVATION_LAYOUT["upcard"]]
    return trump.argmax() if trump.any() else upcard.argmax() // 6


def action_order(seen):
    """Written apart from the engine: the absolute id of each relative one."""
    suits = np.arange(4) ^ main_suit(seen)
    return np.r_[np.arange(24).reshape(4, 6)[suits].ravel(), 24, 25 + suits, 29 + suits]


def renamed(seen):
    """An absolute observation or state as a relative one."""
    suits, result = np.arange(4) ^ main_suit(seen), seen.copy()
    for name in BY_CARD + BY_SUIT:
        part = STATE_LAYOUT[name]
        result[part] = seen[part].reshape(-1, 4, 6 if name in BY_CARD else 1)[:, suits].ravel()
    return result


def assert_renamed(seen, mask, relative_seen, relative_mask):
    assert (relative_seen == renamed(seen)).all()
    assert (relative_mask == mask[action_order(seen)]).all()


def choose(seen, relative_mask, chance):
    """One move, by its absolute and its relative id. It passes often, to reach round 2."""
    move = (
        24 if relative_mask[24] and chance.random() < 0.7 else masked_choice(relative_mask, chance)
    )
    return action_order(seen)[move], move


def test_batch_env():
    envs = [BatchEnv(16, RULE_MIXES[::6], 0, suits=suits) for suits in ("absolute", "relative")]
    chance, (plain, relative) = np.random.default_rng(0), [env.reset() for env in envs]

    for _ in range(60):
        for row in zip(envs[0].state(), plain[1], envs[1].state(), relative[1], strict=True):
            assert_renamed(*row)
        assert (relative.observations == envs[1].state()[:, :288]).all()
        moves = [choose(*row, chance) for row in zip(plain[0], relative[1], strict=True)]
        plain, relative = map(BatchEnv.step, envs, np.transpose(moves))
        assert (plain.rewards == relative.rewards).all()

    assert (envs[0].tables == envs[1].tables).all()


def test_so_many_tables_that_rows_are_streamed():
    plain, relative = (BatchEnv(4096, seed=0, suits=s).reset() for s in ("absolute", "relative"))

    for row in range(0, 4096, 97):
        assert_renamed(plain[0][row], plain[1][row], relative[0][row], relative[1][row])


def test_a_bot_plays_a_relative_batch_from_its_views():
    env, bot, rows = BatchEnv(32, "tournament", 0, suits="relative"), load_bot("club"), [30, 2]

    for _ in range(40):
        env.move(rows, bot.act_batch(env.views(rows)))
        env.deal()
        env.step(bot.act_batch(env.views()))
        assert (env.views()["trump"] <= 0).all()


def test_pettingzoo():
    plain, relative = (euchre_v0.env("tournament", suits=s) for s in ("absolute", " Relative"))
    chance = np.random.default_rng(0)
    plain.reset(seed=0), relative.reset(seed=0)

    while not plain.game.is_over:
        for agent in plain.agents:
            assert_renamed(*plain.observe(agent).values(), *relative.observe(agent).values())
        assert (relative.state() == renamed(plain.state())).all()
        move, same = choose(plain.state(), relative.last()[0]["action_mask"], chance)
        plain.step(move), relative.step(same)

    assert relative.game.score == plain.game.score


def test_words_and_errors_name_the_real_cards():
    env = euchre_v0.env(suits="relative", on_illegal="raise")
    env.reset(options=DEAL)

    with pytest.raises(EuchreError, match="cannot play 'call d'"):
        env.step(28)  # the other suit of the upcard's colour
    env.step("call h")

    assert env.game.trump == 2


def test_gymnasium():
    plain, relative = (gymnasium.make(ID, suits=suits) for suits in ("absolute", "relative"))
    chance, over = np.random.default_rng(0), False
    (seen, _), (relative_seen, _) = plain.reset(seed=0), relative.reset(seed=0)

    while not over:
        assert_renamed(seen, plain.action_masks(), relative_seen, relative.action_masks())
        move, same = choose(seen, relative.action_masks(), chance)
        (seen, reward, over, *_), (relative_seen, paid, *_) = plain.step(move), relative.step(same)
        assert reward == paid


def test_a_misspelt_choice():
    for make in (euchre_v0.env, lambda **options: BatchEnv(1, **options)):
        with pytest.raises(EuchreError, match="Did you mean 'relative'"):
            make(suits="relativ")
