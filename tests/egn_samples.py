"""Small records and games for the tests of records and of the coach."""

import random

from euchre_env import Game

# North deals, South orders up hearts, and their team takes four tricks.
HANDS = ["Ks Qc Jc Ad 9c", "As 9d Kh Tc Ac", "Jh Jd Ah 9s Td", "Ts Kd Th Qs Kc"]
TRICKS = ["As 9s Ts Ks", "9d Td Kd Ad", "9h Kh Jh Th", "Jd Qs Jc Tc", "Ah Kc Qc Ac"]


def record(calls="Pass Order", tricks=TRICKS, hands=None, ruleset=None, **bidding):
    start = {"dealer": 0, "upCard": "9h"}
    if hands:
        start["playerCards"] = [hand.split() for hand in hands]
    phases = [
        {"phaseNumber": 0, "type": "EUCHRE_BIDDING", "calls": calls.split(), **bidding},
        {"phaseNumber": 1, "type": "TRICK_PLAY", "tricks": [trick.split() for trick in tricks]},
    ]
    return {
        "fileType": "Euchre Game Notation",
        "version": "1.4",
        "metadata": {
            "players": ["Ann", "Bo", "Zoë", "Di"],
            "initialScore": [0, 0],
            "ruleset": ruleset or {},
        },
        "deals": [{"dealNumber": 0, "initialState": start, "phases": phases}],
    }


def random_move(game, lots):
    """Passes often, so that every seat and both rounds get to call."""
    legal = game.legal_actions()
    return 24 if 24 in legal and lots.random() < 0.7 else lots.choice(legal)


def random_game(rules, seed, moves=10**6):
    game, lots = Game(rules, seed), random.Random(seed)
    for _ in range(moves):
        if game.is_over:
            break
        game.apply(random_move(game, lots))
    return game


def match(*games):
    """An evening of five people. Each game is the first letters of its players, and its record."""
    people = [{"id": name[0].lower(), "name": name} for name in ("Ann", "Bo", "Cy", "Di", "Ed")]
    return {
        "fileType": "Euchre Match Notation",
        "version": "1.0",
        "metadata": {"title": "Friday", "players": people},
        "games": [
            {"gameIndex": index, "players": list(seats), "gameData": game}
            for index, (seats, game) in enumerate(games)
        ],
    }
