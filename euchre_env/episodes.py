"""What the PettingZoo and Gymnasium environments share: arguments, spaces, resets and drawing."""

import warnings
from collections.abc import Mapping
from difflib import get_close_matches
from types import MappingProxyType
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from euchre_env.deals import checked_seat
from euchre_env.engine.cards import NUM_ACTIONS, PASS
from euchre_env.engine.observation import OBSERVATION_SIZE, STATE_LAYOUT, STATE_SIZE, Masks
from euchre_env.engine.soundness import is_one_safe_record
from euchre_env.engine.stepping import next_seed, observe_one
from euchre_env.engine.suits import SUIT_CHOICES, relative_tables, renamed_actions
from euchre_env.engine.table import Floats, Tables
from euchre_env.errors import DealError
from euchre_env.game import Game, OpenPosition
from euchre_env.notation import parse_action
from euchre_env.options import checked_choice, checked_seed
from euchre_env.position import unsafe_record
from euchre_env.rendering.text import render_text
from euchre_env.rules import MAX_GAME_LENGTH, Rules

RENDER_MODES = ("human", "ansi", "rgb_array")
# Autoreset asks for one more action after a game, and a softmax over no actions would be NaN.
FINISHED_MASK = (np.arange(NUM_ACTIONS) == PASS).astype(np.int8)
_DEAL_OPTIONS = ("hands", "upcard", "dealer", "score")
_CHOICES = {"reward": ("points", "win"), "on_illegal": ("penalize", "raise"), "suits": SUIT_CHOICES}
_FLOAT32, _INT8 = np.dtype(np.float32), np.dtype(np.int8)


class Argument:
    """An argument of an environment, as an attribute that is checked when it is set."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, env: Any, owner: type) -> Any:
        return self if env is None else env._arguments[self._name]

    def __set__(self, env: Any, value: Any) -> None:
        env._configure(**{self._name: value})


class BaseEnv:
    """An environment whose arguments can be changed, as attributes or by `reset`'s options.

    New rules and bots hold from the next game, and the rest at once.
    """

    rules, reward, on_illegal, suits = Argument(), Argument(), Argument(), Argument()
    render_mode: Any = Argument()
    render_seat = Argument()
    metadata: Any
    _arguments: Mapping[str, Any] = MappingProxyType({})

    def _configure(self, **changes: Any) -> None:
        """Keep all of `changes`, or raise and keep none."""
        new = {**self._arguments, **changes}
        new["rules"] = Rules.of(new["rules"])
        for name, choices in _CHOICES.items():
            new[name] = checked_choice(name, new[name], choices)
        if (mode := new["render_mode"]) is not None:
            new["render_mode"] = checked_choice("render_mode", mode, self.metadata["render_modes"])
        if (seat := new["render_seat"]) is not None:
            new["render_seat"] = checked_seat(seat, new["rules"].players, "render_seat")
        self._prepare(new, changes)
        self._arguments = new
        # Every step reads these, and plain attributes are quicker.
        self._win_only, self._relative = new["reward"] == "win", new["suits"] == "relative"
        self._prints = new["render_mode"] == "human"

    def _prepare(self, arguments: dict[str, Any], changes: dict[str, Any]) -> None:
        """Act on `changes`, or refuse them before they are kept."""

    def _take_options(self, options: Any) -> dict[str, Any]:
        """Make the changes that `reset`'s options ask for, and return those that script a deal.

        Other options are allowed, since wrappers may add their own.
        """
        if options is None:
            return {}
        known = [*_DEAL_OPTIONS, *self._arguments]
        if not isinstance(options, Mapping):
            raise DealError(f"Reset options are a dict with any of the keys {', '.join(known)}.")
        for key in options.keys() - known:
            if close := get_close_matches(str(key).lower(), known, n=1, cutoff=0.8):
                warnings.warn(
                    f"Ignoring reset option {key!r}. Did you mean {close[0]!r}?", stacklevel=3
                )
        if changes := {key: options[key] for key in self._arguments if key in options}:
            self._configure(**changes)
        return {key: options[key] for key in _DEAL_OPTIONS if key in options}

    def _observe(self, game: Game, seat: int) -> tuple[Floats, Masks]:
        """New arrays with the observation and the action mask of `seat`."""
        observation, mask = np.empty(OBSERVATION_SIZE, _FLOAT32), np.empty(NUM_ACTIONS, _INT8)
        record = self._as_seen(game) if self._relative else game.record
        if not observe_one(record, seat, observation, mask):
            raise unsafe_record()
        return observation, mask

    def _as_seen(self, game: Game) -> Tables:
        """The game's record, in the suits that observations have."""
        if not is_one_safe_record(game.record):
            raise unsafe_record()
        return relative_tables(game.record) if self._relative else game.record

    def _move(self, game: Game, action: Any) -> int:
        """The id that `game` has for the learner's action. A word always means the real card."""
        move = parse_action(action)
        if self._relative and not isinstance(action, str):
            return int(renamed_actions(game.record, np.array([move], np.int64))[0])
        return move

    def _render(self, position: OpenPosition) -> str | NDArray[np.uint8] | None:
        if self.render_mode is None:
            warnings.warn(
                "Nothing to render: make the environment with a render_mode, "
                f"one of {', '.join(RENDER_MODES)}.",
                stacklevel=3,
            )
            return None
        shown = position if self.render_seat is None else position.view(self.render_seat)
        if self.render_mode == "rgb_array":
            from euchre_env.rendering.image import render_image  # Pillow is slow to load

            return render_image(shown)
        if self.render_mode == "ansi":
            return render_text(shown)
        print(render_text(shown), end="\n\n")
        return None


def feature_space(size: int) -> spaces.Space[Any]:
    """The space of observations or of states. It is the same under all rules."""
    high = np.ones(STATE_SIZE, np.float32)
    for name in ("points_needed", "target_score", "hands_left"):
        high[STATE_LAYOUT[name]] = MAX_GAME_LENGTH / 10
    high[STATE_LAYOUT["score"]] = 5 * MAX_GAME_LENGTH / 10  # a scripted score, then 4 a hand
    return spaces.Box(np.zeros(size, np.float32), high[:size], dtype=np.float32)


def new_game(rules: Rules, seed: int | None, last_game: Game | None, deal: dict[str, Any]) -> Game:
    """The game that a `reset` asks for. With no seed, it follows from `last_game`.

    The very first is drawn only now, so that copies of a new environment deal different games.
    """
    if seed is None and last_game is not None:
        seed = next_seed(checked_seed(last_game.seed))
    return Game.from_deal(**deal, rules=rules, seed=seed)


def warn_of_forfeit() -> None:
    # The text never varies, so Python shows it once.
    warnings.warn(
        "An illegal action ended the episode with a penalty; info['illegal_action'] says why. "
        "Choose among the actions of the mask, or pass on_illegal='raise' to get an error.",
        stacklevel=2,
    )
