"""PPO as the papers have it, with generalised advantage estimation (Schulman et al., 2016, 2017).

Each seat's decisions in a hand are one episode, and the critic sees only that seat's view.
"""

from collections.abc import Iterator

import numpy as np
import torch

from euchre_agents.network.code import MAX_CHOICES
from euchre_agents.ppo.estimator import Estimator, Minibatch
from euchre_agents.ppo.optimizer import Optimizer
from euchre_agents.ppo.returns import explained_variance, lambda_returns
from euchre_agents.ppo.schedules import Schedule
from euchre_agents.selfplay.critic import Critic
from euchre_agents.selfplay.rollout import Rollout
from euchre_agents.settings.config import Config
from euchre_agents.support.ranks import Ranks
from euchre_agents.support.threads import Workers
from euchre_env.engine.batch import take


class GAE(Estimator):
    plain_adam = True

    def __init__(self, config: Config, ranks: Ranks) -> None:
        super().__init__(config, ranks)
        self.critic = Critic(config.network.critic, False, ranks.device)
        self.optimizer = Optimizer(self.critic.layers, self.ppo, ranks, plain_adam=True)

    def minibatches(
        self, rollout: Rollout, schedule: Schedule, workers: Workers
    ) -> Iterator[Minibatch]:
        ppo, codes, context = self.ppo, self.critic.encode(rollout), rollout.episodes.context
        with torch.no_grad():
            values = self.critic.by_choice(codes, context)[0].cpu().numpy().copy()
        returns = lambda_returns(rollout, values, values, ppo.gae_lambda, ppo.discount)
        self.figures.append(explained_variance(rollout, values))

        random = np.random.default_rng(rollout.episodes.starts["seed"][0])  # new at each update
        for _ in range(ppo.epochs):
            for rows in np.array_split(random.permutation(len(rollout)), ppo.minibatches):
                predicted = self.critic.by_choice(take(codes, rows), context)[0]
                loss = (predicted - context.tensor(returns[rows])).square().mean()
                self.optimizer.descend(loss, schedule.critic_learning_rate)
                self.figures.append({"loss/value": loss.detach()})

                gains = returns[rows] - values[rows]
                gains = (gains - gains.mean()) / (gains.std() + 1e-8)
                advantages = np.zeros((len(rows), MAX_CHOICES), np.float32)
                advantages[np.arange(len(rows)), rollout.chosen[rows]] = gains
                if not schedule.warming_up:
                    yield Minibatch.of(rollout, rows, advantages)


ESTIMATOR = GAE
