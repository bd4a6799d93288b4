"""Policy-space response oracles: Lanctot and others (2017), arXiv 1711.00832.

A population grows by one network a round: a best response to a mixture of those before it. The
mixture is an equilibrium of the game in which each side picks a member, and is what is saved. The
response in training plays as `RUN@response`.

Departures from the paper:
- The two teams share one population, since either may deal, and partners use the same member.
- A response is learned by Deep Monte Carlo, and begins with the weights of the one before it.
- The equilibrium is found by regret matching, one of the paper's solvers, with no floor.
"""

import copy

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from euchre_agents import Batch, Mixture, Player, Run
from euchre_agents.learners import Count, Positive, Share

_SOLVER_STEPS = 2000
_LEAST_SHARE = 0.01  # a member below this is left out of the mixture, which then plays faster


class PSRO:
    def __init__(
        self,
        run: Run,
        rounds: Count = 8,
        hands: Count = 2048,  # in an update
        minibatches: Count = 4,
        learning_rate: Positive = 2e-3,  # it falls to zero in each round
        epsilon: Share = 0.1,
        match_hands: Count = 8192,  # for each entry of the table of payoffs
    ) -> None:
        self.run, self.rounds, self.hands, self.minibatches = run, rounds, hands, minibatches
        self.learning_rate, self.epsilon, self.match_hands = learning_rate, epsilon, match_hands
        self.network = run.make_network()
        self.networks = {"response": self.network}
        self.optimizer = torch.optim.Adam(self.network.parameters(), fused=True)
        self.population = [Player(copy.deepcopy(self.network), temperature=0, frozen=True)]
        self.payoffs = np.zeros((1, 1))  # the mean reward of each member against each other
        self.plays_as = Mixture(self.population[:])

    def update(self) -> dict[str, Tensor | float]:
        run = self.run
        rounds_done, share_done = divmod(run.progress * self.rounds, 1)
        self.optimizer.param_groups[0]["lr"] = self.learning_rate * (1 - share_done)

        response = Player(self.network, temperature=0, epsilon=self.epsilon)
        batch = run.play([response, self.plays_as] * (run.seats // 2), self.hands)
        losses = [self.fit(part) for part in batch.split(self.minibatches)]
        if run.progress * self.rounds >= rounds_done + 1:
            self.add_response()
        return {"loss/value": torch.stack(losses).mean(), "psro/members": len(self.population)}

    def fit(self, batch: Batch) -> Tensor:
        values = self.network(batch.inputs).gather(1, batch.actions[:, None])[:, 0]
        loss = torch.nn.functional.mse_loss(values, batch.rewards)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss.detach()

    def add_response(self) -> None:
        member = Player(copy.deepcopy(self.network), temperature=0, frozen=True)
        rewards = [self.run.match(member, other, self.match_hands) for other in self.population]
        self.population.append(member)
        self.payoffs = np.pad(self.payoffs, (0, 1))
        self.payoffs[-1, :-1], self.payoffs[:-1, -1] = rewards, np.negative(rewards)
        shares = equilibrium(self.payoffs)
        self.plays_as = Mixture(self.population[:], (shares * (shares >= _LEAST_SHARE)).tolist())


def equilibrium(payoffs: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of a symmetric zero-sum game, by regret matching+ in self-play."""
    regrets, total = np.zeros((2, len(payoffs)))
    for step in range(1, _SOLVER_STEPS + 1):
        shares = (regrets + 1e-12) / (regrets + 1e-12).sum()
        regrets = np.maximum(regrets + payoffs @ shares, 0)  # against itself a mixture wins 0
        total += step * shares
    return np.asarray(total / total.sum())


ALGORITHM = PSRO
