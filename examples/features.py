"""A network of your own, on the features that the built-in network reads.

The position becomes one vector and each legal move another, and a move's logit is their product.

    python train.py --config examples/features.yaml
"""

from torch import Tensor, nn

from euchre_agents import Features
from euchre_agents.network.inputs import LEAN
from euchre_env import NUM_ACTIONS


class MoveScorer(nn.Module):
    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.position = nn.EmbeddingBag(LEAN.num_inputs, width, mode="sum")
        self.traits = nn.EmbeddingBag(LEAN.num_traits, width, mode="sum")
        self.role = nn.Embedding(NUM_ACTIONS, width)
        for layer, spread in (self.position, 0.05), (self.traits, 0.02), (self.role, 0.01):
            nn.init.normal_(layer.weight, std=spread)

    def forward(self, features: Features) -> Tensor:
        positions = self.position(features.inputs, features.offsets).relu()
        moves = self.role(features.roles) + self.traits(features.traits).relu()
        scores = (positions.index_select(0, features.rows) * moves).sum(1)
        logits = scores.new_zeros(len(positions), NUM_ACTIONS)
        return logits.index_put((features.rows, features.actions), scores)
