"""A review as JSON."""

from dataclasses import asdict
from typing import Any

from euchre_agents.coach.people import people_figures, winner
from euchre_agents.coach.review import GameReview, Mistake, Review, costliest_first
from euchre_agents.coach.wording import moment_words
from euchre_env.notation import ACTION_NAMES, SUIT_LETTERS
from euchre_env.position import Position
from euchre_env.records.replay import Deal

JSON_VERSION = 1


def review_json(review: Review) -> dict[str, Any]:
    """A match has a list of `games`. A single game has that entry's keys at the top."""
    games = [_game(game) for game in review.games]
    return {
        "version": JSON_VERSION,
        "bot": review.bot,
        "played_out_by": review.played_out_by,
        "worlds": review.worlds,
        "notes": review.notes,
        "people": [asdict(figures) for figures in people_figures(review)],
        **({"games": games} if review.is_match else games[0]),
    }


def _game(game: GameReview) -> dict[str, Any]:
    record = game.record
    return {
        "players": record.players,
        "rules": record.rules.name,
        "score": record.score,
        "winner": winner(record),
        "judged": game.judged,
        "unjudged": game.unjudged,
        "deals": [_deal(number, deal) for number, deal in enumerate(record.deals, 1)],
        "mistakes": [_mistake(each, record.players) for each in costliest_first(game.mistakes)],
    }


def _deal(number: int, deal: Deal) -> dict[str, Any]:
    entry: dict[str, Any] = {"deal": number, "status": deal.status, "points": deal.points}
    entry["score_before"] = deal.score
    if hand := deal.position:
        entry |= contract_json(hand) | {"tricks": hand.tricks_won}
    if deal.stop:
        entry |= {"reason": deal.stop.reason, "trick": deal.stop.trick, "seat": deal.stop.seat}
    return entry


def contract_json(hand: Position) -> dict[str, Any]:
    return {
        "dealer": hand.dealer,
        "upcard": ACTION_NAMES[hand.upcard],
        "trump": None if hand.trump is None else SUIT_LETTERS[hand.trump],
        "maker": hand.maker,
        "alone": hand.alone,
    }


def _mistake(mistake: Mistake, players: tuple[str, ...]) -> dict[str, Any]:
    view = mistake.view
    return {
        "deal": mistake.deal,
        "when": moment_words(view),
        "seat": view.seat,
        "player": players[view.seat],
        "hand": [ACTION_NAMES[card] for card in view.hand],
        **contract_json(view),
        "on_table": [ACTION_NAMES[move.action] for move in view.trick],
        "played": ACTION_NAMES[mistake.played],
        "better": ACTION_NAMES[mistake.better],
        "bot_move": ACTION_NAMES[mistake.bot_move],
        "grade": mistake.grade,
        "cost": mistake.cost.value,
        "cost_ci": mistake.cost.interval,
        "points_cost": mistake.points_cost.value,
        "points_cost_ci": mistake.points_cost.interval,
        "played_outlook": mistake.outlooks[0].to_dict(),
        "better_outlook": mistake.outlooks[1].to_dict(),
    }
