"""`euchre train`."""

import os
from contextlib import suppress
from pathlib import Path

from euchre_agents.cli import options
from euchre_agents.cli.options import flag, only_config, option, trust_flag
from euchre_agents.cli.quoting import quoted
from euchre_agents.cli.training_console import command_line, is_first_rank, run_training
from euchre_agents.runs import folder as run_folder
from euchre_agents.settings.files import config_text, load_config
from euchre_agents.support.outputs import printable
from euchre_env.errors import EuchreError


def train(
    configs: list[str] | None = options.CONFIG,
    run_dir: Path | None = option("DIR", "The run folder.", show_default="runs/CONFIG-TIME"),
    settings: list[str] | None = options.SET,
    resume: bool = flag("--resume", "Go on with the run in DIR, or the config's newest run."),
    print_config: bool = flag("--print-config", "Print the resolved config and exit."),
    trust_code: bool = options.TRUST,
    more_settings: list[str] | None = options.REST_OF_SET,
) -> None:
    """Train a policy by self-play, with PPO or another algorithm."""
    if more_settings and not settings:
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
