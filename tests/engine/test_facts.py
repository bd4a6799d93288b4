"""The rules of the basic game, fact by fact. The dealer is seat 3 unless a test says otherwise."""

import itertools

import pytest

from euchre_env import Game, IllegalActionError, action_name, parse_action
from euchre_env.engine.cards import CLUBS, HEARTS, beats, cards_above, power, suit_of
from playing import DECK, deal, play, positions, words
from reference import SUITS, ranking, winning_card
from reference import suit_of as plain_suit_of

FOUR_PASSES = "pass, pass, pass, pass"


def test_the_deck_has_24_cards_from_nine_to_ace():
    assert [action_name(card) for card in range(24)] == DECK


def test_each_seat_gets_five_cards_and_one_more_is_shown():
    game = Game(seed=1)

    assert [len(hand) for hand in game.hands] == [5] * 4
    assert len({*itertools.chain(*game.hands), game.upcard}) == 21


def test_the_rest_of_the_kitty_is_never_shown_even_after_the_hand():
    *_, game = positions("basic", seed=2)

    for hand, seat in itertools.product(game.history, range(4)):
        view = hand.view(seat)
        shown = {view.upcard, view.discard, *view.hand, *(move.action for move in view.plays)}
        assert shown - {None} <= {*itertools.chain(*hand.dealt), hand.upcard}
        assert view.record["seed"] == 0


def test_the_first_dealer_comes_from_the_seed():
    dealers = [Game(seed=seed).dealer for seed in range(40)]

    assert set(dealers) == {0, 1, 2, 3}
    assert dealers == [Game(seed=seed).dealer for seed in range(40)]


def test_the_deal_moves_left_after_every_hand():
    *_, game = positions("basic", seed=3)

    dealers = [hand.dealer for hand in game.history]

    assert dealers == [(dealers[0] + number) % 4 for number in range(len(dealers))]


@pytest.mark.parametrize("dealer", range(4))
def test_both_rounds_of_bidding_start_left_of_the_dealer(dealer):
    game = deal(upcard="Qh", dealer=dealer)

    for turn in range(8):
        assert game.to_act == (dealer + 1 + turn) % 4
        assert game.phase == ("round_1" if turn < 4 else "round_2")
        game.apply("pass")


def test_round_one_offers_only_the_upcards_suit():
    assert words(deal(upcard="Qh").legal_actions()) == {"pass", "call h"}


def test_the_dealer_keeps_an_ordered_upcard_and_discards_another_card():
    game = play(deal("", "", "", "9c Tc Jc Qc Kc", upcard="Qh"), "call h")

    assert (game.to_act, game.phase) == (3, "discard")
    assert words(game.legal_actions()) == {"9c", "Tc", "Jc", "Qc", "Kc"}
    game.apply("9c")
    assert words(game.hands[3]) == {"Qh", "Tc", "Jc", "Qc", "Kc"}


def test_only_the_dealer_knows_the_discard():
    game = play(deal("", "", "", "9c", upcard="Qh"), "call h, 9c")

    assert [game.view(seat).discard for seat in range(4)] == [None, None, None, parse_action("9c")]


def test_a_turned_down_suit_cannot_be_called_and_the_other_three_can():
    game = play(deal(upcard="Qh"), FOUR_PASSES)

    assert words(game.legal_actions()) == {"pass", "call c", "call d", "call s"}


def test_nobody_picks_up_in_round_two():
    game = deal(upcard="Qh")
    dealt = game.hands

    play(game, f"{FOUR_PASSES}, call c")

    assert (game.phase, game.hands) == ("play", dealt)


def test_eight_passes_throw_the_hand_in():
    game = play(deal(upcard="Qh"), f"{FOUR_PASSES}, {FOUR_PASSES}")

    assert (game.score, game.hands_played, game.dealer, game.phase) == ((0, 0), 1, 0, "round_1")


def test_the_lowest_trump_ranks_above_a_led_king():
    assert beats(parse_action("9h"), parse_action("Kc"), HEARTS)
    assert not beats(parse_action("Kc"), parse_action("9h"), HEARTS)


def test_the_order_of_trump():
    by_power = sorted(DECK, key=lambda card: -power(parse_action(card), CLUBS))

    assert by_power[:7] == ["Jc", "Js", "Ac", "Kc", "Qc", "Tc", "9c"]


