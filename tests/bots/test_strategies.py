"""Each of the seven strategies, in positions where it decides the move. Seat 3 deals."""

import pytest

from bot_tools import move_of, scripted
from euchre_agents.bots.rules_bot import STRATEGY_NAMES, RulesBot
from euchre_env import Rules, action_name

ROUND_2 = "pass,pass,pass,pass,"
STUCK = ROUND_2 + "pass,pass,pass"


def explained(game):
    action, name = RulesBot().explain(game.view(game.to_act))
    assert action_name(action) == move_of(RulesBot(), game)
    strategy = RulesBot().explain_batch(game.view(game.to_act).record.copy())[1][0]
    assert game.phase != "play" or name == STRATEGY_NAMES[strategy]
    return action_name(action), strategy


def clubs(hands, plays="", maker=0, upcard="9d", alone=""):
    bids = ROUND_2 + "pass," * maker + f"call c{alone},"
    return scripted(hands, upcard, bids + plays, "standard")


class TestMakersLeadTrump:
    def test_the_left_bower_is_led_before_the_ace(self):
        assert explained(clubs({0: "Js Ac 9c Ah As"})) == ("Js", 1)

    def test_even_a_nine_is_led_when_the_partner_called(self):
        assert explained(clubs({0: "9c Ah As Kh Ks"}, maker=2)) == ("9c", 1)

    def test_with_no_trump_the_highest_card_is_led(self):
        assert explained(clubs({0: "9h Ah Ks Kh Td"}, maker=2)) == ("Ah", 2)


class TestLeadOutsideTrump:
    def test_a_defender_keeps_its_trumps(self):
        assert explained(clubs({0: "Jc Js Qh Ts 9h"}, maker=1)) == ("Qh", 2)

    def test_equal_ranks_go_to_the_first_suit(self):
        assert explained(clubs({0: "As Ah Ad 9h 9s"}, maker=1)) == ("Ad", 2)

    def test_with_only_trumps_the_highest_is_led(self):
        assert explained(clubs({0: "9c Tc Js Ac Kc"}, maker=1)) == ("Js", 2)


class TestCallWithTwoHighTrumps:
    @pytest.mark.parametrize(
        ("hand", "bid"),
        [
            ("Jd Kh 9c 9s Ts", "call h"),
            ("Ah Kh 9c 9s Ts", "call h"),
            ("Jh Qh Th Ac As", "pass"),
            ("Jh Jd Ah Kh Qh", "call h"),
        ],
    )
    def test_round_one(self, hand, bid):
        assert explained(scripted({0: hand}, "9h", rules="tournament")) == (bid, 3)

    def test_only_the_dealer_counts_the_upcard(self):
        hands = {1: "Ah 9c Tc 9s Ts", 3: "Kh Qc Qs 9d Td"}
        assert explained(scripted(hands, "Jh", "pass")) == ("pass", 3)
        assert explained(scripted(hands, "Jh", "pass,pass,pass")) == ("call h", 3)

    def test_the_turned_down_jack_is_no_left_bower_for_the_dealer(self):
        assert explained(scripted({3: "Ad 9c Tc 9s Ts"}, "Jh", STUCK)) == ("pass", 3)

    @pytest.mark.parametrize(
        ("hand", "bid"),
        [
            ("Jc Js Ks 9c Tc", "call s"),
            ("Jc Js 9s Ah 9h", "call s"),
            ("Jc Js Qh Th 9h", "call c"),
            ("Ad Kd Jd Qh Th", "pass"),
        ],
    )
    def test_round_two_goes_by_high_trumps_then_length_then_suit(self, hand, bid):
        assert explained(scripted({0: hand}, "9d", ROUND_2)) == (bid, 3)

    def test_a_stuck_dealer_takes_its_best_suit(self):
        game = scripted({3: "Ks 9h Th Qh Td"}, "9d", STUCK, "tournament")
        assert explained(game) == ("call s", 3)

    def test_it_passes_where_only_a_lone_call_is_allowed(self):
        rules = Rules(going_alone=True, canadian_loner=True)
        assert explained(scripted({1: "Jh Jd Ah Kh Qh"}, "9h", "pass", rules)) == ("pass", 3)

    def test_the_lowest_card_is_discarded(self):
        assert explained(scripted({3: "9h Ts Td Ac Kc"}, "Qh", "call h")) == ("Td", 3)

    @pytest.mark.parametrize(("allowed", "card"), [(False, "Qh"), (True, "9h")])
    def test_the_upcard_is_discarded_only_where_that_is_allowed(self, allowed, card):
        game = scripted({3: "Jh Jd Ah Kh Qh"}, "9h", "call h", Rules(may_discard_upcard=allowed))
        assert explained(game) == (card, 3)


