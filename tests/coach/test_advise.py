import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egn_samples import random_game
from euchre_agents.cli.main import main
from euchre_agents.coach.question import read_question
from euchre_env import EuchreError, Game, Rules, action_name

STANDARD = Rules.preset("standard")
HAND = "Jh Jd Ah 9c Ts"


def ask(hand=HAND, upcard="9h", seat="third", moves="", score="0-0", rules=STANDARD):
    return read_question(hand, upcard, seat, moves, score, rules)


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["advise", *arguments, "--bot", "club", "--worlds", "200"])
    return stop.value.code, *capsys.readouterr()


def test_any_position_of_a_real_game_can_be_typed_in():
    for seed in range(150):
        played = random_game(Rules(going_alone=True, hands=1), seed, moves=seed % 26)
        if played.is_over:
            continue
        hands = [played.dealt[(played.dealer + turn) % 4] for turn in range(4)]
        game = Game.from_deal(hands, played.upcard, 0, (3, 7), STANDARD)
        seat, words = (played.to_act - played.dealer) % 4, []
        for action in played.actions:
            if game.phase != "discard":
                words.append(action_name(action))
            elif seat == 0:
                words.append(f"discard {action_name(action)}")
            game.apply(action)
        hand = " ".join(map(action_name, hands[seat] if seed % 2 else game.hands[seat]))

        view = ask(
            hand, action_name(game.upcard), str(seat), " ".join(words), ("3-7", "7-3")[seat % 2]
        )

        assert view == game.view(seat)


def test_cards_and_moves_are_read_as_people_type_them():
    plain = ask(moves="pass order As 9s", score="7-4")

    assert plain == ask(
        "J♥, j♦ AH nine of clubs 10S",
        " 9H",
        "3rd Seat",
        "P, Order up; ace of spades / 9 s",
        "7 to 4",
    )
    assert plain == ask("JhJdAh9cTs", moves="pass, call hearts. AS 9♠", score=" 7:4 ")


def test_a_dealer_may_give_only_the_cards_left():
    view = ask("Jh Jd Ah 9h Ts", seat="dealer", moves="order As Ks Qs")

    assert (len(view.hand), view.discard) == (5, None)


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ({"hand": "Jh Jh Ah 9c Ts"}, "Jh is dealt twice"),
        ({"upcard": "Jh"}, "Jh is dealt twice"),
        ({"hand": "Jh Jd Ah 9c"}, "come to 4"),
        ({"hand": HAND + " Qs"}, "dealt 6 cards"),
        ({"hand": "Jh Jd Ah 9c 8s"}, "Cannot read '8s'"),
        ({"seat": "north"}, "as a seat"),
        ({"score": "10-3"}, "game is over"),
        ({"score": "lots"}, "as a score"),
        ({"moves": "pass"}, "turn of the second seat"),
        ({"moves": "pass banana"}, "Cannot read 'banana'"),
        ({"moves": "spades"}, "cannot be called in round 1"),
        ({"moves": "p p p p hearts"}, "turned down"),
        ({"moves": "p p p p order"}, "Name the suit"),
        ({"moves": "order Jh"}, "dealt to Third seat"),
        ({"moves": "order 9h"}, "is the upcard"),
        ({"moves": "order As 9s 9c"}, "spades were led"),
        ({"moves": "order As Kc Ts Ks Qs 9s"}, "trick 1.*Second seat.*spades were led"),
        ({"moves": "order alone"}, "partner goes alone"),
        ({"moves": "order alone", "rules": Rules()}, "no going alone"),
        ({"moves": "order discard Qc"}, "Only the dealer"),
        ({"moves": "order As pass"}, "bids first"),
        ({"moves": "pass " * 8}, "end the hand"),
        ({"seat": "dealer", "moves": "order As Ks Qs"}, "which card you put away"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(question, reason):
    with pytest.raises(EuchreError, match=reason):
        ask(**question)


WORDS = [
    "pass",
    "p",
    "order",
    "alone",
    "hearts",
    "s",
    "call",
    "discard",
    "Jh",
    "Jd",
    "9c",
    "Ts",
    "9h",
    "As",
    "Ks",
    "Qs",
    "Ad",
    "Td",
    "Kc",
    "of",
    "up",
    ",",
]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=10),
    st.sampled_from(["0", "1", "2", "3"]),
    st.just(HAND) | st.text(max_size=8),
)
def test_whatever_is_typed_gives_a_view_or_our_own_error(words, seat, hand):
    try:
        view = ask(hand, seat=seat, moves=" ".join(words))
    except EuchreError:
        return
    assert view.legal_actions()


def test_the_command_ranks_the_options(capsys):
    arguments = ["Jh", "Jd", "Ah", "Kh", "Qh", "--upcard", "9h", "--seat", "dealer"]

    _, text, _ = run(capsys, *arguments)
    status, as_json, _ = run(capsys, *arguments, "--json")

    moves = json.loads(as_json)["moves"]
    assert status == 0 and "Best: order up alone." in text
    assert [(move["move"], move["points_rank"]) for move in moves] == [
        ("call h alone", 1),
        ("call h", 2),
        ("pass", 3),
    ]
    assert all(m["points_ci"][0] <= m["points"] <= m["points_ci"][1] for m in moves)


def test_the_command_exits_with_2_on_an_impossible_position(capsys):
    status, output, message = run(capsys, HAND, "--upcard", "Jh", "--seat", "dealer")

    assert (status, output) == (2, "") and "dealt twice" in message
