"""The trainer against sb3-contrib's MaskablePPO, on every core.

MaskablePPO gets the same game and the layer widths of `critic`. Its forced moves count as
decisions, while ours do not.
"""

import argparse
import statistics
import time
from functools import partial

from maskable import maskable_ppo
from sb3_contrib import MaskablePPO
from training_rate import decisions_a_second

from euchre_agents import load_config


def one_rollout(model: MaskablePPO) -> float:
    steps, start = model.n_steps * model.n_envs, time.perf_counter()
    model.learn(steps, reset_num_timesteps=False)
    return steps / (time.perf_counter() - start)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    quick = parser.parse_args().quick
    configs = {name: load_config(name, ["ppo.tables=32"] * quick) for name in ("critic", "quick")}
    stock = maskable_ppo(configs["critic"], batched=False)
    stock.n_epochs, stock.n_steps = (1, 64) if quick else (stock.n_epochs, stock.n_steps)
    stock._setup_model()
    jobs = {name: partial(decisions_a_second, c, 1 if quick else 8) for name, c in configs.items()}
    jobs["MaskablePPO, defaults"] = partial(one_rollout, stock)
    jobs["MaskablePPO, batched"] = partial(
        one_rollout, maskable_ppo(configs["critic"], batched=True)
    )

    rounds = [{name: job() for name, job in jobs.items()} for _ in range(1 if quick else 5)]
    rates = {name: statistics.median(each[name] for each in rounds) for name in jobs}
    print(f"{'':24}{'decisions/s':>12}{'critic / this':>15}")
    for name, rate in rates.items():
        print(f"{name:24}{rate:12,.0f}{rates['critic'] / rate:15.2f}")
