"""A built-in network that values positions and moves."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from euchre_agents.network.code import MAX_CHOICES, Codes
from euchre_agents.network.critic_inputs import WITH_HIDDEN_CARDS, encode_positions
from euchre_agents.network.inputs import PLAIN
from euchre_agents.network.trainable.built_in import SparseMLP
from euchre_agents.network.trainable.inputs import Context
from euchre_agents.selfplay.batch import Batch
from euchre_agents.selfplay.rollout import Rollout
from euchre_env.engine.cards import NONE
from euchre_env.engine.table import NUM_SEATS


class Critic(nn.Module):
    """`critic(batch)` gives each position's value to its mover, and a number for each action."""

    def __init__(self, sizes: Sequence[int], sees_hands: bool, device: torch.device) -> None:
        super().__init__()
        self.sees_hands = sees_hands
        self.layers = SparseMLP(sizes, WITH_HIDDEN_CARDS if sees_hands else PLAIN, critic=True)
        self.to(device)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        members = np.full((len(batch), NUM_SEATS), NONE) if self.sees_hands else None
        codes = encode_positions(batch.column("positions"), members)
        values, by_choice = self.by_choice(codes, batch.context)
        return values, batch.inputs.by_action(by_choice)

    def encode(self, rollout: Rollout) -> Codes:
        """With the hidden cards it is also told which of the pool's members sit in."""
        members = rollout.episodes.seating.members[rollout.numbers] if self.sees_hands else None
        return encode_positions(rollout.positions, members)

    def by_choice(self, codes: Codes, context: Context) -> tuple[Tensor, Tensor]:
        outputs = self.layers.by_choice(codes, context)
        return outputs[:, MAX_CHOICES], outputs[:, :MAX_CHOICES]
