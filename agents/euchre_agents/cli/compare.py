"""`euchre compare`: which settings are better, judged across seeds."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from euchre_agents.cli.options import (
    AsJson,
    HouseRules,
    Page,
    Seed,
    TrustCode,
    read_games,
    read_rules,
)
from euchre_agents.cli.quoting import euchre_command
from euchre_agents.reporting.progress import progress_bar
from euchre_agents.support.outputs import Content, Outputs
from euchre_agents.support.user_code import prints_to_stderr
from euchre_env.errors import EuchreError

_PICTURES = (".png", ".pdf", ".svg")


def compare(
    folders: Annotated[
        list[Path], Argument(metavar="DIR", show_default=False, help="Sweeps, or run folders.")
    ],
    against: Annotated[
        str | None,
        Option(metavar="BOT", help="Who each policy plays.", show_default="club, or else rules"),
    ] = None,
    partner: Annotated[
        str | None, Option(metavar="BOT", help="Its partner.", show_default="itself")
    ] = None,
    games: Annotated[str, Option(metavar="N", help="Games for each run.")] = "10000",
    rules: HouseRules = None,
    seed: Seed = 0,
    baseline: Annotated[
        str | None, Option(metavar="SETTING", help="Test each setting against this one only.")
    ] = None,
    by: Annotated[
        str, Option(metavar="AXIS", help="Draw the curves by steps, seconds or moves.")
    ] = "steps",
    cross_table: Annotated[
        bool, Option("--cross-table", help="Play the settings against each other.")
    ] = False,
    crossplay: Annotated[
        bool, Option("--crossplay", help="Partner each run with another seed of its setting.")
    ] = False,
    as_json: AsJson = False,
    csv: Annotated[
        str | None, Option(metavar="FILE.csv", help="Write a row for each setting; - prints it.")
    ] = None,
    plot: Annotated[
        str | None, Option(metavar="FILE", help="Draw a figure, as .png, .pdf or .svg.")
    ] = None,
    report: Page = None,
    trust_code: TrustCode = False,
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

    from euchre_agents import experiments
    from euchre_agents.experiments import report as reports
    from euchre_agents.reporting.terminal import print_report

    deciding: dict[str, Any] = {"against": against, "partner": partner, "games": count}
    deciding |= {"seed": seed, "baseline": baseline, "trust_code": trust_code}
    deciding |= {"by": by, "cross_table": cross_table, "crossplay": crossplay}
    with prints_to_stderr(), progress_bar("games") as progress:
        found = experiments.compare(
            *folders, **deciding, rules=read_rules(rules), progress=progress
        )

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