@pytest.mark.parametrize("trump", range(4))
def test_every_pair_of_cards_ranks_as_in_the_reference(trump):
    letter = SUITS[trump]
    for (led, led_name), (card, name) in itertools.permutations(enumerate(DECK), 2):
        assert beats(card, led, trump) == (winning_card([led_name, name], letter) == name)
    for card, name in enumerate(DECK):
        suit = plain_suit_of(name, letter)
        higher = itertools.takewhile(name.__ne__, ranking(suit, letter))
        assert SUITS[suit_of(card, trump)] == suit
        assert cards_above(card, trump) == sum(1 << DECK.index(above) for above in higher)


def hearts_called(*hands):
    """Seat 0 is to lead, with hearts trump from round 2."""
    return play(deal(*hands, upcard="9s"), f"{FOUR_PASSES}, call h")


@pytest.mark.parametrize(
    ("last_hand", "last_card", "winner"),
    [("9c", "9c", 2), ("9h Th 9d Td Ad", "9h", 3), ("9h Th 9d Td Ad", "Ad", 2)],
)
def test_the_highest_trump_or_card_of_the_led_suit_wins_and_leads(last_hand, last_card, winner):
    game = play(hearts_called("Qc", "Tc", "Kc", last_hand), f"Qc, Tc, Kc, {last_card}")

    assert game.trick_winners == (winner,)
    assert game.to_act == winner


def test_the_left_bower_must_follow_a_trump_lead():
    game = play(hearts_called("9h", "Jd Ad 9c Ks Qs"), "9h")

    assert words(game.legal_actions()) == {"Jd"}


def test_the_left_bower_does_not_follow_its_printed_suit():
    game = play(hearts_called("Kd", "Jd Ad 9c Ks Qs"), "Kd")

    assert words(game.legal_actions()) == {"Ad"}


def test_leading_the_left_bower_leads_trump():
    game = play(hearts_called("Jd", "9h Ad 9c Ks Qs"), "Jd")

    assert words(game.legal_actions()) == {"9h"}


def test_a_hand_with_only_the_left_bower_is_void_in_its_printed_suit():
    game = play(hearts_called("Kd", "Jd Ac 9c Ks Qs"), "Kd")

    assert words(game.legal_actions()) == {"Jd", "Ac", "9c", "Ks", "Qs"}


@pytest.mark.parametrize("passes", range(4))
def test_the_seat_left_of_the_dealer_leads_whoever_called(passes):
    game = play(deal("", "9c", upcard="Qh", dealer=1), "pass, " * passes + "call h, 9c")

    assert game.to_act == 2


def test_the_makers_score_by_their_tricks():
    expected = {0: (0, 2), 1: (0, 2), 2: (0, 2), 3: (1, 0), 4: (1, 0), 5: (2, 0)}
    seen = set()
    for seed in range(20):
        *_, game = positions("basic", seed)
        for hand in (hand for hand in game.history if hand.maker is not None):
            makers = 0 if hand.maker in (0, 2) else 1
            tricks = sum(winner % 2 == makers for winner in hand.trick_winners)
            assert len(hand.tricks) == 5
            assert (hand.points[makers], hand.points[1 - makers]) == expected[tricks]
            seen.add(tricks)
    assert seen == set(expected)


@pytest.mark.parametrize(("score", "over"), [((7, 9), False), ((8, 9), True), ((9, 9), True)])
def test_the_first_team_with_ten_or_more_wins(score, over):
    game = play(deal("Jh Jd Ah Kh Qh", upcard="9s", score=score), f"{FOUR_PASSES}, call h")

    while not game.history:
        game.apply(game.legal_actions()[0])

    assert game.score == (score[0] + 2, 9)
    assert (game.is_over, game.winner) == (over, 0 if over else None)


def test_fifty_thrown_in_hands_in_a_row_truncate_the_game_with_no_winner():
    game = deal(upcard="9s", score=(5, 0))

    for _ in range(50 * 8):
        game.apply("pass")

    assert (game.is_over, game.truncated, game.winner, game.hands_played) == (True, True, None, 50)
    with pytest.raises(IllegalActionError, match="the game is over"):
        game.apply("pass")


def test_a_played_hand_starts_the_count_of_thrown_in_hands_again():
    game = Game(seed=0)
    for _ in range(49 * 8):
        game.apply("pass")
    while game.hands_played == 49:
        game.apply(game.legal_actions()[-1])

    for _ in range(49 * 8):
        game.apply("pass")

    assert not game.is_over
