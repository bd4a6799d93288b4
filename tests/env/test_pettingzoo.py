"""`euchre_v0`: PettingZoo's own tests, and the faults that they would not notice."""

import copy
import pickle
from collections import Counter
from operator import attrgetter, methodcaller

import numpy as np
import pettingzoo
import pettingzoo.test as conformance
import pytest
from pettingzoo.test.state_test import state_test
from pettingzoo.utils import wrappers

from euchre_env import DealError, EuchreError, Game, IllegalActionError, Rules, euchre_v0
from playing import masked_choice

# PettingZoo exempts its own masked games from these, by name.
pytestmark = [
    pytest.mark.filterwarnings("ignore:Observation is not a NumPy array"),
    pytest.mark.filterwarnings("ignore:Observation space for each agent probably"),
]
AGENTS = [f"player_{seat}" for seat in range(4)]
HANDS = ["Jh Jd Ah Kh Qh", "9c Tc Jc Qc Kc", "9d Td Qd Kd Ad", "9s Ts Js Qs Ks"]
DEAL = {"hands": HANDS, "upcard": "9h", "dealer": 3}


def play_on(env, seed=0, choose=masked_choice):
    """Finish the episode, and return the sum of each agent's `last()` rewards."""
    chance, totals = np.random.default_rng(seed), Counter()
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        totals[agent] += reward
        env.step(None if terminated or truncated else choose(seen["action_mask"], chance))
    return [totals[agent] for agent in AGENTS]


def started(seed=0, options=None, make=euchre_v0.env, **arguments):
    env = make(**arguments)
    env.reset(seed=seed, options=options)
    return env


@pytest.mark.parametrize("make", [euchre_v0.env, euchre_v0.raw_env])
@pytest.mark.parametrize("rules", ["basic", "tournament", Rules(going_alone=True, hands=1)])
def test_api(make, rules):
    conformance.api_test(make(rules), num_cycles=200)


def test_seeding():
    conformance.seed_test(euchre_v0.env)


def test_rendering():
    conformance.render_test(euchre_v0.env)


@pytest.mark.filterwarnings("ignore:An illegal action")
def test_state():
    state_test(euchre_v0.env(), euchre_v0.parallel_env())


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry")
def test_the_registry():
    env = pettingzoo.make("aec", "euchre_env/euchre_v0", rules="tournament")

    assert env.unwrapped.rules == Rules.preset("tournament")
    conformance.parallel_api_test(pettingzoo.make("parallel", "euchre_env/euchre-v0"))


def test_the_parallel_conversion_plays_the_same_game():
    expected = play_on(started(3))
    env, chance, totals = euchre_v0.parallel_env(), np.random.default_rng(0), Counter()

    seen, _ = env.reset(seed=3)
    while env.agents:
        (mover,) = [agent for agent in env.agents if seen[agent]["action_mask"].any()]
        action = masked_choice(seen[mover]["action_mask"], chance)
        seen, rewards, *_ = env.step(dict.fromkeys(env.agents, 0) | {mover: action})
        totals.update(rewards)

    assert [totals[agent] for agent in AGENTS] == expected


def test_the_usual_wrappers():
    def wrapped():
        env = wrappers.CaptureStdoutWrapper(euchre_v0.raw_env(render_mode="human"))
        env = wrappers.AssertOutOfBoundsWrapper(wrappers.TerminateIllegalWrapper(env, -1))
        return wrappers.OrderEnforcingWrapper(env)

    env = started(make=wrapped)
    assert "Upcard" in env.render()
    assert play_on(env) == play_on(started())
    env.reset()
    offender = AGENTS.index(env.agent_selection)
    env.step(0)
    assert play_on(env)[offender] == -1


def test_the_wrapper_for_several_episodes():
    env, seeds = wrappers.MultiEpisodeEnv(euchre_v0.env({"hands": 1}), 3), set()
    env.reset(seed=0)

    for _ in env.agent_iter():
        seen, _, terminated, truncated, _ = env.last()
        seeds.add(env.unwrapped.game.seed)
        env.step(None if terminated or truncated else seen["action_mask"].argmax())

    assert len(seeds) == 3


@pytest.mark.parametrize("rules", ["basic", "tournament", {"going_alone": True, "hands": 2}])
@pytest.mark.parametrize("reward", ["points", "win"])
def test_each_agents_rewards_add_up_to_its_teams_result(rules, reward):
    for seed in range(8):
        env = started(seed, rules=rules, reward=reward)

        totals = play_on(env, seed)

        lead = env.unwrapped.game.score[0] - env.unwrapped.game.score[1]
        result = lead if reward == "points" else np.sign(lead)
        assert totals == [result, -result, result, -result]


def test_a_loners_partner_is_skipped_but_stays_and_is_paid():
    env = started(options=DEAL, rules="standard")
    env.step("call h alone")

    while not env.unwrapped.game.history:
        assert env.agent_selection != "player_2" and env.agents == AGENTS
        assert not any(env.rewards.values())
        env.step(env.unwrapped.game.legal_actions()[0])

    assert list(env.rewards.values()) == [4, -4, 4, -4]


def test_only_the_mover_has_a_mask_and_infos_hold_nothing():
    env = started(rules="tournament")

    for _ in range(60):
        movers = [agent for agent in AGENTS if env.observe(agent)["action_mask"].any()]
        assert movers == [env.agent_selection]
        assert not any(env.infos.values())
        env.step(env.unwrapped.game.legal_actions()[0])


