"""`euchre play`: a table in the browser, or at the prompt."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from euchre_agents.cli.options import HouseRules, TrustCode, read_rules
from euchre_env.errors import EuchreError


def play(
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[BOT]...",
            help="Bots to offer beside the built-in ones, such as a run folder. "
            "The first takes every role that no option fills. Without any, champion does.",
            show_default=False,
        ),
    ] = None,
    partner: Annotated[
        str | None, typer.Option(metavar="BOT", help="Your partner; with --watch, South too.")
    ] = None,
    opponents: Annotated[
        str | None, typer.Option(metavar="BOT[,BOT]", help="Both opponents, or West and East.")
    ] = None,
    coach: Annotated[str | None, typer.Option(metavar="BOT", help="Who gives hints.")] = None,
    rules: HouseRules = None,
    watch: Annotated[bool, typer.Option("--watch", help="Watch four bots, step by step.")] = False,
    terminal: Annotated[
        bool, typer.Option("--terminal", help="Play at the prompt instead of in a browser.")
    ] = False,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Fix the deals. Each later game takes the next seed.")
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="Port on this computer; 0 takes any free one.")
    ] = 8024,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Print the address without opening it.")
    ] = False,
    games_dir: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            envvar="EUCHRE_GAMES_DIR",
            help="Where the browser's games are kept. By default, in your user's state folder.",
        ),
    ] = None,
    move_timeout: Annotated[
        float,
        typer.Option(metavar="S", help="Seconds that a bot of your own may take over a move."),
    ] = 60,
    trust_code: TrustCode = False,
) -> None:
    """Play a game with bots, or watch them, in the browser or at the prompt."""
    if not terminal and not all(map(find_spec, ("fastapi", "uvicorn"))):
        raise EuchreError(
            "The browser table needs the `web` extra. In your checkout of the project, run: "
            'pip install ".[web]"\nOr play without it: euchre play --terminal'
        )
    from euchre_agents.support.outputs import Outputs, printable
    from euchre_agents.table.lobby import Lobby
    from euchre_agents.table.seating import Bench, Setup, one_bot, seat_bots
    from euchre_agents.table.store import GameStore, default_folder

    offered = [one_bot(name) for name in bots or ["champion"]]
    seated = seat_bots(partner or offered[0], opponents or offered[0])
    coach = one_bot(coach or offered[0])
    store = GameStore(Outputs().folder("--games-dir", games_dir) or default_folder())
    bench = Bench([*offered, *seated, coach], trust_code, move_timeout)
    seated, coach = tuple(map(printable, seated)), printable(coach)
    setup = Setup(bench.choose_rules([*seated, coach], read_rules(rules))[0], seated, coach, watch)
    lobby = Lobby(bench, setup, seed, store)
    if terminal:
        from euchre_agents.table.terminal import play_in_terminal

        play_in_terminal(lobby.deal(setup))
    else:
        from euchre_agents.table.server import listen, serve

        with listen(port) as listener:
            serve(lobby, listener, open_browser=not no_browser)
