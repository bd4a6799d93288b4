"""Playing a batch of games, and keeping every decision with what came of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_agents.arena.dataset_file import DECISION, Decisions, deal_games
from euchre_agents.bots.base import Bot
from euchre_agents.bots.games import Games
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.bots.random_bot import RandomBot
from euchre_agents.bots.sampling import SamplingBot
from euchre_agents.bots.user import is_built_in
from euchre_env.engine.batch import mover_views, next_hands, try_actions
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.stepping import bot_seeds
from euchre_env.engine.table import GAME_OVER, HAND_OVER, Ints, Tables
from euchre_env.game import FinishedHand
from euchre_env.position import copied
from euchre_env.rules import Rules


def play_games(seated: Sequence[Bot], rules: Rules, seed: int, games: range) -> Decisions:
    """A row for every move of the games numbered `games`, game by game, in order."""
    tables = deal_games(rules, seed, games)
    players = {id(bot): Games(bot) for bot in seated}
    turns = []
    while (tables["phase"] != GAME_OVER).any():
        for player in players.values():
            seats = [seat for seat, bot in enumerate(seated) if bot is player.bot]
            if len(rows := np.flatnonzero(np.isin(tables["to_act"], seats))):
                turns.append(_take_turn(player, tables, rows, games.start))
                _show_finished_hands(
                    [players[id(bot)] for bot in seated], tables, rows, games.start
                )
        next_hands(tables)

    decisions = np.concatenate(turns)
    decisions = decisions[np.argsort(decisions["games"], kind="stable")]
    # Only a hand's last move has seen team 0's points. Give them to all, from the mover's side.
    ends = np.diff(decisions["games"], append=-1) | np.diff(decisions["hands"], append=-1)
    last_moves = np.flatnonzero(ends)
    side = np.where(decisions["seats"] % 2, -1, 1)
    points = np.repeat(decisions["points"][last_moves], np.diff(last_moves, prepend=-1))
    decisions["points"] = side * points
    lead = (tables["score"][:, 0] - tables["score"][:, 1]) * ~tables["truncated"]
    decisions["won"] = side * lead[decisions["games"] - games.start] > 0
    return decisions


def _take_turn(player: Games, tables: Tables, rows: Ints, first_game: int) -> Decisions:
    turn, views = np.zeros(len(rows), DECISION), mover_views(tables, rows)
    turn["tables"], turn["games"] = tables[rows], first_game + rows
    turn["hands"], turn["seats"] = views["hands_played"], views["viewer"]
    if is_built_in(player.bot):
        views["seed"] = bot_seeds(tables.take(rows), False)
    actions = np.ascontiguousarray(player.act_batch(views, turn["games"].tolist()), np.int64)
    turn["actions"], turn["probabilities"] = actions, _probabilities(player.bot, views, actions)
    try_actions(tables, rows, actions)
    turn["points"] = tables["points"][rows, 0] - tables["points"][rows, 1]
    return turn


def _probabilities(bot: Bot, views: Tables, actions: Ints) -> NDArray[Any]:
    """Those that the moves were drawn by, as far as we can know them."""
    if isinstance(bot, RandomBot | SamplingBot) or (isinstance(bot, PolicyBot) and bot.temperature):
        return bot.probabilities(views)
    return np.eye(NUM_ACTIONS, dtype=np.float32)[actions]


def _show_finished_hands(seated: list[Games], tables: Tables, rows: Ints, first_game: int) -> None:
    for seat, player in enumerate(seated):
        if player.bot.remembers:
            for row in rows[tables["phase"][rows] >= HAND_OVER].tolist():
                hand = FinishedHand(copied(tables[row : row + 1]))
                player.hand_over(hand.view(seat), first_game + row)
