"""sb3-contrib's MaskablePPO, set up as a peer. It plays one seat beside three `rules` bots."""

from typing import Any

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv

from euchre_agents import Config

GAME = "euchre_env/Euchre-v0"
DECISIONS_A_HAND = 15


class BatchedGame(VecEnv):
    """Our native vector environment in SB3's clothes, so that the game costs it next to nothing."""

    def __init__(self, count: int) -> None:
        self.env: Any = gymnasium.make_vec(GAME, count, autoreset_mode="SameStep", suits="relative")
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


def maskable_ppo(config: Config, tuned: bool, **settings: Any) -> MaskablePPO:
    """With the layer widths of `config`, and if `tuned`, its tables, batch size and epochs too."""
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
        seed=0,
        **settings,
    )
