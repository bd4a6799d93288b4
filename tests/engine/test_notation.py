"""Reading cards and actions as people type them."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from euchre_env import EuchreError, Game, UnreadableActionError, action_name, parse_action
from euchre_env.notation import parse_card, parse_cards

PIECES = [
    *"9TJQKAtjqkacdhsCDHS♣♦♥♠ ,;\t\n\ufe0f０ſK",
    "10",
    "call",
    "alone",
    "pass",
    "of",
    "hearts",
]
NEARLY_WORDS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.binary() | st.text()
ANYTHING = st.recursive(
    SCALARS | NEARLY_WORDS, lambda inner: st.lists(inner, max_size=5), max_leaves=8
)


def test_action_ids():
    expected = {0: "9c", 1: "Tc", 14: "Jh", 23: "As", 24: "pass", 27: "call h", 32: "call s alone"}

    assert {action: action_name(action) for action in expected} == expected
    assert [parse_action(action_name(action)) for action in range(33)] == list(range(33))


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("JH", "Jh"),
        ("j♥", "Jh"),
        ("J♥\ufe0f", "Jh"),
        ("J\u2764\ufe0f", "Jh"),
        ("call \u2764", "call h"),
        ("jack of hearts", "Jh"),
        ("10c", "Tc"),
        ("\ufeff 10 C\r\n", "Tc"),
        (" PASS ", "pass"),
        ("call hearts", "call h"),
        ("Call  ♠\u00a0Alone", "call s alone"),
        (np.int8(14), "Jh"),
        (np.array(14), "Jh"),
    ],
)
def test_actions_as_people_type_them(typed, clean):
    assert action_name(parse_action(typed)) == clean


@pytest.mark.parametrize(
    "typed",
    ["", "8h", "Jx", "call", "Jh Jd", "J" * 10**6, -1, 33, 10**5000, 1.0, True, None, np.zeros(2)],
    ids=lambda typed: type(typed).__name__,
)
def test_what_is_not_an_action_is_refused(typed):
    with pytest.raises(UnreadableActionError):
        parse_action(typed)


def test_several_cards_in_one_text():
    assert parse_cards("JH, j♦;10c  as") == parse_cards(["Jh", "Jd", "Tc", "As"]) == [14, 8, 1, 23]


@settings(max_examples=500)
@given(NEARLY_WORDS | ANYTHING)
def test_the_parsers_give_an_id_or_our_own_error(typed):
    with suppress(UnreadableActionError):
        assert parse_action(typed) in range(33)
    with suppress(UnreadableActionError):
        assert parse_card(typed) in range(24)
    with suppress(UnreadableActionError):
        assert set(parse_cards(typed)) <= set(range(24))


@settings(max_examples=300)
@given(st.sampled_from(["hands", "upcard", "dealer", "score", "rules", "seed"]), ANYTHING)
def test_a_scripted_deal_gives_a_playable_game_or_our_own_error(name, value):
    dealt = Game(seed=0)

    with suppress(EuchreError):
        game = Game.from_deal(**{"hands": dealt.hands, "upcard": dealt.upcard, name: value})
        assert 24 in game.legal_actions()
