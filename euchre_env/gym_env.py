"""`euchre_env/Euchre-v0`: one seat of a whole game, with bots in the others."""

from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.observation import OBSERVATION_SIZE, Masks
from euchre_env.engine.stepping import forfeit, reward_at
from euchre_env.engine.table import Floats
from euchre_env.episodes import (
    FINISHED_MASK,
    RENDER_MODES,
    feature_space,
    new_game,
    warn_of_forfeit,
)
from euchre_env.errors import DealError, IllegalActionError
from euchre_env.game import Game
from euchre_env.seating import WithBots

_ONLY_ROW = np.zeros(1, np.int64)


class EuchreEnv(WithBots, gymnasium.Env[Floats, Any]):
    """The learner sits in seat 0. A step is its move, and then the bots' until its next turn.

    The `arguments` are those of `WithBots`.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 1}  # noqa: RUF012

    def __init__(self, **arguments: Any) -> None:
        super().__init__(num_tables=1, **arguments)
        self.observation_space = feature_space(OBSERVATION_SIZE)
        self.action_space = spaces.Discrete(NUM_ACTIONS)
        self.game = Game(self.rules)
        self._was_reset = self._in_progress = False
        self._hands_paid = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Start a game. `options` may script its first `hands`, `upcard`, `dealer` and `score`."""
        deal, self._in_progress = self._take_options(options), False
        game = self._start(seed, self.game if self._was_reset else None, deal)
        while game.is_over:  # a very short game, settled by a partner who went alone
            if deal:
                raise DealError("This game ends before seat 0 has a move. Script another deal.")
            game = self._start(None, game, {})
        super().reset(seed=None if seed is None else int(seed))
        self.game, self._hands_paid = game, 0
        self._was_reset = self._in_progress = True
        return self._report()

    def step(self, action: SupportsIndex | str) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        if not self._in_progress:
            raise gymnasium.error.ResetNeeded("No game is in progress. Call reset() to start one.")
        game, win_only = self.game, self._win_only
        reward, fault = 0, {}
        move = self._move(game, action)
        self._seating.foresee(game.record, _ONLY_ROW, np.array([move], np.int64))
        try:
            game.apply(move)
        except IllegalActionError as error:
            if self.on_illegal == "raise":
                raise
            warn_of_forfeit()
            reward, fault = -forfeit(game.record, 0, 0, win_only), {"illegal_action": str(error)}
        self._in_progress = False  # and stays so if a bot raises
        self._let_bots_play(game)
        for hand in game.history[self._hands_paid :]:
            reward += reward_at(hand.record, 0, win_only)
        self._hands_paid = len(game.history)
        self._in_progress = not (fault or game.is_over)
        truncated = not self._in_progress and game.truncated
        observation, info = self._report()
        terminated = not (self._in_progress or truncated)
        return observation, float(reward), terminated, truncated, info | fault

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal now, as sb3-contrib's MaskablePPO asks for them."""
        return self._seen()[1].view(np.bool_)

    def render(self) -> Any:
        return self._render(self.game)

    def close(self) -> None:
        self._seating.close()

    def _start(self, seed: int | None, last_game: Game | None, deal: dict[str, Any]) -> Game:
        game = new_game(self.rules, seed, last_game, deal)
        self._seating.new_games(game.record, _ONLY_ROW, scripted="hands" in deal)
        self._let_bots_play(game)
        return game

    def _let_bots_play(self, game: Game) -> None:
        with self._seating.stream:
            while game.to_act:  # until seat 0, or no seat, is to act
                game.apply(self._seating.next_moves(game.record)[1][0])

    def _seen(self) -> tuple[Floats, Masks]:
        observation, mask = self._observe(self.game, 0)
        return observation, mask if self._in_progress else FINISHED_MASK.copy()

    def _report(self) -> tuple[Floats, dict[str, Any]]:
        if self._prints:
            self.render()
        observation, mask = self._seen()
        score = self.game.record["score"][0].astype(np.int64)
        return observation, {"action_mask": mask, "score": score}
