"""A table in words: as plain ASCII text, and as the labels of its picture.

Given a view, neither can show a hidden card.
"""

from euchre_env.engine.bits import members
from euchre_env.engine.cards import CALL, CALL_ALONE, NONE, PASS, power, suit_of
from euchre_env.errors import EuchreError
from euchre_env.notation import ACTION_NAMES, SUIT_NAMES
from euchre_env.position import Move, Position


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


def checked_position(position: object) -> Position:
    if not isinstance(position, Position):
        raise EuchreError(
            f"Cannot render a {type(position).__name__}. Give a Game, or game.view(seat)."
        )
    return position


def held_cards(position: Position, seat: int) -> list[int | None]:
    """The cards of `seat` as a player would sort them, with None for each hidden one."""
    if position.record["viewer"].item() not in (NONE, seat):
        picked_up = position.phase == "discard" and seat == position.dealer
        played = sum(move.seat == seat for move in position.plays)
        return [None] * (position.rules.tricks + picked_up - played)
    hand = members(position.record["hands"][0, seat])
    return [*sorted(hand, key=lambda card: _place(card, position.trump))]


def _place(card: int, trump: int | None) -> tuple[int, int]:
    """Trumps first, then suits of alternating colour, each from high to low."""
    if trump is None:
        return (0, 1, 3, 2).index(card // 6), -card
    return (0, 1, 3, 2).index(suit_of(card, trump) ^ trump), -power(card, trump)


def bids_of(position: Position, seat: int) -> list[str]:
    return [_bid_word(bid.action) for bid in position.bids if bid.seat == seat]


def _bid_word(bid: int) -> str:
    if bid == PASS:
        return "pass"
    return SUIT_NAMES[(bid - CALL) % 4] + (" alone" if bid >= CALL_ALONE else "")


def upcard_fate(position: Position) -> str:
    if position.ordered_up:
        return "picked up"
    return "on offer" if position.phase == "round_1" else "turned down"


def side_name(position: Position, team: int) -> str:
    return f"{'Player' if position.rules.players == 2 else 'Team'} {team}"


def game_length(position: Position) -> str:
    rules = position.rules
    number = position.hands_played + (position.to_act is not None)
    if rules.hands:
        return f"Hand {number} of {rules.hands}"
    return f"Hand {number}, game to {rules.target_score}"


def status(position: Position) -> str:
    """Who is to do what, or else how the hand or the game ended."""
    if position.to_act is not None:
        task = {"discard": "discard", "play": "play" if position.trick else "lead"}
        return f"Player {position.to_act} to {task.get(position.phase, 'bid')}"
    if position.is_over:
        first, second = position.score
        if position.record["truncated"].item():
            return "Game stopped: too many hands thrown in"
        if first == second:
            return f"Game drawn, {first} all"
        winner = side_name(position, int(second > first))
        return f"{winner} wins, {max(first, second)} to {min(first, second)}"
    if position.maker is None:
        return "Thrown in"
    team = int(position.points[1] > 0)
    euchred = "" if team == position.maker % 2 else "Euchred! "
    return f"{euchred}{side_name(position, team)} scores {position.points[team]}"
