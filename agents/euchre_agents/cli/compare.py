"""`euchre compare`: which settings are better, judged across seeds."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from euchre_agents.cli import options
from euchre_agents.cli.options import argument, flag, option, read_games, read_rules
from euchre_agents.cli.quoting import euchre_command
from euchre_agents.reporting.progress import progress_bar
from euchre_agents.support.outputs import Content, Outputs, prints_to_stderr
from euchre_env.errors import EuchreError

_PICTURES = (".png", ".pdf", ".svg")


def compare(
    folders: list[Path] = argument("DIR", "Sweeps, or run folders."),
    against: str | None = option("BOT", "Who each policy plays.", show_default="club, or rules"),
    partner: str | None = option("BOT", "Its partner.", show_default="itself"),
    games: str = option("N", "Games for each run.", "10000"),
    rules: str | None = options.RULES,
    seed: int = options.SEED,
    baseline: str | None = option("SETTING", "Test each setting against this one only."),
    by: str = option("AXIS", "Draw the curves by steps, seconds or moves.", "steps"),
    cross_table: bool = flag("--cross-table", "Play the settings against each other."),
    crossplay: bool = flag("--crossplay", "Partner each run with another seed of its setting."),
    as_json: bool = options.JSON,
    csv: str | None = option("FILE.csv", "Write a row for each setting; - prints it."),
    plot: str | None = option("FILE", "Draw a figure, as .png, .pdf or .svg."),
    report: str | None = options.PAGE,
    trust_code: bool = options.TRUST,
) -> None:
    """Group runs by what differs in their configs, and say which differences are established."""
    count = read_games(games)
    if as_json and csv == "-":
        raise EuchreError("--json and '--csv -' both print. Give --csv a file.")
    suffix = Path(plot or "").suffix.lower()
    if plot is not None and suffix not in _PICTURES:
        raise EuchreError(f"--plot {plot}: end the name with .png, .pdf or .svg.")
    outputs = Outputs(inputs=[rules, against, partner])
    outputs.file("--csv", None if csv == "-" else csv, ".csv")
    outputs.file("--plot", plot, suffix)
    outputs.file("--report", report, ".html", ".htm")

    from euchre_agents.experiments import compare
    from euchre_agents.experiments import report as reports
    from euchre_agents.reporting.terminal import print_report

    deciding: dict[str, Any] = {"against": against, "partner": partner, "games": count}
    deciding |= {"seed": seed, "baseline": baseline, "trust_code": trust_code}
    deciding |= {"by": by, "cross_table": cross_table, "crossplay": crossplay}
    with prints_to_stderr(), progress_bar("games") as progress:
        found = compare(*folders, **deciding, rules=read_rules(rules), progress=progress)

    def show() -> None:
        if as_json:
            print(json.dumps(found.to_dict(), indent=2))
        elif csv == "-":
            print(*reports.comparison_csv(found), sep="", end="")
        else:
            print_report(reports.comparison_report(found))

    command = euchre_command(
        "compare", folders, deciding | {"rules": rules, "against": found.against}
    )
    files: dict[str, Callable[[], Content]] = {
        "--csv": lambda: reports.comparison_csv(found),
        "--plot": lambda: reports.comparison_picture(found, suffix[1:]),
        "--report": lambda: reports.comparison_html(found, command),
    }
    outputs.deliver(files, show)
