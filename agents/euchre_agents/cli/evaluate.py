"""`euchre evaluate`: duplicate matches between bots."""

import json
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from euchre_agents.bots.names import read_name, split_team
from euchre_agents.cli import options
from euchre_agents.cli.options import argument, flag, option, read_games, read_rules
from euchre_agents.cli.quoting import euchre_command
from euchre_agents.reporting.progress import progress_bar
from euchre_agents.support.outputs import Content, Outputs, prints_to_stderr, say
from euchre_env.errors import EuchreError


def evaluate(
    bots: list[str] = argument(
        "BOT",
        "Two or more of: random, rules, club, search, search:worlds=50, champion, champion+search, "
        "a run folder, a weights file, file.py:factory, module:factory or 'exec:COMMAND'. "
        "A,B is a team of two.",
    ),
    games: str = option("N", "Games a match, played as N/2 duplicate pairs.", "2000"),
    rules: str | None = options.RULES,
    seed: int = options.SEED,
    saved: int | None = option("N", "Enter N evenly spaced saved policies of each run folder."),
    against: str | None = option("BOT", "Play each entrant against this bot only."),
    crossplay: bool = flag("--crossplay", "Team up each two entrants, against rules or --against."),
    until_settled: bool = flag(
        "--until-settled", "End a match once a difference is established; --games is the cap."
    ),
    journal: str | None = option("FILE.jsonl", "Save each finished pair, and go on from those."),
    as_json: bool = options.JSON,
    csv: str | None = option("FILE.csv", "Write a row for each match; - prints it."),
    games_csv: str | None = option("FILE.csv", "Write a row for each game; - prints it."),
    report: str | None = options.PAGE,
    record: str | None = option("FOLDER", "Write each game as an EGN file."),
    record_games: int | None = option("N", "Record only the first N games of each match."),
    timing: bool = flag("--timing", "Add each bot's time a move."),
    threads: int | None = option("N", "Threads to play on.", show_default="every core"),
    workers: int | None = option(
        "N", "Processes to run your own bots in; 0 for this one, to debug.", show_default="1"
    ),
    move_timeout: float | None = option(
        "S", "Seconds that your own bot may take over a move.", show_default="60 for exec: only"
    ),
    trust_code: bool = options.TRUST,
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
        # A script must not take the games before a bot's fault for the result.
        if isinstance(failure, EuchreError) and evaluation.interrupted:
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
