"""The `search` bot: perfect-information Monte Carlo.

It draws deals that agree with its view, solves each with open hands, and makes the move with the
best average. The textbook method is here; `informed` holds the stronger default.
"""

import numpy as np

from euchre_agents.analysis.win_chance import Chances, typical_chances
from euchre_agents.bots.base import CheckingBot, refuse_small_games
from euchre_agents.search.alpha_beta import Solver, Solvers, new_solvers
from euchre_agents.search.informed import DRAWS_PER_WORLD, best_move, informed_move
from euchre_agents.search.open_hand import points_after
from euchre_agents.search.sampler import SearchError, fill_worlds
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import TABLE, Ints, Table, Tables
from euchre_env.engine.views import view_key
from euchre_env.options import checked_count, checked_seed
from euchre_env.rules import Rules

MAX_BOT_WORLDS = 100_000

# Python sees Ctrl-C only between kernels, so one call takes only about this many worlds.
_WORLDS_PER_CALL = 5000


class SearchBot(CheckingBot):
    """Solves `worlds` deals for each move. `plain=True` is the method with nothing added."""

    def __init__(self, seed: int | None = 0, worlds: int = 50, plain: bool = False) -> None:
        if not isinstance(plain, bool):
            raise SearchError(f"plain must be true or false, not {plain!r}.")
        self.seed = checked_seed(seed)
        self.worlds = checked_count("worlds", worlds, MAX_BOT_WORLDS)
        self.plain = plain

    def check_rules(self, rules: Rules) -> None:
        if not self.plain:
            rules.require_full_game("The bot search, which leans on club,")

    def act_unchecked(self, views: Tables) -> Ints:
        refuse_small_games(self, views)
        # Working memory is made afresh, so that threads can share the bot.
        solvers, chances = new_solvers(), typical_chances()
        pool = np.zeros(self.worlds * (1 if self.plain else DRAWS_PER_WORLD), TABLE)
        actions, size = np.empty(len(views), np.int64), max(_WORLDS_PER_CALL // self.worlds, 1)
        for start in range(0, len(views), size):
            some = slice(start, start + size)
            actions[some] = _moves(solvers, views[some], self.seed, self.plain, chances, pool)
        return actions


@kernel
def _moves(
    solvers: Solvers, views: Tables, seed: int, plain: bool, chances: Chances, pool: Tables
) -> Ints:
    actions, scratch = np.empty(len(views), np.int64), np.zeros(2, views.dtype)
    for row in range(len(views)):
        key = view_key(views[row], seed)
        if plain:
            actions[row] = _plain_move(solvers[0], views[row], key, pool)
        else:
            actions[row] = informed_move(solvers[0], views[row], key, chances, pool, scratch)
    return actions


@kernel
def _plain_move(solver: Solver, view: Table, key: int, worlds: Tables) -> int:
    """The most open-hand points over uniform deals. A tie goes to the lowest action id."""
    legal = legal_actions(view)
    if count(legal) == 1 or not fill_worlds(view, key, worlds):
        return first(legal)
    totals = np.zeros(NUM_ACTIONS)
    for move in range(NUM_ACTIONS):
        if legal >> move & 1:
            for row in range(len(worlds)):
                totals[move] += points_after(solver, worlds[row], move)
    return best_move(totals, legal)
