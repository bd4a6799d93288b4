"""The module of `champion-lite`. It reads the observation alone, so it can be exported.

It needs relative suits, in which trump is always clubs. The packaged weights depend on all that it
computes, so copy it to try a change.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from euchre_env.engine.cards import NUM_ACTIONS, NUM_CARDS, NUM_SUITS
from euchre_env.engine.observation import OBSERVATION_LAYOUT
from euchre_env.engine.suits import RENAMED_ACTIONS
from euchre_env.engine.table import NUM_SEATS

# Cards are laid out in a grid, with a row for each suit from its highest card down. The left bower
# is in trump's row, so the other rows are filled up with a card that does not exist.
_GAP, _COLUMNS = NUM_CARDS, 7
_GRID = [
    [2, 20, 5, 4, 3, 1, 0],
    [11, 10, 9, 8, 7, 6, _GAP],
    [17, 16, 15, 14, 13, 12, _GAP],
    [23, 22, 21, _GAP, 19, 18, _GAP],
]
_CONTEXT = "passes phase dealer maker winning_seat alone sitting_out ordered_up"
_TO_LEFT, _ACROSS = [3, 0, 1, 2], [2, 3, 0, 1]  # as an index, these move a one-hot seat
_SCALE = 4  # of the logits, since the teacher's are far apart
# Two suits can be exactly alike. This settles the tie by id, and not by a runtime's rounding.
_TIE_BREAK = 4e-4


class Lite(nn.Module):
    """Each position goes to one of two networks, by whether trump has been made."""

    def __init__(self) -> None:
        super().__init__()
        self.bidder, self.player = Bidder(), CardPlayer()

    def forward(self, observations: Tensor) -> Tensor:
        has_trump = _fields(observations, "trump")[:, 0]
        playing, bidding = _indices(has_trump), _indices(1 - has_trump)
        zeros = torch.zeros_like(observations)
        cards = zeros[:, :NUM_CARDS].index_put(playing, self.player(observations[playing]))
        calls = zeros[:, : 2 * NUM_SUITS].index_put(bidding, self.bidder(observations[bidding]))
        logits = _SCALE * torch.cat([cards, zeros[:, :1], calls], 1)  # a pass has a logit of zero
        return logits - _TIE_BREAK * torch.arange(NUM_ACTIONS, device=logits.device)


class Bidder(nn.Module):
    """One scorer for every suit that may be called, which sees the hand as if that were trump."""

    grids: Tensor
    bits: Tensor

    def __init__(self, width: int = 128) -> None:
        super().__init__()
        renamed = pad(torch.tensor(RENAMED_ACTIONS[:, :NUM_CARDS]), (0, 1), value=_GAP)
        self.register_buffer("grids", renamed[:, torch.tensor(_GRID).flatten()], persistent=False)
        self.register_buffer("bits", 2.0 ** torch.arange(_COLUMNS).flip(0), persistent=False)
        self.context, self.cards = nn.LazyLinear(width), nn.LazyLinear(width)
        self.trumps = nn.Embedding(2**_COLUMNS, width)
        nn.init.normal_(self.trumps.weight, std=0.1)
        self.scorer = nn.Sequential(nn.ReLU(), Block(width), Block(width), nn.Linear(width, 2))

    def forward(self, seen: Tensor) -> Tensor:
        hand, upcard = _fields(seen, "hand"), _fields(seen, "upcard")
        is_round_1, is_dealer = _fields(seen, "phase")[:, :1], _fields(seen, "dealer")[:, :1]
        rows, suits = _indices(torch.cat([is_round_1, *[1 - is_round_1] * 3], 1))
        cards = pad(torch.stack([hand + upcard * is_round_1 * is_dealer, upcard], 1), (0, 1))[rows]
        grid = cards.gather(2, self.grids[suits][:, None].expand(-1, 2, -1))
        grid = grid.unflatten(2, (NUM_SUITS, _COLUMNS))  # call, hand or upcard, suit, column

        # The two suits of the other colour are alike, so the longer one always comes first.
        holdings, counts = (grid[:, 0] * self.bits).sum(2), grid.sum(3)
        order = 2**_COLUMNS * counts[:, 0] + holdings + counts[:, 1] / 2
        is_swapped = (order[:, 2] > order[:, 1])[:, None, None, None]
        grid = torch.where(is_swapped, grid[:, :, [0, 2, 1, 3]], grid)

        side = grid[:, 0, 1:]
        shape = torch.stack([side.amax(2).sum(1), side[:, :, 0].sum(1)], 1)  # side suits and aces
        facts = _joined(1, grid, _steps(grid[:, 0].sum(2), 4), grid[:, 1].sum(2), _steps(shape, 3))
        context = self.context(_joined(1, _stakes(seen), _fields(seen, "passes dealer")))
        units = context[rows] + self.trumps(holdings[:, 0].long()) + self.cards(facts)
        call, alone = self.scorer(units).float().unbind(1)
        zeros = torch.zeros_like(hand[:, :NUM_SUITS])
        return torch.cat([zeros.index_put((rows, suits), x) for x in (call, call + alone)], 1)


class CardPlayer(nn.Module):
    """Reads each suit, then the whole position, and then scores each legal card in the same way."""

    grid: Tensor
    # Times a set of cards, these give its grid, its suits' lengths, and the cards that beat it.
    to_grid: Tensor
    to_suit: Tensor
    to_stronger: Tensor

    def __init__(self, width: int = 96, trunk: int = 192) -> None:
        super().__init__()
        grid, cards = torch.tensor(_GRID), torch.arange(NUM_CARDS)
        to_grid = (cards[:, None, None] == grid).float()
        _, suit, column = to_grid.nonzero().unbind(1)
        is_stronger = torch.where(suit == suit[:, None], column < column[:, None], suit == 0)
        self.register_buffer("grid", grid, persistent=False)
        self.register_buffer("to_grid", to_grid.flatten(1), persistent=False)
        self.register_buffer("to_suit", to_grid.sum(2), persistent=False)
        self.register_buffer("to_stronger", is_stronger.float(), persistent=False)
        self.context, self.to_suits = nn.LazyLinear(width), nn.Linear(width, 2 * width)
        self.trump, self.side, self.card = (nn.LazyLinear(width) for _ in range(3))
        self.trunk = nn.Sequential(
            nn.LazyLinear(trunk), Block(trunk), Block(trunk), nn.Linear(trunk, width)
        )
        self.scorer = nn.Sequential(Block(width), nn.Linear(width, 1))

    def forward(self, seen: Tensor) -> Tensor:
        grid, suits = self._describe_suits(seen)
        led_suit, cards_down = _fields(seen, "led_suit"), _fields(seen, "current_trick").sum(1)
        counts = _steps(_joined(1, 5 * _fields(seen, "tricks_won"), cards_down[:, None]), 4)
        context = _joined(1, _stakes(seen), _fields(seen, _CONTEXT), counts, led_suit[:, :1])
        context = self.context(context).relu()
        for_trump, for_side = self.to_suits(context)[:, None].chunk(2, 2)
        trump = (self.trump(suits[:, :1]) + for_trump).relu()
        side = (self.side(suits[:, 1:]) + for_side).relu()
        side_led = (side * led_suit[:, 1:, None]).sum(1)
        whole = self.trunk(_joined(1, context, trump, side.sum(1), side_led))
        return self._score_cards(grid, led_suit, torch.cat([trump, side], 1), whole)

    def _describe_suits(self, seen: Tensor) -> tuple[Tensor, Tensor]:
        """A grid with a plane for each fact about a card, and all that is known of each suit."""
        hand, upcard, trick = (_fields(seen, name) for name in ("hand", "upcard", "current_trick"))
        played = _fields(seen, "played_by").unflatten(1, (NUM_SEATS, NUM_CARDS))
        buried = _fields(seen, "discard") + upcard * (1 - _fields(seen, "ordered_up"))
        unseen = (1 - hand - _fields(seen, "trick_number").ceil() - buried).relu()
        winning = trick * (played * _fields(seen, "winning_seat")[:, :, None]).sum(1)
        led, followed, won = self._how_played(seen, played)
        planes = [hand, unseen, winning, unseen * upcard, upcard, winning @ self.to_stronger]
        planes += [trick, led, followed, won, _fields(seen, "trick_number"), *played.unbind(1)]
        grid = (torch.stack(planes, 1) @ self.to_grid).float().unflatten(2, (NUM_SUITS, _COLUMNS))
        grid = grid.transpose(1, 2)  # position, suit, plane, column

        # The first planes again, with each card placed by its standing among the live ones.
        live = grid[:, :, :3].sum(2, keepdim=True)
        standing = (live.cumsum(3) - live).long().expand(-1, -1, 4, -1)
        by_standing = torch.zeros_like(grid[:, :, :4]).scatter_add(3, standing, grid[:, :, :4])
        lengths = _steps(grid[:, :, :2].sum(3), 5)  # of our cards, and of the unseen ones

        # How often each seat led the suit, played it to another, and won with it.
        manners = torch.cat([played * each[:, None] for each in (led, 1 - followed, won)], 1)
        voids = _fields(seen, "voids").unflatten(1, (NUM_SEATS, NUM_SUITS))
        roles = torch.stack([_fields(seen, "led_suit"), upcard @ self.to_suit], 1)
        history = torch.cat([manners @ self.to_suit, voids, roles], 1).transpose(1, 2)
        is_next = (self.grid[:, 3:4] == _GAP).expand_as(history[:, :, :1])  # it has no jack
        return grid, _joined(2, grid, by_standing, lengths, history, is_next.float())

    def _score_cards(self, grid: Tensor, led_suit: Tensor, suits: Tensor, whole: Tensor) -> Tensor:
        held, unseen, _, _, upcard, wins = grid[:, :, :6].unbind(2)
        following = held * led_suit[:, :, None]
        legal = torch.where(following.sum((1, 2), keepdim=True) > 0, following, held)
        card = row, suit, column = _indices(legal)

        # How many cards of its suit lie above it and below it: unseen, ours, and ours that win.
        others = torch.stack([unseen, held, held * wins], 2)[row, suit]
        place = (column[:, None] == torch.arange(_COLUMNS, device=grid.device)).float()
        below = place.cumsum(1) - place
        counts = [(others * side[:, None]).sum(2) for side in (1 - place - below, below)]
        flags = torch.stack([wins[card], upcard[card], led_suit[row, suit], (suit == 0).float()], 1)
        own_suit = suits.flatten(0, 1).index_select(0, NUM_SUITS * row + suit)
        facts = _joined(1, own_suit, _steps(torch.cat(counts, 1), 3), place, flags)
        scores = self.scorer(whole.index_select(0, row) + self.card(facts))[:, 0].float()
        zeros = torch.zeros_like(held.flatten(1))
        return zeros.index_put((row, self.grid[suit, column]), scores)[:, :NUM_CARDS]

    def _how_played(self, seen: Tensor, played: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The cards that led a trick, that were of the suit led, and that won or are winning."""
        maker, alone = _fields(seen, "maker"), _fields(seen, "alone")
        from_loner = alone * _fields(seen, "rules")[:, 5:6] > 0  # the rule loner_lead
        leader = torch.where(from_loner, maker, _fields(seen, "dealer"))[:, _TO_LEFT]
        sitting_out = leader * alone * maker[:, _ACROSS]
        leader = leader - sitting_out + sitting_out[:, _TO_LEFT]
        numbers = (5 * _fields(seen, "trick_number")).round()
        led = followed = won = torch.zeros_like(numbers)
        for number in range(1, 5):  # the last trick offers no choice
            trick = (numbers == number).float()
            lead = trick * (played * leader[:, :, None]).sum(1)
            in_suit = trick * (lead @ self.to_suit @ self.to_suit.T)
            rivals = torch.maximum(in_suit, trick * self.to_suit[:, 0])
            best = rivals * (1 - rivals @ self.to_stronger.T).relu()
            leader = (played * best[:, None]).sum(2)
            led, followed, won = led + lead, followed + in_suit, won + best
        return led, followed, won


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )

    def forward(self, units: Tensor) -> Tensor:
        return torch.add(units, self.layers(units))


