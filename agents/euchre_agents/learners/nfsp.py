"""Neural fictitious self-play: Heinrich and Silver (2016), arXiv 1603.01121.

Q-learning finds a best response to how the others play, and a second network learns to imitate
all the best responses so far. That average is what nears an equilibrium, and what is saved. The
latest best response plays as `RUN@response`.

Departures from the paper:
- The seats share one pair of networks and one pair of buffers.
- Adam replaces plain gradient descent, with far larger minibatches and a rate that falls.
- The average imitates the best response's best move, also where it explored with another.
"""

import copy

import torch
from torch import Tensor, nn

from euchre_agents import Batch, Buffer, Mixture, Player, Run
from euchre_agents.learners import Count, Positive, Share


class NFSP:
    def __init__(
        self,
        run: Run,
        hands: Count = 1024,  # in an update
        steps: Count = 8,  # of each optimiser, in an update
        minibatch: Count = 1024,  # decisions
        learning_rate: Positive = 2e-3,
        average_learning_rate: Positive = 4e-3,
        anticipation: Share = 0.5,  # the paper's eta: the share of hands for the best response
        epsilon: Share = 0.1,  # at first; it falls to zero
        replay_capacity: Count = 200_000,
        reservoir_capacity: Count = 1_000_000,
        target_every: Count = 1,  # updates
    ) -> None:
        self.run, self.hands, self.steps, self.minibatch = run, hands, steps, minibatch
        self.rates = learning_rate, average_learning_rate
        self.anticipation, self.epsilon, self.target_every = anticipation, epsilon, target_every
        self.network, self.response = run.make_network(), run.make_network()
        self.target = copy.deepcopy(self.response)
        self.plays_as, self.networks = Player(self.network), {"response": self.response}
        groups = [{"params": each.parameters()} for each in (self.response, self.network)]
        self.optimizer = torch.optim.Adam(groups, fused=True)
        self.replay = Buffer(replay_capacity, keep_next=True)
        self.reservoir = Buffer(reservoir_capacity, reservoir=True)

    def update(self) -> dict[str, Tensor]:
        left = 1 - self.run.progress
        for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
            group["lr"] = rate * left
        if self.run.updates % self.target_every == 0:
            self.target.load_state_dict(self.response.state_dict())

        response = Player(self.response, temperature=0, epsilon=self.epsilon * left)
        shares = [self.anticipation, 1 - self.anticipation]
        batch = self.run.play(Mixture([response, self.network], shares, by="seat"), self.hands)
        self.replay.add(batch)
        self.reservoir.add(batch[batch.players == 0])

        for _ in range(self.steps):
            value_loss = self.value_loss(self.replay.sample(self.minibatch))
            average_loss = self.average_loss(self.reservoir.sample(self.minibatch))
            self.optimizer.zero_grad()
            (value_loss + average_loss).backward()
            self.optimizer.step()
        return {"loss/value": value_loss, "loss/average": average_loss}

    def value_loss(self, batch: Batch) -> Tensor:
        """Q-learning's. The reward comes at a seat's last decision, and is not discounted."""
        targets, goes_on = batch.rewards.clone(), ~batch.is_last
        later = batch[goes_on].next
        with torch.no_grad():
            targets[goes_on] = _masked(self.target(later.inputs), later).amax(1)
        values = self.response(batch.inputs).gather(1, batch.actions[:, None])[:, 0]
        return nn.functional.mse_loss(values, targets)

    def average_loss(self, batch: Batch) -> Tensor:
        logits = _masked(self.network(batch.inputs), batch)
        return nn.functional.cross_entropy(logits, batch.probabilities.argmax(1))


def _masked(outputs: Tensor, batch: Batch) -> Tensor:
    return outputs.masked_fill(~batch.masks, -1e9)


ALGORITHM = NFSP
