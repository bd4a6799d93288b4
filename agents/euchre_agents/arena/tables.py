"""An evaluation as tables of text, which the terminal and the report both show."""

from string import ascii_uppercase

from euchre_agents.arena.evaluation import Evaluation
from euchre_agents.arena.intervals import Interval
from euchre_agents.arena.results import MatchResult, PlayStatistics
from euchre_agents.reporting.tables import Cell, Report, Table, percent, signed


def short_report(evaluation: Evaluation) -> Report:
    """The results and the verdicts."""
    bots, against = evaluation.bots, evaluation.against
    if evaluation.crossplay:
        title = f"Cross-play of {len(evaluation.crossplay)} bots against {against}"
        tables = [crossplay_table(evaluation), matches_table(evaluation)]
    elif len(bots) == 2:
        title = f"{bots[0]} against {bots[1]}"
        tables = [match_table(match) for match in evaluation.matches]
    else:
        title = f"{len(bots) - 1} bots against {against}"
        tables = [ratings_table(evaluation)] if evaluation.ratings else []
        if not against:
            title = f"Round robin of {len(bots)} bots"
            tables.append(cross_table(evaluation))
        tables.append(matches_table(evaluation))
    return Report(title, _summary(evaluation), tables, evaluation.conclusions, evaluation.notes)


def full_report(evaluation: Evaluation, timing: bool = False) -> Report:
    """With the play statistics too, unless cross-play has made too many teams to show."""
    report = short_report(evaluation)
    if not evaluation.crossplay:
        report.tables.append(play_table(evaluation))
    if timing:
        report.tables.append(timing_table(evaluation))
    return report


def _summary(evaluation: Evaluation) -> str:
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


def ranking(evaluation: Evaluation) -> list[int]:
    """The indices of the bots, strongest first if they have ratings."""
    order = list(range(len(evaluation.bots)))
    if evaluation.ratings:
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
        elo = Cell("0", "anchor") if rating.is_anchor else signed(rating.elo, rating.elo_ci, 0)
        rows.append([Cell(f"{rank}. {rating.bot}"), elo])
    note = "Bradley-Terry ratings on the Elo scale: a lead of 400 is odds of ten to one."
    if evaluation.until_settled:
        note += " These intervals alone do not allow for stopping early."
    return Table("Ratings", ["Bot", "Elo"], rows, note)


def cross_table(evaluation: Evaluation) -> Table:
    cells = {}
    for (a, b), match in zip(evaluation.pairings, evaluation.matches, strict=True):
        cells[a, b], cells[b, a] = _win_rate(match), _win_rate(match, reverse=True)
    order = ranking(evaluation)
    keys, names = _numbered(evaluation, order)
    rows = [
        [Cell(f"{key} {name}"), *(cells.get((a, b), Cell("-")) for b in order)]
        for a, key, name in zip(order, keys, names, strict=True)
    ]
    note = "The win rate of the row's bot against the column's."
    return Table("Cross table", ["", *_columns(keys, names)], rows, note, names)


def crossplay_table(evaluation: Evaluation) -> Table:
    names = evaluation.crossplay
    keys = [f"{letter}." for letter in ascii_uppercase[: len(names)]]  # as they are not ranks
    columns = _columns(keys, names)
    labels = names if columns == names else map(" ".join, zip(keys, names, strict=True))
    rows = [
        [Cell(label), *(_win_rate(match) if match else Cell("-") for match in row)]
        for label, row in zip(labels, evaluation.crossplay_matches(), strict=True)
    ]
    note = "The win rate of the row's bot and the column's as partners, against "
    return Table("Cross-play", ["", *columns], rows, f"{note}{evaluation.against}.", names)


def play_table(evaluation: Evaluation) -> Table:
    # Two bots stay in the order of the result's columns.
    order = ranking(evaluation) if len(evaluation.bots) > 2 else [0, 1]
    figures = [_play(evaluation.play[index]) for index in order]
    rows = [
        [Cell(label), *(Cell(each[label]) for each in figures)]
        for label in figures[0]
        if evaluation.rules.going_alone or not label.startswith("Loners")
    ]
    most, every = ("three", "five") if evaluation.rules.tricks == 5 else ("two", "three")
    note = (
        "Seats count from the dealer's left, and a seat's rate is of its turns to bid. "
        f"Made is {most} tricks or more, and marched is all {every}."
    )
    keys, names = _numbered(evaluation, order)
    if (columns := _columns(keys, names)) != names:
        note += f" Columns: {'; '.join(map(' '.join, zip(keys, names, strict=True)))}."
    return Table("How they play", ["", *columns], rows, note, names)


def _play(play: PlayStatistics) -> dict[str, str]:
    bids = {
        f"Round {number} calls, {seat}{' seat' * (seat != 'dealer')}": rate
        for number, rates in enumerate((play.round_1_call_rates, play.round_2_call_rates), 1)
        for seat, rate in rates.items()
    }
    figures = {
        "Hands played": play.hands,
        "Hands thrown in": play.thrown_in_rate,
        "Hands called": play.call_rate,
        **bids,
        "Calls made": play.make_rate,
        "Calls marched": play.march_rate,
        "Calls euchred": play.euchre_rate,
        "Opponents' calls euchred": play.defence_euchre_rate,
        "Loners tried": play.loners_tried,
        "Loners made": play.loners_made,
        "Loners marched": play.loners_marched,
        "Points as makers": play.points_as_makers,
        "Points as defenders": play.points_as_defenders,
        "Net points a call": play.net_points_a_call,
        "Net points a defence": play.net_points_a_defence,
    }

    def text(label: str, value: float | None) -> str:
        style = "," if isinstance(value, int) else "+.2f" if label.startswith("Net") else ".1%"
        return "-" if value is None else format(value, style)

    return {label: text(label, value) for label, value in figures.items()}


def timing_table(evaluation: Evaluation) -> Table:
    rows = [
        [Cell(bot), Cell(f"{seconds * 1e6:,.2f}")]
        for bot, seconds in evaluation.seconds_a_move.items()
    ]
    note = "Processor time for built-in bots in batches, and otherwise time on the clock."
    return Table("Time a move", ["Bot", "Microseconds"], rows, note)


def _numbered(evaluation: Evaluation, order: list[int]) -> tuple[list[str], list[str]]:
    return [f"{n + 1}." for n in range(len(order))], [evaluation.bots[index] for index in order]


def _columns(keys: list[str], names: list[str]) -> list[str]:
    """`names`, or their `keys` where names would crowd the columns."""
    return names if len(names) == 2 or max(map(len, names)) * len(names) <= 64 else keys


def _win_rate(match: MatchResult, reverse: bool = False) -> Cell:
    rate, interval = _side(match.win_rate, match.win_rate_ci, reverse)
    return percent(rate, interval, (rate - 0.5) * match.established)


def _share(match: MatchResult, reverse: bool = False) -> Cell:
    return percent(*_side(match.points_share, match.points_share_ci, reverse))


def _points(match: MatchResult, reverse: bool = False) -> Cell:
    return signed(*_side(match.points_per_hand, match.points_per_hand_ci, reverse, total=0))


def _side(value: float, ends: Interval, reverse: bool, total: int = 1) -> tuple[float, Interval]:
    """A figure from `a`'s side, or with `reverse` from `b`'s. The two add up to `total`."""
    return (total - value, (total - ends[1], total - ends[0])) if reverse else (value, ends)
