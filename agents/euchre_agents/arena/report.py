"""An evaluation as a page, and as CSV."""

from collections.abc import Iterator
from typing import Any

from euchre_agents.arena.evaluation import Evaluation, versions
from euchre_agents.arena.tables import cross_table, full_report, ranking, ratings_table
from euchre_agents.reporting.pages import page
from euchre_agents.reporting.spreadsheet import csv_records

_METHOD = (
    "Each set of deals is played twice with the teams swapped, and intervals are computed over "
    "those pairs. Each interval and verdict stands alone, with no correction for the number of "
    "matches."
)


def report_html(evaluation: Evaluation, command: str | None = None, timing: bool = False) -> str:
    """The page. `command` is shown as the way to play it again."""
    report, figures = full_report(evaluation, timing), {}
    if evaluation.ratings and not evaluation.crossplay:
        figures["Ratings"] = {"A plot of the ratings": _ratings_plot(evaluation)}
        if len(evaluation.bots) == 2:
            report.tables[1:1] = ratings_table(evaluation), cross_table(evaluation)
    rules = (f"{key}: {value}".lower() for key, value in evaluation.rules.to_dict().items())
    facts = {
        "Command": command,
        "Seed": str(evaluation.seed),
        "House rules": ", ".join(rules),
        **{f"Weights of {bot}": f"SHA-256 {sha}" for bot, sha in evaluation.weights_sha256.items()},
        **{f"Code of {bot}": f"SHA-256 {sha}" for bot, sha in evaluation.code_sha256.items()},
        "Versions": ", ".join(map(" ".join, versions().items())),
    }
    return page(report, figures, {"To reproduce": facts}, _METHOD)


def matches_csv(evaluation: Evaluation) -> Iterator[str]:
    """The figures of `--json`'s matches, beside the ratings, the rules and the seed."""
    data, rows = evaluation.to_dict(), []
    keys = ("rules", "seed", "interrupted", "format_version", "until_settled")
    for pairing, match in zip(evaluation.pairings, data["matches"], strict=True):
        hashes = {}
        for side, index in zip("ab", pairing, strict=True):
            if evaluation.ratings:
                rating = evaluation.ratings[index]
                match[side + "_elo"], match[side + "_elo_ci"] = rating.elo, rating.elo_ci
            known = map(evaluation.weights_sha256.get, dict.fromkeys(evaluation.members[index]))
            hashes[side + "_weights_sha256"] = " ".join(filter(None, known))
        rows.append(match | {key: data[key] for key in keys} | hashes)
    return csv_records(rows)


def _ratings_plot(evaluation: Evaluation) -> bytes:
    from euchre_agents.reporting import figures  # matplotlib is slow to import

    ratings = [evaluation.ratings[index] for index in ranking(evaluation)]

    def draw(axes: Any) -> None:
        figures.draw_estimates(axes, [figures.Estimate(r.bot, r.elo, r.elo_ci) for r in ratings])
        # A bot that won no game has an interval with no useful end: it runs off the plot.
        (left, right), elos = axes.get_xlim(), [rating.elo for rating in ratings]
        axes.set_xlim(max(left, min(elos) - 400), min(right, max(elos) + 400))
        axes.locator_params(axis="x", nbins=5)
        axes.set_xlabel("Elo, with 95% intervals")

    return figures.picture("svg", draw, inches=1)