class TestDontOvertakePartner:
    def test_the_right_bower_is_kept_on_partners_left(self):
        game = clubs({0: "Js", 1: "9c", 2: "Jc Qc Ah Kh 9h"}, "Js,9c")
        assert explained(game) == ("Qc", 4)

    def test_partners_weak_lead_is_secured(self):
        game = clubs({0: "Tc", 1: "9c", 2: "Jc Qc Ah Kh 9h"}, "Tc,9c")
        assert explained(game) == ("Jc", 4)

    def test_without_a_safe_card_the_lowest_is_played(self):
        game = clubs({0: "Th", 1: "9h", 2: "Kh Qh 9s Ts Qs"}, "Th,9h")
        assert explained(game) == ("Qh", 4)

    def test_partners_ace_of_trump_is_not_overtaken(self):
        game = clubs({0: "Ac", 1: "9c", 2: "Jc Qc Ah Kh 9h"}, "Ac,9c")
        assert explained(game) == ("Qc", 4)

    def test_an_unsafe_king_is_trumped_low(self):
        game = clubs({0: "Kh", 1: "9h", 2: "Jc Qc 9s Ts Qs"}, "Kh,9h")
        assert explained(game) == ("Qc", 4)

    def test_a_king_is_safe_once_its_ace_is_turned_down(self):
        game = clubs({0: "Kh", 1: "9h", 2: "Jc Qc 9s Ts Qs"}, "Kh,9h", upcard="Ah")
        assert explained(game) == ("9s", 4)

    def test_the_last_player_never_overtakes(self):
        game = clubs({0: "9h", 1: "Qh", 2: "Jh", 3: "Ah Th 9s Ts Qs"}, "9h,Qh,Jh")
        assert explained(game) == ("Th", 4)


class TestNeverTrumpPartnersAce:
    def test_a_plain_card_is_thrown(self):
        game = clubs({0: "Ah", 1: "9h", 2: "9c Tc Qc As Ad"}, "Ah,9h")
        assert explained(game) == ("Ad", 5)

    def test_with_only_trumps_the_lowest_goes(self):
        game = clubs({0: "Ah", 1: "9h", 2: "Js Tc Qc Ac Jc"}, "Ah,9h")
        assert explained(game) == ("Tc", 5)

    def test_an_ace_that_was_trumped_is_overtrumped(self):
        game = clubs({0: "Ah", 1: "9c 9s Ts Qs Ks", 2: "Jc Tc Qc As Ad"}, "Ah,9c")
        assert explained(game) == ("Tc", 6)


class TestThrowLowOrWinCheaply:
    def test_the_nine_goes_under_the_ace(self):
        assert explained(clubs({0: "As", 1: "Ks 9s Ah Kh Qh"}, "As")) == ("9s", 6)

    def test_a_safe_winner_is_preferred_to_a_cheaper_one(self):
        assert explained(clubs({0: "Ts", 1: "As Qs 9s Kh Qh"}, "Ts")) == ("As", 6)

    def test_failing_that_the_lowest_winner_is_played(self):
        assert explained(clubs({0: "Ts", 1: "Ks Qs 9s Kh Qh"}, "Ts")) == ("Qs", 6)

    def test_the_last_player_wins_cheaply(self):
        game = clubs({0: "Jh", 1: "9h", 2: "Th", 3: "Ah Qh 9s Ts Qs"}, "Jh,9h,Th")
        assert explained(game) == ("Qh", 6)

    def test_any_winner_is_safe_when_only_the_partner_follows(self):
        game = clubs({0: "Ts", 1: "As Qs 9s Kh Qh"}, "Ts", alone=" alone")
        assert explained(game) == ("Qs", 6)


class TestWatchWhatIsPlayed:
    def hearts(self, second_seat, plays):
        hands = {0: "Jh Qh Th Ac 9c", 1: second_seat, 2: "9h Tc Qc Kc Jc", 3: "9s Ts Js Qs Ks"}
        return scripted(hands, "9d", ROUND_2 + "call h," + plays)

    def test_a_left_bower_dropped_under_the_right_was_the_last_trump(self):
        assert explained(self.hearts("Jd Td Qd Kd Ad", "Jh,Jd,9h,9s")) == ("Ac", 7)

    def test_a_king_dropped_leaves_room_for_higher_trumps(self):
        assert explained(self.hearts("Kh Td Qd Kd Ad", "Jh,Kh,9h,9s")) == ("Qh", 1)

    def test_a_seat_that_failed_to_follow_has_none(self):
        assert explained(self.hearts("As Td Qd Kd Ad", "Jh,Td,9h,9s")) == ("Ac", 7)

    def test_a_card_is_safe_when_the_opponent_behind_has_shown_out(self):
        hands = {0: "Jc 9c Ah Kh Qh", 1: "Tc Qc Js Jh Th", 2: "9s Ts Qs Ks As", 3: "Td Jd Qd Kd Ad"}
        assert explained(clubs(hands, "Jc,Tc,9s,Td,9c")) == ("Qc", 7)
