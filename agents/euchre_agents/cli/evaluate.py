"""`euchre evaluate`: duplicate matches between bots."""

import json
import os
import sys
import tempfile
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from euchre_agents.cli.quoting import quoted
from euchre_agents.typed_values import read_whole
from euchre_env.errors import EuchreError

_INTERRUPTED = 130  # the status that a shell gives a program stopped by Ctrl-C


def evaluate(
    bots: Annotated[
        list[str],
        Argument(
            metavar="BOT",
            show_default=False,
            help="Two or more of: random, rules, club, search, search:worlds=50, champion, "
            "champion+search, a run folder, a weights file, file.py:factory or module:factory. "
            "A,B is a team of two.",
        ),
    ],
    games: Annotated[
        str, Option(metavar="N", help="Games a match, played as N/2 duplicate pairs.")
    ] = "2000",
    rules: Annotated[
        str,
        Option(metavar="PRESET|FILE", help="basic, standard, tournament or a YAML file of rules."),
    ] = "basic",
    seed: Annotated[int, Option(metavar="S", help="Fixes the deals and the bots' lots.")] = 0,
    saved: Annotated[
        int | None,
        Option(metavar="N", help="Enter N evenly spaced saved policies of each run folder."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object, not tables.")] = False,
    csv: Annotated[
        str | None, Option(metavar="FILE.csv", help="Write a row for each match; - prints it.")
    ] = None,
    report: Annotated[
        str | None, Option(metavar="FILE.html", help="Write a self-contained page.")
    ] = None,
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
) -> None:
    """Compare bots on duplicate deals, with 95% intervals. Three or more play a round robin."""
    try:
        count = read_whole(games)
    except EuchreError as error:
        raise EuchreError(f"--games {error}") from None
    if as_json and csv == "-":
        raise EuchreError("--json and '--csv -' both print. Give --csv a file.")
    csv_file = None if csv in (None, "-") else _output_file("--csv", csv, ".csv")
    report_file = None if report is None else _output_file("--report", report, ".html", ".htm")

    from euchre_agents.arena import round_robin, terminal
    from euchre_agents.arena.spreadsheet import csv_text

    try:
        # What a user's bot prints must not land in the JSON.
        with redirect_stdout(sys.stderr), terminal.progress_display() as progress:
            evaluation = round_robin.evaluate(
                *bots,
                games=count,
                rules=rules,
                seed=seed,
                saved=saved,
                threads=threads,
                record=record,
                record_games=record_games,
                progress=progress,
            )
    except round_robin.Interrupted as interruption:
        evaluation = interruption.evaluation
        played = sum(match.games for match in evaluation.matches)
        print(f"Interrupted, with {played:,} games finished.", file=sys.stderr)
    try:
        if as_json:
            print(json.dumps(evaluation.to_dict(timing), indent=2))
        elif evaluation.matches and csv == "-":
            print(csv_text(evaluation), end="")
        elif evaluation.matches:
            terminal.print_evaluation(evaluation, timing)
    finally:  # a closed pipe, as under `| head`, must not cost the files
        if evaluation.matches and csv_file:
            _write(csv_file, csv_text(evaluation))
        if evaluation.matches and report_file:
            from euchre_agents.arena.report import report_html

            options = {"--games": count, "--rules": rules, "--seed": seed, "--saved": saved}
            _write(report_file, report_html(evaluation, _command(bots, options), timing))
    if record is not None:
        print(f"Wrote the games to {record}", file=sys.stderr)
    if evaluation.interrupted:
        raise Exit(_INTERRUPTED)


def _command(bots: list[str], options: Mapping[str, object]) -> str:
    words = ["euchre", "evaluate", *bots]
    for option, value in options.items():
        words += [] if value is None else [option, str(value)]
    return quoted(*words)


def _output_file(option: str, name: str | None, *suffixes: str) -> Path:
    """Checked before the match, so that hours of play are not lost to a typing mistake."""
    path = Path(os.path.expanduser(name or ""))
    remedy = f"Name a {suffixes[0]} file in a folder that exists and can be written to."
    if os.path.isdir(path):
        raise EuchreError(f"{option} {name} is a folder. {remedy}")
    if os.path.isfile(path) and path.suffix.lower() not in suffixes:
        raise EuchreError(
            f"{option} would overwrite {name}, which is another kind of file. {remedy}"
        )
    try:
        with path.open("ab") if path.exists() else tempfile.TemporaryFile(dir=path.parent):
            return path
    except OSError as error:
        raise EuchreError(f"{option}: cannot write {name}: {error.strerror}. {remedy}") from None


def _write(path: Path, text: str) -> None:
    try:
        path.write_text(text, "utf-8", newline="\n")
    except OSError as error:
        raise EuchreError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    print(f"Wrote {path}", file=sys.stderr)
