"""A network of your own: attention over the cards.

Each card in the hand or on the table is a token, and so is the position as a whole. A card's token
gives the logit of playing it, and the position's token gives the logits of the bids.

    python train.py --config examples/attention.yaml
"""

import torch
from torch import Tensor, nn

from euchre_env import OBSERVATION_LAYOUT, OBSERVATION_SIZE

NUM_CARDS, NUM_BIDS = 24, 9
MOST_TOKENS = 8  # five cards in the hand, and three in the trick
# The observation begins with fields that have a number for each card.
CARD_FIELDS = OBSERVATION_LAYOUT["discard"].stop // NUM_CARDS
HAND, TRICK = OBSERVATION_LAYOUT["hand"], OBSERVATION_LAYOUT["current_trick"]


class CardAttention(nn.Module):
    def __init__(self, width: int = 32, heads: int = 2) -> None:
        super().__init__()
        self.card = nn.Embedding(NUM_CARDS, width)
        self.facts = nn.Linear(CARD_FIELDS, width)
        self.position = nn.Sequential(
            nn.Linear(OBSERVATION_SIZE, 4 * width), nn.ReLU(), nn.Linear(4 * width, width)
        )
        self.block = nn.TransformerEncoderLayer(
            width, heads, 2 * width, dropout=0, batch_first=True, norm_first=True
        )
        self.play, self.bid = nn.Linear(width, 1), nn.Linear(width, NUM_BIDS)

    def forward(self, observations: Tensor) -> Tensor:
        present, cards = (observations[:, HAND] + observations[:, TRICK]).topk(MOST_TOKENS)
        facts = observations[:, : CARD_FIELDS * NUM_CARDS].unflatten(1, (CARD_FIELDS, NUM_CARDS))
        facts = facts.transpose(1, 2).take_along_dim(cards[..., None], dim=1)
        position = self.position(observations)[:, None]
        tokens = (self.card(cards) + self.facts(facts)) * present[..., None] + position

        tokens = self.block(torch.cat([position, tokens], dim=1))

        plays = observations.new_zeros(len(observations), NUM_CARDS)
        plays = plays.scatter(1, cards, self.play(tokens[:, 1:])[..., 0].float())
        return torch.cat([plays, self.bid(tokens[:, 0])], dim=1)
