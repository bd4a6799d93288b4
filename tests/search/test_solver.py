import subprocess
import sys
from copy import copy
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import playing
from bot_tools import games_until, new_tables, scripted, steps
from euchre_agents.bots.club import ClubBot
from euchre_agents.bots.sampling import RandomBot
from euchre_agents.search.sampler import SearchError, sample_worlds
from euchre_agents.search.solver import solve, solve_tables
from euchre_env import Game, parse_action
from euchre_env.engine.table import PLAY
from euchre_env.game import OpenPosition
from playing import SMALL_MIXES


def minimax_tricks(position):
    """The makers' tricks, by a plain search of the cards. It shares no code with the engine."""
    trump, makers = position.trump, position.maker % 2
    left, right = {0: 20, 1: 14, 2: 8, 3: 2}[trump], 6 * trump + 2
    suit = [trump if card == left else card // 6 for card in range(24)]
    rank = [{right: 9, left: 8}.get(card, card % 6) for card in range(24)]
    seats = [seat for seat in range(position.rules.players) if seat != position.sitting_out]
    hands = position.hands

    def can_take(needed, gone, seat, trick):
        led = suit[trick[0][1]] if trick else None
        if len(trick) == len(seats):
            winner, _ = max(
                trick, key=lambda m: (suit[m[1]] == trump, suit[m[1]] == led, rank[m[1]])
            )
            return from_lead(needed - (winner % 2 == makers), gone, winner)
        hand = [card for card in hands[seat] if not gone >> card & 1]
        following = seats[(seats.index(seat) + 1) % len(seats)]
        return (any if seat % 2 == makers else all)(
            can_take(needed, gone | 1 << card, following, (*trick, (seat, card)))
            for card in [card for card in hand if suit[card] == led] or hand
        )

    @cache
    def from_lead(needed, gone, leader):
        left = sum(~gone >> card & 1 for card in hands[leader])
        return needed <= 0 or (needed <= left and can_take(needed, gone, leader, ()))

    more = 0
    while can_take(more + 1, 0, position.to_act, position.trick):
        more += 1
    return position.tricks_won[makers] + more


def points_for(position, tricks):
    march, euchre = (4, position.rules.loner_euchre_points) if position.alone else (2, 2)
    lost = position.rules.tricks - tricks
    points = march if not lost else 1 if tricks > lost else -euchre
    return points if position.maker % 2 == position.to_act % 2 else -points


def positions(tricks_left, count):
    """Random positions, in the middle of tricks too, from games with good calls and wild ones."""
    tables, found = new_tables(144, seed=tricks_left), []
    for rows, views, _ in steps((ClubBot(), RandomBot()), tables):
        wanted = (views["phase"] == PLAY) & (views["tricks"].sum(axis=1) == 5 - tricks_left)
        found += [tables[row : row + 1].copy() for row in rows[wanted]]
    chosen = np.random.default_rng(0).choice(len(found), count, replace=False)
    return [OpenPosition(found[index]) for index in chosen]


@pytest.mark.parametrize(
    ("tricks_left", "count"), [(1, 200), (2, 1000), (3, 2000), (4, 200), (5, 20)]
)
def test_it_agrees_with_plain_minimax(tricks_left, count):
    endings = positions(tricks_left, count)
    assert count / 10 < sum(ending.alone for ending in endings) < count * 0.9
    for ending in endings:
        solution, tricks = solve(ending), minimax_tricks(ending)
        assert (solution.maker_tricks, solution.points) == (tricks, points_for(ending, tricks))


def test_it_solves_every_size_of_game():
    for seed, rules in enumerate(SMALL_MIXES):
        for game in playing.positions(replace(rules, hands=1), seed):
            if game.phase == "play":
                solution, tricks = solve(game), minimax_tricks(game)
                assert (solution.maker_tricks, solution.points) == (
                    tricks,
                    points_for(game, tricks),
                )
            elif not game.is_over:
                assert solve_tables(game.record)[0] == minimax_bids(game)


def minimax_bids(game):
    """Team 0's points by trying every bid and discard, with the solver only for the play."""
    if game.history:
        return 0  # thrown in
    if game.phase == "play":
        return int(solve_tables(game.record)[0])
    return (min if game.to_act % 2 else max)(
        minimax_bids(after(game, action)) for action in game.legal_actions()
    )


def after(game, action):
    game = copy(game)
    game.apply(action)
    return game


@pytest.mark.parametrize("passes", [0, 2, 5])
def test_bids_and_discards_agree_with_plain_minimax(passes):
    for game in games_until(lambda _: True, None, 72, seed=100 * passes):
        for _ in range(passes):
            game.apply("pass")
        sign = -1 if game.to_act % 2 else 1
        expected = {bid: sign * minimax_bids(after(game, bid)) for bid in game.legal_actions()}
        assert solve(game).move_points == expected
        assert sign * solve_tables(game.record)[0] == max(expected.values())


def test_five_top_trumps_are_a_loner():
    game = scripted({0: "Jh Jd Ah Kh Qh"}, "9h", rules="standard")
    solution = solve(game)
    assert (solution.points, solution.maker_tricks) == (4, None)
    assert solution.best_actions == [parse_action("call h alone")]
    assert solution.move_points[parse_action("call h")] == 2
    worlds = sample_worlds(after(game, "call h alone").view(0).record, 20)
    assert set(solve_tables(worlds)) == {4}


def test_solving_leaves_the_game_as_it_was():
    game = Game("tournament", seed=3)
    before = game.record.copy()
    solve(game)
    assert np.array_equal(game.record, before)


def test_views_and_finished_hands_are_refused():
    game = games_until(lambda game: game.history, ClubBot(), 1)[0]
    with pytest.raises(SearchError, match="pass a Game, not a View"):
        solve(game.view(0))
    with pytest.raises(SearchError, match="full tables"):
        solve_tables(game.view(0).record)
    with pytest.raises(SearchError, match="hand is over"):
        solve(game.history[0])


def test_it_starts_in_two_successive_processes():
    """The second loads the first one's cache, which aborts some recursive kernels."""
    script = (
        "from euchre_env import Game; from euchre_agents.search.solver import solve;"
        "print(solve(Game('tournament', seed=3)))"
    )
    for _ in range(2):
        output = subprocess.check_output([sys.executable, "-c", script], text=True)
        assert output.strip() == str(solve(Game("tournament", seed=3)))
