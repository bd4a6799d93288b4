"""What an observation holds, and what it must not."""

import copy
import random

import numpy as np
import pytest

from euchre_env import (
    OBSERVATION_LAYOUT,
    OBSERVATION_SIZE,
    STATE_LAYOUT,
    STATE_SIZE,
    Rules,
    euchre_v0,
    render_text,
)
from euchre_env.engine.observation import observe_views
from playing import DECK, RULE_MIXES, SMALL_MIXES, deal, play, positions
from reference import SUITS, suit_of, winning_card

SOME_RULES = [
    *(Rules(**rules.changes(), hands=3) for rules in RULE_MIXES[::13]),
    *(Rules(**rules.changes(), target_score=3) for rules in RULE_MIXES[5::13]),
]
SMALL_RULES = [Rules(**rules.changes(), hands=2) for rules in SMALL_MIXES[::9]]


def ones(size, *places):
    return [index in places for index in range(size)]


def described(view):
    """Each field as the manual describes it, worked out from the view's plain properties."""
    rules, sides = view.rules, (view.seat % 2, 1 - view.seat % 2)
    trump = None if view.trump is None else SUITS[view.trump]
    tricks = [trick for trick in (*view.tricks, view.trick) if trick]
    numbers = {card: number + 1 for number, trick in enumerate(tricks) for _, card in trick}
    numbers |= {card: 5 for card in range(24) if DECK[card][0] not in rules.ranks}
    target = 0 if rules.hands else rules.target_score

    def place(seat):
        return None if seat is None else (seat - view.seat) % rules.players

    def suit(card):
        return SUITS.index(suit_of(DECK[card], trump))

    voids = [
        4 * place(seat) + suit(trick[0].action)
        for trick in tricks
        for seat, card in trick
        if suit(card) != suit(trick[0].action)
    ]
    best = view.trick and winning_card([DECK[card] for _, card in view.trick], trump)
    return {
        "hand": ones(24, *view.hand),
        "played_by": ones(96, *(24 * place(seat) + card for seat, card in view.plays)),
        "trick_number": [numbers.get(card, 0) / 5 for card in range(24)],
        "current_trick": ones(24, *(card for _, card in view.trick)),
        "upcard": ones(24, view.upcard),
        "discard": ones(24, view.discard),
        "voids": ones(16, *voids, *range(4 * rules.players, 16)),
        "passes": ones(8, *range(sum(bid.action == 24 for bid in view.bids))),
        "phase": [view.phase == name for name in ("round_1", "round_2", "discard", "play")],
        "dealer": ones(4, place(view.dealer)),
        "to_act": ones(4, place(view.to_act)),
        "maker": ones(4, place(view.maker)),
        "trump": ones(4, view.trump),
        "led_suit": ones(4, *(suit(card) for _, card in view.trick[:1])),
        "winning_seat": ones(4, *(place(seat) for seat, card in view.trick if DECK[card] == best)),
        "alone": [view.alone],
        "sitting_out": [view.sitting_out == view.seat],
        "ordered_up": [view.ordered_up],
        "rules": [
            rules.going_alone,
            rules.stick_the_dealer,
            rules.canadian_loner,
            rules.must_hold_trump,
            rules.may_discard_upcard,
            rules.loner_lead == "loner",
            rules.loner_euchre_points == 4,
        ],
        "tricks_won": [view.tricks_won[team] / 5 for team in sides],
        "score": [view.score[team] / 10 for team in sides],
        "points_needed": [max(target - view.score[team], 0) / 10 for team in sides],
        "target_score": [target / 10],
        "hands_left": [(rules.hands - view.hands_played) / 10 if rules.hands else 0],
        "fixed_hands": [rules.hands is not None],
        "thrown_in_run": [view.record["thrown_in_run"].item() / 50],
    }


@pytest.fixture
def env():
    env = euchre_v0.raw_env()
    env.reset()
    return env


def observed(env, game, seat):
    env.game = game
    return env.observe(f"player_{seat}")


@pytest.mark.parametrize("rules", SOME_RULES + SMALL_RULES, ids=lambda rules: rules.name)
def test_every_field_means_what_the_manual_says(env, rules):
    chance = random.Random(0)
    for game in positions(rules, seed=(SOME_RULES + SMALL_RULES).index(rules)):
        seat = chance.randrange(rules.players)
        view, seen = game.view(seat), observed(env, game, seat)
        fields = described(view)

        assert list(fields) == list(OBSERVATION_LAYOUT)
        assert [len(values) for values in fields.values()] == [
            part.stop - part.start for part in OBSERVATION_LAYOUT.values()
        ]
        assert np.allclose(seen["observation"], np.concatenate(list(fields.values())))
        assert seen["action_mask"].tolist() == ones(33, *view.legal_actions())
        observations, masks = observe_views(view.record)
        assert (observations[0] == seen["observation"]).all()
        assert (masks[0] == seen["action_mask"]).all()


