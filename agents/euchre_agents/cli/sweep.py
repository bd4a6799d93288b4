"""`euchre sweep`: a grid of settings over seeds."""

import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from euchre_agents.cli.options import REST_OF_SET, SET, TRUST, flag, option, trust_flag
from euchre_agents.cli.quoting import quoted
from euchre_agents.experiments.grid import plan
from euchre_agents.experiments.sweeps import RunState, commands_to_run, train_all
from euchre_agents.reporting.progress import progress_bar
from euchre_agents.support.outputs import printable, prints_to_stderr, say
from euchre_env.errors import EuchreError


def sweep(
    config: list[str] = option("FILE", "A YAML file or a packaged config. Repeatable.", ...),
    out: str = option("DIR", "The runs go in DIR/SETTING/seedN.", ...),
    vary: list[str] | None = option("KEY=A,B", "Values to try for a key. Repeatable."),
    seeds: int = option("N", "Runs of each setting.", 5),
    settings: list[str] | None = SET,
    one_at_a_time: bool = flag("--one-at-a-time", "The config and each single change to it."),
    jobs: int | None = option("N", "Runs at once.", min=1, show_default="one a core"),
    dry_run: bool = flag("--dry-run", "Print a command for each run, and train none."),
    trust_code: bool = TRUST,
    more_settings: list[str] | None = REST_OF_SET,
) -> None:
    """Train a grid of settings over seeds, on all cores. Run it again to resume."""
    if more_settings and not settings:
        raise EuchreError(f"Unexpected {more_settings[0]!r}. Put --vary or --set before it.")
    settings = [*(settings or ()), *(more_settings or ())]
    runs = plan(config, vary or (), seeds, out, settings, one_at_a_time)
    if dry_run:
        with prints_to_stderr():
            commands = list(commands_to_run(runs, trust_code))
        for words in commands:
            print(quoted(*words))
        return

    try:
        with progress_bar(lasting=True) as show:
            states = train_all(runs, jobs, trust_code, _watcher(show))
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from where each run last saved.")
        raise

    count = Counter(state.status for state in states)
    parts = {"trained": count["finished"], "already finished": count["skipped"]}
    parts["failed"] = count["failed"]
    summary = ", ".join(f"{number} {what}" for what, number in parts.items() if number)
    print(printable(f"Runs in {out}: {summary}."))
    for state in states:
        if state.error:
            print(printable(f"  Failed: {state.folder}"))
    if count["failed"] < len(states):
        folder = Path(os.path.expanduser(out))
        trust = trust_flag(trust_code or any(run.config.network.module for run in runs))
        print(f"See the curves:\n  {quoted('tensorboard', '--logdir', folder)}")
        print(f"Compare the settings:\n  {quoted('euchre', 'compare', folder, *trust)}")
    if count["failed"]:
        raise SystemExit(1)


def _watcher(show: Callable[..., None]) -> Callable[[list[RunState]], None]:
    """Shows one bar for the whole sweep. Failures are told as they happen."""
    told: set[Path] = set()

    def watch(states: list[RunState]) -> None:
        for state in states:
            if state.error and state.folder not in told:
                told.add(state.folder)
                say(f"{printable(state.folder)} failed: {state.error}")
        count = Counter(state.status for state in states)
        note = f"{count['finished'] + count['skipped']} of {len(states)} runs done"
        note += "".join(f", {count[word]} {word}" for word in ("training", "failed") if count[word])
        going = (state for state in states if state.status in ("waiting", "training"))
        left = sum(max(state.total_steps - state.steps, 0) for state in going)
        done = sum(state.steps for state in states)
        show(done, done + left, note)

    return watch
