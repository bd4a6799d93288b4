from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chisquare

from bot_tools import games_until, scripted
from euchre_agents.bots.sampling import RandomBot
from euchre_agents.search.sampler import SearchError, sample_worlds
from euchre_env import EuchreError, Game, IllegalActionError, Rules, action_name, parse_action
from euchre_env.game import OpenPosition
from playing import positions


def replayed(dealt, actions, like):
    """The engine's own verdict on a deal: the game after `actions`, or None if one is illegal."""
    game = Game.from_deal(dealt, like.upcard, like.dealer, like.score, like.rules)
    game.record["hands_played"] = like.hands_played
    try:
        for action in actions:
            game.apply(action)
    except IllegalActionError:
        return None
    return game


def possible_worlds(view):
    """Every (hands, discard) that leads to `view`, by trying them all."""
    played = [[card for seat, card in view.plays if seat == s] for s in range(4)]
    players, size = view.rules.players, view.rules.tricks
    deck = {card for card in range(24) if action_name(card)[0] in view.rules.ranks}
    hidden = deck - {*view.hand, view.discard, *(card for _, card in view.plays)}
    if not view.ordered_up:
        hidden.discard(view.upcard)
    deals = [((), hidden)]
    for seat in range(players):
        deals = [
            ((*hands, hand), rest - set(hand))
            for hands, rest in deals
            for hand in (
                [view.hand]
                if seat == view.seat
                else combinations(sorted(rest), size - len(played[seat]))
            )
        ]
    bids, plays = ([move.action for move in moves] for moves in (view.bids, view.plays))
    for hands, rest in deals:
        for discard in rest if view.ordered_up and view.discard is None else [view.discard]:
            dealt = [{*hands[seat], *played[seat]} for seat in range(players)]
            put_away = [discard] if view.ordered_up else []
            dealt[view.dealer] = dealt[view.dealer].union(put_away) - {view.upcard}
            is_deal = all(len(hand - {view.upcard}) == len(hand) == size for hand in dealt)
            if is_deal and replayed(dealt, bids + put_away + plays, view):
                yield hands + ((),) * (4 - players), discard


def drawn(view, count, seed=0):
    worlds = sample_worlds(view.record, count, seed)
    return [OpenPosition(worlds[row : row + 1]) for row in range(count)]


@pytest.mark.parametrize("cards_played", [-2, -1, 0, 3, 7, 12, 14])
def test_every_world_replays_to_the_same_view(cards_played):
    def reached(game):
        if cards_played < 0:
            return game.phase == "discard" if cards_played == -1 else len(game.bids) == 2
        return game.phase == "play" and len(game.plays) == cards_played

    games = games_until(reached, RandomBot(), 72, seed=100 * (cards_played + 2))
    assert len(games) > 50
    for game in games:
        for seat in range(4):
            view = game.view(seat)
            for world in drawn(view, 2):
                again = replayed(world.dealt, world.actions, view)
                assert again.view(seat) == world.view(seat) == view
                assert again.hands == world.hands


HANDS = {0: "Ac Kc As Ks 9d", 1: "Qc 9c Qs Ts Td", 2: "Tc Jc 9s Ad Th", 3: "Js Kd Qd Ah 9h"}
TRICKS = "Ac,9c,Tc,Qd,As,Ts,9s,Js,Ks,Qs,Ad,Kd,Kc,Qc,Jc"
ALONE = "pass,call h alone,9h,Ac,9c,Tc,As,Ts,9s,Ks,Qs,Ad,Kc,Qc,Jc,9d,Td"
MUST_HOLD = Rules(must_hold_trump=True)
MAY_DISCARD = Rules(may_discard_upcard=True)


@pytest.mark.parametrize(
    ("moves", "rules", "seat"),
    [
        ("call h,9h," + TRICKS + ",Ah", None, 0),
        ("call h,9h," + TRICKS + ",Ah", None, 3),
        ("call h,9h," + TRICKS + ",Ah", MAY_DISCARD, 1),
        ("pass,pass,call h,9h," + TRICKS + ",Ah", MUST_HOLD, 0),
        (
            "pass,pass,pass,pass,pass,call d,"
            + TRICKS.replace("Qd", "9h").replace("Ad", "Th").replace("Kd", "Ah")
            + ",Qd",
            MUST_HOLD,
            0,
        ),
        (ALONE, Rules(going_alone=True, may_discard_upcard=True), 0),
    ],
)
def test_every_possible_world_is_equally_likely(moves, rules, seat):
    assert_uniform(scripted(HANDS, "Qh", moves, rules).view(seat))


