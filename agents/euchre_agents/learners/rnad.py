"""Regularised Nash dynamics: Perolat and others (2022), DeepNash, arXiv 2206.15378.

A team is charged for moves that it makes more often than a regularisation policy would, and the
other team is paid the charge. Self-play settles at the one equilibrium of that game, which then
becomes the next regularisation policy. The policy learns by neural replicator dynamics (NeuRD).

Departures from the paper:
- Each batch of hands gives one step. So the data is on-policy, and V-trace is a lambda-return.
- The critic is a network of its own, and no slowly moving copy of either network is kept.
- The learning rate falls, and the saved policy samples as it is, with no rounding or fine-tuning.
"""

import copy

import torch
from torch import Tensor, nn

from euchre_agents import Batch, Player, Run
from euchre_agents.learners import Count, Positive, Share

_MOST_DECISIONS = 7  # of a seat in a hand: two bids, a discard and four cards


class RNaD:
    def __init__(
        self,
        run: Run,
        hands: Count = 256,  # in an update
        learning_rate: Positive = 4e-3,
        eta: Positive = 0.2,  # the weight of the charge, in points
        iteration_updates: Count = 30,  # between regularisation policies
        trace_decay: Share = 0.5,  # lambda
        logit_limit: Positive = 6.0,  # NeuRD's beta
        advantage_limit: Positive = 5.0,
        critic_width: Count = 128,
    ) -> None:
        self.run, self.hands, self.learning_rate, self.eta = run, hands, learning_rate, eta
        self.iteration_updates, self.trace_decay = iteration_updates, trace_decay
        self.logit_limit, self.advantage_limit = logit_limit, advantage_limit
        self.network, self.critic = run.make_network(), run.make_critic([critic_width])
        self.plays_as = Player(self.network)
        self.newer, self.older = copy.deepcopy(self.network), copy.deepcopy(self.network)
        parameters = [*self.network.parameters(), *self.critic.parameters()]
        self.optimizer = torch.optim.Adam(parameters, betas=(0.0, 0.999), fused=True)

    def update(self) -> dict[str, Tensor]:
        self.optimizer.param_groups[0]["lr"] = self.learning_rate * (1 - self.run.progress)
        if self.run.updates % self.iteration_updates == 0:
            self.older, self.newer = self.newer, self.older
            self.newer.load_state_dict(self.network.state_dict())

        batch = self.run.play(self.network, self.hands)
        logits, values = self.network(batch.inputs), self.critic(batch)[0]
        with torch.no_grad():
            charges = self.eta * (_log_policy(logits, batch) - self.regularisation(batch))
            paid = charges.gather(1, batch.actions[:, None])[:, 0]
            returns = self.returns(batch, paid, values)
            # Each move's charge is known. The rest of its value is sampled, for the move made.
            surprises = (returns + paid - values) / batch.log_probs.exp()
            gains = (-charges).scatter_add(1, batch.actions[:, None], surprises[:, None])
            advantages = gains - (batch.probabilities * gains).sum(1, keepdim=True)

        value_loss = nn.functional.mse_loss(values, returns)
        self.optimizer.zero_grad()
        (self.neurd_loss(logits, advantages, batch.masks) + value_loss).backward()
        self.optimizer.step()
        divergence = (batch.probabilities * charges).sum(1).mean() / self.eta
        return {"loss/value": value_loss, "rnad/kl": divergence}

    def regularisation(self, batch: Batch) -> Tensor:
        """Log-probabilities. They pass from the older policy to the newer in half an iteration."""
        share = 2 * (self.run.updates % self.iteration_updates) / self.iteration_updates
        newer = _log_policy(self.newer(batch.inputs), batch)
        if share >= 1:
            return newer
        return _log_policy(self.older(batch.inputs), batch).lerp(newer, share)

    def returns(self, batch: Batch, paid: Tensor, values: Tensor) -> Tensor:
        """Each row's lambda-return in the game with charges, along its own seat's decisions."""
        sides = 1 - 2 * (batch.seats % 2)
        totals = nn.functional.pad((sides * paid).cumsum(0), (1, 0))  # paid by team 0, before a row
        hand_ends = torch.searchsorted(batch.hands, batch.hands, right=True)
        until = torch.where(batch.is_last, hand_ends, batch.next_rows)
        charged = sides * (totals[until] - totals[:-1])
        returns = values
        for _ in range(_MOST_DECISIONS):  # each pass carries the reward one decision further back
            later = values.lerp(returns, self.trace_decay)[batch.next_rows]
            returns = torch.where(batch.is_last, batch.rewards, later) - charged
        return returns

    def neurd_loss(self, logits: Tensor, advantages: Tensor, masks: Tensor) -> Tensor:
        """Each logit moves by its advantage, however rare its move, until it meets the limit."""
        centred = logits - (logits * masks).sum(1, keepdim=True) / masks.sum(1, keepdim=True)
        has_room = masks & (centred * advantages.sign() < self.logit_limit)
        forces = advantages.clamp(-self.advantage_limit, self.advantage_limit) * has_room
        return -(centred * forces).sum(1).mean()


def _log_policy(logits: Tensor, batch: Batch) -> Tensor:
    """With zero for an illegal move."""
    return logits.masked_fill(~batch.masks, -1e9).log_softmax(1) * batch.masks


ALGORITHM = RNaD
