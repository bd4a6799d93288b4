"""What rank 0 does between updates: measure the policy, draw the curves and save."""

import platform
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean
from threading import Event
from typing import Any

import numba
import numpy as np
import torch

from euchre_agents.arena.match import MatchStopped, play_match
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.exact.tree import is_solvable
from euchre_agents.exploiting import exploitability
from euchre_agents.network.policy import AnyPolicy
from euchre_agents.network.policy_file import StoredPolicy
from euchre_agents.runs.curve_tags import EXPLOITABILITY, MOVES, POINTS_PER_HAND, SECONDS, WIN_RATE
from euchre_agents.runs.curves import Curves
from euchre_agents.runs.folder import INPUTS, describe, starts
from euchre_agents.runs.resuming import set_aside_later_weights
from euchre_agents.runs.trainer import Trainer
from euchre_agents.settings.config import INCIDENTAL, dotted_arguments
from euchre_agents.settings.unused_keys import used_values
from euchre_agents.support.training_errors import TrainingStopped
from euchre_agents.support.weights_files import (
    BEST_POLICY,
    LATEST_POLICY,
    NAMED_POLICIES,
    PAST_POLICIES,
    step_file,
)
from euchre_env import __version__
from euchre_env.engine.chance import mix
from euchre_env.files import write_atomically

_LOGGED_UPDATES = 200  # in a run of any length, at most
_EVALUATION_STREAM = 4  # so that the deals that pick the best policy are not a user's test deals


