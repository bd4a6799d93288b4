"""`euchre_env/Euchre-v0` and its native vector form."""

import copy
import pickle
import random
import subprocess
import sys
from collections import defaultdict

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

from euchre_agents import load_bot
from euchre_env import (
    OBSERVATION_LAYOUT,
    BatchEnv,
    DealError,
    EuchreError,
    Game,
    IllegalActionError,
    euchre_v0,
)
from euchre_env.vector_env import EuchreVectorEnv
from playing import masked_choice

ID = "euchre_env/Euchre-v0"
HANDS = ["9c Tc Jc Qc Kc", "9d Td Qd Kd Ad", "Jh Jd Ah Kh Qh", "9s Ts Js Qs Ks"]
DEAL = {"hands": HANDS, "upcard": "9h", "dealer": 1}


class Eager:
    """Calls at once, alone if it may, and notes the seats that it is asked to play."""

    def __init__(self):
        self.seats = set()

    def act(self, view):
        self.seats.add(view.seat)
        return view.legal_actions()[-1]


def play_on(env, seed=0):
    chance, total, over = np.random.default_rng(seed), 0, False
    while not over:
        _, reward, terminated, truncated, info = env.step(masked_choice(env.action_masks(), chance))
        total, over = total + reward, terminated or truncated
    return total, info["score"].tolist()


