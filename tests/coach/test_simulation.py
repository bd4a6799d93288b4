"""Beliefs and playouts, against slow and plain ways to the same numbers."""

import copy

import numpy as np
import pytest

from egn_samples import random_game
from euchre_agents import load_bot
from euchre_agents.analysis.outcome import equal_moves
from euchre_agents.bots.base import Bot
from euchre_agents.search import beliefs
from euchre_agents.search.player_model import PlayerModel
from euchre_agents.search.sampler import sample_worlds
from euchre_env import Game, Rules, parse_action
from euchre_env.engine.batch import legal_masks, mover_views, try_actions
from euchre_env.engine.bits import members
from euchre_env.engine.table import HAND_OVER, TABLE
from euchre_env.game import OpenPosition

ONE_HAND = Rules(going_alone=True, hands=1)


def finish(tables, bot):
    while len(rows := np.flatnonzero(tables["phase"] < HAND_OVER)):
        assert try_actions(tables, rows, bot.act_batch(mover_views(tables, rows))) == -1
    return tables["points"][:, 0] - tables["points"][:, 1]


def minimax(game, team):
    if game.is_over:
        return game.score[team] - game.score[1 - team]
    values = [minimax(after(game, move), team) for move in game.legal_actions()]
    return max(values) if game.to_act % 2 == team else min(values)


def after(game, move):
    twin = copy.copy(game)
    twin.apply(move)
    return twin


def test_playouts_with_their_short_cuts_agree_with_playing_every_card():
    bot, agreed = load_bot("club"), []
    for seed in range(120):
        game = random_game(ONE_HAND, seed, moves=seed % 20)
        if game.is_over:
            continue
        worlds = sample_worlds(game.view(game.to_act).record, 20, seed)
        rows, moves = np.arange(20), np.full(20, game.legal_actions()[0])

        quick = PlayerModel(bot).play_out(worlds.take(rows), moves)

        try_actions(worlds, rows, moves)
        agreed.append(quick == finish(worlds, bot) * (1 - 2 * (game.to_act % 2)))
    # Of touching cards the short cut plays the lowest, which now and then sways a later choice.
    assert np.mean(agreed) > 0.99


def test_cards_called_equal_have_the_same_value_with_open_hands():
    pairs = 0
    for seed in range(300):
        game = random_game(ONE_HAND, seed, moves=13 + seed % 5)
        if game.is_over or len(game.tricks) < 2:
            continue
        move = game.legal_actions()[0]
        equals = members(equal_moves(game.view(game.to_act).record.copy()[0], move))
        if len(equals) > 1:
            assert len({minimax(after(game, card), 0) for card in equals}) == 1
            pairs += 1
    assert pairs > 15


def test_a_card_on_the_table_parts_two_that_would_touch():
    hands = ["9h Th Qh Kh Ah", "Ks 9c Tc Jc Qc", "As Qs 9d Td Qd", "9s Ts Js Kc Ac"]
    game = Game.from_deal(hands, "Kd", 0)
    for move in ["pass"] * 4 + ["call h", "Ks"]:
        game.apply(move)

    queen = parse_action("Qs")
    assert equal_moves(game.view(2).record.copy()[0], queen) == 1 << queen


def likelihoods(worlds, view, bot):
    """The product over every other seat's move, hidden discard included, replayed from the deal."""
    game, weights = Game(view.rules), np.ones(len(worlds))
    public = [move.action for move in view.bids], [move.action for move in view.plays]
    tables, rows = game.record.repeat(len(worlds)), np.arange(len(worlds))
    tables["hands"] = worlds["hands"] | worlds["played"]
    tables["hands"][:, view.dealer] ^= 1 << worlds["discard"].astype(int) | 1 << view.upcard
    tables["upcard"], tables["dealer"], tables["to_act"] = view.upcard, view.dealer, view.bids[0][0]
    for action in (*public[0], worlds["discard"], *public[1]):
        views, actions = mover_views(tables, rows), np.full(len(rows), action, np.int64)
        chosen = (views["viewer"] != view.seat) & (legal_masks(views) != 1 << actions)
        weights *= np.where(chosen, PlayerModel.floor + (bot.act_batch(views) == actions), 1)
        assert try_actions(tables, rows, actions) == -1
    return weights


