"""Euchre as a PettingZoo environment: an agent for each player, one whole game an episode.

Agents `player_0` and `player_2` are one team. An action is one of `Discrete(33)` in every phase,
and an observation is `{"observation": float32 vector, "action_mask": int8[33]}`. The version in
the name rises whenever the rules, the observation or the rewards change.
"""

from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils.conversions import turn_based_aec_to_parallel

from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.observation import OBSERVATION_SIZE, STATE_SIZE, observe_states
from euchre_env.engine.stepping import forfeit, reward_at
from euchre_env.engine.table import NUM_SEATS, Floats
from euchre_env.episodes import RENDER_MODES, BaseEnv, feature_space, new_game, warn_of_forfeit
from euchre_env.errors import EuchreError, IllegalActionError, RulesError, nearest_hint
from euchre_env.game import Game
from euchre_env.order_checks import OrderChecks
from euchre_env.rules import Rules, RulesLike

__all__ = ["env", "parallel_env", "raw_env"]

_AGENTS = tuple(f"player_{seat}" for seat in range(NUM_SEATS))
_SEATS = {agent: seat for seat, agent in enumerate(_AGENTS)}


class EuchreAECEnv(BaseEnv, AECEnv):  # type: ignore[misc]
    """The environment with no wrapper.

    `reward` is "points" (± the points of each hand) or "win" (±1 at the end). `on_illegal` is
    "penalize" (the offender's team forfeits the game) or "raise" (nothing changes). `render_seat`
    is the seat whose view is rendered, or None for open hands. `suits` is "absolute", or "relative"
    to count them from trump in observations and action ids.
    """

    metadata = {  # noqa: RUF012
        "name": "euchre_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": 2,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        rules: RulesLike = "basic",
        reward: str = "points",
        on_illegal: str = "penalize",
        render_mode: str | None = None,
        render_seat: int | None = None,
        suits: str = "absolute",
    ) -> None:
        super().__init__()
        self.possible_agents = agents = list(_AGENTS[: Rules.of(rules).players])
        self._configure(
            rules=rules,
            reward=reward,
            on_illegal=on_illegal,
            render_mode=render_mode,
            render_seat=render_seat,
            suits=suits,
        )
        self.observation_spaces = {agent: _observation_space() for agent in agents}
        self.action_spaces = {agent: spaces.Discrete(NUM_ACTIONS) for agent in agents}
        self._no_rewards = dict.fromkeys(agents, 0.0)
        self.state_space = feature_space(STATE_SIZE)
        self.game = Game(self.rules)
        self._was_reset = False
        self.agents: list[str] = []
        self.terminations: dict[str, bool] = {}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game. `options` may script its first `hands`, `upcard`, `dealer` and `score`."""
        deal = self._take_options(options)
        self.game = new_game(self.rules, seed, self.game if self._was_reset else None, deal)
        self._was_reset = True
        self.agents = list(self.possible_agents)
        self.rewards = self._no_rewards.copy()
        self._cumulative_rewards = self._no_rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._select_mover()
        if self._prints:
            self.render()

    def step(self, action: SupportsIndex | str | None) -> None:
        """Move for `agent_selection`, by id or by word. A finished agent takes None."""
        if not self.agents:
            raise IllegalActionError("No game is in progress. Call reset() to start one.")
        agent, game = self.agent_selection, self.game
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise IllegalActionError(f"The game is over: {agent} must step with None.")
            self._was_dead_step(None)
            return
        move, hands_before = self._move(game, action), len(game.history)
        try:
            game.apply(move)
        except IllegalActionError as error:
            if self.on_illegal == "raise":
                raise
            self._forfeit(agent, error)
            return
        self._cumulative_rewards[agent] = 0.0
        if len(game.history) == hands_before:
            self.rewards = self._no_rewards.copy()
            self._select_mover()
        else:
            self._finish_hand()
        if self._prints:
            self.render()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """What `agent` knows. The mask is all zeros unless it is to move."""
        if agent not in self.action_spaces:
            raise EuchreError(
                f"Unknown agent {agent!r}. {nearest_hint(agent, self.possible_agents)}"
            )
        observation, mask = self._observe(self.game, _SEATS[agent])
        if self.terminations.get(agent, True):
            mask.fill(0)
        return {"observation": observation, "action_mask": mask}

    def state(self) -> Floats:
        """For critics: the mover's observation, followed by all that is hidden from it."""
        record = self._as_seen(self.game)
        state: Floats = observe_states(record, np.array([self.game.to_act or 0]))[0]
        return state

    def render(self) -> str | NDArray[np.uint8] | None:
        return self._render(self.game)

    def close(self) -> None:
        """Nothing is held open."""

    def _prepare(self, arguments: dict[str, Any], changes: dict[str, Any]) -> None:
        if (rules := arguments["rules"]).players != len(self.possible_agents):
            raise RulesError(f"The agents are fixed. Make a new environment for {rules.name}.")

    def _select_mover(self) -> None:
        self.agent_selection = _AGENTS[self.game.record["to_act"].item()]

    def _finish_hand(self) -> None:
        game = self.game
        if self._prints and not game.is_over:
            self._render(game.history[-1])  # or its last card would never be seen
        self._pay(reward_at(game.history[-1].record, 0, self._win_only))
        if game.is_over:
            self._end(game.truncated)
        else:
            self._select_mover()

    def _forfeit(self, agent: str, error: IllegalActionError) -> None:
        warn_of_forfeit()
        team = _SEATS[agent] % 2
        penalty = forfeit(self.game.record, 0, team, self._win_only)
        self._cumulative_rewards[agent] = 0.0
        self._pay(penalty if team else -penalty)
        self._end(truncated=False)
        self.infos[agent]["illegal_action"] = str(error)  # names its cards, so for it alone

    def _pay(self, team_0_reward: int) -> None:
        by_team = float(team_0_reward), float(-team_0_reward)
        self.rewards = {agent: by_team[_SEATS[agent] % 2] for agent in self.agents}
        self._accumulate_rewards()

    def _end(self, truncated: bool) -> None:
        self.terminations = dict.fromkeys(self.agents, not truncated)
        self.truncations = dict.fromkeys(self.agents, truncated)
        self.infos = {agent: {"score": self.game.score} for agent in self.agents}


def _observation_space() -> spaces.Dict:
    mask = spaces.Box(0, 1, (NUM_ACTIONS,), np.int8)
    return spaces.Dict({"observation": feature_space(OBSERVATION_SIZE), "action_mask": mask})


raw_env = EuchreAECEnv


def env(rules: RulesLike = "basic", **options: Any) -> AECEnv:
    """`raw_env` in PettingZoo's wrapper that checks the order of calls."""
    return OrderChecks(raw_env(rules, **options))


def parallel_env(rules: RulesLike = "basic", **options: Any) -> ParallelEnv:
    """The game in the parallel API: every agent gives an action, and only the mover's counts."""
    return turn_based_aec_to_parallel(env(rules, **options))
