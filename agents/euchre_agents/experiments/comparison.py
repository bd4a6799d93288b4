"""Comparing settings: every run's final policy plays one opponent, on the same fresh deals."""

import itertools
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from euchre_agents.arena.match import check_sizes, play_match
from euchre_agents.arena.pacing import FAST, pairs_a_chunk
from euchre_agents.arena.results import MatchResult
from euchre_agents.bots.base import Bot
from euchre_agents.bots.names import split_team, tidy_name
from euchre_agents.experiments.across_seeds import Scores, band, difference_interval, mean_interval
from euchre_agents.experiments.grouping import FinishedRun, Group, find_groups
from euchre_agents.experiments.results import Comparison, Curve, Difference, RunResult, Setting
from euchre_agents.loading import load_bot
from euchre_agents.rules_file import load_rules
from euchre_agents.runs.curve_tags import WIN_RATE
from euchre_agents.runs.curves import read_points
from euchre_agents.support.cores import usable_cores
from euchre_agents.support.outputs import Name
from euchre_env.deals import checked_seed
from euchre_env.engine.chance import mix
from euchre_env.errors import EuchreError, nearest_hint
from euchre_env.rules import Rules, RulesLike

Points: TypeAlias = list[tuple[int, float]]  # steps and win rates

_BLOCKS = 10  # of deals, to see how much of a result is the luck of the deals
_LEAST_BATCH = 250  # games at once on a thread
_COMPARISON_STREAM = 0xC0A9  # keeps these deals apart from those of training and of its curves


def compare(
    *folders: Name,
    against: Name = "club",
    partner: Name | None = None,
    games: int = 10_000,
    rules: RulesLike | os.PathLike[str] = None,
    seed: int = 0,
    baseline: str | None = None,
    trust_code: bool = False,
    progress: Callable[[int, int], None] = lambda played, total: None,
) -> Comparison:
    """Compare the settings of the finished runs in and under `folders`.

    Each run plays `games` games, under the rules that it trained on unless `rules` are given.
    Every pair of settings is tested, or each against `baseline`, a setting's name or folder.
    """
    check_sizes(games)
    seed, notes = checked_seed(seed), list[str]()
    groups = find_groups(folders, notes.append)
    runs = [run for group in groups for run in group.runs]
    pairs = _pairs(groups, baseline)
    house_rules = _trained_rules(runs, notes.append) if rules is None else load_rules(rules)
    members = split_team(against) if isinstance(against, str) else [against]
    opponents = [load_bot(member, seed, trust_code) for member in members]
    partners = [] if partner is None else [load_bot(partner, seed, trust_code)]
    for run in runs:  # so that one that cannot be loaded is refused before any game
        load_bot(run.folder, seed, trust_code)
    played = 0

    def play(run: FinishedRun) -> list[MatchResult]:
        nonlocal played
        team, matches = [load_bot(run.folder, seed, trust_code), *partners], []
        for match in _play_blocks(team, opponents, games, house_rules, seed):
            matches.append(match)
            progress(played := played + match.games, games * len(runs))
        return matches

    progress(0, games * len(runs))
    against = tidy_name(against) if isinstance(against, str) else os.fspath(against)
    curves_against, curves = _curves(groups, against, notes.append)
    least_spread = 1 / games  # a game more or less
    settings, wins = [], []
    for group, curve in zip(groups, curves, strict=True):
        matches = [play(run) for run in group.runs]
        wins.append(_scores(matches, "win_rate", "games"))
        points = _scores(matches, "points_per_hand", "hands")
        settings.append(_setting(group, wins[-1], points, least_spread, curve))

    differences = list(_differences(settings, wins, pairs, least_spread))
    partner = None if partner is None else os.fspath(partner)
    return Comparison(
        settings, differences, against, partner, games, house_rules, seed, curves_against, notes
    )


