"""Every learner on one network, with equal processor time and equal tuning.

For each game it times the learners, tries three learning rates of each on one seed for half the
time, trains the best on five other seeds, and compares them. Run it again to resume.
"""

import argparse
import inspect
import math
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

from training_rate import decisions_a_second

from euchre_agents import Config, load_config, read_points, sweep
from euchre_env import Rules

HERE, EUCHRE = Path(__file__).resolve().parent, (sys.executable, "-m", "euchre_agents")
LEARNERS = {name: name for name in ("textbook", "mmd", "dmc", "nfsp", "psro", "rnad")}
LEARNERS = {"replays": "sprint", **LEARNERS, "Maskable": HERE / "maskable.yaml"}
NETWORK = "network.actor=[96]", "network.encoder=brief"  # MaskablePPO brings its own
FACTORS = 1 / 3, 1, 3  # of a learner's own learning rate
TUNING_SEED = 100  # the five that count are 0 to 4


def learning_rate(config: Config) -> tuple[str, float]:
    """Its key, and its value in `config`."""
    if (name := config.algorithm.name) == "ppo":
        return "ppo.learning_rate", config.ppo.learning_rate
    ours = f"euchre_agents.learners.{name}"
    made = import_module("maskable").Maskable if ":" in name else import_module(ours).ALGORITHM
    default = inspect.signature(made).parameters["learning_rate"].default
    return "algorithm.arguments.learning_rate", default


def trained(folder: Path, *arguments: Any, seeds: int, games: int | None = None) -> list[Any]:
    settings = ["threads=1", *[f"evaluation.games={games}"] * bool(games)]
    runs = sweep(*arguments, seeds=seeds, out=folder, settings=settings)
    for run in runs:
        if run.error:
            raise SystemExit(f"{run.folder}: {run.error}")
    return runs


def trial_config(name: str, game: str, seconds: float, folder: Path) -> Path:
    """A file with as many steps as the learner takes `seconds` for."""
    if not (path := folder / "trials" / f"{name}.yaml").exists():
        reward = "points" if Rules.preset(game).is_small else "win"  # what each is measured by
        settings = [f"rules={game}", f"reward={reward}", "threads=1", "checkpoints.policies=0"]
        settings += NETWORK if name != "Maskable" else []
        config = load_config(LEARNERS[name], settings)
        steps = math.ceil(seconds * decisions_a_second(config, 8, time.process_time))
        settings += [f"total_steps={steps}", f"seed={TUNING_SEED}", "evaluation.points=1"]
        write(path, LEARNERS[name], *settings)
    return path


def tuned_config(trial: Path, seconds: float, games: int) -> Path:
    """A file with the best of the trial's rates, and as many steps as it takes `seconds` for."""
    if not (path := trial.parent.parent / "configs" / trial.name).exists():
        config, folder = load_config(trial), trial.with_suffix("")
        key, own = learning_rate(config)
        rates = [float(f"{own * factor:.2g}") for factor in FACTORS]
        runs = trained(folder, trial, {key: rates}, seeds=1, games=games)
        ends = [{tag: value for tag, _, value in read_points(run.folder)} for run in runs]
        best = max(range(len(rates)), key=lambda number: score(ends[number]))
        spent = median(end["speed/processor_seconds"] for end in ends)
        steps = math.ceil(config.total_steps * seconds / spent)
        points = 2 if config.rules.is_small else 8  # exploitability takes seconds to work out
        settings = [f"total_steps={steps}", "seed=0", f"evaluation.points={points}"]
        write(path, trial, f"{key}={rates[best]}", *settings)
    return path


def score(end: dict[str, float]) -> float:
    return end.get("eval/win_rate_vs_club") or -end.get("eval/exploitability", 0)


def write(path: Path, base: Path | str, *settings: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    command = [*EUCHRE, "train", "--print-config", "--config", base, "--set", *settings]
    path.write_bytes(subprocess.check_output(command))


def report(folder: Path, games: int, is_full: bool) -> None:
    options = ["--games", str(games), "--by", "seconds", "--trust-code"]
    options += ["--cross-table", "--crossplay"] * is_full
    for option, suffix in (("--csv", "csv"), ("--report", "html"), ("--plot", "png")):
        options += [option, str(folder / f"comparison.{suffix}")]
    subprocess.run([*EUCHRE, "compare", folder / "runs", *options], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/learners"))
    parser.add_argument("--rules", nargs="+", default=["basic", "mini"])
    parser.add_argument("--seconds", type=float, default=20, help="of a run; a small game has half")
    parser.add_argument("--games", type=int, default=4000, help="of each final match")
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    options, names, seeds = parser.parse_args(), list(LEARNERS), 5
    if options.quick:
        options.rules, options.seconds, options.games, names, seeds = ["tiny"], 0.01, 2, ["dmc"], 1

    for game in options.rules:
        folder, is_full = options.out / game, not Rules.preset(game).is_small
        seconds = options.seconds if is_full else options.seconds / 2
        trials = [
            trial_config(name, game, seconds / 2, folder)
            for name in names
            if is_full or name != "Maskable"
        ]
        configs = [tuned_config(trial, seconds, options.games) for trial in trials]
        trained(folder / "runs", configs, seeds=seeds)
        report(folder, options.games, is_full)


if __name__ == "__main__":
    main()