def test_the_order_of_play_can_be_recalled_from_an_observation_alone(env):
    for game in positions({"going_alone": True, "loner_lead": "loner", "hands": 8}, seed=1):
        if not game.plays:
            continue
        observation = observed(env, game, 0)["observation"]
        seen = {name: observation[part] for name, part in OBSERVATION_LAYOUT.items()}
        seats = seen["played_by"].reshape(4, 24).argmax(axis=0)
        leader = seen["maker" if seen["alone"][0] else "dealer"].argmax() + 1
        recalled = []
        for number in range(1, 6):
            cards = np.flatnonzero(np.rint(seen["trick_number"] * 5) == number).tolist()
            cards.sort(key=lambda card: (seats[card] - leader) % 4)
            recalled += [(seats[card], card) for card in cards]
            if cards:
                best = winning_card([DECK[card] for card in cards], SUITS[seen["trump"].argmax()])
                leader = seats[DECK.index(best)]
        assert recalled == list(game.plays)


def redealt(game, seat, chance):
    """A copy in which the cards hidden from `seat` are shuffled, and later deals differ."""
    twin, others = copy.copy(game), [other for other in range(4) if other != seat]
    known = {*game.hands[seat], *(card for _, card in game.plays), game.view(seat).discard}
    if seat == game.dealer or not game.ordered_up:  # or else it may have been discarded
        known.add(game.upcard)
    hidden = [card for card in range(24) if card not in known]
    chance.shuffle(hidden)
    for other in others:
        twin.record["hands"][0, other] = sum(1 << hidden.pop() for _ in game.hands[other])
    if game.discard is not None and seat != game.dealer:
        twin.record["discard"] = hidden.pop()
    twin.record["seed"] = chance.getrandbits(63)
    return twin


@pytest.mark.parametrize("rules", SOME_RULES[1::3], ids=range(len(SOME_RULES[1::3])))
def test_redealing_what_a_seat_cannot_see_changes_nothing_that_it_gets(env, rules):
    chance, changed = random.Random(0), 0
    for game in positions(rules, seed=2):
        for seat in range(4):
            twin = redealt(game, seat, chance)
            changed += twin.hands != game.hands

            for key, value in observed(env, game, seat).items():
                assert (observed(env, twin, seat)[key] == value).all()
            assert twin.view(seat) == game.view(seat)
            assert twin.view(seat).legal_actions() == game.view(seat).legal_actions()
        assert render_text(twin.view(seat)) == render_text(game.view(seat))
    assert changed > 50


def test_the_state_is_the_movers_observation_and_all_that_is_hidden(env):
    game = play(deal("", "9c", upcard="Qh", dealer=1), "call h, 9c")

    observation, state = observed(env, game, 2)["observation"], env.state()

    assert state.shape == (STATE_SIZE,)
    assert (state[:OBSERVATION_SIZE] == observation).all()
    hands = state[STATE_LAYOUT["other_hands"]].reshape(3, 24)
    assert [tuple(np.flatnonzero(hand)) for hand in hands] == [game.hands[s] for s in (3, 0, 1)]
    assert state[STATE_LAYOUT["dealer_discard"]].tolist() == ones(24, 0)
    assert state[STATE_LAYOUT["seat"]].tolist() == ones(4, 2)


@pytest.mark.parametrize("rules", [{"target_score": 1000}, {"hands": 1000}])
def test_the_longest_games_stay_within_the_spaces(env, rules):
    game = deal(upcard="9h", score=(999, 0), **rules)

    assert env.observation_space("player_0").contains(observed(env, game, 0))
    game.record["score"][0, 0] = 5000 if "hands" in rules else 1003
    game.record["thrown_in_run"] = 50
    assert env.state_space.contains(env.state())


def test_the_manual_lists_every_field_at_its_place(root):
    manual = (root / "docs" / "environment.md").read_text(encoding="utf-8")

    for name, part in STATE_LAYOUT.items():
        assert f"| `{name}` | {part.start} | {part.stop - part.start} |" in manual
