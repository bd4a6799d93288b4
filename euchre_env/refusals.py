"""Saying why a move is illegal."""

from euchre_env.engine.bits import members
from euchre_env.engine.cards import CALL, CALL_ALONE, NUM_ACTIONS, NUM_SUITS, PASS, left_bower
from euchre_env.engine.table import HAND_OVER, Tables
from euchre_env.errors import IllegalActionError, UnreadableActionError
from euchre_env.notation import ACTION_NAMES, SUIT_NAMES
from euchre_env.position import Position

HAND_IS_OVER = "Its hand is over: call deal() or restart() first."


def refusal(tables: Tables, row: int, action: int) -> IllegalActionError:
    """The error for an action that one table of many does not allow."""
    if not 0 <= action < NUM_ACTIONS:
        return UnreadableActionError(
            f"Table {row}: {action} is not an action. Give an id from 0 to {NUM_ACTIONS - 1}."
        )
    if tables["phase"][row] >= HAND_OVER:
        return IllegalActionError(f"Table {row} cannot take a move. {HAND_IS_OVER}")
    return IllegalActionError(f"Table {row}: {illegal_action(tables[row : row + 1], action)}")


def illegal_action(record: Tables, action: int) -> IllegalActionError:
    """The error for making `action` at `record`, an array of one table or mover's view."""
    position, name = Position(record), ACTION_NAMES[action]
    if position.to_act is None:
        return IllegalActionError(f"Cannot play {name!r}: the game is over. Start a new one.")
    legal = ", ".join(ACTION_NAMES[move] for move in position.legal_actions())
    if position.phase in ("round_1", "round_2"):
        reason = _against_bid(position, action)
    else:
        reason = _against_card(position, action)
    return IllegalActionError(
        f"Seat {position.to_act} cannot play {name!r}: {reason}. Legal actions: {legal}."
    )


def _against_bid(position: Position, action: int) -> str:
    if action < PASS:
        return "the bidding is not over"
    if action == PASS:
        return "the dealer is stuck and must name a suit"
    suit, upcard_suit = (action - CALL) % NUM_SUITS, position.upcard // 6
    if position.phase == "round_1" and suit != upcard_suit:
        return f"only the upcard's suit, {SUIT_NAMES[upcard_suit]}, may be called in round 1"
    if position.phase == "round_2" and suit == upcard_suit:
        return f"{SUIT_NAMES[suit]} were turned down"
    if action >= CALL_ALONE and not position.rules.going_alone:
        return "these rules have no going alone"
    if CALL_ALONE + suit in position.legal_actions():
        return "the dealer's partner may order up only by going alone"
    return f"a caller must hold a card printed in {SUIT_NAMES[suit]}"


def _against_card(position: Position, action: int) -> str:
    table = position.record[0]
    if action >= PASS:
        return "the bidding is over and a card is due"
    if action not in members(table["hands"][position.to_act]):
        return "that card is not in its hand"
    if position.phase == "discard":
        return "the dealer must keep the upcard and put another card away"
    led, bower = SUIT_NAMES[table["led_suit"]], left_bower(int(table["trump"]))
    reason = f"{led} were led and it must follow suit"
    if bower == action or bower in position.legal_actions():
        trump = SUIT_NAMES[table["trump"]]
        reason += f" ({ACTION_NAMES[bower]}, the left bower, counts as {trump})"
    return reason
