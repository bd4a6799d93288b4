"""A loss of your own: a second head guesses the other three hands.

python train.py --config examples/guess_cards.yaml
"""

from torch import Tensor, nn

from euchre_env import NUM_ACTIONS, OBSERVATION_SIZE, STATE_LAYOUT

HIDDEN = STATE_LAYOUT["other_hands"]


class TwoHeads(nn.Module):
    def __init__(self, width: int = 192) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(OBSERVATION_SIZE, width), nn.LayerNorm(width), nn.GELU()
        )
        self.moves = nn.Linear(width, NUM_ACTIONS)
        self.cards = nn.Linear(width, HIDDEN.stop - HIDDEN.start)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        units = self.body(observations)
        return self.moves(units), self.cards(units)


def guess_cards(batch, logits, guesses, weight=1.0):
    """The hidden cards are only the labels: the policy never sees them."""
    errors = nn.functional.binary_cross_entropy_with_logits(guesses, batch.states[:, HIDDEN])
    return {"cards": weight * errors}
