"""The answer to "what should I do with this hand?", as JSON or for the terminal."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from euchre_agents.coach import wording
from euchre_agents.coach.estimate import Adviser, Mean, MoveEstimate, Simulation, lowest_equal
from euchre_agents.coach.question import SEAT_NAMES
from euchre_env.notation import ACTION_NAMES, SUIT_NAMES
from euchre_env.view import View

JSON_VERSION = 1


@dataclass(frozen=True)
class Advice:
    view: View
    bot: str
    simulation: Simulation
    moves: list[MoveEstimate]  # best first

    def points_rank(self, move: MoveEstimate) -> int:
        return 1 + sum(other.points > move.points + 1e-9 for other in self.moves)


def advise(view: View, adviser: Adviser, bot_name: str, worlds: int, seed: int) -> Advice:
    simulation = adviser.simulate(view, worlds, seed)
    return Advice(view, bot_name, simulation, adviser.estimates(view, simulation))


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
    }


def print_advice(advice: Advice) -> None:
    view, simulation, best = advice.view, advice.simulation, advice.moves[0]
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(_position_words(view))
    table = Table("Move", box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Wins the game", "Behind best", "Points", "Rank", "Bot"):
        table.add_column(heading, justify="right")
    for move in advice.moves:
        table.add_row(
            wording.move_words(view, move.action),
            wording.percent(simulation.win_chance(move.action)),
            wording.percent(Mean(move.behind, move.behind_ci)) if move is not best else "",
            wording.points(simulation.points(move.action), "+"),
            str(advice.points_rank(move)),
            f"{move.probability:.0%}",
            style="bold" if move is best else None,
        )
    console.print(table)
    console.print(_endings_table(advice))
    console.print(_verdict(advice), style="bold")
    bot = wording.printable(advice.bot)
    if warning := wording.favourite_words(advice.moves, bot, partial(wording.move_words, view)):
        console.print(warning)
    console.print(
        f"Rank is by points. Bot is how often {bot} makes the move. ± is a 95% interval over "
        f"{len(simulation.weights):,} likely deals, played out by {best.stand_in or bot}.",
        style="dim",
    )


def _endings_table(advice: Advice) -> Table:
    table = Table("How the hand ends", "Makers", box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Euchred", "Made", "March"):
        table.add_column(heading, justify="right")
    for move in advice.moves:
        label = wording.move_words(advice.view, move.action)
        for side, endings in wording.callers(move.outlook):
            table.add_row(label, side, *map(wording.share, endings))
            label = ""
        if move.outlook.thrown_in:
            table.add_row(label, f"nobody, {wording.share(move.outlook.thrown_in)}")
    return table


def _position_words(view: View) -> str:
    team = view.seat % 2
    lines = [
        f"{SEAT_NAMES[view.seat].capitalize()}, {wording.moment_words(view)}, score "
        f"{view.score[team]}-{view.score[1 - team]}, {view.rules.name} rules.",
        f"Your hand: {wording.hand_words(view.hand, view)}. Upcard: {ACTION_NAMES[view.upcard]}.",
    ]
    if view.trump is not None and view.maker is not None:
        how = " alone" if view.alone else ""
        lines.append(
            f"The {SEAT_NAMES[view.maker]} called {SUIT_NAMES[view.trump]}{how}. "
            f"Tricks: {view.tricks_won[team]}-{view.tricks_won[1 - team]}."
        )
    if view.trick:
        cards = (f"{ACTION_NAMES[card]} ({SEAT_NAMES[seat]})" for seat, card in view.trick)
        lines.append(f"On the table: {', '.join(cards)}.")
    return "\n".join(lines)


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
