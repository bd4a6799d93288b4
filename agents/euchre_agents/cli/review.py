"""`euchre review`: replay a recorded game or match, and find its costliest decisions."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from euchre_agents.bots.names import read_name
from euchre_agents.cli import coaching
from euchre_agents.cli.options import AsJson, TrustCode
from euchre_agents.support.outputs import Outputs


def review(
    file: Annotated[
        Path, Argument(help="A game in Euchre Game Notation (.egn), or a match of them (.emn).")
    ],
    bot: coaching.Bot = "champion",
    as_json: AsJson = False,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a page with every deal.")
    ] = None,
    annotate: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the game or match with comments.")
    ] = None,
    top: Annotated[int, Option(min=1, help="How many of the costliest to list.")] = 10,
    worlds: Annotated[int, Option(help="Deals to try each move in, at first.")] = 200,
    seed: coaching.Seed = 0,
    trust_code: TrustCode = False,
    move_timeout: coaching.MoveTimeout = None,
) -> None:
    """Replay a recorded game or match: name illegal plays, and list the costliest decisions."""
    from euchre_agents.coach.annotating import annotated
    from euchre_agents.coach.review import review_record
    from euchre_agents.coach.review_json import review_json
    from euchre_agents.coach.review_page import review_page
    from euchre_agents.coach.review_text import print_review
    from euchre_agents.reporting.progress import progress_bar
    from euchre_env.records import MatchRecord, egn_text, read_record

    source, outputs = read_record(file), Outputs(inputs=[file, *read_name(bot).files])
    outputs.file("--report", report, ".html", ".htm")
    outputs.file("--annotate", annotate, ".emn" if isinstance(source, MatchRecord) else ".egn")
    with (
        coaching.coach(bot, seed, trust_code, move_timeout) as adviser,
        progress_bar("deals") as progress,
    ):
        found = review_record(source, adviser, bot, worlds, seed, progress)

    def show() -> None:
        if as_json:
            print(json.dumps(review_json(found), indent=2))
        else:
            print_review(found, top)

    contents = {
        "--report": lambda: review_page(found, top),
        "--annotate": lambda: egn_text(annotated(found)),
    }
    outputs.deliver(contents, show)
