"""What the text and the picture both show. Given a view, neither can show a hidden card."""

from euchre_env.engine.bits import members
from euchre_env.engine.cards import CALL, CALL_ALONE, NONE, PASS, power, suit_of
from euchre_env.errors import EuchreError
from euchre_env.notation import SUIT_NAMES
from euchre_env.position import Position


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
