"""`euchre review`: replay a recorded game or match, and find its costliest decisions."""

import json
from contextlib import closing
from pathlib import Path

from euchre_agents.bots.names import read_name
from euchre_agents.cli.options import COACH, JSON, TIMEOUT, TRUST, argument, option
from euchre_agents.reporting.progress import progress_bar
from euchre_agents.support.outputs import Outputs, prints_to_stderr


def review(
    file: Path = argument("FILE", "A game in Euchre Game Notation (.egn), or a match (.emn)."),
    bot: str = COACH,
    as_json: bool = JSON,
    report: Path | None = option("FILE.html", "Also write a page with every deal."),
    annotate: Path | None = option("FILE", "Also write the game or match with comments."),
    top: int = option("N", "How many of the costliest to list.", 10, min=1),
    worlds: int = option("N", "Deals to try each move in, at first.", 200),
    seed: int = option("S", "Fixes the deals drawn.", 0, min=0),
    trust_code: bool = TRUST,
    move_timeout: float | None = TIMEOUT,
) -> None:
    """Replay a recorded game or match: name illegal plays, and list the costliest decisions."""
    from euchre_agents.coach.annotating import annotated
    from euchre_agents.coach.estimate import Adviser
    from euchre_agents.coach.review import review_record
    from euchre_agents.coach.review_json import review_json
    from euchre_agents.coach.review_page import review_page
    from euchre_agents.coach.review_text import print_review
    from euchre_agents.loading import load_bot
    from euchre_env.records import MatchRecord, egn_text, read_record

    source, outputs = read_record(file), Outputs(inputs=[file, *read_name(bot).files])
    outputs.file("--report", report, ".html", ".htm")
    outputs.file("--annotate", annotate, ".emn" if isinstance(source, MatchRecord) else ".egn")
    with (
        prints_to_stderr(),
        closing(load_bot(bot, seed, trust_code, move_timeout)) as loaded,
        progress_bar("deals") as progress,
    ):
        found = review_record(source, Adviser(loaded), bot, worlds, seed, progress)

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
