"""sb3-contrib's MaskablePPO, set up as a peer. It plays one seat of the Gymnasium game."""

from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv
from torch import nn

from euchre_agents import Config, ObservationBot, Run
from euchre_env import NUM_ACTIONS, OBSERVATION_SIZE

GAME = "euchre_env/Euchre-v0"
DECISIONS_A_HAND = 15
WIDTHS = 128, 64


class BatchedGame(VecEnv):
    """Our native vector environment in SB3's clothes, so that the game costs it next to nothing."""

    def __init__(self, count: int, **options: Any) -> None:
        options |= {"autoreset_mode": "SameStep", "suits": "relative"}
        self.env: Any = gymnasium.make_vec(GAME, count, **options)
        super().__init__(count, self.env.single_observation_space, self.env.single_action_space)

    def reset(self) -> Any:
        observations, self.infos = self.env.reset(seed=torch.randint(2**31, ()).item())
        return observations

    def step_async(self, actions: Any) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, self.infos = self.env.step(self.actions)
        is_scored = rewards != 0  # an episode is one hand, as it is for our learners
        return observations, rewards, terminated | truncated | is_scored, [{}] * self.num_envs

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


def maskable_ppo(config: Config, batched: bool) -> MaskablePPO:
    """With the layer widths of `config`, and if `batched`, its tables, batch size and epochs."""
    sizes = {"net_arch": {"pi": list(config.network.actor), "vf": list(config.network.critic)}}
    if not batched:
        return MaskablePPO("MlpPolicy", gymnasium.make(GAME), policy_kwargs=sizes, seed=0)
    return MaskablePPO(
        "MlpPolicy",
        BatchedGame(config.ppo.tables),
        n_steps=DECISIONS_A_HAND,
        batch_size=DECISIONS_A_HAND * config.ppo.minibatch_hands,
        n_epochs=config.ppo.epochs,
        policy_kwargs=sizes | {"activation_fn": nn.ReLU},
        seed=0,
    )


def actor() -> nn.Module:
    """The shape of `Maskable`'s policy."""
    first, second = WIDTHS
    hidden = nn.Linear(OBSERVATION_SIZE, first), nn.ReLU(), nn.Linear(first, second), nn.ReLU()
    return nn.Sequential(*hidden, nn.Linear(second, NUM_ACTIONS))


class Maskable:
    """MaskablePPO as an algorithm of ours, so that `sweep` and `compare` treat it as any other.

    `others` is the bot in the other seats, or `self` for the policy as it stands. Every move of its
    own seat is a step, forced or not. A resumed run deals new games, so it is not exact.
    """

    def __init__(
        self,
        run: Run,
        learning_rate: float = 4e-3,
        others: str = "self",
        tables: int = 512,
        minibatch: int = 1024,
        epochs: int = 2,
        entropy: float = 0.02,
        gae_lambda: float = 0.8,
    ) -> None:
        self.run, self.network = run, run.make_network()
        bot = ObservationBot(self.sample, True, "relative") if others == "self" else run.bot(others)
        rules = run.config.rule_sets[0]
        self.model = MaskablePPO(
            "MlpPolicy",
            BatchedGame(tables, rules=rules, partner=bot, opponents=bot),
            learning_rate=lambda _: learning_rate * (1 - run.progress),
            n_steps=DECISIONS_A_HAND,
            batch_size=minibatch,
            n_epochs=epochs,
            ent_coef=entropy,
            gae_lambda=gae_lambda,
            policy_kwargs={"net_arch": list(WIDTHS), "activation_fn": nn.ReLU},
            seed=run.config.seed,
        )
        self.copy_weights()

    def update(self) -> None:
        self.model.learn(1, reset_num_timesteps=False)
        self.run.count(self.model.n_steps * self.model.n_envs)
        self.copy_weights()

    @torch.no_grad()
    def sample(self, observations: Any, masks: Any) -> Any:
        """By the Gumbel trick, which is several times quicker than the model's `predict`."""
        logits = self.layers()(torch.from_numpy(observations)).numpy()
        return np.where(masks, logits + self.run.rng.gumbel(size=masks.shape), -np.inf).argmax(1)

    def layers(self) -> nn.Module:
        policy = self.model.policy
        return nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net)

    def copy_weights(self) -> None:
        for ours, theirs in zip(self.network.parameters(), self.layers().parameters(), strict=True):
            ours.detach().copy_(theirs.detach())

    def state_dict(self) -> dict[str, Any]:
        return self.model.get_parameters()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.model.set_parameters(state)
        self.copy_weights()
