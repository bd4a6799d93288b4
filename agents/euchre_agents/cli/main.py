"""The entry point: finds the command, and turns bad input or a signal into an exit status."""

import _thread
import gc
import io
import sys
import threading
from collections.abc import Sequence
from importlib import import_module
from typing import Any

# Everything else is imported later, when Ctrl-C no longer prints a traceback.
from euchre_agents.support.signals import stop_on_signals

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
    "bot",
    "export",
    "strategy",
)


def main(arguments: Sequence[str] | None = None, script: str | None = None) -> None:
    """Run `euchre COMMAND ...`, or the one command `script` as `python SCRIPT.py ...`."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if arguments is None:
        # Importing and compiling make millions of objects that last, and Python would search them
        # all for garbage again and again.
        gc.set_threshold(50_000)
        sys.unraisablehook = _interrupt_again
    with stop_on_signals(interrupt=True) as stop:
        try:
            _run(words, script, owns_process=arguments is None)
        # A library that is interrupted as it loads or compiles may raise either of the last two.
        except (KeyboardInterrupt, SystemExit, ImportError, RuntimeError) as error:
            if stop.signal and not (isinstance(error, SystemExit) and error.code in (0, 2)):
                raise SystemExit(stop.status) from None
            raise


def _run(words: list[str], script: str | None, owns_process: bool) -> None:
    import typer

    from euchre_agents.cli.compiling import watching_compilation
    from euchre_agents.cli.options import before_command
    from euchre_agents.support.outputs import outliving_pipes, say
    from euchre_agents.support.user_code.code import any_loaded
    from euchre_env.errors import EuchreError

    command = script or next((name for name in COMMANDS if words[:1] == [name]), "")
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    for name in [command] if command else COMMANDS:
        app.command()(getattr(import_module(f"euchre_agents.cli.{name}"), name))
    if not script:
        app.callback()(before_command)
    for stream in (sys.stdout, sys.stderr):
        # A console that cannot show a suit symbol or a user's name must not end the program.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with outliving_pipes(), watching_compilation(owns_process, command):
            app(args=words, prog_name=f"python {script}.py" if script else "euchre")
    except EuchreError as error:
        say(f"error: {error}")
        raise SystemExit(2) from None
    finally:
        # Python would search for garbage once more on the way out. Only a user's objects may need
        # that, to close their files.
        if owns_process and not any_loaded.is_set():
            gc.freeze()


def _interrupt_again(unraisable: Any) -> None:
    """Python prints and drops a Ctrl-C that lands in a callback, as numba's compiler has many."""
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        threading.Timer(0.02, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(unraisable)
