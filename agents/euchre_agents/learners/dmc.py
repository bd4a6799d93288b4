"""Deep Monte Carlo: Zha and others (2021), DouZero, arXiv 2106.06135.

The network estimates each move's reward. It plays its best move, or now and then any, and is
fitted to the rewards that followed. Nothing is bootstrapped, and each hand is learned from once.

Departures from the paper:
- One network plays every seat, and values all the moves in one pass.
- Playing and learning take turns, where the paper's actors run beside its learner.
- Adam replaces RMSprop, and its rate and the share of random moves fall over the run.
"""

import torch

from euchre_agents import Batch, Player, Run
from euchre_agents.learners import Count, Positive, Share


class DeepMonteCarlo:
    def __init__(
        self,
        run: Run,
        hands: Count = 1024,  # in an update
        minibatches: Count = 4,
        learning_rate: Positive = 4e-3,
        epsilon_start: Share = 0.2,
        epsilon_end: Share = 0.02,
    ) -> None:
        self.run, self.hands, self.minibatches = run, hands, minibatches
        self.learning_rate = learning_rate
        self.epsilon_start, self.epsilon_end = epsilon_start, epsilon_end
        self.network = run.make_network()
        self.optimizer = torch.optim.Adam(self.network.parameters(), fused=True)

    def update(self) -> dict[str, torch.Tensor]:
        left = 1 - self.run.progress
        self.optimizer.param_groups[0]["lr"] = self.learning_rate * left
        epsilon = self.epsilon_end + (self.epsilon_start - self.epsilon_end) * left

        batch = self.run.play(Player(self.network, temperature=0, epsilon=epsilon), self.hands)
        losses = [self.fit(part) for part in batch.split(self.minibatches)]
        return {"loss/value": torch.stack(losses).mean()}

    def fit(self, batch: Batch) -> torch.Tensor:
        values = self.network(batch.inputs).gather(1, batch.actions[:, None])[:, 0]
        loss = torch.nn.functional.mse_loss(values, batch.rewards)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss.detach()


ALGORITHM = DeepMonteCarlo
