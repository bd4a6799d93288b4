"""Scripted positions and seeded games for the tests of the bots and the search."""

import hashlib
import json
from itertools import product

import numpy as np

from euchre_env import Game, Rules, action_name
from euchre_env.engine.batch import legal_masks, mover_views, next_hands, start_games, try_actions
from euchre_env.engine.bits import members
from euchre_env.engine.table import GAME_OVER, TABLE
from euchre_env.notation import parse_card, parse_cards

HOUSE_RULES = [
    Rules(alone, stick, canadian, must_hold, may_discard, lead, penalty)
    for alone, stick, canadian, must_hold, may_discard, lead, penalty in product(
        *[(False, True)] * 5, ("dealer", "loner"), (2, 4)
    )
    if alone or (not canadian and lead == "dealer" and penalty == 2)
]


def scripted(hands, upcard, moves="", rules=None, score=(0, 0)):
    """A game dealt by seat 3, after the comma-separated `moves`.

    `hands` maps seats to the cards that matter; short hands are filled from the end of the deck.
    """
    held = [parse_cards(hands.get(seat, "")) for seat in range(4)]
    used = {parse_card(upcard), *(card for hand in held for card in hand)}
    spare = [card for card in range(24) if card not in used]
    for hand in held:
        hand += [spare.pop() for _ in range(5 - len(hand))]
    game = Game.from_deal(held, upcard, 3, score, rules)
    for move in filter(str.strip, moves.split(",")):
        game.apply(move)
    return game


def move_of(bot, game):
    return action_name(bot.act(game.view(game.to_act)))


def new_tables(count, rules=HOUSE_RULES, seed=0):
    """New games that cycle through the list `rules`."""
    tables = np.zeros(count, TABLE)
    tables["rules"] = [Rules.of(rules[row % len(rules)]).packed() for row in range(count)]
    start_games(tables, np.arange(count) + seed)
    return tables


def steps(bots, tables):
    """Play the games out, bots[0] as team 0. Yields (rows, views, actions) before each move."""
    while len(rows := np.flatnonzero(tables["phase"] != GAME_OVER)):
        views, actions = mover_views(tables, rows), np.zeros(len(rows), np.int64)
        for team, bot in enumerate(bots):
            turn = views["viewer"] % 2 == team
            actions[turn] = bot.act_batch(views[turn])
        yield rows, views, actions
        assert try_actions(tables, rows, actions) == -1, "a bot made an illegal move"
        next_hands(tables)


class WildBot:
    """Arbitrary moves that, unlike those of `random`, no later release can change."""

    def act_batch(self, views):
        lots = views["hands"].sum(axis=1) % 1009
        legal = map(members, legal_masks(views))
        return [moves[lot % len(moves)] for moves, lot in zip(legal, lots, strict=True)]


def mixed_games(bot, count):
    """Wild opponents go alone, and reach positions that the bot itself would avoid."""
    yield from steps((bot, bot), new_tables(count))
    yield from steps((bot, WildBot()), new_tables(count, seed=count))


def play_checksum(bot):
    digest = hashlib.sha256()
    for _, views, _ in mixed_games(bot, 10 * len(HOUSE_RULES)):
        digest.update(bot.act_batch(views).astype(np.uint8).tobytes())
    return digest.hexdigest()[:16]


def games_until(reached, bot, count, seed=0):
    """Games under every mix of house rules, each stopped once `reached(game)` is true."""
    games = []
    for number in range(count):
        game = Game(HOUSE_RULES[number % len(HOUSE_RULES)], seed + number)
        while not game.is_over and not reached(game):
            game.apply(bot.act(game.view(game.to_act)))
        if not game.is_over:
            games.append(game)
    return games


def missed_positions(bot, shared):
    """The names of the model-labelled positions in which `bot` misses the clear best move."""
    missed = []
    for case in json.loads((shared / "positions.json").read_text(encoding="utf-8")):
        deal = (case[key] for key in ("hands", "upcard", "dealer", "score", "rules"))
        game = Game.from_deal(*deal)
        for action in case["actions"]:
            game.apply(action)
        if move_of(bot, game) not in case["good"]:
            missed.append(case["name"])
    return missed
