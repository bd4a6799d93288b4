"""The trainer against sb3-contrib's MaskablePPO, and against its own bare products, on two cores.

MaskablePPO gets the same game and the layer widths of `quick`. It plays one seat beside three
`rules` bots, and its forced moves count as decisions, while ours do not.
With `--minutes 5`, each also trains that long and then plays `rules`.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnv
from timing import median_rates

from euchre_agents import load_bot
from euchre_agents.arena.match import play_match
from euchre_agents.bots.base import Bot
from euchre_agents.bots.observing import ObservationBot
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.network.layers import input_layer
from euchre_agents.ppo.checkpoints import Progress
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.config_file import load_config
from euchre_agents.ppo.learner import Learner
from euchre_agents.ppo.machine import SecondThread, use_threads
from euchre_agents.ppo.model import Network, input_gradient
from euchre_agents.ppo.muon import orthogonalised
from euchre_agents.ppo.pace import decisions_a_second
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.rollout import Decisions
from euchre_agents.ppo.self_play import SelfPlay
from euchre_agents.ppo.training import advance, train

GAME = "euchre_env/Euchre-v0"
DECISIONS_A_HAND = 15
CPU = Ranks(torch.device("cpu"))


class BatchedGame(VecEnv):
    """Our native vector environment in SB3's clothes, so that the game costs it next to nothing."""

    def __init__(self, count: int) -> None:
        self.env: Any = gymnasium.make_vec(GAME, count, autoreset_mode="SameStep")
        super().__init__(count, self.env.single_observation_space, self.env.single_action_space)

    def reset(self) -> Any:
        observations, self.infos = self.env.reset(seed=0)
        return observations

    def step_async(self, actions: Any) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, self.infos = self.env.step(self.actions)
        return observations, rewards, terminated | truncated, [{}] * self.num_envs

    def env_method(self, method_name: str, *_: Any, **__: Any) -> Any:
        return self.infos["action_mask"]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.env, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.env, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        self.env.close()


class Deadline(BaseCallback):
    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.end = time.perf_counter() + seconds

    def _on_step(self) -> bool:
        return time.perf_counter() < self.end


def maskable_ppo(config: Config, tuned: bool) -> MaskablePPO:
    sizes = {"net_arch": {"pi": list(config.network.actor), "vf": list(config.network.critic)}}
    if not tuned:
        return MaskablePPO("MlpPolicy", gymnasium.make(GAME), policy_kwargs=sizes, seed=0)
    return MaskablePPO(
        "MlpPolicy",
        BatchedGame(config.ppo.tables),
        n_steps=DECISIONS_A_HAND,
        batch_size=DECISIONS_A_HAND * config.ppo.minibatch_hands,
        n_epochs=config.ppo.epochs,
        policy_kwargs=sizes | {"activation_fn": torch.nn.ReLU},
    )


def one_rollout(model: MaskablePPO) -> Callable[[], float]:
    def job() -> float:
        steps = model.n_steps * model.n_envs
        model.learn(steps, reset_num_timesteps=False)
        return steps

    return job


def our_loop(config: Config, updates: int) -> Callable[[], float]:
    learner, tables, progress = Learner(config, CPU), SelfPlay(config, CPU), Progress()

    def job() -> float:
        before = progress.steps
        with use_threads(2, one_stream=False) as second:
            for _ in range(updates):
                advance(learner, tables, progress, second)
        return progress.steps - before

    return job


def products(network: Network, batch: Decisions, forwards: int) -> Callable[[], None]:
    """One minibatch's multiplications in `network`, and nothing else. The first is sparse."""
    first, codes, hidden_too = network.input.detach().numpy(), batch.codes, network.hidden_hands
    units, gradient = np.ones((len(batch), first.shape[1]), np.float32), np.zeros_like(first)
    layers = [
        (weight, torch.rand(len(batch), weight.shape[1]), torch.rand(len(batch), len(weight)))
        for weight in (layer.weight.detach() for layer in (*network.hidden, network.output))
    ]

    def multiply() -> None:
        for _ in range(forwards):
            input_layer(codes, hidden_too, first, units)
            for weight, inputs, _ in layers:
                torch.mm(inputs, weight.T)
        input_gradient(codes, hidden_too, units, units, gradient)
        for weight, inputs, upstream in layers:
            torch.mm(upstream, weight)
            torch.mm(upstream.T, inputs)
        for weight, _, _ in layers[:-1]:
            orthogonalised(weight)

    return multiply


