"""The engine against the plain reference, move by move."""

import dataclasses
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from euchre_env import Game, IllegalActionError, action_name
from playing import RULE_MIXES, SMALL_MIXES, random_move, words
from reference import Reference


def play_side_by_side(rules, seed, choose):
    game = Game(rules, seed)
    plain = Reference(rules, game.dealer)
    while plain.phase != "game_over":
        if plain.phase == "between hands":
            plain.deal(map(words, game.hands), action_name(game.upcard))
        assert (game.phase, game.dealer, game.to_act) == (plain.phase, plain.dealer, plain.to_act)
        assert words(game.legal_actions()) == plain.legal()
        assert [words(hand) for hand in game.hands] == [set(hand) for hand in plain.hands]
        assert game.tricks_won == tuple(plain.tricks_won)
        move = action_name(choose(game))
        game.apply(move)
        plain.apply(move)
        assert (game.score, game.hands_played) == (tuple(plain.score), plain.hands_played)
    assert (game.is_over, game.truncated, game.winner) == (True, plain.truncated, plain.winner())
    assert game.rules == rules


def test_every_mix_of_house_rules():
    assert len(RULE_MIXES) == 96
    chance = random.Random(0)
    for seed, rules in enumerate(RULE_MIXES):
        rules = dataclasses.replace(rules, hands=15)
        play_side_by_side(rules, seed, lambda game: random_move(game, chance))


def test_every_size_of_game():
    assert len(SMALL_MIXES) == 31 + 26 + 16
    chance = random.Random(0)
    for seed, rules in enumerate(SMALL_MIXES):
        play_side_by_side(rules, seed, lambda game: random_move(game, chance))
    play_side_by_side(SMALL_MIXES[0], 0, lambda game: 24)


@settings(max_examples=150)
@given(
    rules=st.sampled_from(RULE_MIXES),
    target=st.integers(1, 15),
    hands=st.none() | st.integers(1, 9),
    seed=st.integers(0, 2**63 - 1),
)
def test_games_of_any_length(rules, target, hands, seed):
    chance = random.Random(seed)
    rules = dataclasses.replace(rules, target_score=target, hands=hands)

    play_side_by_side(rules, seed, lambda game: random_move(game, chance))


@pytest.mark.parametrize("hands", [None, 49, 50, 51])
def test_players_who_always_pass(hands):
    play_side_by_side(dataclasses.replace(RULE_MIXES[0], hands=hands), 0, lambda game: 24)


@settings(max_examples=15)
@given(rules=st.sampled_from(RULE_MIXES + SMALL_MIXES), seed=st.integers(0, 2**32))
def test_every_illegal_move_is_refused_and_changes_nothing(rules, seed):
    chance = random.Random(seed)

    def try_the_others_first(game):
        before = game.record.tobytes()
        for action in set(range(33)) - set(game.legal_actions()):
            with pytest.raises(IllegalActionError, match="Legal actions"):
                game.apply(action)
        assert game.record.tobytes() == before
        return random_move(game, chance)

    play_side_by_side(dataclasses.replace(rules, hands=1), seed, try_the_others_first)
