"""`euchre dataset`: bots' games as arrays."""

from typing import Annotated, Any

from typer import Argument, Option

from euchre_agents.cli.options import HouseRules, Seed, TrustCode, read_games, read_rules
from euchre_agents.reporting.progress import progress_bar
from euchre_agents.support.outputs import Outputs, printable, say
from euchre_agents.support.user_code import prints_to_stderr


def dataset(
    bots: Annotated[
        list[str],
        Argument(
            metavar="BOT [BOT]",
            show_default=False,
            help="One bot for all four seats, or one for seats 0 and 2 and one for 1 and 3.",
        ),
    ],
    out: Annotated[str, Option(metavar="FILE.npz", help="The file to write, for numpy.load.")],
    games: Annotated[str, Option(metavar="N", help="Games, of about 280 decisions each.")] = "1000",
    rules: HouseRules = None,
    seed: Seed = 0,
    suits: Annotated[
        str, Option(metavar="absolute|relative", help="relative counts suits from trump.")
    ] = "absolute",
    states: Annotated[
        bool, Option("--states", help="Add each row's full state, with the hidden cards.")
    ] = False,
    trust_code: TrustCode = False,
) -> None:
    """Write a row for each decision of some games, for behaviour cloning and offline RL."""
    count = read_games(games)
    Outputs(inputs=[rules, *bots]).file("--out", out, ".npz")

    from euchre_agents.experiments import datasets

    def tell_of(written: datasets.Dataset) -> None:
        size = f"{written.decisions:,} decisions from {written.games:,} games"
        print(f"Wrote {size} to {printable(written.path)}")

    options: dict[str, Any] = {
        "seed": seed,
        "suits": suits,
        "states": states,
        "trust_code": trust_code,
    }
    try:
        with prints_to_stderr(), progress_bar("games") as progress:
            written = datasets.dataset(
                *bots, games=count, out=out, rules=read_rules(rules), progress=progress, **options
            )
    except BaseException as error:
        if finished := getattr(error, "dataset", None):
            tell_of(finished)
        raise
    if written.games < count:
        say(f"A dataset holds at most {datasets.MAX_DECISIONS:,} decisions.")
    tell_of(written)
