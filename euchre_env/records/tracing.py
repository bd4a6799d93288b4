"""The first pass over a deal: who made each move, and what that shows of the hands.

The engine says whose turn it is. Since the hands are not known yet, each mover is lent just the
cards that make its move legal; whether it followed suit is for the second pass.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from euchre_env.engine.batch import try_action
from euchre_env.engine.cards import CALL, CALL_ALONE, DECK, NONE, NUM_CARDS, PASS
from euchre_env.engine.table import NUM_SEATS
from euchre_env.game import Game
from euchre_env.notation import ACTION_NAMES, SUIT_LETTERS
from euchre_env.records.words import CARD_IDS, UNKNOWN_CALL
from euchre_env.records.writing import BIDDING, TRICK_PLAY


class Stop(NamedTuple):
    """Why a deal cannot be replayed to its end."""

    status: str  # "illegal" or "unfinished"
    reason: str
    seat: int | None = None
    trick: int | None = None  # from 1


class StopError(Exception):
    """Ends a trace. Its arguments are those of a `Stop`."""


def phase_of(entry: dict[str, Any], kind: str) -> dict[str, Any]:
    """The deal's phase of that type, or an empty one."""
    return next((phase for phase in entry["phases"] if phase["type"] == kind), {})


@dataclass
class Trace:
    """What a deal's record shows, up to its first impossible or unknown move."""

    game: Game  # where the moves lead; its hands mean nothing
    names: list[str]
    dealt: list[set[int]] = field(default_factory=lambda: [set() for _ in range(NUM_SEATS)])
    bids: list[int] = field(default_factory=list)
    discard: int | None = None
    plays: list[int] = field(default_factory=list)
    stop: Stop | None = None

    def follow(self, entry: dict[str, Any]) -> None:
        bidding = phase_of(entry, BIDDING)
        try:
            self._list_hands(entry["initialState"].get("playerCards", []))
            self._bid(bidding.get("calls", []), bidding.get("isAlone", False))
            self._put_away(CARD_IDS.get(bidding.get("discard", "")))
            self._play(phase_of(entry, TRICK_PLAY).get("tricks", []))
        except StopError as error:
            self.stop = Stop(*error.args)

    def _move(self, action: int, lent: int) -> bool:
        self.game.record["hands"][0, self.game.to_act] = lent
        return try_action(self.game.record, 0, action) != NONE

    def _list_hands(self, hands: list[list[str]]) -> None:
        for seat, words in enumerate(hands):
            if len(words) > 5:
                reason = f"{self.names[seat]} is dealt {len(words)} cards, not five."
                raise StopError("illegal", reason, seat)
            for card in (CARD_IDS[word] for word in words if word in CARD_IDS):
                if card == self.game.upcard or any(card in hand for hand in self.dealt):
                    raise StopError("illegal", f"{ACTION_NAMES[card]} is dealt twice.", seat)
                self.dealt[seat].add(card)

    def _bid(self, calls: list[str], alone: bool) -> None:
        for turn, call in enumerate(calls):
            seat = (self.game.dealer + 1 + turn) % NUM_SEATS
            if self.game.phase not in ("round_1", "round_2"):
                raise StopError("illegal", f"{self.names[seat]} bids after the bidding ends.", seat)
            if call == UNKNOWN_CALL:
                raise StopError("unfinished", f"The call of {self.names[seat]} is unknown.", seat)
            bid, in_round_1 = PASS, self.game.phase == "round_1"
            if call != "Pass":
                if (call == "Order") != in_round_1:
                    allowed = "'Order'" if in_round_1 else "a suit"
                    reason = f"{self.names[seat]} calls {call!r}, where a call must be {allowed}."
                    raise StopError("illegal", reason, seat)
                suit = self.game.upcard // 6 if in_round_1 else SUIT_LETTERS.index(call)
                bid = (CALL_ALONE if alone else CALL) + suit
            self.bids.append(bid)
            if not self._move(bid, DECK):  # the second pass will give the engine's reason
                raise StopError("illegal", f"{self.names[seat]} makes an illegal bid.", seat)

    def _put_away(self, card: int | None) -> None:
        dealer = self.game.dealer
        if card is not None:
            if not self.game.ordered_up:
                reason = f"{self.names[dealer]} discards, but no one ordered the upcard."
                raise StopError("illegal", reason, dealer)
            self._claim(card, dealer, "discards", None)
            self.discard = card
        if self.game.ordered_up:
            any_other = (self.game.upcard + 1) % NUM_CARDS
            self._move(any_other, 1 << any_other)

    def _play(self, tricks: list[list[str]]) -> None:
        while tricks and not tricks[-1]:
            tricks = tricks[:-1]
        size = NUM_SEATS - self.game.alone
        for number, words in enumerate(tricks, 1):
            if self.game.phase != "play":
                reason = "A hand has five tricks." if number > 1 else "No one has made trump."
                raise StopError("illegal", reason, None, number)
            if len(words) > size or (len(words) < size and number < len(tricks)):
                reason = f"The trick has {len(words)} cards, and {size} players are in the hand."
                raise StopError("illegal", reason, self.game.to_act, number)
            for word in words:
                seat = int(self.game.record["to_act"][0])
                if word not in CARD_IDS:
                    reason = f"The card of {self.names[seat]} is unknown."
                    raise StopError("unfinished", reason, seat, number)
                self._claim(CARD_IDS[word], seat, "plays", number)
                self.plays.append(CARD_IDS[word])
                self._move(CARD_IDS[word], 1 << CARD_IDS[word])

    def _claim(self, card: int, seat: int, verb: str, trick: int | None) -> None:
        """Note that `seat` held `card`, unless it cannot have."""
        holders = [other for other in range(NUM_SEATS) if card in self.dealt[other]]
        fault = ""
        if card in self.plays:
            fault = "has been played already"
        elif card == self.discard:
            fault = "the dealer put away"
        elif card == self.game.upcard:
            if not self.game.ordered_up:
                fault = "was turned down"
            elif seat != self.game.dealer:
                fault = "is the upcard and went to the dealer"
        elif holders and holders != [seat]:
            fault = f"was dealt to {self.names[holders[0]]}"
        elif not holders and len(self.dealt[seat]) == 5:
            fault = "is not among the five cards dealt to that seat"
        else:
            self.dealt[seat].add(card)
        if fault:
            reason = f"{self.names[seat]} {verb} {ACTION_NAMES[card]}, which {fault}."
            raise StopError("illegal", reason, seat, trick)
