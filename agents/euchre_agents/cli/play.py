"""`euchre play`: a table in the browser, or at the prompt."""

from importlib.util import find_spec
from pathlib import Path

from euchre_agents.cli.options import RULES, TRUST, argument, flag, option, read_rules
from euchre_env.errors import EuchreError


def play(
    bots: list[str] | None = argument(
        "[BOT]...",
        "Bots to offer beside the built-in ones, such as a run folder. "
        "The first takes every role that no option fills. Without any, champion does.",
        None,
    ),
    partner: str | None = option("BOT", "Your partner; with --watch, South too."),
    opponents: str | None = option("BOT[,BOT]", "Both opponents, or West and East."),
    coach: str | None = option("BOT", "Who gives hints."),
    rules: str | None = RULES,
    watch: bool = flag("--watch", "Watch four bots, step by step."),
    terminal: bool = flag("--terminal", "Play at the prompt instead of in a browser."),
    seed: int | None = option("S", "Fix the deals. Each later game takes the next seed.", min=0),
    port: int = option("N", "Port on this computer; 0 takes any free one.", 8024, min=0, max=65535),
    no_browser: bool = flag("--no-browser", "Print the address without opening it."),
    games_dir: Path | None = option(
        "DIR",
        "Where the browser's games are kept. By default, in your user's state folder.",
        envvar="EUCHRE_GAMES_DIR",
    ),
    move_timeout: float = option("S", "Seconds that your own bot may take over a move.", 60),
    trust_code: bool = TRUST,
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
