"""The trainer against sb3-contrib's MaskablePPO, and against its own bare products, on every core.

MaskablePPO gets the same game and the layer widths of `critic`. Its forced moves count as
decisions, while ours do not.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import torch
from maskable import maskable_ppo
from sb3_contrib import MaskablePPO
from timing import median_rates

from euchre_agents import Config, Progress, load_config
from euchre_agents.network.code import Codes
from euchre_agents.network.layers import input_layer
from euchre_agents.network.policy import Policy
from euchre_agents.ppo.learner import Learner
from euchre_agents.ppo.machine import Workers, use_threads
from euchre_agents.ppo.model import Network, input_gradient
from euchre_agents.ppo.muon import orthogonalised
from euchre_agents.ppo.networks.critic_inputs import encode_positions
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.schedules import schedule_at
from euchre_agents.ppo.self_play import SelfPlay
from euchre_agents.ppo.training import advance

CPU = Ranks(torch.device("cpu"))


def one_rollout(model: MaskablePPO) -> Callable[[], float]:
    def job() -> float:
        steps = model.n_steps * model.n_envs
        model.learn(steps, reset_num_timesteps=False)
        return steps

    return job


def our_loop(learner: Learner, updates: int) -> Callable[[], float]:
    tables, progress = SelfPlay(learner.config, CPU), Progress()

    def job() -> float:
        before = progress.steps
        with use_threads("auto", one_stream=False) as workers:
            for _ in range(updates):
                advance(learner, tables, progress, workers)
        return progress.steps - before

    return job


def products(network: Network, codes: Codes, forwards: int) -> Callable[[], None]:
    """One minibatch's multiplications in `network`, with so many forward passes, and nothing else.

    The first layer is sparse. The traits' products are left out.
    """
    first = network.input.detach().numpy()
    units, gradient = np.ones((len(codes), first.shape[1]), np.float32), np.zeros_like(first)
    layers = [
        (weight, torch.rand(len(codes), weight.shape[1]), torch.rand(len(codes), len(weight)))
        for weight in (layer.weight.detach() for layer in (*network.hidden, network.output))
    ]

    def multiply() -> None:
        for _ in range(forwards):
            input_layer(codes, network.hidden_hands, first, units)
            for weight, inputs, _ in layers:
                torch.mm(inputs, weight.T)
        input_gradient(codes, network.hidden_hands, units, units, gradient)
        for weight, inputs, upstream in layers:
            torch.mm(upstream, weight)
            torch.mm(upstream.T, inputs)
        for weight, _, _ in layers[:-1]:
            orthogonalised(weight)

    return multiply


class CountingPolicy(Policy):
    asked = 0

    def probabilities(self, codes: Codes) -> np.ndarray:
        self.asked += len(codes)
        return super().probabilities(codes)


def bare_products(learner: Learner, updates: int) -> Callable[[], float]:
    """The products of as many passes as an update of `learner`, as it is now, really makes."""
    config, policy = learner.config, learner.player()
    policy = CountingPolicy(policy.weights, encoder=policy.design["encoder"])
    rollout = SelfPlay(config, CPU).play(policy, 0, Workers())
    batches = list(learner.estimator.minibatches(rollout, schedule_at(0, config), Workers()))
    forwards = 1 + round(policy.asked / sum(len(batch.features) for batch in batches))
    passes = [(learner.actor, batches[0].features, forwards)]
    if learner.estimator.critic:
        seen = encode_positions(rollout.split(len(batches))[0], hidden_hands=True)
        passes.append((learner.critic, seen, 1))
    with use_threads("auto", one_stream=False) as workers:
        streams = [[products(*each) for each in passes] for _ in range(workers.count)]

    def job() -> float:
        with use_threads("auto", one_stream=False) as workers:
            repeats = updates * len(batches)
            workers.map(lambda stream: [multiply() for multiply in stream * repeats], streams)
        return updates * len(rollout) * len(streams)

    return job


def compare(configs: dict[str, Config], quick: bool) -> None:
    updates, stock = 1 if quick else 4, maskable_ppo(configs["critic"], tuned=False)
    stock.n_epochs, stock.n_steps = (1, 64) if quick else (stock.n_epochs, stock.n_steps)
    stock._setup_model()
    jobs = {}
    for name, config in configs.items():
        learner = Learner(config, CPU)
        our_loop(learner, 1 if quick else 10)()  # past the first updates, in which play is random
        jobs[name] = our_loop(learner, updates)
        jobs[f"{name}, bare products"] = bare_products(learner, updates)
    jobs["MaskablePPO, defaults"] = one_rollout(stock)
    jobs["MaskablePPO, tuned"] = one_rollout(maskable_ppo(configs["critic"], tuned=True))
    rates = median_rates(jobs, 1 if quick else 5, time.perf_counter)

    print(f"{'':24}{'decisions/s':>12}{'critic / this':>15}")
    for name, rate in rates.items():
        print(f"{name:24}{rate:12,.0f}{rates['critic'] / rate:15.2f}")
    for name in configs:
        ratio = rates[f"{name}, bare products"] / rates[name]
        print(f"{name}'s loop takes {ratio:.2f} times as long as its bare products.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    options = parser.parse_args()
    settings = ["total_steps=1e12", *["ppo.tables=32"] * options.quick]
    compare({name: load_config(name, settings) for name in ("critic", "quick")}, options.quick)
