"""`euchre review`: replay a recorded game and find its costliest decisions."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from euchre_env.errors import EuchreError


def review(
    file: Annotated[Path, typer.Argument(help="A game in Euchre Game Notation (.egn).")],
    bot: Annotated[str, typer.Option(help="Who plays the hands out.")] = "champion",
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page with every deal.")
    ] = None,
    annotate: Annotated[
        Path | None, typer.Option(metavar="FILE.egn", help="Also write the game with comments.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many of the costliest to list.")] = 10,
    worlds: Annotated[int, typer.Option(help="Deals to try each move in, at first.")] = 200,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the deals drawn.")] = 0,
) -> None:
    """Replay a recorded game: name illegal plays, and list the decisions that cost most."""
    from rich.console import Console
    from rich.progress import Progress

    from euchre_agents.coach.annotating import annotated
    from euchre_agents.coach.estimate import Adviser
    from euchre_agents.coach.review import review_json, review_record
    from euchre_agents.coach.review_page import review_page
    from euchre_agents.coach.review_text import print_review
    from euchre_agents.loading import load_bot
    from euchre_env.records import egn_text, read_egn

    record = read_egn(file)
    _check_outputs(file, [path for path in (report, annotate) if path])
    adviser, console = Adviser(load_bot(bot, seed)), Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Reviewing", total=len(record.deals))
        found = review_record(record, adviser, bot, worlds, seed, lambda: progress.advance(task))
    if as_json:
        print(json.dumps(review_json(found), indent=2))
    else:
        print_review(found, top)
    if report:
        _write(report, review_page(found, top))
    if annotate:
        _write(annotate, egn_text(annotated(found)))


def _check_outputs(source: Path, outputs: list[Path]) -> None:
    """Refuse before the work, not after it."""
    for path in outputs:
        if os.path.isdir(path) or not os.path.isdir(path.parent):
            raise EuchreError(f"Cannot write {path}. Name a file in a folder that exists.")
        if os.path.exists(path) and path.samefile(source):
            raise EuchreError(f"Writing {path} would replace the game itself. Choose a new name.")
    if len({os.path.realpath(path) for path in outputs}) < len(outputs):
        raise EuchreError("--report and --annotate name the same file. Give each its own.")


def _write(path: Path, text: str) -> None:
    try:
        path.write_text(text, "utf-8", newline="\n")
    except OSError as error:
        raise EuchreError(f"Cannot write {path}: {error.strerror}. Choose another file.") from None
    typer.echo(f"Wrote {path}", err=True)
