"""`euchre evaluate`: duplicate matches between bots."""

import json
from collections.abc import Callable
from pathlib import PurePath
from typing import Annotated, Any

from typer import Argument, Option

from euchre_agents.bots.names import read_name, split_team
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
from euchre_agents.support.outputs import Content, Outputs, say
from euchre_agents.support.user_code import prints_to_stderr
from euchre_env.errors import EuchreError


def evaluate(
    bots: Annotated[
        list[str],
        Argument(
            metavar="BOT",
            show_default=False,
            help="Two or more of: random, rules, club, search, search:worlds=50, champion, "
            "champion+search, a run folder, a weights file, file.py:factory, module:factory or "
            "'exec:COMMAND'. A,B is a team of two.",
        ),
    ],
    games: Annotated[
        str, Option(metavar="N", help="Games a match, played as N/2 duplicate pairs.")
    ] = "2000",
    rules: HouseRules = None,
    seed: Seed = 0,
    saved: Annotated[
        int | None,
        Option(metavar="N", help="Enter N evenly spaced saved policies of each run folder."),
    ] = None,
    against: Annotated[
        str | None, Option(metavar="BOT", help="Play each entrant against this bot only.")
    ] = None,
    crossplay: Annotated[
        bool,
        Option(
            "--crossplay", help="Play every two entrants as partners, against rules or --against."
        ),
    ] = False,
    until_settled: Annotated[
        bool,
        Option(
            "--until-settled",
            help="End a match once a difference is established; --games is the cap.",
        ),
    ] = False,
    journal: Annotated[
        str | None,
        Option(metavar="FILE.jsonl", help="Save each finished pair, and go on from those saved."),
    ] = None,
    as_json: AsJson = False,
    csv: Annotated[
        str | None, Option(metavar="FILE.csv", help="Write a row for each match; - prints it.")
    ] = None,
    games_csv: Annotated[
        str | None, Option(metavar="FILE.csv", help="Write a row for each game; - prints it.")
    ] = None,
    report: Page = None,
    record: Annotated[
        str | None, Option(metavar="FOLDER", help="Write each game as an EGN file.")
    ] = None,
    record_games: Annotated[
        int | None, Option(metavar="N", help="Record only the first N games of each match.")
    ] = None,
    timing: Annotated[bool, Option("--timing", help="Add each bot's time a move.")] = False,
    threads: Annotated[
        int | None, Option(metavar="N", help="Threads to play on.", show_default="every core")
    ] = None,
    workers: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Processes to run your own bots in; 0 for this one, to debug.",
            show_default="1",
        ),
    ] = None,
    move_timeout: Annotated[
        float | None,
        Option(
            metavar="S",
            help="Seconds that a bot of your own may take over a move.",
            show_default="60 for exec:, else no limit",
        ),
    ] = None,
    trust_code: TrustCode = False,
) -> None:
    """Compare bots on duplicate deals, with 95% intervals. Three or more play a round robin."""
    count, house_rules = read_games(games), read_rules(rules)
    printed = {"--json": as_json, "'--csv -'": csv == "-", "'--games-csv -'": games_csv == "-"}
    if len(clash := [option for option, wanted in printed.items() if wanted]) > 1:
        raise EuchreError(f"{clash[0]} and {clash[1]} both print. Give the CSV a file.")
    entrants = bots if against is None else [*bots, against]
    names = [read_name(member) for entrant in entrants for member in split_team(entrant)]
    outputs = Outputs(inputs=[rules, *(file for name in names for file in name.files)])
    outputs.file("--csv", None if csv == "-" else csv, ".csv")
    outputs.file("--games-csv", None if games_csv == "-" else games_csv, ".csv")
    outputs.file("--report", report, ".html", ".htm")
    # A journal is known by its header, so it may have any suffix.
    outputs.file("--journal", journal, ".jsonl", PurePath(journal or "").suffix.lower())
    outputs.folder("--record", record)
    if workers is None and any(name.kind == "python" for name in names):
        workers = 1  # where Ctrl-C can end it whatever it is doing, and a crash is explained

    from euchre_agents.arena import round_robin
    from euchre_agents.arena.report import matches_csv, report_html
    from euchre_agents.arena.tables import full_report
    from euchre_agents.reporting.spreadsheet import csv_records
    from euchre_agents.reporting.terminal import print_report

    deciding: dict[str, Any] = {
        "games": count,
        "seed": seed,
        "saved": saved,
        "against": against,
        "crossplay": crossplay,
        "until_settled": until_settled,
        "trust_code": trust_code,
    }
    failure: BaseException | None = None
    try:
        with prints_to_stderr(), progress_bar("games") as progress:
            evaluation = round_robin.evaluate(
                *bots,
                **deciding,
                rules=house_rules,
                threads=threads,
                workers=workers,
                move_timeout=move_timeout,
                journal=journal,
                record=record,
                record_games=record_games,
                keep_games=games_csv is not None,
                progress=progress,
            )
    except (KeyboardInterrupt, EuchreError) as error:
        if not hasattr(error, "evaluation"):
            raise
        evaluation, failure = error.evaluation, error
    if isinstance(failure, KeyboardInterrupt):
        played = sum(match.games for match in evaluation.matches)
        hint = " The same command goes on from there." if journal else ""
        say(f"Interrupted, with {played:,} games finished.{hint}")

    command = euchre_command("evaluate", bots, deciding | {"rules": rules})
    files: dict[str, Callable[[], Content]] = {
        "--csv": lambda: matches_csv(evaluation),
        "--games-csv": lambda: csv_records(evaluation.game_rows()),
        "--report": lambda: report_html(evaluation, command, timing),
    }

    def show() -> None:
        if (
            isinstance(failure, EuchreError) and evaluation.interrupted
        ):  # a script must not take this for the result
            if evaluation.matches:
                say(str(evaluation))
        elif as_json:
            print(json.dumps(evaluation.to_dict(timing), indent=2))
        elif "-" in (csv, games_csv):
            for line in files["--csv" if csv == "-" else "--games-csv"]():
                print(line, end="")
        elif evaluation.matches:
            print_report(full_report(evaluation, timing))

    outputs.deliver(files if evaluation.matches else {}, show)
    if failure:
        raise failure
    if record is not None:
        say(f"Wrote the games to {record}")
