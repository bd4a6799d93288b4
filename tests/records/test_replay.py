import pytest

from egn_samples import HANDS, TRICKS, random_game, record
from euchre_env import Game, Rules, View
from euchre_env.records import from_egn, to_egn


def deal_of(*arguments, **options):
    return from_egn(record(*arguments, **options)).deals[0]


def test_hands_are_rebuilt_from_the_tricks():
    deal = deal_of(discard="9c")

    assert (deal.status, deal.points, deal.made_up) == ("ok", (1, 0), frozenset())
    assert deal.position.dealt == Game.from_deal(HANDS, "9h").dealt


@pytest.mark.parametrize(
    ("options", "trick", "seat", "cause"),
    [
        ({"tricks": ["As Td Ts Ks", "9d 9s Kd Ad"]}, 1, 2, "spades were led"),
        ({"tricks": [*TRICKS[:2], "9h Tc Jh Th"], "hands": HANDS}, 3, 1, "hearts were led"),
        ({"tricks": ["As 9s 9h Ks"]}, 1, 3, "is the upcard"),
        ({"tricks": ["As 9s Ts Ks", "9d As"]}, 2, 2, "played already"),
        ({"tricks": ["9c"], "discard": "9c"}, 1, 1, "put away"),
        ({"tricks": ["Ks"], "hands": HANDS}, 1, 1, "dealt to Ann"),
        ({"tricks": ["Qh"], "hands": HANDS}, 1, 1, "not among the five"),
        ({"tricks": ["As 9s Ts", "9d"]}, 1, 1, "has 3 cards"),
        ({"isAlone": True}, 1, 1, "3 players"),
        ({"tricks": [*TRICKS, "Qh"]}, 6, None, "five tricks"),
        ({"calls": "Pass"}, 1, None, "No one has made trump"),
        ({"calls": "Pass Pass Pass Pass s", "tricks": ["9h"]}, 1, 1, "turned down"),
        ({"calls": "Pass Pass Pass Pass h"}, None, 1, "hearts were turned down"),
        ({"calls": "Pass Pass Pass Pass Order"}, None, 1, "must be a suit"),
        ({"calls": "Order Pass"}, None, 2, "after the bidding"),
        ({"calls": "Pass " * 8, "tricks": []}, None, 0, "stuck"),
        ({"ruleset": {"canadian": True}}, None, 2, "only by going alone"),
        ({"hands": ["9c 9c"]}, None, 0, "dealt twice"),
    ],
)
def test_an_illegal_move_is_named_by_trick_and_seat(options, trick, seat, cause):
    deal = deal_of(**options)

    assert (deal.status, deal.points, deal.decisions) == ("illegal", None, ())
    assert (deal.stop.trick, deal.stop.seat) == (trick, seat)
    assert cause in deal.stop.reason


def test_eight_passes_throw_the_deal_in_unless_the_dealer_is_stuck():
    deal = deal_of("Pass " * 8, [], ruleset={"std": False})

    assert (deal.status, deal.points) == ("thrown_in", None)


def test_an_unknown_card_ends_the_replay():
    deal = deal_of(tricks=["As 9s Xx Ks"])

    assert (deal.status, deal.stop.trick, deal.stop.seat) == ("unfinished", 1, 3)


def test_a_dealer_who_never_plays_the_upcard_put_it_away():
    deal = deal_of(tricks=[*TRICKS[:2], "9c Ac Jh Kc", "Jd Th Jc Kh", "Ah Qs Qc Tc"])

    assert deal.position.discard == deal.position.upcard
    assert (deal.status, deal.discard_known) == ("ok", True)


def test_voids_that_leave_cards_with_no_holder_are_illegal():
    deal = deal_of("Order", ["Ac 9d Td Qd", "As Kd Ad 9h"])

    assert deal.status == "illegal" and "fit in no hands" in deal.stop.reason


@pytest.mark.parametrize(
    "rules",
    [
        Rules(hands=1, going_alone=True, may_discard_upcard=True),
        Rules(hands=1, going_alone=True, must_hold_trump=True, stick_the_dealer=True),
    ],
)
def test_legal_play_with_the_hands_left_out_is_legal_and_no_view_is_invented(rules):
    compared = 0
    for seed in range(150):
        game = random_game(rules, seed, moves=seed % 40)
        truth = game.history[0] if game.history else game
        document = to_egn(game, in_progress=True)
        (entry,) = document["deals"]
        if seed % 3:
            del entry["initialState"]["playerCards"]
        for phase in entry["phases"]:
            phase.pop("discard", None)

        (deal,) = from_egn(document).deals

        assert deal.status != "illegal", deal.stop
        assert game.is_over == (deal.status in ("ok", "thrown_in"))
        replay, true_views = Game(rules, seed), set()
        for action in truth.actions:
            view = replay.view(replay.to_act)
            forgetful = view.record.copy()
            forgetful["discard"] = -1
            true_views |= {(view, action), (View(forgetful), action)}
            replay.apply(action)
        for decision in deal.decisions:
            if decision.view:
                assert (decision.view, decision.action) in true_views
                compared += 1
    assert compared > 500
