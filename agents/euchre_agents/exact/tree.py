"""One hand of a two-player game, at 0-0 with seat 1 dealing, in sequence form.

A *position* is all that a seat knows when it has a choice: an information set. A *sequence* is one
move at one position, and stands for all of that seat's choices up to there. The rules treat the
suits alike, so the tree has only the deals whose upcard is a club. Renaming gives the others.
"""

from functools import lru_cache
from itertools import combinations
from math import comb, factorial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.batch import legal_masks, mover_views
from euchre_env.engine.bits import count, first, members
from euchre_env.engine.cards import NONE, NUM_ACTIONS, NUM_SUITS
from euchre_env.engine.chance import mix
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import apply_action, legal_actions
from euchre_env.engine.suits import rename_suits
from euchre_env.engine.table import PLAY, Ints, Table, Tables, deck, num_tricks
from euchre_env.errors import RulesError
from euchre_env.game import Game
from euchre_env.rules import Rules, RulesLike

MAX_SIZE = 4_000_000  # deals times orders of play; `mini` has 3,991,680
DEALER = 1


class Tree(NamedTuple):
    """Sequences 0 and 1 are the empty ones of seats 0 and 1. A position follows its parent."""

    views: Tables  # by position
    parents: Ints  # by position: the sequence of its seat that leads to it
    starts: Ints  # position i has the sequences from starts[i] up to starts[i + 1]
    positions: Ints  # by sequence
    actions: Ints  # by sequence
    endings: NDArray[np.int32]  # a row for each way to finish a deal: each seat's last sequence
    points: NDArray[np.int8]  # by ending: seat 0's net points
    deals: int  # with an upcard of any suit


def is_solvable(rules: RulesLike) -> bool:
    """Whether exact exploitability and the `optimal` bot are available under `rules`."""
    rules = Rules.of(rules)
    return rules.players == 2 and _count_deals(rules) * _count_orders(rules) <= MAX_SIZE


def check_solvable(rules: Rules, who: str) -> None:
    """Refuse a game that is too large for `who`."""
    if not is_solvable(rules):
        deals, orders = _count_deals(rules), _count_orders(rules)
        raise RulesError(
            f"{who} needs a small two-player game, such as the presets mini and tiny. "
            f"{rules.name!r} has {rules.players} players, and {deals:,} deals times {orders:,} "
            f"orders of play make a size of {deals * orders:.2g}. The limit is {MAX_SIZE:,}."
        )


def _count_deals(rules: Rules) -> int:
    cards = deals = NUM_SUITS * len(rules.ranks)
    for seat in range(rules.players):
        deals *= comb(cards - 1 - seat * rules.tricks, rules.tricks)
    return deals


def _count_orders(rules: Rules) -> int:
    return int(factorial(rules.tricks) ** rules.players)


@lru_cache(2)
def game_tree(rules: Rules) -> Tree:
    """Many hands are played on at once, a move at a time, and copied at each choice."""
    check_solvable(rules, "Exact exploitability")
    deals = _deals(rules)
    waiting = [(deals, np.tile(np.arange(2, dtype=np.int32), (len(deals), 1)))]
    views, parents, endings, points, num_sequences = [], [], [], [], 2
    while waiting:
        tables, last = waiting.pop()  # `last` has each seat's last sequence at each table
        legal = legal_masks(tables)
        choosing = np.flatnonzero(legal & legal - 1)
        keys = position_keys(tables)[choosing]
        _, found, same_as = np.unique(keys, return_index=True, return_inverse=True)
        new = choosing[found]
        views.append(mover_views(tables, new))
        parents.append(last[new, tables["to_act"][new]])
        sizes = _count_each(legal[new])
        starts = np.full(len(tables), NONE)
        starts[choosing] = (num_sequences + np.cumsum(sizes) - sizes)[same_as]
        num_sequences += sizes.sum()

        tables, last = _branch(tables, last, starts, _count_each(legal).sum())
        over = tables["to_act"] == NONE
        endings.append(last.compress(over, axis=0))
        points.append((tables["points"][:, 0] - tables["points"][:, 1])[over])
        # Hands with another upcard or trump share no position, and going on apart saves memory.
        groups = tables["upcard"] * 5 + tables["trump"]
        for group in np.unique(groups[~over]):
            rows = np.flatnonzero((groups == group) & ~over)
            waiting.append((tables.take(rows), last.take(rows, axis=0)))

    all_views = np.concatenate(views, dtype=deals.dtype)
    legal = legal_masks(all_views)
    positions, actions = np.nonzero(legal[:, None] & 1 << np.arange(NUM_ACTIONS))
    return Tree(
        views=all_views,
        parents=np.concatenate(parents, dtype=np.int64),
        starts=2 + np.searchsorted(positions, np.arange(len(all_views) + 1)),
        positions=np.insert(positions, 0, [NONE, NONE]),
        actions=np.insert(actions, 0, [NONE, NONE]),
        endings=np.concatenate(endings),
        points=np.concatenate(points),
        deals=_count_deals(rules),
    )