def bare_products(config: Config, updates: int) -> Callable[[], float]:
    learner = Learner(config, CPU)
    batches = SelfPlay(config, CPU).collect(learner.policy(), 0, SecondThread())
    repeats = max(1, updates * len(batches) // 2)

    def stream() -> Callable[[], None]:
        # The actor runs forward twice: once to play, once to learn.
        actor, critic = (
            products(learner.actor, batches[0], 2),
            products(learner.critic, batches[0], 1),
        )

        def run() -> None:
            torch.set_num_threads(1)
            for _ in range(repeats):
                actor()
                critic()

        return run

    streams = [stream(), stream()]

    def job() -> float:
        with use_threads(1, one_stream=True), ThreadPoolExecutor(2) as pool:
            for future in [pool.submit(run) for run in streams]:
                future.result()
        return 2 * repeats * len(batches[0])

    return job


def compare_speed(config: Config, quick: bool) -> None:
    updates, stock = 1 if quick else 4, maskable_ppo(config, tuned=False)
    stock.n_epochs = 1 if quick else stock.n_epochs
    jobs = {
        "this trainer": our_loop(config, updates),
        "its bare products": bare_products(config, updates),
        "MaskablePPO, defaults": one_rollout(stock),
        "MaskablePPO, tuned": one_rollout(maskable_ppo(config, tuned=True)),
    }
    rates = median_rates(jobs, 1 if quick else 5, time.perf_counter)
    print(f"{'':24}{'decisions/s':>12}{'ours / theirs':>15}")
    for name, rate in rates.items():
        print(f"{name:24}{rate:12,.0f}{rates['this trainer'] / rate:15.2f}")
    ratio = rates["its bare products"] / rates["this trainer"]
    print(f"The loop takes {ratio:.2f} times as long as its bare products.")


def compare_strength(config: Config, minutes: float, games: int, entrants: list[str]) -> None:
    for name in entrants:
        bot: Bot
        if name == "ours":
            # A twentieth of the time is left for the curve and the checkpoints.
            steps = int(0.95 * 60 * minutes * decisions_a_second(config, minutes))
            start = time.perf_counter()
            with tempfile.TemporaryDirectory() as folder:
                steps = train(config.model_copy(update={"total_steps": steps}), folder).steps
                bot = PolicyBot(folder)
        else:
            model, start = maskable_ppo(config, name == "tuned"), time.perf_counter()
            steps = model.learn(10**12, Deadline(60 * minutes)).num_timesteps
            bot = ObservationBot(
                lambda seen, masks, model=model: model.predict(
                    seen, action_masks=masks, deterministic=True
                )[0],
                batched=True,
            )
        seconds = time.perf_counter() - start
        match = play_match(bot, load_bot("rules"), games, "basic", seed=2024)
        low, high = match.win_rate_ci
        print(
            f"{name}: {steps:,} decisions in {seconds:.0f} s; wins {match.win_rate:.1%} "
            f"({low:.1%} to {high:.1%}) of {games:,} games against rules",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, help="compare strength after this long instead")
    parser.add_argument(
        "--entrants", nargs="+", choices=["ours", "defaults", "tuned"], default=["ours", "defaults"]
    )
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    options = parser.parse_args()
    chosen = load_config("smoke" if options.quick else "quick", ["total_steps=1e12"])
    if options.minutes:
        compare_strength(chosen, options.minutes, 20 if options.quick else 10_000, options.entrants)
    else:
        compare_speed(chosen, options.quick)
