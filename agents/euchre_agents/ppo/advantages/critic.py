"""Advantages from a critic that sees all four hands and values every legal move.

So the policy learns about the moves that it did not make, as well as the one that it made.
"""

from collections.abc import Iterator

import numpy as np
import torch

from euchre_agents.network.code import MAX_CHOICES, Codes
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.estimator import Estimator, Minibatch
from euchre_agents.ppo.machine import Workers
from euchre_agents.ppo.networks.built_in import Network
from euchre_agents.ppo.networks.critic_inputs import encode_positions
from euchre_agents.ppo.optimizer import Trainee
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.returns import explained_variance, lambda_returns
from euchre_agents.ppo.rollout import Rollout
from euchre_agents.ppo.schedules import Schedule


class ActionCritic(Estimator):
    critic: Trainee

    def __init__(self, config: Config, ranks: Ranks) -> None:
        super().__init__(config, ranks)
        self.sees_hands = config.network.critic_sees_hands
        network = Network(config.network.critic, critic=True, hidden_hands=self.sees_hands)
        self.critic = Trainee("critic", network, config.ppo, ranks)

    def minibatches(
        self, rollout: Rollout, schedule: Schedule, workers: Workers
    ) -> Iterator[Minibatch]:
        batches = rollout.split(self.ppo.minibatches)
        codes = workers.map(lambda batch: encode_positions(batch, self.sees_hands), batches)
        steps = [*zip(batches, codes, strict=True)] * self.ppo.epochs
        fits = (self._fit(*step, schedule.critic_learning_rate, workers) for step in steps)
        # The critic does not wait for the policy, unless ranks must exchange gradients in order.
        for batch in fits if self.critic.ranks.size > 1 else workers.one_ahead(fits):
            if not schedule.warming_up:
                yield batch

    def _fit(
        self, batch: Rollout, codes: Codes, learning_rate: float, workers: Workers
    ) -> Minibatch:
        """Take a step towards the returns. The same pass gives the policy its advantages."""
        outputs = self.critic.outputs(codes, workers).cpu()
        old, chosen = torch.from_numpy(batch.probabilities), torch.from_numpy(batch.chosen)[:, None]
        values, gains = outputs[:, MAX_CHOICES], torch.zeros_like(old)
        if self.ppo.action_values:
            gains = outputs[:, :MAX_CHOICES]
            gains = gains - (old * gains).sum(1, keepdim=True)
        expected = values + gains.gather(1, chosen)[:, 0]

        before, after = (each.detach().contiguous().numpy() for each in (values, expected))
        by_seat = not self.sees_hands
        returns = lambda_returns(batch, before, after, self.ppo.gae_lambda, by_seat=by_seat)
        errors = torch.from_numpy(returns) - expected
        loss = errors.square().mean()
        self.critic.descend(loss, learning_rate, workers)
        self.figures.append({"loss/value": loss.item()} | explained_variance(batch, before))

        # The TD error corrects the critic's estimate of the move made, or is all there is to go on.
        weight = self.ppo.surprise_weight if self.ppo.action_values else 1.0
        advantages = (old * gains).scatter_add(1, chosen, weight * errors[:, None])
        return Minibatch.of(batch, np.arange(len(batch)), advantages.detach().numpy())


ESTIMATOR = ActionCritic
