"""What each legal move is worth, by simulation from one seat's view."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from euchre_agents.analysis.outcome import MOST_POINTS, equal_moves
from euchre_agents.analysis.win_chance import NETS, movers_chances, typical_chances
from euchre_agents.bots.base import Bot, mover_record
from euchre_agents.bots.user import as_bot
from euchre_agents.coach.renaming import standard_namings
from euchre_agents.coach.strangers import Strangers, champion_model
from euchre_agents.search.beliefs import likely_worlds
from euchre_agents.search.lookahead import LookaheadBot
from euchre_agents.search.player_model import Floats, is_fast, move_probabilities
from euchre_env.engine.bits import members
from euchre_env.engine.cards import NONE
from euchre_env.engine.chance import mix
from euchre_env.engine.table import Ints
from euchre_env.notation import parse_action
from euchre_env.options import checked_count, checked_seed
from euchre_env.position import checked_views
from euchre_env.refusals import illegal_action
from euchre_env.rules import EXACT_INSTEAD
from euchre_env.view import View

MAX_WORLDS = 100_000
STAND_IN = "champion"

_Z = NormalDist().inv_cdf(0.975)
_WORLDS_AT_ONCE = 2000  # bounds the memory: up to 24 deals are drawn for each one kept
_DIGITS = 9  # figures that agree to this many places differ only by rounding
_LEAST_REACH = 128  # from here up, a lead of N points is safe for N hands, so more need not count
_MOST_DRAWS = 8
_ENOUGH = 0.8  # the effective sample size to reach, as a share of the worlds asked for


class Mean(NamedTuple):
    value: float
    interval: tuple[float, float]  # 95%

    @property
    def margin(self) -> float:
        return max(self.value - self.interval[0], self.interval[1] - self.value)


class Endings(NamedTuple):
    """The shares of all hands in which one team names trump and then fares each way."""

    euchred: float = 0.0
    made: float = 0.0  # three or four tricks
    march: float = 0.0


class Outlook(NamedTuple):
    """How the hand ends after a move. What the six shares leave of 1 is thrown in."""

    we_call: Endings = Endings()
    they_call: Endings = Endings()

    @property
    def thrown_in(self) -> float:
        return max(round(1 - sum(self.we_call) - sum(self.they_call), _DIGITS), 0.0)

    def to_dict(self) -> dict[str, Any]:
        calls = {side: endings._asdict() for side, endings in self._asdict().items()}
        return calls | {"thrown_in": self.thrown_in}


@dataclass(frozen=True)
class MoveEstimate:
    """One move, from the side of the mover's team. Intervals are at 95%."""

    action: int
    probability: float  # that the bot makes this move
    points: float  # expected net points in this hand
    points_ci: tuple[float, float]
    win_chance: float  # of the game; a draw counts half
    win_chance_ci: tuple[float, float]
    stand_in: str | None = None  # the bot that played the hands out, if not the one asked
    outlook: Outlook = field(default_factory=Outlook)
    behind: float = 0.0  # the best move's lead in the chance of winning, on the same deals
    behind_ci: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True)
class Simulation:
    """Every legal move played out in the same worlds."""

    weights: Floats  # by world; they sum to 1
    nets: dict[int, Ints]  # for each move, the net points by world
    calls: dict[int, Ints]  # likewise who names trump: 1 the mover's team, -1 the other, 0 nobody
    chances: Floats  # of winning the game, after netting -4 to +4

    def ranking(self) -> list[int]:
        """The moves by chance of winning, then by points."""
        return sorted(self.nets, key=self.merit, reverse=True)

    def merit(self, move: int) -> tuple[float, float]:
        return round(self.win_chance(move).value, _DIGITS), round(self.points(move).value, _DIGITS)

    def points(self, move: int, minus: int | None = None) -> Mean:
        """The move's net points, or its lead over the move `minus`, world by world."""
        return self._mean(NETS.astype(np.float64), move, minus)

    def win_chance(self, move: int, minus: int | None = None) -> Mean:
        return self._mean(self.chances, move, minus)

    def outlook(self, move: int) -> Outlook:
        def endings(side: int) -> Endings:
            points = np.where(self.calls[move] == side, side * self.nets[move], 0)  # the makers'
            ways = points < 0, points == 1, points > 1
            return Endings(*(round(float(self.weights @ way), 12) for way in ways))

        return Outlook(endings(1), endings(-1))

    def _mean(self, worth: Floats, move: int, minus: int | None) -> Mean:
        values, (low, high) = worth[self.nets[move] + MOST_POINTS], worth[[0, -1]]
        # An outcome may be too rare to have come up, so allow for one more world that has it.
        unseen = (high - low) / MOST_POINTS
        if minus is not None:
            values = values - worth[self.nets[minus] + MOST_POINTS]
            low, high = low - high, high - low
            unseen *= self.nets[move] is not self.nets[minus]  # equal cards share their results
        mean = round(float(self.weights @ values), 12)
        # The jackknife, which widens the interval where a few worlds hold most of the weight.
        shifts = self.weights / np.maximum(1 - self.weights, 1e-9) * (values - mean)
        variance = shifts @ shifts + (unseen * self.weights @ self.weights) ** 2
        mean, margin = min(max(mean, low), high), _Z * float(np.sqrt(variance))
        interval = float(max(mean - margin, low)), float(min(mean + margin, high))
        return Mean(float(mean), interval)