def holdings(tables, weights):
    cards = tables["hands"][:, :, None] >> np.arange(24) & 1
    return np.average(cards, axis=0, weights=weights)


@pytest.mark.parametrize(("dealer", "plays"), [(0, 2), (3, 2), (3, 12)])
@pytest.mark.parametrize("thin_early", [True, False])
def test_beliefs_match_bayes_rule_applied_to_uniform_deals(dealer, plays, thin_early):
    bot, seed = load_bot("rules"), 1
    hands = ["Jc 9d Qd Ts Kh", "Ad Td 9h Qh Ks", "Js Ac Kd 9s Th", "9c Tc Ah Qs Jd"]
    game = Game.from_deal(hands, "Kc", dealer)
    while len(game.plays) < plays or game.to_act == game.dealer:
        game.apply(bot.act(game.view(game.to_act)))
    view = game.view(game.to_act)
    uniform = sample_worlds(view.record, 40_000, seed)
    weights = likelihoods(uniform, view, bot)

    found = beliefs.likely_worlds(
        view.record.copy(), PlayerModel(bot), np.array([4000]), np.array([seed]), thin_early
    )

    believed, exact = holdings(found.tables, found.weights), holdings(uniform, weights)
    assert game.ordered_up
    assert np.abs(believed - exact).mean() < 0.25 * np.abs(holdings(uniform, None) - exact).mean()


@pytest.mark.parametrize(
    "rules", [ONE_HAND, Rules(hands=1, must_hold_trump=True, may_discard_upcard=True)]
)
def test_a_stranger_s_odd_moves_still_leave_worlds_that_replay_legally(rules):
    model = PlayerModel(load_bot("club"))
    for seed in range(40):
        game = random_game(rules, seed, moves=seed % 22)
        if game.is_over:
            continue
        view = game.view(game.to_act)

        found = beliefs.likely_worlds(view.record.copy(), model, np.array([30]), np.array([seed]))

        assert len(found.tables) and (found.weights > 0).all()
        for row in range(min(len(found.tables), 5)):
            hand = OpenPosition(found.tables[row : row + 1])
            replay = Game.from_deal(hand.dealt, hand.upcard, hand.dealer, rules=rules)
            for action in hand.actions:
                replay.apply(action)
            assert replay.view(view.seat) == view


def test_a_view_gets_the_same_worlds_in_any_batch():
    games = [random_game("tournament", seed, moves=seed) for seed in range(30)]
    views = np.array([game.view(game.to_act).record[0] for game in games], TABLE)
    model, wanted, keys = PlayerModel(load_bot("club")), np.full(30, 20), np.arange(30)

    together = beliefs.likely_worlds(views, model, wanted, keys)

    for row in range(30):
        alone = beliefs.likely_worlds(views[[row]], model, wanted[[row]], keys[[row]])
        mine = together.owners == row
        assert alone.tables["hands"].tolist() == together.tables["hands"][mine].tolist()
        assert alone.weights.tolist() == together.weights[mine].tolist()


def test_a_sharp_model_doubts_a_second_choice_more():
    class Leaning(Bot):
        def act_batch(self, views):
            return np.zeros(len(views), np.int64)

        def probabilities(self, views):
            return np.tile(np.float32([0.8, 0.4] + [0] * 31), (len(views), 1))

    views = np.repeat(Game(seed=1).view(0).record, 2)

    soft, sharp = (
        PlayerModel(Leaning(), sharpness=power).likelihoods(views, np.array([0, 1]))
        for power in (1, 3)
    )

    assert soft == pytest.approx([1, 1 / 2], abs=0.005)
    assert sharp == pytest.approx([1, 1 / 8], abs=0.005)
