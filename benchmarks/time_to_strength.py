"""Win rate against processor time, for the recipes and the example modules.

Every run has one thread, and its time leaves out start-up but not its own curves and checkpoints.
It prints each final policy's results, and draws the first seed's policies along the way.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, ScalarFormatter

from euchre_agents import load_bot, load_config, play_match, train

EXAMPLES = Path(__file__).parents[1] / "examples"
CONFIGS = {"sprint": "sprint", "quick": "quick"}
CONFIGS |= {name: str(EXAMPLES / f"{name}.yaml") for name in ("features", "mlp")}
SEED = 2026  # of the deals that measure; nothing was tuned on it
POINTS = 10


def timed_run(config: str, folder: str, *settings: str) -> dict[int, float]:
    """The processor seconds at each step. It also runs under other releases' Pythons."""
    loaded, times = load_config(config, ["threads=1", *settings]), {}
    train(loaded.model_copy(update={"total_steps": 1}), f"{folder}/warm-up")
    train(loaded, f"{folder}/run", watch=lambda now: times.update({now.steps: time.process_time()}))
    return {steps: seconds - times[0] for steps, seconds in times.items()}


def against(policy: str, opponent: str, games: int) -> Any:
    bot = load_bot(policy, trust_code=True)
    return play_match(bot, load_bot(opponent), games, seed=SEED, threads=1)


def print_row(name: str, seed: int, seconds: float, folder: str, games: int) -> None:
    matches = (against(f"{folder}/run", opponent, games) for opponent in ("club", "rules"))
    cells = ("{:.1%} ({:.1%} to {:.1%})".format(m.win_rate, *m.win_rate_ci) for m in matches)
    print("", name, seed, f"{seconds:.1f}", *cells, "", sep=" | ", flush=True)


def curve_of(folder: str, times: dict[int, float], games: int) -> list[tuple[float, float]]:
    files = sorted(Path(folder, "run", "policies").iterdir())
    steps = [int(file.stem.removeprefix("step-")) for file in files]
    return [(times[n], against(f"{folder}/run@{n}", "club", games).win_rate) for n in steps]


def draw(curves: dict[str, list[tuple[float, float]]], path: Path) -> None:
    figure = Figure(figsize=(7.2, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot(*zip(*curve, strict=True), label=name, marker="o", markevery=[-1])
    axes.axhline(0.5, color="0.6", linewidth=0.8, linestyle="--")
    axes.set(xscale="log", xlabel="Processor seconds", ylabel="Games won against club")
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False, loc="lower right", fontsize="small")
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", nargs="*", default=list(CONFIGS))
    parser.add_argument("--plot", type=Path, default=Path("time-to-strength.png"))
    parser.add_argument("--against", metavar="PYTHON", help="another release's, to time its sprint")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    options, settings, curves = parser.parse_args(), [f"checkpoints.policies={POINTS}"], {}
    if options.quick:
        settings += ["total_steps=900", "ppo.tables=32", "evaluation.games=2"]
        options.configs, options.seeds, options.games = ["sprint"], [1], 2

    print("| Config | Seed | Seconds | Against club | Against rules |\n|---|---|---|---|---|")
    for seed, name in ((seed, name) for seed in options.seeds for name in options.configs):
        with tempfile.TemporaryDirectory() as folder:
            times = timed_run(CONFIGS.get(name, name), folder, f"seed={seed}", *settings)
            print_row(name, seed, max(times.values()), folder, options.games)
            if name not in curves:
                curves[name] = curve_of(folder, times, 2 + options.games // 10 * 2)
        if options.against and name == "sprint":
            with tempfile.TemporaryDirectory() as folder:
                command = [options.against, __file__, "--time", name, folder, f"seed={seed}"]
                seconds = float(subprocess.check_output([*command, *settings]))
                print_row("the other's sprint", seed, seconds, folder, options.games)
    draw(curves, options.plot)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--time"]:
        print(max(timed_run(*sys.argv[2:]).values()))
    else:
        main()
