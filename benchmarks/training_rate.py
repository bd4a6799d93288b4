"""Timing a few updates of a run, through `train` and its `watch`."""

import tempfile
import time
from collections.abc import Callable

from euchre_agents import Config, Progress, StopTraining, train


def decisions_a_second(
    config: Config, updates: int, clock: Callable[[], float] = time.perf_counter
) -> float:
    """Over `updates` updates, after half as many in which kernels load and play is random."""
    first, marks = 1 + updates // 2, []

    def watch(progress: Progress) -> None:
        marks.append((progress.steps, clock()))
        if progress.updates == first + updates:
            raise StopTraining

    evaluation = config.evaluation.model_copy(update={"games": 2})
    endless = config.model_copy(update={"total_steps": 10**12, "evaluation": evaluation})
    with tempfile.TemporaryDirectory() as folder:
        train(endless, folder, watch=watch)
    return (marks[-1][0] - marks[first][0]) / (marks[-1][1] - marks[first][1])
