"""An evaluation as tables of text, which the terminal and the report both show."""

from collections.abc import Callable
from dataclasses import dataclass, field

from euchre_agents.arena.evaluation import Evaluation
from euchre_agents.arena.play_statistics import SEATS, PlayStatistics
from euchre_agents.arena.results import MatchResult


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""
    lead: float = 0.0  # an established win rate less 50%, for colour


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[Cell]] = field(default_factory=list)
    note: str = ""
    names: list[str] = field(default_factory=list)  # in full, if the header only numbers them


def summary(evaluation: Evaluation) -> str:
    played, bots = sum(match.games for match in evaluation.matches), len(evaluation.bots)
    most = f"{evaluation.games:,}{' a match' * (bots > 2)}"
    games = f"{evaluation.games:,} games{' a match' * (bots > 2)}"
    if evaluation.interrupted:
        asked = evaluation.games * (bots - 1 if evaluation.against else bots * (bots - 1) // 2)
        games = f"Interrupted after {played:,} of {asked:,} games"
    elif evaluation.until_settled:
        games = f"{played:,} games, played until settled (at most {most}),"
    return (
        f"{games} in duplicate pairs. Rules: {evaluation.rules.name}. Seed: {evaluation.seed}. "
        f"Intervals are 95%{', widened to allow for stopping early' * evaluation.until_settled}."
    )


def result_tables(evaluation: Evaluation) -> list[Table]:
    """The tables that say who won."""
    if len(evaluation.bots) == 2 or not evaluation.matches:
        return [match_table(match) for match in evaluation.matches]
    if evaluation.crossplay:
        return [crossplay_table(evaluation), matches_table(evaluation)]
    ratings = [ratings_table(evaluation)] if evaluation.ratings else []
    crossed = [] if evaluation.against else [cross_table(evaluation)]
    return [*ratings, *crossed, matches_table(evaluation)]


def detail_tables(evaluation: Evaluation, timing: bool) -> list[Table]:
    """The tables that say why. Cross-play has too many teams for a column each."""
    play = [] if evaluation.crossplay else [play_table(evaluation)]
    return play + [timing_table(evaluation)] * timing


def ranking(evaluation: Evaluation) -> list[int]:
    """The indices of the bots, strongest first. Two bots stay in the order given."""
    order = list(range(len(evaluation.bots)))
    if len(order) > 2 and evaluation.ratings:
        order.sort(key=lambda index: -evaluation.ratings[index].elo)
    return order


def match_table(match: MatchResult) -> Table:
    rows = [
        [Cell("Win rate"), _win_rate(match), _win_rate(match, reverse=True)],
        [Cell("Points a hand"), _points(match), _points(match, reverse=True)],
        [Cell("Share of points"), _share(match), _share(match, reverse=True)],
        [Cell("Games won"), Cell(f"{match.wins:,}"), Cell(f"{match.losses:,}")],
    ]
    note = f"{match.draws:,} drawn and {match.truncated:,} truncated, each counted as half a win."
    return Table("Result", ["", match.a, match.b], rows, note)


def matches_table(evaluation: Evaluation) -> Table:
    header = ["Match", "Win rate", "Points a hand", "Share of points", "W-L-D-T"]
    rows = []
    for match in evaluation.matches:
        counts = "-".join(map(str, (match.wins, match.losses, match.draws, match.truncated)))
        name = Cell(f"{match.a} v {match.b}")
        rows.append([name, _win_rate(match), _points(match), _share(match), Cell(counts)])
    note = (
        "From the first bot's side. W-L-D-T: games won, lost, drawn and truncated; "
        "the last two count as half a win."
    )
    return Table("Matches", header, rows, note)


def ratings_table(evaluation: Evaluation) -> Table:
    rows = []
    for rank, index in enumerate(ranking(evaluation), 1):
        rating = evaluation.ratings[index]
        low, high = (round(end) for end in rating.elo_ci)
        elo = Cell(f"{round(rating.elo):+}", f"{low:+} to {high:+}")
        rows.append(
            [Cell(f"{rank}. {rating.bot}"), Cell("0", "anchor") if rating.is_anchor else elo]
        )
    note = "Bradley-Terry ratings on the Elo scale: a lead of 400 is odds of ten to one."
    if evaluation.until_settled:
        note += " These intervals alone do not allow for stopping early."
    return Table("Ratings", ["Bot", "Elo"], rows, note)


def cross_table(evaluation: Evaluation) -> Table:
    cells = {}
    for (a, b), match in zip(evaluation.pairings, evaluation.matches, strict=True):
        cells[a, b], cells[b, a] = _win_rate(match), _win_rate(match, reverse=True)
    order = ranking(evaluation)
    rows = [
        [Cell(f"{rank}. {evaluation.bots[a]}"), *(cells.get((a, b), Cell("-")) for b in order)]
        for rank, a in enumerate(order, 1)
    ]
    names, note = _ranked(evaluation), "The win rate of the row's bot against the column's."
    return Table("Cross table", ["", *_column_names(names)], rows, note, names)


def crossplay_table(evaluation: Evaluation) -> Table:
    named = zip(evaluation.crossplay, evaluation.crossplay_matches(), strict=True)
    rows = [
        [Cell(f"{number}. {name}"), *(_win_rate(match) if match else Cell("-") for match in row)]
        for number, (name, row) in enumerate(named, 1)
    ]
    note = (
        f"The win rate of the row's bot and the column's as partners, against {evaluation.against}."
    )
    return Table(
        "Cross-play", ["", *_column_names(evaluation.crossplay)], rows, note, evaluation.crossplay
    )


def play_table(evaluation: Evaluation) -> Table:
    plays = [evaluation.play[index] for index in ranking(evaluation)]
    rows = []

    def row(label: str, figure: Callable[[PlayStatistics], float | None], style: str) -> None:
        values = (figure(play) for play in plays)
        rows.append([Cell(label), *(Cell("-" if v is None else format(v, style)) for v in values)])

    def seat_rows(seat: str, rates: str, label: str) -> None:
        name = seat if seat == "dealer" else f"{seat} seat"
        row(f"{label}, {name}", lambda play: getattr(play, rates)[seat], ".1%")

    row("Hands played", lambda play: play.hands, ",")
    row("Hands thrown in", lambda play: play.thrown_in_rate, ".1%")
    row("Hands called", lambda play: play.call_rate, ".1%")
    for number in (1, 2):
        for seat in SEATS:
            seat_rows(seat, f"round_{number}_call_rates", f"Round {number} calls")
    row("Calls made", lambda play: play.make_rate, ".1%")
    row("Calls marched", lambda play: play.march_rate, ".1%")
    row("Calls euchred", lambda play: play.euchre_rate, ".1%")
    row("Opponents' calls euchred", lambda play: play.defence_euchre_rate, ".1%")
    if evaluation.rules.going_alone:
        row("Loners tried", lambda play: play.loners_tried, ",")
        row("Loners made", lambda play: play.loners_made, ",")
        row("Loners marched", lambda play: play.loners_marched, ",")
    row("Points as makers", lambda play: play.points_as_makers, ",")
    row("Points as defenders", lambda play: play.points_as_defenders, ",")
    row("Net points a call", lambda play: play.net_points_a_call, "+.2f")
    row("Net points a defence", lambda play: play.net_points_a_defence, "+.2f")
    note = (
        "Seats count from the dealer's left, and a seat's rate is of its turns to bid. "
        "Made is three tricks or more, and marched is all five."
    )
    names = _ranked(evaluation)
    if (columns := _column_names(names)) != names:
        note += f" Columns: {'; '.join(map(' '.join, zip(columns, names, strict=True)))}."
    return Table("How they play", ["", *columns], rows, note, names)


def timing_table(evaluation: Evaluation) -> Table:
    rows = [
        [Cell(bot), Cell(f"{seconds * 1e6:,.2f}")]
        for bot, seconds in evaluation.seconds_a_move.items()
    ]
    note = "Processor time for built-in bots, and time on the clock for others, children included."
    return Table("Time a move", ["Bot", "Microseconds"], rows, note)


def _ranked(evaluation: Evaluation) -> list[str]:
    return [evaluation.bots[index] for index in ranking(evaluation)]


def _column_names(names: list[str]) -> list[str]:
    """`names`, or their numbers alone where names would crowd the columns."""
    if len(names) == 2 or max(map(len, names)) * len(names) <= 64:
        return names
    return [f"{rank}." for rank in range(1, len(names) + 1)]


def _win_rate(match: MatchResult, reverse: bool = False) -> Cell:
    cell = _proportion(match.win_rate, *match.win_rate_ci, reverse)
    lead = (match.win_rate - 0.5) * match.established
    return Cell(cell.text, cell.interval, -lead if reverse else lead)


def _share(match: MatchResult, reverse: bool = False) -> Cell:
    return _proportion(match.points_share, *match.points_share_ci, reverse)


def _proportion(value: float, low: float, high: float, reverse: bool) -> Cell:
    if reverse:
        value, low, high = 1 - value, 1 - high, 1 - low
    digits = 2 if high - low < 0.005 else 1
    return Cell(f"{value:.{digits}%}", f"{100 * low:.{digits}f} to {100 * high:.{digits}f}")


def _points(match: MatchResult, reverse: bool = False) -> Cell:
    value, (low, high) = match.points_per_hand, match.points_per_hand_ci
    if reverse:
        value, low, high = -value, -high, -low
    return Cell(f"{value:+z.3f}", f"{low:+z.3f} to {high:+z.3f}")
