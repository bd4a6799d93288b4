"""Playing a batch of games, and keeping every decision with what came of it."""

import threading

import numpy as np

from euchre_agents.arena.dataset_file import DECISION, Decisions, deal_games
from euchre_agents.arena.entrants import Field
from euchre_agents.arena.playing import GamesInPlay
from euchre_agents.bots.base import Bot
from euchre_agents.bots.sampling import SamplingBot
from euchre_env.engine.table import Ints, Tables


def play_games(entered: Field, games: range) -> Decisions:
    """A row for every move of the games numbered `games`, game by game, in order."""
    tables, numbers, turns = deal_games(entered.rules, entered.seed, games), np.array(games), []

    def keep(bot: Bot, rows: Ints, views: Tables, actions: Ints) -> None:
        turns.append(turn := np.zeros(len(rows), DECISION))
        turn["tables"], turn["games"], turn["actions"] = tables.take(rows), numbers[rows], actions
        turn["hands"], turn["seats"] = views["hands_played"], views["viewer"]
        if isinstance(bot, SamplingBot) and getattr(bot, "temperature", None) != 0:
            turn["probabilities"] = bot.probabilities_unchecked(views)
        else:
            turn["probabilities"][np.arange(len(rows)), actions] = 1

    playing = GamesInPlay(tables, entered.seating(0), numbers, on_moves=keep)
    playing.play(np.arange(len(games)), threading.Event(), entered.seed, games.start)
    rows = np.concatenate(turns)
    rows = rows[np.argsort(rows["games"], kind="stable")]

    # Team 0's lead as each hand of each game begins, and after the game's last hand.
    game, hand, scores = rows["games"] - games.start, rows["hands"], rows["tables"]["score"]
    leads = (tables["score"][:, :1] - tables["score"][:, 1:]).repeat(hand.max() + 2, axis=1)
    leads[game, hand] = scores[:, 0] - scores[:, 1]
    side = np.where(rows["seats"] % 2, -1, 1)
    rows["points"] = side * (leads[game, hand + 1] - leads[game, hand])
    rows["won"] = (side * leads[game, -1] > 0) & ~tables["truncated"][game]
    return rows
