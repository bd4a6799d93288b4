import json
import random

import pytest

from euchre_env import EuchreError, Game, Rules, View, action_name
from euchre_env.position import Move

HOUSE = Rules(True, True, True, True, True, "loner", 4, hands=3)


def views_of_a_game(rules, seed):
    game, lots = Game(rules, seed), random.Random(seed)
    while not game.is_over:
        yield game.view(lots.randrange(game.rules.players))
        legal = game.legal_actions()
        game.apply(24 if 24 in legal and lots.random() < 0.7 else lots.choice(legal))
    yield from (hand.view(seat) for hand in game.history for seat in range(len(hand.hands)))


def plainly(name, view):
    """An attribute as the dictionary should have it."""

    def plain(value):
        if isinstance(value, Move):
            return {"seat": value.seat, "action": action_name(value.action)}
        if isinstance(value, tuple | list):
            return list(map(plain, value))
        if value is not None and name in ("hand", "legal_actions", "unseen", "upcard", "discard"):
            return action_name(value)
        return value.to_dict() if name == "rules" else value

    return plain(view.legal_actions() if name == "legal_actions" else getattr(view, name))


@pytest.mark.parametrize("rules", ["basic", "tournament", HOUSE, "two-handed", "tiny"])
def test_every_view_comes_back_from_json_unchanged(rules):
    for view in (view for seed in range(3) for view in views_of_a_game(rules, seed)):
        data = json.loads(json.dumps(view.to_dict()))

        assert View.from_dict(data) == view
        assert data == {name: plainly(name, view) for name in data}


def test_the_dictionary_has_every_attribute():
    public = (name for name in dir(View) if not name.startswith("_"))
    attributes = {name for name in public if isinstance(getattr(View, name), property)}

    assert {*Game().view(0).to_dict()} == attributes - {"record"} | {"legal_actions"}


@pytest.fixture
def view():
    hands = ["Jh Ah Kh As 9c", "Jd Ac Kc Td 9s", "Th Qc Ad Kd Ts", "Qh Jc Qd Ks Qs"]
    game = Game.from_deal(hands, "9h", dealer=3)
    for action in ("call h", "Qd", "Jh", "Jd", "Th", "9h", "Ah", "9s"):
        game.apply(action)
    return game.view(3)


def test_a_view_works_out_suits_voids_and_unseen_cards(view):
    assert [view.effective_suit(card) for card in ("Jd", "Jc", "Qd")] == [2, 0, 1]
    assert Game(seed=1).view(0).effective_suit("Jd") == 1
    assert view.voids == ((), (2,), (), ())
    assert " ".join(map(action_name, view.unseen)) == "9c Tc Qc Kc Ac 9d Td Kd Ad Kh Ts Js As"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hand": ["Qh", "Jc", "Ks", "Jh"]}, "each once"),
        ({"hand": ["Qh"]}, "5 a seat"),
        ({"bids": [{"seat": 0, "action": "call s"}]}, "illegal: call s"),
        ({"bids": None}, "not as View.to_dict"),
        ({"plays": [{}]}, "has no 'seat'"),
        ({"score": [0, 10**9]}, "score must be"),
        ({"seat": 7}, "seat must be"),
        ({"rules": {"going_alon": True}}, "going_alone"),
    ],
)
def test_data_that_no_game_could_give_is_refused(view, change, message):
    with pytest.raises(EuchreError, match=message):
        View.from_dict(view.to_dict() | change)
