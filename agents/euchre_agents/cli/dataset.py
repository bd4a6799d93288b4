"""`euchre dataset`: bots' games as arrays."""

from typing import Any

from euchre_agents.cli import options
from euchre_agents.cli.options import argument, flag, option, read_games, read_rules
from euchre_agents.reporting.progress import progress_bar
from euchre_agents.support.outputs import Outputs, printable, prints_to_stderr, say


def dataset(
    bots: list[str] = argument("BOT [BOT]", "One bot for every seat, or one for each team."),
    out: str = option("FILE.npz", "The file to write, for numpy.load.", ...),
    games: str = option("N", "Games, of about 280 decisions each.", "1000"),
    rules: str | None = options.RULES,
    seed: int = options.SEED,
    suits: str = option("absolute|relative", "relative counts suits from trump.", "absolute"),
    states: bool = flag("--states", "Add each row's full state, with the hidden cards."),
    trust_code: bool = options.TRUST,
) -> None:
    """Write a row for each decision of some games, for behaviour cloning and offline RL."""
    count = read_games(games)
    Outputs(inputs=[rules, *bots]).file("--out", out, ".npz")

    from euchre_agents.experiments import datasets

    def tell_of(written: datasets.Dataset) -> None:
        size = f"{written.decisions:,} decisions from {written.games:,} games"
        print(f"Wrote {size} to {printable(written.path)}")

    chosen: dict[str, Any] = {"seed": seed, "suits": suits, "states": states}
    chosen |= {"games": count, "rules": read_rules(rules), "trust_code": trust_code}
    try:
        with prints_to_stderr(), progress_bar("games") as progress:
            written = datasets.dataset(*bots, out=out, progress=progress, **chosen)
    except BaseException as error:
        if finished := getattr(error, "dataset", None):
            tell_of(finished)
        raise
    if written.games < count:
        say(f"A dataset holds at most {datasets.MAX_DECISIONS:,} decisions.")
    tell_of(written)