class Recorder:
    """Brings `folder` into line with the trainer, and keeps it so. `best` is a weights file."""

    def __init__(self, folder: Path, trainer: Trainer, stop: Event, best: bytes) -> None:
        self.folder, self.trainer, self._stop, self._best = folder, trainer, stop, best
        self.config, self.progress = trainer.run.config, trainer.run.state
        self._steps, self._num_stored = self.progress.steps, -1
        self._logged = time.perf_counter(), self.progress.steps
        with _writing_to(folder):
            describe(folder, self.config, self._facts())
            set_aside_later_weights(folder, self.progress.steps)
            tags = [WIN_RATE + _label(name) for name in self.config.evaluation.opponents]
            self.curves = Curves(folder, self._hyperparameters(), self.progress.steps, tags)

    def begin(self) -> None:
        self._add(self._measure() if self.progress.owes_point else {})
        self.save()

    def after_update(self, metrics: Mapping[str, float]) -> None:
        config, progress, point = self.config, self.progress, dict[str, float]()
        before, steps = self._steps, progress.steps
        self._steps = steps

        def is_due(times: int) -> bool:
            """Whether this update passed one of `times` evenly spaced marks."""
            return steps * times // config.total_steps > before * times // config.total_steps

        if is_due(_LOGGED_UPDATES):
            now, (then, steps_then) = time.perf_counter(), self._logged
            point = {**self.trainer.run.tables.habits(), **metrics}
            point["speed/decisions_per_second"] = (steps - steps_then) / (now - then)
            self._logged = now, steps
        if is_due(config.evaluation.points):
            point |= self._measure()
        self._add(point)
        progress.keeps_policy = is_due(config.checkpoints.policies)
        is_late = time.monotonic() - self._saved_at >= config.checkpoints.every_seconds
        # The first save finds at once whatever a checkpoint cannot keep.
        if progress.keeps_policy or is_late or progress.updates == 1:
            self.save()

    def save(self, is_last: bool = False) -> None:
        """Write a checkpoint, and then the weights files, which a resume can write again from it.

        The latest policy comes last, since sweeps and comparisons take it to mean a finished run.
        """
        folder, progress, snapshot = self.folder, self.progress, self.trainer.snapshot
        checkpoint, policy = self.trainer.checkpoint(self._best), self.trainer.policy()
        files = {
            folder / NAMED_POLICIES / f"{key}.safetensors": self._content(each)
            for key, each in self.trainer.named_policies().items()
        }
        if self._best:
            files[folder / BEST_POLICY] = self._best
        if progress.keeps_policy:
            files[step_file(folder / PAST_POLICIES, progress.steps)] = self._content(policy)
        policy.info |= {"owes_point": True} if progress.owes_point else {}
        files[folder / LATEST_POLICY] = self._content(policy)
        with _writing_to(folder):
            if len(snapshot.inputs) > self._num_stored:
                snapshot.store(folder / INPUTS)
                self._num_stored = len(snapshot.inputs)
            self.curves.save(must_succeed=is_last)
            checkpoint.save(folder, self.config.checkpoints.keep)
            for path, content in files.items():
                path.parent.mkdir(exist_ok=True)
                write_atomically(path, content)
        self._saved_at = time.monotonic()

    def close(self) -> None:
        with _writing_to(self.folder):
            self.curves.close()

    def _measure(self) -> dict[str, float]:
        """A point of the curve. If a stop cuts it short, the resumed run measures it."""
        progress, policy = self.progress, self.trainer.policy()
        progress.owes_point = True
        try:
            metrics = self._strength(policy)
        except MatchStopped:
            return {}
        progress.owes_point = False
        opponents = self.config.evaluation.opponents
        progress.win_rates = {name: metrics[WIN_RATE + _label(name)] for name in opponents}
        if (mean := fmean(progress.win_rates.values())) > progress.best_win_rate:
            progress.best_win_rate, progress.best_steps = mean, progress.steps
            self._best = self._content(policy)
        return metrics

    def _strength(self, policy: AnyPolicy) -> dict[str, float]:
        """On the same deals each time. Raises `MatchStopped` if the run is told to stop."""
        run, evaluation, rules = self.trainer.run, self.config.evaluation, self.config.rule_sets[0]
        bot, metrics = PolicyBot(policy), {}
        team = bot, run.bot(evaluation.partner) if evaluation.partner else bot
        terms = evaluation.games, rules, mix(self.config.seed, _EVALUATION_STREAM)
        for name in dict.fromkeys(evaluation.opponents):
            match = play_match(team, run.bot(name), *terms, run.workers.count, stop=self._stop)
            metrics[WIN_RATE + _label(name)] = match.win_rate
            metrics[POINTS_PER_HAND + _label(name)] = match.points_per_hand
        if is_solvable(rules):
            metrics[EXPLOITABILITY] = exploitability(bot, rules, progress=self._heed_stop)
            # The other way for it to play: sampling if it does not, and the reverse.
            way, other = ("likeliest", 0) if bot.temperature else ("sampled", 1)
            figure = exploitability(PolicyBot(policy, other), rules, progress=self._heed_stop)
            metrics[f"{EXPLOITABILITY}_{way}"] = figure
        return {tag: float(value) for tag, value in metrics.items()}

    def _heed_stop(self, done: int, total: int) -> None:
        if self._stop.is_set():
            raise MatchStopped

    def _add(self, point: dict[str, float]) -> None:
        if point:
            point[MOVES] = self.progress.moves_simulated
            point[SECONDS] = self.progress.processor_seconds
            self.progress.metrics = self.progress.metrics | point
            with _writing_to(self.folder):
                self.curves.add(self.progress.steps, point)

    def _content(self, policy: AnyPolicy) -> bytes:
        lengths = self.progress.earlier_lengths
        policy.info |= {"earlier_lengths": lengths} if lengths else {}
        return StoredPolicy.of(policy).content(self.config.checkpoints.half_precision)

    def _hyperparameters(self) -> dict[str, Any]:
        """The seed and what the user set. With every key, TensorBoard has no room for results."""
        values, first = used_values(self.config), starts(self.folder)[0]
        typed = first.get("typed_keys", values)
        keys = (key for key in typed if key.partition(".")[0] not in INCIDENTAL)
        return dotted_arguments({key: values[key] for key in ("seed", *keys) if key in values})

    def _facts(self) -> dict[str, object]:
        run = self.trainer.run
        versions = {"euchre-env": __version__, "python": platform.python_version()}
        return {
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "steps": run.steps,
            "config_format": self.config.version,
            "typed_keys": list(filter(self.config.was_typed, self.config.flat())),
            "device": run.device.type,
            "precision": "bfloat16" if run.ranks.bfloat16 else "float32",
            "ranks": run.ranks.size,
            "threads": run.workers.count,
            "platform": f"{platform.system()} {platform.machine()}",
            "versions": versions | {m.__name__: str(m.__version__) for m in (torch, numba, np)},
        }


def _label(opponent: str) -> str:
    return re.sub(r"[^\w.+=-]+", "_", opponent)


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TrainingStopped(
            f"Cannot write to {folder}: {error.strerror or error}. If the disk is full, make room."
        ) from None
