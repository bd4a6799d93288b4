"""`euchre train`."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from euchre_agents.cli.options import OneConfig, TrustCode, only_config, trust_flag
from euchre_agents.cli.quoting import quoted
from euchre_agents.cli.training_console import command_line, is_first_rank, run_training
from euchre_agents.support.outputs import printable
from euchre_env.errors import EuchreError


def train(
    configs: OneConfig = None,
    run_dir: Annotated[
        Path | None, Option(metavar="DIR", help="The run folder.", show_default="runs/CONFIG-TIME")
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a key of the config. Repeatable."),
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on with the run in DIR, or the config's newest run.")
    ] = False,
    print_config: Annotated[
        bool, Option("--print-config", help="Print the resolved config and exit.")
    ] = False,
    trust_code: TrustCode = False,
    more_settings: Annotated[list[str] | None, Argument(hidden=True)] = None,
) -> None:
    """Train a policy by self-play, with PPO or another algorithm."""
    from euchre_agents.runs import folder as run_folder
    from euchre_agents.settings.files import config_text, load_config

    if more_settings and not settings:  # they are the rest of `--set a=1 b=2`
        raise EuchreError(f"Unexpected {more_settings[0]!r}. Put --config or --set before it.")
    settings = [*(settings or ()), *(more_settings or ())]
    run_dir = run_dir and Path(os.path.expanduser(run_dir))
    if (config := only_config(configs)) is not None:
        resolved, name = load_config(config, settings), Path(config.strip()).stem
    elif resume and run_dir:
        resolved, name = run_folder.stored_config(run_dir, settings), ""
    else:
        raise EuchreError("Give --config FILE, such as --config quick, or --run-dir DIR --resume.")
    if print_config:
        print(config_text(resolved), end="")
        return
    if run_dir is None:
        run_dir = run_folder.new_folder(name)
        if resume and is_first_rank():
            run_dir = run_folder.latest_folder(name)
        elif run_folder.restarts():
            with suppress(run_folder.RunFolderError):  # it may have died before it made its folder
                run_dir = run_folder.latest_folder(name)

    progress = run_training(resolved, run_dir, resume, trust_code)
    if is_first_rank():
        flags = trust_flag(trust_code or bool(resolved.network.module))
        print(f"Trained on {progress.steps:,} decisions. The run is in {printable(run_dir)}")
        print(f"See the curves:\n  {quoted('tensorboard', '--logdir', run_dir)}")
        print(f"Measure the policy:\n  {command_line('evaluate', run_dir, 'rules', *flags)}")
