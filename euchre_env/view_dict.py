"""A view as plain data for JSON, and back."""

import json
import reprlib
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np

from euchre_env.deals import checked_seat
from euchre_env.engine.batch import legal_at, seat_view, try_action, unseen_at
from euchre_env.engine.bits import members
from euchre_env.engine.cards import CALL, CALL_ALONE, DECK, NONE, NUM_CARDS, PASS
from euchre_env.engine.dealing import start_hand
from euchre_env.engine.table import (
    DISCARD,
    GAME_OVER,
    HAND_OVER,
    MAX_THROWN_IN,
    NUM_SEATS,
    PLAY,
    TABLE,
    Tables,
)
from euchre_env.errors import DealError, EuchreError
from euchre_env.notation import ACTION_NAMES, parse_action, parse_card, parse_cards
from euchre_env.position import PHASE_NAMES, unpacked_rules
from euchre_env.rules import MAX_GAME_LENGTH, Rules

_MAX_SCORE = 5 * MAX_GAME_LENGTH  # a start of 1,000, then 1,000 lone marches
_MAX_HANDS = 2 * MAX_GAME_LENGTH * MAX_THROWN_IN
_MASK_BYTES = 5  # hold a bit for each action
_FIELDS = TABLE.names or ()
_ARRAY_FIELDS = [name for name in _FIELDS if TABLE[name].shape]

# Pieces of JSON. NONE is -1, and so picks the last of a list.
_WORDS = [*(f'"{name}"' for name in ACTION_NAMES), "null"]
_NUMBERS = [*map(str, range(NUM_SEATS)), "null"]
_TRUTHS = ("false", "true")
_MOVES = [[f'{{"seat":{seat},"action":{word}}}' for word in _WORDS] for seat in range(NUM_SEATS)]
_VOIDS = [str(members(suits)) for suits in range(16)]


def view_json(view: Any) -> str:
    """The attributes of `view` by name, as a JSON object.

    This runs for each move of a bot in another language, so it joins ready-made pieces of text.
    """
    field = dict(zip(_FIELDS, view.record.item(), strict=True))
    field |= {name: field[name].tolist() for name in _ARRAY_FIELDS}
    seat, dealer, maker, trump = field["viewer"], field["dealer"], field["maker"], field["trump"]
    passes, alone = field["passes"], field["sitting_out"] != NONE
    players = unpacked_rules(field["rules"]).players
    voids = [_VOIDS[suits] for suits in field["voids"][:players]]
    bids = [_MOVES[(dealer + 1 + turn) % players][PASS] for turn in range(passes)]
    if maker != NONE:
        bids.append(_MOVES[maker][(CALL_ALONE if alone else CALL) + trump])
    played = zip(field["players"], field["plays"][: field["num_plays"]], strict=False)
    plays, size = [_MOVES[player][card] for player, card in played], players - alone
    finished = len(plays) - field["trick_size"]
    tricks = [f"[{','.join(plays[start : start + size])}]" for start in range(0, finished, size)]
    return (
        f'{{"seat":{seat},"hand":[{_words(field["hands"][seat])}],'
        f'"legal_actions":[{_words(legal_at(view.record, 0))}],'
        f'"phase":"{PHASE_NAMES[field["phase"]]}","to_act":{_NUMBERS[field["to_act"]]},'
        f'"dealer":{dealer},"upcard":{_WORDS[field["upcard"]]},'
        f'"discard":{_WORDS[field["discard"]]},"bids":[{",".join(bids)}],'
        f'"trump":{_NUMBERS[trump]},"maker":{_NUMBERS[maker]},'
        f'"ordered_up":{_TRUTHS[maker != NONE and passes < players]},'
        f'"alone":{_TRUTHS[alone]},"sitting_out":{_NUMBERS[field["sitting_out"]]},'
        f'"plays":[{",".join(plays)}],"trick":[{",".join(plays[finished:])}],'
        f'"tricks":[{",".join(tricks)}],"trick_winners":{field["trick_winners"][: len(tricks)]},'
        f'"tricks_won":{field["tricks"]},"voids":[{",".join(voids)}],'
        f'"unseen":[{_words(unseen_at(view.record, 0))}],'
        f'"points":{field["points"]},"score":{field["score"]},'
        f'"hands_played":{field["hands_played"]},"thrown_in_run":{field["thrown_in_run"]},'
        f'"is_over":{_TRUTHS[field["phase"] == GAME_OVER]},"rules":{_rules(field["rules"])}}}'
    )