class Adviser:
    """Simulates with `bot` in all four seats, or with the champion if `bot` is not a fast one."""

    def __init__(self, bot: Bot) -> None:
        self.bot = as_bot(bot)
        player = self.bot.policy if isinstance(self.bot, LookaheadBot) else self.bot
        self.stand_in = None if is_fast(player) else STAND_IN
        self._model = Strangers(champion_model().bot if self.stand_in else player)

    def simulate(
        self, view: View, worlds: int, seed: int | None, only: Sequence[int] = ()
    ) -> Simulation:
        """Play out every legal move, or `only` some. Equal cards are played out once."""
        record, key = checked_views(mover_record(view)), checked_seed(seed)
        view.rules.require_full_game("The coach", EXACT_INSTEAD)
        checked_count("worlds", worlds, MAX_WORLDS)
        lowest = {move: lowest_equal(view, move) for move in only or view.legal_actions()}
        moves = np.unique(list(lowest.values())).astype(np.int64)
        weights, results = np.empty(0), np.empty((2, len(moves), 0), np.int64)
        views, actions = standard_namings(record)
        wanted = np.full(2, math.ceil(min(worlds, _WORLDS_AT_ONCE) / 2))
        # Where few deals fit the moves seen, a few worlds hold most of the weight: draw again.
        for draw in range(_MOST_DRAWS * math.ceil(worlds / _WORLDS_AT_ONCE)):
            keys = np.array([mix(key, 2 * draw), mix(key, 2 * draw + 1)])
            drawn = likely_worlds(views, self._model, wanted, keys, thin_early=False)
            tables = drawn.tables.take(np.tile(np.arange(len(drawn.tables)), len(moves)))
            points = self._model.play_out(tables, actions[drawn.owners, moves[:, None]].ravel())
            ours = (tables["maker"] - view.seat) % 2 == 0
            makers = np.select([tables["maker"] == NONE, ours], [0, 1], -1)
            results = np.dstack([results, np.reshape([points, makers], (2, len(moves), -1))])
            weights = np.concatenate([weights, drawn.weights])
            if weights.sum() ** 2 >= _ENOUGH * worlds * (weights @ weights):
                break
        nets, calls = (dict(zip(moves.tolist(), part, strict=True)) for part in results)
        return Simulation(
            weights / weights.sum(),
            {move: nets[equal] for move, equal in lowest.items()},
            {move: calls[equal] for move, equal in lowest.items()},
            chances_after(view),
        )

    def estimates(self, view: View, simulation: Simulation) -> list[MoveEstimate]:
        """The moves of `simulation`, best first; of equal moves, the bot's own comes first."""
        shares = move_probabilities(self.bot, mover_record(view))[0].tolist()
        moves = sorted(
            simulation.nets, key=lambda m: (simulation.merit(m), shares[m]), reverse=True
        )
        return [
            MoveEstimate(
                move,
                shares[move],
                *simulation.points(move),
                *simulation.win_chance(move),
                self.stand_in,
                simulation.outlook(move),
                *simulation.win_chance(moves[0], minus=move),
            )
            for move in moves
        ]


def chances_after(view: View) -> Floats:
    """The mover's chance of winning the game after each of `NETS`, in a game of any length."""
    reach = max(view.rules.hands or view.rules.target_score, _LEAST_REACH)
    return np.asarray(movers_chances(typical_chances(reach), mover_record(view))[0])


def lowest_equal(view: View, move: int) -> int:
    """One move to stand for all that are certainly as good as `move`, such as touching cards."""
    record, action = checked_views(mover_record(view)), parse_action(move)
    if action not in view.legal_actions():
        raise illegal_action(record, action)
    return members(equal_moves(record[0], action))[0]


def estimate_moves(view: View, bot: Bot, worlds: int = 200, seed: int = 0) -> list[MoveEstimate]:
    """Every legal move of the seat to act, best first by the chance of winning the game.

    Each is played to the end of the hand in about `worlds` likely deals. A bot that is slow, or
    may be, is asked for its own move only, and `stand_in` names the one that played for it.
    """
    adviser = Adviser(bot)
    return adviser.estimates(view, adviser.simulate(view, worlds, seed))
