"""What following or breaking each strategy of the rule-based bot is worth, by paired deals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from euchre_agents.bots.policy import PolicyBot
from euchre_agents.bots.rules_bot import STRATEGY_NAMES, RulesBot
from euchre_agents.search.rollouts import equal_moves
from euchre_env import Rules
from euchre_env.engine.batch import legal_masks, mover_views, start_games, try_actions
from euchre_env.engine.cards import NONE, NUM_ACTIONS, PASS, cards_beating, suit_cards
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import DISCARD, HAND_OVER, TABLE, Ints, Tables

RULES = "basic"  # the rule-based bot never goes alone, which would swamp its other advice


class Habit(NamedTuple):
    strategy: int
    name: str
    breaking: str


HABITS = (
    Habit(1, STRATEGY_NAMES[1], "leading any other card"),
    Habit(2, STRATEGY_NAMES[2], "leading any other card"),
    Habit(3, STRATEGY_NAMES[3], "passing"),
    Habit(3, "Pass without two high trumps", "calling"),
    Habit(3, "Discard the lowest card", "discarding any other card"),
    Habit(4, STRATEGY_NAMES[4], "overtaking without need, or failing to in need"),
    Habit(5, STRATEGY_NAMES[5], "trumping it"),
    Habit(6, STRATEGY_NAMES[6], "playing any other card"),
    Habit(7, STRATEGY_NAMES[7], "playing another card, where watching changes the bot's move"),
)


class Estimate(NamedTuple):
    mean: float
    margin: float  # half the 95% interval

    @classmethod
    def of(cls, differences: Ints) -> "Estimate":
        error = differences.std(ddof=1) / np.sqrt(len(differences))
        return cls(float(differences.mean()), float(1.96 * error))


@dataclass(frozen=True)
class Worth:
    """Points a hand for a team, against the same team playing as the champion does."""

    habit: Habit
    occasions: float  # a hand, for one team
    followed: float  # the share of them on which the champion follows it
    following: Estimate
    breaking: Estimate
    difference: Estimate  # following less breaking


def deal_hands(hands: int, rules: str, seed: int) -> Tables:
    """The first hands of as many games."""
    tables = np.zeros(hands, TABLE)
    tables["rules"] = Rules.preset(rules).packed()
    start_games(tables, np.random.default_rng(seed).integers(2**63, size=hands))
    return tables


def play_hands(tables: Tables, choose: Callable[[Tables], Ints]) -> Ints:
    """Play each table's hand to its end, and return team 0's net points."""
    while len(rows := np.flatnonzero(tables["phase"] < HAND_OVER)):
        refused = try_actions(tables, rows, choose(mover_views(tables, rows)))
        assert refused == NONE
    return np.asarray(tables["points"][:, 0] - tables["points"][:, 1], np.int64)


def measure(bot: PolicyBot, hands: int, seed: int) -> list[Worth]:
    met, kept = np.zeros(len(HABITS)), np.zeros(len(HABITS))

    def freely(views: Tables) -> Ints:
        moves, (habits, masks) = bot.act_batch(views), habits_at(views)
        applies = habits != NONE
        met[:] += np.bincount(habits[applies], minlength=len(HABITS))
        kept[:] += np.bincount(habits[applies], (masks >> moves & 1)[applies], len(HABITS))
        return moves

    def bound(habit: int, follow: bool) -> Ints:
        def choose(views: Tables) -> Ints:
            (habits, masks), legal = habits_at(views), legal_masks(views)
            binds = (habits == habit) & (views["viewer"] % 2 == 0)
            return favourites(
                bot, views, np.where(binds, masks if follow else legal ^ masks, legal)
            )

        return play_hands(deal_hands(hands, RULES, seed), choose)

    free, found = play_hands(deal_hands(hands, RULES, seed), freely), []
    for index, habit in enumerate(HABITS):
        following, breaking = bound(index, True), bound(index, False)
        gains = map(Estimate.of, (following - free, breaking - free, following - breaking))
        found.append(Worth(habit, met[index] / hands / 2, kept[index] / max(met[index], 1), *gains))
    return found


def favourites(bot: PolicyBot, views: Tables, masks: Ints) -> Ints:
    """The bot's likeliest move among those in each mask."""
    allowed: NDArray[np.int64] = masks[:, None] >> np.arange(NUM_ACTIONS) & 1
    return np.asarray(np.where(allowed, bot.probabilities(views), -1).argmax(axis=1), np.int64)


def habits_at(views: Tables) -> tuple[Ints, Ints]:
    """The habit that speaks in each view, or NONE, and the mask of the moves that follow it."""
    return _habits(views, *RulesBot().explain_batch(views))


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