@pytest.mark.parametrize("rule", ["stick_the_dealer", "must_hold_trump", "may_discard_upcard"])
@pytest.mark.parametrize(
    ("size", "cards_played"),
    [((2, "JKA", 3), 1), ((2, "JKA", 5), 3), ((4, "JQKA", 3), 9), ((2, "TJKA", 3), 4)],
)
def test_so_is_every_world_of_a_small_game(size, cards_played, rule):
    rules = Rules(**dict(zip(("players", "ranks", "tricks"), size, strict=True)), **{rule: True})
    for seed in range(2):
        game = next(game for game in positions(rules, seed) if len(game.plays) == cards_played)
        assert_uniform(game.view((game.dealer + 1 + seed) % rules.players))


def assert_uniform(view):
    possible = set(possible_worlds(view))
    worlds = sample_worlds(view.record, 40 * len(possible), seed=1)
    counts = Counter(
        zip(map(tuple, worlds["hands"].tolist()), worlds["discard"].tolist(), strict=True)
    )
    assert set(counts) == {
        (tuple(sum(1 << card for card in hand) for hand in hands), -1 if card is None else card)
        for hands, card in possible
    }
    assert len(counts) == 1 or chisquare(list(counts.values())).pvalue > 0.001


def test_before_any_bid_each_card_is_as_likely_in_each_hand():
    view = Game(seed=5).view(0)
    hands = sample_worlds(view.record, 20_000, seed=2)["hands"][:, 1:]
    unseen = sorted(set(range(24)) - {*view.hand, view.upcard})
    shares = (hands[:, :, None] >> np.array(unseen) & 1).mean(axis=0)
    assert np.abs(shares - 5 / 18).max() < 0.013


def test_a_dealer_who_shows_out_of_trump_must_have_discarded_the_upcard():
    hands = {0: "Jh Ah Kh Th 9h", 1: "9c Tc Jc Qc Kc", 2: "9d Td Qd Kd Ad", 3: "9s Ts Js Qs Ks"}
    view = scripted(hands, "Qh", "call h,Qh,Jh,9c,9d,9s", MAY_DISCARD).view(0)
    assert {world.discard for world in drawn(view, 50)} == {parse_action("Qh")}


def test_a_stuck_dealer_who_can_hold_no_trump_has_the_whole_turned_down_suit():
    hands = {0: "9c Tc Jc Qc Kc", 1: "Ac 9s Ts Js Qs", 2: "9d Td Jd Qd Kd", 3: "9h Th Jh Kh Ah"}
    rules = Rules(stick_the_dealer=True, must_hold_trump=True)
    game = scripted(hands, "Qh", "pass," * 7 + "call c,9c,Ac", rules)
    assert {world.hands[3] for world in drawn(game.view(0), 5)} == {game.hands[3]}


def test_the_seed_fixes_the_worlds():
    record = Game(seed=5).view(0).record
    assert np.array_equal(sample_worlds(record, 9, 1)[:4], sample_worlds(record, 4, 1))
    assert not np.array_equal(sample_worlds(record, 4, 2), sample_worlds(record, 4, 1))


def test_bad_requests_are_refused():
    game = Game(seed=5)
    for count in (0, -1, 2.5, True, "9", 10**9):
        with pytest.raises(EuchreError, match="worlds must be a whole number"):
            sample_worlds(game.view(0).record, count)
    for record in (game.record, game.view(0), np.zeros(1)):
        with pytest.raises(SearchError, match=r"game\.view\(seat\)\.record"):
            sample_worlds(record, 1)


def test_a_view_that_no_deal_explains_is_refused():
    record = scripted(HANDS, "Qh", "call h,9h,Ac").view(0).record.copy()
    record["voids"][0, 1] = 0b1111
    with pytest.raises(SearchError, match="No deal agrees"):
        sample_worlds(record, 1)
