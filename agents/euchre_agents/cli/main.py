"""The entry point: finds the command, and turns bad input into a message and status 2."""

import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from euchre_agents.cli.compiling import watching_compilation
from euchre_agents.support.outputs import outliving_pipes, say
from euchre_agents.support.user_code import any_loaded
from euchre_env import __version__
from euchre_env.errors import EuchreError

# Each is the function of that name in the module of that name.
COMMANDS = (
    "train",
    "evaluate",
    "sweep",
    "compare",
    "dataset",
    "exploit",
    "play",
    "advise",
    "review",
)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run `euchre COMMAND ...`."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    wanted = [name for name in COMMANDS if words[:1] == [name]]
    app = _app(wanted or COMMANDS)
    app.callback(help="Train, measure and play euchre bots.")(_options)
    _run(app, words, "euchre", "".join(wanted), owns_process=arguments is None)


def run_script(command: str) -> None:
    """Run one command as `python COMMAND.py ...`."""
    _run(_app([command]), sys.argv[1:], f"python {command}.py", command, owns_process=True)


def _app(commands: Sequence[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    for name in commands:
        app.command()(getattr(import_module(f"euchre_agents.cli.{name}"), name))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


def _options(
    version: bool = typer.Option(
        False, "--version", help="Print the version.", callback=_show_version, is_eager=True
    ),
) -> None:
    """Options that come before the command."""


def _run(
    app: typer.Typer, arguments: list[str], program: str, command: str, owns_process: bool
) -> None:
    for stream in (sys.stdout, sys.stderr):
        # A console that cannot show a suit symbol or a user's name must not end the program.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if owns_process:
        # Importing and compiling make millions of objects that last, and Python would search them
        # all for garbage again and again.
        gc.set_threshold(50_000)
    try:
        with outliving_pipes(), watching_compilation(owns_process, command):
            app(args=arguments, prog_name=program)
    except EuchreError as error:
        say(f"error: {error}")
        raise SystemExit(2) from None
    finally:
        # It would search them once more on the way out. Only a user's objects may need that, to
        # close their files.
        if owns_process and not any_loaded.is_set():
            gc.freeze()
