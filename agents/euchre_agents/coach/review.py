"""Finding the decisions of a recorded game that cost most.

A decision is judged from its player's view alone. The best of several noisy estimates flatters
itself, so a first simulation only picks the rival, and a second, on fresh deals, prices it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from euchre_agents.coach.estimate import MAX_WORLDS, Adviser, Mean, lowest_equal
from euchre_agents.coach.wording import moment_words
from euchre_agents.search.sampler import checked_worlds
from euchre_env.notation import ACTION_NAMES, SUIT_LETTERS
from euchre_env.records.reading import Record
from euchre_env.records.replay import Deal, Decision
from euchre_env.view import View

JSON_VERSION = 1

_PRICING = 5  # times as many worlds as the first simulation
_LEAST_COST = 0.002  # in the chance of winning
# Each grade, from a cost in the chance of winning or in points.
_GRADES = (("??", 0.06, 0.75), ("?", 0.02, 0.25), ("?!", 0.0, 0.0))


@dataclass(frozen=True)
class Mistake:
    """A move that the simulation puts behind another, with an interval clear of zero."""

    deal: int  # its place in the file, from 1
    view: View
    played: int
    better: int
    bot_move: int
    cost: Mean  # in the chance of winning the game
    points_cost: Mean

    @property
    def grade(self) -> str:
        """EGN's mark: doubtful, a mistake or a blunder."""
        return next(
            grade
            for grade, cost, points in _GRADES
            if self.cost.value >= cost or self.points_cost.value >= points
        )


@dataclass(frozen=True)
class Review:
    record: Record
    bot: str
    played_out_by: str
    worlds: int
    judged: tuple[int, ...]  # by seat, the decisions that had a real choice
    unjudged: int  # moves by a player whose cards the record does not show
    mistakes: tuple[Mistake, ...]  # costliest first

    def in_deal(self, number: int) -> list[Mistake]:
        """The mistakes of one deal, in the order made."""
        found = [mistake for mistake in self.mistakes if mistake.deal == number]
        return sorted(found, key=lambda m: (len(m.view.bids), len(m.view.plays), m.view.phase))

    def by_seat(self, seat: int) -> list[Mistake]:
        return [mistake for mistake in self.mistakes if mistake.view.seat == seat]


def has_choice(view: View) -> bool:
    """Whether the legal moves differ: two touching cards are no choice."""
    return len({lowest_equal(view, move) for move in view.legal_actions()}) > 1


def review_record(
    record: Record,
    adviser: Adviser,
    bot_name: str,
    worlds: int = 200,
    seed: int = 0,
    on_deal: Callable[[], object] = lambda: None,
) -> Review:
    checked_worlds(worlds, MAX_WORLDS)
    judged, unjudged, mistakes = [0] * 4, 0, []
    for number, deal in enumerate(record.deals, 1):
        for decision in deal.decisions:
            if decision.view is None:
                unjudged += 1
            elif has_choice(decision.view):
                judged[decision.seat] += 1
                mistakes += _judge(number, decision, decision.view, adviser, worlds, seed)
        on_deal()
    mistakes.sort(key=lambda mistake: -mistake.cost.value)
    player = adviser.stand_in or bot_name
    return Review(record, bot_name, player, worlds, tuple(judged), unjudged, tuple(mistakes))


def _judge(
    number: int, decision: Decision, view: View, adviser: Adviser, worlds: int, seed: int
) -> list[Mistake]:
    played, first = decision.action, adviser.simulate(view, worlds, seed)
    rival = first.ranking()[0]
    if first.win_chance(rival, played).value <= 0:
        return []
    more = min(_PRICING * worlds, MAX_WORLDS)
    second = adviser.simulate(view, more, seed + 1, only=(rival, played))
    cost = second.win_chance(rival, played)
    if cost.interval[0] <= 0 or cost.value < _LEAST_COST:
        return []
    bot_move = adviser.bot.act(view)
    if bot_move in view.legal_actions() and first.nets[bot_move] is first.nets[rival]:
        better = bot_move  # of equal cards, name the one that the bot would play
    else:
        better = rival
    return [Mistake(number, view, played, better, bot_move, cost, second.points(rival, played))]


def review_json(review: Review) -> dict[str, Any]:
    record = review.record
    return {
        "version": JSON_VERSION,
        "players": record.players,
        "rules": record.rules.name,
        "score": record.score,
        "bot": review.bot,
        "played_out_by": review.played_out_by,
        "worlds": review.worlds,
        "judged": review.judged,
        "unjudged": review.unjudged,
        "deals": [_deal_json(number, deal) for number, deal in enumerate(record.deals, 1)],
        "mistakes": [_mistake_json(mistake, record) for mistake in review.mistakes],
    }


def _deal_json(number: int, deal: Deal) -> dict[str, Any]:
    entry: dict[str, Any] = {"deal": number, "status": deal.status, "points": deal.points}
    entry["score_before"] = deal.score
    if hand := deal.position:
        trump = None if hand.trump is None else SUIT_LETTERS[hand.trump]
        entry |= {"dealer": hand.dealer, "upcard": ACTION_NAMES[hand.upcard], "trump": trump}
        entry |= {"maker": hand.maker, "alone": hand.alone, "tricks": hand.tricks_won}
    if deal.stop:
        entry |= {"reason": deal.stop.reason, "trick": deal.stop.trick, "seat": deal.stop.seat}
    return entry


def _mistake_json(mistake: Mistake, record: Record) -> dict[str, Any]:
    view = mistake.view
    return {
        "deal": mistake.deal,
        "when": moment_words(view),
        "seat": view.seat,
        "player": record.players[view.seat],
        "hand": [ACTION_NAMES[card] for card in view.hand],
        "played": ACTION_NAMES[mistake.played],
        "better": ACTION_NAMES[mistake.better],
        "bot_move": ACTION_NAMES[mistake.bot_move],
        "grade": mistake.grade,
        "cost": mistake.cost.value,
        "cost_ci": mistake.cost.interval,
        "points_cost": mistake.points_cost.value,
        "points_cost_ci": mistake.points_cost.interval,
    }