def view_record(data: Mapping[str, Any]) -> Tables:
    """The view that `data` describes, found by playing its hand again, so that it is a real one."""
    if not isinstance(data, Mapping):
        raise DealError(f"A view's data is a dictionary, not {reprlib.repr(data)}.")
    try:
        return _replayed(data)
    except KeyError as error:
        raise DealError(f"The view has no {error}. Give what View.to_dict() returns.") from None
    except EuchreError:
        raise
    except (TypeError, ValueError) as error:
        raise DealError(f"The view is not as View.to_dict() writes it: {error}.") from None


def _replayed(data: Mapping[str, Any]) -> Tables:
    rules = Rules.of(data["rules"])
    seat = checked_seat(data["seat"], rules.players)
    dealer = checked_seat(data["dealer"], rules.players, "dealer")
    upcard, hand = parse_card(data["upcard"]), parse_cards(data["hand"])
    discard = [] if data["discard"] is None else [parse_card(data["discard"])]
    bids = [parse_action(bid["action"]) for bid in data["bids"]]
    plays = [(checked_seat(play["seat"]), parse_card(play["action"])) for play in data["plays"]]
    held = [[card for player, card in plays if player == each] for each in range(NUM_SEATS)]
    held[seat] += hand + discard
    dealt = _mask(held[seat]) & ~(1 << upcard)
    cards = [card for each in held for card in each]
    if len(set(cards)) < len(cards) or dealt.bit_count() != rules.tricks:
        raise DealError(
            f"The view's cards are not those of one deal: {rules.tricks} a seat, and each once."
        )

    table = np.zeros(1, TABLE)
    table["rules"], table["viewer"] = rules.packed(), NONE
    start_hand(table[0], dealer)
    # Until the play, the other seats may hold anything. In it, they hold what they will play.
    others = np.arange(NUM_SEATS) != seat
    table["upcard"], table["hands"] = upcard, np.where(others, DECK, dealt)
    _apply(table, bids)
    was_ordered_up = table["phase"][0] == DISCARD
    if upcard in cards and not (was_ordered_up and upcard in held[dealer]):
        raise DealError("Only a dealer who picked up the upcard can hold it.")
    if was_ordered_up and data["phase"] != PHASE_NAMES[DISCARD]:
        _apply(table, discard if seat == dealer else [(upcard + 1) % NUM_CARDS])
    if table["phase"][0] == PLAY:
        table["hands"] = np.where(others, [_mask(each) for each in held], table["hands"])
    _apply(table, [card for _, card in plays])

    table["score"] = [_count("score", points, _MAX_SCORE) for points in data["score"]]
    table["hands_played"] = _count("hands_played", data["hands_played"], _MAX_HANDS)
    table["thrown_in_run"] = _count("thrown_in_run", data["thrown_in_run"], MAX_THROWN_IN)
    if table["to_act"][0] == NONE:
        finished = table["score"].max() >= rules.target_score
        if rules.hands:
            finished = table["hands_played"][0] >= rules.hands
        table["truncated"] = not finished and table["thrown_in_run"][0] == MAX_THROWN_IN
        table["phase"] = GAME_OVER if finished or table["truncated"][0] else HAND_OVER
    return seat_view(table, seat)


def _apply(table: Tables, actions: Iterable[int]) -> None:
    for action in actions:
        if try_action(table, 0, action) == NONE:
            raise DealError(f"The view holds a move that was illegal: {ACTION_NAMES[action]}.")


def _count(name: str, value: Any, most: int) -> int:
    if type(value) is not int or not 0 <= value <= most:
        raise DealError(f"The view's {name} must be from 0 to {most}, not {reprlib.repr(value)}.")
    return value


def _mask(cards: Iterable[int]) -> int:
    return sum(1 << card for card in set(cards))


def _words(actions: int) -> str:
    """The words for a mask of actions, with commas between."""
    words = map(_byte_words, range(_MASK_BYTES), actions.to_bytes(_MASK_BYTES, "little"))
    return "".join(words)[1:]


@cache
def _byte_words(place: int, byte: int) -> str:
    return "".join(f",{_WORDS[8 * place + bit]}" for bit in members(byte))


@lru_cache(64)
def _rules(packed: tuple[int, ...]) -> str:
    return json.dumps(unpacked_rules(packed).to_dict())
