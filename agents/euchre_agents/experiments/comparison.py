"""Comparing settings: every run's final policy plays one opponent, on the same fresh deals."""

import itertools
import os
from collections import Counter
from collections.abc import Callable, Iterator

from euchre_agents.arena.match import check_sizes
from euchre_agents.bots.names import split_team, tidy_name
from euchre_agents.experiments.across_seeds import Scores, difference_interval
from euchre_agents.experiments.grouping import Group, find_groups
from euchre_agents.experiments.judge import Judge
from euchre_agents.experiments.mean_curves import curve_opponent, points_of
from euchre_agents.experiments.results import AXES, Comparison, Difference, Setting
from euchre_agents.loading import load_bot
from euchre_agents.rules_file import load_rules
from euchre_agents.runs.curve_tags import SECONDS
from euchre_agents.support.outputs import Name
from euchre_env.errors import EuchreError, nearest_hint
from euchre_env.options import checked_choice, checked_seed
from euchre_env.rules import RulesLike


def compare(
    *folders: Name,
    against: Name | None = None,
    partner: Name | None = None,
    games: int = 10_000,
    rules: RulesLike | os.PathLike[str] = None,
    seed: int = 0,
    baseline: str | None = None,
    by: str = "steps",
    cross_table: bool = False,
    crossplay: bool = False,
    trust_code: bool = False,
    progress: Callable[[int, int], None] = lambda played, total: None,
) -> Comparison:
    """Compare the settings of the finished runs in and under `folders`.

    Each run plays `games` games against `club`, or `rules` in a small game, under the rules that
    it trained on. Every pair of settings is tested, or each against `baseline`, a setting's name or
    folder. With `cross_table` the settings also play each other, and with `crossplay` each run
    also partners another seed. Curves are drawn `by` steps, seconds or moves.
    """
    check_sizes(games)
    seed, by, notes = checked_seed(seed), checked_choice("by", by, tuple(AXES)), list[str]()
    groups = find_groups(folders, notes.append)
    runs = [run for group in groups for run in group.runs]
    pairs = _pairs(groups, baseline)
    trained = Counter(run.config.rule_sets[0] for run in runs)
    house_rules = trained.most_common()[0][0] if rules is None else load_rules(rules)
    if set(trained) != {house_rules}:
        notes.append(
            f"Some runs trained under different rules. All were measured under {house_rules.name} "
            "(--rules chooses), but each curve is under its own."
        )
    if crossplay and (partner is not None or house_rules.players == 2):
        raise EuchreError("--crossplay seats its own partners: give four players and no --partner.")
    if against is None:
        against = "rules" if house_rules.is_small else "club"
    members = split_team(against) if isinstance(against, str) else [against]
    opponents = [load_bot(member, seed, trust_code) for member in members]
    partners = [] if partner is None else [load_bot(partner, seed, trust_code)]

    meeting = [(groups[a], groups[b]) for a, b in pairs if cross_table]
    matches = len(runs) + sum(min(len(a.runs), len(b.runs)) for a, b in meeting)
    matches += sum(len(group.runs) for group in groups if crossplay and group.runs[1:])
    judge = Judge(opponents, partners, house_rules, games, seed, trust_code, progress)
    judge.total = games * matches
    for run in runs:  # so that one that cannot be loaded is refused before any game
        judge.bot(run)
    progress(0, judge.total)

    against = tidy_name(against) if isinstance(against, str) else os.fspath(against)
    drawn = {run.folder: points_of(run.folder) for run in runs}
    curves_against = curve_opponent(list(drawn.values()), against, notes.append)
    if by != "steps" and not all(SECONDS in points for points in drawn.values()):
        notes.append(f"The curves leave out the settings whose runs did not record their {by}.")

    settings, wins = [], []
    for group in groups:
        points = [drawn[run.folder] for run in group.runs]
        setting, won = judge.setting(group, points, curves_against, crossplay)
        settings.append(setting)
        wins.append(won)

    differences = list(_differences(settings, wins, pairs, 1 / games))
    terms = against, None if partner is None else os.fspath(partner), games, house_rules, seed
    meetings = [judge.meeting(a, b) for a, b in meeting]
    return Comparison(settings, differences, *terms, curves_against, notes, by, meetings)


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
