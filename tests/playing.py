"""Deals, rule sets and ways of playing that the engine's and the environments' tests share."""

import itertools
import random
from dataclasses import replace

from euchre_env import Game, Rules, action_name

DECK = [rank + suit for suit in "cdhs" for rank in "9TJQKA"]

# Every valid mix of the house rules that change a hand.
RULE_MIXES = [
    Rules(*values)
    for values in itertools.product(*[(False, True)] * 5, ("dealer", "loner"), (2, 4))
    if values[0] or not values[2]
]

# Every size of game but the full one. Each is given one of the mixes that it allows.
_SIZES = [
    {"players": players, "ranks": "J" + "".join(others), "tricks": tricks}
    for players, tricks, count in itertools.product((2, 4), (3, 5), range(6))
    for others in itertools.combinations("9TQKA", count)
    if 4 * (count + 1) > players * tricks and (players, tricks) != (4, 5)
]
SMALL_MIXES = [
    replace(RULE_MIXES[7 * index % (32 if size["players"] == 2 else 96)], **size)
    for index, size in enumerate(_SIZES)
]


def words(actions):
    return {action_name(action) for action in actions}


def deal(*hands, upcard, dealer=3, score=(0, 0), **rules):
    """A game in which the seats hold the given cards, made up to five with cards left over."""
    held = [hand.split() for hand in (*hands, "", "", "", "")[:4]]
    spare = [card for card in DECK if card != upcard and not any(card in hand for hand in held)]
    for hand in held:
        hand += [spare.pop() for _ in range(5 - len(hand))]
    return Game.from_deal(held, upcard, dealer, score, Rules(**rules))


def play(game, moves):
    for move in moves.split(","):
        game.apply(move)
    return game


def random_move(game, chance):
    """Any legal move, with enough passes to reach every seat's bid in both rounds."""
    legal = game.legal_actions()
    return 24 if 24 in legal and chance.random() < 0.7 else chance.choice(legal)


def positions(rules, seed):
    """One game, yielded before each random move and once more at its end."""
    game, chance = Game(rules, seed), random.Random(seed)
    while not game.is_over:
        yield game
        game.apply(random_move(game, chance))
    yield game


def masked_choice(masks, chance):
    """A uniformly random legal action for each row of `masks`, from a numpy generator."""
    return (chance.random(masks.shape) + masks).argmax(axis=-1)
