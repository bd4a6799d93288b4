"""Finding the decisions of a recorded game that cost most.

A decision is judged from its player's view alone. The best of several noisy estimates is biased
upward, so a first simulation only picks the rival move, and a second, on fresh deals, measures it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from euchre_agents.bots.trained_rules import choose_rules
from euchre_agents.coach.estimate import MAX_WORLDS, Adviser, Mean, Outlook, lowest_equal
from euchre_env.engine.table import NUM_SEATS
from euchre_env.options import checked_count
from euchre_env.records import MatchRecord, Record
from euchre_env.view import View

_MORE_WORLDS = 5  # the second simulation has this many times as many
_LEAST_COST = 0.002  # in the chance of winning
# Each grade, and the least cost that earns it: in the chance of winning, or in points.
_GRADES = (("??", 0.06, 0.75), ("?", 0.02, 0.25), ("?!", 0.0, 0.0))


@dataclass(frozen=True)
class Mistake:
    """A move that the simulation puts behind another, with an interval clear of zero."""

    game: int  # its place in the file, from 1
    deal: int  # likewise
    view: View
    played: int
    better: int
    bot_move: int
    cost: Mean  # in the chance of winning the game
    points_cost: Mean  # below zero if the move went for points that the game did not need
    outlooks: tuple[Outlook, Outlook]  # after the move played, and after the better one

    @property
    def grade(self) -> str:
        """EGN's mark: doubtful, a mistake or a blunder."""
        return next(
            grade
            for grade, cost, points in _GRADES
            if self.cost.value >= cost or self.points_cost.value >= points
        )


@dataclass(frozen=True)
class GameReview:
    number: int  # its place in the file, from 1
    record: Record
    judged: tuple[int, ...]  # by seat, the decisions that had a real choice
    agreed: tuple[int, ...]  # and those of them in which the bot would do the same
    unjudged: int  # moves by a player whose cards the record does not show
    mistakes: tuple[Mistake, ...]  # in the order made

    def in_deal(self, number: int) -> list[Mistake]:
        return [mistake for mistake in self.mistakes if mistake.deal == number]


@dataclass(frozen=True)
class Review:
    """Of one game, or of all the games of a match."""

    source: Record | MatchRecord
    bot: str
    played_out_by: str
    worlds: int
    games: tuple[GameReview, ...]
    notes: list[str]  # such as that the bot never trained under a game's rules

    @property
    def is_match(self) -> bool:
        return isinstance(self.source, MatchRecord)

    @cached_property
    def mistakes(self) -> list[Mistake]:
        return costliest_first(mistake for game in self.games for mistake in game.mistakes)

    def record_of(self, mistake: Mistake) -> Record:
        return self.games[mistake.game - 1].record


def costliest_first(mistakes: Iterable[Mistake]) -> list[Mistake]:
    return sorted(mistakes, key=lambda mistake: -mistake.cost.value)


def has_choice(view: View) -> bool:
    """Whether the legal moves differ: two touching cards are no choice."""
    return len({lowest_equal(view, move) for move in view.legal_actions()}) > 1


def review_record(
    source: Record | MatchRecord,
    adviser: Adviser,
    bot_name: str,
    worlds: int = 200,
    seed: int = 0,
    progress: Callable[[int, int], object] = lambda done, deals: None,
) -> Review:
    """`progress` is called with the deals done and the deals in all."""
    checked_count("worlds", worlds, MAX_WORLDS)
    records = source.games if isinstance(source, MatchRecord) else (source,)
    games, done, total = [], 0, sum(len(record.deals) for record in records)
    for game, record in enumerate(records, 1):
        judged, agreed, unjudged, mistakes = [0] * NUM_SEATS, [0] * NUM_SEATS, 0, []
        for number, deal in enumerate(record.deals, 1):
            progress(done, total)
            done += 1
            for decision in deal.decisions:
                view, played = decision.view, decision.action
                if view is None:
                    unjudged += 1
                elif has_choice(view):
                    own = adviser.bot.act(view)
                    judged[view.seat] += 1
                    agreed[view.seat] += lowest_equal(view, own) == lowest_equal(view, played)
                    mistakes += _judge((game, number), view, played, own, adviser, worlds, seed)
        games.append(
            GameReview(game, record, tuple(judged), tuple(agreed), unjudged, tuple(mistakes))
        )
    rule_sets = dict.fromkeys(record.rules for record in records)
    notes = [note for each in rule_sets for note in choose_rules({bot_name: adviser.bot}, each)[1]]
    return Review(source, bot_name, adviser.stand_in or bot_name, worlds, tuple(games), notes)


def _judge(
    place: tuple[int, int],
    view: View,
    played: int,
    bot_move: int,
    adviser: Adviser,
    worlds: int,
    seed: int,
) -> list[Mistake]:
    first = adviser.simulate(view, worlds, seed)
    rival = first.ranking()[0]
    if first.win_chance(rival, played).value <= 0:
        return []
    more = min(_MORE_WORLDS * worlds, MAX_WORLDS)
    second = adviser.simulate(view, more, seed + 1, only=(rival, played, bot_move))

    def clearly_beats(move: int, other: int) -> bool:
        lead = second.win_chance(move, other)
        return lead.interval[0] > 0 and lead.value >= _LEAST_COST

    # The bot's own move is the one to recommend, unless the rival is shown to be better still.
    trusted = clearly_beats(bot_move, played) and not clearly_beats(rival, bot_move)
    better = bot_move if trusted else rival
    if not clearly_beats(better, played):
        return []
    costs = second.win_chance(better, played), second.points(better, played)
    outlooks = second.outlook(played), second.outlook(better)
    return [Mistake(*place, view, played, better, bot_move, *costs, outlooks)]
