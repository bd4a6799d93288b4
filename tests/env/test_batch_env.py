"""`BatchEnv` plays the same games as `euchre_v0`, many at once."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from euchre_env import BatchEnv, EuchreError, Game, IllegalActionError, Rules, euchre_v0
from euchre_env.engine.observation import observe_views
from euchre_env.engine.table import HAND_OVER
from playing import masked_choice


def run(env, steps, seed=0):
    chance, step = np.random.default_rng(seed), env.deal()
    for _ in range(steps):
        step = env.step(masked_choice(step.action_masks, chance))
    return step


@pytest.mark.parametrize("reward", ["points", "win"])
def test_each_table_matches_the_aec_environment_through_several_games(reward):
    rules = ["basic", "tournament", Rules(going_alone=True, hands=2), {"target_score": 3}]
    batch = BatchEnv(4, rules, seed=[5, 6, 7, 8], reward=reward)
    singles = [euchre_v0.raw_env(each, reward) for each in rules]
    for seed, single in enumerate(singles, 5):
        single.reset(seed=seed)
    chance, step, games = np.random.default_rng(0), batch.reset(), np.zeros(4)

    for _ in range(500):
        actions, before, states = masked_choice(step.action_masks, chance), step, batch.state()
        step = batch.step(actions)
        games += step.terminated
        for row, single in enumerate(singles):
            seen, game, hands = single.last()[0], single.game, single.game.hands_played
            assert before.seats[row] == game.to_act
            assert (before.observations[row] == seen["observation"]).all()
            assert (before.action_masks[row] == seen["action_mask"]).all()
            assert (states[row] == single.state()).all()
            single.step(actions[row])
            assert step.rewards[row].tolist() == list(single.rewards.values())
            assert step.hand_over[row] == (game.hands_played > hands)
            assert (step.terminated[row], step.truncated[row]) == (game.is_over, False)
            assert tuple(step.final_scores[row]) == (game.score if game.is_over else (0, 0))
            if game.is_over:
                single.reset()
    assert games.all()


def test_a_table_is_the_same_in_a_batch_of_any_size():
    small, large = BatchEnv(3, seed=1), BatchEnv(5000, seed=1)  # the large one streams its rows
    chance, step = np.random.default_rng(0), large.reset()

    for _ in range(30):
        actions = masked_choice(step.action_masks, chance)
        step = large.step(actions)
        assert all(
            (few == many[:3]).all() for few, many in zip(small.step(actions[:3]), step, strict=True)
        )

    assert (observe_views(large.views())[0] == step.observations).all()


def test_seeding():
    env = BatchEnv(100, seed=1)
    first, second = env.reset().observations, env.reset().observations

    assert (first != second).any()
    assert (env.reset(seed=1).observations == first).all()
    assert len({*env.tables["seed"], *BatchEnv(100, seed=2).tables["seed"]}) == 200
    assert (BatchEnv(100).reset().observations != BatchEnv(100).reset().observations).any()


def test_players_who_always_pass_are_truncated_and_start_again():
    env = BatchEnv(2, seed=0)

    steps = [env.step([24, 24]) for _ in range(400)]

    assert [step.truncated.all() for step in steps] == [False] * 399 + [True]
    assert not any(step.terminated.any() or step.rewards.any() for step in steps)
    assert not env.tables["hands_played"].any()


@pytest.mark.parametrize(
    "keep", [lambda array: array, lambda array: array[1:][0], lambda array: memoryview(array.T)]
)
def test_an_observation_that_is_kept_in_any_form_is_never_overwritten(keep):
    env = BatchEnv(4, seed=0)
    kept = keep(env.reset().observations)
    expected = np.array(kept)

    run(env, 10)

    assert (np.asarray(kept) == expected).all()


def test_the_memory_of_a_dropped_observation_is_used_again():
    env = BatchEnv(4, seed=0)
    memory = env.reset().observations.base.base.obj

    assert env.step([24] * 4).observations.base.base.obj is memory


@pytest.mark.parametrize("copier", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_from_the_same_position(copier):
    env = BatchEnv(8, seed=0)
    run(env, 30)

    twin = copier(env)

    assert (run(twin, 30).observations == run(env, 30).observations).all()


def test_move_leaves_a_finished_hand_resting_until_the_next_deal():
    env = BatchEnv(3)
    env.restart([4, 5, 6])
    untouched, game = env.tables[[0, 2]], Game(seed=5)

    while not game.history:
        env.move([1], game.legal_actions()[-1:])
        game.apply(game.legal_actions()[-1])

    assert env.tables[1] == game.history[0].record[0] and env.tables["phase"][1] == HAND_OVER
    assert (env.tables[[0, 2]] == untouched).all()
    for call in (env.views, lambda: env.step([24] * 3), lambda: env.move([1], [24])):
        with pytest.raises(EuchreError, match=r"Table 1 .* call deal"):
            call()
    step = env.deal()
    assert step.hand_over.tolist() == [False, True, False]
    assert step.rewards[1, 0] == game.score[0] - game.score[1]
    assert env.tables[1] == game.record[0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda env: env.step([24, 24, 0]), "Table 2: Seat . cannot play '9c'.*Legal actions"),
        (lambda env: env.step([24, 24, 88]), "Table 2: 88 is not an action"),
        (lambda env: env.step([24, 24, -40]), "-40 is not an action"),
        (lambda env: env.step([24, 24]), r"shape \(3,\)"),
        (lambda env: env.step([[24], [24], [24]]), r"shape \(3,\)"),
        (lambda env: env.step([24, [24], 24]), "flat array"),
        (lambda env: env.step([24.0] * 3), "whole numbers"),
        (lambda env: env.step(None), "shape"),
        (lambda env: env.move([0, 2], [24, 0]), "Table 2"),
        (lambda env: env.move([0, 0], [24, 24]), "Row 0 is repeated or out of range"),
        (lambda env: env.move([3], [24]), "from 0 to 2"),
        (lambda env: env.move([-1], [24]), "from 0 to 2"),
        (lambda env: env.move([0, 1], [24]), "shape"),
        (lambda env: env.restart([1, 2]), "shape"),
        (lambda env: env.reset([1, 2, -3]), "seed must be from 0"),
        (lambda env: env.reset("1"), "A seed is a whole number"),
        (lambda env: BatchEnv(0), "1 or more"),
        (lambda env: BatchEnv(3, ["basic"] * 2), "2 rule sets for 3 tables"),
        (lambda env: BatchEnv(3, reward="wins"), "Did you mean 'win'"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, message):
    env = BatchEnv(3, seed=0)
    before = env.tables.tobytes()

    with pytest.raises(EuchreError, match=message):
        call(env)

    assert env.tables.tobytes() == before


def test_actions_may_come_in_any_integer_array():
    env = BatchEnv(2, seed=0)

    for actions in (np.uint8([24, 24]), np.full(4, 24)[::2], np.broadcast_to(24, 2), (24, 24)):
        env.step(actions)

    assert env.tables["passes"].tolist() == [4, 4]
    with pytest.raises(IllegalActionError):
        env.step(np.full(2, 2**63 + 24, np.uint64))


def test_a_step_tells_who_took_a_trick_and_keeps_the_hands_that_it_ended():
    env, chance = BatchEnv(6, "tournament", seed=range(6)), np.random.default_rng(0)
    games, step, last_tricks = [Game("tournament", seed) for seed in range(6)], env.reset(), 0
    assert (step.trick_winners == -1).all() and len(step) == 8

    for _ in range(70):
        actions = masked_choice(step.action_masks, chance)
        step = env.step(actions)
        finished = iter(step.finished_hands)
        for row, game in enumerate(games):
            before = len(game.trick_winners)
            game.apply(actions[row])
            hand = game.history[-1] if step.hand_over[row] else game
            assert (step.trick_winners[row],) == (hand.trick_winners[before:] or (-1,))
            if step.hand_over[row]:
                assert next(finished) == hand.record[0]
                last_tricks += step.trick_winners[row] >= 0
            if game.is_over:
                games[row] = Game("tournament", int(env.tables["seed"][row]))
        assert next(finished, None) is None

    assert last_tricks > 10
    assert (pickle.loads(pickle.dumps(step)).trick_winners == step.trick_winners).all()


def test_threads_that_share_an_environment_take_turns():
    def pass_on(env, times):
        for _ in range(times):
            env.step(np.full(2048, 24))  # always legal under the basic rules

    shared, alone = BatchEnv(2048, seed=0), BatchEnv(2048, seed=0)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(pass_on, [shared] * 4, [75] * 4))
    pass_on(alone, 300)

    assert (shared.tables == alone.tables).all()
