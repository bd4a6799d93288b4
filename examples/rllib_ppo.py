"""Train one RLlib PPO policy for all four seats, with action masks, then enter it in the arena.

Needs the `rllib` extra. It runs in this one process, and starts no Ray cluster.
"""

import argparse
import os
from unittest import mock

# Ray reads these as it is imported: start no cluster, stay on loopback, report no usage.
os.environ.setdefault("RAY_ENABLE_AUTO_CONNECT", "0")
os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env
from torch import nn

from euchre_agents import load_bot
from euchre_agents.arena.match import MatchResult, play_match
from euchre_agents.bots.observing import ObservationBot
from euchre_env import OBSERVATION_SIZE, euchre_v0


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        self.actor, self.critic = (
            nn.Sequential(nn.Linear(OBSERVATION_SIZE, 128), nn.ReLU(), nn.Linear(128, outputs))
            for outputs in (33, 1)
        )

    def logits(self, observation, action_mask):
        return self.actor(observation).masked_fill(action_mask == 0, -1e9)

    def _forward(self, batch, **kwargs):
        return {Columns.ACTION_DIST_INPUTS: self.logits(**batch[Columns.OBS])}

    def compute_values(self, batch, embeddings=None):
        return self.critic(batch[Columns.OBS]["observation"]).squeeze(-1)


# RLlib needs a cluster here only to share its config and weights with remote runners, and there
# are none. To scale out, drop this patch, call ray.init() and raise num_env_runners.
@mock.patch("ray.put", lambda value: value)
def main(iterations: int, batch: int, games: int, opponent: str) -> MatchResult:
    register_env("euchre", lambda _: PettingZooEnv(euchre_v0.env(on_illegal="raise")))
    algorithm = (
        PPOConfig()
        .environment("euchre", disable_env_checking=True)  # its check plays unmasked actions
        .env_runners(num_env_runners=0, batch_mode="complete_episodes")
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedModule))
        .training(train_batch_size_per_learner=batch, num_epochs=4, lr=1e-3, gamma=0.9)
        .debugging(seed=0)
        .build_algo()
    )
    for iteration in range(iterations):
        algorithm.train()
        print(f"iteration {iteration + 1} of {iterations}")
    module = algorithm.get_module("shared")
    algorithm.stop()

    def policy(observations, masks):
        return module.logits(torch.from_numpy(observations), torch.from_numpy(masks)).argmax(dim=1)

    return play_match(ObservationBot(policy, batched=True), load_bot(opponent), games)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=6)
    parser.add_argument("--batch", type=int, default=4000)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--opponent", default="random")
    print(main(**vars(parser.parse_args())).verdict)
