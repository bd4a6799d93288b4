"""What rank 0 does between updates: measure the policy, draw the curves and save."""

import platform
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean
from threading import Event

import numba
import numpy as np
import torch

from euchre_agents.arena.match import MatchStopped, play_match
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.loading import saved_policies
from euchre_agents.network.policy import FORMAT_VERSION, LATEST_POLICY, AnyPolicy
from euchre_agents.ppo.checkpoints import Progress, save_checkpoint, step_file
from euchre_agents.ppo.curve_tags import WIN_RATE
from euchre_agents.ppo.curves import Curves
from euchre_agents.ppo.errors import TrainingStopped
from euchre_agents.ppo.held_inputs import HeldInputs
from euchre_agents.ppo.learner import Learner
from euchre_agents.ppo.losses import Figures
from euchre_agents.ppo.machine import thread_count
from euchre_agents.ppo.run_folder import INDEX, describe
from euchre_agents.ppo.self_play import SelfPlay
from euchre_agents.support.tensor_file import Arrays, filed_under, read_tensors, section
from euchre_env import __version__
from euchre_env.engine.chance import mix
from euchre_env.errors import EuchreError

BEST_POLICY = "best.safetensors"

_LOGGED_UPDATES = 200  # a run, however long
_EVALUATION_STREAM = 4  # so that the deals that pick the best policy are not a user's test deals


class Examiner:
    """Plays the matches behind the curves, on the same deals each time."""

    def __init__(self, held: HeldInputs, stop: Event) -> None:
        self.config, self.stop, evaluation = held.config, stop, held.config.evaluation
        self.opponents = {name: held.bot(name) for name in evaluation.opponents}
        self.partner = held.bot(evaluation.partner) if evaluation.partner else None
        self.labels = {name: re.sub(r"[^\w.+=-]+", "_", name) for name in self.opponents}

    def figures(self, policy: AnyPolicy) -> Figures:
        """Raises `MatchStopped` if the run is told to stop meanwhile."""
        config, bot, figures = self.config, PolicyBot(policy), Figures()
        terms = config.evaluation.games, config.rule_sets[0], mix(config.seed, _EVALUATION_STREAM)
        for name, opponent in self.opponents.items():
            team, threads = (bot, self.partner or bot), thread_count(config.threads)
            match = play_match(team, opponent, *terms, threads, stop=self.stop)
            figures[WIN_RATE + self.labels[name]] = match.win_rate
            figures[f"eval/points_per_hand_vs_{self.labels[name]}"] = match.points_per_hand
        return figures


class Recorder:
    """Brings `folder` into line with the checkpoint `saved`, and keeps it up to date."""

    def __init__(
        self,
        folder: Path,
        learner: Learner,
        tables: SelfPlay,
        progress: Progress,
        examiner: Examiner,
        held: HeldInputs,
        saved: Arrays,
    ) -> None:
        self.folder, self.learner, self.tables, self.progress = folder, learner, tables, progress
        self.config, self.examiner = learner.config, examiner
        describe(folder, self.config, self._facts())
        if progress.updates == 0 or not (folder / INDEX).exists():
            held.keep(folder)
        tags = [WIN_RATE + label for label in examiner.labels.values()]
        self.curves = Curves(folder, self.config.flat(), progress.steps, tags)
        for steps, path in saved_policies(str(folder)).items():
            if steps > progress.steps:  # from updates that a kill lost
                path.unlink()
        self._best = section(saved, "best") or self._best_on_disk()
        self._add(self._measure() if progress.owes_point else {})
        self.save()
        self._steps = progress.steps
        self._logged = time.perf_counter(), progress.steps

    def after_update(self, figures: Figures) -> None:
        config, before, steps = self.config, self._steps, self.progress.steps
        self._steps, point = steps, Figures()

        def due(times: int) -> bool:
            """Whether this update passed one of `times` evenly spaced marks."""
            return steps * times // config.total_steps > before * times // config.total_steps

        if due(_LOGGED_UPDATES):
            now, (then, steps_then) = time.perf_counter(), self._logged
            point = figures | self.tables.habits()
            point["speed/decisions_per_second"] = (steps - steps_then) / (now - then)
            self._logged = now, steps
        if due(config.evaluation.points):
            point |= self._measure()
        with writing_to(self.folder):
            self._add(point)
            if due(config.checkpoints.policies):
                self._write(
                    self.learner.policy(), steps, step_file(self.folder / "policies", steps)
                )
        if time.monotonic() - self._saved_at >= config.checkpoints.every_seconds:
            self.save()

    def save(self) -> None:
        """Write a checkpoint, and the latest and best weights as it has them."""
        arrays = self.learner.state() | self.tables.state() | filed_under("best", self._best)
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise TrainingStopped.not_finite("A weight")
        policy, progress = self.learner.player(), self.progress
        with writing_to(self.folder):
            save_checkpoint(self.folder, arrays, progress, self.config.checkpoints.keep)
            self._write(policy, progress.steps, self.folder / LATEST_POLICY)
            if self._best:
                best = policy.with_weights(self._best)
                self._write(best, progress.best_steps, self.folder / BEST_POLICY)
        self._saved_at = time.monotonic()

    def _measure(self) -> Figures:
        """A point of the curve. If a stop cuts it short, the resumed run measures it."""
        progress, policy = self.progress, self.learner.policy()
        progress.owes_point = True
        try:
            figures = self.examiner.figures(policy)
        except MatchStopped:
            return {}
        progress.owes_point = False
        labels = self.examiner.labels
        progress.win_rates = {name: figures[WIN_RATE + label] for name, label in labels.items()}
        if (mean := fmean(progress.win_rates.values())) > progress.best_win_rate:
            progress.best_win_rate, progress.best_steps = mean, progress.steps
            self._best = policy.weights
        return figures

    def _add(self, point: Figures) -> None:
        if point:
            self.curves.add(self.progress.steps, point)
            self.progress.metrics = self.progress.metrics | point

    def _best_on_disk(self) -> Arrays:
        """For a checkpoint of format 1, which does not hold the best weights."""
        with suppress(EuchreError):
            weights, info = read_tensors(self.folder / BEST_POLICY, "policy", FORMAT_VERSION)
            if self.progress.updates and info["steps"] <= self.progress.steps:
                self.progress.best_steps = info["steps"]
                return weights
        self.progress.best_win_rate = -1.0
        (self.folder / BEST_POLICY).unlink(missing_ok=True)
        return {}

    def _write(self, policy: AnyPolicy, steps: int, path: Path) -> None:
        rules = self.config.flat()["rules"]
        policy.info = {"steps": steps, "seed": self.config.seed, "rules": rules}
        policy.save(path, self.config.checkpoints.half_precision)

    def _facts(self) -> dict[str, object]:
        ranks = self.learner.ranks
        versions = {"euchre-env": __version__, "python": platform.python_version()}
        return {
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "steps": self.progress.steps,
            "device": ranks.device.type,
            "precision": "bfloat16" if ranks.bfloat16 else "float32",
            "ranks": ranks.size,
            "threads": thread_count(self.config.threads),
            "platform": f"{platform.system()} {platform.machine()}",
            "versions": versions | {m.__name__: str(m.__version__) for m in (torch, numba, np)},
        }


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TrainingStopped(
            f"Cannot write to {folder}: {error.strerror or error}. If the disk is full, make room."
        ) from None