def _deals(rules: Rules) -> Tables:
    start = Game.from_deal(dealer=DEALER, rules=rules).record
    cards = members(deck(start[0]))
    hands = [sum(1 << card for card in hand) for hand in combinations(cards, rules.tricks)]
    grids = np.meshgrid(cards[: len(rules.ranks)], hands, hands, indexing="ij")
    upcards, first_hands, second_hands = grids
    apart = (first_hands & second_hands | (first_hands | second_hands) & 1 << upcards) == 0
    tables = start.repeat(apart.sum())
    tables["upcard"], tables["hands"][:, 0], tables["hands"][:, 1] = (each[apart] for each in grids)
    return tables


@kernel
def _count_each(masks: Ints) -> Ints:
    counts = np.empty(len(masks), np.int64)
    for row, mask in enumerate(masks):
        counts[row] = count(mask)
    return counts


@kernel
def _branch(
    tables: Tables, last: NDArray[np.int32], starts: Ints, size: int
) -> tuple[Tables, NDArray[np.int32]]:
    """The table and the seats' last sequences after each of the `size` legal moves.

    `starts` has the sequence of each table's first move, or NONE where the move is forced.
    """
    children, after, child = np.empty(size, tables.dtype), np.empty((size, 2), np.int32), 0
    for row in range(len(tables)):
        moves = legal_actions(tables[row])
        for choice in range(count(moves)):
            children[child] = tables[row]
            after[child, 0], after[child, 1] = last[row, 0], last[row, 1]
            if starts[row] != NONE:
                after[child, tables[row].to_act] = starts[row] + choice
            _play(children[child], first(moves))
            moves, child = moves & moves - 1, child + 1
    return children, after


@kernel
def _play(table: Table, action: int) -> None:
    """Make a move. The last trick, which holds no choice, is then played at once."""
    apply_action(table, action)
    while table.phase == PLAY and table.tricks[0] + table.tricks[1] == num_tricks(table) - 1:
        apply_action(table, first(legal_actions(table)))


@kernel
def position_keys(tables: Tables) -> Ints:
    """A 63-bit hash of what each mover knows of the hand. It ignores the score and who deals."""
    keys = np.empty(len(tables), np.int64)
    for row in range(len(tables)):
        table = tables[row]
        discard = table.discard if table.to_act == table.dealer else NONE
        key = mix(mix(0, table.hands[table.to_act]), discard)
        key = mix(mix(mix(key, table.upcard), table.passes), table.trump)
        for index in range(table.num_plays):
            key = mix(key, table.plays[index])
        keys[row] = key
    return keys


@kernel
def swap_suits(tables: Tables, suits: Ints) -> Tables:
    """A copy in which, at each table, that one of `suits` and clubs change places.

    So do the other two suits, which keeps the colours paired.
    """
    swapped = tables.copy()
    for row in range(len(swapped)):
        rename_suits(swapped[row], suits[row])
    return swapped
