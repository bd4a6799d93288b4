"""A network of your own: a causal transformer over the moves of the hand.

Each move so far is a token. The observation is one more, at the end, and gives the logits.

    python train.py --config examples/transformer.yaml
"""

import torch
from torch import Tensor, nn

from euchre_env import NUM_ACTIONS, OBSERVATION_SIZE

MOST_TOKENS = 30  # 29 moves and the observation


class HistoryTransformer(nn.Module):
    def __init__(self, width: int = 32, heads: int = 2) -> None:
        super().__init__()
        self.seat, self.action = nn.Embedding(4, width), nn.Embedding(NUM_ACTIONS, width)
        self.order = nn.Parameter(0.1 * torch.randn(MOST_TOKENS, width))
        self.observe = nn.Sequential(nn.Linear(OBSERVATION_SIZE, 4 * width), nn.ReLU())
        self.narrow = nn.Linear(4 * width, width)
        self.block = nn.TransformerEncoderLayer(
            width, heads, 2 * width, dropout=0, batch_first=True, norm_first=True
        )
        self.head = nn.Linear(5 * width, NUM_ACTIONS)
        self.register_buffer("causal", nn.Transformer.generate_square_subsequent_mask(MOST_TOKENS))

    def forward(self, observations: Tensor, history: Tensor) -> Tensor:
        lengths = (history[..., 0] >= 0).sum(1)
        size, rows = int(lengths.max()) + 1, torch.arange(len(history))
        # The padding comes after each row's last token, so the causal mask hides it.
        seats, actions = nn.functional.pad(history, (0, 0, 0, 1))[:, :size].clamp(min=0).unbind(2)
        seen = self.observe(observations)
        tokens = self.seat(seats) + self.action(actions) + self.order[:size]
        tokens = tokens.index_put((rows, lengths), self.narrow(seen).to(tokens.dtype))
        tokens = self.block(tokens, self.causal[:size, :size], is_causal=True)
        return self.head(torch.cat([seen, tokens[rows, lengths]], dim=1))