def _play_blocks(
    team: list[Bot], opponents: list[Bot], games: int, rules: Rules, seed: int
) -> Iterator[MatchResult]:
    blocks = min(_BLOCKS, games // 2)
    # A block of fast bots would fit in one batch, and so leave all cores but one idle.
    is_fast = all(pairs_a_chunk(bot, rules) == FAST for bot in (*team, *opponents))
    share = min(max(games // blocks // usable_cores(), _LEAST_BATCH), 2 * FAST)
    for block in range(blocks):
        size, deals = (
            2 * ((games // 2 + block) // blocks),
            mix(mix(seed, _COMPARISON_STREAM), block),
        )
        yield play_match(team, opponents, size, rules, deals, batch_size=share if is_fast else None)


def _differences(
    settings: list[Setting], wins: list[Scores], pairs: list[tuple[int, int]], least_spread: float
) -> Iterator[Difference]:
    tested = sum(min(len(wins[a]), len(wins[b])) > 1 for a, b in pairs)
    for a, b in pairs:
        interval = difference_interval(wins[a], wins[b], least_spread, tested)
        interval = interval and (max(interval[0], -1.0), min(interval[1], 1.0))
        lead = settings[a].win_rate - settings[b].win_rate
        established = interval is not None and not interval[0] <= 0 <= interval[1]
        yield Difference(settings[a].name, settings[b].name, lead, interval, established)


def _pairs(groups: list[Group], baseline: str | None) -> list[tuple[int, int]]:
    numbers = range(len(groups))
    if baseline is None:
        return list(itertools.combinations(numbers, 2))
    names, wanted = [group.name for group in groups], baseline.strip()
    in_folder = [n for n in numbers if groups[n].runs[0].folder.parent.name == wanted]
    if wanted not in names and len(in_folder) != 1:
        raise EuchreError(f"No setting is called {baseline!r}. {nearest_hint(baseline, names)}")
    base = names.index(wanted) if wanted in names else in_folder[0]
    return [(other, base) for other in numbers if other != base]


def _trained_rules(runs: Sequence[FinishedRun], note: Callable[[str], None]) -> Rules:
    (rules, _), *others = Counter(run.config.rule_sets[0] for run in runs).most_common()
    if others:
        note(
            f"The runs trained under different rules. All were measured under {rules.name} "
            "(--rules chooses), but each curve is under its own."
        )
    return rules


def _scores(matches: list[list[MatchResult]], figure: str, weight: str) -> Scores:
    """A figure by run and block, scaled about each run's own so that a row's mean is that."""
    values, weights = (
        np.array([[getattr(match, name) for match in row] for row in matches], np.float64)
        for name in (figure, weight)
    )
    overall = np.average(values, axis=1, weights=weights, keepdims=True)
    return np.asarray(overall + (values - overall) * weights / weights.mean(axis=1, keepdims=True))


def _setting(
    group: Group, wins: Scores, points: Scores, least_spread: float, curve: Curve | None
) -> Setting:
    interval = mean_interval(wins, least_spread)
    return Setting(
        name=group.name,
        changes=group.changes,
        seeds=len(group.runs),
        win_rate=float(wins.mean()),
        win_rate_ci=interval and (max(interval[0], 0.0), min(interval[1], 1.0)),
        points_per_hand=float(points.mean()),
        points_per_hand_ci=mean_interval(points, least_spread),
        runs=[
            RunResult(os.fspath(run.folder), run.config.seed, float(won.mean()), float(net.mean()))
            for run, won, net in zip(group.runs, wins, points, strict=True)
        ],
        curve=curve,
    )


def _curves(
    groups: list[Group], against: str, note: Callable[[str], None]
) -> tuple[str | None, list[Curve | None]]:
    """Each setting's curve against one opponent: `against`, unless more runs have another."""
    found = [[_win_rates(run) for run in group.runs] for group in groups]
    counts = Counter(opponent for group in found for run in group for opponent in run)
    opponent = max(counts, key=lambda name: (counts[name], name == against), default=None)
    if opponent is None:
        return None, [None] * len(groups)
    if missing := sum(map(len, found)) - counts[opponent]:
        note(f"The curves leave out {missing} of the runs, which have none against {opponent}.")
    curves = [[run[opponent] for run in group if opponent in run] for group in found]
    return opponent, [_mean_curve(each) if each else None for each in curves]


def _win_rates(run: FinishedRun) -> dict[str, Points]:
    curves = defaultdict(list)
    for tag, step, value in read_points(run.folder):
        if tag.startswith(WIN_RATE):
            curves[tag.removeprefix(WIN_RATE)].append((step, value))
    return curves


def _mean_curve(runs: list[Points]) -> Curve:
    """Runs are measured at slightly different steps, so each is read off at the same ones."""
    runs = [sorted(points) for points in runs]
    last = min(points[-1][0] for points in runs)
    steps = sorted({min(step, last) for step, _ in min(runs, key=len)})
    rates = np.array([np.interp(steps, *np.transpose(points)) for points in runs])
    mean = rates.mean(axis=0)
    if len(runs) == 1:
        return Curve(steps, mean.tolist(), None, None)
    low, high = np.clip([mean - band(rates), mean + band(rates)], 0, 1).tolist()
    return Curve(steps, mean.tolist(), low, high)
