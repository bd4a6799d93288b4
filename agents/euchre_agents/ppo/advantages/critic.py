"""Advantages from a critic that sees all four hands and values every legal move.

So the policy learns about the moves that it did not make, as well as the one that it made.
"""

from collections.abc import Iterator

import numpy as np
import torch

from euchre_agents.network.code import Codes
from euchre_agents.ppo.estimator import Estimator, Minibatch
from euchre_agents.ppo.optimizer import Optimizer
from euchre_agents.ppo.returns import explained_variance, lambda_returns
from euchre_agents.ppo.schedules import Schedule
from euchre_agents.selfplay.critic import Critic
from euchre_agents.selfplay.rollout import Rollout
from euchre_agents.settings.config import Config
from euchre_agents.support.ranks import Ranks
from euchre_agents.support.threads import Workers


class ActionCritic(Estimator):
    def __init__(self, config: Config, ranks: Ranks) -> None:
        super().__init__(config, ranks)
        critic = Critic(config.network.critic, config.network.critic_sees_hands, ranks.device)
        self.critic, self.ranks = critic, ranks
        self.optimizer = Optimizer(critic.layers, self.ppo, ranks)

    def minibatches(
        self, rollout: Rollout, schedule: Schedule, workers: Workers
    ) -> Iterator[Minibatch]:
        parts = rollout.split(self.ppo.minibatches)
        steps = [*zip(parts, workers.map(self.critic.encode, parts), strict=True)] * self.ppo.epochs
        fits = (self._fit(part, codes, schedule.critic_learning_rate) for part, codes in steps)
        # The critic learns beside the policy, unless ranks must exchange their gradients in order,
        # or the two would share a GPU.
        is_beside = self.ranks.size == 1 and self.ranks.device.type == "cpu"
        for minibatch in workers.one_ahead(fits) if is_beside else fits:
            if not schedule.warming_up:
                yield minibatch

    def _fit(self, part: Rollout, codes: Codes, learning_rate: float) -> Minibatch:
        """Take a step towards the returns. The same pass gives the policy its advantages."""
        values, gains = (each.cpu() for each in self.critic.by_choice(codes, part.episodes.context))
        old, chosen = torch.from_numpy(part.probabilities), torch.from_numpy(part.chosen)[:, None]
        if self.ppo.action_values:
            gains = gains - (old * gains).sum(1, keepdim=True)
        else:
            gains = torch.zeros_like(old)
        expected = values + gains.gather(1, chosen)[:, 0]

        before, after = (each.detach().contiguous().numpy() for each in (values, expected))
        by_seat = not self.critic.sees_hands
        returns = lambda_returns(part, before, after, self.ppo.gae_lambda, by_seat=by_seat)
        errors = torch.from_numpy(returns) - expected
        loss = errors.square().mean()
        self.optimizer.descend(loss, learning_rate)
        self.figures.append({"loss/value": loss.item()} | explained_variance(part, before))

        # The TD error corrects the critic's estimate of the move made, or is all there is to go on.
        weight = self.ppo.surprise_weight if self.ppo.action_values else 1.0
        advantages = (old * gains).scatter_add(1, chosen, weight * errors[:, None])
        return Minibatch.of(part, np.arange(len(part)), advantages.detach().numpy())


ESTIMATOR = ActionCritic
