"""One hand of euchre as an OpenSpiel game. Importing this registers `python_euchre_env`.

The hand is played at 0-0, the last seat deals, and the returns are net points. Actions have our
ids. Chance turns the upcard, and then deals each seat its cards in rising order, so that a deal
has only one history.
"""

from math import comb
from typing import Any

import numpy as np
import pyspiel

from euchre_env.engine.batch import checked_action
from euchre_env.engine.cards import NONE, NUM_ACTIONS, NUM_CARDS
from euchre_env.engine.observation import OBSERVATION_LAYOUT, OBSERVATION_SIZE, observe_views
from euchre_env.engine.table import DISCARD, LONE_MARCH, MARCH, TABLE
from euchre_env.errors import DealError, EuchreError, IllegalActionError
from euchre_env.game import Game, OpenPosition
from euchre_env.notation import ACTION_NAMES
from euchre_env.rules import Rules

_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
_GAME_TYPE = pyspiel.GameType(
    short_name="python_euchre_env",
    long_name="Euchre, from euchre_env",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=4,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification={"rules": "basic"},
)


class EuchreGame(pyspiel.Game):  # type: ignore[misc]
    """The one parameter, `rules`, is a preset's name."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        self.rules = rules = Rules.preset((params or {}).get("rules", "basic"))
        most = LONE_MARCH if rules.going_alone else MARCH
        info = pyspiel.GameInfo(
            num_distinct_actions=NUM_ACTIONS,
            max_chance_outcomes=NUM_CARDS,
            num_players=rules.players,
            min_utility=-most,
            max_utility=most,
            utility_sum=0.0,
            max_game_length=rules.players * (2 + rules.tricks),
        )
        super().__init__(_GAME_TYPE, info, {"rules": rules.name})

    def __reduce__(self) -> tuple[Any, ...]:
        return EuchreGame, ({"rules": self.rules.name},)  # OpenSpiel's own way drops `rules`

    def max_chance_nodes_in_history(self) -> int:
        return 1 + self.rules.players * self.rules.tricks

    def new_initial_state(self) -> "EuchreState":
        return EuchreState(self)

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "_Observer":
        private = pyspiel.PrivateInfoType.SINGLE_PLAYER
        if params or (kind and not (kind.public_info and kind.private_info == private)):
            raise EuchreError("The only observer is that of one seat, and takes no parameters.")
        return _Observer()

    def state_of(self, hand: OpenPosition) -> "EuchreState":
        """The state of a `Game`'s hand, with the seats turned so that the last one deals."""
        state, dealt, first = self.new_initial_state(), hand.dealt, hand.dealer + 1
        cards = [card for held in (*dealt[first:], *dealt[:first]) for card in held]
        for action in (hand.upcard, *cards, *hand.actions):
            state.apply_action(action)
        return state


class EuchreState(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel clones a state by deep copies of its attributes, so these are bytes and numbers."""

    def __init__(self, game: EuchreGame) -> None:
        super().__init__(game)
        self._cards = b""  # the upcard, and then each seat's
        self._moves = b""
        self._record = b""  # the table, once the cards are dealt
        self._discard_at = NONE  # among the moves
        self._player = _CHANCE

    @property
    def position(self) -> OpenPosition:
        """The hand in our own terms, with every card open. `position.view(seat)` is for bots."""
        if not self._record:
            raise DealError("The cards are still being dealt.")
        return OpenPosition(np.frombuffer(bytearray(self._record), TABLE))

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self._player == _TERMINAL

    def returns(self) -> list[float]:
        first, second = self.position.points if self.is_terminal() else (0, 0)
        return [float(first - second), float(second - first)] * int(self.num_players() // 2)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Each card's chance is the share of the possible hands in which it comes next."""
        rules = self.get_game().rules
        deck = (card for card in range(NUM_CARDS) if ACTION_NAMES[card][0] in rules.ranks)
        free = [card for card in deck if card not in self._cards]
        needed = rules.tricks - (len(self._cards) - 1) % rules.tricks if self._cards else 1
        if self._cards and needed < rules.tricks:
            free = [card for card in free if card > self._cards[-1]]
        return [
            (card, comb(len(free) - 1 - index, needed - 1) / comb(len(free), needed))
            for index, card in enumerate(free[: len(free) - needed + 1])
        ]

    def _legal_actions(self, player: int) -> list[int]:
        return self.position.legal_actions()

    def _apply_action(self, action: int) -> None:
        if self._player == _CHANCE:
            return self._deal(action)
        record = self.position.record
        is_discard = record["phase"].item() == DISCARD
        if checked_action(record, action) < 0:
            raise IllegalActionError(f"Action {action} is not legal in this state:\n{self}")
        if is_discard:
            self._discard_at = len(self._moves)
        seat = record["to_act"].item()
        self._moves += bytes([action])
        self._record, self._player = record.tobytes(), _TERMINAL if seat == NONE else seat

    def _deal(self, card: int) -> None:
        if card not in dict(self.chance_outcomes()):
            raise DealError(f"Card {card} cannot be dealt next. See chance_outcomes().")
        self._cards += bytes([card])
        game = self.get_game()
        if len(self._cards) == game.max_chance_nodes_in_history():
            hands = [self._hand(seat) for seat in range(game.rules.players)]
            dealt = Game.from_deal(hands, self._cards[0], len(hands) - 1, rules=game.rules)
            self._record, self._player = dealt.record.tobytes(), 0

    def _hand(self, seat: int) -> bytes:
        size = self.get_game().rules.tricks
        return self._cards[1 + seat * size :][:size]

    def _action_to_string(self, player: int, action: int) -> str:
        return f"deal {ACTION_NAMES[action]}" if player == _CHANCE else ACTION_NAMES[action]

    def known_to(self, seat: int) -> str:
        """The information state: the cards that `seat` was dealt, and the moves as it saw them."""
        moves = [ACTION_NAMES[move] for move in self._moves]
        if self._discard_at != NONE and seat != self.num_players() - 1:
            moves[self._discard_at] = "discard"
        upcard, hand = _words(self._cards[:1]), _words(self._hand(seat))
        return f"seat {seat}; upcard {upcard}; dealt {hand}; {', '.join(moves)}"

    def __str__(self) -> str:
        return f"{_words(self._cards)}; {', '.join(ACTION_NAMES[move] for move in self._moves)}"


def _words(cards: bytes) -> str:
    return " ".join(ACTION_NAMES[card] for card in cards)


class _Observer:
    """Our observation has perfect recall, so it is the information state too. A deal's is zeros."""

    def __init__(self) -> None:
        self.tensor = np.zeros(OBSERVATION_SIZE, np.float32)
        self.dict = {name: self.tensor[part] for name, part in OBSERVATION_LAYOUT.items()}

    def set_from(self, state: EuchreState, player: int) -> None:
        is_dealing = state.is_chance_node()
        self.tensor[:] = 0 if is_dealing else observe_views(state.position.view(player).record)[0]

    def string_from(self, state: EuchreState, player: int) -> str:
        return state.known_to(player)


pyspiel.register_game(_GAME_TYPE, EuchreGame)
