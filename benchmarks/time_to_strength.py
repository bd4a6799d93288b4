"""Win rate against processor time, for each method and for tuned MaskablePPO.

Every run has one thread, and its time leaves out start-up but not its own curves and checkpoints.
It prints each final policy's results, and draws the first seed's policies along the way.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from euchre_agents.support.threads import usable_cores

SEED = 2026  # of the deals that measure; nothing was tuned on it
PEER, RELEASED = "MaskablePPO, tuned", "released quick"
METHODS = {"sprint": "replays", "quick": "replays", "critic": "critic", "textbook": "gae"}
POINTS = 12

# Runs in the checkout of another release, so it uses nothing that is new.
TIME_QUICK = """
import sys, time
sys.path[:0] = [sys.argv[1], sys.argv[1] + "/agents"]
from euchre_agents import load_config
from euchre_agents import train
config, times = load_config(sys.argv[1] + "/configs/quick.yaml", ["threads=1", *sys.argv[3:]]), []
train(config, sys.argv[2], watch=lambda progress: times.append(time.process_time()))
print(times[-1] - times[1])
"""


class Result(NamedTuple):
    name: str
    seed: int
    seconds: float
    final: list[Any]  # the matches against club and rules
    curve: list[tuple[float, float]]  # seconds, and the win rate against club


def ours(name: str, seed: int, folder: str, options: Any) -> list[tuple[float, Any]]:
    from euchre_agents import load_bot, load_config, train
    from euchre_agents.support.weights_files import saved_policies

    settings = ["threads=1", f"seed={seed}", f"checkpoints.policies={POINTS}", *options.settings]
    config, times = load_config(name, settings), {}
    train(config.model_copy(update={"total_steps": 1}), f"{folder}/warm-up")
    train(config, f"{folder}/run", watch=lambda now: times.update({now.steps: time.process_time()}))
    saved = saved_policies(f"{folder}/run").items()
    return [(times[steps] - times[0], load_bot(path)) for steps, path in saved]


def released(name: str, seed: int, folder: str, options: Any) -> list[tuple[float, Any]]:
    from euchre_agents import load_bot

    command = [sys.executable, "-c", TIME_QUICK, options.released, folder, *options.settings]
    return [(float(subprocess.check_output(command)), load_bot(folder))]


def peer(name: str, seed: int, folder: str, options: Any) -> list[tuple[float, Any]]:
    import copy

    import torch
    from maskable import maskable_ppo

    from euchre_agents import ObservationBot, load_config

    def frozen(policy: Any) -> Callable[[Any, Any], Any]:
        return lambda seen, masks: policy.predict(seen, deterministic=True, action_masks=masks)[0]

    torch.set_num_threads(1)
    config, bots, spent = load_config("textbook", options.settings), [], 0.0

    def rate(_: float) -> float:
        return 2e-3 * max(1 - spent / options.peer_seconds, 0)

    model = maskable_ppo(config, tuned=True, learning_rate=rate, ent_coef=0.02, gamma=0.95)
    for point in range(1, POINTS + 1):
        while spent < options.peer_seconds * point / POINTS:
            start = time.process_time()
            model.learn(1, reset_num_timesteps=False)
            spent += time.process_time() - start
        network = copy.copy(model.policy)
        network._modules = copy.deepcopy(network._modules)
        bots.append((spent, ObservationBot(frozen(network), batched=True, suits="relative")))
    return bots


def measure(name: str, seed: int, options: Any) -> Result:
    from euchre_agents import load_bot, play_match

    def against(bot: Any, opponent: str, games: int) -> Any:
        return play_match(bot, load_bot(opponent), games, seed=SEED, threads=1)

    with tempfile.TemporaryDirectory() as folder:
        bots = {PEER: peer, RELEASED: released}.get(name, ours)(name, seed, folder, options)
    final = [against(bots[-1][1], opponent, options.games) for opponent in ("club", "rules")]
    games, earlier = max(2, options.games // 10 * 2), bots[:-1] if seed == options.seeds[0] else []
    curve = [(seconds, against(bot, "club", games).win_rate) for seconds, bot in earlier]
    return Result(name, seed, bots[-1][0], final, [*curve, (bots[-1][0], final[0].win_rate)])


def draw(results: list[Result], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter, ScalarFormatter

    figure = Figure(figsize=(7.2, 3.8), layout="constrained")
    axes = figure.subplots()
    for result in results:
        label = f"{result.name} ({METHODS[result.name]})" if result.name in METHODS else result.name
        axes.plot(*zip(*result.curve, strict=True), label=label, marker="o", markevery=[-1])
    axes.axhline(0.5, color="0.6", linewidth=0.8, linestyle="--")
    axes.set(xscale="log", xlabel="Processor seconds", ylabel="Games won against club")
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False, loc="lower left", fontsize="small")
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, default=Path("time-to-strength.png"))
    parser.add_argument("--released", type=os.path.abspath, help="a checkout whose quick to time")
    parser.add_argument(
        "--seeds", type=int, nargs="+", default=[1, 2, 3], help="sprint's and quick's"
    )
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--peer-seconds", type=float, default=150)
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    options = parser.parse_args()
    options.settings, first = [], options.seeds[0]
    runs = [(name, first) for name in [RELEASED] * bool(options.released) + [*METHODS, PEER]]
    runs += [(name, seed) for name in ("quick", "sprint") for seed in options.seeds[1:]]
    if options.quick:
        options.settings = ["total_steps=900", "ppo.tables=32", "evaluation.games=2"]
        options.games, options.peer_seconds, runs = 2, 0.01, [("sprint", first), (PEER, first)]

    results = []
    with ProcessPoolExecutor(1 if options.quick else usable_cores(), get_context("spawn")) as pool:
        print("| Run | Seed | Seconds | Against club | Against rules |\n|---|---|---|---|---|")
        for future in [pool.submit(measure, *run, options) for run in runs]:
            results.append(result := future.result())
            cells = (
                f"{match.win_rate:.1%} ({match.win_rate_ci[0]:.1%} to {match.win_rate_ci[1]:.1%})"
                for match in result.final
            )
            print(
                "",
                result.name,
                result.seed,
                f"{result.seconds:.1f}",
                *cells,
                "",
                sep=" | ",
                flush=True,
            )
    draw([each for each in results if each.seed == first and each.name != RELEASED], options.plot)


if __name__ == "__main__":
    main()
