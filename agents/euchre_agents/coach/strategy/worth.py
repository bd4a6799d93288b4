"""What a change in a bot's play is worth: each deal is played freely, and again with the change."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from euchre_agents.analysis.outcome import equal_moves
from euchre_agents.analysis.playout import Shortcuts, play_on
from euchre_agents.bots.base import Bot
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.bots.rules_bot import STRATEGY_NAMES, RulesBot
from euchre_agents.search.player_model import move_probabilities, ranks_moves
from euchre_env.engine.batch import copied, legal_masks, mover_views
from euchre_env.engine.bits import count, nth
from euchre_env.engine.cards import NONE, NUM_ACTIONS, PASS, cards_beating, suit_cards
from euchre_env.engine.chance import below
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import DISCARD, PLAY, Ints, Tables
from euchre_env.engine.views import view_key

_SWAP_STREAM = 0x5A4B  # keeps the swaps apart from the draws of a bot that samples

# From views and the moves that the bot would make there, to the moves that are made.
Change: TypeAlias = Callable[[Tables, Ints], Ints]


class Habit(NamedTuple):
    strategy: int
    name: str
    broken_by: str


HABITS = (
    Habit(1, STRATEGY_NAMES[1], "leading any other card"),
    Habit(2, STRATEGY_NAMES[2], "leading any other card"),
    Habit(3, STRATEGY_NAMES[3], "passing"),
    Habit(3, "Pass without two high trumps", "calling"),
    Habit(3, "Discard the lowest card", "discarding any other card"),
    Habit(4, STRATEGY_NAMES[4], "overtaking without need, or failing to in need"),
    Habit(5, STRATEGY_NAMES[5], "trumping it"),
    Habit(6, STRATEGY_NAMES[6], "playing any other card"),
    Habit(7, STRATEGY_NAMES[7], "playing another card, where watching changes the move"),
)


class FreePlay:
    """A hand at each table, with `partner` in seat 2 and `bot` in the others."""

    def __init__(self, bot: Bot, partner: Bot, tables: Tables) -> None:
        self.bot, self.partner = bot, partner
        tables, turns = copied(tables), []

        def choose(rows: Ints, views: Tables) -> Ints:
            moves, is_ours = self._moves(views), views["viewer"] % 2 == 0
            turns.append((rows[is_ours], tables.take(rows[is_ours]), moves[is_ours]))
            return moves

        self.points = play_on(tables, choose, Shortcuts.NONE)  # team 0's, net
        # Team 0's unforced decisions, each hand's in the order of play.
        self.hands, self.positions, self.moves = (
            np.concatenate(column, dtype=column[0].dtype) for column in zip(*turns, strict=True)
        )
        self.views = mover_views(self.positions, np.arange(len(self.moves)))

    def gains(self, change: Change) -> Ints:
        """What `change` gains team 0 in each hand, replayed from its first changed move."""

        def choose(rows: Ints, views: Tables) -> Ints:
            moves, ours = self._moves(views), np.flatnonzero(views["viewer"] % 2 == 0)
            moves[ours] = change(views.take(ours), moves[ours])
            return moves

        moves = change(self.views, self.moves)
        changed = np.flatnonzero(moves != self.moves)
        hands, firsts = np.unique(self.hands[changed], return_index=True)
        rows, points = changed[firsts], self.points.copy()
        points[hands] = play_on(self.positions.take(rows), choose, Shortcuts.SETTLED, moves[rows])
        return points - self.points

    def _moves(self, views: Tables) -> Ints:
        moves, is_partner = np.empty(len(views), np.int64), views["viewer"] == 2
        for bot, is_mover in ((self.bot, ~is_partner), (self.partner, is_partner)):
            moves[is_mover] = bot.act_unchecked(views.take(np.flatnonzero(is_mover)))
        return moves


def habit_changes(bot: Bot) -> list[Change]:
    """For each habit, always following it and then always breaking it.

    Among the moves that are left the bot picks, or if it ranks no moves, the champion.
    """
    ranker = bot if ranks_moves(bot) else PolicyBot()

    def bound(habit: int, follows: bool, views: Tables, moves: Ints) -> Ints:
        habits, following = habits_at(views)
        allowed = following if follows else legal_masks(views) ^ following
        rows, moves = np.flatnonzero((habits == habit) & (allowed >> moves & 1 == 0)), moves.copy()
        if len(rows):
            is_allowed = allowed[rows, None] >> np.arange(NUM_ACTIONS) & 1
            shares = move_probabilities(ranker, views.take(rows))
            moves[rows] = np.where(is_allowed, shares, -1).argmax(axis=1)
        return moves

    return [partial(bound, habit, way) for habit in range(len(HABITS)) for way in (True, False)]


def habits_at(views: Tables) -> tuple[Ints, Ints]:
    """The habit that applies in each view, or NONE, and the mask of the moves that follow it."""
    return _habits(views, *RulesBot().explain_batch(views))


@kernel
def swap_touching_cards(views: Tables, moves: Ints) -> Ints:
    """Seat 0 plays any of the cards that are as strong as its choice, which spoils a signal."""
    swapped = moves.copy()
    for row in range(len(views)):
        if views[row].viewer == 0 and views[row].phase == PLAY:
            equal = equal_moves(views[row], moves[row])
            swapped[row] = nth(equal, below(view_key(views[row], _SWAP_STREAM), count(equal)))
    return swapped


@kernel
def _habits(views: Tables, moves: Ints, strategies: Ints) -> tuple[Ints, Ints]:
    habits, masks = np.empty(len(views), np.int64), np.empty(len(views), np.int64)
    for row in range(len(views)):
        view, move, strategy = views[row], moves[row], strategies[row]
        legal, mask = legal_actions(view), equal_moves(view, move)
        habit = strategy - 1 if strategy < 3 else strategy + 1
        if strategy == 3 and view.phase != DISCARD:
            habit, mask = (3, 1 << PASS) if move == PASS else (2, legal & ~(1 << PASS))
        elif strategy == 4:
            overtaking = cards_beating(view.winning_card, view.trump)
            mask = legal & overtaking if overtaking >> move & 1 else legal & ~overtaking
        elif strategy == 5:
            mask = legal & ~suit_cards(view.trump, view.trump)
        habits[row], masks[row] = habit if 0 < mask < legal else NONE, mask
    return habits, masks
