"""A whole game of euchre, move by move."""

from collections.abc import Sequence
from typing import Self, SupportsIndex

import numpy as np

from euchre_env.deals import Hands, checked_seat, script_deal
from euchre_env.engine.batch import (
    UNSAFE,
    checked_action,
    copied,
    next_hands,
    seat_view,
    start_games,
)
from euchre_env.engine.bits import members
from euchre_env.engine.soundness import is_one_safe_record
from euchre_env.engine.table import HAND_OVER, TABLE
from euchre_env.notation import parse_action
from euchre_env.options import checked_seed
from euchre_env.position import number_field, unsafe_record
from euchre_env.refusals import illegal_action
from euchre_env.rendering.shown import ShownPosition
from euchre_env.rules import Rules, RulesLike
from euchre_env.view import View


class OpenPosition(ShownPosition):
    """A position with every hand open. Never hand one to a bot."""

    discard: int | None = number_field("discard")

    @property
    def hands(self) -> tuple[tuple[int, ...], ...]:
        """The cards that each seat holds now."""
        return tuple(tuple(members(hand)) for hand in self._field("hands")[: self._players])

    @property
    def dealt(self) -> tuple[tuple[int, ...], ...]:
        """Each seat's cards as dealt, before any pick-up."""
        held = (self.record["hands"][0] | self.record["played"][0]).tolist()[: self._players]
        if self.discard is not None:
            held[self.dealer] |= 1 << self.discard
        return tuple(tuple(members(hand & ~(1 << self.upcard))) for hand in held)

    @property
    def actions(self) -> tuple[int, ...]:
        """Every move of this hand, the discard included: enough to replay it."""
        discard = () if self.discard is None else (self.discard,)
        bids, plays = ([move.action for move in moves] for moves in (self.bids, self.plays))
        return (*bids, *discard, *plays)

    def view(self, seat: int) -> View:
        """What `seat` knows."""
        if not is_one_safe_record(self.record):
            raise unsafe_record()
        return View(seat_view(self.record, checked_seat(seat, self._players)))


class FinishedHand(OpenPosition):
    """A hand as it stood after its last move. Its `score` includes its `points`."""


class Game(OpenPosition):
    """A game that deals each next hand by itself. The seed fixes every deal."""

    truncated: bool = number_field("truncated")  # stopped for too many thrown-in hands

    def __init__(self, rules: RulesLike = None, seed: int | None = None) -> None:
        super().__init__(np.zeros(1, TABLE))
        self.seed = checked_seed(seed)
        self.history: list[FinishedHand] = []
        self.record["rules"] = Rules.of(rules).packed()
        start_games(self.record, np.array([self.seed], np.int64))

    @classmethod
    def from_deal(
        cls,
        hands: Hands | None = None,
        upcard: int | str | None = None,
        dealer: int | None = None,
        score: Sequence[int] | None = (0, 0),
        rules: RulesLike = None,
        seed: int | None = 0,
    ) -> Self:
        """A game whose first hand is scripted. What is left out comes from `seed`."""
        game = cls(rules, seed)
        script_deal(game.record, hands, upcard, dealer, score)
        return game

    @property
    def winner(self) -> int | None:
        """The team that won; None if the game is unfinished, drawn or truncated."""
        ours, theirs = self.score
        if not self.is_over or self.truncated or ours == theirs:
            return None
        return int(theirs > ours)

    def apply(self, action: SupportsIndex | str) -> None:
        """Make a move, given as an id or a word. An illegal one raises and changes nothing."""
        move = parse_action(action)
        phase = checked_action(self.record, move)
        if phase < 0:
            raise unsafe_record() if phase == UNSAFE else illegal_action(self.record, move)
        if phase >= HAND_OVER:
            self.history.append(FinishedHand(copied(self.record)))
            next_hands(self.record)

    def __copy__(self) -> Self:
        """An independent game: a copy that shared the record would move with the original."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, record=copied(self.record), history=list(self.history))
        return twin

    def __repr__(self) -> str:
        return f"<Game ({self.rules.name}): {self.phase}, score {self.score}>"
