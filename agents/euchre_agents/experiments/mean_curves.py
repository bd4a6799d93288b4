"""The curves that runs drew in training, as a mean over each setting's seeds."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from euchre_agents.experiments.across_seeds import band
from euchre_agents.experiments.results import WAYS, Curve
from euchre_agents.runs.curve_tags import EXPLOITABILITY, MOVES, SECONDS, WIN_RATE
from euchre_agents.runs.curves import read_points

Points: TypeAlias = dict[str, list[tuple[int, float]]]  # a run's steps and values, by tag


def points_of(folder: Path) -> Points:
    points = defaultdict(list)
    for tag, step, value in sorted(read_points(folder)):
        points[tag].append((step, value))
    if EXPLOITABILITY in points:  # the way that the policy plays has this tag, with no suffix
        for way in WAYS:
            points.setdefault(f"{EXPLOITABILITY}_{way}", points[EXPLOITABILITY])
    return dict(points)


def curve_opponent(runs: Sequence[Points], against: str, note: Callable[[str], None]) -> str | None:
    """Whom to draw the win rates against: `against`, unless more runs have another."""
    tags = (tag for run in runs for tag in run if tag.startswith(WIN_RATE))
    counts = Counter(tag.removeprefix(WIN_RATE) for tag in tags)
    opponent = max(counts, key=lambda name: (counts[name], name == against), default=None)
    if opponent and (missing := len(runs) - counts[opponent]):
        note(f"The curves leave out {missing} of the runs, which have none against {opponent}.")
    return opponent


def mean_curve(runs: Sequence[Points], tag: str) -> Curve | None:
    """Runs are measured at slightly different steps, so each is read off at the same ones."""
    if not (runs := [run for run in runs if tag in run]):
        return None
    last = min(run[tag][-1][0] for run in runs)
    steps = sorted({min(step, last) for step, _ in min((run[tag] for run in runs), key=len)})

    def read(tag: str) -> Any:
        return np.array([np.interp(steps, *np.transpose(run[tag])) for run in runs])

    seconds, moves = (
        read(work).mean(axis=0).tolist() if all(work in run for run in runs) else None
        for work in (SECONDS, MOVES)
    )
    values, low, high = read(tag), None, None
    mean, most = values.mean(axis=0), 1 if tag.startswith(WIN_RATE) else math.inf
    if len(runs) > 1:
        low, high = np.clip([mean - band(values), mean + band(values)], 0, most).tolist()
    return Curve(steps, mean.tolist(), low, high, seconds, moves)
