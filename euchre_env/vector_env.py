"""The native vector form of `euchre_env/Euchre-v0`: all tables move in one call."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from euchre_env.batch_env import BatchEnv
from euchre_env.buffers import Buffers
from euchre_env.engine.batch import start_games
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.observation import OBSERVATION_SIZE, observe_seat
from euchre_env.engine.stepping import (
    Flags,
    are_legal,
    forfeit,
    next_seeds,
    play_moves,
    table_seeds,
)
from euchre_env.engine.suits import relative_tables, renamed_actions
from euchre_env.engine.table import GAME_OVER, TABLE, Floats, Ints
from euchre_env.episodes import FINISHED_MASK, feature_space, warn_of_forfeit
from euchre_env.errors import DealError, EuchreError, UnreadableActionError
from euchre_env.game import OpenPosition
from euchre_env.options import checked_choice, checked_count, checked_ints, checked_seed
from euchre_env.refusals import illegal_action, refusal
from euchre_env.seating import WithBots

_MODES = {mode.value.lower(): mode for mode in AutoresetMode}


class EuchreVectorEnv(WithBots, VectorEnv[Any, Any, Any]):
    """Plays the very games that a `SyncVectorEnv` of `EuchreEnv` would, much faster.

    The other `arguments` are those of `WithBots`.
    """

    closed = True  # until it is built: Gymnasium 1.1 also closes one whose `__init__` raised

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **arguments: Any,
    ) -> None:
        self.num_envs = checked_count("num_envs", num_envs)
        self._step_limit = np.inf
        if max_episode_steps not in (None, -1):  # `gymnasium.make` takes either for no limit
            self._step_limit = checked_count("max_episode_steps", max_episode_steps)
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = _MODES[checked_choice("autoreset_mode", mode, list(_MODES))]
        self.metadata = {
            "autoreset_mode": self.autoreset_mode,
            "render_modes": ["ansi", "rgb_array"],
            "render_fps": 1,
        }
        super().__init__(self.num_envs, **arguments)
        self.single_observation_space = feature_space(OBSERVATION_SIZE)
        self.single_action_space = spaces.Discrete(NUM_ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._tables = BatchEnv(self.num_envs, self.rules).tables
        self._buffers = Buffers(self.num_envs, OBSERVATION_SIZE)
        self._earned = np.zeros(self.num_envs, np.int64)  # since the learner was last paid
        self._steps = np.zeros(self.num_envs, np.int64)  # the learner's, in this episode
        self._game_over = np.zeros(self.num_envs, np.bool_)  # played out or forfeited
        self._ended = np.zeros(self.num_envs, np.bool_)  # that, or cut short by the step limit
        self._was_reset = self._is_ready = self.closed = False

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Start games, with seeds `seed + i` or one each, where `options["reset_mask"]` says."""
        if self._take_options(options):
            raise DealError("To script a deal, call make_vec with vectorization_mode='sync'.")
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise EuchreError(f"reset_mask must be a bool array of shape ({self.num_envs},).")
        if not (self._is_ready or chosen.all()):
            raise gymnasium.error.ResetNeeded("Reset every environment before using reset_mask.")
        seeds, rows = self._seeds_from(seed), np.flatnonzero(chosen)
        self._is_ready = False  # and stays so if a bot raises
        self._restart(rows, seeds[rows])
        super().reset(seed=None if seed is None else int(seeds[0]))
        self._was_reset = self._is_ready = True
        return self._report()

    def step(
        self, actions: Any
    ) -> tuple[Floats, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        is_manual = self.autoreset_mode == AutoresetMode.DISABLED
        if not self._is_ready or (is_manual and self._ended.any()):
            raise gymnasium.error.ResetNeeded("A table has no game in progress. Call reset().")
        tables, win_only = self._tables, self._win_only
        moves = checked_ints("Actions", actions, len(tables), UnreadableActionError)
        if self._relative:
            moves = renamed_actions(tables, moves)
        playing, legal = ~self._ended, are_legal(tables, moves)
        moving, illegal = np.flatnonzero(playing & legal), np.flatnonzero(playing & ~legal)
        faults = self._faults(illegal, moves)

        self._is_ready = False
        self._seating.foresee(tables, moving, moves[moving])
        play_moves(tables, moving, moves[moving], win_only, self._earned)
        self._steps += 1
        self._restart_ended()
        self._let_bots_play()
        self._game_over = tables["phase"] == GAME_OVER
        for row in illegal.tolist():
            self._earned[row] -= forfeit(tables, row, 0, win_only)
            self._game_over[row] = True
        rewards = np.where(playing, self._earned, 0).astype(np.float64)
        self._earned[playing] = 0
        terminated = self._game_over & ~tables["truncated"]
        truncated = tables["truncated"] | (self._steps >= self._step_limit)
        self._ended = terminated | truncated

        observations, infos = self._report()
        infos |= faults
        if self.autoreset_mode == AutoresetMode.SAME_STEP and self._ended.any():
            final = _final_infos(observations, infos, self._ended)
            self._restart_ended()
            observations, infos = self._report()
            infos |= final
        self._is_ready = True
        return observations, rewards, terminated, truncated, infos

    def action_masks(self) -> Flags:
        """Which actions are legal in each environment: only `pass` where a game has ended."""
        masks: Flags = self._report()[1]["action_mask"].view(np.bool_)
        return masks

    def render(self) -> Any:
        return tuple(self._render(OpenPosition(table)) for table in self._tables[:, None])

    def close_extras(self, **options: Any) -> None:
        self._seating.close()

    def _seeds_from(self, seed: Any) -> Ints:
        # The first are drawn only now, so that copies of a new environment deal different games.
        count = len(self._tables)
        seeds = (
            next_seeds(self._tables) if self._was_reset else table_seeds(checked_seed(None), count)
        )
        if seed is None:
            return seeds
        if not isinstance(seed, list | tuple | range | np.ndarray):
            seed = range(checked_seed(seed), checked_seed(seed) + count)
        if len(seed) != count:
            raise DealError(f"Give one seed, or one for each of {count} environments.")
        for row, each in enumerate(seed):
            if each is not None:
                seeds[row] = checked_seed(each)
        return seeds

    def _faults(self, rows: Ints, moves: Ints) -> dict[str, Any]:
        """The infos that explain the illegal moves at `rows`, unless one is to be raised."""
        if not len(rows):
            return {}
        reasons = np.full(self.num_envs, None, object)
        for row in rows:
            if self.on_illegal == "raise" or not 0 <= moves[row] < NUM_ACTIONS:
                raise refusal(self._tables, row, moves[row])
            reasons[row] = str(illegal_action(self._tables[row, None], moves[row]))
        warn_of_forfeit()
        return {"illegal_action": reasons, "_illegal_action": reasons.astype(np.bool_)}

    def _restart_ended(self) -> None:
        rows = np.flatnonzero(self._ended)
        self._restart(rows, next_seeds(self._tables[rows]))

    def _restart(self, rows: Ints, seeds: Ints) -> None:
        self._ended[rows] = self._game_over[rows] = False
        self._steps[rows] = 0
        while len(rows):
            fresh = np.zeros(len(rows), TABLE)
            fresh["rules"] = self.rules.packed()
            start_games(fresh, seeds)
            self._tables.put(rows, fresh)
            self._seating.new_games(self._tables, rows)
            self._earned[rows] = 0
            self._let_bots_play()
            # A very short game can end before the learner has had a move.
            rows = rows[self._tables["phase"][rows] == GAME_OVER]
            seeds = next_seeds(self._tables[rows])

    def _let_bots_play(self) -> None:
        tables, to_act = self._tables, self._tables["to_act"]
        with self._seating.stream:
            while to_act.max() > 0:
                rows, moves = self._seating.next_moves(tables)
                play_moves(tables, rows, moves, self._win_only, self._earned)

    def _report(self) -> tuple[Floats, dict[str, Any]]:
        seen = relative_tables(self._tables) if self._relative else self._tables
        observations, masks = self._buffers.take(), np.empty((len(seen), NUM_ACTIONS), np.int8)
        observe_seat(seen, 0, observations, masks)
        masks[self._game_over] = FINISHED_MASK
        scores = self._tables["score"].astype(np.int64)
        infos: dict[str, Any] = {"action_mask": masks, "score": scores}
        return observations, infos | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in infos}


def _final_infos(observations: Floats, infos: dict[str, Any], ended: Flags) -> dict[str, Any]:
    """Gymnasium's record of the episodes that a same-step reset is about to replace."""
    last = np.full(len(ended), None, object)
    for row in np.flatnonzero(ended):
        last[row] = observations[row].copy()
    final = {key: value & ended if key.startswith("_") else value for key, value in infos.items()}
    return {
        "final_obs": last,
        "_final_obs": ended.copy(),
        "final_info": final,
        "_final_info": ended.copy(),
    }
