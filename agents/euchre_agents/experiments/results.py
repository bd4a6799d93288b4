"""What a comparison of settings showed."""

from dataclasses import asdict, dataclass
from typing import Any

from euchre_agents.arena.conclusions import how_surely
from euchre_agents.arena.evaluation import versions
from euchre_agents.arena.intervals import Interval
from euchre_agents.rules_file import written_rules
from euchre_env.rules import Rules

FORMAT_VERSION = 1

# What the curves can be drawn by: a field of `Curve`, and its axis's label.
AXES = {
    "steps": "Decisions learned from",
    "seconds": "Processor seconds",
    "moves": "Moves simulated",
}
WAYS = {"sampled": "Sampling", "likeliest": "Likeliest moves"}  # in which a policy can play

_MOST_SENTENCES = 12  # about differences of each kind


@dataclass(frozen=True)
class RunResult:
    folder: str
    seed: int
    win_rate: float
    points_per_hand: float


@dataclass(frozen=True)
class Curve:
    """A setting's mean during training. With one seed it has no band."""

    steps: list[int]
    mean: list[float]
    low: list[float] | None
    high: list[float] | None
    seconds: list[float] | None  # spent by those steps, unless a run is too old to say
    moves: list[float] | None  # simulated by then


@dataclass(frozen=True)
class ExactFigure:
    """The exploitability of a setting's policies, when they play in one way."""

    mean: float
    mean_ci: Interval | None
    runs: list[float]
    curve: Curve | None


@dataclass(frozen=True)
class Setting:
    """Means over a setting's runs, with 95% intervals across seeds. One seed gives none."""

    name: str
    changes: dict[str, Any]  # its values of the keys on which the settings differ
    seeds: int
    win_rate: float
    win_rate_ci: Interval | None
    points_per_hand: float
    points_per_hand_ci: Interval | None
    runs: list[RunResult]
    curve: Curve | None
    plays: str  # a key of `WAYS`
    exploitability: dict[str, ExactFigure]  # for each way, where the game is small enough
    self_less_cross: float | None  # its win rate beside itself, less that beside another seed
    self_less_cross_ci: Interval | None


@dataclass(frozen=True)
class Meeting:
    """How `a`'s policies did against `b`'s."""

    a: str
    b: str
    win_rate: float
    win_rate_ci: Interval | None


@dataclass(frozen=True)
class Difference:
    """`a`'s win rate less `b`'s. All of a comparison's intervals hold together, 95% of the time."""

    a: str
    b: str
    difference: float
    difference_ci: Interval | None
    established: bool

    @property
    def verdict(self) -> str:
        if self.difference_ci is None:
            return f"Nothing can be concluded about {self.a} and {self.b}: that takes more seeds."
        sign = -1 if self.difference < 0 else 1
        leader, other = (self.a, self.b)[::sign]
        low, high = sorted(100 * sign * end for end in self.difference_ci)
        ends = f"({low:+z.1f} to {high:+z.1f})"
        if not self.difference:
            return f"{leader} and {other} are level {ends}, so no difference is established."
        lead = f"{100 * abs(self.difference):.1f} percentage points {ends}"
        if self.established:
            return f"{leader} is better than {other}, by {lead}: the difference is established."
        return f"{leader} leads {other} by {lead}, but the difference is not established."


@dataclass(frozen=True)
class Comparison:
    settings: list[Setting]
    differences: list[Difference]
    against: str
    partner: str | None
    games: int  # of each run's final policy
    rules: Rules
    seed: int
    curves_against: str | None  # the opponent in the curves, as their tags spell it
    notes: list[str]  # on runs that were left out, and the like
    curves_by: str  # a key of `AXES`
    cross_table: list[Meeting]

    @property
    def ranking(self) -> list[Setting]:
        return sorted(self.settings, key=lambda setting: -setting.win_rate)

    @property
    def conclusions(self) -> list[str]:
        """The findings in words: the leader, then the established differences, then the rest."""
        tested = [each for each in self.differences if each.difference_ci]
        tested.sort(key=lambda each: -abs(each.difference))
        established = [each.verdict for each in tested if each.established]
        open_ones = [each.verdict for each in tested if not each.established]
        lines = established[:_MOST_SENTENCES]
        if more := len(established) - len(lines):
            lines.append(f"{more} more of the differences are established.")
        if len(open_ones) > 3:
            lines.append(
                f"None of the {'other ' * bool(lines)}{len(open_ones)} differences is established, "
                "which does not show that those settings are equal."
            )
        else:
            lines += open_ones
        if lone := [setting.name for setting in self.settings if setting.seeds == 1]:
            lines.append(
                f"With one seed, nothing can be concluded about {' or '.join(lone)}: runs of one "
                "setting differ by chance. Train more seeds, with euchre sweep --seeds 5."
            )
        if len(self.settings) == 1:
            return lines or ["There is one setting, so there is no difference to test."]
        return lines if len(self.settings) == 2 and not lone else [self._leader(), *lines]

    def _leader(self) -> str:
        best, *others = self.ranking
        settled = [{each.a, each.b} for each in self.differences if each.established]
        rivals = [other.name for other in others if {best.name, other.name} not in settled]
        opening = f"{best.name} leads, with a win rate of {best.win_rate:.1%}"
        if best.seeds == 1:
            return f"{opening}, which may be the luck of its one seed."
        return f"{opening}{how_surely(rivals)}"

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "format_version": FORMAT_VERSION,
            **asdict(self),
            "differences": [asdict(each) | {"verdict": each.verdict} for each in self.differences],
            "rules": written_rules(self.rules),
            "conclusions": self.conclusions,
            "versions": versions(),
        }

    def __str__(self) -> str:
        return "\n".join([*self.conclusions, *self.notes])
