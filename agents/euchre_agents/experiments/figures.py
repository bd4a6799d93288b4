"""A comparison as pictures: learning curves, and each setting's final win rate."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from euchre_agents.experiments.results import Comparison, Setting
from euchre_agents.reporting.figures import LINE_CHARACTERS, Estimate, draw_estimates, wrapped

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes do the same in print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_MOST_SETTINGS = 20  # in a picture: the best
_MOST_IN_LEGEND = 5
_SAMPLE_CHARACTERS = 8  # the width of a legend's sample of a line


def panels(comparison: Comparison) -> dict[str, Callable[[Axes], None]]:
    """What `reporting.figures.picture` draws, each under its description."""
    shown = comparison.ranking[:_MOST_SETTINGS]
    # By the order of the settings and not their rank, so that more seeds change no colour.
    names = [setting.name for setting in comparison.settings if setting in shown]
    styles = zip(names, itertools.cycle(_COLOURS), itertools.cycle(_DASHES))
    looks = {name: {"color": colour, "linestyle": dashes} for name, colour, dashes in styles}
    drawn = {"Each setting's final win rate": _draw_results}
    if comparison.curves_against:
        drawn = {"Each setting's win rate during training": _draw_curves} | drawn
    return {key: partial(draw, comparison, shown, looks) for key, draw in drawn.items()}


def _draw_curves(
    comparison: Comparison, shown: list[Setting], looks: dict[str, Any], axes: Axes
) -> None:
    curves = [(setting.name, setting.curve) for setting in shown if setting.curve]
    for name, curve in curves:
        axes.plot(curve.steps, curve.mean, lw=1.3, **looks[name])
    low, high = axes.get_ylim()
    for name, curve in curves:
        if curve.low and curve.high:
            colour = looks[name]["color"]
            axes.fill_between(curve.steps, curve.low, curve.high, color=colour, alpha=0.14, lw=0)
    # The band of two seeds can be many times as wide as the curves, and must not flatten them.
    (bottom, top), room = axes.get_ylim(), (high - low) / 2
    axes.set_ylim(max(bottom, low - room, 0), min(top, high + room, 1))
    axes.margins(x=0)
    axes.set_xlabel("Decisions learned from")
    axes.set_ylabel(wrapped(f"Games won against {comparison.curves_against}"))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(_percent)
    axes.grid(axis="y")
    if len(curves) <= _MOST_IN_LEGEND:  # beyond that, the results' panel is the key
        labels = [wrapped(name) for name, _ in curves]
        width = LINE_CHARACTERS * len(axes.figure.axes)
        columns = max(width // (max(map(len, labels), default=0) + _SAMPLE_CHARACTERS), 1)
        place: dict[str, Any] = {"loc": "outside upper left", "ncols": columns}
        axes.figure.legend(axes.get_lines(), labels, frameon=False, fontsize=8, **place)


def _draw_results(
    comparison: Comparison, shown: list[Setting], looks: dict[str, Any], axes: Axes
) -> None:
    rows = [
        Estimate(s.name, s.win_rate, s.win_rate_ci, [run.win_rate for run in s.runs], looks[s.name])
        for s in shown
    ]
    draw_estimates(axes, rows)
    title = wrapped(f"Final policies: games won against {comparison.against}")
    if len(shown) < len(comparison.settings):
        title += f"\n(the best {len(shown)} of {len(comparison.settings)} settings)"
    axes.set_xlabel(title)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(_percent)


def _percent(share: float, position: float) -> str:
    return f"{round(100 * share, 6):zg}%"