def _stakes(seen: Tensor) -> Tensor:
    """The rules, how near the game is to its end, and in a game of so many hands, the lead."""
    is_fixed, score = _fields(seen, "fixed_hands"), 10 * _fields(seen, "score")
    needed = 1 - _steps(10 * _fields(seen, "points_needed") - 1, 9).flatten(1)
    left = 1 - _steps(10 * _fields(seen, "hands_left")[:, 0] - 1, 4)
    lead = _steps(score[:, 0] - score[:, 1] + 6, 12) - 0.5
    facts = needed * (1 - is_fixed), left * is_fixed, lead * is_fixed, is_fixed
    return _joined(1, *facts, _fields(seen, "rules"))


def _indices(mask: Tensor) -> tuple[Tensor, ...]:
    """Where there is work to do. An exported graph does it everywhere, so its shapes are fixed."""
    if torch.compiler.is_compiling():
        return torch.tensor(np.indices(mask.shape).reshape(mask.ndim, -1)).unbind()
    return mask.nonzero(as_tuple=True)


def _fields(observations: Tensor, names: str) -> Tensor:
    return torch.cat([observations[:, OBSERVATION_LAYOUT[name]] for name in names.split()], 1)


def _joined(axis: int, *parts: Tensor) -> Tensor:
    """`parts` side by side, each flattened from `axis` on."""
    return torch.cat([part.flatten(axis) for part in parts], axis)


def _steps(counts: Tensor, most: int) -> Tensor:
    """Each count as `most` numbers, of which that many are ones."""
    return (counts[..., None] - torch.arange(most, device=counts.device)).clamp(0, 1)
