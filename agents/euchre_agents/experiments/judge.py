"""Measuring the final policies of a comparison. Every match has the same fresh deals."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from euchre_agents.arena.intervals import Interval
from euchre_agents.arena.match import play_match
from euchre_agents.arena.pacing import FAST, pairs_a_chunk
from euchre_agents.arena.results import MatchResult
from euchre_agents.bots.base import Bot
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.exact.tree import is_solvable
from euchre_agents.experiments.across_seeds import Scores, band, mean_interval
from euchre_agents.experiments.grouping import FinishedRun, Group
from euchre_agents.experiments.mean_curves import Points, mean_curve
from euchre_agents.experiments.results import WAYS, ExactFigure, Meeting, RunResult, Setting
from euchre_agents.exploiting import exploitability
from euchre_agents.loading import load_bot
from euchre_agents.runs.curve_tags import EXPLOITABILITY, WIN_RATE
from euchre_agents.support.cores import usable_cores
from euchre_env.engine.chance import mix
from euchre_env.rules import Rules

_BLOCKS = 10  # of deals, to see how much of a result is the luck of the deals
_LEAST_BATCH = 250  # games at once on a thread
_COMPARISON_STREAM = 0xC0A9  # keeps these deals apart from those of training and of its curves


@dataclass
class Judge:
    opponents: list[Bot]
    partners: list[Bot]  # none, if a policy partners itself
    rules: Rules
    games: int
    seed: int
    trust_code: bool
    progress: Callable[[int, int], None]
    total: int = 0  # the games to play
    played: int = 0

    def bot(self, run: FinishedRun) -> Any:
        return load_bot(run.folder, self.seed, self.trust_code)

    def setting(
        self, group: Group, points: list[Points], curves_against: str | None, crossplay: bool
    ) -> tuple[Setting, Scores]:
        """A group's figures, and its win rates by run and block. `points` are its runs' curves."""
        blocks = [self._play([self.bot(run), *self.partners], self.opponents) for run in group.runs]
        won, net, lost = _scores(blocks), _scores(blocks, "points_per_hand", "hands"), None
        if crossplay and len(group.runs) > 1:  # each run is partnered by the next
            teams = zip(group.runs, group.runs[1:] + group.runs[:1], strict=True)
            lost = won - _scores([self._play([*map(self.bot, t)], self.opponents) for t in teams])
        setting = Setting(
            name=group.name,
            changes=group.changes,
            seeds=len(group.runs),
            win_rate=float(won.mean()),
            win_rate_ci=self._interval(won),
            points_per_hand=float(net.mean()),
            points_per_hand_ci=mean_interval(net, 1 / self.games),
            runs=list(map(_run_result, group.runs, won, net)),
            curve=mean_curve(points, f"{WIN_RATE}{curves_against}"),
            plays="sampled" if self.bot(group.runs[0]).temperature else "likeliest",
            exploitability={
                way: self._exact(group, points, way) for way in WAYS if is_solvable(self.rules)
            },
            self_less_cross=None if lost is None else float(lost.mean()),
            self_less_cross_ci=None if lost is None else self._interval(lost, least=-1.0),
        )
        return setting, won

    def meeting(self, a: Group, b: Group) -> Meeting:
        """Each run partners itself. None plays twice, so that the matches are independent."""
        pairs = zip(a.runs, b.runs, strict=False)
        wins = _scores([self._play([self.bot(one)], [self.bot(other)]) for one, other in pairs])
        return Meeting(a.name, b.name, float(wins.mean()), self._interval(wins))

    def _exact(self, group: Group, points: list[Points], way: str) -> ExactFigure:
        runs = []
        for bot in map(self.bot, group.runs):
            temperature = (bot.temperature or 1) if way == "sampled" else 0
            runs.append(float(exploitability(PolicyBot(bot.policy, temperature), self.rules)))
        mean, interval = fmean(runs), None
        if len(runs) > 1:
            margin = float(band(np.array(runs)))
            interval = max(mean - margin, 0.0), mean + margin
        return ExactFigure(mean, interval, runs, mean_curve(points, f"{EXPLOITABILITY}_{way}"))

    def _interval(self, wins: Scores, least: float = 0.0) -> Interval | None:
        interval = mean_interval(wins, least_spread=1 / self.games)  # a game more or less
        return interval and (max(interval[0], least), min(interval[1], 1.0))

    def _play(self, team: list[Bot], opponents: list[Bot]) -> list[MatchResult]:
        blocks, matches = min(_BLOCKS, self.games // 2), []
        # A block of fast bots would fit in one batch, and so leave all cores but one idle.
        is_fast = all(pairs_a_chunk(bot, self.rules) == FAST for bot in (*team, *opponents))
        share = min(max(self.games // blocks // usable_cores(), _LEAST_BATCH), 2 * FAST)
        batch, stream = share if is_fast else None, mix(self.seed, _COMPARISON_STREAM)
        for block in range(blocks):
            size, deals = 2 * ((self.games // 2 + block) // blocks), mix(stream, block)
            matches.append(play_match(team, opponents, size, self.rules, deals, batch_size=batch))
            self.played += size
            self.progress(self.played, self.total)
        return matches


def _scores(
    matches: list[list[MatchResult]], figure: str = "win_rate", weight: str = "games"
) -> Scores:
    """A figure by run and block. Blocks are weighted, so that a row's mean is the run's figure."""
    values, weights = (
        np.array([[getattr(match, name) for match in row] for row in matches], np.float64)
        for name in (figure, weight)
    )
    overall = np.average(values, axis=1, weights=weights, keepdims=True)
    return np.asarray(overall + (values - overall) * weights / weights.mean(axis=1, keepdims=True))


def _run_result(run: FinishedRun, won: Scores, net: Scores) -> RunResult:
    return RunResult(os.fspath(run.folder), run.config.seed, float(won.mean()), float(net.mean()))