def test_observations_share_no_memory():
    env = started()

    first, second = env.last()[0], env.last()[0]

    assert not any(np.shares_memory(first[key], second[key]) for key in first)


def test_players_who_always_pass_are_truncated():
    env = started(reward="win")

    for _ in range(400):
        env.step("pass")

    assert all(env.truncations.values()) and not any(env.terminations.values())
    assert play_on(env) == [0, 0, 0, 0]


def test_a_seeded_reset_keeps_its_options_and_its_later_deals():
    game = started(5, DEAL | {"score": (3, 9), "unknown": 1}).unwrapped.game
    plain = Game(seed=5)

    assert (game.hands, game.dealer, game.score) == (Game.from_deal(**DEAL).hands, 3, (3, 9))
    for _ in range(8):
        game.apply("pass")
        plain.apply("pass")
    assert game.hands == plain.hands


def test_a_misspelt_option_is_pointed_out():
    with pytest.warns(UserWarning, match="Did you mean 'dealer'"):
        started(options={"dealr": 1})


def test_resets_without_a_seed_follow_from_the_last_seed():
    one, other = started(1), started(1)
    first = one.unwrapped.game.hands
    play_on(one)

    one.reset()
    other.reset()

    assert one.unwrapped.game.hands == other.unwrapped.game.hands != first


def test_a_bad_reset_changes_nothing():
    env = started()
    env.step("pass")

    with pytest.raises(DealError, match="dealt twice"):
        env.reset(seed=9, options=DEAL | {"upcard": "Jh"})

    assert (env.unwrapped.game.seed, len(env.unwrapped.game.bids)) == (0, 1)


@pytest.mark.parametrize("make", [euchre_v0.env, euchre_v0.raw_env])
@pytest.mark.parametrize("copier", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_from_the_same_position(make, copier):
    env = started(make=make, rules="tournament")
    while not env.unwrapped.game.history:
        env.step(env.unwrapped.game.legal_actions()[-1])

    twin = copier(env)

    assert play_on(twin) == play_on(env)
    assert twin.unwrapped.game.score == env.unwrapped.game.score


@pytest.mark.parametrize(
    ("arguments", "penalty"),
    [({}, 8), ({"rules": "standard"}, 10), ({"rules": {"hands": 3}}, 6), ({"reward": "win"}, 1)],
)
def test_an_illegal_action_forfeits_all_that_its_team_could_still_lose(arguments, penalty):
    env = started(options=DEAL | {"score": (3, 0)}, **arguments)
    env.step("pass")

    with pytest.warns(UserWarning, match="on_illegal='raise'"):
        env.step("9c")

    assert ["illegal_action" in env.infos[agent] for agent in AGENTS] == [0, 1, 0, 0]
    assert "the bidding is not over" in env.infos["player_1"]["illegal_action"]
    assert not env.last()[0]["action_mask"].any()
    assert play_on(env) == [penalty, -penalty, penalty, -penalty]
    env.reset(seed=0)
    assert play_on(env) == play_on(started(**arguments))


@pytest.mark.parametrize(
    ("on_illegal", "action"),
    [("raise", 0), ("penalize", 33), ("penalize", None), ("penalize", "x")],
)
def test_a_refused_action_changes_nothing(on_illegal, action):
    env = started(make=euchre_v0.raw_env, on_illegal=on_illegal)
    while not env.game.history:  # so that a reward is waiting
        env.step(env.game.legal_actions()[-1])
    before = pickle.dumps(env)

    with pytest.raises(IllegalActionError):
        env.step(action)

    assert pickle.dumps(env) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rules": "basik"}, "Did you mean 'basic'"),
        ({"reward": "point"}, "Did you mean 'points'"),
        ({"on_illegal": None}, "Choose from: penalize, raise"),
        ({"render_mode": "rgb"}, "render_mode"),
        ({"render_seat": 4}, "0, 1, 2 or 3"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(EuchreError, match=message):
        euchre_v0.env(**arguments)


def test_calls_out_of_order():
    with pytest.raises(IllegalActionError, match="Call reset"):
        euchre_v0.raw_env().step("pass")
    with pytest.raises(EuchreError, match="Unknown agent"):
        started().observe("north")


def outcome(call, env):
    try:
        return repr(call(env))
    except (AssertionError, AttributeError, KeyError) as error:
        return type(error), str(error)


ORDERED_CALLS = [
    *map(attrgetter, ["agents", "agent_selection", "rewards", "terminations", "truncations"]),
    *map(attrgetter, ["infos", "num_agents", "_cumulative_rewards", "possible_agents"]),
    *map(methodcaller, ["last", "state", "render", "__str__"]),
    methodcaller("last", observe=False),
    methodcaller("observe", "player_0"),
    lambda env: list(env.agent_iter(3)),  # with no step in the loop
    lambda env: env.step(None if env.unwrapped.game.is_over else "pass"),
]


@pytest.mark.parametrize("stage", ["new", "reset", "over"])
def test_the_checks_on_the_order_of_calls_are_pettingzoos(stage):
    ours = euchre_v0.env(render_mode="ansi")
    theirs = wrappers.OrderEnforcingWrapper(euchre_v0.raw_env(render_mode="ansi"))
    for env in (ours, theirs):
        if stage != "new":
            env.reset(seed=0)
        if stage == "over":
            play_on(env)

    for call in ORDERED_CALLS:
        assert outcome(call, ours) == outcome(call, theirs)
