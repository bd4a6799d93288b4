"""The answer to "what should I do with this hand?", as JSON or for the terminal."""

from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from euchre_agents.coach import wording
from euchre_agents.coach.estimate import Mean, MoveEstimate, Simulation, lowest_equal
from euchre_agents.coach.printing import Printer
from euchre_agents.coach.question import SEAT_NAMES
from euchre_env.notation import ACTION_NAMES
from euchre_env.view import View

JSON_VERSION = 1


@dataclass(frozen=True)
class Advice:
    view: View
    bot: str
    simulation: Simulation
    moves: list[MoveEstimate]  # best first
    notes: list[str]  # such as that the bot never trained under these rules

    def points_rank(self, move: MoveEstimate) -> int:
        return 1 + sum(other.points > move.points + 1e-9 for other in self.moves)


def advice_json(advice: Advice) -> dict[str, Any]:
    view, best = advice.view, advice.moves[0]
    moves = [
        {
            "move": ACTION_NAMES[move.action],
            "probability": move.probability,
            "points": move.points,
            "points_ci": move.points_ci,
            "points_rank": advice.points_rank(move),
            "win_chance": move.win_chance,
            "win_chance_ci": move.win_chance_ci,
            "behind": move.behind,
            "behind_ci": move.behind_ci,
            "outlook": move.outlook.to_dict(),
        }
        for move in advice.moves
    ]
    return {
        "version": JSON_VERSION,
        "bot": advice.bot,
        "played_out_by": best.stand_in or advice.bot,
        "rules": view.rules.name,
        "phase": view.phase,
        "hand": [ACTION_NAMES[card] for card in view.hand],
        "worlds": len(advice.simulation.weights),
        "best": ACTION_NAMES[best.action],
        "bot_move": ACTION_NAMES[max(advice.moves, key=lambda move: move.probability).action],
        "moves": moves,
        "notes": advice.notes,
    }


def print_advice(advice: Advice) -> None:
    view, simulation, best = advice.view, advice.simulation, advice.moves[0]
    words, out = partial(wording.move_words, view), Printer()
    seat = SEAT_NAMES[view.seat].capitalize()
    out.say(f"{seat}, {wording.moment_words(view)}, {view.rules.name} rules.")
    teams = ("they", "we") if view.seat % 2 else ("we", "they")
    for line in wording.position_words(view, [f"the {name}" for name in SEAT_NAMES], teams):
        out.say(line)
    figures = [
        (
            words(move.action),
            wording.percent(simulation.win_chance(move.action)),
            wording.percent(Mean(move.behind, move.behind_ci)) if move is not best else "",
            wording.points(simulation.points(move.action), "+"),
            str(advice.points_rank(move)),
            f"{move.probability:.0%}",
        )
        for move in advice.moves
    ]
    out.table(("Move", "Wins the game", "Behind best", "Points", "Rank", "Bot"), figures, 1)
    out.say(_verdict(advice), "bold")
    for note in filter(
        None, [wording.favourite_words(advice.moves, advice.bot, words), *advice.notes]
    ):
        out.say(note)
    endings = (wording.ending_rows(words(move.action), move.outlook) for move in advice.moves)
    out.table(wording.ENDING_HEADINGS, chain(*endings), figures_from=2)
    out.say(
        f"Rank is by points. Bot is how often {advice.bot} makes the move. The second table is how "
        f"the hand ends. ± is a 95% interval over {len(simulation.weights):,} likely deals, played "
        f"out by {best.stand_in or advice.bot}.{wording.draw_words(view.rules)}",
        "dim",
    )


def _verdict(advice: Advice) -> str:
    view, (best, *others) = advice.view, advice.moves

    def listed(moves: list[MoveEstimate]) -> str:
        return ", ".join(wording.move_words(view, move.action) for move in moves)

    if not others:
        return f"The only legal move: {listed([best])}."
    sentences = [f"Best: {listed([best])}."]
    equal = [m for m in others if lowest_equal(view, m.action) == lowest_equal(view, best.action)]
    if equal:
        sentences.append(f"Just as good: {listed(equal)}.")
    if close := [move for move in others if move not in equal and move.behind_ci[0] <= 0]:
        sentences.append(f"Too close to tell apart from it: {listed(close)}.")
    if advice.points_rank(best) > 1:
        richest = max(others, key=lambda move: move.points)
        sentences.append(f"Most points in this hand: {listed([richest])}.")
    return " ".join(sentences)
