"""PPO as the papers have it, with generalised advantage estimation (Schulman et al., 2016, 2017).

Each seat's decisions in a hand are one episode, and the critic sees only that seat's view.
"""

from collections.abc import Iterator

import numpy as np
import torch

from euchre_agents.network.code import MAX_CHOICES
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.estimator import Estimator, Minibatch
from euchre_agents.ppo.machine import Workers, take
from euchre_agents.ppo.networks.built_in import Network
from euchre_agents.ppo.networks.critic_inputs import encode_positions
from euchre_agents.ppo.optimizer import Trainee
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.returns import explained_variance, lambda_returns
from euchre_agents.ppo.rollout import Rollout
from euchre_agents.ppo.schedules import Schedule


class GAE(Estimator):
    critic: Trainee
    plain_adam = True

    def __init__(self, config: Config, ranks: Ranks) -> None:
        super().__init__(config, ranks)
        network = Network(config.network.critic, critic=True)
        self.critic = Trainee("critic", network, config.ppo, ranks, plain_adam=True)

    def minibatches(
        self, rollout: Rollout, schedule: Schedule, workers: Workers
    ) -> Iterator[Minibatch]:
        ppo, codes = self.ppo, encode_positions(rollout, hidden_hands=False)
        with torch.no_grad():
            values = self.critic.outputs(codes, workers)[:, MAX_CHOICES].cpu().numpy().copy()
        returns = lambda_returns(rollout, values, values, ppo.gae_lambda, ppo.discount)
        self.figures.append(explained_variance(rollout, values))

        random = np.random.default_rng(rollout.episodes.starts["seed"][0])  # new at each update
        for _ in range(ppo.epochs):
            for rows in np.array_split(random.permutation(len(rollout)), ppo.minibatches):
                predicted = self.critic.outputs(take(codes, rows), workers)[:, MAX_CHOICES].cpu()
                loss = (predicted - torch.from_numpy(returns[rows])).square().mean()
                self.critic.descend(loss, schedule.critic_learning_rate, workers)
                self.figures.append({"loss/value": loss.item()})

                gains = returns[rows] - values[rows]
                gains = (gains - gains.mean()) / (gains.std() + 1e-8)
                advantages = np.zeros((len(rows), MAX_CHOICES), np.float32)
                advantages[np.arange(len(rows)), rollout.chosen[rows]] = gains
                if not schedule.warming_up:
                    yield Minibatch.of(rollout, rows, advantages)


ESTIMATOR = GAE
