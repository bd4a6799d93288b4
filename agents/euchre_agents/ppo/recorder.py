"""What rank 0 does between updates: measure the policy, draw the curves and save."""

import platform
import re
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from statistics import fmean

import numpy as np

from euchre_agents.arena.match import play_match
from euchre_agents.bots.base import Bot
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.network.policy import LATEST_POLICY, Policy
from euchre_agents.ppo.checkpoints import Progress, save_checkpoint, step_file
from euchre_agents.ppo.curves import Curves
from euchre_agents.ppo.errors import TrainingStopped
from euchre_agents.ppo.learner import Learner
from euchre_agents.ppo.losses import Figures
from euchre_agents.ppo.run_folder import describe
from euchre_agents.ppo.self_play import SelfPlay
from euchre_env import __version__
from euchre_env.engine.chance import mix

BEST_POLICY = "best.safetensors"

_LOGGED_UPDATES = 200  # a run, however long
_EVALUATION_STREAM = 4  # so that the deals that pick the best policy are not a user's test deals


class Recorder:
    def __init__(
        self,
        folder: Path,
        learner: Learner,
        tables: SelfPlay,
        progress: Progress,
        opponents: Mapping[str, Bot],
    ) -> None:
        self.folder, self.learner, self.tables, self.progress = folder, learner, tables, progress
        self.config, self.opponents = learner.config, opponents
        describe(folder, self.config, self._facts())
        self.curves = Curves(folder, self.config.flat(), progress.steps)
        if progress.updates == 0:
            self._evaluate()
        self.save()
        self._logged = time.perf_counter(), progress.steps

    def after_update(self, steps_before: int, figures: Figures) -> None:
        steps, config = self.progress.steps, self.config

        def due(times: int) -> bool:
            """Whether this update passed one of `times` evenly spaced marks."""
            return steps * times // config.total_steps > steps_before * times // config.total_steps

        if due(_LOGGED_UPDATES):
            now, (then, steps_then) = time.perf_counter(), self._logged
            speed = {"speed/decisions_per_second": (steps - steps_then) / (now - then)}
            self.curves.add(steps, figures | self.tables.habits() | speed)
            self._logged = now, steps
        if due(config.evaluation.points):
            self._evaluate()
        if due(config.checkpoints.policies):
            self._policy().save(step_file(self.folder / "policies", steps))
        if time.monotonic() - self._saved_at >= config.checkpoints.every_seconds:
            self.save()

    def save(self) -> None:
        arrays = self.learner.state() | self.tables.state()
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise TrainingStopped.not_finite("A weight")
        save_checkpoint(self.folder, arrays, self.progress, self.config.checkpoints.keep)
        self._policy().save(self.folder / LATEST_POLICY)
        self._saved_at = time.monotonic()

    def _policy(self) -> Policy:
        rules = self.config.flat()["rules"]
        info = {"steps": self.progress.steps, "seed": self.config.seed, "rules": rules}
        return Policy(self.learner.policy().weights, info)

    def _evaluate(self) -> None:
        config, progress, policy = self.config, self.progress, self._policy()
        figures, seed = {}, mix(config.seed, _EVALUATION_STREAM)
        for name, opponent in self.opponents.items():
            games, rules = config.evaluation.games, config.rule_sets[0]
            match = play_match(PolicyBot(policy), opponent, games, rules, seed, config.threads)
            label = re.sub(r"[^\w.+=-]+", "_", name)
            figures[f"eval/win_rate_vs_{label}"] = progress.win_rates[name] = match.win_rate
            figures[f"eval/points_per_hand_vs_{label}"] = match.points_per_hand
        self.curves.add(progress.steps, figures)
        if (mean := fmean(progress.win_rates.values())) > progress.best_win_rate:
            progress.best_win_rate = mean
            policy.save(self.folder / BEST_POLICY)

    def _facts(self) -> dict[str, object]:
        versions = {"euchre-env": __version__, "python": platform.python_version()}
        return {
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "steps": self.progress.steps,
            "device": self.learner.ranks.device.type,
            "precision": "bfloat16" if self.learner.bfloat16 else "float32",
            "ranks": self.learner.ranks.size,
            "platform": f"{platform.system()} {platform.machine()}",
            "versions": versions | {name: version(name) for name in ("torch", "numba", "numpy")},
        }