def test_importing_the_package_registers_it_and_loads_nothing_heavy():
    code = (
        f"import sys, euchre_env, gymnasium; gymnasium.spec('{ID}');"
        "print({'numba', 'torch', 'euchre_agents', 'PIL'} & set(sys.modules));"
        "euchre_env.euchre_v0.env(); import euchre_env.gym_env, euchre_env.vector_env;"
        "print({'torch', 'euchre_agents'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"set()"] * 2


@pytest.mark.filterwarnings("error", "ignore:An illegal action")
def test_check_env():
    check_env(gymnasium.make(ID))


@pytest.mark.parametrize("reward", ["points", "win"])
def test_rewards_add_up_to_the_result(reward):
    env = gymnasium.make(ID, rules="standard", partner="random", reward=reward)

    for seed in range(10):
        env.reset(seed=seed)
        total, (ours, theirs) = play_on(env, seed)
        assert total == (ours - theirs if reward == "points" else np.sign(ours - theirs))
        assert max(ours, theirs) >= 10


def test_points_scored_before_the_first_move_are_paid_with_it():
    env = gymnasium.make(ID, rules="standard", partner=Eager(), opponents=load_bot("rules"))
    _, info = env.reset(seed=0, options=DEAL)

    total, (ours, theirs) = play_on(env)

    assert info["score"][0] >= 4
    assert total == ours - theirs


def test_a_game_in_which_the_learner_has_no_move_is_skipped_unless_scripted():
    env = gymnasium.make(ID, rules={"going_alone": True, "hands": 1}, partner=Eager())

    assert all(env.reset(seed=seed)[1]["action_mask"].any() for seed in range(20))
    with pytest.raises(DealError, match="before seat 0 has a move"):
        env.reset(options=DEAL)


@pytest.mark.parametrize(
    "make", [gymnasium.make, lambda id, **bots: gymnasium.make_vec(id, 8, **bots)]
)
def test_each_bot_keeps_its_seat(make):
    left, partner, right = Eager(), Eager(), Eager()
    env = make(ID, partner=partner, opponents=(left, right))
    env.reset(seed=0)

    for _ in range(20):
        env.step(masked_choice(env.action_masks(), np.random.default_rng(0)))

    assert (left.seats, partner.seats, right.seats) == ({1}, {2}, {3})


@pytest.mark.parametrize("copier", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_from_the_same_position(copier):
    env = gymnasium.make(ID)
    env.reset(seed=0)
    env.step(env.action_masks().argmax())

    assert play_on(copier(env)) == play_on(env)


def test_an_illegal_action_ends_the_episode_or_raises():
    env, strict = gymnasium.make(ID), gymnasium.make(ID, on_illegal="raise")
    for each in (env, strict):
        each.reset(options=DEAL | {"dealer": 3})

    with pytest.warns(UserWarning, match="illegal action"):
        _, reward, terminated, truncated, info = env.step("9c")
    with pytest.raises(IllegalActionError, match="the bidding is not over"):
        strict.step("9c")

    assert (reward, terminated, truncated) == (-11, True, False)
    assert "the bidding is not over" in info["illegal_action"]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step("pass")
    assert not strict.step("pass")[2]


class Counting:
    """A bot with a memory, which notes each hand that it is shown."""

    def __init__(self, log):
        self.log, self.hands = log, 0

    def for_game(self, game, seat):
        return Counting(self.log)

    def act(self, view):
        assert self.hands == view.hands_played
        return view.legal_actions()[-1]

    def hand_over(self, view):
        self.hands += 1
        self.log.append(view.is_over)


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
def test_a_bot_with_a_memory_sees_every_hand_end_and_starts_each_game_afresh(mode):
    log, games = [], 0
    envs = gymnasium.make_vec(ID, 3, mode, rules={"hands": 2}, partner=Counting(log))
    _, infos = envs.reset(seed=0)

    for _ in range(40):
        _, _, terminated, _, infos = envs.step(infos["action_mask"].argmax(axis=1))
        games += terminated.sum()

    assert sum(log) == games > 3


def test_a_bots_illegal_move_is_an_error_and_not_the_learners_penalty():
    class Passer:
        def act(self, view):
            return "pass"

    env = gymnasium.make(ID, opponents=Passer())
    env.reset(options=DEAL | {"dealer": 3})

    with pytest.raises(EuchreError, match=r"Passer played illegally\. Seat 3 cannot play 'pass'"):
        env.step("call h")


@pytest.mark.parametrize(
    ("bots", "message"),
    [
        ({"partner": "rulez"}, "Did you mean 'rules'"),
        ({"partner": Eager}, "is not a bot"),
        ({"opponents": ["rules"] * 3}, "a pair of bots"),
    ],
)
def test_bad_bots(bots, message):
    with pytest.raises(EuchreError, match=message):
        gymnasium.make(ID, **bots)


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
def test_a_finished_table_allows_one_action(mode):
    envs = gymnasium.make_vec(ID, 4, mode, rules={"hands": 1})
    (_, infos), finished = envs.reset(seed=0), 0

    for _ in range(20):
        _, _, ended, _, infos = envs.step(infos["action_mask"].argmax(axis=1))
        assert np.nonzero(infos["action_mask"][ended])[1].tolist() == [24] * ended.sum()
        finished += ended.sum()

    assert finished > 4


@pytest.mark.parametrize(
    "change",
    [
        {"opponents": "club"},
        {"partner": "random", "opponents": ("club", "random")},
        {"rules": "tiny"},
        {"reward": "win"},
        {"suits": "relative"},
    ],
)
@pytest.mark.parametrize("make", [gymnasium.make, lambda id, **kw: gymnasium.make_vec(id, 2, **kw)])
def test_a_changed_argument_plays_as_if_it_had_been_given(make, change):
    def steps(env, **options):
        found = [env.reset(seed=1, options=options)]
        while len(found) < 90 and (np.ndim(found[-1][0]) == 2 or found[-1][2:3] != (True,)):
            found.append(env.step(env.action_masks().argmax(axis=-1)))
        return [pickle.dumps(step[:-1]) for step in found]

    assigned = make(ID)
    before = steps(assigned)
    for name, value in change.items():
        setattr(assigned, name, value)

    assert steps(assigned) == steps(make(ID), **change) == steps(make(ID, **change)) != before


def test_a_game_keeps_its_bots_and_rules_and_autoreset_brings_the_new_ones():
    old, new = Eager(), Eager()
    envs = gymnasium.make_vec(ID, 1, rules={"hands": 2}, opponents=old)
    envs.reset(seed=0)
    envs.opponents, envs.rules = new, "two-handed"

    while not envs.step(envs.action_masks().argmax(axis=1))[2]:
        pass
    assert (old.seats, new.seats) == ({1, 3}, set())
    old.seats.clear()
    for _ in range(9):
        envs.step(envs.action_masks().argmax(axis=1))
    assert (old.seats, new.seats) == (set(), {1})


def test_a_bad_change_is_refused_and_not_kept():
    env, table = gymnasium.make(ID), euchre_v0.raw_env()

    with pytest.raises(EuchreError, match="Did you mean 'club'"):
        env.reset(options={"rules": "standard", "opponents": "clubb"})
    with pytest.raises(EuchreError, match="Make a new environment for mini"):
        table.rules = "mini"
    with pytest.warns(UserWarning, match="Did you mean 'opponents'"):
        env.reset(options={"opponent": "club"})
    table.reset(options={"rules": "standard"})

    assert (env.rules.name, env.opponents, table.game.rules.name) == ("basic", "rules", "standard")


@pytest.mark.parametrize("bot", ["random", "champion-1:temperature=9"])
def test_the_seed_reaches_the_bots_of_a_scripted_deal(bot):
    env = gymnasium.make(ID, partner=bot, opponents=bot)

    def opening(seed):
        return env.reset(seed=seed, options=DEAL | {"dealer": 0})[0].tobytes()

    assert len({opening(seed) for seed in range(12)}) > 2
    assert [opening(seed) for seed in range(12)] == [opening(seed) for seed in range(12)]


@pytest.mark.parametrize("make", [gymnasium.make, lambda id, **kw: gymnasium.make_vec(id, 2, **kw)])
def test_the_seed_reaches_a_bot_that_uses_random_and_leaves_the_callers_draws_alone(make):
    class Whimsical:
        def act(self, view):
            assert view.record["seed"] == 0
            return random.choice(view.legal_actions())

    def episode(own_seed):
        random.seed(own_seed)
        env.reset(seed=5)
        seen = [env.step(env.action_masks().argmax(axis=-1))[0].tobytes() for _ in range(8)]
        assert random.random() == random.Random(own_seed).random()
        return seen

    env = make(ID, rules="two-handed", opponents=Whimsical())

    assert episode(1) == episode(2)


def test_a_sampling_opponent_is_not_one_fixed_strategy_in_a_small_game():
    envs, bids = gymnasium.make_vec(ID, 3000, rules="tiny", opponents="random"), defaultdict(set)

    for seed, observation in enumerate(envs.reset(seed=0)[0]):
        if (game := Game("tiny", seed)).dealer == 0:
            bids[game.hands[1], game.upcard].add(observation[OBSERVATION_LAYOUT["passes"]].sum())

    assert np.mean([len(made) > 1 for made in bids.values()]) > 0.7


def both_forms(mode, **arguments):
    native = gymnasium.make_vec(ID, 4, autoreset_mode=mode, **arguments)
    plain = gymnasium.make_vec(ID, 4, "sync", {"autoreset_mode": mode}, **arguments)
    return native, plain


def where_present(infos):
    """Vector infos as lists, without the filler that their masks mark as absent."""
    return {
        key: where_present(value) if isinstance(value, dict) else list(value[infos[f"_{key}"]])
        for key, value in infos.items()
        if key[0] != "_"
    }


def assert_alike(ours, theirs):
    assert data_equivalence(ours[:-1], theirs[:-1], exact=True)
    np.testing.assert_equal(where_present(ours[-1]), where_present(theirs[-1]))


@pytest.mark.filterwarnings("ignore:An illegal action")
@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize(
    "arguments",
    [
        {"rules": {"target_score": 3}},
        {"rules": {"target_score": 2}, "max_episode_steps": 9, "suits": "relative"},
        {"rules": {"going_alone": True, "hands": 1}, "partner": "random", "reward": "win"},
        {"rules": {"players": 2, "hands": 1}, "opponents": "random"},
    ],
)
def test_the_native_vector_form_matches_gymnasiums_own(mode, arguments):
    native, plain = both_forms(mode, **arguments)
    chance, episodes = np.random.default_rng(0), 0
    assert type(native).__name__ == "EuchreVectorEnv"
    assert native.metadata["autoreset_mode"] == mode
    assert_alike(native.reset(seed=3), plain.reset(seed=3))

    for number in range(100):
        actions = masked_choice(native.action_masks(), chance)
        if number % 25 == 0:
            actions[1] = native.action_masks()[1].argmin()
        result = native.step(actions)
        assert_alike(result, plain.step(actions))
        assert result[0] in native.observation_space
        episodes += (ended := result[2] | result[3]).sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            fresh = [env.reset(options={"reset_mask": ended}) for env in (native, plain)]
            assert (fresh[0][0] == fresh[1][0]).all()
    assert episodes > 15


def test_both_forms_truncate_a_game_of_passes():
    class Passer:
        def act(self, view):
            return 24

    native, plain = both_forms(AutoresetMode.NEXT_STEP, partner=Passer(), opponents=Passer())
    assert_alike(native.reset(seed=[1, 5, 9, 2]), plain.reset(seed=[1, 5, 9, 2]))

    for _ in range(100):
        assert_alike(result := native.step([24] * 4), plain.step([24] * 4))

    assert result[3].all() and not result[2].any()


def test_the_vector_form_works_under_gymnasiums_wrappers():
    env = gymnasium.make_vec(ID, 16, rules={"hands": 1})
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    chance, (_, info) = np.random.default_rng(0), env.reset(seed=0)

    while "episode" not in info:
        *_, info = env.step(masked_choice(info["action_mask"], chance))

    ended = info["_episode"]
    assert (info["episode"]["r"][ended] == -np.diff(info["score"][ended])[:, 0]).all()


def test_the_vector_form_refuses_bad_input_and_changes_nothing():
    env = gymnasium.make_vec(ID, 2, on_illegal="raise")
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([24, 24])
    env.reset(seed=0)
    masks = env.action_masks()

    with pytest.raises(IllegalActionError, match="Table 1"):
        env.step([masks[0].argmax(), masks[1].argmin()])
    with pytest.raises(DealError, match="each of 2"):
        env.reset(seed=[1])
    with pytest.raises(DealError, match="vectorization_mode='sync'"):
        env.reset(options=DEAL)
    with pytest.raises(EuchreError, match="Choose from: ansi, rgb_array"):
        gymnasium.make_vec(ID, 2, render_mode="human")

    assert (env.action_masks() == masks).all()
    env.step(masks.argmax(axis=1))


@pytest.mark.parametrize(
    "make",
    [
        euchre_v0.parallel_env,
        lambda: gymnasium.make(ID),
        lambda: gymnasium.make_vec(ID, 2),
        lambda: BatchEnv(2),
    ],
)
def test_copies_of_an_environment_that_was_never_reset_deal_different_games(make):
    pickled = pickle.dumps(make())
    copies = [pickle.loads(pickled) for _ in range(4)]

    deals = {pickle.dumps([env.reset()[0] for _ in range(3)]) for env in copies}

    assert len(deals) == 4


def test_the_vector_form_has_what_gymnasiums_own_have():
    envs = gymnasium.make_vec(ID, 2, autoreset_mode=AutoresetMode.SAME_STEP)
    envs.reset(seed=7)

    assert envs.autoreset_mode == AutoresetMode.SAME_STEP
    assert envs.np_random_seed == 7
    assert envs.np_random.random() == np.random.default_rng(7).random()
    with pytest.raises(EuchreError, match="max_episode_steps must be a whole number"):
        gymnasium.make_vec(ID, 2, max_episode_steps=0)


@pytest.mark.parametrize("bad", [{"num_envs": 0}, {"autoreset_mode": "x"}, {"rules": "x"}])
def test_a_vector_form_that_was_refused_can_be_closed_as_gymnasium_1_1_does(bad):
    env = EuchreVectorEnv.__new__(EuchreVectorEnv)
    with pytest.raises(EuchreError):
        env.__init__(**bad)

    env.close()

    assert env.closed
