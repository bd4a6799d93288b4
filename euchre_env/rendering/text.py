"""A table as plain ASCII text, which any console can print."""

from euchre_env.notation import ACTION_NAMES, SUIT_NAMES
from euchre_env.position import Move, Position
from euchre_env.rendering.scene import (
    bids_of,
    checked_position,
    game_length,
    held_cards,
    status,
    upcard_fate,
)


def render_text(position: Position) -> str:
    """A `Game` with open hands, or what one seat sees in its `View`."""
    position = checked_position(position)
    standing = "Score {}-{}, tricks {}-{}.".format(*position.score, *position.tricks_won)
    lines = [
        f"{game_length(position)}. {standing}",
        f"Upcard {ACTION_NAMES[position.upcard]}, {upcard_fate(position)}.{_contract(position)}",
        *(_seat_line(position, seat) for seat in range(position.rules.players)),
    ]
    for number, trick in enumerate(position.tricks):
        winner = position.trick_winners[number]
        lines.append(f"Trick {number + 1}: {_cards(trick)}, won by {winner}")
    if position.trick:
        lines.append(f"Trick {len(position.tricks) + 1}: {_cards(position.trick)}")
    return "\n".join([*lines, f"{status(position)}."])


def _contract(position: Position) -> str:
    if position.trump is None:
        return ""
    alone = ", alone" if position.alone else ""
    return f" Trump: {SUIT_NAMES[position.trump]}, made by player {position.maker}{alone}."


def _seat_line(position: Position, seat: int) -> str:
    cards = ["##" if card is None else ACTION_NAMES[card] for card in held_cards(position, seat)]
    notes = ["dealer"] * (seat == position.dealer) + bids_of(position, seat)
    notes += ["sits out"] * (seat == position.sitting_out)
    marker = ">" if seat == position.to_act else " "
    return f"{marker} player_{seat}  {' '.join(cards):17}  {', '.join(notes)}".rstrip()


def _cards(trick: tuple[Move, ...]) -> str:
    return " ".join(f"{seat}:{ACTION_NAMES[card]}" for seat, card in trick)
